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

static lz_array squares_sum(task *t, lz_array x, double scale, lz_reduction how)
{
    lz_array squares = lz_square(lz_mul(lz_real(x), scale));
    if (dtype_is_complex(lz_dtype_of(x)))
        squares = lz_add(squares, lz_square(lz_mul(lz_imag(x), scale)));
    return lz_sum(squares, how);
}

/* The squares are summed at three scales in one pass, and the sum that is in range is used. The
 * shrunken one takes large elements only: the rest could not matter to it, and their squares would
 * be subnormal, which is slow on a CPU. */
static lz_array euclidean_norm(task *t, lz_array x, lz_reduction how)
{
    static const struct {
        double large, shrink, faint, grow;
    } ranges[] = {{0x1p21, 0x1p-84, 0x1p-80, 0x1p88}, {0x1p30, 0x1p-540, 0x1p-900, 0x1p600}};
    int wide = dtype_real(lz_dtype_of(x)) == LZ_FLOAT64;
    double shrink = ranges[wide].shrink, grow = ranges[wide].grow;
    lz_array size = lz_abs(lz_real(x));
    if (dtype_is_complex(lz_dtype_of(x)))
        size = lz_add(size, lz_abs(lz_imag(x)));
    lz_array large = lz_where(lz_greater(size, ranges[wide].large), x, 0);
    lz_array plain = squares_sum(t, x, 1, how);
    lz_array shrunk = lz_mul(lz_sqrt(squares_sum(t, large, shrink, how)), 1 / shrink);
    lz_array grown = lz_mul(lz_sqrt(squares_sum(t, x, grow, how)), 1 / grow);
    return lz_where(lz_isinf(plain), shrunk,
                    lz_where(lz_less(plain, ranges[wide].faint), grown, lz_sqrt(plain)));
}

/* Powers beyond the first are taken in units of the magnitude that counts most, to stay in range.
 */
static lz_array power_norm(task *t, lz_array magnitudes, double order, lz_reduction how)
{
    if (fabs(order) < 1 || lz_size(magnitudes) == 0)
        return lz_pow(lz_sum(lz_pow(magnitudes, order), how), 1 / order);
    lz_reduction kept = how;
    kept.keepdims = true;
    lz_array unit = order > 0 ? lz_max(magnitudes, kept) : lz_min(magnitudes, kept);
    unit = lz_where(lz_logical_and(lz_greater(unit, 0), lz_isfinite(unit)), unit, 1);
    lz_array root = lz_pow(lz_sum(lz_pow(lz_div(magnitudes, unit), order), how), 1 / order);
    return task_accepts(t, root) ? lz_mul(root, lz_reshape(unit, lz_extents(root))) : root;
}

/* x has a type to compute in. */
static lz_array vector_norm(task *t, lz_array x, double order, lz_reduction how)
{
    lz_dtype dtype = lz_dtype_of(x);
    if (order == 2)
        return euclidean_norm(t, x, how);
    if (order == 0)
        return lz_astype(lz_count_nonzero(x, how), dtype_real(dtype));
    if (order == 1)
        return lz_sum(lz_abs(x), how);
    if (isinf(order))
        return order > 0 ? largest(t, lz_abs(x), how) : lz_min(lz_abs(x), how);
    return power_norm(t, lz_abs(x), order, how);
}

static lz_array norm_finish(task *t, lz_array x, lz_array norm)
{
    return task_finish(t, dtype_is_short_float(lz_dtype_of(x)) ? lz_astype(norm, lz_dtype_of(x))
                                                               : norm);
}

lz_array lz_vector_norm_at(lz_site site, lz_array x, double order, lz_reduction how)
{
    task t[1];
    bool is_sum = order == 0 || order == 1 || order == 2;
    if (!(is_sum ? task_begin_unmeasured : task_begin)(t, site, "vector_norm", x) ||
        !order_check(t, order))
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
