/* Numbers that describe a whole image: Otsu's threshold, and moments. */
#include "toolbox/task.h"

#include <math.h>

enum {
    MOST_BINS = 1 << 16,
    MOST_ORDER = 15
};

/* x is [images, pixels]. The best cut has the greatest variance between its two classes. */
static lz_array otsu(task *t, lz_array x, int64_t bins)
{
    int64_t images = lz_extent(x, 0);
    lz_dtype dtype = lz_dtype_of(x), whole = position_dtype(images * bins);
    lz_array finite = lz_isfinite(x);
    lz_array low = lz_min(lz_where(finite, x, INFINITY), 1, LZ_KEEPDIMS);
    lz_array width =
        lz_div(lz_sub(lz_max(lz_where(finite, x, -INFINITY), 1, LZ_KEEPDIMS), low), bins);
    lz_array bin = lz_astype(lz_clip(lz_div(lz_sub(x, low), width), 0, bins - 1), whole);
    lz_array counts =
        lz_scatter_add(lz_zeros(t->context, position_dtype(lz_size(x)), LZ_SHAPE(images * bins)),
                       lz_add(bin, lz_mul(axis_positions(t, whole, images, 1), bins)), finite);
    counts = lz_reshape(counts, LZ_SHAPE(images, bins));
    lz_array weighted = lz_mul(counts, axis_positions(t, LZ_INT64, bins, 0));
    lz_array below = lz_cumsum(counts, 1), moment = lz_cumsum(weighted, 1);
    lz_array above = lz_astype(lz_sub(axis_narrow(t, below, 1, bins - 1, 1), below), dtype);
    lz_array rest = lz_astype(lz_sub(axis_narrow(t, moment, 1, bins - 1, 1), moment), dtype);
    below = lz_astype(below, dtype);
    lz_array gap = lz_sub(lz_div(lz_astype(moment, dtype), below), lz_div(rest, above));
    lz_array best =
        lz_argmax(lz_fmax(lz_mul(lz_mul(below, above), lz_square(gap)), 0), 1, LZ_KEEPDIMS);
    return lz_add(low, lz_mul(width, lz_add(lz_astype(best, dtype), 0.5)));
}

lz_array lz_threshold_otsu_at(lz_site site, lz_array x, int64_t bins, lz_axes axes)
{
    task t[1];
    if (!task_begin(t, site, "threshold_otsu", x) || !real_check(t, x) ||
        !axes_choose(t, &axes, 2, x) || !range_check(t, "the bins", bins, 2, MOST_BINS))
        return task_finish(t, t->failure);
    x = axes_to_end(t, working_copy(t, x), axes);
    lz_shape others = lz_extents(x);
    others.rank -= 2;
    int64_t pixels = lz_extent(x, -2) * lz_extent(x, -1);
    if (pixels == 0)
        return task_finish(t, task_fail(t, LZ_ERROR_SHAPE, "the image has no pixels"));
    return task_finish(t, lz_reshape(otsu(t, lz_reshape(x, LZ_SHAPE(-1, pixels)), bins), others));
}

/* [order + 1, extent] */
static lz_array powers_of_positions(task *t, lz_dtype dtype, int64_t extent, int order)
{
    lz_array places = axis_positions(t, dtype, extent, 0),
             powers[MOST_ORDER + 1] = {lz_ones_like(places)};
    for (int k = 1; k <= order; k++)
        powers[k] = lz_mul(powers[k - 1], places);
    return lz_stack_all(0, (size_t)order + 1, powers);
}

lz_array lz_image_moments_at(lz_site site, lz_array x, int order, lz_axes axes)
{
    task t[1];
    if (!task_begin(t, site, "image_moments", x) || !real_check(t, x) ||
        !axes_choose(t, &axes, 2, x) || !range_check(t, "the order", order, 0, MOST_ORDER))
        return task_finish(t, t->failure);
    x = axes_to_end(t, working_copy(t, x), axes);
    lz_array down = powers_of_positions(t, lz_dtype_of(x), lz_extent(x, -2), order);
    lz_array across = powers_of_positions(t, lz_dtype_of(x), lz_extent(x, -1), order);
    return task_finish(t, axes_from_end(t, lz_matmul(down, lz_inner(x, across)), axes));
}
