/* Stand-ins for built-ins on float, in the CPU kernel form: see codegen/spell_template.h.
 *
 * A CPU driver's vector built-ins are calls, several times slower than memory. These inline, and
 * choose between cases lane by lane without branching, so a lane's result never depends on its
 * neighbours or on the width. They rely on sums not being reassociated. Each polynomial is a
 * minimax fit on the range given, with its coefficients rounded to float one at a time and the rest
 * fitted again. */

/* Adding 2^23 leaves no bits for a fraction. */
static INLINE TYPE lz_rint_TYPE(TYPE x)
{
#if defined(__SSE4_1__) && __clang_major__ >= 14
    return __builtin_elementwise_roundeven(x);
#else
    return fabs(x) < 0x1.0p23 ? copysign((fabs(x) + 0x1.0p23) - 0x1.0p23, x) : x;
#endif
}

static INLINE TYPE lz_floor_TYPE(TYPE x)
{
#if defined(__SSE4_1__) && __clang_major__ >= 14
    return __builtin_elementwise_floor(x);
#else
    return floor(x);
#endif
}

static INLINE TYPE lz_ceil_TYPE(TYPE x)
{
#if defined(__SSE4_1__) && __clang_major__ >= 14
    return __builtin_elementwise_ceil(x);
#else
    return ceil(x);
#endif
}

static INLINE TYPE lz_trunc_TYPE(TYPE x)
{
#if defined(__SSE4_1__) && __clang_major__ >= 14
    return __builtin_elementwise_trunc(x);
#else
    return trunc(x);
#endif
}

static INLINE SIGNED lz_saturate_TYPE(TYPE x)
{
    SIGNED whole = convert_SIGNED(lz_clamp_TYPE(lz_nan_to_zero_TYPE(x), -0x1.0p31, 0x1.fffffep30));
    return x >= 0x1.0p31 ? (SIGNED)INT_MAX : whole;
}

/* The whole number nearest x * factor, which is below 2^22, both as a float and as an integer. */
static INLINE TYPE lz_nearest_TYPE(TYPE x, ELEMENT factor, SIGNED *integer)
{
    TYPE shifted = fma(x, (TYPE)factor, (TYPE)0x1.8p23);
    *integer = as_SIGNED(as_UNSIGNED(shifted) - 0x4b400000U);
    return shifted - 0x1.8p23;
}

static INLINE TYPE lz_power_of_two_TYPE(SIGNED exponent)
{
    return as_TYPE(as_UNSIGNED(exponent + 127) << 23);
}

/* exp(r) - 1 for |r| <= log(2) / 2. */
static INLINE TYPE lz_expm1_near_TYPE(TYPE r)
{
    TYPE p = fma((TYPE)0.0013870725, r, (TYPE)0.008366277);
    p = fma(p, r, (TYPE)0.041667435);
    p = fma(p, r, (TYPE)0.16666546);
    p = fma(p, r, (TYPE)0.49999997);
    return fma(p, r * r, r);
}

/* exp(x + tail) * 2^shift, where the tail is tiny and the shift is 0 or -1. */
static INLINE TYPE lz_exp_extended_TYPE(TYPE x, TYPE tail, int shift)
{
    /* Lanes that would underflow take no part: arithmetic that underflows is slow. */
    MASK vanishes = x < -104.0;
    x = vanishes ? (TYPE)0 : x > 90.0 ? (TYPE)90 : x;
    SIGNED exponent;
    TYPE n = lz_nearest_TYPE(x, 1.442695, &exponent);
    TYPE r = fma(n, (TYPE)0x1.05c61p-29, fma(n, (TYPE)-0x1.62e43p-1, x)) + tail;
    SIGNED first = exponent >> 1; /* two factors, because 2^n itself may be out of range */
    TYPE scale = lz_power_of_two_TYPE(first + shift);
    TYPE y = fma(lz_expm1_near_TYPE(r), scale, scale) * lz_power_of_two_TYPE(exponent - first);
    return vanishes ? (TYPE)0 : y;
}

static INLINE TYPE lz_exp_TYPE(TYPE x)
{
    return lz_exp_extended_TYPE(x, (TYPE)-0.0, 0); /* adding -0 compiles to nothing */
}

/* (exp(x) - 1) / 2 for x from -20 to 89. Halving it keeps the scale finite. */
static INLINE TYPE lz_halved_expm1_TYPE(TYPE x)
{
    SIGNED exponent;
    TYPE n = lz_nearest_TYPE(x, 1.442695, &exponent);
    TYPE r = fma(n, (TYPE)0x1.05c61p-29, fma(n, (TYPE)-0x1.62e43p-1, x));
    TYPE scale = lz_power_of_two_TYPE(exponent - 1);
    return fma(lz_expm1_near_TYPE(r), scale, scale - 0.5);
}

static INLINE TYPE lz_expm1_TYPE(TYPE x)
{
    TYPE halved = lz_halved_expm1_TYPE(x < -20.0 ? (TYPE)-20 : x > 89.0 ? (TYPE)89 : x);
    return fabs(x) < 0x1.0p-25 ? x : 2.0 * halved;
}

static INLINE TYPE lz_tanh_TYPE(TYPE x)
{
    TYPE size = fabs(x);
    TYPE halved = lz_halved_expm1_TYPE(size > 10.0 ? (TYPE)20 : 2.0 * size);
    return copysign(halved / (halved + 1.0), x);
}

static INLINE TYPE lz_cosh_TYPE(TYPE x)
{
    TYPE halved = lz_exp_extended_TYPE(fabs(x), (TYPE)-0.0, -1);
    return halved + 0.25 / halved;
}

/* The polynomial serves |x| < 1. */
static INLINE TYPE lz_sinh_TYPE(TYPE x)
{
    TYPE size = fabs(x), square = x * x;
    TYPE halved = lz_exp_extended_TYPE(size, (TYPE)-0.0, -1);
    TYPE p = fma((TYPE)0.00020373079, square, (TYPE)0.0083302725);
    p = fma(p, square, (TYPE)0.16666716);
    return copysign(size < 1.0 ? fma(p * square, size, size) : halved - 0.25 / halved, x);
}

/* Writes a positive x as (1 + f) * 2^exponent, with 1 + f from sqrt(1/2) to sqrt(2); gives f. */
static INLINE TYPE lz_log_split_TYPE(TYPE x, TYPE *exponent)
{
    MASK subnormal = x < FLT_MIN;
    UNSIGNED offset = as_UNSIGNED(subnormal ? x * 0x1.0p23 : x) - 0x3f3504f3U;
    *exponent = convert_TYPE(as_SIGNED(offset) >> 23) - (subnormal ? (TYPE)23 : (TYPE)0);
    return as_TYPE((offset & 0x007fffffU) + 0x3f3504f3U) - 1.0;
}

/* log(1 + f) for the f of a split. */
static INLINE TYPE lz_log1p_near_TYPE(TYPE f)
{
    TYPE p = fma((TYPE)-0.0762317, f, (TYPE)0.12914729);
    p = fma(p, f, (TYPE)-0.132475);
    p = fma(p, f, (TYPE)0.14180596);
    p = fma(p, f, (TYPE)-0.1660843);
    p = fma(p, f, (TYPE)0.20002013);
    p = fma(p, f, (TYPE)-0.2500161);
    p = fma(p, f, (TYPE)0.33333325);
    p = fma(p, f, (TYPE)-0.49999988);
    return fma(p * f, f, f);
}

/* y if x is positive and finite, and otherwise the logarithm of x. */
static INLINE TYPE lz_log_edges_TYPE(TYPE x, TYPE y)
{
    return x > 0.0 ? (x < INFINITY ? y : x) : x == 0.0 ? (TYPE)(-INFINITY) : (TYPE)NAN;
}

static INLINE TYPE lz_log_TYPE(TYPE x)
{
    TYPE exponent;
    TYPE near = lz_log1p_near_TYPE(lz_log_split_TYPE(x, &exponent));
    return lz_log_edges_TYPE(x, fma(exponent, (TYPE)0x1.62e43p-1, near));
}

static INLINE TYPE lz_log2_TYPE(TYPE x)
{
    TYPE exponent;
    TYPE near = lz_log1p_near_TYPE(lz_log_split_TYPE(x, &exponent));
    return lz_log_edges_TYPE(x, fma(near, (TYPE)1.442695, exponent));
}

/* The second term restores what rounding 1 + x lost. */
static INLINE TYPE lz_log1p_TYPE(TYPE x)
{
    TYPE sum = 1.0 + x, exponent;
    TYPE near = lz_log1p_near_TYPE(lz_log_split_TYPE(sum, &exponent));
    TYPE y = fma(exponent, (TYPE)0x1.62e43p-1, near + (x - (sum - 1.0)) / sum);
    return x == 0.0 ? x : lz_log_edges_TYPE(sum, y);
}

static INLINE TYPE lz_atanh_TYPE(TYPE x)
{
    TYPE size = fabs(x);
    return copysign(0.5 * lz_log1p_TYPE(2.0 * size / (1.0 - size)), x);
}

/* The exponential magnifies an error in the logarithm up to 104 times, so that is carried as a sum
 * of two floats. It is 2 atanh(s), where s = f / (2 + f). */
static INLINE TYPE lz_pow_TYPE(TYPE x, TYPE y)
{
    TYPE size = fabs(x), exponent;
    TYPE f = lz_log_split_TYPE(size, &exponent);
    TYPE inverse = 1.0 / (2.0 + f), s = f * inverse, square = s * s;
    TYPE s_tail = fma(-s, f, fma(s, (TYPE)-2, f)) * inverse;
    TYPE p = fma((TYPE)0.29870942, square, (TYPE)0.3997758);
    p = fma(p, square, (TYPE)0.66666776);
    TYPE rest = fma(p * s, square, 2.0 * fma(s_tail, square, s_tail));
    TYPE whole = exponent * 0.693145751953125, head = whole + 2.0 * s;
    rest = fma(exponent, (TYPE)1.4286068e-06, rest) + ((whole - head) + 2.0 * s);
    TYPE logarithm = head + rest, tail = (head - logarithm) + rest;

    TYPE product = y == 0.0 || size == 1.0 ? (TYPE)0 : y * lz_log_edges_TYPE(size, logarithm);
    tail = fma(y, tail, fma(y, logarithm, -product));
    tail = fabs(tail) < 0x1.0p-12 ? tail : (TYPE)0;
    return lz_pow_signed_TYPE(x, y, lz_exp_extended_TYPE(product, tail, 0));
}

/* sin(x + quarters * pi / 2) for |x| <= 2^17. The polynomials serve |r| <= pi / 4. */
static INLINE TYPE lz_sin_turned_TYPE(TYPE x, int quarters)
{
    SIGNED quadrant;
    TYPE n = lz_nearest_TYPE(x, 0.63661975, &quadrant);
    TYPE r = fma(n, (TYPE)-0x1.921fb6p+0, x);
    r = fma(n, (TYPE)0x1.ee59dap-50, fma(n, (TYPE)0x1.777a5cp-25, r));
    TYPE square = r * r;
    TYPE odd = fma((TYPE)-0.00019507846, square, (TYPE)0.008332106);
    odd = fma(odd, square, (TYPE)-0.16666654);
    TYPE even = fma((TYPE)2.4431201e-05, square, (TYPE)-0.0013887304);
    even = fma(even, square, (TYPE)0.041666646);
    even = fma(even, square, (TYPE)-0.5);
    quadrant += quarters;
    TYPE y = (quadrant & 1) != 0 ? fma(even, square, (TYPE)1) : fma(odd * square, r, r);
    return as_TYPE(as_UNSIGNED(y) ^ (as_UNSIGNED(quadrant & 2) << 30));
}

static __attribute__((noinline)) ELEMENT lz_far_sin_ELEMENT(ELEMENT x)
{
    return sin(x);
}

static __attribute__((noinline)) ELEMENT lz_far_cos_ELEMENT(ELEMENT x)
{
    return cos(x);
}

static INLINE TYPE lz_sin_TYPE(TYPE x)
{
    TYPE y = x == 0.0 ? x : lz_sin_turned_TYPE(x, 0);
    MASK far = fabs(x) > 0x1.0p17;
    if (ANY(far))
        y = far ? lz_far_sin_TYPE(x) : y;
    return y;
}

static INLINE TYPE lz_cos_TYPE(TYPE x)
{
    TYPE y = lz_sin_turned_TYPE(x, 1);
    MASK far = fabs(x) > 0x1.0p17;
    if (ANY(far))
        y = far ? lz_far_cos_TYPE(x) : y;
    return y;
}

static __attribute__((noinline)) ELEMENT lz_far_tan_ELEMENT(ELEMENT x)
{
    return tan(x);
}

static INLINE TYPE lz_tan_TYPE(TYPE x)
{
    TYPE y = x == 0.0 ? x : lz_sin_turned_TYPE(x, 0) / lz_sin_turned_TYPE(x, 1);
    MASK far = fabs(x) > 0x1.0p17;
    if (ANY(far))
        y = far ? lz_far_tan_TYPE(x) : y;
    return y;
}

/* asin(size) up to 1/2, and beyond that acos(size) / 2, which is the asin of a number below 1/2. */
static INLINE TYPE lz_asin_folded_TYPE(TYPE size)
{
    MASK outer = size > 0.5;
    TYPE square = outer ? 0.5 - 0.5 * size : size * size;
    TYPE root = outer ? sqrt(square) : size;
    TYPE p = fma((TYPE)0.042158306, square, (TYPE)0.024184778);
    p = fma(p, square, (TYPE)0.04546915);
    p = fma(p, square, (TYPE)0.074953094);
    p = fma(p, square, (TYPE)0.16666752);
    return fma(p * square, root, root);
}

static INLINE TYPE lz_asin_TYPE(TYPE x)
{
    TYPE angle = lz_asin_folded_TYPE(fabs(x));
    return copysign(fabs(x) > 0.5 ? 1.5707964 - 2.0 * angle : angle, x);
}

static INLINE TYPE lz_acos_TYPE(TYPE x)
{
    TYPE angle = lz_asin_folded_TYPE(fabs(x));
    TYPE outer = x > 0.0 ? 2.0 * angle : 3.1415927 - 2.0 * angle;
    return fabs(x) > 0.5 ? outer : 1.5707964 - copysign(angle, x);
}

/* The polynomial serves slopes from 0 to 1. */
static INLINE TYPE lz_atan2_TYPE(TYPE y, TYPE x)
{
    TYPE rise = fabs(y), run = fabs(x);
    MASK steep = rise > run;
    TYPE slope = (steep ? run : rise) / (steep ? rise : run);
    slope = rise == run ? (run == 0.0 ? run : (TYPE)1) : slope;
    TYPE square = slope * slope;
    TYPE p = fma((TYPE)0.0029203598, square, (TYPE)-0.01636652);
    p = fma(p, square, (TYPE)0.043209426);
    p = fma(p, square, (TYPE)-0.075519934);
    p = fma(p, square, (TYPE)0.10665893);
    p = fma(p, square, (TYPE)-0.14211024);
    p = fma(p, square, (TYPE)0.19993769);
    p = fma(p, square, (TYPE)-0.33333153);
    TYPE angle = fma(p * square, slope, slope);
    angle = steep ? 1.5707964 - angle : angle;
    return copysign(as_SIGNED(x) < 0 ? 3.1415927 - angle : angle, y);
}

static INLINE TYPE lz_atan_TYPE(TYPE x)
{
    return lz_atan2_TYPE(x, (TYPE)1);
}

static INLINE TYPE lz_hypot_TYPE(TYPE x, TYPE y)
{
    TYPE sum = fabs(x) + fabs(y);
    MASK large = sum > 0x1.0p50, small = sum < 0x1.0p-50;
    TYPE scale = large ? (TYPE)0x1.0p-90 : small ? (TYPE)0x1.0p90 : (TYPE)1;
    TYPE back = large ? (TYPE)0x1.0p90 : small ? (TYPE)0x1.0p-90 : (TYPE)1;
    TYPE a = x * scale, b = y * scale;
    TYPE length = sqrt(fma(a, a, b * b)) * back;
    return fabs(x) == INFINITY || fabs(y) == INFINITY ? (TYPE)INFINITY : length;
}

/* One polynomial is erf(x) / x - 1 for |x| < 1, and the other log(erfc(x)) from there to 4. */
static INLINE TYPE lz_erf_TYPE(TYPE x)
{
    TYPE size = fabs(x) > 4.0 ? (TYPE)4 : fabs(x), square = size * size, past = size - 1.0;
    TYPE near = fma((TYPE)7.806903e-05, square, (TYPE)-0.0007997853);
    near = fma(near, square, (TYPE)0.005187162);
    near = fma(near, square, (TYPE)-0.026853347);
    near = fma(near, square, (TYPE)0.11283579);
    near = fma(near, square, (TYPE)-0.37612626);
    near = fma(near, square, (TYPE)0.12837917);
    TYPE far = fma((TYPE)8.992557e-05, past, (TYPE)-0.0014806809);
    far = fma(far, past, (TYPE)0.009452441);
    far = fma(far, past, (TYPE)-0.041262165);
    far = fma(far, past, (TYPE)-0.8431724);
    far = fma(far, past, (TYPE)-2.6389627);
    far = fma(far, past, (TYPE)-1.8496056);
    SIGNED exponent;
    TYPE n = lz_nearest_TYPE(far, 1.442695, &exponent);
    TYPE scale = lz_power_of_two_TYPE(exponent);
    TYPE outer = fma(lz_expm1_near_TYPE(fma(n, (TYPE)-0x1.62e43p-1, far)), -scale, 1.0 - scale);
    return copysign(size < 1.0 ? fma(near, size, size) : outer, x);
}

/* (1 + 2x) exp(x^2) erfc(x) stays near 1, and is smooth in x / (x + 2) for x from 0 to 10.1. */
static INLINE TYPE lz_erfc_TYPE(TYPE x)
{
    TYPE size = fabs(x) > 10.25 ? (TYPE)10.25 : fabs(x), square = size * size;
    TYPE t = size / (size + 2.0);
    TYPE p = fma((TYPE)-0.2053533, t, (TYPE)0.6091497);
    p = fma(p, t, (TYPE)-0.42020965);
    p = fma(p, t, (TYPE)-0.08465955);
    p = fma(p, t, (TYPE)-0.44473585);
    p = fma(p, t, (TYPE)0.544009);
    p = fma(p, t, (TYPE)1.6706365);
    p = fma(p, t, (TYPE)-3.2837906);
    p = fma(p, t, (TYPE)1.7432424);
    TYPE decay = lz_exp_extended_TYPE(-square, fma(-size, size, square), 0);
    TYPE y = decay * (fma(p, t, (TYPE)1) / fma(size, (TYPE)2, (TYPE)1));
    return x < 0.0 ? 2.0 - y : y;
}
