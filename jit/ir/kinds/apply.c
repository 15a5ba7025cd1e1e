/* IR_APPLY: a row of the op table, on operands that have the type which it computes in. */
#include "jit/ir/rules.h"

static lz_dtype result_dtype(type_rule rule, lz_dtype computed, lz_dtype given)
{
    switch (rule) {
    case RULE_COMPARE:
    case RULE_TEST:
        return LZ_BOOL;
    case RULE_PART:
    case RULE_ANGLE:
        return dtype_real(computed);
    case RULE_PAIR:
        return computed == LZ_FLOAT64 ? LZ_COMPLEX128 : LZ_COMPLEX64;
    case RULE_GIVEN:
        return given;
    default:
        return computed;
    }
}

ir_problem apply_infer(ir_instruction *in)
{
    IR_REQUIRE(in->op < OP_COUNT, ARGUMENT, "there is no such operation");
    const op_row *row = &op_table[in->op];
    IR_REQUIRE(in->operand_count == row->arity, ARGUMENT, "it has the wrong number of operands");
    lz_dtype computed = in->operands[row->arity - 1]->dtype;
    IR_REQUIRE(in->op == OP_CAST || row->spellings[dtype_kind_of(computed)], TYPE,
               "the operation does not take that type");
    for (int i = 0; i < row->arity; i++) {
        bool is_condition = row->rule == RULE_CONDITION && i == 0;
        IR_REQUIRE(in->operands[i]->dtype == (is_condition ? LZ_BOOL : computed), TYPE,
                   "the operands must have one type");
    }
    in->dtype = (uint8_t)result_dtype(row->rule, computed, in->dtype);
    return operands_broadcast(in);
}

static void print_operator(printer *p, const ir_instruction *in, const operator_row *row)
{
    if (in->operand_count == 1) {
        p->current.tightness = TIGHT_SIGN;
        print(p, "%s", row->symbol);
        print_tight(p, in->operands[0], TIGHT_SIGN + 1);
        return;
    }
    int own = p->current.tightness = 2 * (int)row->precedence;
    bool chains = row->precedence != PRECEDENCE_COMPARISON && row->precedence != PRECEDENCE_POWER;
    print_tight(p, in->operands[0], chains ? own : own + 1);
    print(p, " %s ", row->symbol);
    print_tight(p, in->operands[1], own + 1);
}

/* The operands are arrays of the type that the row computes in, so promotion adds nothing. */
void apply_print(printer *p, const ir_instruction *in)
{
    if (print_reduction(p, in))
        return;
    const operator_row *row = operator_for((op_id)in->op);
    if (row) {
        print_operator(p, in, row);
    } else if (in->op == OP_CAST) {
        print_operands(p, lz_dtype_name((lz_dtype)in->dtype), in);
    } else {
        text_put(&p->words, op_table[in->op].internal ? "lz." : "");
        print_operands(p, op_table[in->op].name, in);
    }
}
