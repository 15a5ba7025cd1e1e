#include "jit/graph/batches.h"

#include "jit/graph/graph.h"
#include "jit/graph/thread.h"

enum {
    HEAVY_WEIGHT = 128, /* with less pending work, a variable always waits */
    OVERDUE_DEPTH = 2 * MOST_DEPTH,
    LIMITED_DEPTH = 1 << 10 /* under a work limit */
};

/* NULL unless the handle is a variable's, and that has work to do. */
static const handle_slot *variable_pending(graph *g, lz_array handle)
{
    const handle_slot *slot = handle_peek(g, handle);
    bool pending = slot && slot->variable && slot->target->operand_count > 0;
    return pending && slot->target->loops == 0 ? slot : NULL;
}

/* Notes the end of a round. The first two have nothing to be compared with. One that leaves a
 * handle behind, as of a sum for later, is not steady: that value would redo its batch up to its
 * round. */
static bool history_extend(round_history *h, const graph *g, const node *value)
{
    const node_store *nodes = &g->nodes;
    uint64_t lap = nodes->odometer - h->odometer;
    bool is_steady = h->rounds < 2 || (lap == h->lap && g->handles.taken <= h->handles);
    if (h->rounds++ == 0)
        h->first_node = nodes->made;
    h->odometer = nodes->odometer;
    h->lap = lap;
    h->handles = g->handles.taken;
    uint64_t most = h->rounds - h->first_round < LEAST_ROUNDS ? MOST_NODES : BATCH_NODES;
    /* A batch is one evaluation, so its rounds would count against a work limit together. */
    return is_steady && g->work_limit == UINT64_MAX && nodes->made - h->first_node < most &&
           value->depth <= MOST_DEPTH;
}

static void variable_take(call *c, lz_array handle)
{
    const handle_slot *slot = variable_pending(c->graph, handle);
    if (!slot)
        return;
    round_history *h = &slot->variable->history;
    h->first_round = h->rounds;
    h->first_node = c->graph->nodes.made;
    slot->target->references++;
    call_hold(c, slot->target);
}

void round_finish(call *c, lz_scope scope)
{
    const thread_state *thread = thread_current();
    const assignment *set = thread->assignments.items;
    size_t first = thread_first_assignment(thread, scope.serial_), end = thread->assignments.count;
    bool is_heavy = false, is_due = false;
    for (size_t i = first; i < end; i++) {
        const handle_slot *slot = variable_pending(c->graph, set[i].handle);
        if (!slot)
            continue;
        bool waits = history_extend(&slot->variable->history, c->graph, slot->target);
        is_heavy |= slot->target->weight > HEAVY_WEIGHT;
        is_due |= slot->target->weight > HEAVY_WEIGHT && !waits;
    }
    if (!is_heavy)
        return;
    waiting_batch *batch = &c->graph->batch;
    batch->count = 0;
    is_due |= end - first > BATCH_VARIABLES;
    for (size_t i = first; i < end; i++) {
        if (is_due)
            variable_take(c, set[i].handle);
        else
            batch->handles[batch->count++] = set[i].handle;
    }
    if (is_due)
        call_evaluate(c, c->held_count, c->held);
}

/* A round that is heavy by itself is left for its end, when its variables can fuse. */
bool variable_is_overdue(const graph *g, const node *value)
{
    uint32_t most = g->work_limit == UINT64_MAX ? OVERDUE_DEPTH : LIMITED_DEPTH;
    return value->depth > most && value->loops == 0;
}

void batch_evaluate(const call *c)
{
    waiting_batch *batch = &c->graph->batch;
    call aside;
    call_begin_aside(&aside, c);
    for (size_t i = 0; i < batch->count; i++)
        variable_take(&aside, batch->handles[i]);
    batch->count = 0;
    call_evaluate(&aside, aside.held_count, aside.held);
    error_release(call_finish_aside(&aside));
}
