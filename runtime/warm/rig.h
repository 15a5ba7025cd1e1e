/* A rig runs plans of one function on made-up data, to time them and to compare their results. */
#ifndef RUNTIME_WARM_RIG_H
#define RUNTIME_WARM_RIG_H

#include "jit/ir/tuning.h"
#include "runtime/caching/plans.h"

typedef struct rig {
    const ir_function *f;
    lz_math math;
    LIST(ir_argument) arguments;
    error *site; /* of any fault */
} rig;

/* Only Lazuli's own kernels are known to stay in their buffers, and to end, on any data. */
static inline bool rig_suits(const ir_function *f)
{
    return !ir_has(f, IR_LAUNCH) && !ir_has(f, IR_CALL);
}

/* These fail the call when they fail, and do nothing if it has. A rig must be closed either way. */
void rig_open(call *c, rig *r);
void rig_close(runtime *cx, rig *r);

/* A plan without its programs. This needs no open rig. */
ready_plan *rig_plan(call *c, const rig *r, tuning *t);

/* Builds the plan's programs, runs it, and gives a hash of all its results. */
uint64_t rig_check(call *c, const rig *r, ready_plan *ready);

/* The nanoseconds that one run of a checked plan takes, as the mean of so many. */
double rig_time(call *c, const rig *r, const ready_plan *ready, int runs);

#endif
