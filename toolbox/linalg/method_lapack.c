/* Each call as one routine on the host. */
#include "toolbox/linalg/host.h"
#include "toolbox/linalg/methods.h"

/* For a routine whose last input is the sides. */
static lz_array sides_apply(task *t, const routine *chosen, int option, lz_array *inputs, int count)
{
    bool vector = lz_rank(inputs[count - 1]) == 1;
    if (vector)
        inputs[count - 1] = lz_expand_dims(inputs[count - 1], 1);
    lz_array x;
    routine_apply(t, chosen, option, inputs, &x);
    return vector ? lz_squeeze(x, -1) : x;
}

static lz_array lapack_solve(task *t, lz_array a, lz_array b, lz_matrix_structure structure)
{
    return sides_apply(t, &solve_routine, (int)structure, (lz_array[]){a, b}, 2);
}

static lz_array lapack_det(task *t, lz_array a)
{
    return routine_parts(t, &det_routine, 0, a, NULL, NULL);
}

static lz_array lapack_slogdet(task *t, lz_array a, lz_array *sign)
{
    lz_array logarithm;
    routine_parts(t, &det_routine, 0, a, sign, &logarithm);
    return logarithm;
}

static lz_array lapack_cholesky(task *t, lz_array a, bool upper, lz_array *failed_at)
{
    int option = (upper ? CHOLESKY_UPPER : 0) | (failed_at ? CHOLESKY_MAY_FAIL : 0);
    return routine_parts(t, &cholesky_routine, option, a, failed_at, NULL);
}

static lz_array lapack_lu(task *t, lz_array a, lz_array *lower, lz_array *upper)
{
    return routine_parts(t, &lu_routine, 0, a, lower, upper);
}

static lz_array lapack_lu_factor(task *t, lz_array a, lz_array *pivots)
{
    return routine_parts(t, &lu_factor_routine, 0, a, pivots, NULL);
}

static lz_array lapack_lu_solve(task *t, lz_array lu, lz_array pivots, lz_array b)
{
    return sides_apply(t, &lu_solve_routine, 0, (lz_array[]){lu, pivots, b}, 3);
}

const method lapack_method = {lapack_solve, lapack_det,       lapack_slogdet, lapack_cholesky,
                              lapack_lu,    lapack_lu_factor, lapack_lu_solve};
