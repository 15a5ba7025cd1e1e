/* Views that relate an element to those near it: differences, windows and diagonals. */
#include "jit/base/numbers.h"
#include "jit/ops/axes.h"
#include "jit/ops/elementwise.h"
#include "jit/ops/view.h"
#include "lazuli/views.h"

enum {
    HIGHEST_ORDER = 10000 /* each adds nodes, so a number alone could fill the memory */
};

static node *node_diff(call *c, node *source, int order, int axis)
{
    if (order < 0)
        return call_fail(c, LZ_ERROR_ARGUMENT, "the order is %d, and must not be negative", order);
    if (!source || order == 0)
        return source;
    if (!call_check_axis(c, &axis, source->shape.rank))
        return NULL;
    int64_t extent = source->shape.extents[axis];
    if (order >= extent || shape_size(&source->shape) == 0)
        return node_narrow(c, source, axis, 0, clamped(extent - order, 0, extent));
    if (order > HIGHEST_ORDER)
        return call_fail(c, LZ_ERROR_LIMIT, "the order is %d, and the limit is %d", order,
                         HIGHEST_ORDER);
    op_id op = source->dtype == LZ_BOOL ? OP_NOT_EQUAL : OP_SUBTRACT;
    for (int round = 1; round <= order && source; round++) {
        node *later = node_narrow(c, source, axis, 1, extent - round);
        source = node_binary(c, op, later, node_narrow(c, source, axis, 0, extent - round));
    }
    return source;
}

lz_array lz_diff_at(lz_site site, lz_array x, int order, int axis)
{
    call c;
    node *source = call_begin_on(&c, site, "diff", x);
    return call_finish(&c, node_diff(&c, source, order, axis));
}

static node *node_windows(call *c, node *source, const lz_shape *window, lz_axes axes)
{
    if (!source || !call_check_shape(c, window) || !axes_resolve(c, &axes, source->shape.rank))
        return NULL;
    if (window->rank != axes.count)
        return call_fail(c, LZ_ERROR_SHAPE, "the window %s needs an extent for each of %d axes",
                         shape_spell(*window).text, axes.count);
    if (!rank_check(c, source->shape.rank + window->rank))
        return NULL;
    view v = view_whole(&source->shape);
    for (int k = 0; k < axes.count; k++) {
        int axis = axes.items[k];
        if (window->extents[k] > v.shape.extents[axis])
            return call_fail(c, LZ_ERROR_SHAPE, "the window %s does not fit in axis %d of %s",
                             shape_spell(*window).text, axis, shape_spell(source->shape).text);
        v.shape.extents[axis] -= window->extents[k] - 1;
        view_append(&v, window->extents[k], 1U << axis, 1);
    }
    return node_through(c, source, &v);
}

lz_array lz_sliding_window_view_at(lz_site site, lz_array x, lz_shape window, lz_axes axes)
{
    call c;
    node *source = call_begin_on(&c, site, "sliding_window_view", x);
    return call_finish(&c, node_windows(&c, source, &window, axes));
}

static node *node_diagonal(call *c, node *source, int64_t offset, lz_axes pair)
{
    if (!source)
        return NULL;
    const lz_shape *shape = &source->shape;
    if (shape->rank < 2)
        return call_fail(c, LZ_ERROR_SHAPE, "it needs at least two axes, and the shape is %s",
                         shape_spell(*shape).text);
    unsigned mask;
    if (!axes_resolve_distinct(c, &pair, shape->rank, &mask))
        return NULL;
    view v = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        if (!mask_has_axis(mask, axis))
            view_append_whole(&v, shape, axis);
    int64_t rows = shape->extents[pair.items[0]], columns = shape->extents[pair.items[1]];
    int64_t first_row = -clamped(offset, -rows, 0), first_column = clamped(offset, 0, columns);
    v.map.offset[pair.items[0]] = first_row;
    v.map.offset[pair.items[1]] = first_column;
    view_append(&v, clamped(rows - first_row, 0, columns - first_column), mask, 1);
    return node_through(c, source, &v);
}

lz_array lz_diagonal_at(lz_site site, lz_array x, int64_t offset, int row_axis, int column_axis)
{
    call c;
    node *source = call_begin_on(&c, site, "diagonal", x);
    return call_finish(&c, node_diagonal(&c, source, offset, LZ_AXES(row_axis, column_axis)));
}

/* Keeps the elements where `keeps`(column, row + offset). A 1-D array is every row of a square. */
static node *node_triangle(call *c, node *source, int64_t offset, op_id keeps)
{
    if (!source)
        return NULL;
    int rank = source->shape.rank;
    if (rank == 0)
        return call_fail(c, LZ_ERROR_SHAPE, "it needs at least one axis, and the array is 0-d");
    int64_t columns = source->shape.extents[rank - 1];
    int64_t rows = rank == 1 ? columns : source->shape.extents[rank - 2];
    lz_shape matrix = {2, {rows, columns}};
    lz_dtype dtype = position_dtype(rows + columns);
    node *shift = node_scalar(c, dtype, lz_operand_int(clamped(offset, -rows, columns)));
    node *edge = node_binary(c, OP_ADD, node_positions(c, dtype, &matrix, 0), shift);
    node *kept = node_binary(c, keeps, node_positions(c, dtype, &matrix, 1), edge);
    return node_where(c, kept, source, node_constant(c, source->dtype, 0));
}

lz_array lz_tril_at(lz_site site, lz_array x, int64_t offset)
{
    call c;
    node *source = call_begin_on(&c, site, "tril", x);
    return call_finish(&c, node_triangle(&c, source, offset, OP_LESS_EQUAL));
}

lz_array lz_triu_at(lz_site site, lz_array x, int64_t offset)
{
    call c;
    node *source = call_begin_on(&c, site, "triu", x);
    return call_finish(&c, node_triangle(&c, source, offset, OP_GREATER_EQUAL));
}
