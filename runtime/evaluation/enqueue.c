/* Hands a plan's kernels to the driver: their launches, and the queue's pace. */
#include "jit/ir/work_range.h"
#include "runtime/caching/compile.h"
#include "runtime/context/linker.h"
#include "runtime/evaluation/arguments.h"
#include "runtime/evaluation/exchange.h"
#include "runtime/evaluation/execute.h"
#include "runtime/evaluation/groups.h"
#include "runtime/evaluation/interpret.h"
#include "runtime/evaluation/tiers.h"
#include "runtime/memory/pool.h"
#include "runtime/system/division.h"
#include "runtime/system/process.h"

#include <string.h>

enum {
    PACE_LAUNCHES = 512,
    FLUSH_LAUNCHES = 32,
    FLUSH_BYTES = 16 << 20
};

/* Launches the range in slices of whole groups, if it has too many work-items on an axis. The event
 * is the last one's. */
static cl_int range_enqueue(const runtime *cx, cl_kernel entry, const work_range *range,
                            cl_event *event)
{
    size_t offset[3] = {0}, most[3] = {0}, size[3] = {0};
    for (unsigned i = 0; i < range->dimensions; i++)
        most[i] = SLICE_ITEMS - (range->local[i] > 0 ? SLICE_ITEMS % range->local[i] : 0);
    for (bool first = true;; first = false) {
        unsigned open = range->dimensions; /* the first axis that has more to come */
        for (unsigned i = range->dimensions; i-- > 0;) {
            size_t left = range->global[i] - offset[i];
            size[i] = left > SLICE_ITEMS ? most[i] : left;
            open = size[i] < left ? i : open;
        }
        bool last = open == range->dimensions;
        cl_int code = clEnqueueNDRangeKernel(
            cx->queue, entry, range->dimensions, first ? NULL : offset, size,
            range->local[0] > 0 ? range->local : NULL, 0, NULL, last ? event : NULL);
        if (last || code != CL_SUCCESS)
            return code;
        memset(offset, 0, open * sizeof *offset);
        offset[open] += size[open];
    }
}

/* What the driver gets: the step's own kernel, or the interpreter in its place. */
typedef struct dispatch {
    program *launched;
    work_range range;
} dispatch;

static bool dispatch_prepare(execution *e, const plan_step *step, dispatch *d)
{
    *d = (dispatch){step->program, step_range(step)};
    if (tier_interprets(e, step)) {
        d->launched = e->cx->interpreter.machine;
        return interpreter_load(e, step, &d->range);
    }
    cl_int code = arguments_give(e, step, &(argument_sink){.entry = d->launched->entry});
    return call_check_opencl(e->c, code, "set a kernel's arguments");
}

/* PoCL has other code for each local size, and for large grids. */
static bool dispatch_may_compile(const runtime *cx, const dispatch *d)
{
    program *made = d->launched;
    made->varies |= driver_compiles_at_launch(cx) &&
                    (d->range.local[0] == 0 || work_range_exceeds(&d->range, LARGE_GRID - 2));
    return !made->launched || made->varies;
}

static cl_int step_enqueue(const execution *e, const plan_step *step, const dispatch *d,
                           cl_event *launched)
{
    runtime *cx = e->cx;
    probe p = probe_start(cx);
    if (work_range_exceeds(&d->range, SLICE_ITEMS))
        probe_mark(cx, &p, &p.opening);
    cl_int code =
        range_enqueue(cx, d->launched->entry, &d->range, launched ? launched : probe_event(&p));
    if (p.opening && code != CL_SUCCESS)
        clReleaseEvent(p.opening);
    if (p.on && code == CL_SUCCESS) {
        work_range range = step_range(step);
        probe_share(&p, launched ? *launched : NULL);
        p.program = step->program;
        p.interpreted = d->launched != step->program;
        probe_measure(&p, range.dimensions, range.global, range.local);
        probe_launch(cx, &p, e->profiled, (size_t)(step - e->made->steps.items),
                     e->open_loops > 0 ? e->known_rounds : 1);
    }
    return code;
}

/* In a loop a long launch counts as many, so the device never lags far behind an interrupt. */
static uint64_t step_weight(const execution *e, const plan_step *step)
{
    double share = (double)step->work / (double)launch_work_limit(&e->cx->graph.limits);
    share *= (double)e->rounds;
    return share < 1 ? (uint64_t)(share * PACE_LAUNCHES) : PACE_LAUNCHES;
}

bool step_launch(execution *e, const plan_step *step)
{
    runtime *cx = e->cx;
    dispatch d;
    if (step->groups == 0)
        return true;
    if (kernel_is_linked(step->description) && !exchange_prepare(e->c, step->exchange_bytes))
        return false;
    if (!dispatch_prepare(e, step, &d))
        return false;
    program *made = d.launched;
    bool interpreted = made != step->program;
    /* Only the user's code divides by zero, and the host may have replaced the handler. */
    if (cx->device.is_pocl && (step->description->whole || step->description->functions[0]))
        division_guard();
    bool compiles = dispatch_may_compile(cx, &d);
    if (compiles)
        call_fail_for(e->c, made->launched ? process_check_compilers() : process_claim_compilers());
    if (e->c->failure)
        return false;
    bool heeded = compiles && linker_wait_begin(cx);
    if (e->open_loops > 0)
        cx->unpaced += step_weight(e, step);
    cl_event launched = NULL, *wanted = ++cx->unpaced >= PACE_LAUNCHES ? &launched : NULL;
    cl_int code = step_enqueue(e, step, &d, wanted);
    if (pool_relieve(cx, code))
        code = step_enqueue(e, step, &d, wanted);
    linker_wait_end(heeded, cx->queue);
    e->interrupted = code != CL_SUCCESS && !interpreted && groups_narrow(e->c, step, code);
    if (e->interrupted || !call_check_opencl(e->c, code, "launch a kernel"))
        return false;
    cx->counters[LZ_KERNEL_LAUNCHES]++;
    cx->counters[LZ_INTERPRETED_LAUNCHES] += interpreted;
    cx->unflushed++;
    if (wanted) {
        if (e->overdue)
            clReleaseEvent(e->overdue);
        e->overdue = cx->pace;
        cx->pace = launched;
        cx->unpaced = 0;
    }
    if (made->unsaved && !driver_compiles_at_launch(cx)) {
        program_save(cx, made);
    } else if (made->unsaved && !made->launched) {
        made->references++;
        made->next_to_save = e->to_save;
        e->to_save = made;
    }
    made->launched = true;
    return true;
}

void execution_count_share(execution *e, double share)
{
    e->cx->unpaced += (uint64_t)(PACE_LAUNCHES * share);
}

void execution_pace(execution *e)
{
    runtime *cx = e->cx;
    if (cx->unflushed >= FLUSH_LAUNCHES || e->overdue) {
        clFlush(cx->queue);
        cx->unflushed = 0;
        if (e->profiled)
            probe_collect(cx);
    }
    if (e->overdue) {
        call_check_opencl(e->c, clWaitForEvents(1, &e->overdue), "run a loop");
        clReleaseEvent(e->overdue);
        e->overdue = NULL;
    }
}

void execution_finish(execution *e)
{
    runtime *cx = e->cx;
    /* A flush costs half as much again as a launch, so small launches share one. */
    if (e->bytes >= FLUSH_BYTES || cx->unflushed >= FLUSH_LAUNCHES) {
        clFlush(cx->queue);
        cx->unflushed = 0;
    }
    if (e->profiled)
        probe_collect(cx);
    if (!e->to_save && !e->overdue)
        return;
    graph_pause(&cx->graph);
    cl_int code = e->to_save ? clFinish(cx->queue) : clWaitForEvents(1, &e->overdue);
    graph_resume(&cx->graph);
    if (e->overdue)
        clReleaseEvent(e->overdue);
    call_check_opencl(e->c, code, "run a kernel");
    while (e->to_save) {
        program *made = e->to_save;
        e->to_save = made->next_to_save;
        program_save(cx, made);
        program_release(made);
    }
}
