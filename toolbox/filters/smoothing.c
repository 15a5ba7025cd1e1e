/* Gaussian, bilateral and mean-shift smoothing. */
#include "toolbox/filters/filter.h"
#include "toolbox/signal/convolution.h"

#include <math.h>
#include <stdio.h>

extern const char cl_mean_shift[];

#define MOST_RADIUS 0x1p24

enum {
    MOST_CHANNELS = 4,
    MOST_ITERATIONS = 10000
};

/* -1 / (2 sigma^2), kept where float32 can multiply it by zero. */
static double gaussian_rate(double sigma)
{
    return fmax(-0.5 / sigma / sigma, -1e38);
}

/* The squared distance from the centre, less that of the nearest elements: so those weigh 1 however
 * narrow the Gaussian is. */
static lz_array distances_squared(task *t, lz_dtype dtype, lz_shape shape)
{
    lz_array total = lz_scalar(t->context, dtype, 0);
    for (int k = 0; k < shape.rank; k++) {
        lz_array offset = lz_sub(axis_positions(t, dtype, shape.extents[k], shape.rank - 1 - k),
                                 0.5 * (double)(shape.extents[k] - 1));
        total = lz_add(total, lz_sub(lz_square(offset), shape.extents[k] % 2 == 0 ? 0.25 : 0));
    }
    return total;
}

static lz_array gaussian_weights(task *t, lz_dtype dtype, lz_shape shape, double sigma)
{
    lz_array weights = lz_exp(lz_mul(distances_squared(t, dtype, shape), gaussian_rate(sigma)));
    return lz_div(weights, lz_sum(weights));
}

lz_array lz_gaussian_kernel_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape,
                               double sigma)
{
    task t[1];
    dtype = dtype == LZ_NO_DTYPE ? LZ_FLOAT32 : dtype;
    if (!task_begin_in(t, site, "gaussian_kernel", context) || !window_check(t, shape) ||
        !positive_check(t, "sigma", sigma))
        return task_finish(t, t->failure);
    if (dtype_computed(dtype) != LZ_FLOAT32 && dtype != LZ_FLOAT64)
        return task_finish(t, task_fail(t, LZ_ERROR_TYPE, "the weights must be floats, not %s",
                                        lz_dtype_name(dtype)));
    if (window_taps(shape) > 0x1p32)
        return task_finish(t, task_fail(t, LZ_ERROR_LIMIT, "there would be over 2^32 weights"));
    lz_array weights = gaussian_weights(t, lz_promote_types(dtype, LZ_FLOAT32), shape, sigma);
    return task_finish(t, lz_astype(weights, dtype));
}

static bool radius_check(task *t, double radius)
{
    if (radius < 0)
        return task_refuse(t, LZ_ERROR_ARGUMENT, "the radius must not be negative");
    return radius <= MOST_RADIUS ||
           task_refuse(t, LZ_ERROR_LIMIT, "the window would reach more than 2^24 pixels");
}

lz_array gaussian_blur(task *t, lz_array x, double sigma, lz_pad_mode border, lz_axes axes,
                       lz_dtype dtype)
{
    if (!radius_check(t, 4 * sigma))
        return t->failure;
    lz_dtype working = working_dtype(t, lz_dtype_of(x));
    lz_array smooth = x;
    int64_t width = 2 * (int64_t)(4 * sigma + 0.5) + 1;
    lz_array weights = gaussian_weights(t, working, LZ_SHAPE(width), sigma);
    for (int k = 0; k < axes.count; k++) {
        lz_shape line = {axes.count, {1, 1, 1}};
        line.extents[k] = width;
        if (!window_cost_check(t, line, axes_to_end(t, x, axes), 1))
            return t->failure;
        smooth = correlate_rounded(t, smooth, lz_reshape(weights, line), border, axes,
                                   k + 1 < axes.count ? working : dtype);
    }
    return smooth;
}

lz_array lz_gaussian_filter_at(lz_site site, lz_array x, double sigma, lz_pad_mode border,
                               lz_axes axes)
{
    task t[1];
    if (!filter_begin(t, site, "gaussian_filter", x, border) || !filter_axes_choose(t, &axes, x) ||
        !positive_check(t, "sigma", sigma))
        return task_finish(t, t->failure);
    return task_finish(t, gaussian_blur(t, x, sigma, border, axes, lz_dtype_of(x)));
}

/* ---- Bilateral ---- */

typedef struct bilateral {
    lz_array x;
    bordered image;
    lz_array nearness; /* the logarithm of each tap's weight */
    lz_array rate;     /* the same for each squared unit of difference */
} bilateral;

static lz_array neighbour_difference(task *t, const tap *k, const bilateral *b)
{
    return lz_sub(tap_bordered(t, k, &b->image), tap_constant(t, k, b->x));
}

static lz_array weight_term(task *t, const tap *k, const void *data)
{
    const bilateral *b = data;
    lz_array likeness = lz_mul(lz_square(neighbour_difference(t, k, b)), b->rate);
    return lz_exp(lz_add(tap_weight(t, k, b->nearness), likeness));
}

static lz_array pull_term(task *t, const tap *k, const void *data)
{
    return lz_mul(weight_term(t, k, data), neighbour_difference(t, k, data));
}

static lz_array bilateral_filter(task *t, lz_array x, double sigma, double value_sigma,
                                 int64_t radius, lz_pad_mode border)
{
    lz_shape size = LZ_SHAPE(2 * radius + 1, 2 * radius + 1);
    if (!window_cost_check(t, size, x, (double)lz_size(x)))
        return t->failure;
    if (lz_size(x) == 0)
        return x;
    bilateral b = {.x = working_copy(t, x)};
    lz_dtype dtype = lz_dtype_of(b.x);
    b.image = bordered_of(t, b.x, margins_centred(size), border, LZ_OPERAND(0));
    b.nearness = lz_mul(distances_squared(t, dtype, size), gaussian_rate(sigma));
    b.rate = lz_scalar(t->context, dtype, gaussian_rate(value_sigma));
    lz_array pull = window_fold(t, size, FOLD_SUM, pull_term, &b);
    lz_array smooth = lz_add(b.x, lz_div(pull, window_fold(t, size, FOLD_SUM, weight_term, &b)));
    return rounded_to(t, smooth, lz_dtype_of(x));
}

lz_array lz_bilateral_filter_at(lz_site site, lz_array x, double sigma, double value_sigma,
                                int64_t radius, lz_pad_mode border, lz_axes axes)
{
    task t[1];
    double reach = radius == 0 ? ceil(3 * sigma) : (double)radius;
    if (!filter_begin(t, site, "bilateral_filter", x, border) || !axes_choose(t, &axes, 2, x) ||
        !positive_check(t, "sigma", sigma) || !positive_check(t, "value_sigma", value_sigma) ||
        !radius_check(t, reach))
        return task_finish(t, t->failure);
    lz_array smooth =
        bilateral_filter(t, axes_to_end(t, x, axes), sigma, value_sigma, (int64_t)reach, border);
    return task_finish(t, axes_from_end(t, smooth, axes));
}

/* ---- Mean shift ---- */

/* x ends with rows, columns and channels. */
static lz_array mean_shift(task *t, lz_array x, int64_t radius, double value_radius,
                           int64_t iterations)
{
    lz_shape extents = extents_last(x, 3);
    int64_t rows = extents.extents[0], columns = extents.extents[1], channels = extents.extents[2];
    if (lz_size(x) <= 0)
        return x;
    if (channels > MOST_CHANNELS)
        return task_fail(t, LZ_ERROR_SHAPE,
                         "it takes at most %d channels; for a stack of images, "
                         "name two axes",
                         MOST_CHANNELS);
    int64_t pixels = lz_size(x) / channels, width = 2 * radius + 1;
    lz_shape seen = LZ_SHAPE(width < rows ? width : rows, width < columns ? width : columns, 1);
    lz_kernel kernel;
    if (!window_cost_check(t, seen, x, (double)pixels * (double)iterations) ||
        !kernel_prepare(t, &kernel, "mean_shift", cl_mean_shift, pixels))
        return t->failure;
    kernel_weigh(&kernel, window_taps(seen) * (double)iterations);
    char preamble[40];
    (void)snprintf(preamble, sizeof preamble, "#define CHANNELS %d\n", (int)channels);
    kernel.preamble = preamble;
    lz_array colors = working_copy(t, x);
    colors = lz_launch(&kernel, lz_dtype_of(colors), lz_extents(x), colors, pixels, rows, columns,
                       radius, value_radius * value_radius, iterations);
    return rounded_to(t, colors, lz_dtype_of(x));
}

static bool iterations_check(task *t, int64_t iterations)
{
    return (iterations >= 1 && iterations <= MOST_ITERATIONS) ||
           task_refuse(t, LZ_ERROR_ARGUMENT, "the iterations must be from 1 to %d",
                       MOST_ITERATIONS);
}

lz_array lz_mean_shift_at(lz_site site, lz_array x, int64_t radius, double value_radius,
                          int64_t iterations, lz_axes axes)
{
    task t[1];
    bool gray = (axes.listed ? axes.count : lz_rank(x)) < 3;
    if (!task_begin(t, site, "mean_shift", x) || !real_check(t, x) ||
        !axes_choose(t, &axes, gray ? 2 : 3, x) || !radius_check(t, (double)radius) ||
        !positive_check(t, "value_radius", value_radius) || !iterations_check(t, iterations))
        return task_finish(t, t->failure);
    lz_array moved = axes_insert(t, axes_to_end(t, x, axes), gray, 0);
    lz_array shifted = mean_shift(t, moved, radius, value_radius, iterations);
    return task_finish(t, axes_from_end(t, gray ? lz_squeeze(shifted, -1) : shifted, axes));
}
