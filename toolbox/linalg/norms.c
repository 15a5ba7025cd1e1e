/* Norms, as reductions that fuse with the work around them. */
#include "toolbox/linalg/matrices.h"

#include <math.h>

static bool order_check(task *t, double order)
{
    return !isnan(order) || task_refuse(t, LZ_ERROR_ARGUMENT, "the order must not be NaN");
}

/* The largest of no magnitudes is 0. */
static lz_array largest(task *t, lz_array magnitudes, lz_reduction how)
{
    return lz_size(magnitudes) == 0 ? lz_sum(magnitudes, how) : lz_max(magnitudes, how);
}

/* x has a type to compute in. */
static lz_array vector_norm(task *t, lz_array x, double order, lz_reduction how)
{
    lz_dtype dtype = lz_dtype_of(x);
    if (order == 2) {
        lz_array squares = lz_square(lz_real(x));
        if (dtype_is_complex(dtype))
            squares = lz_add(squares, lz_square(lz_imag(x)));
        return lz_sqrt(lz_sum(squares, how));
    }
    if (order == 0)
        return lz_astype(lz_count_nonzero(x, how), dtype_real(dtype));
    if (order == 1)
        return lz_sum(lz_abs(x), how);
    if (isinf(order))
        return order > 0 ? largest(t, lz_abs(x), how) : lz_min(lz_abs(x), how);
    return lz_pow(lz_sum(lz_pow(lz_abs(x), order), how), 1 / order);
}

static lz_array norm_finish(task *t, lz_array x, lz_array norm)
{
    return task_finish(t, lz_dtype_of(x) == LZ_FLOAT16 ? lz_astype(norm, LZ_FLOAT16) : norm);
}

lz_array lz_vector_norm_at(lz_site site, lz_array x, double order, lz_reduction how)
{
    task t[1];
    if (!task_begin(t, site, "vector_norm", x) || !order_check(t, order))
        return task_finish(t, t->failure);
    if (how.dtype != LZ_NO_DTYPE)
        return task_finish(t, task_fail(t, LZ_ERROR_ARGUMENT, "it takes no dtype: convert x"));
    return norm_finish(t, x, vector_norm(t, numeric_copy(t, x), order, how));
}

static lz_array nested_norm(task *t, lz_array a, int inner_axis, double inner, double outer)
{
    lz_array lines = vector_norm(t, a, inner, (lz_reduction){.axes = LZ_AXES(inner_axis)});
    return vector_norm(t, lines, outer, (lz_reduction){.axes = LZ_AXES(-1)});
}

static lz_array matrix_norm(task *t, lz_array a, lz_matrix_norm_kind kind)
{
    double extreme = kind >= LZ_NORM_MINUS_1 ? -INFINITY : INFINITY;
    switch (kind) {
    case LZ_NORM_FROBENIUS:
        return vector_norm(t, a, 2, (lz_reduction){.axes = LZ_AXES(-2, -1)});
    case LZ_NORM_1:
    case LZ_NORM_MINUS_1:
        return nested_norm(t, a, -2, 1, extreme);
    case LZ_NORM_INFINITY:
    case LZ_NORM_MINUS_INFINITY:
        return nested_norm(t, a, -1, 1, extreme);
    default:
        return vector_norm(t, lz_svd(a), kind == LZ_NORM_NUCLEAR ? 1 : extreme,
                           (lz_reduction){.axes = LZ_AXES(-1)});
    }
}

lz_array lz_matrix_norm_at(lz_site site, lz_array a, lz_matrix_norm_kind kind)
{
    task t[1];
    if (!task_begin(t, site, "matrix_norm", a) || !matrix_check(t, a) ||
        !choice_check(t, "lz_matrix_norm_kind", (int)kind, LZ_NORM_MINUS_INFINITY))
        return task_finish(t, t->failure);
    return norm_finish(t, a, matrix_norm(t, numeric_copy(t, a), kind));
}

lz_array lz_matrix_pq_norm_at(lz_site site, lz_array a, double p, double q)
{
    task t[1];
    if (!task_begin(t, site, "matrix_pq_norm", a) || !matrix_check(t, a) || !order_check(t, p) ||
        !order_check(t, q))
        return task_finish(t, t->failure);
    return norm_finish(t, a, nested_norm(t, numeric_copy(t, a), -2, p, q));
}
