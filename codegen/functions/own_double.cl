/* Stand-ins for built-ins on double, under any compiler but NVIDIA's: see codegen/spell_template.h.
 * PoCL's are slow, and overflow too early. */

static INLINE TYPE lz_rint_TYPE(TYPE x)
{
    return fabs(x) < 0x1.0p52 ? copysign((fabs(x) + 0x1.0p52) - 0x1.0p52, x) : x;
}

/* log(x) for a positive, finite x, as the result plus *tail. With x = (1 + f) * 2^exponent and
 * s = f / (2 + f), log(1 + f) is the series 2s + 2s^3/3 + 2s^5/5 + ..., whose first two terms need
 * more than a double's precision. */
static INLINE TYPE lz_log_extended_TYPE(TYPE x, TYPE *tail)
{
    MASK subnormal = x < DBL_MIN;
    UNSIGNED offset = as_UNSIGNED(subnormal ? x * 0x1.0p52 : x) - 0x3fe6a09e667f3bcdUL;
    TYPE exponent = convert_TYPE(as_SIGNED(offset) >> 52) - (subnormal ? (TYPE)52 : (TYPE)0);
    TYPE f = as_TYPE((offset & 0x000fffffffffffffUL) + 0x3fe6a09e667f3bcdUL) - 1.0;
    TYPE inverse = 1.0 / (2.0 + f), s = f * inverse, square = s * s, cube = square * s;
    TYPE s_tail = fma(-s, f, fma(s, (TYPE)-2, f)) * inverse;
    TYPE cube_tail = fma(fma(s, s, -square), s, fma(square, s, -cube));

    TYPE series = (TYPE)(2.0 / 25);
#pragma unroll
    for (int power = 23; power >= 5; power -= 2)
        series = fma(series, square, (TYPE)(2.0 / power));
    TYPE third = fma(cube, (TYPE)(2.0 / 3), (TYPE)0); /* a product that cannot be contracted */
    TYPE rest = fma(cube, (TYPE)(2.0 / 3), -third) + cube * 0x1.5555555555555p-55;
    rest += cube_tail * (2.0 / 3) + 2.0 * s_tail * (1.0 + square) + exponent * 0x1.ef35793c7673p-45;
    rest = fma(series * square, cube, rest);

    TYPE whole = exponent * 0x1.62e42fefa38p-1, first = whole + 2.0 * s, second = first + third;
    rest += ((whole - first) + 2.0 * s) + ((first - second) + third);
    TYPE sum = second + rest;
    *tail = (second - sum) + rest;
    return sum;
}

/* exp(x + tail) * 2^shift, where the tail is tiny and is added before the one rounding that
 * matters. */
static INLINE TYPE lz_exp_extended_TYPE(TYPE x, TYPE tail, int shift)
{
    /* Lanes that would underflow take no part: arithmetic that underflows is slow. */
    MASK vanishes = x < -746.0;
    x = vanishes ? (TYPE)0 : x > 750.0 ? (TYPE)750 : x;
    TYPE n = fma(x, (TYPE)1.4426950408889634, (TYPE)0x1.8p52) - 0x1.8p52;
    TYPE r = fma(n, (TYPE)-0x1.62e42fefa38p-1, x);
    tail = fma(n, (TYPE)-0x1.ef35793c7673p-45, tail);
    TYPE near = r + tail, series = (TYPE)(1.0 / 6227020800);
    ELEMENT factorial = 6227020800;
#pragma unroll
    for (int power = 13; power > 2; power--) {
        factorial /= power;
        series = fma(series, near, (TYPE)(1.0 / factorial));
    }
    TYPE y = 1.0 + (r + fma(series * near, near, tail));

    /* Two factors, because 2^n itself may be out of range. */
    TYPE lower = lz_rint_TYPE(0.5 * n);
    y *= as_TYPE(as_UNSIGNED(lower + (0x1.0p52 + 1023 + shift)) << 52);
    y *= as_TYPE(as_UNSIGNED(n - lower + (0x1.0p52 + 1023)) << 52);
    return vanishes ? (TYPE)0 : y;
}

static INLINE TYPE lz_exp_TYPE(TYPE x)
{
    return lz_exp_extended_TYPE(x, (TYPE)0, 0);
}

static INLINE TYPE lz_cosh_TYPE(TYPE x)
{
    TYPE halved = lz_exp_extended_TYPE(fabs(x), (TYPE)0, -1);
    return halved + 0.25 / halved;
}

/* Taylor's series serves |x| < 1. */
static INLINE TYPE lz_sinh_TYPE(TYPE x)
{
    TYPE size = fabs(x), square = x * x, series = (TYPE)0;
    ELEMENT factorial = 121645100408832000.0;
#pragma unroll
    for (int power = 19; power > 1; power -= 2) {
        series = fma(series, square, (TYPE)(1.0 / factorial));
        factorial /= power * (power - 1);
    }
    TYPE halved = lz_exp_extended_TYPE(size, (TYPE)0, -1);
    return copysign(size < 1.0 ? fma(series * square, size, size) : halved - 0.25 / halved, x);
}

static INLINE TYPE lz_pow_TYPE(TYPE x, TYPE y)
{
    TYPE size = fabs(x), tail;
    TYPE logarithm = lz_log_extended_TYPE(size, &tail);
    logarithm = size == 0.0 ? (TYPE)(-INFINITY) : size < INFINITY ? logarithm : size;
    TYPE product = y == 0.0 || size == 1.0 ? (TYPE)0 : y * logarithm;
    tail = fma(y, tail, fma(y, logarithm, -product));
    tail = fabs(tail) < 0x1.0p-30 ? tail : (TYPE)0;
    return lz_pow_signed_TYPE(x, y, lz_exp_extended_TYPE(product, tail, 0));
}
