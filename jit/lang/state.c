/* The state of a traced loop. Each array or number in a carried variable has a slot. So has each
 * that is left, unless it is known without the device, or is another slot's. */
#include "jit/base/shape.h"
#include "jit/lang/convert.h"
#include "jit/lang/trace.h"

#include <string.h>

enum {
    FEW_ROUNDS = 64 /* of plain numbers, that run on the host even inside a traced body */
};

static const char not_left[] =
    "was assigned in an earlier run of this loop, which did not keep it: assign it before the loop";

static trace_verdict verdict_worse(trace_verdict a, trace_verdict b)
{
    return a > b ? a : b;
}

static bool has_value(const value *v)
{
    return v->kind != VALUE_UNSET && v->kind != VALUE_STALE && v->kind != VALUE_PROVISIONAL;
}

static bool member_add(tracer *t, uint32_t variable)
{
    return list_push(&t->members, (member){.variable = variable}) || report_memory(&t->m->report);
}

/* A variable's `scanned` is the scan's serial if it was read first, one more if it was then
 * assigned, and two more if it was assigned first. */
void state_plan(tracer *t)
{
    machine *m = t->m;
    t->scan = m->control->journals + 1;
    m->control->journals += 3;
    for (uint32_t i = t->loop->steps->start; i < t->loop->steps->end; i++) {
        const step *each = &m->program->steps.items[i];
        if (each->kind != STEP_LOAD && !step_stores(each->kind))
            continue;
        uint64_t *scanned = &m->control->marks[each->argument].scanned;
        if (*scanned < t->scan) {
            *scanned = each->kind == STEP_LOAD ? t->scan : t->scan + 2;
        } else if (*scanned == t->scan && each->kind != STEP_LOAD) {
            ++*scanned;
            if (has_value(&m->variables[each->argument]) && member_add(t, each->argument))
                t->carried_count++;
        }
    }
}

/* ---- Before the body ---- */

static bool needs_slot(const value *leaf)
{
    return leaf->kind == VALUE_ARRAY || value_is_plain(leaf);
}

/* NULL on failure. */
static value *variable_copy(machine *m, uint32_t variable, leaf_list *leaves)
{
    value *copy = machine_allocate(m, 1, sizeof *copy);
    if (copy)
        value_copy(m, &m->memory, &m->variables[variable], copy, leaves);
    return machine_is_fine(m) ? copy : NULL;
}

trace_verdict state_gather(tracer *t)
{
    machine *m = t->m;
    t->members.count = t->carried_count;
    t->first_leaves.count = t->last_leaves.count = t->carried_slots = 0;
    for (size_t i = 0; i < t->carried_count; i++) {
        member *each = &t->members.items[i];
        each->first = variable_copy(m, each->variable, &t->first_leaves);
        if (!each->first || !values_nest_alike(each->first, each->first))
            return TRACE_REFUSED;
    }
    for (size_t i = 0; i < t->first_leaves.count; i++) {
        const value *leaf = t->first_leaves.items[i];
        if (!needs_slot(leaf))
            continue;
        if (t->carried_slots == LZ_MAX_LOOP_STATE ||
            (leaf->kind == VALUE_NUMBER && plain_dtype(leaf) == LZ_UINT64))
            return TRACE_REFUSED;
        t->slots[t->carried_slots].before = *leaf;
        t->slots[t->carried_slots++].handle = as_array(m, leaf, "a number");
    }
    /* A loop has at least one variable. The review will tell how many it really has. */
    if (t->carried_slots + t->left_slots == 0 ||
        t->carried_slots + t->left_slots > LZ_MAX_LOOP_STATE)
        t->left_slots = t->carried_slots == 0;
    for (size_t i = 0; i < t->left_slots; i++)
        t->slots[t->carried_slots + i] = (state_slot){.before = NO_VALUE};
    return machine_is_fine(m) ? TRACE_DONE : TRACE_REFUSED;
}

void state_enter(tracer *t)
{
    state_slot *slot = t->slots;
    for (size_t i = 0; i < t->first_leaves.count; i++) {
        value *leaf = t->first_leaves.items[i];
        if (!needs_slot(leaf))
            continue;
        if (leaf->kind == VALUE_ARRAY)
            leaf->operand.as.array = slot->handle;
        else
            *leaf = induction_assume(t, slot);
        slot++->carried = *leaf;
    }
    for (size_t i = 0; i < t->carried_count; i++) {
        journal_note_read(t->m, t->members.items[i].variable);
        machine_store(t->m, t->members.items[i].variable, *t->members.items[i].first);
    }
}

/* ---- After the body ---- */

/* Whether anything could read the variable after the loop: a step, the caller of the program, or
 * the caller of a function that has updated its object. */
static bool is_needed(const tracer *t, uint32_t variable)
{
    const machine *m = t->m;
    const symbol *named = &m->program->symbols.items[variable];
    const value *last = &m->variables[variable];
    for (size_t i = 0; i < m->wanted_count && !named->owner; i++)
        if (m->wanted[i] && strcmp(m->wanted[i], named->name) == 0)
            return true;
    return (named->first_load > 0 && named->first_load <= t->loop->steps->start) ||
           named->last_load > t->loop->steps->end ||
           m->control->marks[variable].scanned == t->scan + 1 ||
           (last->object && last->object <= m->frame->serial);
}

/* If there may be no round, an earlier value has to pass through. */
static bool must_be_carried(const tracer *t, const journal_entry *entry)
{
    bool may_stay = !t->is_entered && has_value(&entry->before) &&
                    t->m->variables[entry->variable].kind != VALUE_STALE &&
                    is_needed(t, entry->variable);
    return may_stay || entry->marks.exposed >= t->assigned.serial;
}

/* The journal starts with the carried variables. */
static trace_verdict members_find(tracer *t)
{
    const journal_entry *entries = t->assigned.entries.items;
    size_t known = t->carried_count, count = t->assigned.entries.count;
    for (size_t i = known; i < count; i++)
        if (must_be_carried(t, &entries[i]) && member_add(t, entries[i].variable))
            t->carried_count++;
    if (t->carried_count > known)
        return TRACE_AGAIN;
    for (size_t i = known; i < count; i++) {
        value *last = &t->m->variables[entries[i].variable];
        if (last->kind != VALUE_STALE && is_needed(t, entries[i].variable))
            member_add(t, entries[i].variable);
        else if (last->kind != VALUE_STALE)
            *last = (value){VALUE_STALE, .string = span_of(not_left)};
    }
    return TRACE_DONE;
}

static bool leaves_match(const value *first, const value *last)
{
    if (value_is_plain(first))
        return value_is_plain(last) && plain_dtype(first) == plain_dtype(last);
    if (first->kind != VALUE_ARRAY || last->kind != VALUE_ARRAY)
        return value_equal(first, last);
    lz_array a = first->operand.as.array, b = last->operand.as.array;
    lz_shape before = lz_extents(a), after = lz_extents(b);
    return lz_dtype_of(a) == lz_dtype_of(b) && shape_equal(&before, &after);
}

static trace_verdict carried_review(tracer *t)
{
    trace_verdict verdict = TRACE_DONE;
    state_slot *slot = t->slots;
    for (size_t i = 0; i < t->carried_count; i++)
        if (!values_nest_alike(t->members.items[i].first, t->members.items[i].last))
            return TRACE_PEEL;
    for (size_t i = 0; i < t->first_leaves.count; i++) {
        const value *last = t->last_leaves.items[i];
        if (!leaves_match(t->first_leaves.items[i], last))
            return TRACE_PEEL;
        if (!needs_slot(last))
            continue;
        slot->next = *last;
        slot->handle = as_array(t->m, last, "a number");
        if (value_is_plain(last)) {
            verdict = verdict_worse(verdict, induction_check(t, slot));
            slot->after = induction_conclude(t, slot, last);
        }
        slot++;
    }
    return verdict_worse(verdict, objects_check(t));
}

/* The first of that many slots that the body gives this handle; `count` if there is none. */
static size_t slot_find(tracer *t, const lz_array *handle, size_t count)
{
    size_t i = 0;
    for (; i < count; i++) {
        const lz_array *own = value_handle(&t->slots[i].next);
        if (own && memcmp(own, handle, sizeof *own) == 0)
            break;
    }
    return i;
}

static trace_verdict left_review(tracer *t)
{
    size_t count = t->carried_slots;
    bool has_arrays = false;
    for (size_t i = 0; i < t->last_leaves.count; i++) {
        value *leaf = t->last_leaves.items[i];
        has_arrays = has_arrays || leaf->kind == VALUE_ARRAY;
        if (i < t->first_leaves.count)
            continue;
        if (leaf->kind == VALUE_VARYING)
            *leaf = induction_conclude(t, NULL, leaf);
        const lz_array *handle = value_handle(leaf);
        if (!handle || slot_find(t, handle, count) < count)
            continue;
        if (count == LZ_MAX_LOOP_STATE)
            return TRACE_REFUSED;
        t->slots[count++] = (state_slot){*handle, .next = *leaf};
    }
    bool suits_host = t->m->control->traces == 1 || (t->is_counted && t->most_rounds <= FEW_ROUNDS);
    if (count == 0 || (!has_arrays && suits_host))
        return TRACE_REFUSED;
    bool as_planned = count == t->carried_slots + t->left_slots;
    t->left_slots = count - t->carried_slots;
    return as_planned ? TRACE_DONE : TRACE_AGAIN;
}

trace_verdict state_review(tracer *t)
{
    machine *m = t->m;
    if (members_find(t) == TRACE_AGAIN)
        return TRACE_AGAIN;
    for (size_t i = 0; i < t->members.count; i++) {
        member *each = &t->members.items[i];
        each->last = variable_copy(m, each->variable, &t->last_leaves);
    }
    trace_verdict verdict = machine_is_fine(m) ? carried_review(t) : TRACE_REFUSED;
    return verdict > TRACE_AGAIN ? verdict : verdict_worse(verdict, left_review(t));
}

/* ---- After the loop ---- */

static void leaf_deliver(tracer *t, value *leaf, const state_slot *slot, bool is_own)
{
    if (!machine_check(t->m, lz_status_of(slot->handle)))
        return;
    if (leaf->kind == VALUE_ARRAY)
        leaf->object = object_conclude(t, leaf->object);
    else if (is_own)
        *leaf = slot->after;
    if (value_handle(leaf))
        *value_handle(leaf) = slot->handle;
}

static value provisional_make(machine *m, const value *last, const value *entered)
{
    value parts[] = {*last, *entered};
    if (last->kind == VALUE_PROVISIONAL) {
        parts[0] = last->items[0];
        parts[1] = machine_binary(m, OP_BITWISE_AND, &last->items[1], entered);
    }
    return machine_sequence(m, VALUE_PROVISIONAL, 2, parts);
}

void state_deliver(tracer *t, const value *entered)
{
    size_t count = t->carried_slots + t->left_slots, own = 0;
    for (size_t i = 0; i < t->last_leaves.count; i++) {
        value *leaf = t->last_leaves.items[i];
        if (i < t->first_leaves.count && needs_slot(leaf))
            leaf_deliver(t, leaf, &t->slots[own++], true);
        else if (value_handle(leaf))
            leaf_deliver(t, leaf, &t->slots[slot_find(t, value_handle(leaf), count)], false);
    }
    for (size_t i = 0; i < t->members.count && machine_is_fine(t->m); i++) {
        value last = *t->members.items[i].last;
        if (i >= t->carried_count && !t->is_entered)
            last = provisional_make(t->m, &last, entered);
        machine_store(t->m, t->members.items[i].variable, last);
    }
}
