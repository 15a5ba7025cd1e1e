#include "jit/graph/handle.h"

#include "jit/graph/graph.h"

/* A slot that is a ring of its own, or 0. */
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
    handle_slot *slot = &table->slots.items[index];
    slot->previous = slot->next = index;
    return index;
}

static void slot_give_back(handle_table *table, uint32_t index)
{
    handle_slot *slot = &table->slots.items[index];
    slot->target = NULL;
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

static void slot_attach(const graph *g, handle_slot *slot, node *target)
{
    slot->target = target;
    target->references++;
    target->handles++;
    target->pins += slot_pins(slot);
    target->holds += slot_holds(g, slot);
}

/* Leaves the reference for the caller to release. */
static void slot_detach(graph *g, const handle_slot *slot, node *target)
{
    target->handles--;
    target->pins -= slot_pins(slot);
    if (!slot_holds(g, slot) || --target->holds > 0)
        return;
    target->pins -= target->promoted;
    target->promoted = false;
    if (target->kind != NODE_BUFFER || target->references == 1)
        return;
    int64_t bytes = (int64_t)shape_bytes(&target->shape, target->dtype);
    g->handles.holds.dropped_bytes += bytes;
    g->handles.holds.unswept_bytes += bytes;
    g->handles.holds.unswept_buffers++;
}

bool owner_create(graph *g, uint32_t *owner)
{
    *owner = slot_take(&g->handles);
    return *owner != 0;
}

bool handle_create(graph *g, uint32_t owner, node *target, const lz_array *variable,
                   lz_array *handle)
{
    uint32_t index = slot_take(&g->handles);
    if (index == 0)
        return false;
    handle_slot *slots = g->handles.slots.items, *slot = &slots[index];
    slot->variable = variable;
    slot->owner = slot->previous = owner;
    slot->next = slots[owner].next;
    slots[slot->next].previous = slots[owner].next = index;
    slot_attach(g, slot, target);
    *handle = (lz_array){g->token, index, slot->generation};
    return true;
}

handle_slot *handle_find(graph *g, lz_array handle)
{
    if (handle.context_ != g->token || handle.slot_ >= g->handles.slots.count)
        return NULL;
    handle_slot *slot = &g->handles.slots.items[handle.slot_];
    return slot->target && slot->generation == handle.generation_ ? slot : NULL;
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
    slots[released->previous].next = released->next;
    slots[released->next].previous = released->previous;
    slot_detach(g, released, target);
    slot_give_back(&g->handles, slot);
    node_release(g, target);
}

__attribute__((flatten)) void owner_release(graph *g, uint32_t owner)
{
    while (g->handles.slots.items[owner].next != owner)
        handle_release(g, g->handles.slots.items[owner].next);
    slot_give_back(&g->handles, owner);
}

void handles_free(graph *g)
{
    for (size_t i = 0; i < g->handles.slots.count; i++)
        if (g->handles.slots.items[i].target)
            node_release(g, g->handles.slots.items[i].target);
    list_free(&g->handles.slots);
}
