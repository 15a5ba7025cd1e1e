/* Facts about element types, and single values of them on the host. */
#ifndef JIT_BASE_DTYPE_H
#define JIT_BASE_DTYPE_H

#include "lazuli/types.h"
#include "support/shapes.h"

typedef enum dtype_kind {
    KIND_BOOL,
    KIND_SIGNED,
    KIND_UNSIGNED,
    KIND_FLOAT,
    KIND_COMPLEX
} dtype_kind;

static inline bool dtype_is_valid(lz_dtype dtype)
{
    return dtype >= LZ_BOOL && dtype <= LZ_BFLOAT16;
}

/* Orders the types by kind, and then by size. */
static inline int dtype_order(lz_dtype dtype)
{
    return (int)(dtype == LZ_BFLOAT16 ? LZ_FLOAT16 : dtype);
}

static inline dtype_kind dtype_kind_of(lz_dtype dtype)
{
    return dtype_is_complex(dtype)   ? KIND_COMPLEX
           : dtype_is_inexact(dtype) ? KIND_FLOAT
           : dtype >= LZ_UINT8       ? KIND_UNSIGNED
           : dtype >= LZ_INT8        ? KIND_SIGNED
                                     : KIND_BOOL;
}

static inline bool dtype_is_integer(lz_dtype dtype)
{
    return dtype >= LZ_INT8 && dtype <= LZ_UINT64;
}

/* Bool, the integers, the floats and the complex types each take the kinds before them, and their
 * own. A weak number has the type of an array that takes its kind. */
static inline bool dtype_takes_kind(lz_dtype dtype, lz_dtype given)
{
    return dtype_kind_of(given) <= dtype_kind_of(dtype) ||
           (dtype_is_integer(given) && dtype_is_integer(dtype));
}

static inline bool dtype_needs_doubles(lz_dtype dtype)
{
    return dtype == LZ_FLOAT64 || dtype == LZ_COMPLEX128;
}

/* What a device without doubles can use in place of a type that needs them. */
static inline lz_dtype dtype_single(lz_dtype dtype)
{
    return dtype_is_complex(dtype) ? LZ_COMPLEX64 : LZ_FLOAT32;
}

/* The type whose values a kernel loads and stores: a short float is moved as its bits. */
static inline lz_dtype dtype_stored(lz_dtype dtype)
{
    return dtype_is_short_float(dtype) ? LZ_UINT16 : dtype;
}

/* The type of a sum or a product: `asked`, or by default the source's with integers widened. */
static inline lz_dtype dtype_accumulated(lz_dtype terms, lz_dtype asked)
{
    if (asked != LZ_NO_DTYPE)
        return asked;
    if (dtype_is_inexact(terms))
        return terms;
    return dtype_kind_of(terms) == KIND_UNSIGNED ? LZ_UINT64 : LZ_INT64;
}

/* One value as a kernel takes it: the bytes of dtype_computed(its type), then zeros. */
typedef struct scalar {
    uint64_t words[2];
} scalar;

/* Converts a number as a cast would: integers wrap, floats truncate and saturate, an imaginary
 * part is dropped, and a short float is rounded to its own precision. */
scalar scalar_from_number(lz_operand number, lz_dtype dtype);

/* The nearest value of a float type, with ties to even. */
double float_round(double value, lz_dtype dtype);

/* Whether an integer type holds the number's whole part. Other types hold every number. */
bool number_fits(lz_operand number, lz_dtype dtype);

/* The value of one element as it is stored in an array. */
lz_operand number_from_element(const void *stored, lz_dtype dtype);

/* The real part. */
double number_real(lz_operand number);

static inline double number_imaginary(lz_operand number)
{
    return number.kind == LZ_OPERAND_COMPLEX ? number.as.parts[1] : 0;
}

static inline bool number_is_whole(lz_operand number)
{
    return number.kind == LZ_OPERAND_BOOL || number.kind == LZ_OPERAND_INT ||
           number.kind == LZ_OPERAND_UINT;
}

/* Of a whole number; false for any other. */
static inline bool number_is_negative(lz_operand number)
{
    return number.kind == LZ_OPERAND_INT && number.as.integer < 0;
}

/* Whether converting the number would drop an imaginary part, even one of 0. */
static inline bool number_loses_part(lz_operand number, lz_dtype dtype)
{
    return number.kind == LZ_OPERAND_COMPLEX && dtype != LZ_BOOL && !dtype_is_complex(dtype);
}

#endif
