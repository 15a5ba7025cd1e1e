#include "jit/ir/rules.h"

#define ROW(id, name, ...) [IR_##id] = {#name, name##_infer, name##_print, NULL},
#define EXPANDED_ROW(id, name, ...) [IR_##id] = {#name, name##_infer, name##_print, name##_expand},

const ir_rules ir_rules_table[IR_KIND_COUNT] = {IR_KINDS(ROW, ROW, EXPANDED_ROW)};

ir_problem operands_broadcast(ir_instruction *in)
{
    in->shape = (lz_shape){0};
    for (int i = 0; i < in->operand_count; i++)
        IR_REQUIRE(shape_broadcast(&in->shape, &in->operands[i]->shape), SHAPE,
                   "the operands do not broadcast");
    return IR_SOUND;
}
