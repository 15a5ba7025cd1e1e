/* Templates for whole vectors of complex numbers: see codegen/spell_template.h. Real parts are in
 * the even lanes. With infinite operands these give what NumPy's formulas give. */

static TWICE lz_complex_TYPE(TYPE re, TYPE im)
{
    TWICE z = (TWICE)0;
    z.even = re;
    z.odd = im;
    return z;
}

static TYPE lz_complex_choose_TYPE(PARTMASK first, TYPE a, TYPE b)
{
    return lz_complex_PART(first ? a.even : b.even, first ? a.odd : b.odd);
}

static TYPE lz_complex_multiply_TYPE(TYPE a, TYPE b)
{
    return lz_complex_PART(a.even * b.even - a.odd * b.odd, a.even * b.odd + a.odd * b.even);
}

static TYPE lz_complex_fma_TYPE(TYPE a, TYPE b, TYPE c)
{
    return lz_complex_PART(fma(a.even, b.even, fma(-a.odd, b.odd, c.even)),
                           fma(a.even, b.odd, fma(a.odd, b.even, c.odd)));
}

/* Smith's method, which never squares the divisor's parts. */
static TYPE lz_complex_divide_TYPE(TYPE a, TYPE b)
{
    PARTMASK flat = fabs(b.even) >= fabs(b.odd);
    PART large = flat ? b.even : b.odd, small = flat ? b.odd : b.even;
    PART ratio = small / large;
    PART scale = 1.0 / (large + small * ratio);
    PART re = (flat ? a.even + a.odd * ratio : a.even * ratio + a.odd) * scale;
    PART im = (flat ? a.odd - a.even * ratio : a.odd * ratio - a.even) * scale;
    return lz_complex_choose_TYPE(flat && large == 0.0, a * (TYPE)INFINITY,
                                  lz_complex_PART(re, im));
}

static TYPE lz_complex_reciprocal_TYPE(TYPE z)
{
    PARTMASK flat = fabs(z.even) >= fabs(z.odd);
    PART large = flat ? z.even : z.odd, small = flat ? z.odd : z.even;
    PART ratio = small / large;
    PART divisor = large + small * ratio;
    return lz_complex_PART((flat ? (PART)1 : ratio) / divisor, -(flat ? ratio : (PART)1) / divisor);
}

static PARTMASK lz_complex_isnan_TYPE(TYPE z)
{
    return isnan(z.even) || isnan(z.odd);
}

static PARTMASK lz_complex_less_TYPE(TYPE a, TYPE b)
{
    return a.even == b.even ? a.odd < b.odd : a.even < b.even && isordered(a.odd, b.odd);
}

static PARTMASK lz_complex_less_equal_TYPE(TYPE a, TYPE b)
{
    return a.even == b.even ? a.odd <= b.odd : a.even < b.even && isordered(a.odd, b.odd);
}

static TYPE lz_complex_maximum_TYPE(TYPE a, TYPE b)
{
    PARTMASK first = lz_complex_isnan_TYPE(a) || lz_complex_less_equal_TYPE(b, a);
    return lz_complex_choose_TYPE(first, a, b);
}

static TYPE lz_complex_minimum_TYPE(TYPE a, TYPE b)
{
    PARTMASK first = lz_complex_isnan_TYPE(a) || lz_complex_less_equal_TYPE(a, b);
    return lz_complex_choose_TYPE(first, a, b);
}

static TYPE lz_complex_fmax_TYPE(TYPE a, TYPE b)
{
    PARTMASK first = lz_complex_isnan_TYPE(b) || lz_complex_less_equal_TYPE(b, a);
    return lz_complex_choose_TYPE(first, a, b);
}

static TYPE lz_complex_fmin_TYPE(TYPE a, TYPE b)
{
    PARTMASK first = lz_complex_isnan_TYPE(b) || lz_complex_less_equal_TYPE(a, b);
    return lz_complex_choose_TYPE(first, a, b);
}

static PARTLONGS lz_complex_exponent_TYPE(TYPE z)
{
    return lz_exponent_PART(lz_maximum_PART(fabs(z.even), fabs(z.odd)));
}

static TYPE lz_complex_scale_TYPE(PARTLONGS exponent, TYPE z)
{
    return lz_complex_PART(lz_scale_PART(exponent, z.even), lz_scale_PART(exponent, z.odd));
}

/* exp(x) times each part of z, which may be finite though exp(x) is not. */
static TYPE lz_complex_grow_TYPE(TYPE z, PART x)
{
    PARTMASK huge = x > 0.69 * REAL_MAX_EXP;
    PART factor = lz_exp_PART(huge ? 0.25 * x : x), again = huge ? factor : (PART)1;
    return lz_complex_PART(z.even * factor * again * again * again,
                           z.odd * factor * again * again * again);
}

static TYPE lz_complex_exp_TYPE(TYPE z)
{
    PART x = z.even, y = z.odd;
    TYPE w = lz_complex_grow_TYPE(lz_complex_PART(lz_cos_PART(y), lz_sin_PART(y)), x);
    /* Without an angle, only a size of zero or infinity is still known. */
    PARTMASK lost = isinf(x) && !isfinite(y);
    PART re = lost ? fmax(x, (PART)0) : w.even;
    PART im = y == 0.0 || (lost && x < 0.0) ? copysign((PART)0, y) : w.odd;
    return lz_complex_PART(re, im);
}

static TYPE lz_complex_exp2_TYPE(TYPE z)
{
    return lz_complex_exp_TYPE(z * 0.6931471805599453);
}

static TYPE lz_complex_expm1_TYPE(TYPE z)
{
    PART x = z.even, y = z.odd, half_sine = lz_sin_PART(0.5 * y), grown = lz_expm1_PART(x);
    PART re = grown * lz_cos_PART(y) - 2.0 * half_sine * half_sine + 0.0;
    PART im = lz_exp_PART(x) * lz_sin_PART(y);
    /* Zeros and infinities are as in exp(z) - 1. */
    PARTMASK lost = isinf(x) && !isfinite(y);
    return lz_complex_PART(lost ? grown : re, y == 0.0 || (lost && x < 0.0) ? copysign((PART)0, y) : im);
}
