/* Writing by subscripts. Slices become an update, and arrays a scatter. A mask becomes a choice if
 * it has one value for all, or values that are masked by it. */
#include "jit/ops/elementwise.h"
#include "jit/ops/masking.h"
#include "jit/ops/scatter.h"
#include "jit/ops/windows.h"

/* NumPy lets a value have more axes than its place, if the extra ones lead and have extent 1. */
static lz_shape shape_trimmed(const lz_shape *shape, int rank)
{
    int first = 0;
    while (shape->rank - first > rank && shape->extents[first] == 1)
        first++;
    return lz_shape_of(shape->rank - first, shape->extents + first);
}

static bool value_fits(const node *value, const lz_shape *place)
{
    lz_shape both = shape_trimmed(&value->shape, place->rank);
    return shape_broadcast(&both, place) && shape_equal(&both, place);
}

static node *value_spread(call *c, node *value, const lz_shape *place)
{
    if (!value_fits(value, place))
        return call_fail(c, LZ_ERROR_SHAPE, "a value of shape %s does not broadcast to %s",
                         shape_spell(value->shape).text, shape_spell(*place).text);
    lz_shape trimmed = shape_trimmed(&value->shape, place->rank);
    return node_broadcast(c, node_reshape(c, value, &trimmed), place);
}

/* Writes the values where the condition holds, or everywhere in the region without one. */
static node *region_write(call *c, node *base, const view *region, node *values, node *condition,
                          bool add)
{
    if (c->failure)
        return NULL;
    if (shape_size(&region->shape) == 0)
        return base;
    if (add)
        values = node_cast(c, node_binary(c, OP_ADD, node_through(c, base, region), values),
                           base->dtype);
    if (condition)
        values = node_where(c, condition, values, node_through(c, base, region));
    if (view_is_whole(region, &base->shape))
        return values;
    return node_update(c, base, values, &region->map, false);
}

/* `values` has an extent of 1 where the result would have the number of selected elements. */
static node *mask_write(call *c, node *base, const selection *s, node *values, bool add)
{
    lz_shape shape = s->region.shape;
    int end = s->first_indexed + s->indexed_count;
    for (int axis = s->first_indexed; axis < end; axis++)
        shape.extents[axis] = 1;
    node *mask = node_align(c, s->selectors[0].array, 0, shape.rank - end);
    return region_write(c, base, &s->region, node_reshape(c, values, &shape), mask, add);
}

/* NULL if the value is not masked just as the place is, or has been compacted after all. */
static node *masked_write(call *c, node *base, const selection *s, node *value, bool add)
{
    if (!node_is_masked(value) || !selection_is_maskable(s))
        return NULL;
    node *place = selection_read_masked(c, s, base), *operands[] = {place, value};
    if (!place || !value_fits(value, &place->shape) || !masking_is_possible(2, operands))
        return NULL;
    masking m = masking_open(c, 1, &value, MASKED_WRITE_COST);
    if (!m.mask || !value)
        return NULL;
    value = node_cast(c, value, add ? addend_dtype(c, base->dtype, value->dtype) : base->dtype);
    value = value ? value_spread(c, value, &place->operands[MASKED_VALUES]->shape) : NULL;
    node *mask =
        node_align(c, m.flags, 0, s->region.shape.rank - s->first_indexed - s->indexed_count);
    return region_write(c, base, &s->region, node_reshape(c, value, &s->region.shape), mask, add);
}

static node *positions_write(call *c, node *base, const selection *s, node *value, bool add)
{
    node *positions = selection_locate(c, s);
    lz_shape place;
    if (!positions || !selection_shape(c, s, &positions->shape, &place))
        return NULL;
    node *values = value_spread(c, value, &place);
    if (!values || shape_size(&place) == 0)
        return values ? base : NULL;
    int first = s->first_indexed, count = s->indexed_count;
    if (view_is_whole(&s->region, &base->shape)) {
        values = node_fold(c, values, s->first_picked, positions->shape.rank);
    } else {
        /* Slices cut across the rows, so each element gets a position of its own: what the same
         * subscripts read from an array that holds its own flat positions. */
        node *flat = node_iota(c, LZ_INT64, shape_size(&base->shape));
        positions = selection_read(c, s, node_reshape(c, flat, &base->shape), positions);
        values = node_fold(c, values, 0, place.rank);
        first = 0;
        count = base->shape.rank;
    }
    node *target = node_fold(c, base, first, count);
    node *written = node_scatter(c, target, node_ravel(c, positions), values, add);
    return node_reshape(c, written, &base->shape);
}

static node *selection_write(call *c, node *base, lz_operand operand, size_t count,
                             const lz_subscript *subscripts, bool add)
{
    selection s;
    if (!selection_resolve(c, &s, base, count, subscripts))
        return NULL;
    if (operand.kind == LZ_OPERAND_ARRAY) {
        node *chosen = masked_write(c, base, &s, call_node_or_masked(c, operand.as.array), add);
        if (chosen)
            return chosen;
    }
    node *value = (add ? node_of_addend : node_of_operand)(c, operand, base->dtype);
    if (!value)
        return NULL;
    if (s.selector_count == 0) {
        node *values = node_reshape(c, value_spread(c, value, &s.frame), &s.region.shape);
        return region_write(c, base, &s.region, values, NULL, add);
    }
    if (s.selector_count == 1 && s.selectors[0].array->dtype == LZ_BOOL) {
        lz_shape one_pick;
        if (!selection_shape(c, &s, &(lz_shape){1, {1}}, &one_pick))
            return NULL;
        if (value_fits(value, &one_pick))
            return mask_write(c, base, &s, value_spread(c, value, &one_pick), add);
    }
    return positions_write(c, base, &s, value, add);
}

static node *node_assign(call *c, node *base, lz_operand operand, size_t count,
                         const lz_subscript *subscripts, bool add)
{
    windows w;
    subscripts = windows_open(c, &w, base, count, subscripts);
    return windows_close(c, &w, selection_write(c, w.inside, operand, count, subscripts, add));
}

lz_array lz_assign_at(lz_site site, lz_array x, lz_operand value, size_t count,
                      const lz_subscript *subscripts)
{
    call c;
    node *base = call_begin_on(&c, site, "assign", x);
    return call_finish(&c, node_assign(&c, base, value, count, subscripts, false));
}

lz_array lz_assign_add_at(lz_site site, lz_array x, lz_operand value, size_t count,
                          const lz_subscript *subscripts)
{
    call c;
    node *base = call_begin_on(&c, site, "assign_add", x);
    return call_finish(&c, node_assign(&c, base, value, count, subscripts, true));
}
