/* Elementwise operations.
 *
 *     lz_array kinetic = lz_mul(0.5, lz_mul(mass, lz_square(speed)));
 *     lz_array capped = lz_where(lz_isnan(kinetic), 0, lz_minimum(kinetic, 1e6));
 *
 * Each operand is an array or a C number. Arrays broadcast, and types are promoted, as in NumPy 2.
 * A number is weak: it takes the array's type unless it is of a higher kind, so a float32 array
 * times 0.5 is float32, and a uint8 array plus 300 is an error. If every operand is a number, the
 * result is a 0-d array on the context of the thread's innermost scope.
 *
 * The names are those of the Python array API standard, except lz_sub, lz_mul and lz_div.
 * docs/operations.md has the types that each takes and gives, and its accuracy. */
#ifndef LAZULI_ELEMENTWISE_H
#define LAZULI_ELEMENTWISE_H

#include "types.h"

LZ_BEGIN_DECLARATIONS_

/* ---- Arithmetic ----
 *
 * Integers wrap around. lz_div always gives a float or complex type; lz_floor_divide rounds down,
 * lz_remainder has the sign of b, as Python's % does, and lz_fmod that of a, as C's does. On
 * integers these three give 0 where b is 0. On bool, lz_add is "or", lz_mul is "and", and lz_sub is
 * refused. */

LZ_API lz_array lz_add_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_sub_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_mul_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_div_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_floor_divide_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_remainder_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_fmod_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_negative_at(lz_site site, lz_operand x);
LZ_API lz_array lz_positive_at(lz_site site, lz_operand x);
LZ_API lz_array lz_abs_at(lz_site site, lz_operand x);
LZ_API lz_array lz_fabs_at(lz_site site, lz_operand x);
LZ_API lz_array lz_sign_at(lz_site site, lz_operand x);
LZ_API lz_array lz_square_at(lz_site site, lz_operand x);
LZ_API lz_array lz_reciprocal_at(lz_site site, lz_operand x);
#define lz_add(a, b) lz_add_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_sub(a, b) lz_sub_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_mul(a, b) lz_mul_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_div(a, b) lz_div_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_floor_divide(a, b) lz_floor_divide_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_remainder(a, b) lz_remainder_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_fmod(a, b) lz_fmod_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_negative(x) lz_negative_at(LZ_HERE, LZ_OPERAND(x))
#define lz_positive(x) lz_positive_at(LZ_HERE, LZ_OPERAND(x))
#define lz_abs(x) lz_abs_at(LZ_HERE, LZ_OPERAND(x))
#define lz_fabs(x) lz_fabs_at(LZ_HERE, LZ_OPERAND(x))
#define lz_sign(x) lz_sign_at(LZ_HERE, LZ_OPERAND(x))
#define lz_square(x) lz_square_at(LZ_HERE, LZ_OPERAND(x))
#define lz_reciprocal(x) lz_reciprocal_at(LZ_HERE, LZ_OPERAND(x))

/* a to the power b. An integer to a
 * negative C integer is an error. So is a negative exponent in an integer array, when anything that
 * depends on it is read, unless the base is 1 or -1. */
LZ_API lz_array lz_pow_at(lz_site site, lz_operand a, lz_operand b);
#define lz_pow(a, b) lz_pow_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))

/* ---- Choosing ----
 *
 * lz_maximum and lz_minimum give NaN if either operand is NaN; lz_fmax and lz_fmin give the other
 * operand. Complex numbers are ordered by their real parts, then by their imaginary parts. */

LZ_API lz_array lz_maximum_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_minimum_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_fmax_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_fmin_at(lz_site site, lz_operand a, lz_operand b);
#define lz_maximum(a, b) lz_maximum_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_minimum(a, b) lz_minimum_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_fmax(a, b) lz_fmax_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_fmin(a, b) lz_fmin_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))

/* a * b + c, rounded once in every math mode. Each part of a complex result is rounded twice. */
LZ_API lz_array lz_fma_at(lz_site site, lz_operand a, lz_operand b, lz_operand c);
#define lz_fma(a, b, c) lz_fma_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b), LZ_OPERAND(c))

/* minimum(maximum(x, low), high). An integer bound beyond the range of x's type is no bound. */
LZ_API lz_array lz_clip_at(lz_site site, lz_operand x, lz_operand low, lz_operand high);
#define lz_clip(x, low, high) lz_clip_at(LZ_HERE, LZ_OPERAND(x), LZ_OPERAND(low), LZ_OPERAND(high))

/* a where the condition is not zero, and b elsewhere. */
LZ_API lz_array lz_where_at(lz_site site, lz_operand condition, lz_operand a, lz_operand b);
#define lz_where(condition, a, b) \
    lz_where_at(LZ_HERE, LZ_OPERAND(condition), LZ_OPERAND(a), LZ_OPERAND(b))

/* ---- Rounding ----
 *
 * lz_round and lz_rint take halves to the even neighbour. lz_rint gives a float type for integers;
 * the others leave them as they are. */

LZ_API lz_array lz_ceil_at(lz_site site, lz_operand x);
LZ_API lz_array lz_floor_at(lz_site site, lz_operand x);
LZ_API lz_array lz_trunc_at(lz_site site, lz_operand x);
LZ_API lz_array lz_round_at(lz_site site, lz_operand x);
LZ_API lz_array lz_rint_at(lz_site site, lz_operand x);
#define lz_ceil(x) lz_ceil_at(LZ_HERE, LZ_OPERAND(x))
#define lz_floor(x) lz_floor_at(LZ_HERE, LZ_OPERAND(x))
#define lz_trunc(x) lz_trunc_at(LZ_HERE, LZ_OPERAND(x))
#define lz_round(x) lz_round_at(LZ_HERE, LZ_OPERAND(x))
#define lz_rint(x) lz_rint_at(LZ_HERE, LZ_OPERAND(x))

/* Rounds to a number of decimal places, as NumPy's round does; -2 rounds to hundreds. */
LZ_API lz_array lz_round_to_at(lz_site site, lz_operand x, int decimals);
#define lz_round_to(x, decimals) lz_round_to_at(LZ_HERE, LZ_OPERAND(x), decimals)

/* ---- Roots, exponentials and logarithms ----
 *
 * From here to the special functions, an integer operand becomes the smallest float type that
 * holds it: float16 for 8 bits, float32 for 16, and otherwise float64. */

LZ_API lz_array lz_sqrt_at(lz_site site, lz_operand x);
LZ_API lz_array lz_rsqrt_at(lz_site site, lz_operand x);
LZ_API lz_array lz_cbrt_at(lz_site site, lz_operand x);
LZ_API lz_array lz_hypot_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_exp_at(lz_site site, lz_operand x);
LZ_API lz_array lz_exp2_at(lz_site site, lz_operand x);
LZ_API lz_array lz_expm1_at(lz_site site, lz_operand x);
LZ_API lz_array lz_log_at(lz_site site, lz_operand x);
LZ_API lz_array lz_log2_at(lz_site site, lz_operand x);
LZ_API lz_array lz_log10_at(lz_site site, lz_operand x);
LZ_API lz_array lz_log1p_at(lz_site site, lz_operand x);
#define lz_sqrt(x) lz_sqrt_at(LZ_HERE, LZ_OPERAND(x))
#define lz_rsqrt(x) lz_rsqrt_at(LZ_HERE, LZ_OPERAND(x))
#define lz_cbrt(x) lz_cbrt_at(LZ_HERE, LZ_OPERAND(x))
#define lz_hypot(a, b) lz_hypot_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_exp(x) lz_exp_at(LZ_HERE, LZ_OPERAND(x))
#define lz_exp2(x) lz_exp2_at(LZ_HERE, LZ_OPERAND(x))
#define lz_expm1(x) lz_expm1_at(LZ_HERE, LZ_OPERAND(x))
#define lz_log(x) lz_log_at(LZ_HERE, LZ_OPERAND(x))
#define lz_log2(x) lz_log2_at(LZ_HERE, LZ_OPERAND(x))
#define lz_log10(x) lz_log10_at(LZ_HERE, LZ_OPERAND(x))
#define lz_log1p(x) lz_log1p_at(LZ_HERE, LZ_OPERAND(x))

/* log(exp(a) + exp(b)), without overflow. */
LZ_API lz_array lz_logaddexp_at(lz_site site, lz_operand a, lz_operand b);
#define lz_logaddexp(a, b) lz_logaddexp_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))

/* ---- Trigonometric and hyperbolic functions ----
 *
 * Angles are in radians. */

LZ_API lz_array lz_sin_at(lz_site site, lz_operand x);
LZ_API lz_array lz_cos_at(lz_site site, lz_operand x);
LZ_API lz_array lz_tan_at(lz_site site, lz_operand x);
LZ_API lz_array lz_asin_at(lz_site site, lz_operand x);
LZ_API lz_array lz_acos_at(lz_site site, lz_operand x);
LZ_API lz_array lz_atan_at(lz_site site, lz_operand x);
LZ_API lz_array lz_atan2_at(lz_site site, lz_operand y, lz_operand x);
LZ_API lz_array lz_sinh_at(lz_site site, lz_operand x);
LZ_API lz_array lz_cosh_at(lz_site site, lz_operand x);
LZ_API lz_array lz_tanh_at(lz_site site, lz_operand x);
LZ_API lz_array lz_asinh_at(lz_site site, lz_operand x);
LZ_API lz_array lz_acosh_at(lz_site site, lz_operand x);
LZ_API lz_array lz_atanh_at(lz_site site, lz_operand x);
LZ_API lz_array lz_degrees_at(lz_site site, lz_operand x);
LZ_API lz_array lz_radians_at(lz_site site, lz_operand x);
#define lz_sin(x) lz_sin_at(LZ_HERE, LZ_OPERAND(x))
#define lz_cos(x) lz_cos_at(LZ_HERE, LZ_OPERAND(x))
#define lz_tan(x) lz_tan_at(LZ_HERE, LZ_OPERAND(x))
#define lz_asin(x) lz_asin_at(LZ_HERE, LZ_OPERAND(x))
#define lz_acos(x) lz_acos_at(LZ_HERE, LZ_OPERAND(x))
#define lz_atan(x) lz_atan_at(LZ_HERE, LZ_OPERAND(x))
#define lz_atan2(y, x) lz_atan2_at(LZ_HERE, LZ_OPERAND(y), LZ_OPERAND(x))
#define lz_sinh(x) lz_sinh_at(LZ_HERE, LZ_OPERAND(x))
#define lz_cosh(x) lz_cosh_at(LZ_HERE, LZ_OPERAND(x))
#define lz_tanh(x) lz_tanh_at(LZ_HERE, LZ_OPERAND(x))
#define lz_asinh(x) lz_asinh_at(LZ_HERE, LZ_OPERAND(x))
#define lz_acosh(x) lz_acosh_at(LZ_HERE, LZ_OPERAND(x))
#define lz_atanh(x) lz_atanh_at(LZ_HERE, LZ_OPERAND(x))
#define lz_degrees(x) lz_degrees_at(LZ_HERE, LZ_OPERAND(x))
#define lz_radians(x) lz_radians_at(LZ_HERE, LZ_OPERAND(x))

/* ---- Special functions ----
 *
 * For real types. lz_lgamma is log(abs(gamma(x))), and lz_sigmoid is 1 / (1 + exp(-x)). */

LZ_API lz_array lz_erf_at(lz_site site, lz_operand x);
LZ_API lz_array lz_erfc_at(lz_site site, lz_operand x);
LZ_API lz_array lz_gamma_at(lz_site site, lz_operand x);
LZ_API lz_array lz_lgamma_at(lz_site site, lz_operand x);
LZ_API lz_array lz_sigmoid_at(lz_site site, lz_operand x);
#define lz_erf(x) lz_erf_at(LZ_HERE, LZ_OPERAND(x))
#define lz_erfc(x) lz_erfc_at(LZ_HERE, LZ_OPERAND(x))
#define lz_gamma(x) lz_gamma_at(LZ_HERE, LZ_OPERAND(x))
#define lz_lgamma(x) lz_lgamma_at(LZ_HERE, LZ_OPERAND(x))
#define lz_sigmoid(x) lz_sigmoid_at(LZ_HERE, LZ_OPERAND(x))

/* ---- Complex numbers ----
 *
 * All but lz_complex also take real arrays. lz_angle is from -pi to pi. */

LZ_API lz_array lz_real_at(lz_site site, lz_operand x);
LZ_API lz_array lz_imag_at(lz_site site, lz_operand x);
LZ_API lz_array lz_conj_at(lz_site site, lz_operand x);
LZ_API lz_array lz_angle_at(lz_site site, lz_operand x);
LZ_API lz_array lz_complex_at(lz_site site, lz_operand real, lz_operand imaginary);
#define lz_real(x) lz_real_at(LZ_HERE, LZ_OPERAND(x))
#define lz_imag(x) lz_imag_at(LZ_HERE, LZ_OPERAND(x))
#define lz_conj(x) lz_conj_at(LZ_HERE, LZ_OPERAND(x))
#define lz_angle(x) lz_angle_at(LZ_HERE, LZ_OPERAND(x))
#define lz_complex(real, imaginary) lz_complex_at(LZ_HERE, LZ_OPERAND(real), LZ_OPERAND(imaginary))

/* ---- The bits of a float ----
 *
 * lz_nextafter is the neighbour of a in the direction of b. */

LZ_API lz_array lz_copysign_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_nextafter_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_signbit_at(lz_site site, lz_operand x);
LZ_API lz_array lz_isnan_at(lz_site site, lz_operand x);
LZ_API lz_array lz_isinf_at(lz_site site, lz_operand x);
LZ_API lz_array lz_isfinite_at(lz_site site, lz_operand x);
#define lz_copysign(a, b) lz_copysign_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_nextafter(a, b) lz_nextafter_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_signbit(x) lz_signbit_at(LZ_HERE, LZ_OPERAND(x))
#define lz_isnan(x) lz_isnan_at(LZ_HERE, LZ_OPERAND(x))
#define lz_isinf(x) lz_isinf_at(LZ_HERE, LZ_OPERAND(x))
#define lz_isfinite(x) lz_isfinite_at(LZ_HERE, LZ_OPERAND(x))

/* ---- Comparisons ----
 *
 * These give bool. Integers compare exactly, whatever their types, and so does a C integer outside
 * the array's range. */

LZ_API lz_array lz_equal_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_not_equal_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_less_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_less_equal_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_greater_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_greater_equal_at(lz_site site, lz_operand a, lz_operand b);
#define lz_equal(a, b) lz_equal_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_not_equal(a, b) lz_not_equal_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_less(a, b) lz_less_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_less_equal(a, b) lz_less_equal_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_greater(a, b) lz_greater_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_greater_equal(a, b) lz_greater_equal_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))

/* ---- Logic ----
 *
 * These take any type, where all but zero is true, and give bool. */

LZ_API lz_array lz_logical_and_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_logical_or_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_logical_xor_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_logical_not_at(lz_site site, lz_operand x);
#define lz_logical_and(a, b) lz_logical_and_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_logical_or(a, b) lz_logical_or_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_logical_xor(a, b) lz_logical_xor_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_logical_not(x) lz_logical_not_at(LZ_HERE, LZ_OPERAND(x))

/* ---- Bits ----
 *
 * For integers and bool. A shift by a negative count, or by the type's width or more, shifts every
 * bit out. */

LZ_API lz_array lz_bitwise_and_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_bitwise_or_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_bitwise_xor_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_bitwise_invert_at(lz_site site, lz_operand x);
LZ_API lz_array lz_bitwise_left_shift_at(lz_site site, lz_operand a, lz_operand b);
LZ_API lz_array lz_bitwise_right_shift_at(lz_site site, lz_operand a, lz_operand b);
#define lz_bitwise_and(a, b) lz_bitwise_and_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_bitwise_or(a, b) lz_bitwise_or_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_bitwise_xor(a, b) lz_bitwise_xor_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_bitwise_invert(x) lz_bitwise_invert_at(LZ_HERE, LZ_OPERAND(x))
#define lz_bitwise_left_shift(a, b) lz_bitwise_left_shift_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))
#define lz_bitwise_right_shift(a, b) \
    lz_bitwise_right_shift_at(LZ_HERE, LZ_OPERAND(a), LZ_OPERAND(b))

/* ---- Casts ---- */

/* Converts to any type. Integers wrap around. A float becomes an integer by rounding toward zero
 * and stopping at the ends of the type's range, and NaN becomes 0. A complex number loses its
 * imaginary part, except that it is true if either part is not zero. */
LZ_API lz_array lz_astype_at(lz_site site, lz_operand x, lz_dtype dtype);
#define lz_astype(x, dtype) lz_astype_at(LZ_HERE, LZ_OPERAND(x), dtype)

/* The type of the sum of arrays of these two types; LZ_NO_DTYPE if either is not a type. */
LZ_API lz_dtype lz_promote_types(lz_dtype a, lz_dtype b);

LZ_END_DECLARATIONS_

#endif
