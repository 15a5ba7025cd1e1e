/* IR_CHECK, which makes positions of indices, and IR_GATHER, which reads at them. */
#include "jit/ir/rules.h"

#include <inttypes.h>

const char *const check_rule_names[] = {"index", "position", "offset", "rise", "matrix", NULL};

/* The number is the extent of the axis. An index that the rule refuses gives 0 and a fault. A
 * check that stands for one in each round of a repeat has a second operand: the source to blame. */
ir_problem check_infer(ir_instruction *in)
{
    IR_REQUIRE(in->operand_count == 1 ||
                   (in->operand_count == 2 && in->operands[1]->dtype == LZ_INT32 &&
                    in->operands[1]->shape.rank == 0),
               ARGUMENT, "it takes the indices, and perhaps one int32");
    lz_dtype given = in->operands[0]->dtype;
    IR_REQUIRE(given == LZ_INT64 || given == LZ_UINT64, TYPE, "the indices must have 64 bits");
    IR_REQUIRE(in->op <= CHECK_MATRIX, ARGUMENT, "there is no such rule");
    in->dtype = LZ_INT64;
    in->shape = in->operands[0]->shape;
    return IR_SOUND;
}

void check_print(printer *p, const ir_instruction *in)
{
    print_value(p, "lz.check(", in->operands[0]);
    print_size(p, ", ", (size_mark){in->as.number, 0});
    if (in->op != CHECK_INDEX)
        print(p, ", rule=\"%s\"", check_rule_names[in->op]);
    print(p, ")");
}

/* NumPy's take_along_axis, with positions that are clamped. */
ir_problem gather_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 2);
    const ir_instruction *source = in->operands[0], *positions = in->operands[1];
    IR_REQUIRE(axes_name_one(in->axes, source->shape.rank), SHAPE, "it takes one axis");
    IR_REQUIRE(dtype_holds_positions(positions->dtype), TYPE,
               "the positions must be int32 or int64");
    IR_REQUIRE(positions->shape.rank == source->shape.rank, SHAPE,
               "the positions must have as many axes as the array");
    in->dtype = source->dtype;
    in->shape = shape_reduced(&source->shape, in->axes);
    IR_REQUIRE(shape_broadcast(&in->shape, &positions->shape), SHAPE,
               "the array and the positions do not broadcast outside the axis");
    return IR_SOUND;
}

/* The indices that the positions are the checked form of, for an axis of this extent; or NULL. */
static const ir_instruction *indices_of(const ir_instruction *check, int64_t extent)
{
    bool plain = check && check->op == CHECK_INDEX && check->as.number == extent;
    return plain ? check->operands[0] : NULL;
}

/* The 1-D indices that take() lines up with the axis to make these positions; or NULL. */
static const ir_instruction *taken_indices(const printer *p, const ir_instruction *gather, int axis)
{
    const ir_instruction *aligned = inner_of(p, gather, 1, IR_VIEW);
    const ir_instruction *check = inner_of(p, aligned, 0, IR_CHECK);
    if (!check || check->shape.rank != 1)
        return NULL;
    view wanted = {0};
    for (int k = 0; k < gather->shape.rank; k++)
        view_append(&wanted, k == axis ? check->shape.extents[0] : 1, k == axis, 1);
    int64_t extent = gather->operands[0]->shape.extents[axis];
    return view_matches(&wanted, aligned) ? indices_of(check, extent) : NULL;
}

void gather_print(printer *p, const ir_instruction *in)
{
    int axis = ir_axis(in);
    const ir_instruction *source = in->operands[0], *taken = taken_indices(p, in, axis);
    const ir_instruction *along =
        indices_of(inner_of(p, in, 1, IR_CHECK), source->shape.extents[axis]);
    if (along && in->shape.rank == 1) {
        print_tight(p, source, TIGHT_ATOM);
        print_value(p, "[", along);
        print(p, "]");
        return;
    }
    const char *name = taken ? "take" : along ? "take_along_axis" : "lz.gather";
    print_call(p, name, 2,
               (const ir_instruction *[]){source, taken   ? taken
                                                  : along ? along
                                                          : in->operands[1]});
    print(p, ", axis=%d)", axis);
}
