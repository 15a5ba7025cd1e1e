/* IR_SLICE and IR_SPLICE, which read and write a box whose place is known only at run time. Each
 * start is a 0-d int64, and is clamped so that the box lies inside. */
#include "jit/ir/rules.h"

#include <inttypes.h>

static ir_problem starts_check(const ir_instruction *in, int first)
{
    IR_REQUIRE(!in->op && !in->component, ARGUMENT, "it takes no op or part");
    IR_REQUIRE(in->operand_count > first && in->axes >> in->operands[0]->shape.rank == 0 &&
                   in->operand_count == first + __builtin_popcount(in->axes),
               ARGUMENT, "it takes one start for each axis");
    for (int i = first; i < in->operand_count; i++)
        IR_REQUIRE(in->operands[i]->dtype == LZ_INT64 && in->operands[i]->shape.rank == 0, TYPE,
                   "a start must be one int64");
    return IR_SOUND;
}

/* The number is its extent on the axis. */
ir_problem slice_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 2);
    ir_problem problem = starts_check(in, 1);
    if (problem.status != LZ_OK)
        return problem;
    in->dtype = in->operands[0]->dtype;
    in->shape = in->operands[0]->shape;
    IR_REQUIRE(in->as.number >= 0 && in->as.number <= in->shape.extents[ir_axis(in)], SHAPE,
               "the slice is longer than the axis");
    in->shape.extents[ir_axis(in)] = in->as.number;
    return IR_SOUND;
}

/* The value is as large as the base on the other axes. */
ir_problem splice_infer(ir_instruction *in)
{
    ir_problem problem = starts_check(in, 2);
    if (problem.status != LZ_OK)
        return problem;
    const ir_instruction *base = in->operands[0], *part = in->operands[1];
    IR_REQUIRE(part->dtype == base->dtype, TYPE, "the value must have the base's type");
    bool fits = part->shape.rank == base->shape.rank;
    for (int axis = 0; fits && axis < base->shape.rank; axis++) {
        int64_t own = part->shape.extents[axis], whole = base->shape.extents[axis];
        fits = mask_has_axis(in->axes, axis) ? own > 0 && own <= whole : own == whole;
    }
    IR_REQUIRE(fits, SHAPE, "the value does not fit the base");
    in->dtype = base->dtype;
    in->shape = base->shape;
    return IR_SOUND;
}

static void print_box(printer *p, const ir_instruction *in, const lz_shape *box, int next_start)
{
    for (int axis = 0; in->axes >> axis != 0; axis++) {
        text_put(&p->words, axis > 0 ? ", " : "[");
        if (mask_has_axis(in->axes, axis)) {
            print_value(p, "", in->operands[next_start++]);
            print(p, " +: %" PRId64, box->extents[axis]);
        } else {
            print(p, ":");
        }
    }
    print(p, "]");
}

void slice_print(printer *p, const ir_instruction *in)
{
    if (!p->is_brief) {
        print_primitive(p, in);
        return;
    }
    print_tight(p, in->operands[0], TIGHT_ATOM);
    print_box(p, in, &in->shape, 1);
}

void splice_print(printer *p, const ir_instruction *in)
{
    if (!p->is_brief) {
        print_primitive(p, in);
        return;
    }
    print_tight(p, in->operands[0], TIGHT_ATOM);
    print(p, ".at");
    print_box(p, in, &in->operands[1]->shape, 2);
    print_value(p, ".set(", in->operands[1]);
    print(p, ")");
}
