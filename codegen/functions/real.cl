/* Templates for float and double: see codegen/spell_template.h. */

static TYPE lz_maximum_TYPE(TYPE a, TYPE b)
{
    return a > b || a != a ? a : b;
}

static TYPE lz_minimum_TYPE(TYPE a, TYPE b)
{
    return a < b || a != a ? a : b;
}

/* The built-in leaves the choice between 0 and -0 to each use of it. */
static TYPE lz_fmax_TYPE(TYPE a, TYPE b)
{
    return a > b || b != b ? a : b;
}

static TYPE lz_fmin_TYPE(TYPE a, TYPE b)
{
    return a < b || b != b ? a : b;
}

static TYPE lz_sign_TYPE(TYPE a)
{
    return a > 0.0 ? (TYPE)1 : a < 0.0 ? (TYPE)-1 : fabs(a);
}

static TYPE lz_nan_to_zero_TYPE(TYPE a)
{
    return a == a ? a : (TYPE)0;
}

/* NaN gives `low`. */
static TYPE lz_clamp_TYPE(TYPE a, TYPE low, TYPE high)
{
    TYPE raised = a > low ? a : low;
    return raised < high ? raised : high;
}

static TYPE lz_remainder_TYPE(TYPE a, TYPE b)
{
    TYPE rest = lz_fmod_TYPE(a, b);
    return rest == 0.0 ? copysign((TYPE)0, b) : (rest < 0.0) != (b < 0.0) ? rest + b : rest;
}

/* floor(a / b) would be too large where the quotient rounds up to a whole number. */
static TYPE lz_floor_divide_TYPE(TYPE a, TYPE b)
{
    TYPE rest = lz_fmod_TYPE(a, b);
    TYPE nearly = (a - rest) / b;
    nearly = rest != 0.0 && (rest < 0.0) != (b < 0.0) ? nearly - 1.0 : nearly;
    TYPE whole = floor(nearly);
    whole = nearly - whole > 0.5 ? whole + 1.0 : whole;
    return b == 0.0 ? a / b : nearly == 0.0 ? copysign((TYPE)0, a / b) : whole;
}

static INLINE TYPE lz_logaddexp_TYPE(TYPE a, TYPE b)
{
    TYPE gap = a == b ? (TYPE)0 : fabs(a - b); /* equal infinities have no gap */
    return (a > b ? a : b) + lz_log1p_TYPE(lz_exp_TYPE(-gap));
}

/* The exponential is of a negative number on both sides, so that it cannot overflow. */
static INLINE TYPE lz_sigmoid_TYPE(TYPE a)
{
    TYPE small = lz_exp_TYPE(-fabs(a));
    return (a < 0.0 ? small : (TYPE)1) / (1.0 + small);
}

/* PoCL's built-in overflows early, where only the first terms of Stirling's series count. */
static TYPE lz_log_gamma_TYPE(TYPE a)
{
    return a > 0x1.0p60 ? a * (lz_log_TYPE(a) - 1.0) : lz_lgamma_TYPE(a);
}

/* The exponent of a power of two that brings a's size to 1 or more and below 2; 0 if none does. */
static LONGS lz_exponent_TYPE(TYPE a)
{
    TYPE size = fabs(a) > 0.0 && fabs(a) < INFINITY ? fabs(a) : (TYPE)1;
    SIGNED biased = as_SIGNED(size < REAL_MIN ? size / REAL_EPSILON : size) >> (REAL_MANT_DIG - 1);
    biased = size < REAL_MIN ? biased - (REAL_MANT_DIG - 1) : biased;
    return convert_LONGS(biased - (REAL_MAX_EXP - 1));
}

/* a * 2^exponent, in two factors. For a size of 1 or more, only the second can round. */
static TYPE lz_scale_TYPE(LONGS exponent, TYPE a)
{
    const long least = REAL_MIN_EXP - 1, most = REAL_MAX_EXP - 1;
    SIGNED whole = convert_SIGNED(clamp(exponent, 2 * least, 2 * most));
    SIGNED first = clamp(whole, (SIGNED)least, (SIGNED)most), bias = (SIGNED)most;
    return a * as_TYPE((first + bias) << (REAL_MANT_DIG - 1)) *
           as_TYPE((whole - first + bias) << (REAL_MANT_DIG - 1));
}

/* The distance between float16 values around a. */
static TYPE lz_half_spacing_TYPE(TYPE a)
{
    TYPE power = as_TYPE(as_SIGNED(a) & as_SIGNED((TYPE)INFINITY));
    power = power < 0x1.0p-14 ? (TYPE)0x1.0p-14 : power;
    return (power > 0x1.0p15 ? (TYPE)0x1.0p15 : power) * 0x1.0p-10;
}

/* The nearest float16 value. Both products are by powers of two, and so exact. */
static TYPE lz_round_to_half_TYPE(TYPE a)
{
    TYPE spacing = lz_half_spacing_TYPE(a);
    SIGNED one = as_SIGNED((TYPE)1);
    TYPE rounded = lz_rint_TYPE(a * as_TYPE(one + (one - as_SIGNED(spacing)))) * spacing;
    return fabs(rounded) > 65504.0 ? copysign((TYPE)INFINITY, a) : rounded;
}

/* The nearest bfloat16 value. A double has more exponents: its small values are rounded here to
 * the spacing of the subnormals, and its large ones overflow when it is narrowed. */
static TYPE lz_round_to_bfloat_TYPE(TYPE a)
{
    const int excess = REAL_MANT_DIG - 8;
    UNSIGNED bits = as_UNSIGNED(a), one = (UNSIGNED)1, dropped = (one << excess) - one;
    TYPE rounded = as_TYPE((bits + (dropped >> 1) + (bits >> excess & one)) & ~dropped);
    if (BITS == 64)
        rounded = fabs(a) < 0x1.0p-126 ? copysign((fabs(a) + 0x1.0p-81) - 0x1.0p-81, a) : rounded;
    return a != a ? a : rounded;
}

/* For short floats. The result is rounded to an odd last bit if it is not exact, so that rounding
 * it again to their type gives what rounding once would. */
static TYPE lz_short_fma_TYPE(TYPE a, TYPE b, TYPE c)
{
    TYPE sum = fma(a, b, c);
    TYPE lost = fabs(c) > fabs(a * b) ? fma(a, b, c - sum) : fma(a, b, -sum) + c;
    SIGNED inward = (lost < 0.0) != (sum < 0.0) ? as_SIGNED(sum) - 1 : as_SIGNED(sum);
    return fabs(lost) > 0.0 && fabs(sum) < INFINITY ? as_TYPE(inward | 1) : sum;
}

static TYPE lz_bfloat_nextafter_TYPE(TYPE from, TYPE to)
{
    TYPE a = lz_round_to_bfloat_TYPE(from), b = lz_round_to_bfloat_TYPE(to);
    SIGNED step = (SIGNED)0x10000;
    TYPE moved = as_TYPE((b > a) == (a > 0.0) ? as_SIGNED(a) + step : as_SIGNED(a) - step);
    TYPE next = a == 0.0 ? copysign(as_TYPE(step), b) : moved;
    return a != a || b != b ? a + b : a == b ? b : next;
}

static TYPE lz_half_nextafter_TYPE(TYPE from, TYPE to)
{
    TYPE a = lz_round_to_half_TYPE(from), b = lz_round_to_half_TYPE(to);
    TYPE size = fmin(fabs(a), (TYPE)65536);
    TYPE inward = copysign(size - lz_half_spacing_TYPE(size * 0.9999), a);
    TYPE outward = copysign(size + lz_half_spacing_TYPE(size), b);
    TYPE next = a == 0.0 || (b > a) == (a > 0.0) ? lz_round_to_half_TYPE(outward) : inward;
    return a != a || b != b ? a + b : a == b ? b : next;
}

/* pow(x, y), given pow(|x|, y). */
static INLINE TYPE lz_pow_signed_TYPE(TYPE x, TYPE y, TYPE size)
{
    MASK whole = lz_rint_TYPE(y) == y;
    MASK odd = whole && 2.0 * lz_rint_TYPE(0.5 * y) != y;
    return odd ? copysign(size, x) : !whole && x < 0.0 && x > -INFINITY ? (TYPE)NAN : size;
}

/* The exponents 2, 3 and 4 are common, and a product that keeps its rounding error is both faster
 * and closer than the general formula. */
static INLINE TYPE lz_power_TYPE(TYPE a, TYPE b)
{
    TYPE square = a * a, factor = b == 4.0 ? square : b == 3.0 ? a : (TYPE)1;
    TYPE tail = fma(a, a, -square) * (b == 4.0 ? 2.0 * square : factor);
    TYPE power = fma(square, factor, fabs(tail) < INFINITY ? tail : (TYPE)0);
    MASK general = b != 2.0 && b != 3.0 && b != 4.0;
    if (ANY(general))
        power = general ? lz_pow_TYPE(a, b) : power;
    return power;
}

/* Long division, nearly a mantissa's worth of bits a pass, each of them exact. PoCL 3.1's own fmod
 * never returns for some vectors of doubles. */
static TYPE lz_fmod_TYPE(TYPE a, TYPE b)
{
    SIGNED exponent_bits = as_SIGNED((TYPE)INFINITY);
    TYPE divisor = fabs(b), normal = divisor < REAL_MIN ? divisor / REAL_EPSILON : divisor;
    TYPE mantissa = as_TYPE((as_SIGNED(normal) & ~exponent_bits) | as_SIGNED((TYPE)1));
    TYPE rest = fabs(a) < INFINITY && divisor > 0.0 ? fabs(a) : (TYPE)NAN;
    for (int pass = 0; pass < 64 && ANY(rest >= divisor); pass++) {
        TYPE step = as_TYPE(as_SIGNED(rest) & exponent_bits) * mantissa * (8.0 * REAL_EPSILON);
        step = step > divisor ? step : divisor;
        TYPE next = fma(-lz_rint_TYPE(rest / step), step, rest);
        rest = rest >= divisor ? (next < 0.0 ? next + step : next) : rest;
    }
    return copysign(rest, a);
}
