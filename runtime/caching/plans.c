#include "runtime/caching/plans.h"

#include "jit/plan/work.h"
#include "runtime/caching/program.h"
#include "runtime/caching/tunings.h"
#include "runtime/system/clock.h"

#include <string.h>

enum {
    REMEMBERED_PLANS = 1024,
    REMEMBERED_BYTES = 64 << 20 /* of their keys and functions */
};

/* NOLINTNEXTLINE(misc-no-recursion): a stand-in has none */
void plan_release(ready_plan *ready)
{
    if (!ready || --ready->references > 0)
        return;
    for (size_t i = 0; i < ready->made->steps.count; i++)
        program_release(ready->made->steps.items[i].program);
    plan_destroy(ready->made);
    entry_release(ready->tuning);
    plan_release(ready->stand_in);
    free(ready);
}

static void plan_forget_oldest(runtime *cx)
{
    ready_plan *oldest = (ready_plan *)cx->plans.oldest;
    table_remove(&cx->plans, &oldest->link);
    cx->plan_bytes -= oldest->link.key_size + oldest->made->function->bytes;
    plan_release(oldest);
}

/* The interpreter takes no kernel's place. It has left the table if it failed. */
static size_t kernels_count(const runtime *cx)
{
    const program *machine = cx->interpreter.machine;
    return cx->programs.count - (machine && !(machine->settled && machine->failure));
}

void plans_trim(runtime *cx)
{
    while (kernels_count(cx) > cx->options.max_programs) {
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

/* With room after it for a key of that size. */
static ready_plan *plan_make_ready(call *c, size_t key_size)
{
    runtime *cx = runtime_of(c->graph);
    error *failure = NULL;
    uint64_t start = clock_now();
    const ir_function *f = capture_function(&cx->capture, &failure);
    cache_entry *stored = f ? tuning_find(c, f) : NULL;
    ir_target target = target_tuned(c, stored, &(tuning){0});
    plan *made =
        f && !c->failure ? plan_create_within(f, &target, cx->options.work_limit, &failure) : NULL;
    ir_release(f);
    ready_plan *ready = made ? malloc(sizeof *ready + key_size) : NULL;
    if (!ready) {
        call_fail_for(c, made ? error_out_of_memory() : failure);
        plan_destroy(made);
        entry_release(stored);
        return NULL;
    }
    *ready = (ready_plan){
        .made = made, .tuning = stored, .plan_ns = clock_now() - start, .references = 1};
    return ready;
}

ready_plan *plan_for_capture(call *c)
{
    runtime *cx = runtime_of(c->graph);
    size_t size = cx->capture.key.count * sizeof(uint64_t);
    ready_plan *ready = (ready_plan *)table_find(&cx->plans, cx->capture.key.items, size);
    if (ready) {
        ready->references++;
        return ready;
    }
    ready = plan_make_ready(c, size);
    if (!ready)
        return NULL;
    cx->counters[LZ_PLANS_MADE]++;
    size_t bytes = size + ready->made->function->bytes;
    /* The newest plan stays even if it is over the limit alone, until the next one comes. */
    while (cx->plans.oldest &&
           (cx->plans.count >= REMEMBERED_PLANS || cx->plan_bytes + bytes > REMEMBERED_BYTES))
        plan_forget_oldest(cx);
    ready->references++;
    table_add(&cx->plans, &ready->link, memcpy(ready + 1, cx->capture.key.items, size), size);
    cx->plan_bytes += bytes;
    return ready;
}

ready_plan *plan_find(call *c, size_t count, node *const *nodes)
{
    runtime *cx = runtime_of(c->graph);
    call_capture(c, &cx->capture, count, nodes);
    return c->failure || cx->capture.items.count == 0 ? NULL : plan_for_capture(c);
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
