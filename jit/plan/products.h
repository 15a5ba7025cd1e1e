/* Fusion through tiled frames. A *product* is an entry of kind IR_TILED.
 *
 * A cluster that passes through each of a product's elements once can *host* it. The cluster's own
 * work then becomes the frame's epilogue, and each operand gets a space of its own. */
#ifndef JIT_PLAN_PRODUCTS_H
#define JIT_PLAN_PRODUCTS_H

#include "jit/ir/tiled.h"
#include "jit/plan/planner.h"

static inline const tiling *product_tiling(const entry *e)
{
    return e->instruction->as.tiling;
}

/* Whether the entry must be cut from the cluster, for a product's sake. */
bool product_obstacle(const planner *p, cluster *d, const entry *e, const location *place);

/* How many times the cluster would compute each element that it asks for with this demand. */
int64_t demand_repeats(const cluster *d, value_id demanded);

value_id tiled_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place);
value_id hole_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place);

#endif
