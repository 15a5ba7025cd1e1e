/* Medians: the middle two elements, which are selected. */
#include "jit/ops/axes.h"
#include "jit/ops/elementwise.h"
#include "jit/ops/reduction.h"
#include "jit/ops/view.h"
#include "lazuli/sorting.h"

#include <math.h>

/* The source as one row for each result. */
static node *median_rows(call *c, const reduction *r)
{
    const lz_shape *shape = &r->source->shape;
    view moved = {0};
    for (int reduced = 0; reduced < 2; reduced++)
        for (int axis = 0; axis < shape->rank; axis++)
            if (mask_has_axis(r->axes, axis) == reduced)
                view_append_whole(&moved, shape, axis);
    lz_shape rows = {2, {shape_size(shape) / r->count, r->count}};
    return node_reshape(c, node_through(c, r->source, &moved), &rows);
}

/* Each row's elements of that rank and the next. */
static node *rows_select(call *c, node *rows, node *rank)
{
    return node_make(c, (ir_instruction){.kind = IR_SELECT}, 2, (node *[]){rows, rank});
}

static node *rows_element(call *c, node *rows, node *position)
{
    return node_gather(c, rows, 1, position);
}

static node *rows_first(call *c, node *rows)
{
    return rows_element(c, rows, node_align(c, node_constant(c, LZ_INT32, 0), 2, 0));
}

/* Each row's element of rank `last` if that is a NaN, and otherwise some number. */
static node *rows_nan(call *c, const reduction *r, node *rows, node *last)
{
    if (dtype_is_complex(r->source->dtype))
        return rows_first(c, rows_select(c, rows, last));
    node *zero = node_constant(c, position_dtype(r->count), 0);
    if (r->skips_nan)
        return node_where(c, node_binary(c, OP_LESS, last, zero), rows_first(c, rows),
                          node_constant(c, r->source->dtype, 0));
    node *positions = node_where(c, node_unary(c, OP_ISNAN, rows),
                                 node_iota(c, position_dtype(r->count), r->count), zero);
    return rows_element(c, rows, node_combine(c, COMBINE_MAX, 1U << 1, positions));
}

static node *reduce_median(call *c, const reduction *r)
{
    lz_dtype dtype = dtype_is_inexact(r->source->dtype) ? r->source->dtype : LZ_FLOAT64;
    lz_shape shape = shape_reduced(&r->source->shape, r->axes), one = {2, {1, 1}};
    if (r->count == 0)
        return node_broadcast(c, node_scalar(c, dtype, lz_operand_complex(NAN, NAN)), &shape);

    node *rows = median_rows(c, r);
    node *all = node_reshape(c, node_whole(c, LZ_INT64, r->count), &one), *count = all;
    if (r->skips_nan) {
        node *nans = node_count_true(c, 1U << 1, node_unary(c, OP_ISNAN, rows));
        count = node_binary(c, OP_SUBTRACT, all, nans);
    }
    node *unit = node_constant(c, LZ_INT64, 1), *last = node_binary(c, OP_SUBTRACT, count, unit);
    node *lower = node_binary(c, OP_BITWISE_RIGHT_SHIFT, last, unit);
    node *upper = node_binary(c, OP_BITWISE_RIGHT_SHIFT, count, unit);
    node *pairs = rows_select(c, rows, lower), *a = node_terms(c, rows_first(c, pairs), dtype);
    node *b =
        node_terms(c, rows_element(c, pairs, node_binary(c, OP_SUBTRACT, upper, lower)), dtype);
    node *mean = node_binary(c, OP_DIVIDE, node_binary(c, OP_ADD, a, b),
                             node_constant(c, dtype_computed(dtype), 2));
    node *middle = node_where(c, node_binary(c, OP_EQUAL, lower, upper), a, mean);
    /* It is a mean, which starts from 0 and so is not -0. */
    middle = node_binary(c, OP_ADD, middle, node_constant(c, dtype_computed(dtype), 0));
    if (dtype_is_inexact(r->source->dtype)) {
        node *nan = rows_nan(c, r, rows, last);
        middle = node_where(c, node_unary(c, OP_ISNAN, nan), nan, middle);
    }
    return node_reshape(c, node_cast(c, middle, dtype), &shape);
}

REDUCTION_DEFINE(median, reduce_median, COMBINE_SUM, AVERAGES | SORTS)
REDUCTION_DEFINE(nanmedian, reduce_median, COMBINE_SUM, AVERAGES | SORTS | SKIPS_NAN)
