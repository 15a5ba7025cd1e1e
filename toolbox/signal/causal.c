/* FIR and IIR filters: a convolution with the past, and then feedback by recurse.cl. */
#include "toolbox/signal/convolution.h"

#include <stdio.h>

extern const char cl_recurse[];

enum {
    REMEMBERED_ORDER = 32 /* the most earlier results that are kept in registers */
};

static lz_array past_convolve(task *t, convolution c)
{
    c.around = (margins){.count = 1, .before = {c.size.extents[0] - 1}};
    return convolution_compute(t, &c, LZ_CONVOLVE_AUTO);
}

lz_array lz_fir_at(lz_site site, lz_array x, lz_array b, int axis)
{
    task t[1];
    convolution c = {0};
    lz_axes axes = LZ_AXES(axis);
    lz_dtype dtype = LZ_NO_DTYPE;
    if (!task_begin(t, site, "fir", x) || !convolution_begin(t, &c, x, b, &axes, &dtype))
        return task_finish(t, t->failure);
    return task_finish(t, axes_from_end(t, lz_astype(past_convolve(t, c), dtype), axes));
}

/* Solves a[0] y[n] + a[1] y[n - 1] + ... = driven[n] along the last axis. */
static lz_array feedback_add(task *t, lz_array driven, lz_array a)
{
    lz_array first = axis_narrow(t, a, -1, 0, 1);
    int64_t order = lz_extent(a, -1) - 1;
    driven = lz_div(driven, first);
    if (order == 0 || lz_size(driven) <= 0)
        return driven;
    lz_array feedback = lz_div(axis_narrow(t, a, -1, 1, order), first);
    lz_shape shape = lz_extents(driven), each = shape;
    each.extents[each.rank - 1] = order;
    bool shared = lz_size(feedback) == order;
    int64_t length = lz_extent(driven, -1), lines = lz_size(driven) / length;
    if ((double)order * (double)length > 0x1p34)
        return task_fail(t, LZ_ERROR_LIMIT, "each line would take more than 2^34 steps in turn");
    lz_kernel kernel;
    if (!kernel_prepare(t, &kernel, "recurse", cl_recurse, lines))
        return t->failure;
    kernel_weigh(&kernel, (double)order);
    char preamble[40];
    (void)snprintf(preamble, sizeof preamble, "#define ORDER %d\n",
                   order <= REMEMBERED_ORDER ? (int)order : 0);
    kernel.preamble = preamble;
    return lz_launch(&kernel, lz_dtype_of(driven), shape, driven,
                     shared ? feedback : lz_broadcast_to(feedback, each), lines, length, order,
                     shared ? 0 : order);
}

lz_array lz_iir_at(lz_site site, lz_array x, lz_array b, lz_array a, int axis)
{
    task t[1];
    convolution forward = {0}, back = {0};
    lz_axes axes = LZ_AXES(axis);
    lz_dtype dtype = LZ_NO_DTYPE, other = LZ_NO_DTYPE;
    if (!task_begin(t, site, "iir", x) || !convolution_begin(t, &forward, x, b, &axes, &dtype) ||
        !convolution_begin(t, &back, x, a, &axes, &other))
        return task_finish(t, t->failure);
    dtype = lz_promote_types(dtype, other);
    lz_array a_last = lz_astype(back.weights, working_dtype(t, dtype));
    lz_array result = feedback_add(t, past_convolve(t, forward), a_last);
    return task_finish(t, axes_from_end(t, lz_astype(result, dtype), axes));
}
