#include "jit/lang/carry.h"

/* A handle of the scope around the loop, at the fixed address that lz_set needs. */
typedef struct slot {
    lz_array handle;
    bool is_set;
} slot;

struct holder {
    uint32_t variable;
    value held;
    arena memory;   /* of the items of `held` */
    arena outdated; /* of its former items, which other variables may share until the round ends */
    LIST(slot *) slots;
    size_t first_slot;             /* of those that the current round replaces */
    size_t first_leaf, leaf_count; /* likewise, in the carrier's list */
};

/* Rounds mostly assign in the same order, so the search starts from a hint. */
static holder *holder_find(machine *m, carrier *self, uint32_t variable, size_t hint)
{
    for (size_t i = 0; i < self->holders.count; i++) {
        holder *each = self->holders.items[(hint + i) % self->holders.count];
        if (each->variable == variable)
            return each;
    }
    holder *added = calloc(1, sizeof *added);
    if (!added || !list_push(&self->holders, added)) {
        free(added);
        report_memory(&m->report);
        return NULL;
    }
    added->variable = variable;
    return added;
}

/* Of a list that has only been appended to, just the new items are copied. */
static void holder_copy(machine *m, holder *h, leaf_list *leaves)
{
    value next = m->variables[h->variable];
    h->first_leaf = leaves->count;
    if (next.kind == VALUE_LIST && h->held.kind == VALUE_LIST && next.items == h->held.items &&
        next.count >= h->held.count) {
        h->first_slot = h->slots.count;
        for (size_t i = h->held.count; i < next.count; i++)
            value_copy(m, &h->memory, &next.items[i], (value *)&next.items[i], leaves);
        h->held = next;
    } else {
        h->first_slot = 0;
        h->outdated = h->memory;
        h->memory = (arena){0};
        value_copy(m, &h->memory, &next, &h->held, leaves);
    }
    h->leaf_count = leaves->count - h->first_leaf;
}

static void handles_renew(machine *m, const leaf_list *leaves)
{
    for (size_t i = 0; i < leaves->count && machine_is_fine(m); i++) {
        lz_array *handle = value_handle(leaves->items[i]);
        if (handle)
            machine_check(m, lz_status_of(*handle = lz_ref_at(machine_site(m), *handle)));
    }
}

/* Only state is given to lz_set, since an evaluation stores what that holds. */
static void slot_fill(machine *m, slot *s, lz_array *handle, lz_scope round, bool is_state)
{
    lz_site site = machine_site(m);
    lz_array old = s->handle;
    if (!s->is_set)
        s->handle = lz_escape_at(site, round, *handle);
    lz_array plain = s->handle;
    if (is_state || s->is_set)
        machine_check(m, lz_set_at(site, &s->handle, *handle));
    if (!s->is_set && old.context_)
        lz_drop_at(site, old);
    if (!s->is_set && is_state)
        lz_drop_at(site, plain);
    s->is_set = s->is_set || is_state;
    machine_check(m, lz_status_of(*handle = s->handle));
}

static void slots_trim(machine *m, holder *h, size_t count)
{
    while (h->slots.count > count) {
        slot *last = h->slots.items[--h->slots.count];
        if (last->handle.context_)
            lz_drop_at(m->report.site, last->handle);
        free(last);
    }
}

static slot *slot_at(machine *m, holder *h, size_t number)
{
    if (number < h->slots.count)
        return h->slots.items[number];
    slot *added = calloc(1, sizeof *added);
    if (added && list_push(&h->slots, added))
        return added;
    free(added);
    report_memory(&m->report);
    return NULL;
}

static void holder_fill(machine *m, const carrier *self, holder *h, lz_scope round)
{
    bool is_state = m->control->marks[h->variable].exposed >= self->first_serial;
    size_t filled = h->first_slot;
    for (size_t i = 0; i < h->leaf_count && machine_is_fine(m); i++) {
        lz_array *handle = value_handle(self->leaves.items[h->first_leaf + i]);
        slot *s = handle ? slot_at(m, h, filled++) : NULL;
        if (s)
            slot_fill(m, s, handle, round, is_state);
    }
    slots_trim(m, h, filled);
    arena_free(&h->outdated);
    m->variables[h->variable] = h->held;
}

/* Variables may have swapped values, so all are copied before any holder lets go of anything. */
void carrier_take(machine *m, carrier *self, const journal *assigned, lz_scope round)
{
    self->leaves.count = 0;
    for (size_t i = 0; i < assigned->entries.count && machine_is_fine(m); i++) {
        holder *h = holder_find(m, self, assigned->entries.items[i].variable, i);
        if (h)
            holder_copy(m, h, &self->leaves);
    }
    handles_renew(m, &self->leaves);
    for (size_t i = 0; i < assigned->entries.count && machine_is_fine(m); i++)
        holder_fill(m, self, holder_find(m, self, assigned->entries.items[i].variable, i), round);
}

void carrier_finish(machine *m, carrier *self)
{
    for (size_t i = 0; i < self->holders.count; i++) {
        holder *h = self->holders.items[i];
        self->leaves.count = 0;
        if (machine_is_fine(m))
            value_copy(m, &m->memory, &h->held, &m->variables[h->variable], &self->leaves);
        handles_renew(m, &self->leaves);
        slots_trim(m, h, 0);
        list_free(&h->slots);
        arena_free(&h->memory);
        arena_free(&h->outdated);
        free(h);
    }
    list_free(&self->holders);
    list_free(&self->leaves);
}
