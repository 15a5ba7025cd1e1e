/* Scatter and its relatives, for composing other operations. */
#ifndef JIT_OPS_SCATTER_H
#define JIT_OPS_SCATTER_H

#include "jit/graph/build.h"

/* The flat positions, as a 1-D LZ_INT64 array, of the elements that are not zero. It evaluates the
 * mask, which may have any type, and waits for their number. */
node *node_nonzero_flat(call *c, node *mask);

/* The type in which values are added to a base. As in NumPy's add.at, each sum is made in the type
 * that the two promote to, and then converted to the base's. */
lz_dtype addend_dtype(const call *c, lz_dtype base, lz_dtype given);
node *node_of_addend(call *c, lz_operand values, lz_dtype base);

/* `base`, [before, n, after], with `values`, [before, m, after] or 0-d and of the same type or of
 * addend_dtype, written or added at `positions`, [m], on the middle axis. These are integers or
 * bools, and must be in range, as node_check leaves them. Of equal positions the last is written.
 * The base's buffer is reused when nothing else holds it. */
node *node_scatter(call *c, node *base, node *positions, node *values, bool add);

/* Exactly one IR_SCATTER, on any axis. */
node *node_scatter_on(call *c, node *base, node *positions, node *values, int axis, bool add);

/* The first half of node_nonzero_flat, for a bool mask with elements: the running count at the end
 * of each block, and the last one or few of those. */
bool mask_tally(call *c, node *mask, node **ends, node **tail);

/* Reads the total off the tail. A context that only plans leaves it as it is. */
bool tally_read(call *c, node *tail, int64_t *total);

/* The second half, once the mask and the ends have been evaluated. */
node *node_set_positions(call *c, node *mask, node *ends, int64_t count);

#endif
