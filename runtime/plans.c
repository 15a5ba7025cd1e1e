#include "runtime/plans.h"

#include "runtime/program.h"

#include <string.h>

enum {
    REMEMBERED_PLANS = 1024,
    REMEMBERED_KEY_BYTES = 16 << 20
};

void plan_release(ready_plan *ready)
{
    if (!ready || --ready->references > 0)
        return;
    for (size_t i = 0; i < ready->ready_steps; i++)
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
    plan *made = plan_create(&cx->tape, &cx->graph.limits, cx->graph.math, &failure);
    ready = made ? malloc(sizeof *ready + size) : NULL;
    if (!ready) {
        plan_destroy(made);
        call_fail(c, made ? LZ_ERROR_MEMORY : error_status(failure), "%s",
                  error_message(made ? error_out_of_memory() : failure));
        error_release(failure);
        return NULL;
    }
    cx->counters[LZ_PLANS_MADE]++;
    /* The newest plan stays even if it is over the limit alone, until the next one comes. */
    while (cx->plans.oldest && (cx->plans.count >= REMEMBERED_PLANS ||
                                cx->plan_key_bytes + size > REMEMBERED_KEY_BYTES))
        plan_forget_oldest(cx);
    *ready = (ready_plan){.made = made, .references = 2};
    table_add(&cx->plans, &ready->link, memcpy(ready + 1, cx->tape.key.items, size), size);
    cx->plan_key_bytes += size;
    return ready;
}

/* Returns whether the context was unlocked on the way. */
static bool plan_get_programs(call *c, ready_plan *ready)
{
    bool paused = false;
    while (ready->ready_steps < ready->made->steps.count && !c->failure) {
        size_t number = ready->ready_steps;
        plan_step *step = &ready->made->steps.items[number];
        program *made =
            step->description ? program_recall(runtime_of(c->graph), step->description) : NULL;
        if (step->description && !made) {
            made = program_create(c, step->description);
            paused = true;
        }
        if (c->failure || ready->ready_steps != number) {
            program_release(made);
        } else {
            step->program = made;
            ready->ready_steps++;
        }
    }
    return paused;
}

/* Finds an array that the device cannot hold before any time goes into building. */
static bool plan_check_sizes(call *c, const ready_plan *ready)
{
    for (size_t i = 0; ready->ready_steps == 0 && i < ready->made->slots.count; i++)
        if (!buffer_check_size(c, ready->made->slots.items[i].bytes))
            return false;
    return true;
}

ready_plan *plan_prepare(call *c, size_t count, node *const *nodes)
{
    runtime *cx = runtime_of(c->graph);
    /* While a program builds, other threads may evaluate parts of the graph: then start again. */
    for (;;) {
        if (!tape_record(&cx->tape, count, nodes))
            call_fail_with(c, error_out_of_memory());
        if (c->failure || cx->tape.items.count == 0 || !call_check_device(c))
            return NULL;
        ready_plan *ready = plan_for_tape(c);
        if (ready && plan_check_sizes(c, ready) && !plan_get_programs(c, ready) && !c->failure)
            return ready;
        plan_release(ready);
    }
}
