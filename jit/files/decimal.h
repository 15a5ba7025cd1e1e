/* The decimal digits of floating-point numbers, whatever the locale.
 *
 * printf has no format for the fewest digits, so they are found by trying it and strtod.
 *
 * A value is a double that holds a float16, float32 or float64 exactly; `width` is that type's size
 * in bytes. Signs are ignored, and values must be finite. */
#ifndef JIT_FILES_DECIMAL_H
#define JIT_FILES_DECIMAL_H

#include <stddef.h>

#define DECIMAL_MAX_DIGITS 17

/* digits[0].digits[1]digits[2]... times ten to the exponent, without trailing zeros. Zero is "0".
 */
typedef struct decimal {
    char digits[DECIMAL_MAX_DIGITS + 1];
    int count, exponent;
} decimal;

/* The fewest digits that read back as the same value of the type. */
decimal decimal_shortest(double value, size_t width);

/* The value to `count` significant digits, from 1 to DECIMAL_MAX_DIGITS: the nearest such number,
 * unless only its neighbour reads back as the value. */
decimal decimal_rounded(double value, size_t width, int count);

#endif
