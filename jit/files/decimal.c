#include "jit/files/decimal.h"

#include "jit/base/dtype.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* whole * 10^scale. Written without a decimal point, it means the same in every locale. */
typedef struct candidate {
    uint64_t whole;
    int scale;
} candidate;

static candidate candidate_nearest(double value, int count)
{
    char text[48];
    snprintf(text, sizeof text, "%.*e", count - 1, value);
    candidate nearest = {0, 0};
    const char *at = text;
    for (; *at != 'e'; at++)
        if (*at >= '0' && *at <= '9')
            nearest.whole = nearest.whole * 10 + (uint64_t)(*at - '0');
    nearest.scale = (int)strtol(at + 1, NULL, 10) - (count - 1);
    return nearest;
}

static double candidate_value(candidate number, lz_dtype dtype)
{
    char text[48];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", number.whole, number.scale);
    return dtype == LZ_FLOAT32 ? (double)strtof(text, NULL)
                               : float_round(strtod(text, NULL), dtype);
}

/* Floats lie twice as far apart above a power of two as below it, so there a candidate above may
 * read back as the value although a nearer one below does not. */
static candidate candidate_choose(double value, lz_dtype dtype, int count)
{
    candidate nearest = candidate_nearest(value, count);
    candidate above = {nearest.whole + 1, nearest.scale};
    return candidate_value(nearest, dtype) < value && candidate_value(above, dtype) == value
               ? above
               : nearest;
}

static decimal decimal_from(candidate number)
{
    decimal result = {"0", 1, 0};
    if (number.whole == 0)
        return result;
    for (; number.whole % 10 == 0; number.whole /= 10)
        number.scale++;
    result.count = snprintf(result.digits, sizeof result.digits, "%" PRIu64, number.whole);
    result.exponent = number.scale + result.count - 1;
    return result;
}

decimal decimal_rounded(double value, lz_dtype dtype, int count)
{
    return decimal_from(candidate_choose(fabs(value), dtype, count));
}

decimal decimal_shortest(double value, lz_dtype dtype)
{
    for (int count = 1;; count++) {
        candidate number = candidate_choose(fabs(value), dtype, count);
        if (count == DECIMAL_MAX_DIGITS || candidate_value(number, dtype) == fabs(value))
            return decimal_from(number);
    }
}
