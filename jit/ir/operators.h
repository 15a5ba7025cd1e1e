/* Python's operators: how they are written, how tightly they bind, and the operations they stand
 * for. */
#ifndef JIT_IR_OPERATORS_H
#define JIT_IR_OPERATORS_H

#include "jit/ir/op_table.h"

typedef enum precedence {
    PRECEDENCE_NONE, /* it does not stand between two operands */
    PRECEDENCE_COMPARISON,
    PRECEDENCE_OR,
    PRECEDENCE_XOR,
    PRECEDENCE_AND,
    PRECEDENCE_SHIFT,
    PRECEDENCE_SUM,
    PRECEDENCE_PRODUCT,
    PRECEDENCE_POWER /* a sign binds just less tightly than this */
} precedence;

/* In place of a row of the op table, for the operator that calls a registered function. */
#define OP_MATMUL ((op_id)(OP_COUNT + 1))

typedef struct operator_row {
    const char *symbol;
    precedence precedence;
    op_id binary, unary; /* OP_COUNT where it has no such use */
} operator_row;

/* The longest operator that the text starts with, or NULL. */
const operator_row *operator_at(const char *start);

/* The operator that stands for a row of the op table, or NULL. */
const operator_row *operator_for(op_id op);

#endif
