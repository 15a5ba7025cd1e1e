/* Has products of floats keep their exponents apart. Kernels take factors in another order than a
 * plain loop, so a partial product could overflow or underflow where the whole does not, and the
 * two could meet as infinity times zero. */
#include "jit/passes/passes.h"

static bool needs_scaling(const ir_instruction *in)
{
    if ((in->kind != IR_REDUCE && in->kind != IR_SCAN) || in->op != COMBINE_PRODUCT)
        return false;
    lz_shape along = shape_reduced(&in->operands[0]->shape, ~(unsigned)in->axes);
    return dtype_is_inexact(in->dtype) && shape_size(&along) > 2;
}

static const ir_instruction *product_scale(ir_builder *b, const ir_instruction *in, void *state)
{
    (void)state;
    if (!needs_scaling(in))
        return in;
    ir_instruction scaled = *in;
    scaled.op = COMBINE_SCALED_PRODUCT;
    scaled.component = WHOLE_PRODUCT;
    return ir_add(b, scaled);
}

const ir_function *scale_pass(const ir_function *f, const ir_target *target, error **failure)
{
    (void)target;
    for (size_t i = 0; i < f->instructions.count; i++)
        if (needs_scaling(ir_at(f, i)))
            return ir_rewrite(f, product_scale, NULL, failure);
    return ir_retain(f);
}
