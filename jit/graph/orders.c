#include "jit/graph/orders.h"

#include "jit/graph/holds.h"

enum {
    SERIAL_LENGTH = 64, /* up to which a serial reduction is about as fast as any */
    MANY_LOOPS = 1024,
    MOST_FACTOR_STEPS = 16,
    KEY_KEPT = UINT8_MAX - 1,
    KEY_SERIAL = UINT8_MAX - 2
};

bool contraction_may_weigh(const node *n)
{
    const node *x = n->operands[0];
    for (int steps = 0; steps < MOST_FACTOR_STEPS; steps++) {
        op_id op = x->kind == IR_APPLY ? x->op : OP_COUNT;
        bool scales = op == OP_MULTIPLY || op == OP_DIVIDE;
        if (!scales && op != OP_CAST && x->kind != IR_RESHAPE && x->kind != IR_VIEW)
            return op == OP_EXP;
        int whole = scales && shape_size(&x->operands[0]->shape) < shape_size(&x->shape);
        const node *factor = scales ? x->operands[1 - whole] : NULL;
        if (factor && factor->operand_count > 0 && factor->shape.rank > 0 &&
            factor->shape.extents[factor->shape.rank - 1] == 1)
            return true;
        x = x->operands[whole];
    }
    return true;
}

static bool node_samples(const node *n)
{
    return (n->kind == IR_VIEW || n->kind == IR_GATHER) &&
           shape_size(&n->shape) <= shape_size(&n->operands[0]->shape) / SUMMARY_RATIO;
}

static bool keeping_is_dear(const captured *item, const beneath *entry)
{
    const node *n = item->source;
    const lz_shape *terms = &n->operands[0]->shape;
    lz_shape across = shape_reduced(terms, n->axes);
    int64_t size = shape_size(&n->shape), work = shape_size(terms), loops = shape_size(&across);
    if (n->kind == IR_CONTRACT) {
        loops = size;
        if (__builtin_mul_overflow(size, terms->extents[terms->rank - 1], &work))
            work = INT64_MAX;
    }
    /* To keep it is to compute all of it. */
    if (!item->read_whole && loops >= MANY_LOOPS && work / SUMMARY_RATIO > entry->reach)
        return true;
    if (size <= SMALL_ELEMENTS || size <= entry->reach / SUMMARY_RATIO)
        return false;
    if (work / loops <= (n->kind == IR_SCAN ? SUMMARY_RATIO : SERIAL_LENGTH))
        return true;
    return loops > SMALL_ELEMENTS && holds_is_inflated(n, entry) &&
           shape_bytes(&n->shape, n->dtype) > HUGE_BYTES;
}

/* Most captures never need `beneath`, so it is filled on demand. */
static bool item_choose(capture *t, size_t position, bool *reviewed)
{
    captured *item = &t->items.items[position];
    if (!item->read_whole || shape_size(&item->source->shape) > SMALL_ELEMENTS) {
        if (!*reviewed && !list_reserve(&t->beneath, t->items.count))
            return false;
        if (!*reviewed)
            holds_review(t);
        *reviewed = true;
        item->serial = keeping_is_dear(item, &t->beneath.items[position]);
    }
    item->kept = !item->serial;
    return true;
}

/* Whether it is stored for good, and so lets go of its operands. A checkpoint does not. */
static bool item_settles(const captured *item)
{
    const node *n = item->source;
    return item->kept || (item->requested && !n->stays_pending) ||
           n->pins > (uint32_t)(n->promoted && n->holds == 0);
}

__attribute__((noinline)) static bool item_order(capture *t, size_t position, bool survives,
                                                 bool *reviewed)
{
    captured *item = &t->items.items[position];
    const node *n = item->source;
    item->serial = n->serial;
    if (survives && n->loops == 0 && !n->serial && !n->replayed &&
        !item_choose(t, position, reviewed))
        return false;
    uint64_t word = (uint64_t)(position + 1) << 8 | (item->kept ? KEY_KEPT : KEY_SERIAL);
    return !(item->kept || item->serial) || list_push(&t->key, word);
}

bool orders_choose(capture *t)
{
    bool reviewed = t->held_count > 0 || t->layered;
    captured *items = t->items.items, *lowest = items + t->first_order - 1;
    for (captured *item = items + t->items.count; item-- > lowest;) {
        const node *n = item->source;
        int count = n->operand_count;
        if (count == 0)
            continue;
        bool survives = n->references > item->lost_references && !item_settles(item);
        bool whole = item->read_whole |= item->requested | (n->pins > 0);
        if (n->kind != IR_APPLY) {
            if (node_needs_order(n) && !item_order(t, (size_t)(item - items), survives, &reviewed))
                return false;
            survives &= !item->kept;
            whole = item->kept || (whole && !node_samples(n));
        }
        for (int k = 0; k < count; k++) {
            captured *operand = &items[item->operands[k]];
            operand->lost_references = (uint16_t)(operand->lost_references + !survives);
            operand->read_whole |= whole;
        }
    }
    return true;
}
