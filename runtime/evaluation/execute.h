/* One run of a plan, which needs no graph: arguments in, launches, and results out to a caller.
 * execute.c moves its buffers, and enqueue.c hands its kernels to the driver. */
#ifndef RUNTIME_EVALUATION_EXECUTE_H
#define RUNTIME_EVALUATION_EXECUTE_H

#include "jit/ir/loops.h"
#include "jit/ir/work_range.h"
#include "runtime/caching/program.h"
#include "runtime/profile/probe.h"

typedef struct execution execution;

/* Whoever runs a plan. Only `take` is required. */
typedef struct plan_caller {
    /* The kernel that fills the buffer has been queued. To keep it, the caller adds a reference.
     * `for_good` is false for a kept value, which could still be computed again. */
    void (*take)(execution *e, const ir_instruction *value, buffer *memory, bool for_good);

    /* Whether a step may write over its base, which has one holder besides the plan. If so, the
     * caller takes the writer's value straight after the step. */
    bool (*gives_up)(execution *e, const plan_step *step);

    /* Runs a foreign call in place of foreign_run. False if the rest of the plan is out of date. */
    bool (*call_foreign)(execution *e, size_t step);
} plan_caller;

/* Where one result is to go, instead of to the caller. */
typedef struct delivery {
    buffer *wanted; /* the user's memory; or NULL, for a buffer from the pool */
    buffer *filled; /* a reference, once a kernel has it as its output */
    uint64_t bytes;
    uint32_t slot;
} delivery;

/* How far a loop has come. */
typedef struct loop_progress {
    int64_t round, rounds; /* the first that its steps now run, and how many */
    int64_t count;
    int32_t phase;                /* of skewed rounds: which of their two launches */
    int64_t last_look, next_look; /* at its condition */
} loop_progress;

struct execution {
    call *c;
    runtime *cx;
    const plan *made;             /* with its programs ready */
    const ir_argument *arguments; /* by source */
    const plan_caller *caller;
    profiled_plan *profiled; /* NULL unless the context profiles */
    delivery *destination;   /* or NULL */

    /* The rest starts as zero. */
    buffer **slots;
    size_t next_result;
    uint64_t bytes; /* in all its slots */
    program *to_save;
    cl_event overdue; /* a launch that the host has run too far ahead of */
    /* It must be planned again: another thread got in the way during a foreign call, or the driver
     * refused a size of work-group. */
    bool interrupted;

    loop_progress *loops; /* by depth */
    int open_loops;
    int64_t rounds;       /* that each step of the innermost runs */
    int64_t known_rounds; /* of those, that a profile can count: a condition may end them early */
    unsigned interrupts;  /* their count when it began */
    uint64_t work;        /* so far, if there is a limit */
};

static inline const ir_argument *execution_argument(const execution *e, uint32_t position)
{
    return &e->arguments[ir_at(e->made->function, position)->source];
}

/* The most rounds that the loop runs. */
static inline int64_t loop_count(const plan *made, const plan_loop *loop,
                                 const ir_argument *arguments)
{
    const ir_instruction *counter = ir_at(made->function, loop->counter);
    int64_t given = counter->operand_count == 0
                        ? counter->as.number
                        : (int64_t)arguments[counter->operands[0]->source].value.words[0];
    return given > 0 ? given : 0;
}

static inline work_range step_range(const plan_step *step)
{
    size_t local = step->description->local_size;
    return step->launch ? work_range_of(launch_work(step->launch, step->description->gpu_form))
                        : (work_range){1, {step->groups * local}, {local}};
}

/* False with the call failed. Otherwise the next two must follow. */
bool execution_begin(execution *e);

/* Queues the steps, up to one that fails the call or is interrupted. */
void execution_run(execution *e);

/* It waits only after a build, whose binary is complete once it has run, or to keep the queue
 * short. */
void execution_finish(execution *e);

/* Gives the caller the value at a position, with what is known against it. */
void execution_deliver(execution *e, uint32_t position, buffer *memory, bool for_good);

/* Gives the caller the results that are ready once so many steps have run. */
void execution_deliver_ready(execution *e, size_t steps_run);

/* Counts a launch as that share of the most that should be queued at once. */
void execution_count_share(execution *e, double share);

/* Between the rounds of a loop: keeps the device busy, and the queue short. */
void execution_pace(execution *e);

/* Queues the step's kernel on the buffers in its slots. False with the call failed, or with the
 * run interrupted. */
bool step_launch(execution *e, const plan_step *step);

#endif
