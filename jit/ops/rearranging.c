/* Views that change an array's shape or the order of its elements. */
#include "jit/ops/axes.h"
#include "jit/ops/view.h"
#include "lazuli/views.h"

#include <inttypes.h>

/* Fills in the extent given as -1, if there is one and it can be known. */
static bool shape_infer(call *c, lz_shape *shape, int64_t size)
{
    int unknown = -1;
    for (int axis = 0; axis < shape->rank && axis < LZ_MAX_RANK; axis++) {
        if (shape->extents[axis] != -1)
            continue;
        if (unknown >= 0)
            return call_fail(c, LZ_ERROR_SHAPE, "only one extent may be -1");
        unknown = axis;
        shape->extents[axis] = 1;
    }
    if (!call_check_shape(c, shape))
        return false;
    int64_t known = shape_size(shape);
    if (unknown >= 0)
        shape->extents[unknown] = known > 0 && size % known == 0 ? size / known : -1;
    if (unknown >= 0 ? shape->extents[unknown] >= 0 : known == size)
        return true;
    return call_fail(c, LZ_ERROR_SHAPE, "%" PRId64 " elements cannot take the shape %s", size,
                     shape_spell(*shape).text);
}

lz_array lz_reshape_at(lz_site site, lz_array x, lz_shape shape)
{
    call c;
    node *source = call_begin_on(&c, site, "reshape", x);
    bool fits = source && shape_infer(&c, &shape, shape_size(&source->shape));
    return call_finish(&c, fits ? node_reshape(&c, source, &shape) : NULL);
}

lz_array lz_ravel_at(lz_site site, lz_array x)
{
    call c;
    node *source = call_begin_on(&c, site, "ravel", x);
    return call_finish(&c, node_ravel(&c, source));
}

static node *node_squeeze(call *c, node *source, lz_axes axes)
{
    unsigned mask;
    if (!source || axes_name_scalar(&axes, source->shape.rank))
        return source;
    if (!axes_resolve_distinct(c, &axes, source->shape.rank, &mask))
        return NULL;
    view v = {0};
    for (int axis = 0; axis < source->shape.rank; axis++) {
        int64_t extent = source->shape.extents[axis];
        if (axes.listed && mask_has_axis(mask, axis) && extent != 1)
            return call_fail(c, LZ_ERROR_SHAPE, "axis %d has extent %" PRId64 ", not 1", axis,
                             extent);
        if (!mask_has_axis(mask, axis) || extent != 1)
            view_append_whole(&v, &source->shape, axis);
    }
    return node_through(c, source, &v);
}

lz_array lz_squeeze_at(lz_site site, lz_array x, lz_axes axes)
{
    call c;
    node *source = call_begin_on(&c, site, "squeeze", x);
    return call_finish(&c, node_squeeze(&c, source, axes));
}

static node *node_expand(call *c, node *source, lz_axes axes)
{
    if (!source)
        return NULL;
    if (!axes.listed)
        return call_fail(c, LZ_ERROR_ARGUMENT, "the new axes must be listed");
    int rank = source->shape.rank + (axes.count <= LZ_MAX_RANK ? axes.count : 0);
    unsigned mask;
    if (!rank_check(c, rank) || !axes_resolve_distinct(c, &axes, rank, &mask))
        return NULL;
    view v = {0};
    for (int axis = 0, next = 0; axis < rank; axis++) {
        if (mask_has_axis(mask, axis))
            view_append(&v, 1, 0, 0);
        else
            view_append_whole(&v, &source->shape, next++);
    }
    return node_through(c, source, &v);
}

lz_array lz_expand_dims_at(lz_site site, lz_array x, lz_axes axes)
{
    call c;
    node *source = call_begin_on(&c, site, "expand_dims", x);
    return call_finish(&c, node_expand(&c, source, axes));
}

lz_array lz_broadcast_to_at(lz_site site, lz_array x, lz_shape shape)
{
    call c;
    node *source = call_begin_on(&c, site, "broadcast_to", x);
    return call_finish(&c, node_broadcast(&c, source, &shape));
}

static node *node_transpose(call *c, node *source, lz_axes axes)
{
    unsigned mask;
    if (!source || !axes_resolve_distinct(c, &axes, source->shape.rank, &mask))
        return NULL;
    int rank = source->shape.rank;
    if (axes.count != rank)
        return call_fail(c, LZ_ERROR_SHAPE, "the array has %d axes, and the list has %d", rank,
                         axes.count);
    view v = {0};
    for (int k = 0; k < rank; k++)
        view_append_whole(&v, &source->shape, axes.listed ? axes.items[k] : rank - 1 - k);
    return node_through(c, source, &v);
}

lz_array lz_transpose_at(lz_site site, lz_array x, lz_axes axes)
{
    call c;
    node *source = call_begin_on(&c, site, "transpose", x);
    return call_finish(&c, node_transpose(&c, source, axes));
}

static node *node_move_axes(call *c, node *source, lz_axes from, lz_axes to)
{
    unsigned moved, taken;
    if (!source || !axes_resolve_distinct(c, &from, source->shape.rank, &moved) ||
        !axes_resolve_distinct(c, &to, source->shape.rank, &taken))
        return NULL;
    if (from.count != to.count)
        return call_fail(c, LZ_ERROR_ARGUMENT, "%d axes cannot move to %d places", from.count,
                         to.count);
    lz_axes order = {.listed = true, .count = source->shape.rank};
    for (int k = 0; k < from.count; k++)
        order.items[to.items[k]] = from.items[k];
    for (int place = 0, next = 0; place < order.count; place++) {
        while (mask_has_axis(moved, next))
            next++;
        if (!mask_has_axis(taken, place))
            order.items[place] = next++;
    }
    return node_transpose(c, source, order);
}

lz_array lz_moveaxis_at(lz_site site, lz_array x, lz_axes from, lz_axes to)
{
    call c;
    node *source = call_begin_on(&c, site, "moveaxis", x);
    return call_finish(&c, node_move_axes(&c, source, from, to));
}

lz_array lz_swapaxes_at(lz_site site, lz_array x, int first, int second)
{
    call c;
    node *result = call_begin_on(&c, site, "swapaxes", x);
    lz_axes pair = LZ_AXES(first, second);
    if (result && axes_resolve(&c, &pair, result->shape.rank) && pair.items[0] != pair.items[1])
        result = node_move_axes(&c, result, pair, LZ_AXES(second, first));
    return call_finish(&c, c.failure ? NULL : result);
}

node *node_flip(call *c, node *source, lz_axes axes)
{
    unsigned mask;
    if (!source || !axes_resolve_distinct(c, &axes, source->shape.rank, &mask))
        return NULL;
    view v = view_whole(&source->shape);
    for (int axis = 0; axis < v.shape.rank; axis++) {
        if (mask_has_axis(mask, axis) && v.shape.extents[axis] > 1) {
            v.map.offset[axis] = v.shape.extents[axis] - 1;
            v.map.step[axis] = -1;
        }
    }
    return node_through(c, source, &v);
}

lz_array lz_flip_at(lz_site site, lz_array x, lz_axes axes)
{
    call c;
    node *source = call_begin_on(&c, site, "flip", x);
    return call_finish(&c, node_flip(&c, source, axes));
}

static node *node_roll(call *c, node *source, const lz_shape *shifts, lz_axes axes)
{
    if (!source || !axes_resolve(c, &axes, source->shape.rank))
        return NULL;
    int count = shifts->rank == 1 ? axes.count : shifts->rank;
    if (count < 0 || count > LZ_MAX_RANK || (axes.count != 1 && axes.count != count))
        return call_fail(c, LZ_ERROR_ARGUMENT, "%d shifts do not match %d axes", shifts->rank,
                         axes.count);
    if (shape_size(&source->shape) == 0)
        return source;
    view v = view_whole(&source->shape);
    for (int k = 0; k < count; k++) {
        int axis = axes.items[axes.count == 1 ? 0 : k];
        int64_t extent = v.shape.extents[axis];
        int64_t shift = shifts->extents[shifts->rank == 1 ? 0 : k] % extent;
        /* The offset nearest to zero leaves the most positions in range without wrapping. */
        int64_t offset = (v.map.offset[axis] - shift + 2 * extent) % extent;
        v.map.offset[axis] = offset > extent / 2 ? offset - extent : offset;
        v.map.boundary[axis] = offset == 0 ? BOUNDARY_NONE : BOUNDARY_WRAP;
    }
    return node_through(c, source, &v);
}

lz_array lz_roll_at(lz_site site, lz_array x, lz_shape shifts, lz_axes axes)
{
    call c;
    node *source = call_begin_on(&c, site, "roll", x);
    if (!source || axes.listed)
        return call_finish(&c, node_roll(&c, source, &shifts, axes));
    node *flat = node_roll(&c, node_ravel(&c, source), &shifts, axes);
    return call_finish(&c, node_reshape(&c, flat, &source->shape));
}
