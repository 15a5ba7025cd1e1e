/* Indexing and assignment, with NumPy's rules.
 *
 *     lz_index(x, 3)                                  x[3]
 *     lz_index(x, LZ_SLICE(1, -1), LZ_FROM(2))        x[1:-1, 2:]
 *     lz_index(x, LZ_ALL, LZ_NEWAXIS, LZ_STEP(-1))    x[:, None, ::-1]
 *     lz_index(x, LZ_ELLIPSIS, columns)               x[..., columns]
 *     lz_index(x, lz_greater(x, 0))                   x[x > 0]
 *     x = lz_assign(x, 0.5, LZ_ALL, 0)                x[:, 0] = 0.5
 *
 * A subscript is an integer, an array of integers or bools, or one of the macros below. Slices and
 * integer arrays fuse with the work around them. So does a mask, for elementwise operations,
 * reductions and assignment under it. Any other use of the result, even lz_extents, waits for the
 * number of elements that it selects.
 *
 * An integer out of range is an error at once. One inside an array is an error when anything that
 * depends on it is read, and never a stray access. */
#ifndef LAZULI_INDEXING_H
#define LAZULI_INDEXING_H

#include "axes.h"

LZ_BEGIN_DECLARATIONS_

/* ---- Subscripts ---- */

/* A part of a slice that is left out: LZ_SLICE(5, LZ_NONE, -1) is 5::-1. */
#define LZ_NONE INT64_MIN

/* LZ_SLICE(start, stop [, step]) */
#define LZ_SLICE(...) LZ_BY_COUNT_(LZ_SLICE, __VA_ARGS__)(__VA_ARGS__)
#define LZ_FROM(start) LZ_SLICE3_(start, LZ_NONE, 1)     /* start: */
#define LZ_TO(stop) LZ_SLICE3_(LZ_NONE, stop, 1)         /* :stop */
#define LZ_STEP(step) LZ_SLICE3_(LZ_NONE, LZ_NONE, step) /* ::step */
#define LZ_ALL LZ_SLICE3_(LZ_NONE, LZ_NONE, 1)           /* : */
#define LZ_NEWAXIS lz_subscript_of_(LZ_SUBSCRIPT_NEWAXIS, 0, 0, 0)
#define LZ_ELLIPSIS lz_subscript_of_(LZ_SUBSCRIPT_ELLIPSIS, 0, 0, 0)

/* start:start + length, where the start is a 0-d array of integers, such as a loop's index. Unlike
 * a slice, it must lie inside the axis. */
#define LZ_WINDOW(start, length) lz_subscript_window_(start, LZ_INT64_(length))

typedef enum lz_subscript_kind {
    LZ_SUBSCRIPT_INTEGER = 0,
    LZ_SUBSCRIPT_SLICE = 1,
    LZ_SUBSCRIPT_NEWAXIS = 2,
    LZ_SUBSCRIPT_ELLIPSIS = 3,
    LZ_SUBSCRIPT_ARRAY = 4,
    LZ_SUBSCRIPT_WINDOW = 5 /* from `array`, of length `stop` */
} lz_subscript_kind;

/* For lists built at run time, LZ_SUBSCRIPT(x) makes one of anything that lz_index takes. */
typedef struct lz_subscript {
    lz_subscript_kind kind;
    int64_t start; /* also the integer of LZ_SUBSCRIPT_INTEGER */
    int64_t stop, step;
    lz_array array;
} lz_subscript;

/* ---- Reading ---- */

/* lz_index(x, subscripts...), or lz_index_all(x, count, subscripts). Integer arrays broadcast
 * together. Their shape takes the place of the axes that they index if they stand side by side,
 * and comes first if not. */
LZ_API lz_array lz_index_at(lz_site site, lz_array x, size_t count, const lz_subscript *subscripts);
#define lz_index(x, ...) lz_index_at(LZ_HERE, x, LZ_SUBSCRIPTS_(__VA_ARGS__))
#define lz_index_all(x, count, subscripts) lz_index_at(LZ_HERE, x, count, subscripts)

/* lz_take(x, indices [, axis]) indexes one axis by an integer or an array of them. Without an
 * axis, x is flattened. */
LZ_API lz_array lz_take_at(lz_site site, lz_array x, lz_operand indices, lz_axes axis);
#define lz_take(...) LZ_WITH_OPERAND_(lz_take_at, __VA_ARGS__)

/* lz_take_along_axis(x, indices, axis) picks from each line of x along the axis by the matching
 * line of `indices`, which has x's rank. LZ_ALL_AXES flattens x. */
LZ_API lz_array lz_take_along_axis_at(lz_site site, lz_array x, lz_array indices, lz_axes axis);
#define lz_take_along_axis(x, indices, axis) \
    lz_take_along_axis_at(LZ_HERE, x, indices, LZ_AS_AXES_(axis))

/* lz_gather(x, positions, axis) is lz_take_along_axis without the check, and so faster: a position
 * out of range, a negative one too, reads the nearer end of the line. */
LZ_API lz_array lz_gather_at(lz_site site, lz_array x, lz_array positions, lz_axes axis);
#define lz_gather(x, positions, axis) lz_gather_at(LZ_HERE, x, positions, LZ_AS_AXES_(axis))

/* ---- Writing ----
 *
 * Arrays never change: these return the updated array, and x and all that was made from it keep
 * their values. When nothing else holds x, as after lz_set(&x, lz_assign(x, ...)), its buffer is
 * reused. The value is converted to x's type and broadcast to the shape of x[subscripts]. */

/* lz_assign(x, value, subscripts...), or lz_assign_all(x, value, count, subscripts), is x after
 * x[subscripts] = value. Of values for the same element, the last wins. A lone mask is not
 * evaluated if every element that it selects takes the same value, or the same row, or if the value
 * comes from what the same mask selected. */
LZ_API lz_array lz_assign_at(lz_site site, lz_array x, lz_operand value, size_t count,
                             const lz_subscript *subscripts);
#define lz_assign(x, value, ...) \
    lz_assign_at(LZ_HERE, x, LZ_OPERAND(value), LZ_SUBSCRIPTS_(__VA_ARGS__))
#define lz_assign_all(x, value, count, subscripts) \
    lz_assign_at(LZ_HERE, x, LZ_OPERAND(value), count, subscripts)

/* The same forms for NumPy's add.at: the values are added, and all those for one element count. */
LZ_API lz_array lz_assign_add_at(lz_site site, lz_array x, lz_operand value, size_t count,
                                 const lz_subscript *subscripts);
#define lz_assign_add(x, value, ...) \
    lz_assign_add_at(LZ_HERE, x, LZ_OPERAND(value), LZ_SUBSCRIPTS_(__VA_ARGS__))
#define lz_assign_add_all(x, value, count, subscripts) \
    lz_assign_add_at(LZ_HERE, x, LZ_OPERAND(value), count, subscripts)

LZ_END_DECLARATIONS_

/* ---- Private: making subscripts ---- */

static inline lz_subscript lz_subscript_of_(lz_subscript_kind kind, int64_t start, int64_t stop,
                                            int64_t step)
{
    lz_subscript subscript = {kind, start, stop, step, {0, 0, 0}};
    return subscript;
}

static inline lz_subscript lz_subscript_signed_(int64_t index)
{
    return lz_subscript_of_(LZ_SUBSCRIPT_INTEGER, index, 0, 0);
}

/* A size_t that has wrapped below zero must be out of range, not count from the end. */
static inline lz_subscript lz_subscript_unsigned_(uint64_t index)
{
    return lz_subscript_signed_(index > INT64_MAX ? INT64_MAX : LZ_INT64_(index));
}

static inline lz_subscript lz_subscript_array_(lz_array array)
{
    lz_subscript subscript = {LZ_SUBSCRIPT_ARRAY, 0, 0, 0, array};
    return subscript;
}

static inline lz_subscript lz_subscript_window_(lz_array start, int64_t length)
{
    lz_subscript subscript = {LZ_SUBSCRIPT_WINDOW, 0, length, 1, start};
    return subscript;
}

#define LZ_SLICE2_(start, stop) LZ_SLICE3_(start, stop, 1)
#define LZ_SLICE3_(start, stop, step) \
    lz_subscript_of_(LZ_SUBSCRIPT_SLICE, LZ_INT64_(start), LZ_INT64_(stop), LZ_INT64_(step))
#define LZ_SUBSCRIPTS_(...) \
    LZ_COUNT_(__VA_ARGS__), LZ_LIST_(lz_subscript, LZ_EACH_(LZ_SUBSCRIPT, __VA_ARGS__))

#ifdef __cplusplus
inline lz_subscript lz_as_subscript_(lz_subscript subscript)
{
    return subscript;
}
inline lz_subscript lz_as_subscript_(lz_array array)
{
    return lz_subscript_array_(array);
}
template <class T> lz_subscript lz_as_subscript_(T index)
{
    static_assert(std::is_integral<T>::value || std::is_enum<T>::value,
                  "a subscript is an integer, an lz_array, or a macro such as LZ_SLICE");
    return std::is_unsigned<T>::value ? lz_subscript_unsigned_(static_cast<uint64_t>(index))
                                      : lz_subscript_signed_(static_cast<int64_t>(index));
}
#define LZ_SUBSCRIPT(x) lz_as_subscript_(x)
#else
static inline lz_subscript lz_subscript_same_(lz_subscript subscript)
{
    return subscript;
}
/* clang-format off */
#define LZ_CHOOSE_SUBSCRIPT_(x)                                                             \
    _Generic((x), lz_subscript: lz_subscript_same_, lz_array: lz_subscript_array_,          \
             char: lz_subscript_signed_, signed char: lz_subscript_signed_,                 \
             short: lz_subscript_signed_, int: lz_subscript_signed_,                        \
             long: lz_subscript_signed_, long long: lz_subscript_signed_,                   \
             unsigned char: lz_subscript_unsigned_, unsigned short: lz_subscript_unsigned_, \
             unsigned: lz_subscript_unsigned_, unsigned long: lz_subscript_unsigned_,       \
             unsigned long long: lz_subscript_unsigned_)
/* clang-format on */
#define LZ_SUBSCRIPT(x) LZ_DISPATCH_(LZ_CHOOSE_SUBSCRIPT_, x)
#endif

#endif
