/* Making sparse matrices, and changing their form. */
#include "toolbox/sparse/formats.h"

#include <inttypes.h>

/* ---- Checks ---- */

static bool part_check(task *t, const char *name, lz_array part, int64_t count)
{
    if (!task_accepts(t, part))
        return false;
    if (lz_rank(part) != 1 || lz_size(part) != count)
        return task_refuse(t, LZ_ERROR_SHAPE, "the %s must have shape [%" PRId64 "], not %s", name,
                           count, shape_spell(lz_extents(part)).text);
    if (count > 0 && (dtype_is_inexact(lz_dtype_of(part)) || lz_dtype_of(part) == LZ_BOOL))
        return task_refuse(t, LZ_ERROR_TYPE, "the %s must be integers, not %s", name,
                           lz_dtype_name(lz_dtype_of(part)));
    return true;
}

static bool format_check(task *t, lz_sparse_format format)
{
    return choice_check(t, "lz_sparse_format", (int)format, LZ_SPARSE_COO);
}

bool sparse_check(task *t, const lz_sparse *a)
{
    int64_t count = lz_size(a->values), least = count > 0;
    if (lz_rank(a->values) != 1)
        return task_refuse(t, LZ_ERROR_SHAPE, "the values must have 1 axis, not %d",
                           lz_rank(a->values));
    if (a->row_count < least || a->column_count < least || a->row_count == INT64_MAX)
        return task_refuse(t, LZ_ERROR_SHAPE,
                           "a matrix of %" PRId64 " entries cannot have %" PRId64
                           " rows and %" PRId64 " columns",
                           count, a->row_count, a->column_count);
    bool compressed = a->format == LZ_SPARSE_CSR;
    return format_check(t, a->format) && part_check(t, "columns", a->columns, count) &&
           part_check(t, compressed ? "offsets" : "rows", a->rows,
                      compressed ? a->row_count + 1 : count);
}

bool sparse_begin(task *t, lz_site site, const char *name, const lz_sparse *a)
{
    return task_begin(t, site, name, a->values) && sparse_check(t, a);
}

lz_sparse sparse_finish(task *t, bool sound, lz_sparse a)
{
    if (!sound || !task_accepts(t, a.values) || !task_accepts(t, a.rows) ||
        !task_accepts(t, a.columns)) {
        lz_array failure = task_finish(t, t->failure);
        return (lz_sparse){.values = failure, .rows = failure, .columns = failure};
    }
    a.values = task_hand_over(t, a.values);
    a.rows = task_hand_over(t, a.rows);
    a.columns = task_finish(t, a.columns);
    return a;
}

/* ---- Formats ---- */

static lz_sparse entries_take(task *t, lz_sparse a, lz_array order)
{
    a.values = lz_take(a.values, order);
    a.rows = lz_take(a.rows, order);
    a.columns = lz_take(a.columns, order);
    return a;
}

/* Of coordinates whose rows do not fall. */
static lz_sparse rows_compress(task *t, lz_sparse a)
{
    lz_array each = axis_positions(t, position_dtype(a.row_count + 1), a.row_count + 1, 0);
    a.rows = lz_astype(lz_searchsorted(a.rows, each), position_dtype(lz_size(a.values) + 1));
    a.format = LZ_SPARSE_CSR;
    return a;
}

static lz_sparse rows_expand(task *t, lz_sparse a)
{
    int64_t count = lz_size(a.values);
    lz_array each = axis_positions(t, position_dtype(count + 1), count, 0);
    lz_array rows = lz_sub(lz_searchsorted(a.rows, each, LZ_RIGHT), 1);
    lz_array inside = lz_clip(rows, 0, a.row_count - 1);
    a.values = lz_where(lz_equal(rows, inside), a.values, lz_zeros_like(a.values));
    a.rows = lz_astype(inside, position_dtype(a.row_count));
    a.format = LZ_SPARSE_COO;
    return a;
}

lz_sparse sparse_converted(task *t, lz_sparse a, lz_sparse_format format)
{
    if (a.format == format)
        return a;
    if (format == LZ_SPARSE_COO)
        return rows_expand(t, a);
    return rows_compress(t, entries_take(t, a, lz_argsort(a.rows)));
}

lz_sparse sparse_transposed(task *t, lz_sparse a)
{
    a = sparse_converted(t, a, LZ_SPARSE_COO);
    return (lz_sparse){LZ_SPARSE_COO, a.column_count, a.row_count, a.values, a.columns, a.rows};
}

/* Of coordinates. Sorts are stable, so two of them need no key as large as the matrix. */
static lz_sparse duplicates_summed(task *t, lz_sparse a)
{
    if (lz_size(a.values) == 0)
        return a;
    lz_array by_column = lz_argsort(a.columns);
    a = entries_take(t, a, lz_take(by_column, lz_argsort(lz_take(a.rows, by_column))));
    if (!task_check(t, lz_eval(a.values, a.rows, a.columns)))
        return (lz_sparse){.values = t->failure, .rows = t->failure, .columns = t->failure};
    lz_array moves = lz_logical_or(lz_diff(a.rows), lz_diff(a.columns));
    lz_array starts =
        lz_flatnonzero(lz_concatenate(0, lz_ones(t->context, LZ_BOOL, LZ_SHAPE(1)), moves));
    lz_array sums = lz_add_reduceat(a.values, starts, LZ_DTYPE(lz_dtype_of(a.values)));
    a = entries_take(t, a, starts);
    a.values = sums;
    return a;
}

lz_sparse sparse_canonical(task *t, lz_sparse a, lz_sparse_format format)
{
    a = duplicates_summed(t, a);
    return format == LZ_SPARSE_CSR ? rows_compress(t, a) : a;
}

/* ---- The public calls ---- */

static lz_sparse sparse_make(lz_site site, const char *name, lz_sparse a, lz_shape shape)
{
    task t[1];
    a.row_count = shape.extents[0];
    a.column_count = shape.extents[1];
    bool ready =
        task_begin(t, site, name, a.values) &&
        (shape.rank == 2 ||
         task_refuse(t, LZ_ERROR_SHAPE, "the shape must have 2 axes, not %d", shape.rank)) &&
        sparse_check(t, &a);
    if (ready) {
        a.rows = a.format == LZ_SPARSE_CSR ? lz_checked_offsets(a.rows, lz_size(a.values))
                                           : lz_checked_positions(a.rows, a.row_count);
        a.columns = lz_checked_positions(a.columns, a.column_count);
    }
    return sparse_finish(t, ready, a);
}

lz_sparse lz_sparse_csr_at(lz_site site, lz_array values, lz_array offsets, lz_array columns,
                           lz_shape shape)
{
    lz_sparse a = {LZ_SPARSE_CSR, .values = values, .rows = offsets, .columns = columns};
    return sparse_make(site, "sparse_csr", a, shape);
}

lz_sparse lz_sparse_coo_at(lz_site site, lz_array values, lz_array rows, lz_array columns,
                           lz_shape shape)
{
    lz_sparse a = {LZ_SPARSE_COO, .values = values, .rows = rows, .columns = columns};
    return sparse_make(site, "sparse_coo", a, shape);
}

lz_sparse lz_sparse_from_dense_at(lz_site site, lz_array x, lz_sparse_format format)
{
    task t[1];
    bool ready = task_begin(t, site, "sparse_from_dense", x) && format_check(t, format) &&
                 (lz_rank(x) == 2 ||
                  task_refuse(t, LZ_ERROR_SHAPE, "the array must have 2 axes, not %d", lz_rank(x)));
    lz_array places = ready ? lz_flatnonzero(x) : t->failure;
    if (!ready || !task_accepts(t, places))
        return sparse_finish(t, false, (lz_sparse){0});
    lz_sparse a = {LZ_SPARSE_COO, lz_extent(x, 0), lz_extent(x, 1), .values = lz_take(x, places)};
    a.rows = lz_astype(lz_floor_divide(places, a.column_count), position_dtype(a.row_count));
    a.columns = lz_astype(lz_remainder(places, a.column_count), position_dtype(a.column_count));
    return sparse_finish(t, true, format == LZ_SPARSE_CSR ? rows_compress(t, a) : a);
}

lz_array lz_sparse_to_dense_at(lz_site site, lz_sparse a)
{
    task t[1];
    if (!sparse_begin(t, site, "sparse_to_dense", &a))
        return task_finish(t, t->failure);
    lz_shape shape = LZ_SHAPE(a.row_count, a.column_count);
    lz_array zeros = lz_ravel(lz_zeros(t->context, lz_dtype_of(a.values), shape));
    a = sparse_converted(t, a, LZ_SPARSE_COO);
    lz_array places =
        lz_add(lz_mul(lz_astype(a.rows, LZ_INT64), a.column_count), lz_astype(a.columns, LZ_INT64));
    return task_finish(t, lz_reshape(lz_scatter_add(zeros, places, a.values), shape));
}

lz_sparse lz_sparse_convert_at(lz_site site, lz_sparse a, lz_sparse_format format)
{
    task t[1];
    bool ready = sparse_begin(t, site, "sparse_convert", &a) && format_check(t, format);
    return sparse_finish(t, ready, ready ? sparse_converted(t, a, format) : a);
}

lz_sparse lz_sparse_transpose_at(lz_site site, lz_sparse a)
{
    task t[1];
    bool ready = sparse_begin(t, site, "sparse_transpose", &a);
    return sparse_finish(t, ready,
                         ready ? sparse_converted(t, sparse_transposed(t, a), a.format) : a);
}

lz_sparse lz_sparse_sum_duplicates_at(lz_site site, lz_sparse a)
{
    task t[1];
    if (!sparse_begin(t, site, "sparse_sum_duplicates", &a))
        return sparse_finish(t, false, a);
    return sparse_finish(t, true,
                         sparse_canonical(t, sparse_converted(t, a, LZ_SPARSE_COO), a.format));
}
