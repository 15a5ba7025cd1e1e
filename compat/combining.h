/* The ways in which reductions and scans combine values, with ArrayFire's types and rules. */
#ifndef COMPAT_COMBINING_H
#define COMPAT_COMBINING_H

#include "compat/frame.h"

/* The first four are af_binary_op's. */
typedef enum combining {
    COMBINE_SUM = AF_BINARY_ADD,
    COMBINE_PRODUCT = AF_BINARY_MUL,
    COMBINE_MIN = AF_BINARY_MIN,
    COMBINE_MAX = AF_BINARY_MAX,
    COMBINE_COUNT,
    COMBINE_ANY,
    COMBINE_ALL
} combining;

/* In place of an axis: all elements, in order. Flattening first would hide a stencil's rows. */
enum {
    EVERY_AXIS = LZ_MAX_RANK
};

/* The values to combine: of the result's type, and with no NaN where that is to be skipped. If
 * `nan` is not NULL, it takes the place of each NaN first. */
lz_array terms_of(frame *f, combining how, lz_array x, const double *nan);

/* The term that changes nothing, as a 0-d array. */
lz_array term_neutral(frame *f, combining how, lz_dtype dtype);

/* Terms combined along an axis, which keeps extent 1. */
lz_array terms_reduce(combining how, lz_array terms, int axis);

/* The position along an axis of the first of the least or greatest terms; of complex ones, by
 * magnitude. */
lz_array terms_locate(combining how, lz_array terms, int axis);

/* The terms at such positions, and how many there are to choose from. */
lz_array terms_pick(lz_array terms, lz_array places, int axis);
int64_t terms_count(lz_array terms, int axis);

/* The running combination of terms along an axis, which starts again wherever `heads` is true. That
 * broadcasts to the terms, and must be true at position 0. */
lz_array terms_scan_runs(frame *f, combining how, lz_array terms, lz_array heads, int axis);

#endif
