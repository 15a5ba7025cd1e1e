/* The derivative of a convolution that a whole kernel computes: two more convolutions. */
#include "toolbox/signal/convolution.h"

static lz_array image_pull(task *t, const convolution *c, lz_array g)
{
    convolution back = {g, lz_conj(c->weights), c->size, .correlates = !c->correlates};
    if (!margins_choose(t, &back, LZ_CONVOLVE_FULL))
        return t->failure;
    lz_array padded = convolution_compute(t, &back, LZ_CONVOLVE_AUTO);
    lz_shape shape = c->result;
    for (int k = 1; k <= c->size.rank; k++)
        shape.extents[shape.rank - k] = lz_extent(c->x, -k);
    lz_array x = lz_zeros(t->context, lz_dtype_of(c->x), shape);
    return lz_vjp(margins_pad(t, x, c->around, c->border, LZ_OPERAND(0)), x, padded);
}

static lz_array weights_pull(task *t, convolution c, lz_array g)
{
    convolution_pad(t, &c);
    convolution back = {lz_conj(c.x), g, extents_last(g, c.size.rank), c.around,
                        .correlates = true};
    lz_array sums = convolution_compute(t, &back, LZ_CONVOLVE_AUTO);
    return c.correlates ? sums : lz_flip(sums, axes_last(c.size.rank));
}

static lz_array convolution_pull(const lz_pullback *asked)
{
    task t[1];
    if (!task_begin(t, asked->site, "convolve", asked->cotangent))
        return task_finish(t, t->failure);
    convolution c = *(const convolution *)asked->parameters;
    c.x = asked->inputs[0];
    c.weights = asked->inputs[1];
    return task_finish(t, asked->wanted == 0 ? image_pull(t, &c, asked->cotangent)
                                             : weights_pull(t, c, asked->cotangent));
}

lz_array convolution_derive(task *t, lz_array result, const convolution *c)
{
    if (!dtype_is_inexact(lz_dtype_of(result)))
        return result;
    return lz_with_vjp(result, 2, (lz_array[]){c->x, c->weights}, convolution_pull, c, sizeof *c);
}
