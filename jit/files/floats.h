/* Floating-point numbers as NumPy prints them: alone, or aligned with the others of an array.
 * Values and `dtype` are as in decimal.h. */
#ifndef JIT_FILES_FLOATS_H
#define JIT_FILES_FLOATS_H

#include "lazuli/types.h"

/* One number's text. The longest, a complex128, takes 52 characters. */
typedef struct cell {
    char text[64];
    int length;
} cell;

/* Text that does not fit is dropped. */
void cell_print(cell *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Every digit that is needed to tell the value from its neighbours: 0.1, 1.0, 1e+16, (1+2j). */
void float_put_alone(cell *out, double value, lz_dtype dtype);
void complex_put_alone(cell *out, double real, double imaginary, lz_dtype dtype);

/* How the numbers of one array are written, so that their decimal points line up. */
typedef struct float_layout {
    lz_dtype dtype;
    bool always_signed, scientific;
    int before, after; /* characters before the point, and digits after it */
    int exponent_digits;
} float_layout;

float_layout float_layout_for(const double *values, size_t count, lz_dtype dtype,
                              bool always_signed);

/* `suffix` goes between the number and its padding. */
void float_put_aligned(cell *out, const float_layout *layout, double value, const char *suffix);

#endif
