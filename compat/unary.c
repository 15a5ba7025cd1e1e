/* Elementwise operations on one array. */
#include "compat/frame.h"

#define UNARY(name, result)                     \
    af_err name(af_array *out, af_array in)     \
    {                                           \
        frame f;                                \
        frame_begin_deferred(&f, __func__);     \
        lz_array x = array_in(&f, in);          \
        return frame_return(&f, out, (result)); \
    }
#define MATH(name, function) UNARY(name, function(floating(x)))

static lz_array floating(lz_array x)
{
    lz_dtype dtype = lz_dtype_of(x);
    return dtype_is_inexact(dtype) ? x : lz_astype(x, type_floating(dtype));
}

/* Adding a half before truncating would round the float just below a half up. */
static lz_array round_away(lz_array x)
{
    lz_array whole = lz_trunc(x);
    lz_array goes_up = lz_greater_equal(lz_abs(lz_sub(x, whole)), 0.5);
    return lz_where(goes_up, lz_add(whole, lz_copysign(1, x)), whole);
}

static lz_array sign_bit(lz_array x)
{
    return lz_astype(lz_signbit(x), lz_dtype_of(x));
}

static lz_array factorial(lz_array x)
{
    return lz_gamma(lz_add(x, 1));
}

MATH(af_abs, lz_abs)
MATH(af_sign, sign_bit)
MATH(af_round, round_away)
MATH(af_trunc, lz_trunc)
MATH(af_floor, lz_floor)
MATH(af_ceil, lz_ceil)

MATH(af_sin, lz_sin)
MATH(af_cos, lz_cos)
MATH(af_tan, lz_tan)
MATH(af_asin, lz_asin)
MATH(af_acos, lz_acos)
MATH(af_atan, lz_atan)
MATH(af_sinh, lz_sinh)
MATH(af_cosh, lz_cosh)
MATH(af_tanh, lz_tanh)
MATH(af_asinh, lz_asinh)
MATH(af_acosh, lz_acosh)
MATH(af_atanh, lz_atanh)

MATH(af_exp, lz_exp)
MATH(af_expm1, lz_expm1)
MATH(af_pow2, lz_exp2)
MATH(af_log, lz_log)
MATH(af_log1p, lz_log1p)
MATH(af_log2, lz_log2)
MATH(af_log10, lz_log10)
MATH(af_sqrt, lz_sqrt)
MATH(af_rsqrt, lz_rsqrt)
MATH(af_cbrt, lz_cbrt)

MATH(af_sigmoid, lz_sigmoid)
MATH(af_erf, lz_erf)
MATH(af_erfc, lz_erfc)
MATH(af_tgamma, lz_gamma)
MATH(af_lgamma, lz_lgamma)
MATH(af_factorial, factorial)

UNARY(af_iszero, lz_logical_not(x))
UNARY(af_isnan, lz_isnan(x))
UNARY(af_isinf, lz_isinf(x))
UNARY(af_not, lz_logical_not(x))
UNARY(af_bitnot, lz_size(x) == 0 ? x : lz_bitwise_invert(x))

UNARY(af_real, lz_real(x))
UNARY(af_imag, lz_imag(x))
UNARY(af_arg, dtype_is_complex(lz_dtype_of(x)) ? lz_angle(x) : lz_zeros_like(x))
UNARY(af_conjg, dtype_is_complex(lz_dtype_of(x)) ? lz_conj(x) : x)
UNARY(af_cplx, lz_astype(x, type_promote(lz_dtype_of(x), LZ_COMPLEX64)))

af_err af_cast(af_array *out, af_array in, af_dtype type)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    array_record a = array_in_any(&f, in);
    lz_array x = a.value;
    lz_dtype dtype = type_in(&f, type);
    if (dtype_is_complex(lz_dtype_of(x)) && !dtype_is_complex(dtype))
        frame_fail(&f, AF_ERR_TYPE, "%s does not become %s; use af_real, af_imag or af_abs",
                   type_name(lz_dtype_of(x)), type_name(dtype));
    if (a.storage == AF_STORAGE_DENSE)
        return frame_return(&f, out, lz_astype(x, dtype));
    if (frame_require(&f, dtype_is_inexact(dtype), AF_ERR_TYPE, "a sparse array does not become %s",
                      type_name(dtype))) {
        a.family = 0;
        array_out_like(&f, out, lz_astype(x, dtype), &a);
    }
    return frame_finish(&f);
}

/* ArrayFire's sample for its contributors, which adds an array to itself. */
af_err af_example_function(af_array *out, af_array in, af_someenum_t param)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    lz_array x = array_in(&f, in);
    if (param != AF_ID)
        frame_fail(&f, AF_ERR_ARG, "the parameter is %d, not AF_ID", (int)param);
    return frame_return(&f, out, lz_add(x, x));
}
