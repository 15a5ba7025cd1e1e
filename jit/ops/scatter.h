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

/* For a NODE_KERNEL, the most elements that it reads of an operand, or for operand -1 writes. Only
 * a scatter's kernels take less than the whole. */
int64_t scatter_elements_touched(const node *kernel, int operand);

/* ---- For recordings, which hold what was asked for and not this device's kernels ---- */

/* An input and the type that it had. The two differ only if the operation cast it, and that cast
 * has been evaluated since: then the input itself is gone. */
typedef struct uncast {
    const node *source;
    lz_dtype dtype;
} uncast;

typedef struct scatter_request {
    uncast base, positions, values;
    int axis;
    bool adds;
} scatter_request;

/* Whether a pending node is the result of a scatter. */
bool scatter_recognise(const node *n, scatter_request *request);

/* node_scatter on any axis of a base with elements. There is one value, or one for each element
 * that the positions pick, in any shape. */
node *node_scatter_as_requested(call *c, node *base, node *positions, node *values, int axis,
                                bool add);

/* The first half of node_nonzero_flat, for a bool mask with elements: the running count at the end
 * of each block, whose length depends on the device, and the last of those. */
bool mask_tally(call *c, node *mask, node **ends, node **total);

/* The second half, once the mask and the ends have been evaluated. */
node *node_set_positions(call *c, node *mask, node *ends, int64_t count);

/* The node that counts the mask, its operand, if this is a result of mask_tally; else NULL. */
const node *tally_recognise(const node *n);

/* Whether a pending node is a result of node_set_positions. The mask is its first operand. */
bool nonzero_recognise(const node *n);

#endif
