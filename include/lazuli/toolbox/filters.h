/* Filters that look at the neighbours of each pixel, and the labelling of regions.
 *
 *     lz_array clean = lz_median_filter(photo, 3);
 *     lz_array slope = lz_hypot(lz_sobel(gray, 0), lz_sobel(gray, 1));
 *     lz_array blobs = lz_label(lz_greater(gray, 128));
 *
 * They take real numbers. A result has x's shape and, unless it says otherwise, x's type: integers
 * are rounded. `border` says how x goes on past its edges, with zeros for LZ_PAD_CONSTANT; the
 * default is LZ_PAD_SYMMETRIC. Each pixel is element size / 2 of its window. */
#ifndef LAZULI_TOOLBOX_FILTERS_H
#define LAZULI_TOOLBOX_FILTERS_H

#include "defaults.h"

LZ_BEGIN_DECLARATIONS_

/* ---- Ranks ---- */

/* lz_median_filter(x, size [, border [, axes]]), and likewise the others. `size` is LZ_SHAPE(...),
 * with one to three extents, or a number for all of the axes, which are then by default the first
 * two. The median of an even count is the upper of the middle two. A NaN in the window wins. */
LZ_API lz_array lz_median_filter_at(lz_site site, lz_array x, lz_shape size, lz_pad_mode border,
                                    lz_axes axes);
LZ_API lz_array lz_minimum_filter_at(lz_site site, lz_array x, lz_shape size, lz_pad_mode border,
                                     lz_axes axes);
LZ_API lz_array lz_maximum_filter_at(lz_site site, lz_array x, lz_shape size, lz_pad_mode border,
                                     lz_axes axes);
#define lz_median_filter(...) LZ_FILTER_WITH_(LZ_RANK_FILTER_, lz_median_filter_at, __VA_ARGS__)
#define lz_minimum_filter(...) LZ_FILTER_WITH_(LZ_RANK_FILTER_, lz_minimum_filter_at, __VA_ARGS__)
#define lz_maximum_filter(...) LZ_FILTER_WITH_(LZ_RANK_FILTER_, lz_maximum_filter_at, __VA_ARGS__)

/* lz_erode(x, mask [, axes]) is the least of the pixels that lie under a mask's nonzero elements,
 * and lz_dilate the greatest under its mirror image. The mask has one to three axes. Pixels past
 * the edges do not count; where none does, the result is the far end of the type's range. */
LZ_API lz_array lz_erode_at(lz_site site, lz_array x, lz_array mask, lz_axes axes);
LZ_API lz_array lz_dilate_at(lz_site site, lz_array x, lz_array mask, lz_axes axes);
#define lz_erode(...) LZ_MORPH_WITH_(lz_erode_at, __VA_ARGS__)
#define lz_dilate(...) LZ_MORPH_WITH_(lz_dilate_at, __VA_ARGS__)

/* ---- Smoothing ---- */

/* lz_gaussian_kernel(cx, dtype, shape, sigma): weights that fall with the distance from the centre
 * and sum to 1. The default type is float32. */
LZ_API lz_array lz_gaussian_kernel_at(lz_site site, lz_context *context, lz_dtype dtype,
                                      lz_shape shape, double sigma);
#define lz_gaussian_kernel(context, dtype, shape, sigma) \
    lz_gaussian_kernel_at(LZ_HERE, context, dtype, LZ_AS_COUNTS_(shape), sigma)

/* lz_gaussian_filter(x, sigma [, border [, axes]]) convolves each of the axes, by default the first
 * two, with such weights out to 4 sigma. */
LZ_API lz_array lz_gaussian_filter_at(lz_site site, lz_array x, double sigma, lz_pad_mode border,
                                      lz_axes axes);
#define lz_gaussian_filter(...) LZ_FILTER_WITH_(LZ_FILTER_, lz_gaussian_filter_at, __VA_ARGS__)

/* lz_bilateral_filter(x, sigma, value_sigma [, radius [, border [, axes]]]) smooths two axes and
 * keeps edges: a neighbour's weight is a Gaussian of its distance times one of its difference in
 * value. The window reaches `radius` pixels to each side; 0, the default, is 3 sigma. */
LZ_API lz_array lz_bilateral_filter_at(lz_site site, lz_array x, double sigma, double value_sigma,
                                       int64_t radius, lz_pad_mode border, lz_axes axes);
#define lz_bilateral_filter(...)                                                              \
    LZ_DEFAULTS_(LZ_BILATERAL_,                                                               \
                 (LZ_NEEDED_, LZ_NEEDED_, LZ_NEEDED_, 0, LZ_PAD_SYMMETRIC, LZ_FIRST_AXES, 0), \
                 __VA_ARGS__)

/* lz_mean_shift(x, radius, value_radius [, iterations [, axes]]) flattens regions of like colour.
 * Each pixel moves to the mean place and colour of those within both radii, until it settles or
 * has moved `iterations` times (by default 5), and takes that colour. The axes are the rows, the
 * columns and, if there is a third, up to 4 channels; by default, the first three or two. */
LZ_API lz_array lz_mean_shift_at(lz_site site, lz_array x, int64_t radius, double value_radius,
                                 int64_t iterations, lz_axes axes);
#define lz_mean_shift(...)                                                                  \
    LZ_DEFAULTS_(LZ_MEAN_SHIFT_, (LZ_NEEDED_, LZ_NEEDED_, LZ_NEEDED_, 5, LZ_FIRST_AXES, 0), \
                 __VA_ARGS__)

/* ---- Slopes, in x's floating type ---- */

/* lz_gradient(x, axis [, spacing]) is NumPy's: central differences, and one-sided ones at the two
 * ends. Along an axis of one element it is 0. It also takes complex numbers. */
LZ_API lz_array lz_gradient_at(lz_site site, lz_array x, int axis, double spacing);
#define lz_gradient(...) LZ_DEFAULTS_(LZ_GRADIENT_, (LZ_NEEDED_, LZ_NEEDED_, 1, 0), __VA_ARGS__)

/* lz_sobel(x, axis [, size [, border [, axes]]]) weighs by (-1, 0, 1) along `axis`, and by
 * (1, 2, 1) along the rest of the axes, by default the first two. Each step of the odd size from 3
 * towards 31 convolves both with (1, 2, 1) again. */
LZ_API lz_array lz_sobel_at(lz_site site, lz_array x, int axis, int size, lz_pad_mode border,
                            lz_axes axes);
#define lz_sobel(...)                                                                        \
    LZ_DEFAULTS_(LZ_SOBEL_, (LZ_NEEDED_, LZ_NEEDED_, 3, LZ_PAD_SYMMETRIC, LZ_FIRST_AXES, 0), \
                 __VA_ARGS__)

/* ---- Whole images ---- */

/* lz_equalize_histogram(x [, levels]) spreads the values so that all levels are about equally
 * common. Integers run from 0 to levels - 1, and floats from 0 to 1 in that many bins. If x has
 * values beyond, the bins are stretched to hold them. A NaN stays, and is not counted. The default,
 * 0, is all of an 8-bit or 16-bit type, else 256. */
LZ_API lz_array lz_equalize_histogram_at(lz_site site, lz_array x, int64_t levels);
#define lz_equalize_histogram(...) LZ_DEFAULTS_(LZ_EQUALIZE_, (LZ_NEEDED_, 0, 0), __VA_ARGS__)

/* lz_label(x [, connectivity [, axes]]) numbers the regions of nonzero pixels from 1, as int32, in
 * the order of their first pixels; the rest are 0. A pixel touches 4 others, the default, or 8.
 * The number of launches does not depend on the picture. */
LZ_API lz_array lz_label_at(lz_site site, lz_array x, int connectivity, lz_axes axes);
#define lz_label(...) LZ_DEFAULTS_(LZ_LABEL_, (LZ_NEEDED_, 4, LZ_FIRST_AXES, 0), __VA_ARGS__)

LZ_END_DECLARATIONS_

/* ---- Private: optional arguments ---- */

#define LZ_FILTER_WITH_(call, f, ...) \
    LZ_DEFAULTS_(call, (LZ_NEEDED_, LZ_NEEDED_, LZ_PAD_SYMMETRIC, LZ_FIRST_AXES, f), __VA_ARGS__)
#define LZ_FILTER_(x, amount, border, axes, f) f(LZ_HERE, x, amount, border, LZ_AS_AXES_(axes))
#define LZ_RANK_FILTER_(x, size, border, axes, f) \
    LZ_FILTER_(x, LZ_AS_COUNTS_(size), border, axes, f)
#define LZ_MORPH_WITH_(f, ...) \
    LZ_DEFAULTS_(LZ_MORPH_, (LZ_NEEDED_, LZ_NEEDED_, LZ_FIRST_AXES, f), __VA_ARGS__)
#define LZ_MORPH_(x, mask, axes, f) f(LZ_HERE, x, mask, LZ_AS_AXES_(axes))
#define LZ_BILATERAL_(x, sigma, value_sigma, radius, border, axes, spare) \
    lz_bilateral_filter_at(LZ_HERE, x, sigma, value_sigma, radius, border, LZ_AS_AXES_(axes))
#define LZ_MEAN_SHIFT_(x, radius, value_radius, iterations, axes, spare) \
    lz_mean_shift_at(LZ_HERE, x, radius, value_radius, iterations, LZ_AS_AXES_(axes))
#define LZ_GRADIENT_(x, axis, spacing, spare) lz_gradient_at(LZ_HERE, x, axis, spacing)
#define LZ_SOBEL_(x, axis, size, border, axes, spare) \
    lz_sobel_at(LZ_HERE, x, axis, size, border, LZ_AS_AXES_(axes))
#define LZ_EQUALIZE_(x, levels, spare) lz_equalize_histogram_at(LZ_HERE, x, levels)
#define LZ_LABEL_(x, connectivity, axes, spare) \
    lz_label_at(LZ_HERE, x, connectivity, LZ_AS_AXES_(axes))

#endif
