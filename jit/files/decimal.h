/* The decimal digits of floating-point numbers, whatever the locale.
 *
 * printf has no format for the fewest digits, so they are found by trying it and strtod.
 *
 * A value is a double that holds exactly one of `dtype`, a real float type. Signs
 * are ignored, and values must be finite. */
#ifndef JIT_FILES_DECIMAL_H
#define JIT_FILES_DECIMAL_H

#include "lazuli/types.h"

#define DECIMAL_MAX_DIGITS 17

/* digits[0].digits[1]digits[2]... times ten to the exponent, without trailing zeros. Zero
 * is "0". */
typedef struct decimal {
    char digits[DECIMAL_MAX_DIGITS + 1];
    int count, exponent;
} decimal;

/* The fewest digits that read back as the same value of the type. */
decimal decimal_shortest(double value, lz_dtype dtype);

/* The value to `count` significant digits, from 1 to DECIMAL_MAX_DIGITS: the nearest such number,
 * unless only its neighbour reads back as the value. */
decimal decimal_rounded(double value, lz_dtype dtype, int count);

#endif
