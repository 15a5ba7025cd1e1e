/* Checks of the axes that a caller names. Each fails the call and returns false, or succeeds. */
#ifndef JIT_OPS_AXES_H
#define JIT_OPS_AXES_H

#include "jit/graph/call.h"
#include "lazuli/axes.h"

/* Lists the axes, all of them if none were listed, by their places from the front. */
bool axes_resolve(call *c, lz_axes *axes, int rank);

/* Likewise, refusing a repeated axis, and sets a bit of *mask for each. */
bool axes_resolve_distinct(call *c, lz_axes *axes, int rank, unsigned *mask);

/* For operations on one axis, or else on the flattened array. Returns the array to work on. */
node *axes_resolve_one(call *c, node *source, lz_axes axes, int *axis);

/* Whether a result may have that many axes. */
bool rank_check(call *c, int rank);

/* Whether it is axis 0 or -1 of a 0-d array, which many of NumPy's functions let pass. */
static inline bool axes_name_scalar(const lz_axes *axes, int rank)
{
    return rank == 0 && axes->listed && axes->count == 1 &&
           (axes->items[0] == 0 || axes->items[0] == -1);
}

#endif
