/* What the rest of the runtime tells the profiler. Around an enqueue:
 *
 *     probe p = probe_start(cx);
 *     code = clEnqueueReadBuffer(..., probe_event(&p));
 *     probe_transfer(c, &p, LZ_PROFILE_READ, bytes);
 *
 * Only the last needs the context locked. On a context that does not profile, each is one test. */
#ifndef RUNTIME_PROFILE_PROBE_H
#define RUNTIME_PROFILE_PROBE_H

#include "lazuli/profile.h"
#include "runtime/caching/plans.h"
#include "runtime/system/clock.h"

typedef struct profiler profiler;

/* Makes cx->profiler if the options ask for one. The context has its queue by now. */
error *profiler_open(runtime *cx);

/* Has exit write the profile if the context, which has its token by now, is still open then. */
void profiler_watch_exit(const runtime *cx);

/* Writes the profile, if it has a path. The queue has finished. */
void profiler_close(runtime *cx);

typedef struct probe {
    bool on;
    uint64_t began;                   /* on the host's clock */
    cl_event event;                   /* NULL if the command was not queued */
    uint64_t global_size, local_size; /* of a launch */
    cl_event opening; /* if there is one, the work lies between its end and that of `event` */
    struct program *program; /* of a launch, unless it is a foreign call */
    bool interpreted;        /* the interpreter ran the launch, so its program need not be built */
    bool blocks;             /* the host waits for the transfer */
    bool unpinned;           /* its host memory is neither pinned nor shared with the device */
} probe;

static inline probe probe_start(const runtime *cx)
{
    return cx->profiler ? (probe){.on = true, .began = clock_now()} : (probe){0};
}

static inline cl_event *probe_event(probe *p)
{
    return p->on ? &p->event : NULL;
}

/* For a command whose event the caller needs too. */
static inline void probe_share(probe *p, cl_event event)
{
    if (p->on && event && clRetainEvent(event) == CL_SUCCESS)
        p->event = event;
}

static inline void probe_measure(probe *p, cl_uint dimensions, const size_t *global,
                                 const size_t *local)
{
    p->global_size = p->local_size = 1;
    for (cl_uint i = 0; i < dimensions; i++) {
        p->global_size *= global[i];
        p->local_size *= local[i];
    }
}

/* For work that others queue: a marker before it is the opening, and one after it the event. */
void probe_mark(const runtime *cx, const probe *p, cl_event *marker);

/* This and probe_launch take over the probe's events. */
void probe_transfer(const call *c, const probe *p, lz_profile_kind kind, uint64_t bytes);

/* ---- Evaluations ---- */

/* A plan as one set of lines uses it: plans are shared by all lines that make the same graph. */
typedef struct profiled_plan profiled_plan;

/* A reference to that for the context's capture, before any of it runs; or NULL with the call
 * failed. The probe was started before the plan was looked for. */
profiled_plan *probe_evaluation(call *c, const probe *p, ready_plan *ready);

/* The step's operations count once for each round, and its traffic once if there is any round. */
void probe_launch(runtime *cx, const probe *p, const profiled_plan *profiled, size_t step,
                  int64_t rounds);

/* The node has been settled with a result of the latest evaluation. */
void probe_result(runtime *cx, node *settled);

/* Call once the launches are on their way to the device. */
void probe_collect(runtime *cx);

void profiled_plan_release(profiled_plan *profiled);

#endif
