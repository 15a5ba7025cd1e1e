/* IR_RESHAPE. */
#include "jit/ir/rules.h"

ir_problem reshape_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 1);
    IR_REQUIRE(shape_size(&in->shape) == shape_size(&in->operands[0]->shape), SHAPE,
               "the number of elements must stay the same");
    in->dtype = in->operands[0]->dtype;
    return IR_SOUND;
}

/* A bit for each axis of extent 1 that, put among the source's, gives the shape; else 0. */
static unsigned axes_inserted(const lz_shape *source, const lz_shape *shape)
{
    unsigned inserted = 0;
    int next = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (next < source->rank && shape->extents[axis] == source->extents[next])
            next++;
        else if (shape->extents[axis] == 1)
            inserted |= 1U << axis;
        else
            return 0;
    }
    return next == source->rank ? inserted : 0;
}

void reshape_print(printer *p, const ir_instruction *in)
{
    if (in->op == RESHAPE_ALIAS) {
        if (p->is_brief)
            print_tight(p, in->operands[0], TIGHT_ATOM);
        else
            print_operands(p, "stop_gradient", in);
        return;
    }
    if (print_reduction(p, in) || print_product(p, in))
        return;
    unsigned inserted = axes_inserted(&in->operands[0]->shape, &in->shape);
    print_tight(p, in->operands[0], TIGHT_ATOM);
    if (inserted) {
        for (int axis = 0; inserted >> axis; axis++)
            print(p, "%s%s", axis > 0 ? ", " : "[", mask_has_axis(inserted, axis) ? "None" : ":");
        print(p, "]");
    } else if (in->shape.rank == 1) {
        print(p, ".ravel()");
    } else if (in->shape.rank == 0) {
        print(p, ".reshape(())");
    } else {
        print_sizes(p, ".reshape", in->shape.rank, in->shape.extents);
    }
}
