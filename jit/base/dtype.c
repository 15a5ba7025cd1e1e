#include "jit/base/dtype.h"
#include "support/elements.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    size_t size;
} dtypes[] = {{"invalid", 0}, {"bool", 1},      {"int8", 1},        {"int16", 2},
              {"int32", 4},   {"int64", 8},     {"uint8", 1},       {"uint16", 2},
              {"uint32", 4},  {"uint64", 8},    {"float16", 2},     {"float32", 4},
              {"float64", 8}, {"complex64", 8}, {"complex128", 16}, {"bfloat16", 2}};

const char *lz_dtype_name(lz_dtype dtype)
{
    return dtypes[dtype_is_valid(dtype) ? dtype : LZ_NO_DTYPE].name;
}

size_t lz_dtype_size(lz_dtype dtype)
{
    return dtypes[dtype_is_valid(dtype) ? dtype : LZ_NO_DTYPE].size;
}

lz_dtype lz_dtype_named(const char *name)
{
    for (lz_dtype dtype = LZ_BOOL; name && dtype_is_valid(dtype); dtype++)
        if (strcmp(name, dtypes[dtype].name) == 0)
            return dtype;
    return LZ_NO_DTYPE;
}

typedef union element {
    scalar bits;
    int8_t int8;
    int16_t int16;
    int32_t int32;
    int64_t int64;
    uint8_t uint8;
    uint16_t uint16;
    uint32_t uint32;
    uint64_t uint64;
    float singles[2];
    double doubles[2];
} element;

double number_real(lz_operand number)
{
    if (number.kind == LZ_OPERAND_UINT)
        return (double)number.as.natural;
    return number_is_whole(number) ? (double)number.as.integer : number.as.parts[0];
}

static uint64_t integer_highest(lz_dtype dtype)
{
    return UINT64_MAX >> (64 - 8 * dtypes[dtype].size + (dtype_kind_of(dtype) == KIND_SIGNED));
}

static int64_t integer_lowest(lz_dtype dtype)
{
    return dtype_kind_of(dtype) == KIND_SIGNED ? -(int64_t)integer_highest(dtype) - 1 : 0;
}

bool number_fits(lz_operand number, lz_dtype dtype)
{
    if (!dtype_is_integer(dtype))
        return true;
    if (!number_is_whole(number)) {
        /* Adding 1 gives a power of two, which a double holds exactly. */
        double whole = trunc(number.as.parts[0]);
        return whole >= (double)integer_lowest(dtype) && whole < (double)integer_highest(dtype) + 1;
    }
    if (number.kind != LZ_OPERAND_UINT && number.as.integer < 0)
        return number.as.integer >= integer_lowest(dtype);
    return number.as.natural <= integer_highest(dtype);
}

static uint64_t integer_bits(lz_operand number, lz_dtype dtype)
{
    if (number_is_whole(number))
        return number.as.natural;
    double value = number.as.parts[0];
    if (number_fits(number, dtype))
        return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    if (isnan(value))
        return 0;
    return value < 0 ? (uint64_t)integer_lowest(dtype) : integer_highest(dtype);
}

double float_round(double value, lz_dtype dtype)
{
    if (!dtype_is_short_float(dtype) || !isfinite(value))
        return dtype == LZ_FLOAT32 ? (double)(float)value : value;
    /* Exponents are frexp's: those of the least normal value, and of the greatest. */
    int least = dtype == LZ_FLOAT16 ? -13 : FLT_MIN_EXP;
    int most = dtype == LZ_FLOAT16 ? 16 : FLT_MAX_EXP;
    int exponent = 0;
    (void)frexp(value, &exponent);
    int last_place = (exponent < least ? least : exponent) - dtype_significant_bits(dtype);
    double rounded = ldexp(nearbyint(ldexp(value, -last_place)), last_place);
    return fabs(rounded) >= ldexp(1, most) ? copysign((double)INFINITY, value) : rounded;
}

/* The real part, for rounding to a short float. A whole number that a double would round gets an
 * odd last bit instead, so that the one rounding is still to come. */
static double number_unrounded(lz_operand number)
{
    const uint64_t excess = (1U << (64 - DBL_MANT_DIG)) - 1;
    if (number_is_whole(number) && fabs(number_real(number)) >= 0x1p53)
        number.as.natural = (number.as.natural | ((number.as.natural & excess) + excess)) & ~excess;
    return number_real(number);
}

scalar scalar_from_number(lz_operand number, lz_dtype dtype)
{
    element out = {.bits = {{0, 0}}};
    double real = number_real(number);
    double imaginary = number_imaginary(number);
    if (dtype == LZ_BOOL) {
        out.uint8 = real != 0 || imaginary != 0;
    } else if (dtype_is_integer(dtype)) {
        uint64_t bits = integer_bits(number, dtype);
        size_t size = dtypes[dtype].size;
        if (size == 1)
            out.uint8 = (uint8_t)bits;
        else if (size == 2)
            out.uint16 = (uint16_t)bits;
        else if (size == 4)
            out.uint32 = (uint32_t)bits;
        else
            out.uint64 = bits;
    } else if (dtype_needs_doubles(dtype)) {
        out.doubles[0] = real;
        out.doubles[1] = dtype_is_complex(dtype) ? imaginary : 0;
    } else if (dtype_is_short_float(dtype)) {
        out.singles[0] = (float)float_round(number_unrounded(number), dtype);
    } else {
        out.singles[0] = (float)real;
        out.singles[1] = dtype_is_complex(dtype) ? (float)imaginary : 0;
    }
    return out.bits;
}

lz_operand number_from_element(const void *stored, lz_dtype dtype)
{
    element in = {.bits = {{0, 0}}};
    memcpy(&in, stored, lz_dtype_size(dtype));
    switch (dtype) {
    case LZ_INT8:
        return lz_operand_int(in.int8);
    case LZ_INT16:
        return lz_operand_int(in.int16);
    case LZ_INT32:
        return lz_operand_int(in.int32);
    case LZ_INT64:
        return lz_operand_int(in.int64);
    case LZ_UINT8:
        return lz_operand_uint(in.uint8);
    case LZ_UINT16:
        return lz_operand_uint(in.uint16);
    case LZ_UINT32:
        return lz_operand_uint(in.uint32);
    case LZ_UINT64:
        return lz_operand_uint(in.uint64);
    case LZ_FLOAT16:
        return lz_operand_float(half_value(in.uint16));
    case LZ_BFLOAT16:
        in.uint32 = (uint32_t)in.uint16 << 16;
        return lz_operand_float((double)in.singles[0]);
    case LZ_FLOAT32:
        return lz_operand_float((double)in.singles[0]);
    case LZ_FLOAT64:
        return lz_operand_float(in.doubles[0]);
    case LZ_COMPLEX64:
        return lz_operand_complex((double)in.singles[0], (double)in.singles[1]);
    case LZ_COMPLEX128:
        return lz_operand_complex(in.doubles[0], in.doubles[1]);
    default:
        return lz_operand_bool(in.uint8 != 0);
    }
}
