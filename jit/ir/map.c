#include "jit/ir/map.h"

#include <string.h>

const char *const boundary_names[] = {"none", "edge", "wrap", "symmetric", "reflect", NULL};

bool map_is_identity(const lz_shape *shape, const index_map *map)
{
    for (int axis = 0; axis < shape->rank; axis++) {
        bool still = shape->extents[axis] == 1;
        if (map->offset[axis] != 0 ||
            (!still && (map->moves[axis] != 1U << axis || map->step[axis] != 1)))
            return false;
    }
    return true;
}

bool map_keeps_order(const index_map *map, const lz_shape *shape, const lz_shape *source)
{
    int next = 0;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->extents[axis] == 1)
            continue;
        while (next < source->rank && source->extents[next] == 1)
            next++;
        if (next == source->rank || map->moves[axis] != 1U << next || map->step[axis] != 1 ||
            map->offset[next] != 0 || shape->extents[axis] != source->extents[next])
            return false;
        next++;
    }
    return shape_size(shape) == shape_size(source);
}

bool map_is_in_range(const index_map *map, const lz_shape *shape, const lz_shape *source)
{
    for (int target = 0; target < source->rank; target++) {
        int64_t ends[2] = {map->offset[target], map->offset[target]}, reach = 0;
        bool overflows = false;
        for (int axis = 0; axis < shape->rank; axis++) {
            if (!mask_has_axis(map->moves[axis], target))
                continue;
            overflows |= __builtin_mul_overflow(map->step[axis], shape->extents[axis] - 1, &reach);
            overflows |= __builtin_add_overflow(ends[reach > 0], reach, &ends[reach > 0]);
        }
        if (overflows || (map->boundary[target] == BOUNDARY_NONE &&
                          (ends[0] < 0 || ends[1] >= source->extents[target])))
            return false;
    }
    return true;
}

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
    if (!shape_equal(&v->shape, source))
        return false;
    view whole = view_whole(source);
    return memcmp(&v->map, &whole.map, sizeof whole.map) == 0;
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
    index_map map = {0};
    int added = shape->rank - source->rank;
    for (int axis = 0; axis < source->rank; axis++) {
        if (source->extents[axis] != 1) {
            map.moves[added + axis] = (uint8_t)(1U << axis);
            map.step[added + axis] = 1;
        }
    }
    return (view){*shape, map};
}

place_range map_span(const index_map *map, const lz_shape *shape, int source_axis)
{
    place_range taken = {map->offset[source_axis], map->offset[source_axis]};
    for (int axis = 0; axis < shape->rank; axis++)
        if (mask_has_axis(map->moves[axis], source_axis))
            *(map->step[axis] < 0 ? &taken.low : &taken.high) +=
                map->step[axis] * (shape->extents[axis] - 1);
    return taken;
}
