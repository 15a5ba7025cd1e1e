#include "jit/graph/handle.h"

#include "jit/graph/graph.h"

/* A slot that is in no ring, or 0. */
static uint32_t slot_take(handle_table *table)
{
    uint32_t index = table->first_free;
    if (index != 0) {
        table->first_free = table->slots.items[index].next;
    } else {
        if (table->slots.count == 0 && !list_push(&table->slots, (handle_slot){0}))
            return 0;
        if (table->slots.count == UINT32_MAX || !list_push(&table->slots, (handle_slot){0}))
            return 0;
        index = (uint32_t)table->slots.count - 1;
    }
    table->taken++;
    return index;
}

static void slot_give_back(handle_table *table, uint32_t index)
{
    handle_slot *slot = &table->slots.items[index];
    slot->target = NULL;
    slot->began_variable = slot->follows = false;
    table->taken--;
    /* A slot whose generations have run out is retired, so that no old handle comes back. */
    if (++slot->generation == UINT32_MAX)
        return;
    slot->next = table->first_free;
    table->first_free = index;
}

static bool slot_pins(const handle_slot *slot)
{
    return slot->owner == OWNER_KEPT || slot->variable;
}

static bool slot_holds(const graph *g, const handle_slot *slot)
{
    return slot->owner != OWNER_KEPT && slot->owner == g->handles.holds.owner;
}

static void slot_attach(graph *g, handle_slot *slot, node *target)
{
    slot->target = target;
    target->references++;
    target->handles++;
    target->pins += slot_pins(slot);
    target->holds += slot_holds(g, slot);
    if (target->stranded)
        node_strand(&g->nodes, target, false);
}

/* Leaves the reference for the caller to release. */
static void slot_detach(graph *g, handle_slot *slot, node *target)
{
    if (--target->handles == 0 && target->kind == NODE_BUFFER && target->references > 1) {
        checkpoint_confirm(g, target);
        node_strand(&g->nodes, target, true);
    }
    target->pins -= slot_pins(slot);
    if (slot->leased) {
        g->backend.expire(g, slot->leased);
        slot->leased = NULL;
    }
    if (!slot_holds(g, slot) || --target->holds > 0)
        return;
    target->pins -= target->promoted;
    target->promoted = false;
}

static void slot_link(handle_slot *slots, uint32_t index, uint32_t previous)
{
    uint32_t next = slots[previous].next;
    slots[index].previous = previous;
    slots[index].next = next;
    slots[next].previous = slots[previous].next = index;
}

static void slot_unlink(handle_slot *slots, uint32_t index)
{
    uint32_t previous = slots[index].previous, next = slots[index].next;
    slots[previous].next = next;
    slots[next].previous = previous;
}

bool owner_create(graph *g, uint32_t *owner)
{
    *owner = slot_take(&g->handles);
    if (*owner == 0)
        return false;
    handle_slot *slot = &g->handles.slots.items[*owner];
    slot->previous = slot->next = *owner;
    return true;
}

bool handle_create(graph *g, uint32_t owner, node *target, lz_array *handle)
{
    uint32_t index = slot_take(&g->handles);
    if (index == 0)
        return false;
    handle_slot *slots = g->handles.slots.items, *slot = &slots[index];
    slot->owner = owner;
    slot->variable = NULL; /* as it was, but the compiler can then drop the tests of it */
    slot->serial = g->handles.serials++;
    slot_link(slots, index, owner);
    slot_attach(g, slot, target);
    *handle = (lz_array){g->token, index, slot->generation};
    return true;
}

handle_slot *handle_peek(graph *g, lz_array handle)
{
    if (handle.context_ != g->token || handle.slot_ >= g->handles.slots.count)
        return NULL;
    handle_slot *slot = &g->handles.slots.items[handle.slot_];
    return slot->target && slot->generation == handle.generation_ ? slot : NULL;
}

handle_slot *handle_find(graph *g, lz_array handle)
{
    handle_slot *slot = handle_peek(g, handle);
    if (slot && slot->variable)
        variable_touch(g, slot->variable);
    return slot;
}

void handle_set_variable(graph *g, uint32_t slot, variable_state *v)
{
    handle_slot *changed = &g->handles.slots.items[slot];
    changed->target->pins -= slot_pins(changed);
    changed->variable = v;
    changed->target->pins += slot_pins(changed);
}

bool handle_follow(graph *g, uint32_t slot, uint32_t leader)
{
    handle_slot *slots = g->handles.slots.items, *moved = &slots[slot], *first = &slots[leader];
    if (slot_pins(first) || slot_holds(g, first) || first->follows || slots[first->next].follows)
        return false;
    node *target = moved->target;
    slot_detach(g, moved, target);
    slot_unlink(slots, slot);
    moved->owner = first->owner;
    moved->follows = true;
    slot_link(slots, slot, leader);
    slot_attach(g, moved, target);
    target->references--;
    return true;
}

bool handle_adopt(graph *g, uint32_t slot)
{
    handle_slot *slots = g->handles.slots.items, *moved = &slots[slot];
    if (slot_pins(moved) || slot_holds(g, moved) || moved->follows || slots[moved->next].follows)
        return false;
    slot_unlink(slots, slot);
    moved->owner = g->handles.holds.owner;
    slot_link(slots, slot, moved->owner);
    moved->target->holds++;
    return true;
}

void handle_retarget(graph *g, handle_slot *slot, node *target)
{
    node *old = slot->target;
    slot_attach(g, slot, target);
    slot_detach(g, slot, old);
    node_release(g, old);
}

void handle_release(graph *g, uint32_t slot)
{
    handle_slot *slots = g->handles.slots.items, *released = &slots[slot];
    node *target = released->target;
    slot_unlink(slots, slot);
    slot_detach(g, released, target);
    if (released->variable) {
        variable_free(g, released->variable);
        released->variable = NULL;
    }
    slot_give_back(&g->handles, slot);
    node_release(g, target);
}

void handle_drop(graph *g, uint32_t slot)
{
    const handle_slot *slots = g->handles.slots.items;
    if (slots[slots[slot].next].follows)
        handle_release(g, slots[slot].next);
    handle_release(g, slot);
}

__attribute__((flatten)) void owner_release(graph *g, uint32_t owner)
{
    while (g->handles.slots.items[owner].next != owner)
        handle_release(g, g->handles.slots.items[owner].next);
    slot_give_back(&g->handles, owner);
}

void holds_forget_cut(graph *g)
{
    hold_state *state = &g->handles.holds;
    state->grace = 0;
    while (state->due_count > 0)
        node_release(g, state->due[--state->due_count]);
}

void handles_free(graph *g)
{
    holds_forget_cut(g);
    for (size_t i = 0; i < g->handles.slots.count; i++) {
        const handle_slot *slot = &g->handles.slots.items[i];
        if (slot->target)
            node_release(g, slot->target);
        if (slot->leased)
            g->backend.release(g, slot->leased);
        free(slot->variable);
    }
    free(g->handles.variables.buckets);
    list_free(&g->handles.slots);
}
