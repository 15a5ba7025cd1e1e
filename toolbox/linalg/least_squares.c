/* What is worked out on the device from the singular values. */
#include "toolbox/linalg/matrices.h"

#include <float.h>
#include <math.h>

static bool cutoff_check(task *t, lz_array a, double cutoff)
{
    return matrix_check(t, a) && finite_check(t, "the cutoff", cutoff);
}

/* Which of a's singular values count. */
static lz_array values_count(task *t, lz_array a, lz_array values, double cutoff)
{
    if (cutoff < 0)
        cutoff = (lz_dtype_of(values) == LZ_FLOAT32 ? FLT_EPSILON : DBL_EPSILON) *
                 fmax((double)lz_extent(a, -1), (double)lz_extent(a, -2));
    return lz_greater(values, lz_mul(axis_narrow(t, values, -1, 0, 1), cutoff));
}

/* The pseudo-inverse is the result times *left. */
static lz_array pinv_factors(task *t, lz_array a, double cutoff, lz_array *left)
{
    lz_array u, vh, values = lz_svd(a, &u, &vh);
    lz_array inverses = lz_where(values_count(t, a, values, cutoff), lz_div(1, values), 0);
    *left = lz_adjoint(u);
    return lz_mul(lz_adjoint(vh), lz_expand_dims(inverses, -2));
}

lz_array lz_pinv_at(lz_site site, lz_array a, double cutoff)
{
    task t[1];
    if (!task_begin(t, site, "pinv", a) || !cutoff_check(t, a, cutoff))
        return task_finish(t, t->failure);
    lz_array left, right = pinv_factors(t, a, cutoff, &left);
    return task_finish(t, lz_matmul(right, left));
}

lz_array lz_lstsq_at(lz_site site, lz_array a, lz_array b, double cutoff)
{
    task t[1];
    if (!task_begin(t, site, "lstsq", a) || !cutoff_check(t, a, cutoff) || !sides_check(t, a, b))
        return task_finish(t, t->failure);
    bool vector = lz_rank(b) == 1;
    b = numeric_copy(t, vector ? lz_expand_dims(b, 1) : b);
    /* As precise as b, and complex only if it is already. */
    a = numeric_copy(t, a);
    a = lz_astype(a, lz_promote_types(lz_dtype_of(a), dtype_real(lz_dtype_of(b))));
    lz_array left, right = pinv_factors(t, a, cutoff, &left);
    lz_array x = lz_matmul(right, lz_matmul(left, b));
    return task_finish(t, vector ? lz_squeeze(x, -1) : x);
}

lz_array lz_matrix_rank_at(lz_site site, lz_array a, double cutoff)
{
    task t[1];
    if (!task_begin(t, site, "matrix_rank", a))
        return task_finish(t, t->failure);
    if (lz_rank(a) < 2)
        a = lz_reshape(a, LZ_SHAPE(1, lz_size(a)));
    if (!cutoff_check(t, a, cutoff))
        return task_finish(t, t->failure);
    return task_finish(t, lz_count_nonzero(values_count(t, a, lz_svd(a), cutoff), -1));
}
