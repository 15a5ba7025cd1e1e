#include "runtime/evaluation/rehearsal.h"

#include "jit/graph/holds.h"
#include "runtime/context/context.h"
#include "runtime/memory/placeholder.h"
#include "runtime/record/recorder.h"

/* Operands come first in the capture, and settling a node releases only what comes before it. */
static void results_settle(call *c, const capture *t, const plan *made)
{
    bool *is_result = calloc(t->items.count, sizeof *is_result);
    if (!is_result) {
        call_fail_with(c, error_out_of_memory());
        return;
    }
    for (size_t i = 0; i < made->results.count; i++)
        is_result[ir_at(made->function, made->results.items[i].position)->source] = true;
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
    if (call_capture(c, &cx->capture, count, nodes) &&
        !ancestry_note(&c->graph->nodes.history, &cx->capture))
        call_fail_with(c, error_out_of_memory());
    if (c->failure || cx->capture.items.count == 0)
        return !c->failure;
    error *failure = NULL;
    const ir_function *f = capture_function(&cx->capture, &failure);
    ir_target target = call_target(c);
    plan *made = f ? plan_create(f, &target, &failure) : NULL;
    ir_release(f);
    if (!made) {
        call_fail_for(c, failure);
        return false;
    }
    cx->counters[LZ_PLANS_MADE]++;
    if (cx->observer)
        cx->observer->watch(cx->observer, c, &cx->capture, made);
    holds_count_pass(&cx->capture);
    if (!c->failure)
        results_settle(c, &cx->capture, made);
    plan_destroy(made);
    return !c->failure;
}
