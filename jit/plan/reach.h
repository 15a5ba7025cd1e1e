/* How far one round of a loop reaches: which elements of the state each new element is made from.
 *
 * The *grid* is the shape of the state, less its axes of extent 1. A part of the state may also be
 * *uniform*, with one element for the whole grid; or *spliced*, with further axes along which each
 * round writes one place, as a recurrence does. */
#ifndef JIT_PLAN_REACH_H
#define JIT_PLAN_REACH_H

#include "jit/ir/loops.h"
#include "jit/plan/writes.h"

typedef struct loop_reach {
    lz_shape grid;
    place_range distance[LZ_MAX_RANK]; /* from an element to those that it reads; includes 0 */
    bool wraps[LZ_MAX_RANK];           /* some are that near only round the ends of the axis */
    bool is_pointwise;                 /* every distance is 0 */
    bool has_splices;
    /* For one element and one round, if nothing is stored on the way. */
    int64_t cost;
    int64_t reads;        /* of other elements of the state */
    int64_t shared_bytes; /* of the parts that those are in */
    int64_t state_bytes, input_bytes;
} loop_reach;

/* False unless the body is only elementwise work, views and writes on such a grid; or if memory
 * runs out. */
bool loop_measure_reach(const ir_loop *loop, loop_reach *reach);

/* The axes along which a part of the state is spliced, or 0. */
unsigned state_spliced_axes(const ir_loop *loop, uint32_t state);

#endif
