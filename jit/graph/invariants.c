#include "jit/graph/invariants.h"

#include "jit/graph/holds.h"

/* A value far larger than its sources may be one that was never meant to exist whole. */
enum {
    MOST_INFLATION = 64,
    MOST_INFLATED_BYTES = 1 << 30
};

bool node_repeats_dearly(const node *n)
{
    bool opaque = ir_kind_expands(n->kind) && n->kind != IR_CONTRACT;
    return n->layer > 0 && (n->kind == IR_GATHER || n->kind == IR_UPDATE || opaque) &&
           shape_size(&n->shape) > SMALL_ELEMENTS;
}

static bool is_view(const node *n)
{
    return n->kind == IR_VIEW || n->kind == IR_RESHAPE;
}

static bool node_suits_storing(const node *n, const beneath *entry)
{
    int64_t size = shape_size(&n->shape);
    bool vast = size / MOST_INFLATION > entry->reach ||
                shape_bytes(&n->shape, n->dtype) > MOST_INFLATED_BYTES;
    return entry->dear >= size && size > SMALL_ELEMENTS && n->loops == 0 &&
           !(holds_is_inflated(n, entry) && vast);
}

/* Whether computing all of a node reads most of that operand. */
static bool node_reads_most(const node *n, int operand)
{
    bool picks = n->kind == IR_VIEW || (n->kind == IR_GATHER && operand == 0);
    return !picks || 2 * shape_size(&n->shape) >= shape_size(&n->operands[operand]->shape);
}

/* From the new work down to the first values with a handle, which later rounds will find again. */
bool invariants_promote(capture *t)
{
    beneath *entries = t->beneath.items;
    bool changed = false;
    for (size_t i = t->items.count; i-- > 0;) {
        const captured *item = &t->items.items[i];
        node *n = item->source;
        bool reread = entries[i].reread && !item->requested && n->pins == 0;
        bool named = n->handles > 0 && !is_view(n) && n->kind != IR_CHECK;
        if (!item->fresh && reread && named && node_suits_storing(n, &entries[i])) {
            node_promote(n);
            changed = true;
        } else if (item->fresh || reread) {
            for (int k = 0; k < n->operand_count; k++)
                entries[item->operands[k]].reread |= node_reads_most(n, k);
        }
    }
    return changed;
}
