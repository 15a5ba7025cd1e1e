/* Plans remembered by capture, each with its programs, so that a repeated graph only launches. */
#ifndef RUNTIME_CACHING_PLANS_H
#define RUNTIME_CACHING_PLANS_H

#include "jit/plan/plan.h"
#include "runtime/context/context.h"

typedef struct ready_plan {
    table_link link; /* its key is a copy of the capture's */
    plan *made;
    struct cache_entry *tuning; /* that it follows, or NULL */
    uint64_t plan_ns;
    bool complete;  /* every step has its program, ready to launch */
    bool is_sought; /* see runtime/evaluation/stand_in.h */
    struct ready_plan *stand_in;
    uint32_t references;
} ready_plan;

/* A reference to the plan for the context's capture, made now if none is remembered; or NULL, with
 * the call failed. It needs no device. */
ready_plan *plan_for_capture(call *c);

/* The same, after recording the capture. NULL too if there is nothing to do. */
ready_plan *plan_find(call *c, size_t count, node *const *nodes);

/* Gives each step a program, which may be deferred or still in the making. */
void plan_request_programs(call *c, ready_plan *ready, bool ahead);

/* Drops programs, and the plans that hold them, down to the context's max_programs. Those of the
 * newest plan stay, as do any that are in use. */
void plans_trim(runtime *cx);

void plan_release(ready_plan *ready);
void plans_free(runtime *cx);

#endif
