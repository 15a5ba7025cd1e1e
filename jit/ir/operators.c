#include "jit/ir/operators.h"

#include "jit/base/list.h"

#include <string.h>

/* An operator comes before any other that is the start of it. */
static const operator_row operators[] = {
    {"**", PRECEDENCE_POWER, OP_POW, OP_COUNT},
    {"*", PRECEDENCE_PRODUCT, OP_MULTIPLY, OP_COUNT},
    {"//", PRECEDENCE_PRODUCT, OP_FLOOR_DIVIDE, OP_COUNT},
    {"/", PRECEDENCE_PRODUCT, OP_DIVIDE, OP_COUNT},
    {"%", PRECEDENCE_PRODUCT, OP_REMAINDER, OP_COUNT},
    {"@", PRECEDENCE_PRODUCT, OP_MATMUL, OP_COUNT},
    {"+", PRECEDENCE_SUM, OP_ADD, OP_POSITIVE},
    {"-", PRECEDENCE_SUM, OP_SUBTRACT, OP_NEGATIVE},
    {"<<", PRECEDENCE_SHIFT, OP_BITWISE_LEFT_SHIFT, OP_COUNT},
    {">>", PRECEDENCE_SHIFT, OP_BITWISE_RIGHT_SHIFT, OP_COUNT},
    {"&", PRECEDENCE_AND, OP_BITWISE_AND, OP_COUNT},
    {"^", PRECEDENCE_XOR, OP_BITWISE_XOR, OP_COUNT},
    {"|", PRECEDENCE_OR, OP_BITWISE_OR, OP_COUNT},
    {"==", PRECEDENCE_COMPARISON, OP_EQUAL, OP_COUNT},
    {"!=", PRECEDENCE_COMPARISON, OP_NOT_EQUAL, OP_COUNT},
    {"<=", PRECEDENCE_COMPARISON, OP_LESS_EQUAL, OP_COUNT},
    {"<", PRECEDENCE_COMPARISON, OP_LESS, OP_COUNT},
    {">=", PRECEDENCE_COMPARISON, OP_GREATER_EQUAL, OP_COUNT},
    {">", PRECEDENCE_COMPARISON, OP_GREATER, OP_COUNT},
    {"~", PRECEDENCE_NONE, OP_COUNT, OP_BITWISE_INVERT},
};

const operator_row *operator_at(const char *start)
{
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (strncmp(start, operators[i].symbol, strlen(operators[i].symbol)) == 0)
            return &operators[i];
    return NULL;
}

const operator_row *operator_for(op_id op)
{
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (operators[i].binary == op || operators[i].unary == op)
            return &operators[i];
    return NULL;
}
