/* One run of a plan. evaluate.c moves its buffers, and enqueue.c hands its kernels to the driver.
 */
#ifndef RUNTIME_EVALUATION_EVALUATION_H
#define RUNTIME_EVALUATION_EVALUATION_H

#include "runtime/caching/program.h"
#include "runtime/profile/probe.h"

/* Where the value of a node that stays pending is to go. */
typedef struct delivery {
    buffer *wanted; /* the caller's memory; or NULL, for a buffer from the pool */
    buffer *filled; /* a reference, once a kernel has it as its output */
    uint64_t bytes;
} delivery;

typedef struct evaluation {
    call *c;
    runtime *cx;
    const plan *made;
    profiled_plan *profiled; /* NULL unless the context profiles */
    buffer **slots;
    size_t next_result;
    uint64_t bytes; /* in all its slots */
    program *to_save;
    cl_event overdue;      /* a launch that the host has run too far ahead of */
    delivery *destination; /* for one slot; or NULL */
    uint32_t destination_slot;
    /* It must be planned again: another thread got in the way during a foreign call, or the driver
     * refused a size of work-group. */
    bool interrupted;
} evaluation;

/* Queues the step's kernel on the buffers in its slots. False with the call failed, or with the
 * evaluation interrupted. */
bool step_launch(evaluation *e, const plan_step *step);

/* Follows the last step. It waits only after a build, whose binary is complete once it has run, or
 * to keep the queue short. */
void evaluation_finish(evaluation *e);

#endif
