/* Gives a sum or product of floats one value, though its last bits depend on the order of its terms
 * and each kernel has an order of its own.
 *
 * One that nothing can reach after an evaluation is computed just once, and needs nothing. Any
 * other is kept by the first evaluation that computes it. Where that would cost too much memory or
 * work, it is serial from then on: one work-item takes its terms from first to last, in any kernel.
 */
#ifndef JIT_PLAN_ORDERS_H
#define JIT_PLAN_ORDERS_H

#include "jit/plan/tape.h"

/* Whether it is a reduction or a scan whose result depends on the order of its terms. */
static inline bool node_needs_order(const node *n)
{
    return (n->kind == NODE_REDUCE || n->kind == NODE_SCAN) && dtype_is_inexact(n->dtype) &&
           (n->op == COMBINE_SUM || n->op == COMBINE_PRODUCT || n->op == COMBINE_MOMENTS);
}

/* Marks the items that are kept or serial, and adds them to the key. No node changes until
 * holds_count_pass. False when memory runs out. */
bool orders_choose(tape *t);

#endif
