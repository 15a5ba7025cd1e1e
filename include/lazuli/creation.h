/* Arrays made from a rule. They take no storage: the kernel that uses one computes its elements,
 * and a new value or length builds nothing.
 *
 *     lz_array t = lz_linspace(cx, LZ_FLOAT32, 0, 1, 1000);
 *     lz_array evens = lz_arange(cx, LZ_INT32, 0, 100, 2);
 *     lz_array damped = lz_add(matrix, lz_mul(0.01, lz_eye(cx, LZ_FLOAT32, n)));
 *
 * With LZ_NO_DTYPE the type is the one NumPy would choose: that of the values given (bool, int64,
 * float64 or complex128), and otherwise float64. */
#ifndef LAZULI_CREATION_H
#define LAZULI_CREATION_H

#include "types.h"

LZ_BEGIN_DECLARATIONS_

/* A 0-d array. Unlike a plain number it is not weak: its type takes part in promotion. An integer
 * type must hold the value's whole part. */
LZ_API lz_array lz_scalar_at(lz_site site, lz_context *context, lz_dtype dtype, lz_operand value);
#define lz_scalar(context, dtype, value) lz_scalar_at(LZ_HERE, context, dtype, LZ_OPERAND(value))

/* The value everywhere: a number as for lz_scalar, or an array that broadcasts to the shape. */
LZ_API lz_array lz_full_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape,
                           lz_operand value);
LZ_API lz_array lz_zeros_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape);
LZ_API lz_array lz_ones_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape);
#define lz_full(context, dtype, shape, value) \
    lz_full_at(LZ_HERE, context, dtype, shape, LZ_OPERAND(value))
#define lz_zeros(context, dtype, shape) lz_zeros_at(LZ_HERE, context, dtype, shape)
#define lz_ones(context, dtype, shape) lz_ones_at(LZ_HERE, context, dtype, shape)

/* The same, with the context, type and shape of another array, which is not evaluated. */
LZ_API lz_array lz_full_like_at(lz_site site, lz_array model, lz_operand value);
LZ_API lz_array lz_zeros_like_at(lz_site site, lz_array model);
LZ_API lz_array lz_ones_like_at(lz_site site, lz_array model);
#define lz_full_like(model, value) lz_full_like_at(LZ_HERE, model, LZ_OPERAND(value))
#define lz_zeros_like(model) lz_zeros_like_at(LZ_HERE, model)
#define lz_ones_like(model) lz_ones_like_at(LZ_HERE, model)

/* start, start + step, ... up to but without stop, which are real numbers:
 *
 *     lz_arange(cx, dtype, stop)
 *     lz_arange(cx, dtype, start, stop)
 *     lz_arange(cx, dtype, start, stop, step) */
LZ_API lz_array lz_arange_at(lz_site site, lz_context *context, lz_dtype dtype, lz_operand start,
                             lz_operand stop, lz_operand step);
#define lz_arange(context, dtype, ...) \
    LZ_BY_COUNT_(LZ_ARANGE, __VA_ARGS__)(context, dtype, __VA_ARGS__)
#define LZ_ARANGE1_(context, dtype, stop) LZ_ARANGE3_(context, dtype, 0, stop, 1)
#define LZ_ARANGE2_(context, dtype, start, stop) LZ_ARANGE3_(context, dtype, start, stop, 1)
#define LZ_ARANGE3_(context, dtype, start, stop, step) \
    lz_arange_at(LZ_HERE, context, dtype, LZ_OPERAND(start), LZ_OPERAND(stop), LZ_OPERAND(step))

/* `count` evenly spaced values from start to stop. The last is stop itself, unless `endpoint` is
 * given as false. Bounds that are arrays broadcast, and the values run along a new first axis:
 *
 *     lz_linspace(cx, dtype, start, stop, count)
 *     lz_linspace(cx, dtype, start, stop, count, endpoint) */
LZ_API lz_array lz_linspace_at(lz_site site, lz_context *context, lz_dtype dtype, lz_operand start,
                               lz_operand stop, int64_t count, bool endpoint);
#define lz_linspace(context, dtype, start, stop, ...) \
    LZ_BY_COUNT_(LZ_LINSPACE, __VA_ARGS__)(context, dtype, start, stop, __VA_ARGS__)
#define LZ_LINSPACE1_(context, dtype, start, stop, count) \
    LZ_LINSPACE2_(context, dtype, start, stop, count, true)
#define LZ_LINSPACE2_(context, dtype, start, stop, count, endpoint) \
    lz_linspace_at(LZ_HERE, context, dtype, LZ_OPERAND(start), LZ_OPERAND(stop), count, endpoint)

/* Ones on a diagonal and zeros elsewhere. Diagonal 0 is the main one, and 1 is just above it:
 *
 *     lz_eye(cx, dtype, size)
 *     lz_eye(cx, dtype, rows, columns)
 *     lz_eye(cx, dtype, rows, columns, diagonal) */
LZ_API lz_array lz_eye_at(lz_site site, lz_context *context, lz_dtype dtype, int64_t rows,
                          int64_t columns, int64_t diagonal);
static inline lz_array lz_eye_square_(lz_site site, lz_context *context, lz_dtype dtype,
                                      int64_t size)
{
    return lz_eye_at(site, context, dtype, size, size, 0);
}
#define lz_eye(context, dtype, ...) LZ_BY_COUNT_(LZ_EYE, __VA_ARGS__)(context, dtype, __VA_ARGS__)
#define LZ_EYE1_(context, dtype, size) lz_eye_square_(LZ_HERE, context, dtype, size)
#define LZ_EYE2_(context, dtype, rows, columns) lz_eye_at(LZ_HERE, context, dtype, rows, columns, 0)
#define LZ_EYE3_(context, dtype, rows, columns, diagonal) \
    lz_eye_at(LZ_HERE, context, dtype, rows, columns, diagonal)

LZ_END_DECLARATIONS_

#endif
