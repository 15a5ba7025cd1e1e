/* Merging of axes. With a outside b, of extent n, the merged axis is m = a * n + b. Every sum gets
 * m - a * n in place of b, and if that leaves any a behind, a becomes m / n. */
#include "jit/plan/placement.h"
#include "jit/plan/position.h"

#include <string.h>

/* The multiple of the outer axis that a sum would keep. */
static int64_t sum_residue(const cluster *d, value_id id, const uint8_t pair[2])
{
    uint64_t outer = (uint64_t)position_coefficient(d, id, d->axis_values[pair[0]]);
    uint64_t inner = (uint64_t)position_coefficient(d, id, d->axis_values[pair[1]]);
    return (int64_t)(outer - inner * (uint64_t)d->extents[pair[1]]);
}

static bool pair_merges_freely(const cluster *d, const uint8_t pair[2])
{
    for (size_t i = 0; i < d->order.count; i++) {
        value_id id = d->order.items[i];
        if (cluster_value(d, id)->kind == INSTRUCTION_SUM && sum_residue(d, id, pair) != 0)
            return false;
    }
    return true;
}

static void sum_replace(cluster *d, value_id id, value_id atom, int64_t coefficient)
{
    value *v = cluster_value(d, id);
    size_t first = d->terms.count;
    if (!list_reserve(&d->terms, first + v->term_count + 1)) {
        d->failed = true;
        return;
    }
    for (uint32_t i = 0; i < v->term_count; i++)
        if (cluster_terms(d, v)[i].value != atom)
            d->terms.items[d->terms.count++] = cluster_terms(d, v)[i];
    if (coefficient != 0)
        d->terms.items[d->terms.count++] = (term){atom, coefficient};
    v->first_term = (uint32_t)first;
    v->term_count = (uint32_t)(d->terms.count - first);
}

static void pair_merge(cluster *d, axis_list *list, int at)
{
    const uint8_t *pair = &list->axes[at];
    value_id outer = d->axis_values[pair[0]], inner = d->axis_values[pair[1]];
    int64_t extent = d->extents[pair[1]];
    for (size_t i = 0; i < d->order.count; i++) {
        value_id id = d->order.items[i];
        if (cluster_value(d, id)->kind == INSTRUCTION_SUM)
            sum_replace(d, id, outer, sum_residue(d, id, pair));
    }
    d->extents[pair[1]] *= d->extents[pair[0]];
    cluster_value(d, inner)->high = d->extents[pair[1]] - 1;
    /* A sum of its own, since an equal one from before the merge may be out of date. */
    value merged = {
        .kind = INSTRUCTION_SUM, .first_term = (uint32_t)d->terms.count, .term_count = 1};
    d->failed |= !list_push(&d->terms, (term){inner, 1}) || !list_push(&d->values, merged);
    value *derived = cluster_value(d, outer);
    derived->kind = INSTRUCTION_QUOTIENT;
    derived->operand_count = 1;
    derived->operands[0] = (value_id)d->values.count - 1;
    derived->number = extent;
    memmove(list->axes + at, list->axes + at + 1, (size_t)(--list->count - at));
    cluster_order(d);
}

void cluster_merge_axes(cluster *d)
{
    for (int space = 0; space < d->space_count; space++) {
        axis_list *list = &d->spaces[space].list;
        int first = list->count - cluster_plain_axes(d, space);
        for (int at = list->count - 2; at >= first && !d->failed; at--)
            if (pair_merges_freely(d, &list->axes[at]))
                pair_merge(d, list, at);
    }
}

void cluster_merge_last(cluster *d, int space)
{
    axis_list *list = &d->spaces[space].list;
    pair_merge(d, list, list->count - 2);
}
