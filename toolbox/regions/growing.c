/* Regions that grow from seeds. */
#include "toolbox/regions/label.h"

enum {
    MOST_RADIUS = 1 << 10,
    MOST_ITERATIONS = 1 << 20
};

lz_array lz_binary_propagation_at(lz_site site, lz_array seeds, lz_array mask, int connectivity,
                                  lz_axes axes)
{
    task t[1];
    if (!task_begin(t, site, "binary_propagation", seeds) || !task_accepts(t, mask))
        return task_finish(t, t->failure);
    lz_array open = lz_logical_or(seeds, mask);
    if (!task_accepts(t, open) || !axes_choose(t, &axes, 2, open))
        return task_finish(t, t->failure);
    seeds = lz_broadcast_to(lz_astype(seeds, LZ_BOOL), lz_extents(open));
    lz_array reached =
        regions_seeded(t, axes_to_end(t, seeds, axes), axes_to_end(t, open, axes), connectivity);
    return task_finish(t, axes_from_end(t, reached, axes));
}

/* ---- Confidence ---- */

typedef struct growth {
    lz_array x, seeds;        /* both images */
    lz_array least, greatest; /* of the seeds' values */
    double multiplier;
} growth;

/* The region for the statistics of the chosen values. */
static lz_array region_grow(task *t, const growth *g, lz_array values, lz_array chosen)
{
    lz_array count = lz_astype(lz_count_nonzero(chosen), lz_dtype_of(values));
    lz_array mean = lz_div(lz_sum(lz_where(chosen, values, 0)), count);
    lz_array squares = lz_sum(lz_where(chosen, lz_square(lz_sub(values, mean)), 0));
    lz_array reach =
        lz_mul(lz_sqrt(lz_div(squares, lz_maximum(lz_sub(count, 1), 1))), g->multiplier);
    lz_array likely =
        lz_logical_and(lz_greater_equal(g->x, lz_fmin(lz_sub(mean, reach), g->least)),
                       lz_less_equal(g->x, lz_fmax(lz_add(mean, reach), g->greatest)));
    return lz_binary_propagation(g->seeds, likely, 8);
}

static lz_array confidence_connected(task *t, lz_array x, lz_array seeds, int64_t radius,
                                     double multiplier, int64_t iterations)
{
    lz_array at[2], near[2], inside = lz_scalar(t->context, LZ_BOOL, true);
    for (int k = 0; k < 2; k++) {
        int64_t extent = lz_extent(x, k);
        /* A negative position is out of range here, and does not count from the end. */
        at[k] = lz_astype(lz_index(seeds, LZ_ALL, k, LZ_NEWAXIS, LZ_NEWAXIS), LZ_INT64);
        at[k] = lz_where(lz_less(at[k], 0), lz_sub(at[k], extent), at[k]);
        lz_array around =
            lz_add(at[k], lz_sub(axis_positions(t, LZ_INT64, 2 * radius + 1, 1 - k), radius));
        near[k] = lz_clip(around, 0, extent - 1);
        inside = lz_logical_and(inside, lz_equal(near[k], around));
    }
    lz_array values = lz_index(x, at[0], at[1]);
    growth g = {x, lz_assign(lz_zeros(t->context, LZ_BOOL, lz_extents(x)), true, at[0], at[1]),
                lz_min(values), lz_max(values), multiplier};
    lz_array region = region_grow(t, &g, lz_index(x, near[0], near[1]), inside);
    lz_loop loop = lz_loop_over(&region);
    while (lz_for(&loop, iterations))
        region = region_grow(t, &g, x, region);
    return region;
}

static bool seeds_check(task *t, lz_array x, lz_array seeds)
{
    if (lz_rank(x) != 2 || lz_size(x) == 0 || lz_rank(seeds) != 2 || lz_extent(seeds, 0) == 0 ||
        lz_extent(seeds, 1) != 2)
        return task_refuse(
            t, LZ_ERROR_SHAPE,
            "it takes an image [rows, columns] and seeds [n, 2], neither empty, not %s and %s",
            shape_spell(lz_extents(x)).text, shape_spell(lz_extents(seeds)).text);
    return !dtype_is_inexact(lz_dtype_of(seeds)) ||
           task_refuse(t, LZ_ERROR_TYPE, "the seeds must be integers, not %s",
                       lz_dtype_name(lz_dtype_of(seeds)));
}

lz_array lz_confidence_connected_at(lz_site site, lz_array x, lz_array seeds, int64_t radius,
                                    double multiplier, int64_t iterations)
{
    task t[1];
    if (!task_begin(t, site, "confidence_connected", x) || !real_check(t, x) ||
        !task_accepts(t, seeds) || !seeds_check(t, x, seeds) ||
        !range_check(t, "the radius", radius, 0, MOST_RADIUS) ||
        (multiplier != 0 && !positive_check(t, "the multiplier", multiplier)) ||
        !range_check(t, "the iterations", iterations, 0, MOST_ITERATIONS))
        return task_finish(t, t->failure);
    return task_finish(
        t, confidence_connected(t, working_copy(t, x), seeds, radius, multiplier, iterations));
}
