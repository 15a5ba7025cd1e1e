#include "jit/graph/holds.h"

#include "jit/base/numbers.h"
#include "jit/graph/invariants.h"
#include "jit/ir/order.h"

enum {
    SHALLOW_TERMS = 128,
    INFLATED_PASSES = 4, /* before an inflated value is stored after all */
    INFLATED_LAYERS = 8  /* the same for a chain that ends in a huge value, or in a broadcast */
};

static bool node_computes(const node *n)
{
    return n->operand_count > 0 && n->kind != IR_VIEW && n->kind != IR_RESHAPE;
}

bool holds_is_inflated(const node *n, const beneath *entry)
{
    int64_t size = shape_size(&n->shape);
    return size > SMALL_ELEMENTS && size > 2 * entry->reach;
}

/* How many terms make one element of a reduction or a product of matrices. */
static int64_t terms_each(const node *n)
{
    const lz_shape *terms = &n->operands[0]->shape;
    return n->kind == IR_CONTRACT ? terms->extents[terms->rank - 1]
                                  : shape_size(terms) / shape_size(&n->shape);
}

static beneath item_beneath(const captured *item, const beneath *entries)
{
    const node *n = item->source;
    int64_t size = shape_size(&n->shape);
    beneath found = {.passes = n->passes, .dear = node_repeats_dearly(n) ? size : 0};
    for (int i = 0; i < n->operand_count; i++) {
        const beneath *operand = &entries[item->operands[i]];
        found.reach = greatest(found.reach, operand->reach);
        found.dear = greatest(found.dear, operand->dear);
        found.passes = (uint8_t)greatest(found.passes, operand->passes);
        if (operand->costly >= size)
            found.costly = operand->costly;
    }
    /* The scores of all pairs are cheap to compute again, and may never need to be stored. */
    bool sums = n->kind == IR_CONTRACT &&
                (!contraction_is_tiled(CONTRACTION_OF(n)) ||
                 (terms_each(n) <= SHALLOW_TERMS && holds_is_inflated(n, &found)));
    bool opaque =
        (ir_kind_expands(n->kind) && !sums) || n->kind == IR_OUTPUT || n->kind == IR_FINAL;
    bool summary =
        (n->kind == IR_REDUCE || sums) && size <= found.reach && terms_each(n) >= SUMMARY_RATIO;
    if (opaque || summary)
        found.costly = size;
    if (opaque || n->kind == NODE_BUFFER || n->kind == IR_IOTA)
        found.reach = greatest(found.reach, size);
    return found;
}

void node_promote(node *n)
{
    n->promoted = true;
    n->pins++;
}

/* Only the values that new work reads are stored, so the temporaries beneath them still fuse. */
static bool chain_ends_promote(const capture *t, const captured *item)
{
    bool changed = false;
    for (int i = 0; item->fresh && i < item->source->operand_count; i++) {
        node *n = item->source->operands[i];
        bool storable = node_is_storable(n) && n->kind != IR_CHECK;
        if (n->layer < CHAIN_LAYERS || n->pins > 0 || !storable ||
            t->items.items[item->operands[i]].requested)
            continue;
        bool dear = holds_is_inflated(n, &t->beneath.items[item->operands[i]]) &&
                    (!node_computes(n) || shape_bytes(&n->shape, n->dtype) > HUGE_BYTES);
        if (!dear || n->layer >= INFLATED_LAYERS) {
            node_promote(n);
            changed = true;
        }
    }
    return changed;
}

bool holds_review(capture *t)
{
    beneath *entries = t->beneath.items;
    bool changed = false;
    for (size_t i = 0; i < t->items.count; i++) {
        node *n = t->items.items[i].source;
        beneath *found = &entries[i];
        changed |= chain_ends_promote(t, &t->items.items[i]);
        *found = item_beneath(&t->items.items[i], entries);
        int needed = holds_is_inflated(n, found) ? INFLATED_PASSES : 1;
        if (n->holds > 0 && n->pins == 0 && n->operand_count > 0 && n->loops == 0 &&
            !t->items.items[i].requested && (found->costly > 0 || found->passes >= needed)) {
            node_promote(n);
            changed = true;
        }
        if (n->pins > 0 && n->operand_count > 0)
            *found = (beneath){.reach = greatest(found->reach, shape_size(&n->shape))};
    }
    return (t->repeats && invariants_promote(t)) || changed;
}

static uint8_t item_layer(const capture *t, const captured *item)
{
    int64_t layer = 1;
    for (int i = 0; i < item->source->operand_count; i++) {
        const captured *operand = &t->items.items[item->operands[i]];
        if (!operand->fresh)
            layer = greatest(layer, operand->source->layer + 1);
        else if (!operand->requested && operand->source->pins == 0)
            layer = greatest(layer, operand->source->layer);
    }
    return (uint8_t)least(layer, INFLATED_LAYERS);
}

void holds_count_pass(const capture *t)
{
    for (size_t i = 0; i < t->items.count; i++) {
        const captured *item = &t->items.items[i];
        node *n = item->source;
        if (item->serial)
            n->serial = true;
        if (item->fresh)
            n->layer = item_layer(t, item);
        if (t->held_count > 0 && node_computes(n) && n->passes < INFLATED_PASSES)
            n->passes++;
    }
}
