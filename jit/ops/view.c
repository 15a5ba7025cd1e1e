#include "jit/ops/view.h"

#include <string.h>

view view_whole(const lz_shape *shape)
{
    view v = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        view_append_whole(&v, shape, axis);
    return v;
}

void view_append(view *v, int64_t extent, unsigned moves, int64_t step)
{
    int axis = v->shape.rank++;
    v->shape.extents[axis] = extent;
    v->map.moves[axis] = (uint8_t)moves;
    /* A step that is never taken may be any size, and would overflow when views are composed. */
    v->map.step[axis] = moves == 0 ? 0 : extent > 1 ? step : 1;
}

void view_append_whole(view *v, const lz_shape *source, int axis)
{
    view_append(v, source->extents[axis], 1U << axis, 1);
}

bool view_is_whole(const view *v, const lz_shape *source)
{
    view whole = view_whole(source);
    return shape_equal(&v->shape, source) && memcmp(&v->map, &whole.map, sizeof whole.map) == 0;
}

void view_extend(view *v, int axis, int64_t before, int64_t extent, boundary outside)
{
    int64_t original = v->shape.extents[axis];
    v->shape.extents[axis] = extent;
    if (extent <= original)
        return;
    if (original == 1) { /* every boundary repeats the one element */
        v->map.moves[axis] = 0;
        v->map.step[axis] = 0;
    } else {
        v->map.offset[axis] = -before;
        v->map.boundary[axis] = (uint8_t)outside;
    }
}

view view_broadcast(const lz_shape *source, const lz_shape *shape)
{
    return (view){*shape, map_of_broadcast(source, shape)};
}

bool view_matches(const view *v, const node *n)
{
    return n->kind == NODE_VIEW && shape_equal(&v->shape, &n->shape) &&
           memcmp(&v->map, &n->as.detail->map, sizeof v->map) == 0;
}

node *node_through(call *c, node *source, const view *v)
{
    if (!source || view_is_whole(v, &source->shape))
        return source;
    return node_view(c, source, &v->shape, &v->map);
}

node *node_narrow(call *c, node *source, int axis, int64_t start, int64_t count)
{
    if (!source)
        return NULL;
    view v = view_whole(&source->shape);
    v.shape.extents[axis] = count;
    v.map.offset[axis] = start;
    return node_through(c, source, &v);
}

node *node_ravel(call *c, node *source)
{
    if (!source)
        return NULL;
    return node_reshape(c, source, &(lz_shape){1, {shape_size(&source->shape)}});
}

node *node_align(call *c, node *source, int before, int after)
{
    if (!source)
        return NULL;
    view v = {0};
    for (int k = 0; k < before; k++)
        view_append(&v, 1, 0, 0);
    for (int axis = 0; axis < source->shape.rank; axis++)
        view_append_whole(&v, &source->shape, axis);
    for (int k = 0; k < after; k++)
        view_append(&v, 1, 0, 0);
    return node_through(c, source, &v);
}

node *node_fold(call *c, node *source, int first, int count)
{
    if (!source)
        return NULL;
    const lz_shape *shape = &source->shape;
    int end = first + count;
    lz_shape folded = {3,
                       {shape_span(shape, 0, first), shape_span(shape, first, count),
                        shape_span(shape, end, shape->rank - end)}};
    return node_reshape(c, source, &folded);
}

node *node_positions(call *c, lz_dtype dtype, const lz_shape *shape, int axis)
{
    return node_align(c, node_iota(c, dtype, shape->extents[axis]), 0, shape->rank - 1 - axis);
}

static bool extent_refuse(call *c)
{
    return call_fail(c, LZ_ERROR_LIMIT, "an axis would have more than 2^56 elements");
}

bool extent_add(call *c, int64_t *extent, int64_t more)
{
    if (more > SHAPE_MAX_SIZE - *extent)
        return extent_refuse(c);
    *extent += more;
    return true;
}

bool extent_multiply(call *c, int64_t *extent, int64_t times)
{
    if (*extent > 0 && times > SHAPE_MAX_SIZE / *extent)
        return extent_refuse(c);
    *extent *= times;
    return true;
}
