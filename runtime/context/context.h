/* A context: a graph, and the device that evaluates it. The graph's lock guards all of it. */
#ifndef RUNTIME_CONTEXT_CONTEXT_H
#define RUNTIME_CONTEXT_CONTEXT_H

#include "jit/base/table.h"
#include "jit/graph/capture.h"
#include "jit/graph/graph.h"
#include "runtime/context/state.h"
#include "runtime/devices/device.h"
#include "runtime/system/process.h"

enum {
    COUNTER_COUNT = LZ_INTERPRETER_BUILDS + 1
};

struct runtime {
    graph graph;               /* first, so that a graph leads to its context */
    lz_options options;        /* resolved: see options.h */
    bool frozen;               /* nothing may be built, loaded or allocated */
    plan_observer *observer;   /* of a context that only plans; or NULL */
    struct profiler *profiler; /* NULL unless it profiles */
    struct recorder *recorder; /* NULL unless it records */
    device device;
    cl_context opencl;
    cl_command_queue queue; /* in order; NULL if the context has no device */
    queue_watch watch;
    uint64_t counters[COUNTER_COUNT];

    buffer_pool pool;
    loan_table loans;
    read_table reads;
    struct interval *pinned;
    fault_table faults;
    exchange_buffer exchange;
    LIST(sent_table) tables;
    interpreter_state interpreter;
    struct cache_levels *levels;
    struct worker_pool *workers;
    struct crew *crew;           /* NULL if it has no builders */
    struct assembler *assembler; /* NULL unless the device is NVIDIA's */
    table programs, plans;
    struct program *unsettled; /* asked for, and not yet known to be made */
    error *precompile_failure; /* the first since lz_precompile_wait */
    size_t plan_bytes;

    cl_event pace;      /* of an earlier launch: the host stays a bounded way ahead of the device */
    uint64_t unpaced;   /* launches since then, and more for buffers that the pool has dropped */
    unsigned unflushed; /* launches that the driver may not have sent to the device yet */

    /* Working memory of one evaluation. */
    capture capture;
    LIST(buffer *) slots;
};

static inline runtime *runtime_of(graph *g)
{
    return (runtime *)g;
}

/* Fails the call unless the code is CL_SUCCESS. `doing` completes "the driver failed to". */
bool call_check_opencl(call *c, cl_int code, const char *doing);

/* Fails the call with the error's status and message, unless it is NULL. Takes the reference. */
void call_fail_for(call *c, error *cause);

/* Fails the call if its context has no device. */
bool call_check_device(call *c);

/* Unlocks the context until its queue, if it has one, has finished. False if that fails
 * the call. */
bool call_await_queue(call *c);

/* The same error, as lz_open reports it; NULL for NULL. Takes the reference. */
error *error_of_opening(error *cause);

#endif
