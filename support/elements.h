/* Elements in the host's memory. */
#ifndef SUPPORT_ELEMENTS_H
#define SUPPORT_ELEMENTS_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* The value of a float16, which C11 has no type for. */
static inline double half_value(uint16_t bits)
{
    int exponent = (bits >> 10) & 31, fraction = bits & 1023;
    double magnitude = exponent == 0   ? ldexp(fraction, -24)
                       : exponent < 31 ? ldexp(1024 + fraction, exponent - 25)
                       : fraction == 0 ? (double)INFINITY
                                       : (double)NAN;
    return bits >> 15 ? -magnitude : magnitude;
}

/* Changes the byte order of `size` bytes of numbers that are `width` bytes wide. */
static inline void numbers_swap(void *numbers, size_t size, size_t width)
{
    unsigned char *bytes = numbers;
    for (size_t first = 0; first < size; first += width) {
        for (size_t low = first, high = first + width - 1; low < high; low++, high--) {
            unsigned char kept = bytes[low];
            bytes[low] = bytes[high];
            bytes[high] = kept;
        }
    }
}

#endif
