/* Edges, thresholds, regions grown from seeds, and moments.
 *
 *     lz_array edges = lz_canny(gray, 20, 60);
 *     lz_array bright = lz_greater(gray, lz_threshold_otsu(gray));
 *
 * They take real numbers. None of them waits for the device. */
#ifndef LAZULI_TOOLBOX_SEGMENTATION_H
#define LAZULI_TOOLBOX_SEGMENTATION_H

#include "defaults.h"

LZ_BEGIN_DECLARATIONS_

/* lz_canny(x, low, high [, sigma [, axes]]) marks edges, as bool. It smooths by sigma, 1 by default
 * and not at all if 0. An edge is a line of lz_thin_edges that stays at `low` or above, and
 * somewhere reaches `high`. Both are numbers, or arrays that broadcast to x. */
LZ_API lz_array lz_canny_at(lz_site site, lz_array x, lz_operand low, lz_operand high, double sigma,
                            lz_axes axes);
#define lz_canny(...) \
    LZ_DEFAULTS_(LZ_CANNY_, (LZ_NEEDED_, LZ_NEEDED_, LZ_NEEDED_, 1, LZ_FIRST_AXES, 0), __VA_ARGS__)

/* lz_thin_edges(x [, manhattan [, axes]]): the length of Sobel's gradient where it is greatest in
 * its own direction, and 0 elsewhere and on the outermost pixels. With `manhattan` the length is
 * the sum of the two magnitudes. The result has x's floating type. */
LZ_API lz_array lz_thin_edges_at(lz_site site, lz_array x, bool manhattan, lz_axes axes);
#define lz_thin_edges(...) \
    LZ_DEFAULTS_(LZ_ON_PLANE_, (LZ_NEEDED_, false, LZ_FIRST_AXES, lz_thin_edges_at), __VA_ARGS__)

/* lz_binary_propagation(seeds, mask [, connectivity [, axes]]): the seeds, and the pixels that they
 * reach through the mask, as bool. The two broadcast. A pixel touches 4 others, the default, or 8.
 */
LZ_API lz_array lz_binary_propagation_at(lz_site site, lz_array seeds, lz_array mask,
                                         int connectivity, lz_axes axes);
#define lz_binary_propagation(...) \
    LZ_DEFAULTS_(LZ_PROPAGATION_, (LZ_NEEDED_, LZ_NEEDED_, 4, LZ_FIRST_AXES, 0), __VA_ARGS__)

/* lz_threshold_otsu(x [, bins [, axes]]): the value that best parts an image's pixels into two
 * classes. It is the middle of one of 256 bins, by default, from the least finite pixel to the
 * greatest. The two axes are gone from the result. */
LZ_API lz_array lz_threshold_otsu_at(lz_site site, lz_array x, int64_t bins, lz_axes axes);
#define lz_threshold_otsu(...) \
    LZ_DEFAULTS_(LZ_ON_PLANE_, (LZ_NEEDED_, 256, LZ_FIRST_AXES, lz_threshold_otsu_at), __VA_ARGS__)

/* lz_confidence_connected(x, seeds [, radius [, multiplier [, iterations]]]) grows a region of one
 * gray image, as bool, from seeds that are [n, 2] whole rows and columns. A pixel joins, by any of
 * its 8 neighbours, if it is within `multiplier` standard deviations of the mean, or between the
 * seeds' values. The statistics are at first those of the squares within `radius` of the seeds,
 * and in each iteration those of the region. The defaults are 1, 2.5 and 4. */
LZ_API lz_array lz_confidence_connected_at(lz_site site, lz_array x, lz_array seeds, int64_t radius,
                                           double multiplier, int64_t iterations);
#define lz_confidence_connected(...) \
    LZ_DEFAULTS_(LZ_CONFIDENCE_, (LZ_NEEDED_, LZ_NEEDED_, 1, 2.5, 4, 0), __VA_ARGS__)

/* lz_image_moments(x [, order [, axes]]): element [p, q] is the sum of row ** p * column ** q * x,
 * for p and q up to the order, which is 1 by default and at most 15. Those two axes take the place
 * of the image's. */
LZ_API lz_array lz_image_moments_at(lz_site site, lz_array x, int order, lz_axes axes);
#define lz_image_moments(...) \
    LZ_DEFAULTS_(LZ_ON_PLANE_, (LZ_NEEDED_, 1, LZ_FIRST_AXES, lz_image_moments_at), __VA_ARGS__)

LZ_END_DECLARATIONS_

/* ---- Private: optional arguments ---- */

#define LZ_CANNY_(x, low, high, sigma, axes, spare) \
    lz_canny_at(LZ_HERE, x, LZ_OPERAND(low), LZ_OPERAND(high), sigma, LZ_AS_AXES_(axes))
#define LZ_ON_PLANE_(x, option, axes, f) f(LZ_HERE, x, option, LZ_AS_AXES_(axes))
#define LZ_PROPAGATION_(seeds, mask, connectivity, axes, spare) \
    lz_binary_propagation_at(LZ_HERE, seeds, mask, connectivity, LZ_AS_AXES_(axes))
#define LZ_CONFIDENCE_(x, seeds, radius, multiplier, iterations, spare) \
    lz_confidence_connected_at(LZ_HERE, x, seeds, radius, multiplier, iterations)

#endif
