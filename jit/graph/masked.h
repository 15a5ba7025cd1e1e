/* Masked values: what a mask selects, before anything has needed to know how much that is.
 *
 * A NODE_MASKED has *dense* values, with an element for each place of the mask. In its own shape,
 * the mask's axes are one *picked* axis, whose extent of 1 stands for the unknown count. Only
 * handles hold one. The operations of jit/ops/masking.h work on the dense values. For any other,
 * call_node *compacts* it: it waits for the count, and gathers.
 *
 * The values that derive from one x[m] share a NODE_MASK, so they wait only once. */
#ifndef JIT_GRAPH_MASKED_H
#define JIT_GRAPH_MASKED_H

#include "jit/graph/call.h"

/* The operands of a NODE_MASKED. Its operand_count is 0, so nothing takes it for pending work. */
enum {
    MASKED_VALUES, /* dense, or once compacted, the elements themselves */
    MASKED_MASK    /* NULL once compacted */
};

/* The operands of a NODE_MASK. */
enum {
    MASK_FLAGS,
    MASK_POSITIONS /* NULL until they have been counted */
};

/* As call_node and call_begin_on, but they may give a NODE_MASKED, whose type and rank are true. */
node *call_node_or_masked(call *c, lz_array array);
node *call_begin_on_masked(call *c, lz_site site, const char *name, lz_array array);

static inline bool node_is_masked(const node *n)
{
    return n && n->kind == NODE_MASKED;
}

/* A NODE_MASK of bool flags. The function finds what a masked value under it has selected. */
node *node_mask(call *c, node *flags, node *(*gather)(call *c, node *masked));

/* The mask's axes begin at `axis` of the values. */
node *node_masked(call *c, node *values, node *mask, int axis);

/* Its NODE_MASK, or NULL if the count is known, and there is nothing left to put off. */
node *masked_mask(const node *masked);

static inline int masked_axis(const node *masked)
{
    return masked->component;
}

/* The selected elements, as an ordinary node. Any other node is given back as it is. This may
 * evaluate, but adds just its result to what the call holds. */
node *node_compact(call *c, node *n);

/* Compacts the value of a handle, which then stands for the result. */
node *handle_compact(call *c, lz_array array, node *masked);

/* That for every handle outside the body of a loop, as far as it succeeds. */
void handles_compact(const call *c);

/* Whether two bool nodes are sure to be equal: they do the same to the same arrays and numbers. */
bool masks_match(const node *a, const node *b);

/* Whether both are masked, and sure to have the same shape. This cannot fail. */
bool masked_shapes_match(lz_array a, lz_array b);

#endif
