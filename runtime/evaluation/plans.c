#include "runtime/evaluation/plans.h"

#include "jit/plan/work.h"
#include "runtime/caching/program.h"
#include "runtime/clock.h"

#include <string.h>

enum {
    REMEMBERED_PLANS = 1024,
    REMEMBERED_KEY_BYTES = 16 << 20
};

void plan_release(ready_plan *ready)
{
    if (!ready || --ready->references > 0)
        return;
    for (size_t i = 0; i < ready->made->steps.count; i++)
        program_release(ready->made->steps.items[i].program);
    plan_destroy(ready->made);
    free(ready);
}

static void plan_forget_oldest(runtime *cx)
{
    ready_plan *oldest = (ready_plan *)cx->plans.oldest;
    table_remove(&cx->plans, &oldest->link);
    cx->plan_key_bytes -= oldest->link.key_size;
    plan_release(oldest);
}

void plans_trim(runtime *cx)
{
    while (cx->programs.count > cx->options.max_programs) {
        if (program_forget_unused(cx))
            continue;
        if (cx->plans.count <= 1)
            break;
        plan_forget_oldest(cx);
    }
}

void plans_free(runtime *cx)
{
    while (cx->plans.oldest)
        plan_forget_oldest(cx);
}

static ready_plan *plan_for_tape(call *c)
{
    runtime *cx = runtime_of(c->graph);
    size_t size = cx->tape.key.count * sizeof(uint64_t);
    ready_plan *ready = (ready_plan *)table_find(&cx->plans, cx->tape.key.items, size);
    if (ready) {
        ready->references++;
        return ready;
    }
    error *failure = NULL;
    uint64_t start = clock_now();
    plan *made = plan_create_within(&cx->tape, &cx->graph.limits, cx->graph.math,
                                    cx->options.work_limit, &failure);
    ready = made ? malloc(sizeof *ready + size) : NULL;
    if (!ready) {
        call_fail_for(c, made ? error_out_of_memory() : failure);
        plan_destroy(made);
        return NULL;
    }
    cx->counters[LZ_PLANS_MADE]++;
    /* The newest plan stays even if it is over the limit alone, until the next one comes. */
    while (cx->plans.oldest && (cx->plans.count >= REMEMBERED_PLANS ||
                                cx->plan_key_bytes + size > REMEMBERED_KEY_BYTES))
        plan_forget_oldest(cx);
    *ready = (ready_plan){.made = made, .plan_ns = clock_now() - start, .references = 2};
    table_add(&cx->plans, &ready->link, memcpy(ready + 1, cx->tape.key.items, size), size);
    cx->plan_key_bytes += size;
    return ready;
}

ready_plan *plan_find(call *c, size_t count, node *const *nodes)
{
    runtime *cx = runtime_of(c->graph);
    if (!tape_record(&cx->tape, count, nodes))
        call_fail_with(c, error_out_of_memory());
    return c->failure || cx->tape.items.count == 0 ? NULL : plan_for_tape(c);
}

void plan_request_programs(call *c, ready_plan *ready, bool ahead)
{
    programs_settle(runtime_of(c->graph));
    for (size_t i = 0; i < ready->made->steps.count && !c->failure; i++) {
        plan_step *step = &ready->made->steps.items[i];
        program *made = step->program;
        if (step->description && (!made || (made->settled && made->failure))) {
            program_release(made);
            step->program = program_request(c, step->description, ahead);
        }
    }
}

/* This thread makes the first program that is missing, while the crew starts on the rest. Returns
 * whether the context was unlocked on the way. */
static bool plan_get_programs(call *c, ready_plan *ready)
{
    runtime *cx = runtime_of(c->graph);
    const plan_step *steps = ready->made->steps.items;
    const program *own = NULL;
    plan_request_programs(c, ready, false);
    for (size_t i = 0; i < ready->made->steps.count; i++) {
        program *made = steps[i].program;
        if (made && !made->settled && !own)
            own = made;
        else if (made && !made->settled && made != own)
            crew_add(cx->crew, &made->making);
    }
    bool paused = false;
    for (size_t i = 0; i < ready->made->steps.count; i++)
        if (steps[i].program)
            paused |= program_await(c, steps[i].program);
    ready->complete |= !paused && !c->failure;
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

/* Whether the plan can be launched now, with the tape as it was recorded. */
static bool plan_is_ready(call *c, ready_plan *ready)
{
    return ready->complete ||
           (plan_check_sizes(c, ready) && !plan_get_programs(c, ready) && !c->failure);
}

static bool leaves_are_real(call *c, const plan *made)
{
    const tape_item *items = runtime_of(c->graph)->tape.items.items;
    for (size_t i = 0; i < made->slots.count; i++) {
        uint32_t leaf = made->slots.items[i].leaf;
        if (leaf != PLAN_NONE && !buffer_check_real(c, items[leaf].source->as.buffer))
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
        if (!tape_record(&cx->tape, count, nodes))
            call_fail_with(c, error_out_of_memory());
        bool has_work = !c->failure && cx->tape.items.count > 0 && call_check_device(c);
        ready = has_work ? plan_for_tape(c) : NULL;
        launchable = ready && leaves_are_real(c, ready->made) && plan_is_ready(c, ready);
        plan_release(earlier);
    } while (ready && !launchable);
    return ready;
}
