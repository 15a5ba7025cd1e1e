/* What holds in every round of a traced loop, as far as one round shows. */
#include "jit/lang/trace.h"

#include <math.h>

/* The values of a slot's `doubt`. Most numbers only rise, and stay within 32 bits. */
enum {
    RISES_A_LITTLE,
    RISES,
    MOVES_EITHER_WAY
};

/* ---- Numbers ---- */

static double reach_of(const state_slot *slot)
{
    if (plain_dtype(&slot->before) == LZ_INT64)
        return slot->doubt == RISES_A_LITTLE ? 0x1p30 : 0x1p50;
    return slot->doubt == RISES_A_LITTLE ? 1e100 : HUGE_VAL;
}

static bool has_bounds(const value *v)
{
    return plain_dtype(v) == LZ_INT64 || plain_dtype(v) == LZ_FLOAT64;
}

value induction_assume(tracer *t, const state_slot *slot)
{
    if (!has_bounds(&slot->before))
        return varying_of(t->m, slot->handle, NULL);
    interval bounds = facts_of(&slot->before).bounds;
    bounds.high += reach_of(slot);
    bounds.low -= slot->doubt == MOVES_EITHER_WAY ? reach_of(slot) : 0;
    if (isnan(bounds.low) || isnan(bounds.high))
        bounds = (interval){-HUGE_VAL, HUGE_VAL};
    facts known = facts_within(t->m, bounds);
    return varying_of(t->m, slot->handle, &known);
}

/* Whether a round adds something to an integer. If so, `drift` is what all the rounds may add. */
static bool drift_find(const tracer *t, const state_slot *slot, interval *drift)
{
    facts first = facts_of(&slot->carried), next = facts_of(&slot->next);
    *drift = (interval){fmin(0, next.bounds.low - first.bounds.low) * t->most_rounds,
                        fmax(0, next.bounds.high - first.bounds.high) * t->most_rounds};
    return plain_dtype(&slot->next) == LZ_INT64 && facts_scale(&next, first.terms[0].atom) == 1;
}

trace_verdict induction_check(tracer *t, state_slot *slot)
{
    if (!has_bounds(&slot->next))
        return TRACE_DONE;
    interval assumed = facts_of(&slot->carried).bounds, reached = facts_of(&slot->next).bounds;
    interval before = facts_of(&slot->before).bounds, drift;
    if (drift_find(t, slot, &drift))
        reached = (interval){before.low + drift.low, before.high + drift.high};
    if (reached.low >= assumed.low && reached.high <= assumed.high)
        return TRACE_DONE;
    if (slot->doubt == MOVES_EITHER_WAY)
        return TRACE_REFUSED;
    slot->doubt = reached.low < assumed.low ? MOVES_EITHER_WAY : slot->doubt + 1;
    return TRACE_AGAIN;
}

/* The one atom of an integer that is a multiple of it plus an offset; otherwise 0. */
static uint64_t sole_atom(const value *v)
{
    facts known = facts_of(v);
    return plain_dtype(v) == LZ_INT64 && known.term_count == 1 ? known.terms[0].atom : 0;
}

/* The bounds have shown that the result fits, though a step on the way to it may wrap. */
static value multiple_offset(int64_t scale, int64_t times, int64_t offset)
{
    return value_of_integer((int64_t)((uint64_t)scale * (uint64_t)times + (uint64_t)offset));
}

value induction_conclude(tracer *t, const state_slot *slot, const value *next)
{
    machine *m = t->m;
    facts known = facts_of(next);
    int64_t count = t->is_counted ? t->loop->count.operand.as.integer : 0;
    if (next->kind == VALUE_NUMBER && t->is_entered)
        return *next;
    if (t->is_counted && sole_atom(next) == sole_atom(&t->counter))
        return multiple_offset(known.terms[0].scale, count - 1, known.offset);
    lz_array array = slot ? slot->handle : next->varying.array;
    if (!slot) {
        known = facts_within(m, known.bounds);
        return varying_of(m, array, &known);
    }
    facts before = facts_of(&slot->before);
    interval drift;
    bool drifts = plain_dtype(&slot->before) == LZ_INT64 && drift_find(t, slot, &drift);
    if (drifts && t->is_counted && known.term_count == 1 && slot->before.kind == VALUE_NUMBER)
        return multiple_offset(known.offset, count - t->loop->round, before.offset);
    facts added = facts_within(m, drifts ? drift : known.bounds);
    interval either = {fmin(before.bounds.low, known.bounds.low),
                       fmax(before.bounds.high, known.bounds.high)};
    if (!drifts || !facts_combine(m, OP_ADD, LZ_INT64, &before, &added, &known))
        known = facts_within(m, either);
    return varying_of(m, array, &known);
}

/* ---- Objects ---- */

static bool is_held_outside(const tracer *t, uint64_t object)
{
    machine *m = t->m;
    for (uint32_t i = 0; i < m->program->symbols.count; i++) {
        bool is_member = m->control->marks[i].written == t->assigned.serial &&
                         m->variables[i].kind != VALUE_STALE;
        if (!is_member && value_holds(m, &m->variables[i], object))
            return true;
    }
    return false;
}

/* An array that passes from one variable to another may be the one that the next round updates.
 * That is safe only if no other name can see it. */
trace_verdict objects_check(tracer *t)
{
    if (t->m->control->oldest_update >= t->first_object)
        return TRACE_DONE;
    for (size_t i = 0; i < t->carried_slots; i++) {
        uint64_t before = t->slots[i].before.object, next = t->slots[i].next.object;
        if (before == next)
            continue;
        if (is_held_outside(t, before) || is_held_outside(t, next))
            return TRACE_PEEL;
        for (size_t k = 0; k < t->carried_slots; k++)
            if (k != i && (t->slots[k].before.object == before || t->slots[k].next.object == next))
                return TRACE_PEEL;
    }
    return TRACE_DONE;
}

/* One that a round takes from a slot which then gets another is that slot's only in the first
 * round. */
uint64_t object_conclude(tracer *t, uint64_t object)
{
    for (size_t i = 0; i < t->carried_slots; i++)
        if (t->slots[i].before.object == object && t->slots[i].next.object != object)
            return ++t->m->objects;
    return object;
}
