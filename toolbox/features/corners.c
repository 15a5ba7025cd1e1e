/* The corners of FAST, Harris and SUSAN: each is a map of scores, and its peaks. */
#include "toolbox/features/keypoints.h"

#include <math.h>

enum {
    CIRCLE = 16,
    CIRCLE_RADIUS = 3,
    LARGEST_WINDOW = 1023,
    LARGEST_RADIUS = 32
};

static bool margin_check(task *t, int64_t margin)
{
    return margin >= 0 || task_refuse(t, LZ_ERROR_ARGUMENT, "the margin must not be negative");
}

/* ---- FAST ---- */

/* Whether a circle of 16 bits has so many in a row. Each step doubles the run that a bit stands
 * for. */
static lz_array arc_exists(task *t, lz_array bits, int arc)
{
    lz_array runs = lz_bitwise_or(bits, lz_bitwise_left_shift(bits, CIRCLE));
    for (int length = 1; length < arc; length *= 2)
        runs = lz_bitwise_and(
            runs, lz_bitwise_right_shift(runs, 2 * length < arc ? length : arc - length));
    return lz_not_equal(runs, 0);
}

lz_array fast_test(task *t, lz_array x, double threshold, int arc, bool suppress, lz_array *scores)
{
    static const int sines[CIRCLE] = {0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1};
    neighborhood around = neighborhood_of(t, x, CIRCLE_RADIUS, LZ_PAD_EDGE);
    lz_array bounds[] = {lz_add(x, threshold), lz_sub(x, threshold)}, bits[2], sums[2];
    bits[0] = bits[1] = lz_scalar(t->context, LZ_UINT32, 0);
    sums[0] = sums[1] = lz_scalar(t->context, lz_dtype_of(x), 0);
    for (int k = 0; k < CIRCLE; k++) {
        lz_array pixel = neighbor(t, &around, sines[k], sines[(k + CIRCLE / 4) % CIRCLE]);
        for (int darker = 0; darker < 2; darker++) {
            lz_array excess = darker ? lz_sub(bounds[1], pixel) : lz_sub(pixel, bounds[0]);
            lz_array passes = lz_greater(excess, 0);
            bits[darker] = lz_where(passes, lz_bitwise_or(bits[darker], 1 << k), bits[darker]);
            sums[darker] = lz_where(passes, lz_add(sums[darker], excess), sums[darker]);
        }
    }
    lz_array corner = lz_logical_or(arc_exists(t, bits[0], arc), arc_exists(t, bits[1], arc));
    *scores = lz_where(lz_logical_and(corner, interior_of(t, x, CIRCLE_RADIUS)),
                       lz_maximum(sums[0], sums[1]), 0);
    return suppress ? peaks_of(t, *scores, false) : lz_greater(*scores, 0);
}

lz_array lz_fast_corners_at(lz_site site, lz_array x, double threshold, int arc, bool suppress,
                            int64_t margin, int64_t limit)
{
    task t[1];
    if (!detector_begin(t, site, "fast_corners", x, limit) ||
        !positive_check(t, "the threshold", threshold) ||
        !range_check(t, "the arc", arc, CIRCLE / 2 + 1, CIRCLE) || !margin_check(t, margin))
        return task_finish(t, t->failure);
    lz_array scores, corners = fast_test(t, working_copy(t, x), threshold, arc, suppress, &scores);
    return task_finish(
        t, corners_collect(t, lz_logical_and(corners, interior_of(t, x, margin)), scores, limit));
}

/* ---- Harris ---- */

lz_array harris_scores(task *t, lz_array x, double sigma, int64_t window, double k)
{
    lz_dtype dtype = lz_dtype_of(x);
    lz_array weights = sigma > 0 ? lz_gaussian_kernel(t->context, dtype, window, sigma)
                                 : lz_full(t->context, dtype, LZ_SHAPE(window), 1 / (double)window);
    lz_array down = lz_gradient(x, 0), across = lz_gradient(x, 1);
    lz_array means[] = {lz_square(down), lz_square(across), lz_mul(down, across)};
    for (int i = 0; i < 3; i++)
        means[i] = lz_convolve_separable(means[i], weights, weights, LZ_CONVOLVE_SAME);
    lz_array determinant = lz_sub(lz_mul(means[0], means[1]), lz_square(means[2]));
    return lz_sub(determinant, lz_mul(lz_square(lz_add(means[0], means[1])), k));
}

lz_array lz_harris_corners_at(lz_site site, lz_array x, int64_t limit, double threshold,
                              double sigma, int64_t window, double k)
{
    task t[1];
    if (!detector_begin(t, site, "harris_corners", x, limit) ||
        !finite_check(t, "the threshold", threshold) || !finite_check(t, "k", k) ||
        ((sigma != 0 || window == 0) && !positive_check(t, "sigma", sigma)))
        return task_finish(t, t->failure);
    if (window == 0)
        window = 2 * (int64_t)fmin(ceil(3 * sigma), INT32_MAX) + 1;
    if (!range_check(t, "the window", window, 1, LARGEST_WINDOW))
        return task_finish(t, t->failure);
    lz_array scores = working_copy(t, x);
    if (lz_size(x) > 0)
        scores = harris_scores(t, scores, sigma, window, k);
    /* A peak and its neighbours have whole windows of central differences. */
    lz_array eligible =
        lz_logical_and(lz_greater(scores, threshold), interior_of(t, x, window / 2 + 2));
    return task_finish(
        t, corners_collect(t, lz_logical_and(eligible, peaks_of(t, scores, true)), scores, limit));
}

/* ---- SUSAN ---- */

typedef struct likeness {
    lz_array x, padded, disc;
    double threshold;
} likeness;

static lz_array likeness_term(task *t, const tap *k, const void *data)
{
    const likeness *l = data;
    lz_array difference = lz_sub(tap_pixels(t, k, l->padded), tap_constant(t, k, l->x));
    lz_array squared = lz_square(lz_mul(difference, 1 / l->threshold));
    return lz_where(tap_weight(t, k, l->disc),
                    lz_exp(lz_negative(lz_mul(squared, lz_square(squared)))), 0);
}

lz_array lz_susan_corners_at(lz_site site, lz_array x, double radius, double threshold, double area,
                             int64_t margin, int64_t limit)
{
    task t[1];
    if (!detector_begin(t, site, "susan_corners", x, limit) ||
        !positive_check(t, "the radius", radius) ||
        !range_check(t, "the radius", (int64_t)fmin(ceil(radius), INT32_MAX), 1, LARGEST_RADIUS) ||
        !positive_check(t, "the threshold", threshold) || !positive_check(t, "the area", area) ||
        !margin_check(t, margin))
        return task_finish(t, t->failure);
    int reach = (int)ceil(radius) - 1, width = 2 * reach + 1;
    likeness l = {.x = working_copy(t, x), .threshold = threshold};
    l.padded = neighborhood_of(t, l.x, reach, LZ_PAD_EDGE).padded;
    l.disc = lz_less(distances_squared_within(t, reach), radius * radius);
    lz_array scores = l.x;
    if (lz_size(x) > 0)
        scores = lz_sub(area, window_fold(t, LZ_SHAPE(width, width), FOLD_SUM, likeness_term, &l));
    lz_array eligible = lz_logical_and(lz_greater(scores, 0),
                                       interior_of(t, x, margin > reach ? margin : reach + 1));
    return task_finish(
        t, corners_collect(t, lz_logical_and(eligible, peaks_of(t, scores, true)), scores, limit));
}
