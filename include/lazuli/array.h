/* Arrays: data in, questions about them, evaluation, and data out. */
#ifndef LAZULI_ARRAY_H
#define LAZULI_ARRAY_H

#include "types.h"

LZ_BEGIN_DECLARATIONS_

/* ---- Data in ---- */

/* Copies row-major data to the device, and is done with the caller's memory when it returns.
 * `pointee` is the type that `data` points to, or LZ_NO_DTYPE; the macro fills it in, so a typed
 * pointer of the wrong type is an error. uint8_t also serves bool, uint16_t float16 and bfloat16,
 * and float and double their complex types. The data may be a compound literal, such as
 * (float[]){1, 2}. */
LZ_API lz_array lz_from_host_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape,
                                const void *data, lz_dtype pointee);
#define lz_from_host(context, dtype, shape, ...) \
    lz_from_host_at(LZ_HERE, context, dtype, shape, (__VA_ARGS__), LZ_POINTEE_((__VA_ARGS__)))

/* ---- Questions ----
 *
 * None of these evaluates. For an error or a stale handle they set lz_last_error and return
 * LZ_NO_DTYPE, a rank of -1, or -1. */

/* LZ_OK, or the error that the array carries. */
LZ_API lz_status lz_status_of(lz_array array);

/* NULL if the handle is stale or the array belongs to no context. */
LZ_API lz_context *lz_context_of(lz_array array);

LZ_API lz_dtype lz_dtype_of(lz_array array);
LZ_API int lz_rank(lz_array array);

/* For what a mask selects, this and the next two may wait for its count, and fail as a read can. */
LZ_API lz_shape lz_extents(lz_array array);

/* The extent of one axis; a negative axis counts from the end. */
LZ_API int64_t lz_extent(lz_array array, int axis);

/* The number of elements. */
LZ_API int64_t lz_size(lz_array array);

/* ---- Evaluation ---- */

/* Starts computing the arrays, together, so that they share kernels and common work; it does not
 * wait for the device. Values held by lz_keep or lz_set that the work passes through are stored
 * too. The macro takes up to 32 arrays. */
LZ_API lz_status lz_eval_at(lz_site site, size_t count, const lz_array *arrays);
#define lz_eval(...) lz_eval_at(LZ_HERE, LZ_COUNT_(__VA_ARGS__), LZ_LIST_(lz_array, __VA_ARGS__))
#define lz_eval_all(count, arrays) lz_eval_at(LZ_HERE, count, arrays)

/* ---- Data out ---- */

/* Evaluates the array, waits, and copies it out in row-major order. `bytes` must be its exact
 * size. `pointee` is as for lz_from_host. */
LZ_API lz_status lz_read_at(lz_site site, lz_array array, void *data, size_t bytes,
                            lz_dtype pointee);
#define lz_read(array, data, bytes) lz_read_at(LZ_HERE, array, data, bytes, LZ_POINTEE_(data))

/* Read an array of one element, converting it as C would. A value that the result cannot hold (a
 * complex number as a real, NaN or 1e30 as an integer) is an error. */
LZ_API lz_status lz_item_double_at(lz_site site, lz_array array, double *value);
LZ_API lz_status lz_item_int64_at(lz_site site, lz_array array, int64_t *value);
LZ_API lz_status lz_item_uint64_at(lz_site site, lz_array array, uint64_t *value);
LZ_API lz_status lz_item_bool_at(lz_site site, lz_array array, bool *value);
LZ_API lz_status lz_item_complex_at(lz_site site, lz_array array, double *real, double *imaginary);
#define lz_item_double(array, value) lz_item_double_at(LZ_HERE, array, value)
#define lz_item_int64(array, value) lz_item_int64_at(LZ_HERE, array, value)
#define lz_item_uint64(array, value) lz_item_uint64_at(LZ_HERE, array, value)
#define lz_item_bool(array, value) lz_item_bool_at(LZ_HERE, array, value)
#define lz_item_complex(array, real, imaginary) lz_item_complex_at(LZ_HERE, array, real, imaginary)

LZ_END_DECLARATIONS_

/* The element type behind a pointer; LZ_NO_DTYPE for void, char and anything unknown. */
#define LZ_LONG_DTYPE_ (sizeof(long) == 8 ? LZ_INT64 : LZ_INT32)
#define LZ_ULONG_DTYPE_ (sizeof(long) == 8 ? LZ_UINT64 : LZ_UINT32)
/* clang-format off */
#define LZ_POINTEES_(row)                                                                   \
    row(bool, LZ_BOOL) row(signed char, LZ_INT8) row(short, LZ_INT16) row(int, LZ_INT32)    \
    row(long, LZ_LONG_DTYPE_) row(long long, LZ_INT64) row(unsigned char, LZ_UINT8)         \
    row(unsigned short, LZ_UINT16) row(unsigned, LZ_UINT32)                                 \
    row(unsigned long, LZ_ULONG_DTYPE_) row(unsigned long long, LZ_UINT64)                  \
    row(float, LZ_FLOAT32) row(double, LZ_FLOAT64)

#ifdef __cplusplus
#define LZ_POINTEE_ROW_(type, dtype) inline lz_dtype lz_pointee_(const type *) { return dtype; }
LZ_POINTEES_(LZ_POINTEE_ROW_)
LZ_POINTEE_ROW_(std::complex<float>, LZ_COMPLEX64)
LZ_POINTEE_ROW_(std::complex<double>, LZ_COMPLEX128)
inline lz_dtype lz_pointee_(...) { return LZ_NO_DTYPE; }
#define LZ_POINTEE_(data) lz_pointee_(decltype(true ? (data) : nullptr)())
#else
#define LZ_POINTEE_ROW_(type, dtype) type *: (dtype), const type *: (dtype),
#ifdef __STDC_NO_COMPLEX__
#define LZ_COMPLEX_POINTEES_
#else
#define LZ_COMPLEX_POINTEES_ \
    LZ_POINTEE_ROW_(float _Complex, LZ_COMPLEX64) LZ_POINTEE_ROW_(double _Complex, LZ_COMPLEX128)
#endif
#define LZ_POINTEE_(data) \
    _Generic((data), LZ_POINTEES_(LZ_POINTEE_ROW_) LZ_COMPLEX_POINTEES_ default: LZ_NO_DTYPE)
#endif
/* clang-format on */

#endif
