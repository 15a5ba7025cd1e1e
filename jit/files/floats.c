#include "jit/files/floats.h"

#include "jit/base/dtype.h"
#include "jit/files/decimal.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_DECIMALS 8 /* NumPy's default precision for arrays */
#define LEAST_POSITIONAL 1e-4
#define WIDEST_POSITIONAL_RATIO 1000

static int larger(int a, int b)
{
    return a > b ? a : b;
}

void cell_print(cell *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(out->text + out->length, sizeof out->text - (size_t)out->length, format, arguments);
    va_end(arguments);
    out->length = (int)strlen(out->text);
}

/* The magnitude at which a type turns to scientific notation. */
static double positional_limit(lz_dtype dtype, bool alone)
{
    return dtype_is_short_float(dtype) ? 1e3 : dtype == LZ_FLOAT32 ? 1e6 : alone ? 1e16 : 1e8;
}

static const char *sign_of(double value, bool always_signed)
{
    return signbit(value) && !isnan(value) ? "-" : always_signed ? "+" : "";
}

/* The power of ten that the digit just before the point stands for. */
static int unit_power(const decimal *number, bool scientific)
{
    return scientific ? number->exponent : 0;
}

static int digits_before(const decimal *number, bool scientific)
{
    return larger(number->exponent - unit_power(number, scientific), 0) + 1;
}

static int digits_after(const decimal *number, bool scientific)
{
    return larger(number->count - 1 - number->exponent + unit_power(number, scientific), 0);
}

/* The digits before the point, then `point`, then `after` digits. */
static void digits_put(cell *out, const decimal *number, bool scientific, const char *point,
                       int after)
{
    for (int place = digits_before(number, scientific) - 1; place >= -after; place--) {
        int index = number->exponent - unit_power(number, scientific) - place;
        cell_print(out, "%c%s", index >= 0 && index < number->count ? number->digits[index] : '0',
                   place == 0 ? point : "");
    }
}

/* ---- Alone ---- */

/* `least_after` is 1 for "1.0" and 0 for "1". */
static void shortest_put(cell *out, double value, lz_dtype dtype, bool always_signed,
                         int least_after)
{
    cell_print(out, "%s", sign_of(value, always_signed));
    if (!isfinite(value)) {
        cell_print(out, isnan(value) ? "nan" : "inf");
        return;
    }
    bool scientific = value != 0 && (fabs(value) < LEAST_POSITIONAL ||
                                     fabs(value) >= positional_limit(dtype, true));
    decimal number = decimal_shortest(value, dtype);
    int after = larger(digits_after(&number, scientific), scientific ? 0 : least_after);
    digits_put(out, &number, scientific, after > 0 ? "." : "", after);
    if (scientific)
        cell_print(out, "e%+03d", number.exponent);
}

void float_put_alone(cell *out, double value, lz_dtype dtype)
{
    shortest_put(out, value, dtype, false, 1);
}

void complex_put_alone(cell *out, double real, double imaginary, lz_dtype dtype)
{
    bool has_real = real != 0 || signbit(real);
    if (has_real) {
        cell_print(out, "(");
        shortest_put(out, real, dtype, false, 0);
    }
    shortest_put(out, imaginary, dtype, has_real, 0);
    cell_print(out, has_real ? "j)" : "j");
}

/* ---- Aligned ---- */

static bool range_needs_exponents(const double *values, size_t count, lz_dtype dtype)
{
    double least = HUGE_VAL, most = 0;
    for (size_t i = 0; i < count; i++) {
        if (isfinite(values[i]) && values[i] != 0) {
            least = fmin(least, fabs(values[i]));
            most = fmax(most, fabs(values[i]));
        }
    }
    return most >= positional_limit(dtype, false) || least < float_round(LEAST_POSITIONAL, dtype) ||
           float_round(most / least, dtype) > WIDEST_POSITIONAL_RATIO;
}

/* The shortest digits, rounded if too many of them would follow the point. */
static decimal digits_limited(double value, const float_layout *layout)
{
    decimal number = decimal_shortest(value, layout->dtype);
    int excess = digits_after(&number, layout->scientific) - MOST_DECIMALS;
    return excess > 0 ? decimal_rounded(value, layout->dtype, number.count - excess) : number;
}

/* The characters that follow the point. */
static int layout_tail(const float_layout *layout)
{
    return layout->after + (layout->scientific ? 2 + layout->exponent_digits : 0);
}

float_layout float_layout_for(const double *values, size_t count, lz_dtype dtype,
                              bool always_signed)
{
    float_layout layout = {.dtype = dtype, .always_signed = always_signed, .exponent_digits = 2};
    layout.scientific = range_needs_exponents(values, count, dtype);
    int longest_word = 0;
    for (size_t i = 0; i < count; i++) {
        int sign = (int)strlen(sign_of(values[i], always_signed));
        if (!isfinite(values[i])) {
            longest_word = larger(longest_word, sign + 3);
            continue;
        }
        decimal number = digits_limited(values[i], &layout);
        layout.before = larger(layout.before, sign + digits_before(&number, layout.scientific));
        layout.after = larger(layout.after, digits_after(&number, layout.scientific));
        if (abs(number.exponent) >= 100)
            layout.exponent_digits = 3;
    }
    layout.before = larger(layout.before, longest_word - 1 - layout_tail(&layout));
    return layout;
}

void float_put_aligned(cell *out, const float_layout *layout, double value, const char *suffix)
{
    const char *sign = sign_of(value, layout->always_signed);
    if (!isfinite(value)) {
        cell_print(out, "%*s%s%s", layout->before + 1 + layout_tail(layout) - 3, sign,
                   isnan(value) ? "nan" : "inf", suffix);
        return;
    }
    /* Mantissas are filled out with true digits, and fractions with spaces. */
    bool scientific = layout->scientific;
    decimal number = scientific ? decimal_rounded(value, layout->dtype, layout->after + 1)
                                : digits_limited(value, layout);
    int after = scientific ? layout->after : digits_after(&number, false);
    cell_print(out, "%*s", layout->before - digits_before(&number, scientific), sign);
    digits_put(out, &number, scientific, ".", after);
    if (scientific)
        cell_print(out, "e%+0*d", layout->exponent_digits + 1, number.exponent);
    cell_print(out, "%s%*s", suffix, layout->after - after, "");
}
