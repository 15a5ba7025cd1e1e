#include "jit/plan/loops.h"

#include "jit/base/numbers.h"
#include "jit/plan/position.h"

enum {
    REDO_BUDGET = 32 /* work for each element that is cheaper than a load in each round */
};

static int layout_compare(const void *counter, const void *layout)
{
    uint32_t wanted = *(const uint32_t *)counter, own = ((const rounds_layout *)layout)->loop.first;
    return (wanted > own) - (wanted < own);
}

/* NULL unless the loop with its counter there is fused. */
static const rounds_layout *layout_of(const planner *p, uint32_t counter)
{
    return p->entries.fused.count == 0
               ? NULL
               : bsearch(&counter, p->entries.fused.items, p->entries.fused.count,
                         sizeof(rounds_layout), layout_compare);
}

static ir_loop loop_ended_by(const planner *p, uint32_t index)
{
    return ir_loop_of(p->function, p->entries.items[index].instruction);
}

static uint32_t marker_add(planner *p, uint32_t index)
{
    uint32_t cluster_id = cluster_add(p, index);
    if (cluster_id != NO_ENTRY)
        p->clusters.items[cluster_id]->opaque = index;
    return cluster_id;
}

static void state_require(planner *p, const ir_instruction *in, uint32_t earliest_cluster)
{
    entry *e = &p->entries.items[entry_index(p, in)];
    entry_require(p, entry_index(p, in), earliest_cluster);
    e->cut = CUT_LOOP;
    /* A short float's argument is a float. */
    e->is_filled =
        e->kind == IR_VIEW && in->operands[0]->kind == IR_SCALAR && !dtype_is_short_float(e->dtype);
}

void loop_end_fuse(planner *p, uint32_t index)
{
    ir_loop loop = loop_ended_by(p, index);
    const rounds_layout *layout = layout_of(p, loop.first);
    uint32_t closing = marker_add(p, index);
    for (uint32_t state = 0; state < loop.state_count && !layout; state++)
        state_require(p, loop_next(&loop, state), closing + 1);
    uint32_t cluster_id = layout ? cluster_add(p, entry_index(p, loop_final(&loop, 0))) : NO_ENTRY;
    if (cluster_id == NO_ENTRY)
        return;
    cluster *d = p->clusters.items[cluster_id];
    d->loop = entry_index(p, ir_at(p->function, loop.first)) + 1;
    d->apart = CUT_LOOP;
    d->rounds = layout;
    rounds_lower(p, cluster_id);
}

void loop_start_fuse(planner *p, uint32_t index)
{
    const entry *counter = &p->entries.items[index];
    const rounds_layout *layout = layout_of(p, counter->position);
    uint32_t opening = marker_add(p, index);
    for (uint32_t state = 0; counter[1 + state].kind == IR_CARRIED; state++)
        if (state_starts_stored(layout, state))
            state_require(p, counter[1 + state].instruction->operands[1], opening + 1);
}

/* Whether a kernel with rounds computes it once, before them. */
static bool invariant_is_hoisted(const planner *p, const cluster *d, const entry *e,
                                 const location *place)
{
    bool hoisted = d->rounds && d->rounds->local_size == 0 &&
                   p->entries.items[d->loop - 1].operands[0] == e->loop;
    for (int axis = 0; axis < e->shape.rank; axis++)
        hoisted &= place->at[axis] == 0 || position_axis(d, place->at[axis]) >= 0;
    return hoisted;
}

bool invariant_fuses(const planner *p, const cluster *d, const entry *e, const location *place)
{
    if (entry_is_view(e) || e->reduced)
        return !e->reduced;
    return (e->size / 4 >= e->footprint && e->cost <= REDO_BUDGET) ||
           invariant_is_hoisted(p, d, e, place);
}

void loop_refuse(planner *p, const entry *e)
{
    uint32_t counter = p->entries.items[e->loop - 1].position;
    if (p->refused->count == 0 || list_last(p->refused) != counter)
        p->failed |= !list_push(p->refused, counter);
}

/* ---- In the plan ---- */

typedef struct assembler {
    plan *made;
    plan_loop *loop;
    const uint32_t *ready_at;
    bool failed;
} assembler;

/* A slot that was filled before the loop, and is used inside, lasts until the loop ends. */
static void slot_outlast(assembler *a, uint32_t slot)
{
    plan_slot *used = &a->made->slots.items[slot];
    if (slot == PLAN_NONE || a->ready_at[slot] > a->loop->opening ||
        used->last_step == a->loop->closing)
        return;
    used->last_step = a->loop->closing;
    a->failed |= !list_push(&a->loop->invariants, slot);
}

static void step_include(assembler *a, const plan_step *step)
{
    for (size_t i = 0; i < step->slots.count; i++)
        slot_outlast(a, step->slots.items[i]);
    if (step->base != PLAN_NONE)
        slot_outlast(a, step->base);
    a->loop->runs_ahead &= !step->launch;
    if (step->loop == PLAN_NONE)
        return;
    const plan_loop *inner = &a->made->loops.items[step->loop];
    for (size_t i = 0; i < inner->states.count; i++) {
        slot_outlast(a, inner->states.items[i].initial);
        slot_outlast(a, inner->states.items[i].next);
    }
}

static plan_state state_slots(const planner *p, const ir_loop *loop, const rounds_layout *layout,
                              uint32_t i, const uint32_t *slots)
{
    plan_state state = {
        slots[entry_index(p, loop_initial(loop, i))], slots[entry_index(p, loop_carried(loop, i))],
        slots[entry_index(p, loop_next(loop, i))], slots[entry_index(p, loop_final(loop, i))],
        !layout && !loop_contains(loop, loop_next(loop, i))};
    if (!state_starts_stored(layout, i))
        state.initial = PLAN_NONE;
    if (layout)
        state.next = state_spliced_axes(loop, i) ? state.carried : state.final;
    return state;
}

bool loop_assemble(const planner *p, plan *made, uint32_t end, const uint32_t *slots,
                   uint32_t *ready_at)
{
    ir_loop loop = loop_ended_by(p, end);
    const rounds_layout *layout = layout_of(p, loop.first);
    plan_step *steps = made->steps.items;
    uint32_t closing = (uint32_t)made->steps.count - 1, opening = closing - 1;
    while (steps[opening].counter != loop.first)
        opening--;
    plan_loop own = {.counter = loop.first,
                     .opening = opening,
                     .closing = closing,
                     .stride = layout ? least(layout->stride, INT32_MAX) : 1,
                     .is_fused = layout != NULL,
                     .has_condition = loop_has_condition(&loop),
                     .runs_ahead = true};
    assembler a = {made, &own, ready_at, !list_reserve(&own.states, loop.state_count)};
    for (uint32_t i = 0; i < loop.state_count && !a.failed; i++) {
        plan_state state = state_slots(p, &loop, layout, i, slots);
        own.states.items[own.states.count++] = state;
        if (state.initial != PLAN_NONE && made->slots.items[state.initial].last_step < opening)
            made->slots.items[state.initial].last_step = opening;
        ready_at[state.carried] = opening + 1;
        ready_at[state.final] = closing + 1;
        made->slots.items[state.final].last_step = closing;
    }
    for (uint32_t number = opening + 1; number < closing; number++)
        step_include(&a, &steps[number]);
    for (size_t i = 0; i < own.states.count; i++) {
        slot_outlast(&a, own.states.items[i].next);
        made->slots.items[own.states.items[i].next].last_step = closing;
    }
    steps[opening].loop = steps[closing].loop = (uint32_t)made->loops.count;
    if (!a.failed && list_push(&made->loops, own))
        return true;
    list_free(&own.states);
    list_free(&own.invariants);
    return false;
}
