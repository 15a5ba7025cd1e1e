/* Views that make an array larger from its own elements: tile, repeat and pad. */
#include "jit/ops/axes.h"
#include "jit/ops/elementwise.h"
#include "jit/ops/reduction.h"
#include "jit/ops/scatter.h"
#include "jit/ops/view.h"
#include "lazuli/views.h"

#include <inttypes.h>

static bool count_check(call *c, const char *what, int64_t count)
{
    if (count < 0)
        call_fail(c, LZ_ERROR_ARGUMENT, "%s is %" PRId64 ", and must not be negative", what, count);
    return count >= 0;
}

/* ---- Tile ---- */

static node *node_tile(call *c, node *source, const lz_shape *times)
{
    if (!source || !count_check(c, "the number of counts", times->rank) ||
        !rank_check(c, times->rank))
        return NULL;
    if (times->rank > source->shape.rank)
        source = node_align(c, source, times->rank - source->shape.rank, 0);
    if (!source)
        return NULL;
    view v = view_whole(&source->shape);
    for (int k = 0; k < times->rank; k++) {
        int axis = v.shape.rank - times->rank + k;
        int64_t extent = v.shape.extents[axis];
        if (!count_check(c, "a count", times->extents[k]) ||
            !extent_multiply(c, &extent, times->extents[k]))
            return NULL;
        view_extend(&v, axis, 0, extent, BOUNDARY_WRAP);
    }
    return node_through(c, source, &v);
}

lz_array lz_tile_at(lz_site site, lz_array x, lz_shape times)
{
    call c;
    node *source = call_begin_on(&c, site, "tile", x);
    return call_finish(&c, node_tile(&c, source, &times));
}

/* ---- Repeat ---- */

static node *repeat_evenly(call *c, node *source, int axis, int64_t times)
{
    lz_shape shape = source->shape;
    if (!count_check(c, "the count", times) || !extent_multiply(c, &shape.extents[axis], times))
        return NULL;
    if (times == 1)
        return source;
    if (shape_size(&shape) == 0)
        return node_empty(c, source->dtype, &shape);
    if (shape.rank == LZ_MAX_RANK) { /* no room for the axis of copies */
        source = node_fold(c, source, axis, 1);
        axis = 1;
    }
    if (!source)
        return NULL;
    view v = {0};
    for (int k = 0; k < source->shape.rank; k++) {
        view_append_whole(&v, &source->shape, k);
        if (k == axis)
            view_append(&v, times, 0, 0);
    }
    return node_reshape(c, node_through(c, source, &v), &shape);
}

/* Waits for the sum of 1-D counts, and refuses those that make it meaningless. */
static bool counts_read_total(call *c, node *counts, int64_t *total)
{
    node *facts[] = {node_combine(c, COMBINE_MIN, 1U, counts),
                     node_combine(c, COMBINE_MAX, 1U, counts),
                     node_combine(c, COMBINE_SUM, 1U, counts)};
    int64_t least = 0, greatest = 0;
    if (c->failure || !call_evaluate(c, 3, facts) || !call_read_fact(c, facts[0], &least) ||
        !call_read_fact(c, facts[1], &greatest) ||
        !call_read_size(c, facts[2], total, SHAPE_MAX_SIZE) || !count_check(c, "a count", least))
        return false;
    int64_t extent = 0;
    bool may_wrap = greatest > INT64_MAX / counts->shape.extents[0];
    return extent_add(c, &extent, may_wrap ? INT64_MAX : *total);
}

/* An element of the result comes from the position given by the number of runs that end at or
 * before it: a running sum over marks left at those ends. */
static node *repeat_unevenly(call *c, node *source, int axis, node *counts)
{
    lz_shape line = {1, {source->shape.extents[axis]}};
    if (!counts)
        return NULL;
    if (dtype_is_inexact(counts->dtype))
        return call_fail(c, LZ_ERROR_TYPE, "counts must be integers, not %s",
                         lz_dtype_name(counts->dtype));
    counts = node_broadcast(c, node_cast(c, counts, LZ_INT64), &line);
    int64_t total = 0;
    if (!counts || (line.extents[0] > 0 && !counts_read_total(c, counts, &total)))
        return NULL;
    if (total == 0)
        return node_narrow(c, source, axis, 0, 0);
    lz_dtype dtype = position_dtype(line.extents[0]);
    node *none = node_broadcast(c, node_constant(c, dtype, 0), &(lz_shape){3, {1, total + 1, 1}});
    node *ones =
        node_broadcast(c, node_constant(c, dtype, 1), &(lz_shape){3, {1, line.extents[0], 1}});
    node *ends = node_check(c, node_scan(c, COMBINE_SUM, 0, counts), total + 1);
    node *marks = node_ravel(c, node_scatter(c, none, ends, ones, true));
    node *positions = node_scan(c, COMBINE_SUM, 0, node_narrow(c, marks, 0, 0, total));
    return node_gather(c, source, axis,
                       node_align(c, positions, axis, source->shape.rank - 1 - axis));
}

static node *node_repeat(call *c, node *source, lz_operand times, lz_axes axes)
{
    int axis;
    source = axes_resolve_one(c, source, axes, &axis);
    if (!source)
        return NULL;
    switch (times.kind) {
    case LZ_OPERAND_ARRAY:
        return repeat_unevenly(c, source, axis, call_node(c, times.as.array));
    case LZ_OPERAND_UINT:
        return repeat_evenly(c, source, axis,
                             times.as.natural > INT64_MAX ? INT64_MAX : (int64_t)times.as.natural);
    case LZ_OPERAND_BOOL:
    case LZ_OPERAND_INT:
        return repeat_evenly(c, source, axis, times.as.integer);
    default:
        return call_fail(c, LZ_ERROR_TYPE, "the count must be an integer");
    }
}

lz_array lz_repeat_at(lz_site site, lz_array x, lz_operand times, lz_axes axis)
{
    call c;
    node *source = call_begin_on(&c, site, "repeat", x);
    return call_finish(&c, node_repeat(&c, source, times, axis));
}

/* ---- Pad ---- */

lz_widths lz_widths_of(int count, const int64_t *items)
{
    lz_widths widths = {.count = count > 0 && !items ? -1 : count};
    for (int k = 0; k < widths.count && k < 2 * LZ_MAX_RANK; k++)
        widths.items[k] = items[k];
    return widths;
}

/* Spells the widths out as a pair for each axis. */
static bool widths_resolve(call *c, lz_widths *widths, int rank)
{
    int given = widths->count;
    if (given != 1 && given != 2 && given != 2 * rank)
        return call_fail(c, LZ_ERROR_ARGUMENT,
                         "there are %d widths: give one, one pair, or a pair for each of %d axes",
                         given, rank);
    for (int k = 0; k < given; k++)
        if (!count_check(c, "a width", widths->items[k]))
            return false;
    for (int k = given; k < 2 * rank && given > 0; k++)
        widths->items[k] = widths->items[k % given];
    return true;
}

/* Replaces the border of a padded array by a value. */
static node *border_fill(call *c, node *padded, const lz_widths *widths, node *value)
{
    node *inside = NULL;
    for (int k = 0; padded && k < 2 * padded->shape.rank; k++) {
        if (widths->items[k] == 0)
            continue;
        int64_t extent = padded->shape.extents[k / 2];
        bool before = k % 2 == 0;
        lz_dtype dtype = position_dtype(extent);
        lz_operand edge = lz_operand_int(before ? widths->items[k] : extent - widths->items[k]);
        node *position = node_positions(c, dtype, &padded->shape, k / 2);
        node *side = node_binary(c, before ? OP_GREATER_EQUAL : OP_LESS, position,
                                 node_scalar(c, dtype, edge));
        inside = inside ? node_binary(c, OP_LOGICAL_AND, inside, side) : side;
    }
    return c->failure ? NULL : inside ? node_where(c, inside, padded, value) : padded;
}

static node *node_pad(call *c, node *source, lz_widths *widths, lz_pad_mode mode, lz_operand fill)
{
    static const boundary boundaries[] = {[LZ_PAD_CONSTANT] = BOUNDARY_EDGE,
                                          [LZ_PAD_EDGE] = BOUNDARY_EDGE,
                                          [LZ_PAD_SYMMETRIC] = BOUNDARY_SYMMETRIC,
                                          [LZ_PAD_REFLECT] = BOUNDARY_REFLECT,
                                          [LZ_PAD_WRAP] = BOUNDARY_WRAP};
    if (!source || !widths_resolve(c, widths, source->shape.rank))
        return NULL;
    if ((unsigned)mode > LZ_PAD_WRAP)
        return call_fail(c, LZ_ERROR_ARGUMENT, "%d is not an lz_pad_mode", (int)mode);
    view v = view_whole(&source->shape);
    for (int axis = 0; axis < v.shape.rank; axis++) {
        int64_t extent = v.shape.extents[axis], before = widths->items[2 * axis];
        if (!extent_add(c, &extent, before) || !extent_add(c, &extent, widths->items[2 * axis + 1]))
            return NULL;
        if (v.shape.extents[axis] == 0 && extent > 0 && mode != LZ_PAD_CONSTANT)
            return call_fail(c, LZ_ERROR_SHAPE, "axis %d is empty, so only a constant can pad it",
                             axis);
        view_extend(&v, axis, before, extent, boundaries[mode]);
    }
    if (mode != LZ_PAD_CONSTANT)
        return node_through(c, source, &v);
    node *value = node_of_operand(c, fill, source->dtype);
    if (value && value->shape.rank != 0)
        return call_fail(c, LZ_ERROR_SHAPE, "the constant must be one value, and its shape is %s",
                         shape_spell(value->shape).text);
    if (shape_size(&source->shape) == 0)
        return node_broadcast(c, value, &v.shape);
    return border_fill(c, node_through(c, source, &v), widths, value);
}

lz_array lz_pad_at(lz_site site, lz_array x, lz_widths widths, lz_pad_mode mode, lz_operand value)
{
    call c;
    node *source = call_begin_on(&c, site, "pad", x);
    return call_finish(&c, node_pad(&c, source, &widths, mode, value));
}
