/* lazuli/toolbox/filters.h, color.h and matching.h in the language. */
#include "toolbox/language/bindings.h"

/* ---- Filters ---- */

typedef struct rank_filter {
    lz_array (*apply)(lz_site, lz_array, lz_shape, lz_pad_mode, lz_axes);
} rank_filter;

static const rank_filter median = {lz_median_filter_at}, minimum = {lz_minimum_filter_at},
                         maximum = {lz_maximum_filter_at};

static void call_rank_filter(lz_invocation *call, void *data)
{
    const rank_filter *filter = data;
    lz_return(call,
              filter->apply(LZ_HERE, lz_argument_array(call, 0), lz_argument_integers(call, 1),
                            argument_border(call, 2), argument_axes(call, 3)));
}

/* With data, it dilates. */
static void call_morph(lz_invocation *call, void *data)
{
    lz_return(call, (data ? lz_dilate_at : lz_erode_at)(LZ_HERE, lz_argument_array(call, 0),
                                                        lz_argument_array(call, 1),
                                                        argument_axes(call, 2)));
}

static void call_gaussian_kernel(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_gaussian_kernel(lz_invocation_context(call), lz_argument_dtype(call, 2),
                                       lz_argument_integers(call, 0), lz_argument_real(call, 1)));
}

static void call_gaussian_filter(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_gaussian_filter(lz_argument_array(call, 0), lz_argument_real(call, 1),
                                       argument_border(call, 2), argument_axes(call, 3)));
}

static void call_bilateral_filter(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_bilateral_filter(lz_argument_array(call, 0), lz_argument_real(call, 1),
                                        lz_argument_real(call, 2), lz_argument_integer(call, 3),
                                        argument_border(call, 4), argument_axes(call, 5)));
}

static void call_mean_shift(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_mean_shift(lz_argument_array(call, 0), lz_argument_integer(call, 1),
                                  lz_argument_real(call, 2), lz_argument_integer(call, 3),
                                  argument_axes(call, 4)));
}

/* As in NumPy: one array for one axis, and otherwise a tuple. */
static void call_gradient(lz_invocation *call, void *data)
{
    (void)data;
    lz_array x = lz_argument_array(call, 0), slopes[LZ_MAX_RANK];
    lz_axes axes = argument_axes(call, 2);
    double spacing = lz_argument_real(call, 1);
    int count = axes.listed ? axes.count : lz_rank(x);
    if (lz_invocation_status(call) != LZ_OK)
        return;
    for (int k = 0; k < count; k++)
        slopes[k] = lz_gradient(x, axes.listed ? axes.items[k] : k, spacing);
    if (count == 1)
        lz_return(call, slopes[0]);
    else
        lz_return_tuple(call, (size_t)count, slopes);
}

static void call_sobel(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call,
              lz_sobel(lz_argument_array(call, 0), argument_int(call, 1), argument_int(call, 2),
                       argument_border(call, 3), argument_axes(call, 4)));
}

static void call_equalize_histogram(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call,
              lz_equalize_histogram(lz_argument_array(call, 0), lz_argument_integer(call, 1)));
}

static void call_label(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call,
              lz_label(lz_argument_array(call, 0), argument_int(call, 1), argument_axes(call, 2)));
}

/* ---- Colour ---- */

static lz_color_space argument_space(lz_invocation *call, int argument)
{
    static const char *const spaces[] = {"gray",      "rgb",        "hsv", "ycbcr",
                                         "ycbcr_709", "ycbcr_2020", NULL};
    return (lz_color_space)lz_argument_choice(call, argument, spaces);
}

static void call_convert_color(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_convert_color(lz_argument_array(call, 0), argument_space(call, 1),
                                     argument_space(call, 2), argument_int(call, 3)));
}

lz_color_ramp argument_ramp(lz_invocation *call, int argument)
{
    static const char *const ramps[] = {"gray", "spectrum", "colors",  "red", "mood",
                                        "heat", "blue",     "terrain", NULL};
    return (lz_color_ramp)lz_argument_choice(call, argument, ramps);
}

static void call_colormap(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_colormap(lz_argument_array(call, 0), argument_ramp(call, 1),
                                lz_argument_operand(call, 2), lz_argument_operand(call, 3)));
}

/* ---- Matching ---- */

static lz_match argument_match(lz_invocation *call, int argument)
{
    static const char *const matches[] = {"sad",  "zsad", "lsad", "ssd", "zssd",
                                          "lssd", "ncc",  "zncc", "shd", NULL};
    return (lz_match)lz_argument_choice(call, argument, matches);
}

static void call_match_template(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_match_template(lz_argument_array(call, 0), lz_argument_array(call, 1),
                                      argument_match(call, 2), argument_axes(call, 3)));
}

static void call_nearest_neighbors(lz_invocation *call, void *data)
{
    (void)data;
    lz_array results[2];
    results[1] =
        lz_nearest_neighbors(lz_argument_array(call, 0), lz_argument_array(call, 1),
                             lz_argument_integer(call, 2), argument_match(call, 3), &results[0]);
    lz_return_tuple(call, 2, results);
}

const binding image_bindings[] = {
    {"median_filter(x, size, border='symmetric', axes=None)", call_rank_filter, &median},
    {"minimum_filter(x, size, border='symmetric', axes=None)", call_rank_filter, &minimum},
    {"maximum_filter(x, size, border='symmetric', axes=None)", call_rank_filter, &maximum},
    {"erode(x, mask, axes=None)", .function = call_morph},
    {"dilate(x, mask, axes=None)", call_morph, "dilate"},
    {"gaussian_kernel(shape, sigma, dtype=None)", .function = call_gaussian_kernel},
    {"gaussian_filter(x, sigma, border='symmetric', axes=None)", .function = call_gaussian_filter},
    {"bilateral_filter(x, sigma, value_sigma, radius=0, border='symmetric', axes=None)",
     .function = call_bilateral_filter},
    {"mean_shift(x, radius, value_radius, iterations=5, axes=None)", .function = call_mean_shift},
    {"gradient(f, spacing=1, *, axis=None)", .function = call_gradient},
    {"sobel(x, axis, size=3, border='symmetric', axes=None)", .function = call_sobel},
    {"equalize_histogram(x, levels=0)", .function = call_equalize_histogram},
    {"label(x, connectivity=4, axes=None)", .function = call_label},
    {"convert_color(x, source, target, axis=-1)", .function = call_convert_color},
    {"colormap(x, ramp, low=0, high=1)", .function = call_colormap},
    {"match_template(x, pattern, match='ssd', axes=None)", .function = call_match_template},
    {"nearest_neighbors(queries, points, count=1, match='ssd')",
     .function = call_nearest_neighbors},
    {0}};
