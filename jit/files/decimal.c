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

static double candidate_value(candidate number, size_t width)
{
    char text[48];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", number.whole, number.scale);
    return width == 4 ? (double)strtof(text, NULL) : float_round(strtod(text, NULL), width);
}

/* Floats lie twice as far apart above a power of two as below it, so there a candidate above may
 * read back as the value although a nearer one below does not. */
static candidate candidate_choose(double value, size_t width, int count)
{
    candidate nearest = candidate_nearest(value, count);
    candidate above = {nearest.whole + 1, nearest.scale};
    return candidate_value(nearest, width) < value && candidate_value(above, width) == value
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

decimal decimal_rounded(double value, size_t width, int count)
{
    return decimal_from(candidate_choose(fabs(value), width, count));
}

decimal decimal_shortest(double value, size_t width)
{
    for (int count = 1;; count++) {
        candidate number = candidate_choose(fabs(value), width, count);
        if (count == DECIMAL_MAX_DIGITS || candidate_value(number, width) == fabs(value))
            return decimal_from(number);
    }
}
