/* Scatter and its relatives, for composing other operations. */
#ifndef JIT_OPS_SCATTER_H
#define JIT_OPS_SCATTER_H

#include "jit/graph/build.h"

/* The flat positions, as a 1-D LZ_INT64 array, of the elements that are not zero. It evaluates the
 * mask, which may have any type, and waits for their number. */
node *node_nonzero_flat(call *c, node *mask);

/* `base`, [before, n, after], with `values`, [before, m, after] or 0-d and of the same type,
 * written or added at `positions`, [m], on the middle axis. These are integers that must be in
 * range, as node_check leaves them. Of equal positions the last is written. The base's buffer is
 * reused when nothing else holds it. */
node *node_scatter(call *c, node *base, node *positions, node *values, bool add);

#endif
