/* Operations on masked values (see jit/graph/masked.h) that need no count. One opens its operands,
 * works on dense values as it would on any, and closes the result:
 *
 *     node *x = call_node_or_masked(c, array);
 *     masking m = masking_open(c, 1, &x, cost);
 *     return masking_close(c, &m, node_unary(c, OP_SIN, x));
 *
 * So it also runs on the elements that are not selected, and must not fault on them.
 *
 * That work is wasted, and a mask may select next to nothing. So each mask has an allowance, about
 * what compaction would cost, and its values are compacted when that is spent. It depends on
 * neither the data nor the device, so a recording holds the graphs that any other run would make.
 *
 * In the body of a loop, where nothing can be counted, there is no limit. */
#ifndef JIT_OPS_MASKING_H
#define JIT_OPS_MASKING_H

#include "jit/graph/masked.h"
#include "jit/ops/selection.h"

/* Costs for each dense element, as in the op table. They stand for passes over memory. */
enum {
    MASKED_READ_COST = 8,
    MASKED_WRITE_COST = 8
};

/* That of a reduction. It grows with the rows that the mask picks, since gathering skips a long row
 * whole, and unlike a write it needs no scatter afterwards. */
int masked_reduction_cost(const node *masked);

typedef struct masking {
    node *mask;   /* a NODE_MASK; NULL if the operands are ordinary nodes */
    node *flags;  /* its bools */
    int trailing; /* axes after the picked one */
} masking;

/* Replaces operands that are to broadcast, of which any may be NULL, by dense values. That needs
 * masked ones to have the same mask and picked axis, and the others no extent there. Otherwise it
 * compacts them. */
masking masking_open(call *c, int count, node **operands, int cost);

/* Whether they meet those conditions. */
bool masking_is_possible(int count, node *const *operands);

/* Without a mask, these two give back the node. The second has `other` where it selects nothing. */
node *masking_close(call *c, const masking *m, node *dense);
node *masking_guard(call *c, const masking *m, node *dense, node *other);

/* The flags, lined up to broadcast with dense values. */
node *masking_flags(call *c, const masking *m);

/* For axes of the masked value, one bit for each, those of its dense values. */
unsigned masking_axes(const masking *m, const node *dense, unsigned axes);

/* Whether one mask is all the arrays of the subscripts, and the result may be masked. */
bool selection_is_maskable(const selection *s);

/* What such subscripts read. */
node *selection_read_masked(call *c, const selection *s, node *source);

#endif
