#include "jit/ops/view.h"

node *node_through(call *c, node *source, const view *v)
{
    if (!source || view_is_whole(v, &source->shape))
        return source;
    return node_view(c, source, &v->shape, &v->map);
}

node *node_swap_with_last(call *c, node *source, int axis)
{
    if (!source)
        return NULL;
    view swapped = {0};
    for (int k = 0, last = source->shape.rank - 1; k <= last; k++)
        view_append_whole(&swapped, &source->shape, k == axis ? last : k == last ? axis : k);
    return node_through(c, source, &swapped);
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

node *node_window(call *c, node *source, int64_t start, int64_t count)
{
    if (!source)
        return NULL;
    bool inside = start >= 0 && start + count <= source->shape.extents[0];
    index_map map = {.offset = {start},
                     .step = {1},
                     .moves = {1},
                     .boundary = {inside ? BOUNDARY_NONE : BOUNDARY_EDGE}};
    return node_view(c, source, &(lz_shape){1, {count}}, &map);
}
