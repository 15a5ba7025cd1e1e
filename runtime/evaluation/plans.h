/* Plans remembered by tape, each with its programs, so that a repeated graph only launches. */
#ifndef RUNTIME_EVALUATION_PLANS_H
#define RUNTIME_EVALUATION_PLANS_H

#include "jit/plan/plan.h"
#include "runtime/context.h"

typedef struct ready_plan {
    table_link link; /* its key is a copy of the tape's */
    plan *made;
    uint64_t plan_ns;
    bool complete; /* every step has its program, ready to launch */
    uint32_t references;
} ready_plan;

/* Records the context's tape for the nodes, and returns a reference to its plan with every program
 * ready. NULL if there is nothing to do, or with the call failed. */
ready_plan *plan_prepare(call *c, size_t count, node *const *nodes);

/* The first half of that, which needs no device. */
ready_plan *plan_find(call *c, size_t count, node *const *nodes);

/* Gives each step a program, which may be new or still in the making. */
void plan_request_programs(call *c, ready_plan *ready, bool ahead);

/* Drops programs, and the plans that hold them, down to the context's max_programs. Those of the
 * newest plan stay, as do any that are in use. */
void plans_trim(runtime *cx);

void plan_release(ready_plan *ready);
void plans_free(runtime *cx);

#endif
