/* Canny's edges. */
#include "toolbox/filters/filter.h"

/* The length one step along the gradient, or against it, between the two pixels there. */
static lz_array length_beside(task *t, const neighborhood *lengths, int way, lz_array steep,
                              lz_array falling, lz_array slant)
{
    lz_array straight = lz_where(steep, neighbor(t, lengths, way, 0), neighbor(t, lengths, 0, way));
    lz_array rising =
        lz_where(steep, neighbor(t, lengths, way, -way), neighbor(t, lengths, -way, way));
    lz_array diagonal = lz_where(falling, neighbor(t, lengths, way, way), rising);
    return lz_add(straight, lz_mul(slant, lz_sub(diagonal, straight)));
}

static lz_array thin_edges(task *t, lz_array x, bool manhattan)
{
    lz_array down = lz_sobel(x, -2, 3, LZ_PAD_SYMMETRIC, axes_last(2));
    lz_array across = lz_sobel(x, -1, 3, LZ_PAD_SYMMETRIC, axes_last(2));
    lz_array tall = lz_abs(down), wide = lz_abs(across);
    lz_array length =
        manhattan ? lz_add(tall, wide) : lz_sqrt(lz_add(lz_square(down), lz_square(across)));
    lz_array steep = lz_greater(tall, wide),
             falling = lz_equal(lz_less(down, 0), lz_less(across, 0));
    lz_array slant = lz_div(lz_minimum(tall, wide), lz_maximum(tall, wide));
    neighborhood lengths = neighborhood_of(t, length, 1, LZ_PAD_EDGE);
    lz_array crest = interior_of(t, x, 1);
    for (int way = -1; way <= 1; way += 2)
        crest = lz_logical_and(
            crest,
            lz_greater_equal(length, length_beside(t, &lengths, way, steep, falling, slant)));
    return lz_where(crest, length, 0);
}

lz_array lz_thin_edges_at(lz_site site, lz_array x, bool manhattan, lz_axes axes)
{
    task t[1];
    if (!task_begin(t, site, "thin_edges", x) || !real_check(t, x) || !axes_choose(t, &axes, 2, x))
        return task_finish(t, t->failure);
    lz_array lengths = thin_edges(t, axes_to_end(t, working_copy(t, x), axes), manhattan);
    lengths = lz_astype(lengths, floating_dtype(t, lz_dtype_of(x)));
    return task_finish(t, axes_from_end(t, lengths, axes));
}

lz_array lz_canny_at(lz_site site, lz_array x, lz_operand low, lz_operand high, double sigma,
                     lz_axes axes)
{
    task t[1];
    if (!task_begin(t, site, "canny", x) || !real_check(t, x) || !axes_choose(t, &axes, 2, x) ||
        (sigma != 0 && !positive_check(t, "sigma", sigma)))
        return task_finish(t, t->failure);
    lz_array smooth = working_copy(t, x);
    if (sigma != 0)
        smooth = gaussian_blur(t, x, sigma, LZ_PAD_EDGE, axes, lz_dtype_of(smooth));
    lz_array lengths = lz_thin_edges(smooth, false, axes);
    lz_array weak = lz_logical_and(lz_greater(lengths, 0), lz_greater_equal(lengths, low));
    lz_array strong = lz_logical_and(weak, lz_greater_equal(lengths, high));
    return task_finish(t, lz_binary_propagation(strong, weak, 8, axes));
}
