#include "jit/graph/orders.h"

#include "jit/graph/holds.h"
#include "jit/ir/chain.h"

enum {
    SERIAL_LENGTH = 64, /* up to which a serial reduction is about as fast as any */
    MANY_LOOPS = 1024,
    WEIGHED_NODES = 128, /* that are looked at before a left side counts as weights */
    KEY_KEPT = UINT8_MAX - 1,
    KEY_SERIAL = UINT8_MAX - 2
};

/* Whether it is an exponential, or has a factor that is computed for each row. */
static bool node_weighs(const node *n)
{
    if (n->kind != IR_APPLY || (n->op != OP_MULTIPLY && n->op != OP_DIVIDE))
        return n->kind == IR_APPLY && n->op == OP_EXP;
    bool by_rows = false;
    for (int i = 0; i < n->operand_count; i++) {
        const node *factor = n->operands[i];
        by_rows |= factor->operand_count > 0 && factor->shape.rank > 0 &&
                   factor->shape.extents[factor->shape.rank - 1] == 1;
    }
    return by_rows;
}

bool contraction_may_weigh(const node *n)
{
    if (n->shape.extents[n->shape.rank - 1] > CHAIN_MOST_COLUMNS)
        return false;
    const node *found[WEIGHED_NODES] = {n->operands[0]};
    bool weighs = false, scored = false;
    for (size_t next = 0, count = 1; next < count; next++) {
        const node *x = found[next];
        bool in_place = x->kind == IR_APPLY || x->kind == IR_RESHAPE || x->kind == IR_VIEW;
        weighs |= node_weighs(x);
        scored |= x->kind == IR_CONTRACT;
        for (int i = 0; in_place && i < x->operand_count; i++) {
            if (count == WEIGHED_NODES)
                return true;
            if (shape_size(&x->operands[i]->shape) == shape_size(&x->shape))
                found[count++] = x->operands[i];
        }
    }
    return weighs && scored;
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
    /* To keep it is to compute all of it, which a frame does in any case. */
    bool whole = n->kind == IR_CONTRACT && contraction_is_tiled(CONTRACTION_OF(n));
    if (!whole && !item->read_whole && loops >= MANY_LOOPS && work / SUMMARY_RATIO > entry->reach)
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
    if (survives && !item_settles(item) && n->loops == 0 && !n->serial && !n->replayed &&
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
        bool survives =
            n->references > item->lost_references && (!item_settles(item) || t->keeps_history);
        bool whole = item->read_whole |= item->requested | (n->pins > 0);
        if (n->kind != IR_APPLY) {
            if (node_needs_order(n) && !item_order(t, (size_t)(item - items), survives, &reviewed))
                return false;
            survives &= !item->kept || t->keeps_history;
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
