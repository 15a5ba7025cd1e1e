/* lz_hold, which also keeps the pending graph of a loop bounded.
 *
 * It sees no rounds, only a stream of new values. Now and then it measures the deepest of the
 * latest ones, and once that is heavy it waits for a value that looks like the one at the last cut.
 * A steady loop is thus cut at the same place in a round each time, and its pieces share their
 * kernels. If by then the stream has a period (see periods.h), its rounds wait and go in batches,
 * as those of lz_set do. */
#include "jit/graph/graph.h"
#include "jit/graph/holds.h"
#include "jit/graph/masked.h"
#include "lazuli/extend.h"

enum {
    RECENT_HOLDS = LZ_MAX_DUE,
    MEASURE_PERIOD = 8,
    LIGHT_WEIGHT = 64,
    /* A graph is heavy at this depth, or with this many nodes. */
    HEAVY_DEPTH = 96,
    HEAVY_NODES = 256,
    /* Loads, in multiples of heavy. */
    OVERDUE = 2,
    URGENT = 4
};

typedef struct recent_holds {
    node *items[RECENT_HOLDS];
    size_t count;
    node *deepest;
} recent_holds;

/* Values to evaluate now. The call holds them. */
typedef struct cut {
    node *items[RECENT_HOLDS];
    size_t count;
} cut;

static recent_holds recent_find(const graph *g, node *fresh)
{
    const handle_slot *slots = g->handles.slots.items;
    recent_holds found = {.deepest = fresh};
    uint32_t ring = g->handles.holds.owner, slot = slots[ring].next;
    for (int seen = 0; seen < RECENT_HOLDS && slot != ring; seen++, slot = slots[slot].next) {
        node *n = slots[slot].target;
        if (n->loops != 0)
            continue;
        if (n->operand_count > 0)
            found.items[found.count++] = n;
        if (n->depth > found.deepest->depth)
            found.deepest = n;
    }
    return found;
}

/* What a node and its nearest operands do, whatever they do it to. */
static uint64_t node_likeness(const node *n)
{
    uint64_t hash = (uint64_t)shape_size(&n->shape);
    for (int i = -1; i < n->operand_count; i++) {
        const node *part = i < 0 ? n : n->operands[i];
        hash = hash_step(hash, (uint64_t)part->kind << 16 | (uint64_t)part->op << 8 | part->dtype);
    }
    return hash;
}

static int64_t node_load(node *n)
{
    capture t = {0};
    int64_t load = 0;
    if (capture_record(&t, 1, &n))
        load = greatest(n->depth / HEAVY_DEPTH, (int64_t)t.items.count / HEAVY_NODES);
    capture_free(&t);
    return load;
}

/* The other variables of the loop go with the subject. The base of an update is left out, since it
 * is about to be replaced, and storing it would cost the update a copy. */
static size_t companions_choose(const recent_holds *recent, const node *subject, node **chosen)
{
    size_t count = 0;
    for (size_t i = 0; i < recent->count; i++) {
        node *n = recent->items[i];
        bool replaced = subject->kind == IR_UPDATE && subject->operands[0] == n;
        if (n->depth >= subject->depth / 2 && !replaced)
            chosen[count++] = n;
    }
    return count;
}

/* Cuts at the chosen values, but at no inflated one unless it is the subject and `insist` is set.
 */
static void graph_cut(call *c, size_t count, node **chosen, node *subject, bool insist, cut *made)
{
    capture t = {0};
    bool recorded = capture_record(&t, count, chosen);
    count = 0;
    chosen = made->items;
    for (size_t i = 0; recorded && i < t.items.count; i++) {
        node *n = t.items.items[i].source;
        if (t.items.items[i].requested &&
            (!holds_is_inflated(n, &t.beneath.items[i]) || (insist && n == subject))) {
            n->references++;
            chosen[count++] = call_hold(c, n);
        }
    }
    capture_free(&t);
    if (count == 0 || c->failure)
        return;
    hold_state *state = &c->graph->handles.holds;
    node *last = chosen[0];
    for (size_t i = 1; i < count; i++)
        last = chosen[i]->depth > last->depth ? chosen[i] : last;
    state->count = state->heavy_depth = 0;
    state->likeness = node_likeness(last);
    made->count = count;
}

/* ---- Steady loops ---- */

/* What a round has left: the latest held values but the fresh one, which belongs to the next. A
 * view needs no storing if what it shows is among them. */
static recent_holds state_find(const graph *g, node *fresh)
{
    recent_holds recent = recent_find(g, fresh), state = {.count = 0};
    for (size_t i = 0; i < recent.count; i++) {
        node *n = recent.items[i];
        bool shows = (n->kind == IR_VIEW || n->kind == IR_RESHAPE) && n->operands[0]->holds > 0;
        if ((n == fresh && n->holds == 1) || shows || n->depth < LEAST_ROUNDS)
            continue;
        state.items[state.count++] = n;
        if (!state.deepest || n->depth > state.deepest->depth)
            state.deepest = n;
    }
    return state;
}

/* Comes when a round begins, and when the loop has ended or changed. */
static void batch_consider(call *c, node *fresh, cut *due)
{
    hold_state *holds = &c->graph->handles.holds;
    uint64_t made = c->graph->nodes.made, period = holds->history.period;
    uint64_t most = period == 0                            ? HEAVY_NODES
                    : holds->count < LEAST_ROUNDS * period ? MOST_NODES
                                                           : BATCH_NODES;
    recent_holds state = state_find(c->graph, fresh);
    uint32_t deepest = period == 0 ? HEAVY_DEPTH : MOST_DEPTH;
    if (!state.deepest || (state.deepest->depth <= deepest && made - holds->first_node < most))
        return;
    /* Those were bounds, which know of no evaluation since. A capture corrects the depths too,
     * and that of the fresh value would pass a wrong one on to every later round. */
    capture t = {0};
    uint64_t pending = capture_record(&t, state.count, state.items) ? t.items.count : most;
    capture_record(&t, 1, &fresh);
    capture_free(&t);
    holds->first_node = made - pending;
    if (state.deepest->depth <= deepest && pending < most - most / 8)
        return;
    holds->first_node = made;
    graph_cut(c, state.count, state.items, state.deepest, true, due);
}

/* A batch is one evaluation, so its rounds would count against a work limit together. */
static bool batch_begin(graph *g, int64_t load)
{
    hold_state *holds = &g->handles.holds;
    holds->first_node = 0;
    return g->work_limit == UINT64_MAX && load < BATCH_NODES / HEAVY_NODES &&
           history_find_period(&holds->history, (uint32_t)load * HEAVY_DEPTH / 2);
}

/* ---- Any stream of values ---- */

static void graph_bound(call *c, node *fresh, cut *due)
{
    hold_state *state = &c->graph->handles.holds;
    bool was_steady = state->history.period > 0;
    history_add(&state->history, c->graph->nodes.odometer, c->graph->handles.taken);
    if (was_steady) {
        state->count++;
        if (state->history.period == 0 || history_begins_round(&state->history))
            batch_consider(c, fresh, due);
        return;
    }
    bool matches = state->heavy_depth > 0 && fresh->depth >= state->heavy_depth &&
                   node_likeness(fresh) == state->likeness;
    if (!matches && ++state->count % MEASURE_PERIOD != 0)
        return;
    recent_holds recent = recent_find(c->graph, fresh);
    node *subject = matches ? fresh : recent.deepest;
    if (subject->weight < LIGHT_WEIGHT)
        return;
    int64_t load = node_load(subject);
    state->heavy_depth = load > 0 ? subject->depth : 0;
    if (load < (matches ? 1 : OVERDUE) || batch_begin(c->graph, load))
        return;
    node *chosen[RECENT_HOLDS];
    graph_cut(c, companions_choose(&recent, subject, chosen), chosen, subject, load >= URGENT, due);
}

/* Hands what is due to the caller, or if it has no place for that, starts it. */
static lz_array hold(lz_site site, lz_array array, lz_due *due)
{
    call c;
    node *target = call_begin_on_masked(&c, site, "hold", array);
    uint32_t *owner = c.graph ? &c.graph->handles.holds.owner : NULL;
    if (owner && *owner == OWNER_KEPT && !owner_create(c.graph, owner))
        call_fail_with(&c, error_out_of_memory());
    lz_array handle = call_handle_for(&c, owner ? *owner : OWNER_KEPT, target);
    if (owner && target && !c.failure && target->operand_count > 0 && target->loops == 0) {
        cut made;
        made.count = 0;
        graph_bound(&c, target, &made);
        for (; due && due->count < made.count; due->count++)
            due->arrays[due->count] = call_handle(&c, made.items[due->count]);
        if (!due && made.count > 0)
            call_evaluate(&c, made.count, made.items);
        if (c.failure) {
            handle_release(c.graph, handle.slot_);
            handle = call_handle_for(&c, *owner, NULL);
        }
    }
    call_finish_status(&c);
    return handle;
}

lz_array lz_hold_at(lz_site site, lz_array array)
{
    return hold(site, array, NULL);
}

lz_array lz_hold_only_at(lz_site site, lz_array array, lz_due *due)
{
    if (!due)
        return lz_failure_at(site, NULL, "hold", LZ_ERROR_ARGUMENT,
                             "the pointer for what is due is NULL");
    due->count = 0;
    return hold(site, array, due);
}
