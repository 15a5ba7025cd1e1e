/* lz.view and lz.update, which take an index map as it is. See index_map in jit/graph/node.h. */
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"
#include "jit/lang/primitive.h"
#include "jit/lang/recording.h"
#include "jit/ops/axes.h"
#include "jit/ops/view.h"

static bool list_check(machine *m, const value *list, const char *what, int count, const char *of)
{
    if (!value_is_sequence(list) || list->count != (size_t)count)
        machine_fail(m, LZ_ERROR_PROGRAM, "%s must be a list with an entry for each axis of %s",
                     what, of);
    return machine_is_fine(m);
}

static unsigned as_moved_axes(machine *m, const value *v, int rank)
{
    lz_shape axes = as_shape(m, v, "an entry of axes");
    unsigned moves = 0;
    for (int i = 0; i < axes.rank; i++) {
        if (axes.extents[i] >= 0 && axes.extents[i] < rank)
            moves |= 1U << axes.extents[i];
        else
            machine_fail(m, LZ_ERROR_SHAPE, "the source has no axis %lld",
                         (long long)axes.extents[i]);
    }
    return moves;
}

/* `map` is the arguments start, axes and steps. */
static view as_view(machine *m, const lz_shape *shape, const value *map, int source_rank)
{
    view v = {0};
    if (!list_check(m, &map[0], "start", source_rank, "the source") ||
        !list_check(m, &map[1], "axes", shape->rank, "the view") ||
        !list_check(m, &map[2], "steps", shape->rank, "the view"))
        return v;
    as_integers(m, &map[0], "start", LZ_MAX_RANK, v.map.offset);
    for (int axis = 0; axis < shape->rank; axis++) {
        unsigned moves = as_moved_axes(m, &map[1].items[axis], source_rank);
        view_append(&v, shape->extents[axis], moves, as_integer(m, &map[2].items[axis], "a step"));
    }
    return v;
}

static bool is_within(int64_t position, int64_t low, int64_t high)
{
    return position >= low && position <= high;
}

/* The shape has been checked. Even with a boundary, positions stay small enough to add up. */
static bool reach_check(call *c, const view *v, const lz_shape *whole, int target)
{
    bool bounded = v->map.boundary[target] != BOUNDARY_NONE && whole->extents[target] > 0;
    int64_t lowest = bounded ? -SHAPE_MAX_SIZE : 0;
    int64_t highest = bounded ? SHAPE_MAX_SIZE : whole->extents[target] - 1;
    int64_t low = v->map.offset[target], high = low, distance = 0;
    bool inside = is_within(low, lowest, highest);
    for (int axis = 0; inside && axis < v->shape.rank; axis++) {
        if (!mask_has_axis(v->map.moves[axis], target))
            continue;
        inside =
            !__builtin_mul_overflow(v->map.step[axis], v->shape.extents[axis] - 1, &distance) &&
            is_within(distance, lowest - low, highest - high);
        *(distance < 0 ? &low : &high) += inside ? distance : 0;
    }
    if (!inside)
        call_fail(c, LZ_ERROR_INDEX, "the view reaches outside axis %d of %s", target,
                  shape_spell(*whole).text);
    return inside;
}

static bool view_check(call *c, const view *v, const lz_shape *whole)
{
    bool inside = call_check_shape(c, &v->shape);
    for (int target = 0; inside && shape_size(&v->shape) > 0 && target < whole->rank; target++)
        inside = reach_check(c, v, whole, target);
    return inside;
}

static value call_view(machine *m, const value *a)
{
    value array = machine_array(m, as_array(m, &a[0], "a"));
    int rank = machine_is_fine(m) ? lz_rank(array.operand.as.array) : 0;
    lz_shape shape = as_shape(m, &a[1], "shape");
    view v = as_view(m, &shape, &a[2], rank);
    if (a[5].kind != VALUE_NONE && list_check(m, &a[5], "edges", rank, "the source"))
        for (int axis = 0; axis < rank; axis++)
            v.map.boundary[axis] =
                (uint8_t)as_choice(m, &a[5].items[axis], "an edge", boundary_names);
    node *given = NULL;
    call c;
    bool sound =
        primitive_begin(&c, m, "lz.view", 1, &array, &given) && view_check(&c, &v, &given->shape);
    return primitive_finish(&c, m, sound ? node_view(&c, given, &v.shape, &v.map) : NULL);
}

static value call_update(machine *m, const value *a)
{
    value arrays[2];
    for (int i = 0; i < 2; i++)
        arrays[i] = machine_array(m, as_array(m, &a[i], i == 0 ? "base" : "value"));
    bool in_place = as_flag(m, &a[5], "in_place");
    if (!machine_is_fine(m))
        return NO_VALUE;
    lz_shape shape = machine_shape(m, arrays[1].operand.as.array);
    view region = as_view(m, &shape, &a[2], lz_rank(arrays[0].operand.as.array));
    node *given[2];
    call c;
    if (primitive_begin(&c, m, "lz.update", 2, arrays, given) &&
        view_check(&c, &region, &given[0]->shape) && given[0]->dtype != given[1]->dtype)
        call_fail(&c, LZ_ERROR_TYPE, "the value must have the base's type");
    return primitive_finish(&c, m, node_update(&c, given[0], given[1], &region.map, in_place));
}

const builtin map_builtins[] = {
    {"lz.view(a, shape, start, axes, steps, edges=None)", .call = call_view},
    {"lz.update(base, value, start, axes, steps, in_place=False)", .call = call_update},
    {0},
};
