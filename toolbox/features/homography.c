/* A homography from matches of which some are wrong. All the samples are solved and scored at once.
 */
#include "toolbox/features/keypoints.h"

#include <math.h>

enum {
    SAMPLE = 4,
    UNKNOWNS = 8,
    REFINEMENTS = 3,
    MOST_ITERATIONS = 1 << 24
};

/* These are in the units of a cloud. */
#define LEAST_AREA 1e-4  /* of a sample's triangles, doubled */
#define LEAST_ERROR 1e-4 /* that counts as more than rounding */
#define DAMPING 1e-6

/* Points about their mean, with a mean squared distance of 1, and a third coordinate of 1. */
typedef struct cloud {
    lz_array points, mean, spread;
} cloud;

static cloud cloud_of(task *t, lz_array points)
{
    cloud c = {.mean = lz_mean(points, 0)};
    c.spread = lz_sqrt(lz_sum(lz_var(points, 0)));
    c.points =
        lz_pad(lz_div(lz_sub(points, c.mean), c.spread), LZ_WIDTHS(0, 0, 0, 1), LZ_PAD_CONSTANT, 1);
    return c;
}

/* The matrix that multiplies by a factor and then adds an offset. */
static lz_array similarity_of(task *t, lz_array factor, lz_array offset)
{
    lz_array scaling = lz_mul(lz_eye(t->context, lz_dtype_of(factor), 3, 2), factor);
    return lz_concatenate(1, scaling,
                          lz_expand_dims(lz_pad(offset, LZ_WIDTHS(0, 1), LZ_PAD_CONSTANT, 1), 1));
}

/* [iterations, 4] distinct rows. Each draw counts among the rows that the earlier ones left. */
static lz_array samples_draw(task *t, int64_t count, int64_t iterations)
{
    lz_array rows[SAMPLE];
    for (int k = SAMPLE - 1; k >= 0; k--) {
        rows[k] = lz_random_integers(t->context, LZ_INT64, LZ_SHAPE(iterations), (uint64_t)k, 0,
                                     count - k);
        for (int later = k + 1; later < SAMPLE; later++)
            rows[later] = lz_add(rows[later], lz_greater_equal(rows[later], rows[k]));
    }
    return lz_stack_all(1, SAMPLE, rows);
}

/* Three points of a sample as a basis, in which the fourth has `weights`. */
typedef struct basis {
    lz_array vectors, duals, weights, sound;
} basis;

static basis basis_of(task *t, const cloud *c, lz_array samples)
{
    lz_array four = lz_take(c->points, samples, 0);
    basis b = {.vectors = lz_index(four, LZ_ALL, LZ_TO(3))};
    b.duals = cofactors_of(t, b.vectors);
    b.weights = rows_dot(t, b.duals, lz_index(four, LZ_ALL, 3));
    /* The weights and their sum are the areas of the four triangles. */
    b.sound = lz_greater(lz_minimum(lz_min(lz_abs(b.weights), 1), lz_abs(lz_sum(b.weights, 1))),
                         LEAST_AREA);
    return b;
}

/* The map of each sample. It is NaN for three points on a line, and if the horizon would part them.
 */
static lz_array maps_solve(task *t, const cloud *from, const cloud *to, lz_array samples)
{
    basis a = basis_of(t, from, samples), b = basis_of(t, to, samples);
    lz_array ratios = lz_div(b.weights, a.weights);
    lz_array one_side = lz_greater(lz_mul(lz_min(ratios, 1), lz_max(ratios, 1)), 0);
    lz_array sound = lz_logical_and(one_side, lz_logical_and(a.sound, b.sound));
    lz_array maps = lz_einsum("si,sir,sic->src", ratios, b.vectors, a.duals);
    return lz_where(axes_insert(t, sound, 2, 0), maps, NAN);
}

/* One coordinate of where each map takes each point: [..., n]. */
static lz_array coordinate_of(task *t, lz_array maps, const cloud *from, int row)
{
    lz_array total = lz_index(maps, LZ_ELLIPSIS, row, 2, LZ_NEWAXIS);
    for (int k = 0; k < 2; k++)
        total = lz_add(total, lz_mul(lz_index(maps, LZ_ELLIPSIS, row, k, LZ_NEWAXIS),
                                     lz_index(from->points, LZ_ALL, k)));
    return total;
}

/* Squared, and infinite in place of NaN. */
static lz_array errors_of(task *t, lz_array maps, const cloud *from, const cloud *to)
{
    lz_array depth = coordinate_of(t, maps, from, 2), squares[2];
    for (int k = 0; k < 2; k++)
        squares[k] = lz_square(lz_sub(lz_div(coordinate_of(t, maps, from, k), depth),
                                      lz_index(to->points, LZ_ALL, k)));
    return lz_fmin(lz_add(squares[0], squares[1]), INFINITY);
}

/* A step of Gauss and Newton's method on the inliers' errors. The last element stays. */
static lz_array map_refine(task *t, lz_array map, lz_array inliers, const cloud *from,
                           const cloud *to)
{
    lz_dtype dtype = lz_dtype_of(map);
    map = lz_div(map, lz_index(map, 2, 2));
    lz_array scaled = lz_div(from->points, lz_expand_dims(coordinate_of(t, map, from, 2), 1));
    lz_array reached = rows_dot(t, lz_index(map, LZ_TO(2)), scaled);
    /* By row r of the map, coordinate k changes as `scaled` times these: [n, k, r]. */
    lz_array rates = lz_sub(lz_eye(t->context, dtype, 2, 3),
                            lz_mul(lz_expand_dims(reached, 2), lz_eye(t->context, dtype, 1, 3, 2)));
    lz_array slopes = lz_reshape(lz_mul(lz_expand_dims(rates, 3), axes_insert(t, scaled, 2, 1)),
                                 LZ_SHAPE(-1, 2, UNKNOWNS + 1));
    lz_array misses = lz_expand_dims(lz_sub(lz_index(to->points, LZ_ALL, LZ_TO(2)), reached), 2);
    lz_array system = lz_concatenate(2, axis_narrow(t, slopes, 2, 0, UNKNOWNS), misses);
    system =
        lz_where(lz_logical_and(axes_insert(t, inliers, 2, 0), lz_isfinite(system)), system, 0);
    lz_array normal =
        lz_index(lz_tensordot(system, system, LZ_AXES(0, 1), LZ_AXES(0, 1)), LZ_TO(UNKNOWNS));
    lz_array square = axis_narrow(t, normal, 1, 0, UNKNOWNS);
    lz_array damping = lz_mul(lz_add(lz_max(square), 1), DAMPING);
    lz_array step = lz_solve(lz_add(square, lz_mul(lz_eye(t->context, dtype, UNKNOWNS), damping)),
                             lz_index(normal, LZ_ALL, UNKNOWNS));
    return lz_add(map, lz_reshape(lz_pad(step, LZ_WIDTHS(0, 1)), LZ_SHAPE(3, 3)));
}

/* An inlier costs its error and any other pair the bound, so of two maps with the same inliers the
 * closer wins. */
static lz_array cost_of(task *t, lz_array errors, lz_array bound)
{
    return lz_sum(lz_minimum(errors, bound), -1);
}

/* Rousseeuw and Leroy's: 2.5 deviations, as estimated from the median of `count` squared errors. */
static lz_array bound_of_median(task *t, lz_array median, int64_t count)
{
    double factor = 2.5 * 1.4826 * (1 + 5 / fmax((double)(count - SAMPLE), 1));
    return lz_maximum(lz_mul(median, factor * factor), LEAST_ERROR * LEAST_ERROR);
}

static lz_array homography(task *t, lz_array source, lz_array target, lz_array *inliers,
                           double threshold, lz_consensus method, int64_t iterations)
{
    int64_t count = lz_extent(source, 0);
    cloud from = cloud_of(t, source), to = cloud_of(t, target);
    lz_array maps = maps_solve(t, &from, &to, samples_draw(t, count, iterations));
    lz_array errors = errors_of(t, maps, &from, &to),
             bound = lz_square(lz_div(threshold, to.spread));
    lz_array costs = method == LZ_RANSAC ? cost_of(t, errors, bound) : lz_median(errors, -1);
    if (method == LZ_LEAST_MEDIAN)
        bound = bound_of_median(t, lz_min(costs), count);
    lz_array map = lz_take(maps, lz_argmin(costs), 0);
    lz_loop loop = lz_loop_over(&map);
    while (lz_for(&loop, REFINEMENTS)) {
        errors = errors_of(t, map, &from, &to);
        lz_array next = map_refine(t, map, lz_less(errors, bound), &from, &to);
        map = lz_where(
            lz_less(cost_of(t, errors_of(t, next, &from, &to), bound), cost_of(t, errors, bound)),
            next, map);
    }
    *inliers = lz_less(errors_of(t, map, &from, &to), bound);
    lz_array inward =
        similarity_of(t, lz_reciprocal(from.spread), lz_div(lz_negative(from.mean), from.spread));
    map = lz_matmul(similarity_of(t, to.spread, to.mean), lz_matmul(map, inward));
    return lz_div(map, lz_index(map, 2, 2));
}

static bool pairs_check(task *t, lz_array source, lz_array target)
{
    if (!real_check(t, source) || !task_accepts(t, target) || !real_check(t, target))
        return false;
    return (lz_rank(source) == 2 && lz_rank(target) == 2 && lz_extent(source, 1) == 2 &&
            lz_extent(target, 1) == 2 && lz_extent(source, 0) == lz_extent(target, 0) &&
            lz_extent(source, 0) >= SAMPLE) ||
           task_refuse(t, LZ_ERROR_SHAPE,
                       "it takes at least 4 pairs of points, as two arrays [n, 2], not %s and %s",
                       shape_spell(lz_extents(source)).text, shape_spell(lz_extents(target)).text);
}

lz_array lz_homography_at(lz_site site, lz_array source, lz_array target, lz_array *inliers,
                          double threshold, lz_consensus method, int64_t iterations)
{
    task t[1];
    bool ready = task_begin(t, site, "homography", source) && pairs_check(t, source, target) &&
                 positive_check(t, "the threshold", threshold) &&
                 choice_check(t, "lz_consensus", (int)method, LZ_LEAST_MEDIAN) &&
                 range_check(t, "the iterations", iterations, 1, MOST_ITERATIONS);
    lz_array map = t->failure, agreeing = t->failure;
    if (ready) {
        lz_dtype dtype =
            working_dtype(t, lz_promote_types(lz_dtype_of(source), lz_dtype_of(target)));
        map = homography(t, lz_astype(source, dtype), lz_astype(target, dtype), &agreeing,
                         threshold, method, iterations);
    }
    if (inliers)
        *inliers = task_hand_over(t, agreeing);
    return task_finish(t, map);
}
