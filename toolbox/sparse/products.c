/* Products of a sparse matrix and a dense one: a gather, a multiplication and a segmented sum,
 * which fuse into one pass over the entries. */
#include "toolbox/sparse/formats.h"

#include <inttypes.h>

static bool factor_check(task *t, const lz_sparse *a, lz_array x, bool comes_first)
{
    if (!task_accepts(t, x))
        return false;
    int rank = lz_rank(x);
    if (rank != 1 && rank != 2)
        return task_refuse(t, LZ_ERROR_SHAPE, "the dense array must have 1 or 2 axes, not %d",
                           rank);
    if (lz_extent(x, comes_first ? rank - 1 : 0) == (comes_first ? a->row_count : a->column_count))
        return true;
    return task_refuse(t, LZ_ERROR_SHAPE,
                       "a sparse matrix of shape [%" PRId64 ", %" PRId64
                       "] cannot have an array of shape %s on its %s",
                       a->row_count, a->column_count, shape_spell(lz_extents(x)).text,
                       comes_first ? "left" : "right");
}

/* A short float is multiplied in float32, so that only the result is rounded. */
static lz_array product_of(task *t, lz_sparse a, lz_array x)
{
    lz_dtype dtype = lz_promote_types(lz_dtype_of(a.values), lz_dtype_of(x));
    lz_dtype working = dtype_computed(dtype);
    a = sparse_converted(t, a, LZ_SPARSE_CSR);
    lz_array values = axes_insert(t, lz_astype(a.values, working), lz_rank(x) - 1, 0);
    lz_array terms = lz_mul(values, lz_astype(lz_take(x, a.columns, 0), working));
    return lz_astype(lz_segment_sum(terms, a.rows, 0, LZ_DTYPE(working)), dtype);
}

lz_array lz_sparse_matmul_at(lz_site site, lz_sparse a, lz_array x)
{
    task t[1];
    bool ready = sparse_begin(t, site, "sparse_matmul", &a) && factor_check(t, &a, x, false);
    return task_finish(t, ready ? product_of(t, a, x) : t->failure);
}

lz_array lz_matmul_sparse_at(lz_site site, lz_array x, lz_sparse a)
{
    task t[1];
    if (!sparse_begin(t, site, "matmul_sparse", &a) || !factor_check(t, &a, x, true))
        return task_finish(t, t->failure);
    return task_finish(t, lz_transpose(product_of(t, sparse_transposed(t, a), lz_transpose(x))));
}
