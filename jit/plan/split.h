/* How a long reduction or scan is divided into parts that run side by side. */
#ifndef JIT_PLAN_SPLIT_H
#define JIT_PLAN_SPLIT_H

#include <stdbool.h>
#include <stdint.h>

/* The stages of a split scan are separate kernels that must add in one order. So they have a chunk,
 * which fixes their vectors and teams whatever else they compute. */
typedef struct loop_split {
    int64_t parts; /* 0 if the loop is whole */
    int64_t chunk; /* the elements in a part, or 0 for any */
    bool columns;  /* with a chunk: vectors go across the loops, and not along them */
} loop_split;

static inline bool splits_equal(loop_split a, loop_split b)
{
    return a.parts == b.parts && a.chunk == b.chunk && a.columns == b.columns;
}

#endif
