#include "jit/plan/loops.h"

#include "jit/base/numbers.h"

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
    entry_require(p, entry_index(p, in), earliest_cluster);
    p->entries.items[entry_index(p, in)].cut = CUT_LOOP;
}

void loop_end_fuse(planner *p, uint32_t index)
{
    ir_loop loop = loop_ended_by(p, index);
    uint32_t closing = marker_add(p, index);
    for (uint32_t state = 0; state < loop.state_count; state++)
        state_require(p, loop_next(&loop, state), closing + 1);
}

void loop_start_fuse(planner *p, uint32_t index)
{
    uint32_t opening = marker_add(p, index);
    for (const entry *e = &p->entries.items[index + 1]; e->kind == IR_CARRIED; e++)
        state_require(p, e->instruction->operands[1], opening + 1);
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
    if (a->ready_at[slot] > a->loop->opening || used->last_step == a->loop->closing)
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

bool loop_assemble(const planner *p, plan *made, uint32_t end, const uint32_t *slots,
                   uint32_t *ready_at)
{
    ir_loop loop = loop_ended_by(p, end);
    plan_step *steps = made->steps.items;
    uint32_t closing = (uint32_t)made->steps.count - 1, opening = closing - 1;
    while (steps[opening].counter != loop.first)
        opening--;
    plan_loop own = {.counter = loop.first,
                     .opening = opening,
                     .closing = closing,
                     .stride = 1,
                     .has_condition = loop_has_condition(&loop),
                     .runs_ahead = true};
    assembler a = {made, &own, ready_at, !list_reserve(&own.states, loop.state_count)};
    for (uint32_t i = 0; i < loop.state_count && !a.failed; i++) {
        plan_state state = {slots[entry_index(p, loop_initial(&loop, i))],
                            slots[entry_index(p, loop_carried(&loop, i))],
                            slots[entry_index(p, loop_next(&loop, i))],
                            slots[entry_index(p, loop_final(&loop, i))],
                            !loop_contains(&loop, loop_next(&loop, i))};
        own.states.items[own.states.count++] = state;
        plan_slot *initial = &made->slots.items[state.initial];
        initial->last_step = (uint32_t)greatest(initial->last_step, opening);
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
