/* lz_hold, which also keeps the pending graph of a loop bounded.
 *
 * It sees no rounds, only a stream of new values. Now and then it measures the deepest of the
 * latest ones, and once that is heavy it waits for a value that looks like the one at the last cut.
 * A steady loop is thus cut at the same place in a round each time, and its pieces share their
 * kernels. If by then the stream has a period (see periods.h), its rounds wait and go in batches,
 * as those of lz_set do. A batch ends with its loop, or with one that follows at once, as the sweep
 * back does in a solver.
 *
 * A cut stores temporaries, so the first one after an evaluation is in no hurry: the user may well
 * ask for another before it is needed, as at the end of each round. */
#include "jit/graph/graph.h"
#include "jit/graph/holds.h"
#include "jit/graph/masked.h"
#include "jit/graph/sweep.h"

enum {
    MEASURE_PERIOD = 8,
    FIRST_MEASURE_PERIOD = 32, /* before the first cut, and more with each load */
    LIGHT_WEIGHT = 64,
    DEEP_TEST = 16, /* the depth of a single number that may be the test of a loop */
    /* A graph is heavy at this depth, or with this many nodes. */
    HEAVY_DEPTH = 96,
    HEAVY_NODES = 256,
    /* Values after a loop: by which the next must be steady to join its batch, and before that. */
    GRACE = 96,
    BETWEEN_LOOPS = 12,
    /* Loads, in multiples of heavy. */
    OVERDUE = 2,
    URGENT = 4,
    FIRST_CUT = 8
};

typedef struct recent_holds {
    node *items[RECENT_HOLDS];
    size_t count;
    node *deepest;
} recent_holds;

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

/* Makes the capture's results due, but no inflated one unless it is the subject, and
 * `insist` is set. */
static void graph_cut(graph *g, capture *t, const node *subject, bool insist)
{
    hold_state *state = &g->handles.holds;
    size_t first = state->due_count;
    if (!list_reserve(&t->beneath, t->items.count))
        return;
    bool is_reviewed = false;
    for (size_t i = 0; i < t->items.count && state->due_count < RECENT_HOLDS; i++) {
        node *n = t->items.items[i].source;
        if (!t->items.items[i].requested)
            continue;
        bool is_doubtful = shape_size(&n->shape) > SMALL_ELEMENTS && !(insist && n == subject);
        if (is_doubtful && !is_reviewed)
            holds_review(t);
        is_reviewed |= is_doubtful;
        if (is_doubtful && holds_is_inflated(n, &t->beneath.items[i]))
            continue;
        n->references++;
        state->due[state->due_count++] = n;
    }
    if (state->due_count == first)
        return;
    const node *last = state->due[first];
    for (size_t i = first + 1; i < state->due_count; i++)
        last = state->due[i]->depth > last->depth ? state->due[i] : last;
    state->count = state->heavy_depth = 0;
    state->has_cut = true;
    state->likeness = node_likeness(last);
}

static bool cut_is_due(const hold_state *state)
{
    return state->due_count > 0 && state->grace == 0;
}

/* A value that only the cut still holds is needed no more. */
static void cut_start(call *c)
{
    hold_state *state = &c->graph->handles.holds;
    if (!cut_is_due(state))
        return;
    size_t first = c->held_count;
    for (size_t i = 0; i < state->due_count; i++)
        if (state->due[i]->references > 1)
            call_share(c, state->due[i]);
    holds_forget_cut(c->graph);
    call_evaluate(c, c->held_count - first, c->held + first);
    state->was_asked = false;
}

/* Each evaluation counts against a work limit by itself, so under one nothing waits. */
static bool cut_can_wait(const graph *g)
{
    return !g->handles.holds.has_cut && g->work_limit == UINT64_MAX;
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
static void batch_consider(graph *g, node *fresh)
{
    hold_state *holds = &g->handles.holds;
    uint64_t made = g->nodes.made, period = holds->history.period;
    if (period == 0 && holds->history.rounds < LEAST_ROUNDS && cut_can_wait(g))
        return;
    uint64_t most = period == 0                            ? HEAVY_NODES
                    : holds->count < LEAST_ROUNDS * period ? MOST_NODES
                                                           : BATCH_NODES;
    recent_holds state = state_find(g, fresh);
    uint32_t deepest = period == 0 ? HEAVY_DEPTH : MOST_DEPTH;
    if (!state.deepest || (state.deepest->depth <= deepest && made - holds->first_node < most))
        return;
    /* Those were bounds, which know of no evaluation since. A capture corrects the depths too,
     * and that of the fresh value would pass a wrong one on to every later round. */
    capture t = {0};
    uint64_t pending = capture_record(&t, state.count, state.items) ? t.items.count : 0;
    bool is_full = pending > 0 && (state.deepest->depth > deepest || pending >= most - most / 8);
    holds->first_node = is_full && period > 0 ? made : made - pending;
    if (is_full)
        graph_cut(g, &t, state.deepest, true);
    else
        capture_record(&t, 1, &fresh);
    capture_free(&t);
    if (is_full && period == 0) {
        holds->grace = holds->has_joined ? 0 : GRACE;
        holds->has_joined = false;
        g->nodes.era++;
    }
}

/* The cut after a loop has been put off. It is called off if another loop began at once. */
static void grace_end(graph *g)
{
    hold_state *holds = &g->handles.holds;
    holds->has_joined = history_find_period(&holds->history, GRACE - BETWEEN_LOOPS);
    if (holds->has_joined)
        holds_forget_cut(g);
}

/* A batch is one evaluation, so its rounds would count against a work limit together. */
static bool batch_begin(graph *g, int64_t load)
{
    hold_state *holds = &g->handles.holds;
    holds->first_node = g->nodes.made - MOST_NODES; /* so that the first round measures */
    return g->work_limit == UINT64_MAX && load < BATCH_NODES / HEAVY_NODES &&
           history_find_period(&holds->history, (uint32_t)load * HEAVY_DEPTH / 2);
}

/* ---- Any stream of values ---- */

/* Once the user has had everything computed, what came before must not move the cuts. Otherwise a
 * function would need other plans each time that it is called. */
static void stream_restart(graph *g, node *fresh)
{
    hold_state *state = &g->handles.holds;
    state->was_asked = state->has_cut = false;
    if (recent_find(g, fresh).deepest->depth >= LEAST_ROUNDS)
        return;
    state->count = state->unmeasured = state->heavy_depth = state->history.period = 0;
    state->likeness = state->history.count = 0;
    state->has_joined = false;
}

static void stream_cut(graph *g, const recent_holds *recent, node *subject, bool insist)
{
    node *chosen[RECENT_HOLDS];
    capture t = {0};
    if (capture_record(&t, companions_choose(recent, subject, chosen), chosen))
        graph_cut(g, &t, subject, insist);
    capture_free(&t);
}

static void first_cut_consider(graph *g, node *fresh)
{
    hold_state *state = &g->handles.holds;
    state->count++;
    if (state->unmeasured-- > 0)
        return;
    recent_holds recent = recent_find(g, fresh);
    int64_t load = recent.deepest->weight < LIGHT_WEIGHT ? 0 : node_load(recent.deepest);
    state->unmeasured = FIRST_MEASURE_PERIOD * (uint32_t)least(load + 1, FIRST_CUT);
    if (load == 0 || batch_begin(g, load) || load < FIRST_CUT)
        return;
    state->has_cut = true;
    stream_cut(g, &recent, recent.deepest, false);
}

static void cut_consider(graph *g, node *fresh)
{
    hold_state *state = &g->handles.holds;
    bool matches = state->heavy_depth > 0 && fresh->depth >= state->heavy_depth &&
                   node_likeness(fresh) == state->likeness;
    if (!matches && ++state->count % MEASURE_PERIOD != 0)
        return;
    recent_holds recent = recent_find(g, fresh);
    node *subject = matches ? fresh : recent.deepest;
    if (subject->weight < LIGHT_WEIGHT)
        return;
    int64_t load = node_load(subject);
    bool is_due = load >= (matches ? 1 : OVERDUE), is_news = load > 0 && state->heavy_depth == 0;
    state->heavy_depth = load > 0 ? subject->depth : 0;
    if (!((is_due || is_news) && batch_begin(g, load)) && is_due)
        stream_cut(g, &recent, subject, load >= URGENT);
}

static void graph_bound(graph *g, node *fresh)
{
    hold_state *state = &g->handles.holds;
    if (fresh->operand_count == 0 || fresh->loops != 0)
        return;
    if (state->was_asked)
        stream_restart(g, fresh);
    bool was_steady = state->history.period > 0;
    history_add(&state->history, g->nodes.odometer, g->handles.taken);
    if (was_steady) {
        state->count++;
        if (state->history.period == 0 || history_begins_round(&state->history))
            batch_consider(g, fresh);
    } else if (state->grace > 0) {
        if (--state->grace == 0)
            grace_end(g);
    } else if (cut_can_wait(g)) {
        first_cut_consider(g, fresh);
    } else {
        cut_consider(g, fresh);
    }
}

/* ---- What the user asks for ---- */

/* A loop that tests one of its arrays would leave the others a round behind, to repeat the work
 * that they share. An array that is written to is state, and no temporary, so it goes along. */
static void written_evaluate(call *c, node *asked)
{
    recent_holds recent = recent_find(c->graph, asked);
    call aside;
    call_begin_aside(&aside, c);
    call_share(&aside, asked);
    for (size_t i = recent.count; i-- > 0;) {
        node *n = recent.items[i];
        if (n != asked && n->kind == IR_UPDATE && n->depth >= DEEP_TEST / 2)
            call_share(&aside, n);
    }
    if (aside.held_count > 1 && !aside.failure)
        c->graph->backend.evaluate(&aside, aside.held_count, aside.held);
    error *failure = call_finish_aside(&aside);
    if (failure && error_status(failure) == LZ_ERROR_INTERRUPTED)
        call_fail_with(c, failure);
    else
        error_release(failure);
}

void holds_note_request(call *c, size_t count, node *const *nodes)
{
    hold_state *state = &c->graph->handles.holds;
    state->was_asked = true;
    if (state->grace > 0)
        holds_forget_cut(c->graph);
    if (state->owner != OWNER_KEPT && count == 1 && nodes[0]->depth >= DEEP_TEST &&
        shape_size(&nodes[0]->shape) == 1)
        written_evaluate(c, nodes[0]);
}

/* ---- Calls ---- */

static uint32_t holds_owner(call *c)
{
    uint32_t *owner = c->graph ? &c->graph->handles.holds.owner : NULL;
    if (owner && *owner == OWNER_KEPT && !owner_create(c->graph, owner))
        call_fail_with(c, error_out_of_memory());
    return owner ? *owner : OWNER_KEPT;
}

lz_array lz_hold_at(lz_site site, lz_array array)
{
    call c;
    node *target = call_begin_on_masked(&c, site, "hold", array);
    uint32_t owner = holds_owner(&c);
    lz_array handle = call_handle_for(&c, owner, target);
    if (target && !c.failure) {
        graph_bound(c.graph, target);
        cut_start(&c);
        if (c.failure) {
            handle_release(c.graph, handle.slot_);
            handle = call_handle_for(&c, owner, NULL);
        }
    }
    call_finish_status(&c);
    return handle;
}

lz_status lz_adopt_at(lz_site site, lz_array array, lz_adoption *adoption)
{
    call c;
    node *target = call_begin_on_masked(&c, site, "adopt", array);
    holds_owner(&c);
    if (!adoption)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the pointer for the adoption is NULL");
    else if (!c.failure && !handle_adopt(c.graph, array.slot_))
        call_fail(&c, LZ_ERROR_HANDLE, "the handle is not simply a scope's; adopt an lz_ref of it");
    if (target && adoption && !c.failure) {
        graph *g = c.graph;
        graph_bound(g, target);
        *adoption =
            (lz_adoption){token_context(g->token), target->dtype, target->shape.rank,
                          node_is_masked(target), cut_is_due(&g->handles.holds) || sweep_is_due(g)};
    }
    return call_finish_status(&c);
}

lz_status lz_start_due_at(lz_site site, lz_context *context)
{
    call c;
    if (call_begin(&c, site, "start_due", context)) {
        cut_start(&c);
        if (!c.failure)
            call_tidy(&c);
    }
    return call_finish_status(&c);
}
