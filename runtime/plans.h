/* Plans remembered by tape, each with its programs, so that a repeated graph only launches. */
#ifndef RUNTIME_PLANS_H
#define RUNTIME_PLANS_H

#include "jit/plan/plan.h"
#include "runtime/context.h"

typedef struct ready_plan {
    table_link link; /* its key is a copy of the tape's */
    plan *made;
    size_t ready_steps; /* the first so many have their programs */
    uint32_t references;
} ready_plan;

/* Records the context's tape for the nodes, and returns a reference to its plan with every program
 * ready. NULL if there is nothing to do, or with the call failed. */
ready_plan *plan_prepare(call *c, size_t count, node *const *nodes);

void plan_release(ready_plan *ready);
void plans_free(runtime *cx);

#endif
