#include "runtime/evaluation/rehearsal.h"

#include "jit/graph/build.h"
#include "jit/plan/holds.h"
#include "lazuli/warm.h"
#include "runtime/context.h"
#include "runtime/record/recorder.h"

static buffer *placeholder_create(call *c)
{
    buffer *memory = calloc(1, sizeof *memory);
    if (memory)
        memory->references = 1;
    else
        call_fail_with(c, error_out_of_memory());
    return memory;
}

node *node_placeholder(call *c, lz_dtype dtype, const lz_shape *shape)
{
    if (shape_size(shape) == 0)
        return node_empty(c, dtype, shape);
    buffer *memory = placeholder_create(c);
    return memory ? node_buffer(c, dtype, shape, memory) : NULL;
}

lz_array lz_placeholder_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape)
{
    call c;
    bool sound = call_begin(&c, site, "placeholder", context) && call_check_dtype(&c, dtype) &&
                 call_check_shape(&c, &shape);
    return call_finish(&c, sound ? node_placeholder(&c, dtype, &shape) : NULL);
}

bool buffer_check_real(call *c, const buffer *memory)
{
    if (!memory->memory && memory->doubt.fault)
        call_fail_with(c, error_retain(memory->doubt.fault));
    else if (!memory->memory)
        call_fail(c, LZ_ERROR_ARGUMENT, "%s",
                  c->graph->plan_only ? "the context only plans, so its arrays have no values"
                                      : "the array depends on a placeholder, which has no values");
    return memory->memory != NULL;
}

/* Operands come first on the tape, and settling a node releases only what comes before it. */
static void results_settle(call *c, const tape *t, const plan *made)
{
    bool *is_result = calloc(t->items.count, sizeof *is_result);
    if (!is_result) {
        call_fail_with(c, error_out_of_memory());
        return;
    }
    for (size_t i = 0; i < made->results.count; i++)
        is_result[made->results.items[i].position] = true;
    for (size_t i = 0; i < t->items.count && !c->failure; i++) {
        node *n = t->items.items[i].source;
        buffer *memory = is_result[i] && n->kind != NODE_BUFFER ? placeholder_create(c) : NULL;
        if (memory)
            node_settle(c->graph, n, memory);
    }
    free(is_result);
}

bool context_rehearse(call *c, size_t count, node *const *nodes)
{
    runtime *cx = runtime_of(c->graph);
    if (cx->recorder)
        recorder_note(cx->recorder, c, count, nodes);
    if (!tape_record(&cx->tape, count, nodes))
        call_fail_with(c, error_out_of_memory());
    if (c->failure || cx->tape.items.count == 0)
        return !c->failure;
    error *failure = NULL;
    plan *made = plan_create(&cx->tape, &cx->graph.limits, cx->graph.math, &failure);
    if (!made) {
        call_fail_for(c, failure);
        return false;
    }
    cx->counters[LZ_PLANS_MADE]++;
    if (cx->audience)
        cx->audience->watch(cx->audience, c, &cx->tape, made);
    holds_count_pass(&cx->tape);
    if (!c->failure)
        results_settle(c, &cx->tape, made);
    plan_destroy(made);
    return !c->failure;
}
