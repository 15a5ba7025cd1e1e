/* Reading by subscripts: index, take, take_along_axis and gather. */
#include "jit/ops/axes.h"
#include "jit/ops/elementwise.h"
#include "jit/ops/masked_indexing.h"
#include "jit/ops/windows.h"
#include "lazuli/elementwise.h"

static node *node_index(call *c, node *source, size_t count, const lz_subscript *subscripts)
{
    node *across = node_is_masked(source) ? masked_index(c, source, count, subscripts) : NULL;
    if (across)
        return across;
    source = node_compact(c, source);
    windows w;
    subscripts = windows_open(c, &w, source, count, subscripts);
    selection s;
    if (!selection_resolve(c, &s, w.inside, count, subscripts))
        return NULL;
    if (selection_is_maskable(&s))
        return selection_read_masked(c, &s, w.inside);
    if (selection_has_masked_indices(&s))
        return selection_look_up(c, &s, w.inside);
    return selection_read(c, &s, w.inside, selection_locate(c, &s));
}

lz_array lz_index_at(lz_site site, lz_array x, size_t count, const lz_subscript *subscripts)
{
    call c;
    node *source = call_begin_on_masked(&c, site, "index", x);
    return call_finish(&c, node_index(&c, source, count, subscripts));
}

static bool indices_check(call *c, const node *indices)
{
    if (indices && !dtype_is_integer(indices->dtype))
        return call_fail(c, LZ_ERROR_TYPE, "indices must be integers, not %s",
                         lz_dtype_name(indices->dtype));
    return indices != NULL;
}

static node *node_take(call *c, node *source, lz_operand indices, lz_axes axes)
{
    int axis;
    source = axes_resolve_one(c, source, axes, &axis);
    if (!source)
        return NULL;
    lz_subscript subscripts[LZ_MAX_RANK];
    for (int k = 0; k < axis; k++)
        subscripts[k] = LZ_ALL;
    if (indices.kind == LZ_OPERAND_INT)
        subscripts[axis] = LZ_SUBSCRIPT(indices.as.integer);
    else if (indices.kind == LZ_OPERAND_UINT)
        subscripts[axis] = LZ_SUBSCRIPT(indices.as.natural);
    else if (indices.kind != LZ_OPERAND_ARRAY)
        return call_fail(c, LZ_ERROR_TYPE, "the index must be an integer, or an array of them");
    else if (indices_check(c, call_node_or_masked(c, indices.as.array)))
        subscripts[axis] = LZ_SUBSCRIPT(indices.as.array);
    else
        return NULL;
    return node_index(c, source, (size_t)axis + 1, subscripts);
}

lz_array lz_take_at(lz_site site, lz_array x, lz_operand indices, lz_axes axis)
{
    call c;
    node *source = call_begin_on(&c, site, "take", x);
    return call_finish(&c, node_take(&c, source, indices, axis));
}

static node *node_take_along(call *c, node *source, node *indices, lz_axes axes, bool checked)
{
    int axis;
    source = axes_resolve_one(c, source, axes, &axis);
    if (!source || !indices || !indices_check(c, indices))
        return NULL;
    lz_shape shape = source->shape;
    shape.extents[axis] = 1;
    if (indices->shape.rank != shape.rank || !shape_broadcast(&shape, &indices->shape))
        return call_fail(c, LZ_ERROR_SHAPE,
                         "indices of shape %s do not match %s on the axes other than %d",
                         shape_spell(indices->shape).text, shape_spell(source->shape).text, axis);
    if (shape_size(&shape) == 0)
        return node_empty(c, source->dtype, &shape);
    if (checked || source->shape.extents[axis] == 0)
        return node_gather(c, source, axis, node_check(c, indices, source->shape.extents[axis]));
    if (indices->dtype == LZ_UINT64)
        indices = node_binary(c, OP_MINIMUM, indices,
                              node_scalar(c, LZ_UINT64, lz_operand_int(INT64_MAX)));
    bool narrow = indices && lz_promote_types(indices->dtype, LZ_INT32) == LZ_INT32;
    return node_gather(c, source, axis, node_cast(c, indices, narrow ? LZ_INT32 : LZ_INT64));
}

lz_array lz_take_along_axis_at(lz_site site, lz_array x, lz_array indices, lz_axes axis)
{
    call c;
    node *source = call_begin_on(&c, site, "take_along_axis", x);
    node *picks = source ? call_node(&c, indices) : NULL;
    return call_finish(&c, node_take_along(&c, source, picks, axis, true));
}

lz_array lz_gather_at(lz_site site, lz_array x, lz_array positions, lz_axes axis)
{
    call c;
    node *source = call_begin_on(&c, site, "gather", x);
    node *picks = source ? call_node(&c, positions) : NULL;
    return call_finish(&c, node_take_along(&c, source, picks, axis, false));
}
