/* Views: the elements of arrays in another arrangement.
 *
 *     lz_array rows = lz_reshape(x, LZ_SHAPE(-1, 3));
 *     lz_array wide = lz_concatenate(1, rows, lz_flip(rows, 0));
 *     lz_array blur = lz_mean(lz_sliding_window_view(lz_pad(wide, 1, LZ_PAD_EDGE), LZ_SHAPE(3, 3)),
 *                             LZ_AXES(-2, -1));
 *
 * A view changes where a kernel reads, so it copies nothing and fuses with the work before and
 * after it. Each function means what NumPy's of that name does. Above each is its macro's form,
 * with optional arguments in brackets; axes.h says how to write `axes`. Slices are in indexing.h.
 */
#ifndef LAZULI_VIEWS_H
#define LAZULI_VIEWS_H

#include "axes.h"

LZ_BEGIN_DECLARATIONS_

/* ---- Shape ---- */

/* lz_reshape(x, shape). One extent may be -1, for "whatever is left". */
LZ_API lz_array lz_reshape_at(lz_site site, lz_array x, lz_shape shape);
#define lz_reshape(x, shape) lz_reshape_at(LZ_HERE, x, shape)

/* lz_ravel(x): the elements along one axis, in row-major order. */
LZ_API lz_array lz_ravel_at(lz_site site, lz_array x);
#define lz_ravel(x) lz_ravel_at(LZ_HERE, x)

/* lz_squeeze(x [, axes]) removes axes of extent 1: those listed, or all. */
LZ_API lz_array lz_squeeze_at(lz_site site, lz_array x, lz_axes axes);
#define lz_squeeze(...) LZ_WITH_AXES_(lz_squeeze_at, __VA_ARGS__)

/* lz_expand_dims(x, axes) adds axes of extent 1, at these places of the result. */
LZ_API lz_array lz_expand_dims_at(lz_site site, lz_array x, lz_axes axes);
#define lz_expand_dims(x, axes) lz_expand_dims_at(LZ_HERE, x, LZ_AS_AXES_(axes))

/* lz_broadcast_to(x, shape) */
LZ_API lz_array lz_broadcast_to_at(lz_site site, lz_array x, lz_shape shape);
#define lz_broadcast_to(x, shape) lz_broadcast_to_at(LZ_HERE, x, shape)

/* ---- Order ---- */

/* lz_transpose(x [, axes]): axis k of the result is axes[k] of x. The default reverses them. */
LZ_API lz_array lz_transpose_at(lz_site site, lz_array x, lz_axes axes);
#define lz_transpose(...) LZ_WITH_AXES_(lz_transpose_at, __VA_ARGS__)

/* lz_swapaxes(x, first, second) */
LZ_API lz_array lz_swapaxes_at(lz_site site, lz_array x, int first, int second);
#define lz_swapaxes(x, first, second) lz_swapaxes_at(LZ_HERE, x, first, second)

/* lz_moveaxis(x, from, to) moves one axis, or several; the others keep their order. */
LZ_API lz_array lz_moveaxis_at(lz_site site, lz_array x, lz_axes from, lz_axes to);
#define lz_moveaxis(x, from, to) lz_moveaxis_at(LZ_HERE, x, LZ_AS_AXES_(from), LZ_AS_AXES_(to))

/* lz_flip(x [, axes]) reverses the elements along the axes. */
LZ_API lz_array lz_flip_at(lz_site site, lz_array x, lz_axes axes);
#define lz_flip(...) LZ_WITH_AXES_(lz_flip_at, __VA_ARGS__)

/* lz_roll(x, shifts [, axes]) moves elements to higher positions, and those that fall off the end
 * to the start. `shifts` is a number, or LZ_SHAPE(...) with one for each axis. Without axes, the
 * elements roll in row-major order. */
LZ_API lz_array lz_roll_at(lz_site site, lz_array x, lz_shape shifts, lz_axes axes);
#define lz_roll(...) LZ_WITH_COUNTS_(lz_roll_at, __VA_ARGS__)

/* ---- Repeating and padding ---- */

/* lz_tile(x, times) repeats the whole array: a b a b. `times` is a number, for the last axis, or
 * LZ_SHAPE(...), for the last few. */
LZ_API lz_array lz_tile_at(lz_site site, lz_array x, lz_shape times);
#define lz_tile(x, times) lz_tile_at(LZ_HERE, x, LZ_AS_COUNTS_(times))

/* lz_repeat(x, times [, axis]) repeats each element: a a b b. Without an axis, x is flattened.
 * `times` is a number, or an integer array with a count for each position. The result's shape
 * depends on such an array, so it is evaluated. */
LZ_API lz_array lz_repeat_at(lz_site site, lz_array x, lz_operand times, lz_axes axis);
#define lz_repeat(...) LZ_WITH_OPERAND_(lz_repeat_at, __VA_ARGS__)

typedef enum lz_pad_mode {
    LZ_PAD_CONSTANT = 0,  /* 0 0 | a b c | 0 0 */
    LZ_PAD_EDGE = 1,      /* a a | a b c | c c */
    LZ_PAD_SYMMETRIC = 2, /* b a | a b c | c b */
    LZ_PAD_REFLECT = 3,   /* c b | a b c | b a */
    LZ_PAD_WRAP = 4       /* b c | a b c | a b */
} lz_pad_mode;

/* How much to pad: one width for every side, one pair (before, after) for every axis, or a pair
 * for each axis in turn, as in LZ_WIDTHS(0, 0, 1, 2). */
typedef struct lz_widths {
    int count;
    int64_t items[2 * LZ_MAX_RANK];
} lz_widths;

/* A count out of range is reported by lz_pad. */
LZ_API lz_widths lz_widths_of(int count, const int64_t *items);
#define LZ_WIDTHS(...) \
    lz_widths_of(LZ_COUNT_(__VA_ARGS__), LZ_LIST_(int64_t, LZ_EACH_(LZ_INT64_, __VA_ARGS__)))

/* lz_pad(x, widths [, mode [, value]]). `widths` is a number or LZ_WIDTHS(...), and may exceed the
 * array's extents. `value`, a number or a 0-d array, is the constant; the default is 0. */
LZ_API lz_array lz_pad_at(lz_site site, lz_array x, lz_widths widths, lz_pad_mode mode,
                          lz_operand value);
#define lz_pad(...) LZ_BY_COUNT_(LZ_PAD, __VA_ARGS__)(__VA_ARGS__)

/* ---- Joining ---- */

/* lz_concatenate(axis, a, b, ...) joins up to 32 arrays along an axis, in their common type, and
 * lz_concatenate_all(axis, count, arrays) any number. LZ_ALL_AXES flattens them first. */
LZ_API lz_array lz_concatenate_at(lz_site site, lz_axes axis, size_t count, const lz_array *arrays);
#define lz_concatenate(axis, ...) \
    lz_concatenate_all(axis, LZ_COUNT_(__VA_ARGS__), LZ_LIST_(lz_array, __VA_ARGS__))
#define lz_concatenate_all(axis, count, arrays) \
    lz_concatenate_at(LZ_HERE, LZ_AS_AXES_(axis), count, arrays)

/* lz_stack(axis, a, b, ...) and lz_stack_all(axis, count, arrays) join arrays of one shape along a
 * new axis. */
LZ_API lz_array lz_stack_at(lz_site site, int axis, size_t count, const lz_array *arrays);
#define lz_stack(axis, ...) \
    lz_stack_all(axis, LZ_COUNT_(__VA_ARGS__), LZ_LIST_(lz_array, __VA_ARGS__))
#define lz_stack_all(axis, count, arrays) lz_stack_at(LZ_HERE, axis, count, arrays)

/* ---- Neighbours ---- */

/* lz_diff(x [, order [, axis]]): each element less the one before it, `order` times over. The
 * defaults are 1 and the last axis. */
LZ_API lz_array lz_diff_at(lz_site site, lz_array x, int order, int axis);
#define lz_diff(...) LZ_BY_COUNT_(LZ_DIFF, __VA_ARGS__)(__VA_ARGS__)

/* lz_sliding_window_view(x, window [, axes]): every position of a window that fits, with the
 * window's own axes last. `window` is a number, or LZ_SHAPE(...) with an extent for each axis. */
LZ_API lz_array lz_sliding_window_view_at(lz_site site, lz_array x, lz_shape window, lz_axes axes);
#define lz_sliding_window_view(...) LZ_WITH_COUNTS_(lz_sliding_window_view_at, __VA_ARGS__)

/* ---- Diagonals ----
 *
 * An offset of 0, the default, is the main diagonal, and a positive one lies above it. */

/* lz_diagonal(x [, offset [, row_axis, column_axis]]). The two axes, by default 0 and 1, give way
 * to one at the end. */
LZ_API lz_array lz_diagonal_at(lz_site site, lz_array x, int64_t offset, int row_axis,
                               int column_axis);
#define lz_diagonal(...) LZ_BY_COUNT_(LZ_DIAGONAL, __VA_ARGS__)(__VA_ARGS__)

/* lz_tril(x [, offset]) has zeros above a diagonal of the last two axes, and lz_triu below it. */
LZ_API lz_array lz_tril_at(lz_site site, lz_array x, int64_t offset);
LZ_API lz_array lz_triu_at(lz_site site, lz_array x, int64_t offset);
#define lz_tril(...) LZ_BY_COUNT_(LZ_TRIANGLE, __VA_ARGS__)(lz_tril_at, __VA_ARGS__)
#define lz_triu(...) LZ_BY_COUNT_(LZ_TRIANGLE, __VA_ARGS__)(lz_triu_at, __VA_ARGS__)

LZ_END_DECLARATIONS_

/* ---- Private: optional arguments, and numbers in place of lists ---- */

#define LZ_WITH_COUNTS_(f, ...) LZ_BY_COUNT_(LZ_WITH_COUNTS, __VA_ARGS__)(f, __VA_ARGS__)
#define LZ_WITH_COUNTS2_(f, x, counts) LZ_WITH_COUNTS3_(f, x, counts, LZ_ALL_AXES)
#define LZ_WITH_COUNTS3_(f, x, counts, axes) f(LZ_HERE, x, LZ_AS_COUNTS_(counts), LZ_AS_AXES_(axes))
#define LZ_PAD2_(x, widths) LZ_PAD3_(x, widths, LZ_PAD_CONSTANT)
#define LZ_PAD3_(x, widths, mode) LZ_PAD4_(x, widths, mode, 0)
#define LZ_PAD4_(x, widths, mode, value) \
    lz_pad_at(LZ_HERE, x, LZ_AS_WIDTHS_(widths), mode, LZ_OPERAND(value))
#define LZ_DIFF1_(x) LZ_DIFF2_(x, 1)
#define LZ_DIFF2_(x, order) LZ_DIFF3_(x, order, -1)
#define LZ_DIFF3_(x, order, axis) lz_diff_at(LZ_HERE, x, order, axis)
#define LZ_DIAGONAL1_(x) LZ_DIAGONAL2_(x, 0)
#define LZ_DIAGONAL2_(x, offset) LZ_DIAGONAL4_(x, offset, 0, 1)
#define LZ_DIAGONAL4_(x, offset, rows, columns) lz_diagonal_at(LZ_HERE, x, offset, rows, columns)
#define LZ_TRIANGLE1_(f, x) f(LZ_HERE, x, 0)
#define LZ_TRIANGLE2_(f, x, offset) f(LZ_HERE, x, offset)

#ifdef __cplusplus
inline lz_shape lz_as_counts_(lz_shape counts)
{
    return counts;
}
inline lz_shape lz_as_counts_(int64_t count)
{
    return lz_shape_of(1, &count);
}
inline lz_widths lz_as_widths_(lz_widths widths)
{
    return widths;
}
inline lz_widths lz_as_widths_(int64_t width)
{
    return lz_widths_of(1, &width);
}
#define LZ_AS_COUNTS_(x) lz_as_counts_(x)
#define LZ_AS_WIDTHS_(x) lz_as_widths_(x)
#else
static inline lz_shape lz_counts_one_(int64_t count)
{
    return lz_shape_of(1, &count);
}
static inline lz_widths lz_widths_one_(int64_t width)
{
    return lz_widths_of(1, &width);
}
static inline lz_shape lz_counts_same_(lz_shape counts)
{
    return counts;
}
static inline lz_widths lz_widths_same_(lz_widths widths)
{
    return widths;
}
#define LZ_CHOOSE_COUNTS_(x) _Generic((x), lz_shape : lz_counts_same_, default : lz_counts_one_)
#define LZ_CHOOSE_WIDTHS_(x) _Generic((x), lz_widths : lz_widths_same_, default : lz_widths_one_)
#define LZ_AS_COUNTS_(x) LZ_DISPATCH_(LZ_CHOOSE_COUNTS_, x)
#define LZ_AS_WIDTHS_(x) LZ_DISPATCH_(LZ_CHOOSE_WIDTHS_, x)
#endif

#endif
