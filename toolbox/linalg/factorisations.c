/* The calls that are one routine of LAPACK's. */
#include "toolbox/linalg/host.h"

#include <inttypes.h>

/* Returns the routine's first output, and stores its second and third where there is a place. */
static lz_array factors_of(lz_site site, const char *name, lz_array a, const routine *chosen,
                           int option, lz_array *second, lz_array *third)
{
    task t[1];
    lz_array parts[ROUTINE_ARRAYS];
    bool square = chosen->inputs[0][2] == 'm';
    if (task_begin(t, site, name, a))
        (square ? square_check : matrix_check)(t, a);
    routine_apply(t, chosen, option, &a, parts);
    if (second)
        *second = task_hand_over(t, parts[1]);
    if (third)
        *third = task_hand_over(t, parts[2]);
    return task_finish(t, parts[0]);
}

lz_array lz_lu_at(lz_site site, lz_array a, lz_array *lower, lz_array *upper)
{
    return factors_of(site, "lu", a, &lu_routine, 0, lower, upper);
}

lz_array lz_lu_factor_at(lz_site site, lz_array a, lz_array *pivots)
{
    return factors_of(site, "lu_factor", a, &lu_factor_routine, 0, pivots, NULL);
}

lz_array lz_qr_at(lz_site site, lz_array a, lz_array *q, bool full)
{
    return factors_of(site, "qr", a, full ? &qr_full_routine : &qr_routine, 0, NULL, q);
}

lz_array lz_qr_factor_at(lz_site site, lz_array a, lz_array *tau)
{
    return factors_of(site, "qr_factor", a, &qr_factor_routine, 0, tau, NULL);
}

lz_array lz_cholesky_at(lz_site site, lz_array a, bool upper, lz_array *failed_at)
{
    int option = (upper ? CHOLESKY_UPPER : 0) | (failed_at ? CHOLESKY_MAY_FAIL : 0);
    return factors_of(site, "cholesky", a, &cholesky_routine, option, failed_at, NULL);
}

lz_array lz_svd_at(lz_site site, lz_array a, lz_array *u, lz_array *vh, bool full)
{
    const routine *with_vectors = full ? &svd_full_routine : &svd_routine;
    return factors_of(site, "svd", a, u || vh ? with_vectors : &svd_values_routine, 0, u, vh);
}

lz_array lz_det_at(lz_site site, lz_array a)
{
    return factors_of(site, "det", a, &det_routine, 0, NULL, NULL);
}

lz_array lz_slogdet_at(lz_site site, lz_array a, lz_array *sign)
{
    lz_array logarithm, det = factors_of(site, "slogdet", a, &det_routine, 0, sign, &logarithm);
    if (lz_status_of(det) == LZ_OK)
        lz_drop_at(site, det);
    return logarithm;
}

/* ---- Solving ---- */

static lz_array sides_solve(task *t, lz_array a, const lz_array *pivots, lz_array b,
                            lz_matrix_structure structure)
{
    if (!square_check(t, a) || !sides_check(t, a, b) ||
        !choice_check(t, "lz_matrix_structure", (int)structure, LZ_MATRIX_BLOCK_DIAGONAL))
        return t->failure;
    bool vector = lz_rank(b) == 1;
    lz_array x, sides = vector ? lz_expand_dims(b, 1) : b;
    if (pivots)
        routine_apply(t, &lu_solve_routine, 0, (lz_array[]){a, *pivots, sides}, &x);
    else if (structure == LZ_MATRIX_ORTHOGONAL)
        x = lz_matmul(lz_adjoint(numeric_copy(t, a)), numeric_copy(t, sides));
    else
        routine_apply(t, &solve_routine, (int)structure, (lz_array[]){a, sides}, &x);
    return vector ? lz_squeeze(x, -1) : x;
}

lz_array lz_solve_at(lz_site site, lz_array a, lz_array b, lz_matrix_structure structure)
{
    task t[1];
    bool ready = task_begin(t, site, "solve", a);
    return task_finish(t, ready ? sides_solve(t, a, NULL, b, structure) : t->failure);
}

lz_array lz_inv_at(lz_site site, lz_array a, lz_matrix_structure structure)
{
    task t[1];
    if (!task_begin(t, site, "inv", a) || !square_check(t, a))
        return task_finish(t, t->failure);
    if (structure == LZ_MATRIX_ORTHOGONAL)
        return task_finish(t, lz_adjoint(numeric_copy(t, a)));
    lz_array identity = lz_eye(t->context, numeric_dtype(t, lz_dtype_of(a)), lz_extent(a, -1));
    return task_finish(t, sides_solve(t, a, NULL, identity, structure));
}

static bool pivots_check(task *t, lz_array lu, lz_array pivots)
{
    if (!task_accepts(t, pivots) || !square_check(t, lu))
        return false;
    if (lz_dtype_of(pivots) != LZ_INT32 && lz_dtype_of(pivots) != LZ_INT64)
        return task_refuse(t, LZ_ERROR_TYPE, "pivots are int32 or int64, not %s",
                           lz_dtype_name(lz_dtype_of(pivots)));
    return (lz_rank(pivots) > 0 && lz_extent(pivots, -1) == lz_extent(lu, -1)) ||
           task_refuse(t, LZ_ERROR_SHAPE, "it takes %" PRId64 " pivots, not the shape %s",
                       lz_extent(lu, -1), shape_spell(lz_extents(pivots)).text);
}

lz_array lz_lu_solve_at(lz_site site, lz_array lu, lz_array pivots, lz_array b)
{
    task t[1];
    if (!task_begin(t, site, "lu_solve", lu) || !pivots_check(t, lu, pivots))
        return task_finish(t, t->failure);
    /* So that one out of range stays so as an int32. */
    if (lz_dtype_of(pivots) == LZ_INT64)
        pivots = lz_clip(pivots, -1, INT32_MAX);
    return task_finish(t, sides_solve(t, lu, &pivots, b, LZ_MATRIX_GENERAL));
}
