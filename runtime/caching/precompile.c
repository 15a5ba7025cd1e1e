/* The public calls that build in the background. */
#include "runtime/caching/precompile.h"

#include "runtime/caching/plans.h"
#include "runtime/caching/program.h"
#include "runtime/record/recorder.h"

ready_plan *call_begin_planning(call *c, lz_site site, const char *name, size_t count,
                                const lz_array *arrays)
{
    if (!arrays) {
        *c = (call){.site = site, .name = name};
        call_fail(c, LZ_ERROR_ARGUMENT, "the list of arrays is NULL");
        return NULL;
    }
    call_begin_on(c, site, name, arrays[0]);
    for (size_t i = 1; i < count; i++)
        call_node(c, arrays[i]);
    if (!c->failure && runtime_of(c->graph)->recorder)
        recorder_note(runtime_of(c->graph)->recorder, c, c->held_count, c->held);
    return c->failure ? NULL : plan_find(c, c->held_count, c->held);
}

/* Where no thread is to be had, this one builds. */
static void plan_start(call *c, ready_plan *ready)
{
    runtime *cx = runtime_of(c->graph);
    plan_request_programs(c, ready, true);
    for (size_t i = 0; i < ready->made->steps.count; i++) {
        program *made = ready->made->steps.items[i].program;
        if (!made)
            continue;
        made->ahead = true;
        if (!program_queue(cx, made))
            program_await(c, made);
    }
}

lz_status lz_precompile_at(lz_site site, size_t count, const lz_array *arrays)
{
    if (count == 0)
        return LZ_OK;
    call c;
    ready_plan *ready = call_begin_planning(&c, site, "precompile", count, arrays);
    if (ready && call_check_device(&c)) {
        plan_start(&c, ready);
        plans_trim(runtime_of(c.graph));
    }
    plan_release(ready);
    return call_finish_status(&c);
}

bool lz_precompile_needed_at(lz_site site, size_t count, const lz_array *arrays)
{
    if (count == 0)
        return false;
    call c;
    ready_plan *ready = call_begin_planning(&c, site, "precompile_needed", count, arrays);
    bool needed = false;
    for (size_t i = 0; ready && i < ready->made->steps.count; i++) {
        const kernel *k = ready->made->steps.items[i].description;
        const table_link *found = k ? table_find(&runtime_of(c.graph)->programs, k, k->size) : NULL;
        needed |= k && (!found || program_is_deferred((const program *)found));
    }
    plan_release(ready);
    call_finish_status(&c);
    return needed;
}

size_t lz_precompile_pending(lz_context *context)
{
    graph *g = graph_lock(token_of(context));
    if (!g)
        return 0;
    size_t count = 0;
    programs_settle(runtime_of(g));
    for (const program *made = runtime_of(g)->unsettled; made; made = made->next_unsettled)
        count++;
    graph_unlock(g);
    return count;
}

lz_status lz_precompile_wait_at(lz_site site, lz_context *context)
{
    call c;
    if (call_begin(&c, site, "precompile_wait", context)) {
        runtime *cx = runtime_of(c.graph);
        programs_await_all(&c);
        call_fail_for(&c, cx->precompile_failure);
        cx->precompile_failure = NULL;
        plans_trim(cx);
    }
    return call_finish_status(&c);
}
