/* Values between the elements of an array, and changes to the geometry of images.
 *
 *     lz_array between = lz_interpolate(samples, lz_linspace(cx, LZ_FLOAT32, 0, n - 1, 1000));
 *     lz_array small = lz_resize(photo, LZ_SHAPE(480, 640));
 *     lz_array level = lz_rotate(photo, 0.05, false, LZ_CUBIC, LZ_PAD_EDGE);
 *
 * Element i stands at position i. All of these fuse with the work around them. */
#ifndef LAZULI_TOOLBOX_SAMPLING_H
#define LAZULI_TOOLBOX_SAMPLING_H

#include "defaults.h"

LZ_BEGIN_DECLARATIONS_

/* Along two axes, a method is applied to each in turn: LZ_LINEAR is then bilinear. */
typedef enum lz_interpolation {
    LZ_LINEAR = 0,
    LZ_NEAREST = 1,    /* of two that are equally near, the later */
    LZ_PREVIOUS = 2,   /* the element at or before the position */
    LZ_COSINE = 3,     /* between two elements, along half a wave */
    LZ_CUBIC = 4,      /* the Catmull-Rom spline: Keys's kernel with a = -1/2 */
    LZ_SHARP_CUBIC = 5 /* Keys's kernel with a = -1 */
} lz_interpolation;

/* ---- At given positions ----
 *
 * The result has x's floating type. Positions of x's own rank go with the matching lines or planes
 * of x, as in lz_take_along_axis. Positions of another rank serve all of them, and their shape
 * takes the place of the first axis sampled, as in lz_take.
 *
 * `border` says how x goes on past its ends. With LZ_PAD_CONSTANT, positions before the first
 * element or after the last give `fill`. */

/* lz_interpolate(x, positions [, method [, border [, fill [, axis]]]]). The defaults are LZ_LINEAR,
 * LZ_PAD_CONSTANT, 0 and the first axis. */
LZ_API lz_array lz_interpolate_at(lz_site site, lz_array x, lz_array positions,
                                  lz_interpolation method, lz_pad_mode border, lz_operand fill,
                                  int axis);
#define lz_interpolate(...)                                                                      \
    LZ_DEFAULTS_(LZ_INTERPOLATE_, (LZ_NEEDED_, LZ_NEEDED_, LZ_LINEAR, LZ_PAD_CONSTANT, 0, 0, 0), \
                 __VA_ARGS__)

/* lz_interpolate2(x, rows, columns [, method [, border [, fill [, axes]]]]). The two arrays of
 * positions broadcast together. */
LZ_API lz_array lz_interpolate2_at(lz_site site, lz_array x, lz_array rows, lz_array columns,
                                   lz_interpolation method, lz_pad_mode border, lz_operand fill,
                                   lz_axes axes);
#define lz_interpolate2(...) LZ_WARP_WITH_(lz_interpolate2_at, LZ_NEEDED_, __VA_ARGS__)

/* ---- Sizes ----
 *
 * The outer edges of the result are those of x. Nothing is smoothed first, so to shrink by more
 * than half, begin with lz_gaussian_filter. The result has x's type: integers are rounded. */

/* lz_resize(x, shape [, method [, axes]]), with a new extent for each of the axes. */
LZ_API lz_array lz_resize_at(lz_site site, lz_array x, lz_shape shape, lz_interpolation method,
                             lz_axes axes);
#define lz_resize(...) \
    LZ_DEFAULTS_(LZ_RESIZE_, (LZ_NEEDED_, LZ_NEEDED_, LZ_LINEAR, LZ_FIRST_AXES, 0), __VA_ARGS__)

/* lz_scale(x, down, across [, method [, axes]]) multiplies the numbers of rows and of columns by
 * these factors, and rounds them, though not to 0. */
LZ_API lz_array lz_scale_at(lz_site site, lz_array x, double down, double across,
                            lz_interpolation method, lz_axes axes);
#define lz_scale(...)                                                                          \
    LZ_DEFAULTS_(LZ_SCALE_, (LZ_NEEDED_, LZ_NEEDED_, LZ_NEEDED_, LZ_LINEAR, LZ_FIRST_AXES, 0), \
                 __VA_ARGS__)

/* ---- Warps ----
 *
 * Each ends with [, method [, border [, fill [, axes]]]], as lz_interpolate2 does, though here a
 * pixel reaches half a step to each side before `fill` begins. The result has x's type. Angles are
 * in radians, and rows count downwards. */

/* lz_rotate(x, angle [, expand ...]) turns anticlockwise about the centre. The result has x's
 * shape, or with `expand` one that holds all of it. */
LZ_API lz_array lz_rotate_at(lz_site site, lz_array x, double angle, bool expand,
                             lz_interpolation method, lz_pad_mode border, lz_operand fill,
                             lz_axes axes);
#define lz_rotate(...) LZ_WARP_WITH_(lz_rotate_at, false, __VA_ARGS__)

/* lz_translate(x, down, across ...) moves the picture by these numbers of pixels. */
LZ_API lz_array lz_translate_at(lz_site site, lz_array x, double down, double across,
                                lz_interpolation method, lz_pad_mode border, lz_operand fill,
                                lz_axes axes);
#define lz_translate(...) LZ_WARP_WITH_(lz_translate_at, LZ_NEEDED_, __VA_ARGS__)

/* lz_skew(x, down, across ...) shears about the centre: a pixel moves down by tan(down) for each
 * column, and to the right by tan(across) for each row. */
LZ_API lz_array lz_skew_at(lz_site site, lz_array x, double down, double across,
                           lz_interpolation method, lz_pad_mode border, lz_operand fill,
                           lz_axes axes);
#define lz_skew(...) LZ_WARP_WITH_(lz_skew_at, LZ_NEEDED_, __VA_ARGS__)

/* lz_transform(x, matrix, shape ...) has two new extents. The matrix takes (row, column, 1) of the
 * result to a position in x: it is 2 by 3, or 3 by 3 for a perspective. */
LZ_API lz_array lz_transform_at(lz_site site, lz_array x, lz_array matrix, lz_shape shape,
                                lz_interpolation method, lz_pad_mode border, lz_operand fill,
                                lz_axes axes);
#define lz_transform(...) LZ_WARP_WITH_(lz_transform_at, LZ_NEEDED_, __VA_ARGS__)

/* lz_transform_points(points, matrix): where such a matrix takes points of shape [..., 2]. */
LZ_API lz_array lz_transform_points_at(lz_site site, lz_array points, lz_array matrix);
#define lz_transform_points(points, matrix) lz_transform_points_at(LZ_HERE, points, matrix)

LZ_END_DECLARATIONS_

/* ---- Private: optional arguments ---- */

#define LZ_INTERPOLATE_(x, positions, method, border, fill, axis, spare) \
    lz_interpolate_at(LZ_HERE, x, positions, method, border, LZ_OPERAND(fill), axis)
#define LZ_RESIZE_(x, shape, method, axes, spare) \
    lz_resize_at(LZ_HERE, x, LZ_AS_COUNTS_(shape), method, LZ_AS_AXES_(axes))
#define LZ_SCALE_(x, down, across, method, axes, spare) \
    lz_scale_at(LZ_HERE, x, down, across, method, LZ_AS_AXES_(axes))
#define LZ_WARP_WITH_(f, third, ...)                                                               \
    LZ_DEFAULTS_(LZ_WARP_,                                                                         \
                 (LZ_NEEDED_, LZ_NEEDED_, third, LZ_LINEAR, LZ_PAD_CONSTANT, 0, LZ_FIRST_AXES, f), \
                 __VA_ARGS__)
#define LZ_WARP_(x, second, third, method, border, fill, axes, f) \
    f(LZ_HERE, x, second, third, method, border, LZ_OPERAND(fill), LZ_AS_AXES_(axes))

#endif
