/* Which entries could be in a product's epilogue: its *followers*, which are elementwise functions
 * or rearrangements of it; reductions of their rows; and elementwise functions of those. */
#include "jit/base/numbers.h"
#include "jit/plan/products.h"

/* The axis of a follower that would be its product's columns, as a bit; or 0. */
static unsigned column_axis(const entry *entries, const entry *e)
{
    if (!e->follows || e->stored)
        return 0;
    int last = e->shape.rank - 1;
    while (last > 0 && e->shape.extents[last] == 1)
        last--;
    return (unsigned)(e->shape.extents[last] == entries[e->product - 1].shape.extents[2]) << last;
}

static bool reduces_rows(const entry *entries, const entry *reduction)
{
    const entry *terms = &entries[reduction->operands[0]];
    unsigned columns = column_axis(entries, terms);
    lz_shape others = shape_reduced(&terms->shape, ~(unsigned)reduction->axes | columns);
    return !reduction->serial && reduction->axes & columns && shape_size(&others) == 1;
}

/* Whether only reductions use the product, through these terms. */
static bool ends_product(const entry *terms)
{
    return terms->dominates && terms->consumers == terms->reducers;
}

unsigned epilogue_axis(const entry_list *list, const entry *reduction)
{
    const entry *terms = &list->items[reduction->operands[0]];
    bool is_plain = combiner_components(reduction->op) == 1 && !reduction->serial;
    return is_plain && ends_product(terms) && terms->consumers == 1 &&
                   !reduces_rows(list->items, reduction)
               ? column_axis(list->items, terms) & reduction->axes
               : 0;
}

int64_t epilogue_parts(const entry_list *list, const entry *reduction)
{
    const entry *terms = &list->items[reduction->operands[0]];
    if (!ends_product(terms) || !reduces_rows(list->items, reduction))
        return 0;
    const entry *product = &list->items[terms->product - 1];
    return divide_up(product->shape.extents[2], product_tiling(product)->column_span);
}

/* The latest product that comes to the entry unstored, plus one; or 0 if any of its values are
 * broadcast on the way, and so would be needed again after their tile is gone. */
static uint32_t product_beneath(const entry *entries, const entry *e, const uint32_t *operands,
                                int count)
{
    if (e->kind == IR_REDUCE)
        return reduces_rows(entries, e) ? entries[operands[0]].product : 0;
    if (e->kind != IR_APPLY && e->kind != IR_CALL && !entry_is_view(e))
        return 0;
    uint32_t latest = 0;
    bool broadcast = false;
    for (int i = 0; i < count; i++) {
        const entry *operand = &entries[operands[i]];
        if (operand->stored || operand->loop != e->loop || operand->product < latest)
            continue;
        broadcast = (broadcast && operand->product == latest) || operand->size != e->size;
        latest = operand->product;
    }
    return broadcast ? 0 : latest;
}

void epilogue_note(entry_list *list)
{
    entry *entries = list->items, *e = &list_last(list);
    uint32_t operands[MAX_LISTED_OPERANDS];
    int count = entry_operands(list, e, operands);
    e->holed = e->kind == IR_HOLE;
    e->upstream = e->kind == IR_TILED ? (uint32_t)list->count : 0;
    for (int i = 0; i < count && e->kind != IR_TILED; i++) {
        e->holed |= entries[operands[i]].holed;
        e->upstream = (uint32_t)greatest(e->upstream, entries[operands[i]].upstream);
    }
    e->product = e->kind == IR_TILED ? e->upstream : product_beneath(entries, e, operands, count);
    e->follows = e->dominates = false;
    if (e->product == 0 || e->size != entries[e->product - 1].size)
        return;
    entry *product = &entries[e->product - 1];
    for (int i = 0; i < count; i++)
        product->open_uses -= entries[operands[i]].product == e->product;
    e->follows = true;
    e->dominates = product->open_uses == 0;
    product->open_uses += e->consumers + e->wanted;
}
