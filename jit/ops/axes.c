#include "jit/ops/axes.h"

#include "jit/ops/view.h"

lz_axes lz_axes_of(int count, const int *items)
{
    lz_axes axes = {.listed = true, .count = count > 0 && !items ? -1 : count};
    for (int k = 0; k < axes.count && k < LZ_MAX_RANK; k++)
        axes.items[k] = items[k];
    return axes;
}

bool axes_resolve(call *c, lz_axes *axes, int rank)
{
    if (!axes->listed) {
        axes->count = rank;
        for (int k = 0; k < rank; k++)
            axes->items[k] = k;
        return true;
    }
    if (axes->count < 0 || axes->count > LZ_MAX_RANK)
        return call_fail(c, LZ_ERROR_ARGUMENT, "a list of axes holds 0 to %d of them, not %d",
                         LZ_MAX_RANK, axes->count);
    for (int k = 0; k < axes->count; k++)
        if (!call_check_axis(c, &axes->items[k], rank))
            return false;
    return true;
}

bool axes_resolve_distinct(call *c, lz_axes *axes, int rank, unsigned *mask)
{
    *mask = 0;
    if (!axes_resolve(c, axes, rank))
        return false;
    for (int k = 0; k < axes->count; k++) {
        if (mask_has_axis(*mask, axes->items[k]))
            return call_fail(c, LZ_ERROR_SHAPE, "axis %d is repeated", axes->items[k]);
        *mask |= 1U << axes->items[k];
    }
    return true;
}

node *axes_resolve_one(call *c, node *source, lz_axes axes, int *axis)
{
    *axis = 0;
    if (!source || !axes.listed || axes_name_scalar(&axes, source->shape.rank))
        return node_ravel(c, source);
    if (axes.count != 1)
        return call_fail(c, LZ_ERROR_ARGUMENT, "it takes one axis, not %d", axes.count);
    *axis = axes.items[0];
    return call_check_axis(c, axis, source->shape.rank) ? source : NULL;
}

bool rank_check(call *c, int rank)
{
    if (rank > LZ_MAX_RANK)
        call_fail(c, LZ_ERROR_LIMIT, "the result would have %d axes, and the limit is %d", rank,
                  LZ_MAX_RANK);
    return rank <= LZ_MAX_RANK;
}
