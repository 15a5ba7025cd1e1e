/* Elementwise arithmetic whose result stays sparse. */
#include "toolbox/sparse/formats.h"

static bool addend_check(task *t, const lz_sparse *a, const lz_sparse *b)
{
    if (!task_accepts(t, b->values) || !sparse_check(t, b))
        return false;
    return (a->row_count == b->row_count && a->column_count == b->column_count) ||
           task_refuse(t, LZ_ERROR_SHAPE, "the shapes %s and %s differ",
                       shape_spell(LZ_SHAPE(a->row_count, a->column_count)).text,
                       shape_spell(LZ_SHAPE(b->row_count, b->column_count)).text);
}

static lz_sparse sum_of(lz_site site, const char *name, lz_sparse a, lz_sparse b, bool subtracts)
{
    task t[1];
    if (!sparse_begin(t, site, name, &a) || !addend_check(t, &a, &b))
        return sparse_finish(t, false, a);
    lz_sparse both = sparse_converted(t, a, LZ_SPARSE_COO);
    b = sparse_converted(t, b, LZ_SPARSE_COO);
    b.values = lz_astype(b.values, lz_promote_types(lz_dtype_of(a.values), lz_dtype_of(b.values)));
    both.values = lz_concatenate(0, both.values, subtracts ? lz_negative(b.values) : b.values);
    both.rows = lz_concatenate(0, both.rows, b.rows);
    both.columns = lz_concatenate(0, both.columns, b.columns);
    return sparse_finish(t, true, sparse_canonical(t, both, a.format));
}

lz_sparse lz_sparse_add_at(lz_site site, lz_sparse a, lz_sparse b)
{
    return sum_of(site, "sparse_add", a, b, false);
}

lz_sparse lz_sparse_subtract_at(lz_site site, lz_sparse a, lz_sparse b)
{
    return sum_of(site, "sparse_subtract", a, b, true);
}

static lz_sparse scaled(lz_site site, const char *name, lz_sparse a, lz_array x, bool divides)
{
    task t[1];
    if (!sparse_begin(t, site, name, &a) || !task_accepts(t, x))
        return sparse_finish(t, false, a);
    lz_array whole = lz_broadcast_to(x, LZ_SHAPE(a.row_count, a.column_count));
    lz_array factors = lz_index(whole, sparse_converted(t, a, LZ_SPARSE_COO).rows, a.columns);
    a.values = divides ? lz_div(a.values, factors) : lz_mul(a.values, factors);
    return sparse_finish(t, true, a);
}

lz_sparse lz_sparse_multiply_at(lz_site site, lz_sparse a, lz_array x)
{
    return scaled(site, "sparse_multiply", a, x, false);
}

lz_sparse lz_sparse_divide_at(lz_site site, lz_sparse a, lz_array x)
{
    return scaled(site, "sparse_divide", a, x, true);
}
