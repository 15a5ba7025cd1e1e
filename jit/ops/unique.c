/* Distinct elements: the starts of the runs of equal ones in a sort. */
#include "jit/ops/elementwise.h"
#include "jit/ops/scatter.h"
#include "jit/ops/sort.h"
#include "jit/ops/view.h"
#include "lazuli/sorting.h"

typedef struct grouping {
    int64_t size;
    node *order, *sorted;
    node *is_first; /* by place in the sort */
    node *firsts;   /* the places where that is set */
} grouping;

static grouping grouping_of(call *c, node *flat)
{
    grouping groups = {.size = flat ? flat->shape.extents[0] : 0};
    groups.order = node_argsort(c, flat, groups.size, false);
    groups.sorted = node_sort(c, flat, groups.size, false);
    /* Stored, or every result that is read later would sort again. */
    if (!groups.sorted || !call_evaluate(c, 2, (node *[]){groups.order, groups.sorted}))
        return groups;
    node *previous = node_window(c, groups.sorted, -1, groups.size);
    node *differs = node_binary(c, OP_NOT_EQUAL, groups.sorted, previous);
    /* NaNs come last, so whatever follows one is another. */
    node *after_number = node_unary(c, OP_LOGICAL_NOT, node_unary(c, OP_ISNAN, previous));
    node *at_start = node_binary(c, OP_EQUAL, node_iota(c, LZ_INT64, groups.size),
                                 node_constant(c, LZ_INT64, 0));
    groups.is_first = node_binary(c, OP_LOGICAL_OR, at_start,
                                  node_binary(c, OP_LOGICAL_AND, differs, after_number));
    groups.firsts = node_nonzero_flat(c, groups.is_first);
    return groups;
}

static node *grouping_inverse(call *c, const grouping *groups, const lz_shape *shape)
{
    lz_shape line = {3, {1, groups->size, 1}};
    node *seen = node_scan(c, COMBINE_SUM, 0, node_cast(c, groups->is_first, LZ_INT64));
    node *ranks = node_binary(c, OP_SUBTRACT, seen, node_constant(c, LZ_INT64, 1));
    node *inverse = node_scatter(c, node_empty(c, LZ_INT64, &line), groups->order,
                                 node_reshape(c, ranks, &line), false);
    return node_reshape(c, inverse, shape);
}

static node *grouping_counts(call *c, const grouping *groups)
{
    int64_t count = groups->firsts->shape.extents[0];
    node *is_last =
        node_binary(c, OP_EQUAL, node_iota(c, LZ_INT64, count), node_whole(c, LZ_INT64, count - 1));
    node *ends = node_where(c, is_last, node_whole(c, LZ_INT64, groups->size),
                            node_window(c, groups->firsts, 1, count));
    return node_binary(c, OP_SUBTRACT, ends, groups->firsts);
}

lz_array lz_unique_at(lz_site site, lz_array x, lz_array *indices, lz_array *inverse,
                      lz_array *counts)
{
    call c;
    node *source = call_begin_on(&c, site, "unique", x);
    grouping groups = grouping_of(&c, node_ravel(&c, source));
    node *values = NULL, *parts[3] = {NULL, NULL, NULL};
    if (source && groups.firsts) {
        values = node_gather(&c, groups.sorted, 0, groups.firsts);
        parts[0] = indices ? node_gather(&c, groups.order, 0, groups.firsts) : NULL;
        parts[1] = inverse ? grouping_inverse(&c, &groups, &source->shape) : NULL;
        parts[2] = counts ? grouping_counts(&c, &groups) : NULL;
    }
    lz_array *wanted[3] = {indices, inverse, counts};
    for (int i = 0; i < 3; i++)
        if (wanted[i])
            *wanted[i] = call_handle(&c, parts[i]);
    return call_finish(&c, values);
}
