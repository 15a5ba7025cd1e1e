#include "jit/plan/holds.h"

#include "jit/base/numbers.h"

enum {
    SMALL_ELEMENTS = 1 << 16,
    INFLATED_PASSES = 4, /* before an inflated value is stored after all */
    SUMMARY_RATIO = 8    /* a reduction that shrinks its input this much is cheap to store */
};

static bool node_computes(const node *n)
{
    return n->operand_count > 0 && n->kind != NODE_VIEW && n->kind != NODE_RESHAPE;
}

bool holds_is_inflated(const node *n, const beneath *entry)
{
    int64_t size = shape_size(&n->shape);
    return size > SMALL_ELEMENTS && size > 2 * entry->reach;
}

static beneath item_beneath(const tape_item *item, const beneath *entries)
{
    const node *n = item->source;
    int64_t size = shape_size(&n->shape);
    beneath found = {.passes = n->passes};
    for (int i = 0; i < n->operand_count; i++) {
        const beneath *operand = &entries[item->operands[i]];
        found.reach = greatest(found.reach, operand->reach);
        found.passes = (uint8_t)greatest(found.passes, operand->passes);
        if (operand->costly >= size)
            found.costly = operand->costly;
    }
    bool opaque = n->kind == NODE_KERNEL || n->kind == NODE_OUTPUT;
    bool summary = n->kind == NODE_REDUCE && size <= found.reach &&
                   size * SUMMARY_RATIO <= shape_size(&n->operands[0]->shape);
    if (opaque || summary)
        found.costly = size;
    if (opaque || n->kind == NODE_BUFFER || n->kind == NODE_IOTA)
        found.reach = greatest(found.reach, size);
    return found;
}

bool holds_review(tape *t)
{
    beneath *entries = t->beneath.items;
    bool changed = false;
    for (size_t i = 0; i < t->items.count; i++) {
        node *n = t->items.items[i].source;
        beneath *found = &entries[i];
        *found = item_beneath(&t->items.items[i], entries);
        int needed = holds_is_inflated(n, found) ? INFLATED_PASSES : 1;
        if (n->holds > 0 && n->pins == 0 && n->operand_count > 0 && !t->items.items[i].requested &&
            (found->costly > 0 || found->passes >= needed)) {
            n->promoted = changed = true;
            n->pins++;
        }
        if (n->pins > 0 && n->operand_count > 0)
            *found = (beneath){.reach = greatest(found->reach, shape_size(&n->shape))};
    }
    return changed;
}

void holds_count_pass(const tape *t)
{
    for (size_t i = 0; t->held_count > 0 && i < t->items.count; i++) {
        node *n = t->items.items[i].source;
        if (node_computes(n) && n->passes < INFLATED_PASSES)
            n->passes++;
    }
}
