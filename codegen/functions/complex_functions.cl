/* Templates for one complex number at a time: see codegen/spell_template.h. Special values and
 * branch cuts are those of C's Annex G, where the sign of a zero picks the side of a cut. */

static PAIR lz_complex_sign_PAIR(PAIR z)
{
    if (isinf(z.x) != isinf(z.y))
        return isinf(z.x) ? (PAIR)(sign(z.x), 0.0) : (PAIR)(0.0, sign(z.y));
    if (z.x == 0.0 && z.y == 0.0)
        return (PAIR)0;
    ELEMENT large = fmax(fabs(z.x), fabs(z.y));
    z *= large > 0x1.0p60 ? 0x1.0p-60 : large < 0x1.0p-60 ? 0x1.0p60 : 1.0;
    return z / hypot(z.x, z.y);
}

static PAIR lz_complex_sqrt_PAIR(PAIR z)
{
    if (isinf(z.y))
        return (PAIR)(INFINITY, z.y);
    if (z.x == 0.0 && z.y == 0.0)
        return (PAIR)(0.0, z.y);
    /* Scaling by a square keeps the sum clear of overflow and of subnormal numbers. */
    ELEMENT large = fmax(fabs(z.x), fabs(z.y));
    ELEMENT scale = large > 0x1.0p60 ? 0x1.0p-30 : large < 0x1.0p-60 ? 0x1.0p30 : 1.0;
    PAIR scaled = z * (scale * scale);
    ELEMENT root = sqrt(0.5 * (fabs(scaled.x) + hypot(scaled.x, scaled.y))) / scale;
    ELEMENT other = 0.5 * (z.y / root);
    return z.x >= 0.0 ? (PAIR)(root, other) : (PAIR)(fabs(other), copysign(root, z.y));
}

static PAIR lz_complex_log_PAIR(PAIR z)
{
    ELEMENT large = fmax(fabs(z.x), fabs(z.y)), small = fmin(fabs(z.x), fabs(z.y));
    ELEMENT angle = atan2(z.y, z.x);
    if (large > 0.6 && large < 2.0 && !isnan(angle))
        return (PAIR)(0.5 * log1p(fma(small, small, (large - 1.0) * (large + 1.0))), angle);
    ELEMENT shift = large > 0x1.0p60 ? 60.0 : large < 0x1.0p-60 ? -60.0 : 0.0;
    z *= shift > 0.0 ? 0x1.0p-60 : shift < 0.0 ? 0x1.0p60 : 1.0;
    return (PAIR)(log(hypot(z.x, z.y)) + shift * 0.6931471805599453, angle);
}

static PAIR lz_complex_log2_PAIR(PAIR z)
{
    return lz_complex_log_PAIR(z) * 1.4426950408889634;
}

static PAIR lz_complex_log10_PAIR(PAIR z)
{
    return lz_complex_log_PAIR(z) * 0.4342944819032518;
}

static PAIR lz_complex_log1p_PAIR(PAIR z)
{
    if (fabs(z.x) < 0.5 && fabs(z.y) < 0.5)
        return (PAIR)(0.5 * log1p(z.x * (2.0 + z.x) + z.y * z.y), atan2(z.y, 1.0 + z.x));
    return lz_complex_log_PAIR((PAIR)(1.0 + z.x, z.y));
}

static PAIR lz_complex_pow_PAIR(PAIR base, PAIR exponent)
{
    if (exponent.x == 0.0 && exponent.y == 0.0)
        return (PAIR)(1.0, 0.0);
    if (base.x == 0.0 && base.y == 0.0)
        return exponent.x > 0.0 ? (PAIR)0 : (PAIR)NAN;
    if (exponent.y != 0.0 || fabs(exponent.x) >= 100.0 || exponent.x != rint(exponent.x))
        return lz_complex_exp_PAIR(lz_complex_multiply_PAIR(exponent, lz_complex_log_PAIR(base)));
    /* Small whole powers are products, which keep whole parts whole. */
    int count = (int)fabs(exponent.x);
    for (; count % 2 == 0; count /= 2)
        base = lz_complex_multiply_PAIR(base, base);
    PAIR power = base;
    for (count /= 2; count > 0; count /= 2) {
        base = lz_complex_multiply_PAIR(base, base);
        if (count % 2 == 1)
            power = lz_complex_multiply_PAIR(power, base);
    }
    return exponent.x < 0.0 ? lz_complex_divide_PAIR((PAIR)(1.0, 0.0), power) : power;
}

/* (cosh(x) z.x, sinh(x) z.y), which may be finite though cosh(x) is not. */
static PAIR lz_hyperbolic_scale_PAIR(PAIR z, ELEMENT x)
{
    if (fabs(x) < 40.0)
        return z * (PAIR)(cosh(x), sinh(x));
    return lz_complex_grow_PAIR(z * (PAIR)(0.5, copysign(0.5, x)), fabs(x));
}

static PAIR lz_complex_sinh_PAIR(PAIR z)
{
    if (z.y == 0.0)
        return (PAIR)(sinh(z.x), z.y);
    if (!isfinite(z.y))
        return (PAIR)(z.x == 0.0 || isinf(z.x) ? z.x : NAN, NAN);
    return lz_hyperbolic_scale_PAIR((PAIR)(sin(z.y), cos(z.y)), z.x).yx;
}

static PAIR lz_complex_cosh_PAIR(PAIR z)
{
    if (z.y == 0.0)
        return (PAIR)(cosh(z.x), copysign(0.0, z.x) * z.y);
    if (!isfinite(z.y))
        return (PAIR)(isinf(z.x) ? INFINITY : NAN, z.x == 0.0 ? 0.0 : NAN);
    return lz_hyperbolic_scale_PAIR((PAIR)(cos(z.y), sin(z.y)), z.x);
}

static PAIR lz_complex_tanh_PAIR(PAIR z)
{
    if (z.y == 0.0)
        return (PAIR)(tanh(z.x), z.y);
    if (!isfinite(z.y))
        return isinf(z.x) ? copysign((PAIR)(1.0, 0.0), z) : (PAIR)(z.x == 0.0 ? z.x : NAN, NAN);
    ELEMENT sine = sin(z.y), cosine = cos(z.y);
    if (fabs(z.x) > 22.0)
        return (PAIR)(copysign(1.0, z.x), 4.0 * sine * cosine * exp(-2.0 * fabs(z.x)));
    ELEMENT rise = sinh(z.x);
    return (PAIR)(rise * cosh(z.x), sine * cosine) / (rise * rise + cosine * cosine);
}

static PAIR lz_complex_sin_PAIR(PAIR z)
{
    return lz_complex_sinh_PAIR(z.yx).yx;
}

static PAIR lz_complex_cos_PAIR(PAIR z)
{
    return lz_complex_cosh_PAIR((PAIR)(-z.y, z.x));
}

static PAIR lz_complex_tan_PAIR(PAIR z)
{
    return lz_complex_tanh_PAIR(z.yx).yx;
}

/* The inverse functions are Kahan's products of square roots ("Branch cuts for complex elementary
 * functions", 1987). Far from the origin, where those overflow, 1 is negligible beside z. */
static PAIR lz_complex_asin_PAIR(PAIR z)
{
    if (fmax(fabs(z.x), fabs(z.y)) > 1.0 / REAL_EPSILON) {
        ELEMENT size = lz_complex_log_PAIR(z).x + 0.6931471805599453;
        return (PAIR)(atan2(z.x, fabs(z.y)), copysign(size, z.y));
    }
    PAIR below = lz_complex_sqrt_PAIR((PAIR)(1.0 - z.x, -z.y));
    PAIR above = lz_complex_sqrt_PAIR((PAIR)(1.0 + z.x, z.y));
    ELEMENT re = z.x == 0.0 ? z.x : atan2(z.x, below.x * above.x - below.y * above.y);
    return (PAIR)(re, asinh(below.x * above.y - below.y * above.x));
}

static PAIR lz_complex_acos_PAIR(PAIR z)
{
    if (fmax(fabs(z.x), fabs(z.y)) > 1.0 / REAL_EPSILON) {
        ELEMENT size = lz_complex_log_PAIR(z).x + 0.6931471805599453;
        return (PAIR)(atan2(fabs(z.y), z.x), -copysign(size, z.y));
    }
    PAIR below = lz_complex_sqrt_PAIR((PAIR)(1.0 - z.x, -z.y));
    PAIR above = lz_complex_sqrt_PAIR((PAIR)(1.0 + z.x, z.y));
    ELEMENT re = z.x == 0.0 ? 1.5707963267948966 : 2.0 * atan2(below.x, above.x);
    return (PAIR)(re, asinh(above.x * below.y - above.y * below.x));
}

static PAIR lz_complex_asinh_PAIR(PAIR z)
{
    return lz_complex_asin_PAIR(z.yx).yx;
}

static PAIR lz_complex_acosh_PAIR(PAIR z)
{
    PAIR w = lz_complex_acos_PAIR(z);
    return (PAIR)(fabs(w.y), copysign(w.x, z.y));
}

static PAIR lz_complex_atanh_PAIR(PAIR z)
{
    ELEMENT x = fabs(z.x), y = fabs(z.y);
    if (fmax(x, y) > 1.0 / REAL_EPSILON) {
        ELEMENT half_size = hypot(0.5 * x, 0.5 * y);
        ELEMENT re = isinf(half_size) ? 0.0 : 0.25 * (x / half_size) / half_size;
        return copysign((PAIR)(re, isnan(y) || isnan(re) ? NAN : 1.5707963267948966), z);
    }
    ELEMENT re = x == 0.0 ? 0.0 : 0.25 * log1p(4.0 * x / ((1.0 - x) * (1.0 - x) + y * y));
    if (x == 1.0 && y < REAL_EPSILON) /* where y * y may underflow */
        re = 0.5 * (0.6931471805599453 - log(y));
    return copysign((PAIR)(re, 0.5 * atan2(2.0 * y, (1.0 - x) * (1.0 + x) - y * y)), z);
}

static PAIR lz_complex_atan_PAIR(PAIR z)
{
    return lz_complex_atanh_PAIR(z.yx).yx;
}
