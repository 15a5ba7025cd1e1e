#include "jit/lang/operators.h"

#include "jit/base/list.h"

#include <complex.h>
#include <math.h>
#include <string.h>

static const char too_large[] = "the integer does not fit in 64 bits: use a float, such as 1e20";
static const char by_zero[] = "division by zero";
static const char not_whole[] = "this operator needs integers";

/* ---- Integers ---- */

typedef struct whole {
    bool negative;
    uint64_t size;
} whole;

static whole whole_of(lz_operand number)
{
    bool negative = number_is_negative(number);
    return (whole){negative, negative ? 0 - number.as.natural : number.as.natural};
}

/* Two's complement, in which the sign is a 65th bit. */
static uint64_t whole_bits(whole a)
{
    return a.negative ? 0 - a.size : a.size;
}

static const char *whole_result(bool negative, uint64_t size, lz_operand *result)
{
    if (negative && size > (uint64_t)INT64_MAX + 1)
        return too_large;
    *result = lz_operand_uint(whole_bits((whole){negative, size}));
    if (negative || size <= INT64_MAX)
        result->kind = LZ_OPERAND_INT;
    return NULL;
}

static const char *whole_from_bits(bool negative, uint64_t bits, lz_operand *result)
{
    return negative && bits == 0 ? too_large
                                 : whole_result(negative, negative ? 0 - bits : bits, result);
}

static const char *whole_add(whole a, whole b, lz_operand *result)
{
    if (a.negative == b.negative)
        return a.size > UINT64_MAX - b.size ? too_large
                                            : whole_result(a.negative, a.size + b.size, result);
    return a.size >= b.size ? whole_result(a.negative, a.size - b.size, result)
                            : whole_result(b.negative, b.size - a.size, result);
}

static const char *whole_divide(op_id op, whole a, whole b, lz_operand *result)
{
    if (b.size == 0)
        return by_zero;
    uint64_t rest = a.size % b.size;
    bool rounds_away = a.negative != b.negative && rest != 0;
    return op == OP_REMAINDER
               ? whole_result(b.negative, rounds_away ? b.size - rest : rest, result)
               : whole_result(a.negative != b.negative, a.size / b.size + rounds_away, result);
}

/* Rounded once, as in Python. Converting large operands to doubles first would round them too. */
static const char *whole_ratio(whole a, whole b, lz_operand *result)
{
    if (b.size == 0)
        return by_zero;
    uint64_t quotient = a.size / b.size;
    uint64_t rest = a.size % b.size;
    int exponent = 0;
    for (; rest != 0 && quotient >> 62 == 0; exponent--) {
        bool carries = rest >= b.size - rest;
        quotient = 2 * quotient + carries;
        rest = carries ? rest - (b.size - rest) : 2 * rest;
    }
    double size = ldexp((double)(quotient | (rest != 0)), exponent);
    *result = lz_operand_float(a.negative != b.negative ? -size : size);
    return NULL;
}

static const char *whole_power(whole a, uint64_t exponent, lz_operand *result)
{
    uint64_t size = exponent > 0 ? a.size : 1;
    for (uint64_t done = 1; done < exponent && a.size > 1; done++)
        if (__builtin_mul_overflow(size, a.size, &size))
            return too_large;
    return whole_result(a.negative && exponent % 2 == 1, size, result);
}

static const char *whole_shift(op_id op, whole a, whole count, lz_operand *result)
{
    if (count.negative)
        return "the shift count is negative";
    if (op == OP_BITWISE_RIGHT_SHIFT) {
        uint64_t kept = count.size < 64 ? (a.size - a.negative) >> count.size : 0;
        return whole_result(a.negative, kept + a.negative, result);
    }
    if (a.size > 0 && (count.size >= 64 || a.size > UINT64_MAX >> count.size))
        return too_large;
    return whole_result(a.negative, a.size << count.size % 64, result);
}

static const char *whole_binary(op_id op, whole a, whole b, lz_operand *result)
{
    uint64_t product = 0;
    switch (op) {
    case OP_ADD:
        return whole_add(a, b, result);
    case OP_SUBTRACT:
        return whole_add(a, (whole){!b.negative, b.size}, result);
    case OP_MULTIPLY:
        return __builtin_mul_overflow(a.size, b.size, &product)
                   ? too_large
                   : whole_result(a.negative != b.negative, product, result);
    case OP_DIVIDE:
        return whole_ratio(a, b, result);
    case OP_FLOOR_DIVIDE:
    case OP_REMAINDER:
        return whole_divide(op, a, b, result);
    case OP_POW:
        return whole_power(a, b.size, result);
    case OP_BITWISE_AND:
        return whole_from_bits(a.negative && b.negative, whole_bits(a) & whole_bits(b), result);
    case OP_BITWISE_OR:
        return whole_from_bits(a.negative || b.negative, whole_bits(a) | whole_bits(b), result);
    case OP_BITWISE_XOR:
        return whole_from_bits(a.negative != b.negative, whole_bits(a) ^ whole_bits(b), result);
    default:
        return whole_shift(op, a, b, result);
    }
}

/* ---- Floats and complex numbers ---- */

/* The real part, in a type that holds a 64-bit integer exactly on the usual machines. */
static long double number_wide(lz_operand number)
{
    if (!number_is_whole(number))
        return number.as.parts[0];
    return number.kind == LZ_OPERAND_UINT ? (long double)number.as.natural
                                          : (long double)number.as.integer;
}

static double complex complex_of(lz_operand number)
{
    union {
        double parts[2];
        double complex both;
    } pair = {{number_real(number), number_imaginary(number)}};
    return pair.both;
}

/* Whole exponents multiply, so that 1j ** 2 is exactly -1. */
static double complex complex_power(double complex base, double complex exponent)
{
    double size = fabs(creal(exponent));
    if (cimag(exponent) != 0 || size != floor(size) || size > 100)
        return base == 0 ? 0 : cpow(base, exponent);
    double complex product = 1;
    for (int left = (int)size; left > 0; left /= 2, base *= base)
        if (left % 2 == 1)
            product *= base;
    return creal(exponent) < 0 ? 1 / product : product;
}

static const char *complex_binary(op_id op, double complex a, double complex b, lz_operand *result)
{
    if (op == OP_FLOOR_DIVIDE || op == OP_REMAINDER)
        return "complex numbers have no floor or remainder";
    if (op == OP_DIVIDE ? b == 0 : op == OP_POW && a == 0 && (creal(b) < 0 || cimag(b) != 0))
        return by_zero;
    double complex z = op == OP_ADD        ? a + b
                       : op == OP_SUBTRACT ? a - b
                       : op == OP_MULTIPLY ? a * b
                       : op == OP_DIVIDE   ? a / b
                                           : complex_power(a, b);
    *result = lz_operand_complex(creal(z), cimag(z));
    return NULL;
}

/* The remainder is exact, so the quotient is taken from it: 1 // 0.1 is 9. */
static double float_divide(op_id op, double a, double b)
{
    double rest = fmod(a, b);
    bool rounds_away = rest != 0 && (rest < 0) != (b < 0);
    if (op == OP_REMAINDER)
        return rounds_away ? rest + b : copysign(rest, b);
    double quotient = round((a - rest) / b) - rounds_away;
    return quotient == 0 ? copysign(0, a / b) : quotient;
}

static const char *float_power(double a, double b, lz_operand *result)
{
    bool finite = isfinite(a) && isfinite(b);
    if (finite && a == 0 && b < 0)
        return by_zero;
    if (finite && a < 0 && b != floor(b))
        return complex_binary(OP_POW, a, b, result);
    *result = lz_operand_float(pow(a, b));
    return finite && isinf(result->as.parts[0]) ? "the power is too large for a float" : NULL;
}

static const char *float_binary(op_id op, double a, double b, lz_operand *result)
{
    if (op == OP_POW)
        return float_power(a, b, result);
    if (b == 0 && (op == OP_DIVIDE || op == OP_FLOOR_DIVIDE || op == OP_REMAINDER))
        return by_zero;
    *result = lz_operand_float(op == OP_ADD        ? a + b
                               : op == OP_SUBTRACT ? a - b
                               : op == OP_MULTIPLY ? a * b
                               : op == OP_DIVIDE   ? a / b
                                                   : float_divide(op, a, b));
    return NULL;
}

/* ---- Any numbers ---- */

static const char *number_compare(op_id op, lz_operand a, lz_operand b, lz_operand *result)
{
    long double x = number_wide(a);
    long double y = number_wide(b);
    if (op == OP_EQUAL || op == OP_NOT_EQUAL) {
        bool equal = x == y && number_imaginary(a) == number_imaginary(b);
        *result = lz_operand_bool(equal == (op == OP_EQUAL));
        return NULL;
    }
    if (a.kind == LZ_OPERAND_COMPLEX || b.kind == LZ_OPERAND_COMPLEX)
        return "plain complex numbers have no order";
    *result = lz_operand_bool(op == OP_LESS         ? x < y
                              : op == OP_LESS_EQUAL ? x <= y
                              : op == OP_GREATER    ? x > y
                                                    : x >= y);
    return NULL;
}

const char *number_binary(op_id op, lz_operand a, lz_operand b, lz_operand *result)
{
    if (op_table[op].rule == RULE_COMPARE)
        return number_compare(op, a, b, result);
    bool logical = op == OP_BITWISE_AND || op == OP_BITWISE_OR || op == OP_BITWISE_XOR;
    bool wholes = number_is_whole(a) && number_is_whole(b);
    if (wholes && !(op == OP_POW && whole_of(b).negative)) {
        const char *complaint = whole_binary(op, whole_of(a), whole_of(b), result);
        if (logical && a.kind == LZ_OPERAND_BOOL && b.kind == LZ_OPERAND_BOOL)
            result->kind = LZ_OPERAND_BOOL;
        return complaint;
    }
    if (logical || op == OP_BITWISE_LEFT_SHIFT || op == OP_BITWISE_RIGHT_SHIFT)
        return not_whole;
    if (a.kind == LZ_OPERAND_COMPLEX || b.kind == LZ_OPERAND_COMPLEX)
        return complex_binary(op, complex_of(a), complex_of(b), result);
    return float_binary(op, number_real(a), number_real(b), result);
}

const char *number_unary(op_id op, lz_operand a, lz_operand *result)
{
    if (number_is_whole(a)) {
        whole x = whole_of(a);
        return op == OP_BITWISE_INVERT
                   ? whole_from_bits(!x.negative, ~whole_bits(x), result)
                   : whole_result(x.negative != (op == OP_NEGATIVE), x.size, result);
    }
    *result = a;
    if (op == OP_NEGATIVE) {
        result->as.parts[0] = -a.as.parts[0];
        result->as.parts[1] = a.kind == LZ_OPERAND_COMPLEX ? -a.as.parts[1] : 0;
    }
    return op == OP_BITWISE_INVERT ? not_whole : NULL;
}

const char *number_truncate(lz_operand a, lz_operand *result)
{
    if (number_is_whole(a))
        return number_unary(OP_POSITIVE, a, result);
    if (a.kind == LZ_OPERAND_COMPLEX || isnan(a.as.parts[0]))
        return "a complex number or NaN has no integer value";
    double size = fabs(a.as.parts[0]);
    return size < 0x1p64 ? whole_result(a.as.parts[0] < 0, (uint64_t)size, result) : too_large;
}
