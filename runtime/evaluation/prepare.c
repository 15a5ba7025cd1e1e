#include "runtime/evaluation/prepare.h"

#include "runtime/caching/program.h"
#include "runtime/evaluation/stand_in.h"
#include "runtime/evaluation/tiers.h"
#include "runtime/memory/placeholder.h"
#include "runtime/memory/pool.h"

/* This thread makes the first program that is missing, while the workers start on the rest. Returns
 * whether the context was unlocked on the way. */
static bool plan_get_programs(call *c, ready_plan *ready)
{
    runtime *cx = runtime_of(c->graph);
    const plan_step *steps = ready->made->steps.items;
    const program *own = NULL;
    plan_request_programs(c, ready, false);
    bool paused = !c->failure && tiers_choose(c, ready->made), complete = true;
    for (size_t i = 0; i < ready->made->steps.count; i++) {
        program *made = steps[i].program;
        if (!made || made->settled || steps[i].interpreted)
            continue;
        own = own ? own : made;
        if (made != own)
            program_queue(cx, made);
    }
    if (own && !c->failure)
        tiers_start_beside(cx, ready->made);
    /* Even after a failure, or another one would be left for a later evaluation to report. */
    for (size_t i = 0; i < ready->made->steps.count; i++) {
        if (steps[i].program && !steps[i].interpreted)
            paused |= program_await(c, steps[i].program);
        complete &= !steps[i].interpreted;
    }
    ready->complete |= complete && !paused && !c->failure;
    plans_trim(cx);
    return paused;
}

/* Finds an array that the device cannot hold before any time goes into building. */
static bool plan_check_sizes(call *c, const ready_plan *ready)
{
    for (size_t i = 0; i < ready->made->slots.count; i++)
        if (!buffer_check_size(c, ready->made->slots.items[i].bytes))
            return false;
    return true;
}

/* Whether the plan can be launched now, with the capture as it was recorded. */
static bool plan_is_ready(call *c, ready_plan *ready)
{
    return ready->complete ||
           (plan_check_sizes(c, ready) && !plan_get_programs(c, ready) && !c->failure);
}

static bool leaves_are_real(call *c, const plan *made)
{
    const ir_argument *arguments = runtime_of(c->graph)->capture.arguments.items;
    for (size_t i = 0; i < made->slots.count; i++) {
        uint32_t leaf = made->slots.items[i].leaf;
        if (leaf != PLAN_NONE &&
            !buffer_check_real(c, arguments[ir_at(made->function, leaf)->source].array))
            return false;
    }
    return true;
}

ready_plan *plan_prepare(call *c, size_t count, node *const *nodes)
{
    runtime *cx = runtime_of(c->graph);
    ready_plan *ready = NULL;
    bool launchable = false;
    /* While a program builds, other threads may evaluate parts of the graph: then start again. The
     * earlier plan is held meanwhile, so that they cannot evict what has just been built. */
    do {
        ready_plan *earlier = ready;
        call_capture(c, &cx->capture, count, nodes);
        bool has_work = !c->failure && cx->capture.items.count > 0 && call_check_device(c);
        ready = has_work ? plan_for_capture(c) : NULL;
        bool paused = ready && stand_in_seek(c, ready);
        ready = ready ? stand_in_take(c, ready) : NULL;
        launchable = ready && !paused && leaves_are_real(c, ready->made) && plan_is_ready(c, ready);
        if (ready && c->failure) /* a bundle may be added before the next try */
            ready->is_sought = ready->stand_in != NULL;
        plan_release(earlier);
    } while (ready && !launchable);
    return ready;
}
