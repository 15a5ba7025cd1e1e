/* The patches of images, and the convolution layers of neural networks.
 *
 *     lz_array hidden = lz_maximum(lz_conv2d(batch, weights, 2, 1), 0);
 *     lz_array pooled = lz_max(lz_unfold(hidden, 2, 2), LZ_AXES(-2, -1));
 *
 * Here the rows and columns are the last two axes. Each call ends with [, stride [, padding
 * [, dilation]]]: the step between patches, the zeros on each side of the image, and the step
 * between a patch's pixels. The defaults are 1, 0 and 1. These and the windows are a number, or
 * LZ_SHAPE(down, across). */
#ifndef LAZULI_TOOLBOX_LAYERS_H
#define LAZULI_TOOLBOX_LAYERS_H

#include "defaults.h"

LZ_BEGIN_DECLARATIONS_

/* lz_unfold(x, window ...) is a view of the patches that fit: [..., patches down, patches across,
 * window rows, window columns]. */
LZ_API lz_array lz_unfold_at(lz_site site, lz_array x, lz_shape window, lz_shape stride,
                             lz_shape padding, lz_shape dilation);
#define lz_unfold(...) LZ_PATCHES_WITH_(lz_unfold_at, __VA_ARGS__)

/* lz_fold(patches, shape ...) adds such patches up, each in its place in an image of that many rows
 * and columns. The type stays. */
LZ_API lz_array lz_fold_at(lz_site site, lz_array patches, lz_shape shape, lz_shape stride,
                           lz_shape padding, lz_shape dilation);
#define lz_fold(...) LZ_PATCHES_WITH_(lz_fold_at, __VA_ARGS__)

/* lz_conv2d(x, weights ...) correlates x, [images, channels, rows, columns], with weights of shape
 * [filters, channels, rows, columns], and gives [images, filters, patches down, patches across].
 * It is one contraction, in the common type of the two. */
LZ_API lz_array lz_conv2d_at(lz_site site, lz_array x, lz_array weights, lz_shape stride,
                             lz_shape padding, lz_shape dilation);
#define lz_conv2d(...) LZ_DEFAULTS_(LZ_CONV2D_, (LZ_NEEDED_, LZ_NEEDED_, 1, 0, 1, 0), __VA_ARGS__)

/* lz_conv2d_input_gradient(outer, weights, shape ...) and lz_conv2d_weight_gradient(outer, x,
 * window ...): the derivatives of sum(outer * lz_conv2d(x, weights ...)) by x, which has that many
 * rows and columns, and by weights that have that window. The first is a transposed convolution. */
LZ_API lz_array lz_conv2d_input_gradient_at(lz_site site, lz_array outer, lz_array weights,
                                            lz_shape shape, lz_shape stride, lz_shape padding,
                                            lz_shape dilation);
LZ_API lz_array lz_conv2d_weight_gradient_at(lz_site site, lz_array outer, lz_array x,
                                             lz_shape window, lz_shape stride, lz_shape padding,
                                             lz_shape dilation);
#define lz_conv2d_input_gradient(...) LZ_BACKWARD_WITH_(lz_conv2d_input_gradient_at, __VA_ARGS__)
#define lz_conv2d_weight_gradient(...) LZ_BACKWARD_WITH_(lz_conv2d_weight_gradient_at, __VA_ARGS__)

LZ_END_DECLARATIONS_

/* ---- Private: optional arguments ---- */

#define LZ_STEPS_(stride, padding, dilation) \
    LZ_AS_COUNTS_(stride), LZ_AS_COUNTS_(padding), LZ_AS_COUNTS_(dilation)
#define LZ_PATCHES_WITH_(f, ...) \
    LZ_DEFAULTS_(LZ_PATCHES_, (LZ_NEEDED_, LZ_NEEDED_, 1, 0, 1, f), __VA_ARGS__)
#define LZ_PATCHES_(x, size, stride, padding, dilation, f) \
    f(LZ_HERE, x, LZ_AS_COUNTS_(size), LZ_STEPS_(stride, padding, dilation))
#define LZ_CONV2D_(x, weights, stride, padding, dilation, spare) \
    lz_conv2d_at(LZ_HERE, x, weights, LZ_STEPS_(stride, padding, dilation))
#define LZ_BACKWARD_WITH_(f, ...) \
    LZ_DEFAULTS_(LZ_BACKWARD_, (LZ_NEEDED_, LZ_NEEDED_, LZ_NEEDED_, 1, 0, 1, f), __VA_ARGS__)
#define LZ_BACKWARD_(outer, other, size, stride, padding, dilation, f) \
    f(LZ_HERE, outer, other, LZ_AS_COUNTS_(size), LZ_STEPS_(stride, padding, dilation))

#endif
