/* The kinds that make a loop. These rules see only types and shapes; the pass `nest` checks that
 * the parts belong together. */
#include "jit/ir/loops.h"
#include "jit/ir/rules.h"

#include <inttypes.h>

/* The count is the operand, which is a scalar, or else the number. */
ir_problem counter_infer(ir_instruction *in)
{
    IR_REQUIRE(in->operand_count <= 1 && !in->axes && !in->component, ARGUMENT,
               "it takes one count, and no axis or part");
    IR_REQUIRE(in->operand_count == 0 ||
                   (in->operands[0]->dtype == LZ_INT64 && in->operands[0]->shape.rank == 0),
               TYPE, "the count must be one int64");
    IR_REQUIRE(in->op < IR_MAX_LOOP_DEPTH, LIMIT, "loops nest at most 8 deep");
    in->dtype = LZ_INT64;
    in->shape = (lz_shape){0};
    return IR_SOUND;
}

static ir_problem like_operand(ir_instruction *in, int operand)
{
    in->dtype = in->operands[operand]->dtype;
    in->shape = in->operands[operand]->shape;
    return IR_SOUND;
}

static ir_problem without_value(ir_instruction *in)
{
    in->dtype = LZ_BOOL;
    in->shape = (lz_shape){0};
    return IR_SOUND;
}

ir_problem carried_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 2);
    IR_REQUIRE_NO_CHOICES(in);
    return like_operand(in, 1);
}

ir_problem next_infer(ir_instruction *in)
{
    IR_REQUIRE(in->operand_count == 2 || in->operand_count == 3, ARGUMENT,
               "the number of operands must be 2 or 3");
    IR_REQUIRE(in->op <= 1 && !in->axes && !in->component, ARGUMENT, "it takes no axis or part");
    const ir_instruction *carried = in->operands[0], *value = in->operands[1];
    IR_REQUIRE(value->dtype == carried->dtype, TYPE, "the state must keep its type");
    IR_REQUIRE(shape_equal(&value->shape, &carried->shape), SHAPE, "the state must keep its shape");
    IR_REQUIRE(!in->op || (value->dtype == LZ_BOOL && value->shape.rank == 0), TYPE,
               "a condition must be one bool");
    return without_value(in);
}

ir_problem loop_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 2);
    IR_REQUIRE_NO_CHOICES(in);
    return without_value(in);
}

ir_problem final_infer(ir_instruction *in)
{
    return carried_infer(in);
}

void counter_print(printer *p, const ir_instruction *in)
{
    if (p->is_brief) {
        print(p, "round%.0d", in->op);
        return;
    }
    print(p, "lz.");
    print_call(p, "counter", in->operand_count, in->operands);
    if (in->operand_count == 0)
        print_size(p, "number=", (size_mark){in->as.number, 0});
    if (in->op != 0)
        print(p, ", op=%d", in->op);
    print(p, ")");
}

/* For people, carried(initial) and final(carried). */
static void print_state(printer *p, const ir_instruction *in)
{
    if (!p->is_brief) {
        print_primitive(p, in);
        return;
    }
    print_call(p, ir_rules_table[in->kind].name, 1, &in->operands[1]);
    print(p, ")");
}

void carried_print(printer *p, const ir_instruction *in)
{
    print_state(p, in);
}

void next_print(printer *p, const ir_instruction *in)
{
    print_primitive(p, in);
}

void loop_print(printer *p, const ir_instruction *in)
{
    print_primitive(p, in);
}

void final_print(printer *p, const ir_instruction *in)
{
    print_state(p, in);
}
