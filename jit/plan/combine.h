/* The states of reductions and scans, as values of a cluster. */
#ifndef JIT_PLAN_COMBINE_H
#define JIT_PLAN_COMBINE_H

#include "jit/plan/cluster.h"

typedef struct combination {
    combiner how;
    int count; /* of parts: one for each component, except in the samples of COMBINE_MOMENTS */
    lz_dtype types[3];
    value_id parts[3];
} combination;

/* A factor as the state of a scaled product. */
combination combination_of_factor(cluster *d, lz_dtype dtype, value_id factor);

/* The terms combined over the whole of a loop, or of its part if the loop is split. */
combination combination_reduce(cluster *d, int loop, combination terms);

/* The same up to and including each step. */
combination combination_scan(cluster *d, int loop, combination terms);

/* What a scan ends on. In a linked kernel: the total of the earlier parts at a level of
 * their tree. */
combination combination_of_scan(cluster *d, int loop, combination scanned, int level);

/* Component by component, which leaves a scaled product's significand a few bits above 1. */
combination combination_join(cluster *d, combination earlier, combination later);

/* Whether rounding could make a scan step back, or move on a term that changes nothing. */
bool combiner_needs_anchor(combiner how, lz_dtype dtype);

/* One part of a split scan goes from the running total before it to the one after it, which another
 * kernel made in another order. This corrects `joined`, which is the first of those and the part's
 * `own` scan, so that it neither passes the second, `end`, nor misses it once `own` is `total`. */
combination combination_anchor(cluster *d, combination joined, combination own, combination total,
                               combination end);

/* One component, or WHOLE_PRODUCT. */
value_id combination_result(cluster *d, combination state, int component);

#endif
