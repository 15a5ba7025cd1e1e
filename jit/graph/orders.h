/* Gives a sum or product of floats one value, though its last bits depend on the order of its terms
 * and each kernel has an order of its own.
 *
 * One that nothing can reach after an evaluation is computed just once, and needs nothing. Any
 * other is kept by the first evaluation that computes it. Where that would cost too much memory or
 * work, it is serial from then on: one work-item takes its terms from first to last, in
 * any kernel. */
#ifndef JIT_GRAPH_ORDERS_H
#define JIT_GRAPH_ORDERS_H

#include "jit/graph/capture.h"
#include "jit/ir/order.h"

/* Marks the items that are kept or serial, and adds them to the key. No node changes until
 * holds_count_pass. False when memory runs out. */
bool orders_choose(capture *t);

/* Whether its left side may be weights that a chain would take in an order of its own: exponentials
 * of another contraction, or its rows over their sums. See jit/passes/links.h. */
bool contraction_may_weigh(const node *n);

static inline bool node_needs_order(const node *n)
{
    return NEEDS_ORDER(n) ||
           (n->kind == IR_CONTRACT && dtype_is_inexact(n->dtype) && contraction_may_weigh(n));
}

#endif
