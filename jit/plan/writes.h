/* What the survey decides about chains of updates, from the function alone. */
#ifndef JIT_PLAN_WRITES_H
#define JIT_PLAN_WRITES_H

#include "jit/ir/function.h"
#include "jit/ir/target.h"

enum {
    FUSED_UPDATES = 8,           /* in a row that fuse, whatever they cost */
    MOST_FUSED_UPDATES = 32,     /* and if they cost little */
    SMALL_RUN_ELEMENTS = 1 << 21 /* for all its updates, when each element computes them all */
};

/* Of one update. A run is the updates from one array to the next sweep, which is a large update of
 * an array that is also read. A join is updates in a row that write every element once, as stack
 * and concatenate do; each writes one piece. */
typedef struct write_facts {
    uint32_t next; /* the position of the first update of its result, or 0 */
    bool border;   /* its region is a thin layer at one end of an axis */
    bool fuses;    /* its whole run suits one kernel */
    bool copies;   /* and that costs less than the run's launches would in place */
    bool joined;   /* it is part of a join that suits one kernel */
    bool ends_join;
    uint8_t pieces; /* of the join that it ends, if they are equal */
} write_facts;

/* By position, given the consumers of each. NULL when memory runs out. */
write_facts *writes_review(const ir_function *f, const uint32_t *consumers,
                           const device_limits *limits);

/* Of an update's region. */
place_range region_span(const ir_instruction *update, int target);

#endif
