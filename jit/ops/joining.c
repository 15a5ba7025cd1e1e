/* Concatenate and stack, as an update for each part of an empty array. The planner knows such a
 * chain for a join, and makes it one kernel if it can. */
#include "jit/ops/axes.h"
#include "jit/ops/promotion.h"
#include "jit/ops/view.h"
#include "lazuli/views.h"

#include <stdlib.h>

typedef struct join {
    node **parts;
    size_t count;
    int axis;
    lz_dtype dtype;
    lz_shape shape;
} join;

/* Begins the call, and looks up the parts. They are to be freed even if it fails. */
static bool join_begin(call *c, join *j, lz_site site, const char *name, size_t count,
                       const lz_array *arrays)
{
    *j = (join){.count = count};
    if (count == 0 || !arrays) {
        call_begin_among(c, site, name, 0, NULL);
        call_fail(c, LZ_ERROR_ARGUMENT, "it needs at least one array");
        return false;
    }
    if (!call_begin_on(c, site, name, arrays[0]))
        return false;
    j->parts = calloc(count, sizeof(node *));
    if (!j->parts) {
        call_fail_with(c, error_out_of_memory());
        return false;
    }
    for (size_t k = 0; k < count; k++) {
        j->parts[k] = call_node(c, arrays[k]);
        if (!j->parts[k])
            return false;
    }
    return true;
}

/* Starting from the highest kind makes the order irrelevant: int8 and uint8 would give int16,
 * which float16 cannot hold, though it holds each of them. */
static lz_dtype join_common_dtype(const join *j)
{
    lz_dtype dtype = LZ_BOOL;
    for (size_t k = 0; k < j->count; k++)
        if (dtype_order(j->parts[k]->dtype) > dtype_order(dtype))
            dtype = j->parts[k]->dtype;
    for (size_t k = 0; k < j->count; k++)
        dtype = dtype_promote(dtype, j->parts[k]->dtype);
    return dtype;
}

/* Finds the result's type and shape, and drops the parts without elements. */
static bool join_measure(call *c, join *j)
{
    const lz_shape *first = &j->parts[0]->shape;
    j->dtype = join_common_dtype(j);
    j->shape = *first;
    j->shape.extents[j->axis] = 0;
    size_t kept = 0;
    for (size_t k = 0; k < j->count; k++) {
        node *part = j->parts[k];
        lz_shape others = part->shape;
        others.extents[j->axis] = first->extents[j->axis];
        if (!shape_equal(&others, first))
            return call_fail(c, LZ_ERROR_SHAPE, "shapes %s and %s cannot be joined along axis %d",
                             shape_spell(*first).text, shape_spell(part->shape).text, j->axis);
        if (!extent_add(c, &j->shape.extents[j->axis], part->shape.extents[j->axis]))
            return false;
        if (shape_size(&part->shape) > 0)
            j->parts[kept++] = part;
    }
    j->count = kept;
    return call_check_shape(c, &j->shape);
}

static node *join_build(call *c, join *j)
{
    if (!join_measure(c, j))
        return NULL;
    node *result = node_empty(c, j->dtype, &j->shape);
    int64_t start = 0;
    for (size_t k = 0; k < j->count && result; k++) {
        view region = view_whole(&j->parts[k]->shape);
        region.map.offset[j->axis] = start;
        result = node_update(c, result, node_cast(c, j->parts[k], j->dtype), &region.map, false);
        start += region.shape.extents[j->axis];
    }
    return result;
}

static node *join_concatenate(call *c, join *j, lz_axes axes)
{
    if (axes.listed && j->parts[0]->shape.rank == 0)
        return call_fail(c, LZ_ERROR_SHAPE, "a 0-d array has no axis to join along; use stack");
    j->parts[0] = axes_resolve_one(c, j->parts[0], axes, &j->axis);
    for (size_t k = 1; k < j->count && !axes.listed; k++)
        j->parts[k] = node_ravel(c, j->parts[k]);
    return c->failure ? NULL : join_build(c, j);
}

lz_array lz_concatenate_at(lz_site site, lz_axes axis, size_t count, const lz_array *arrays)
{
    call c;
    join j;
    bool found = join_begin(&c, &j, site, "concatenate", count, arrays);
    node *result = found ? join_concatenate(&c, &j, axis) : NULL;
    free(j.parts);
    return call_finish(&c, result);
}

static node *join_stack(call *c, join *j, int axis)
{
    const lz_shape *first = &j->parts[0]->shape;
    if (!rank_check(c, first->rank + 1) || !call_check_axis(c, &axis, first->rank + 1))
        return NULL;
    view v = {0};
    for (int k = 0; k <= first->rank; k++) {
        if (k == axis)
            view_append(&v, 1, 0, 0);
        if (k < first->rank)
            view_append_whole(&v, first, k);
    }
    for (size_t k = 0; k < j->count; k++) {
        if (!shape_equal(&j->parts[k]->shape, first))
            return call_fail(c, LZ_ERROR_SHAPE, "shapes %s and %s must be equal",
                             shape_spell(*first).text, shape_spell(j->parts[k]->shape).text);
        j->parts[k] = node_through(c, j->parts[k], &v);
    }
    j->axis = axis;
    return c->failure ? NULL : join_build(c, j);
}

lz_array lz_stack_at(lz_site site, int axis, size_t count, const lz_array *arrays)
{
    call c;
    join j;
    bool found = join_begin(&c, &j, site, "stack", count, arrays);
    node *result = found ? join_stack(&c, &j, axis) : NULL;
    free(j.parts);
    return call_finish(&c, result);
}
