/* The calls that rest on Gaussian elimination. Each checks and converts its arguments, and leaves
 * the rest to one of the methods in methods.h. */
#include "toolbox/linalg/blocked.h"
#include "toolbox/linalg/derivatives.h"
#include "toolbox/linalg/methods.h"

#include <lazuli/elimination.h>

#include <inttypes.h>

enum {
    CPU_BLOCKED_ROWS = 512
};

/* ---- Choosing a method ---- */

static bool is_small(lz_array a)
{
    return lz_extent(a, -1) > 0 && lz_extent(a, -1) <= LZ_MAX_ELIMINATION;
}

/* A CPU has no transfer to save, so there the blocked method must earn the kernels that it builds.
 * But a graph that is recorded must be the same on every device. */
static const method *general_method(task *t, lz_array a, lz_array b)
{
    int64_t rows = lz_extent(a, -2), columns = lz_extent(a, -1);
    if (lz_size(a) == 0 || lz_size(b) == 0 || rows > BLOCKED_MOST_ROWS)
        return &lapack_method;
    bool blocked = (rows >= CPU_BLOCKED_ROWS && columns >= CPU_BLOCKED_ROWS) ||
                   lz_has_gpu_form(t->context) || lz_needs_warmable_code(t->context) ||
                   !lz_has_lapack();
    return blocked ? &blocked_method : &lapack_method;
}

static const method *square_method(task *t, lz_array a)
{
    return is_small(a) ? &fused_method : general_method(t, a, a);
}

/* Only LAPACK saves time by the zeros of a band or of blocks. */
static const method *solving_method(task *t, lz_array a, lz_array b, lz_matrix_structure structure)
{
    bool sparse = structure == LZ_MATRIX_DIAGONAL || structure == LZ_MATRIX_TRIDIAGONAL ||
                  structure == LZ_MATRIX_BLOCK_DIAGONAL;
    return is_small(a) ? &fused_method : sparse ? &lapack_method : general_method(t, a, b);
}

/* ---- Arguments and results ---- */

/* Begins a call on *a, and converts that. */
static bool matrices_begin(task *t, lz_site site, const char *name, lz_array *a, bool square)
{
    if (!task_begin(t, site, name, *a) || !(square ? square_check : matrix_check)(t, *a))
        return false;
    *a = numeric_copy(t, *a);
    return task_accepts(t, *a);
}

/* Gives a and b one type. */
static bool sides_admit(task *t, lz_array *a, lz_array *b)
{
    lz_shape stack = stack_of(*a, 2);
    if (!sides_check(t, *a, *b) || !stack_join(t, &stack, *b, 2))
        return false;
    lz_dtype dtype = lz_promote_types(lz_dtype_of(*a), numeric_dtype(t, lz_dtype_of(*b)));
    *a = lz_astype(*a, dtype);
    *b = lz_astype(*b, dtype);
    return task_accepts(t, *a) && task_accepts(t, *b);
}

/* ---- Solving ---- */

static lz_array sides_solve(task *t, lz_array a, lz_array b, lz_matrix_structure structure)
{
    if (!sides_admit(t, &a, &b) ||
        !choice_check(t, "lz_matrix_structure", (int)structure, LZ_MATRIX_BLOCK_DIAGONAL))
        return t->failure;
    if (structure == LZ_MATRIX_ORTHOGONAL)
        return lz_matmul(lz_adjoint(a), b);
    lz_array x = solving_method(t, a, b, structure)->solve(t, a, b, structure);
    return is_small(a) ? x : solution_derive(t, x, a, b, structure);
}

lz_array lz_solve_at(lz_site site, lz_array a, lz_array b, lz_matrix_structure structure)
{
    task t[1];
    bool ready = matrices_begin(t, site, "solve", &a, true);
    return task_finish(t, ready ? sides_solve(t, a, b, structure) : t->failure);
}

lz_array lz_inv_at(lz_site site, lz_array a, lz_matrix_structure structure)
{
    task t[1];
    if (!matrices_begin(t, site, "inv", &a, true))
        return task_finish(t, t->failure);
    if (structure == LZ_MATRIX_ORTHOGONAL)
        return task_finish(t, lz_adjoint(a));
    lz_array identity = lz_eye(t->context, lz_dtype_of(a), lz_extent(a, -1));
    return task_finish(t, sides_solve(t, a, identity, structure));
}

static bool pivots_admit(task *t, lz_array lu, lz_array *pivots)
{
    if (!task_accepts(t, *pivots))
        return false;
    lz_dtype dtype = lz_dtype_of(*pivots);
    if (dtype != LZ_INT32 && dtype != LZ_INT64)
        return task_refuse(t, LZ_ERROR_TYPE, "pivots are int32 or int64, not %s",
                           lz_dtype_name(dtype));
    if (lz_rank(*pivots) == 0 || lz_extent(*pivots, -1) != lz_extent(lu, -1))
        return task_refuse(t, LZ_ERROR_SHAPE, "it takes %" PRId64 " pivots, not the shape %s",
                           lz_extent(lu, -1), shape_spell(lz_extents(*pivots)).text);
    /* So that one out of range stays so. */
    if (dtype == LZ_INT64)
        *pivots = lz_astype(lz_clip(*pivots, -1, INT32_MAX), LZ_INT32);
    return task_accepts(t, *pivots);
}

lz_array lz_lu_solve_at(lz_site site, lz_array lu, lz_array pivots, lz_array b)
{
    task t[1];
    if (!matrices_begin(t, site, "lu_solve", &lu, true) || !pivots_admit(t, lu, &pivots) ||
        !sides_admit(t, &lu, &b))
        return task_finish(t, t->failure);
    const method *chosen = general_method(t, lu, lz_size(pivots) == 0 ? pivots : b);
    return task_finish(t, chosen->lu_solve(t, lu, pivots, b));
}

/* ---- Determinants ---- */

lz_array lz_det_at(lz_site site, lz_array a)
{
    task t[1];
    bool ready = matrices_begin(t, site, "det", &a, true);
    lz_array value = ready ? square_method(t, a)->det(t, a) : t->failure;
    return task_finish(
        t, !ready || is_small(a) ? value : determinant_derive(t, value, a, DETERMINANT_WHOLE));
}

lz_array lz_slogdet_at(lz_site site, lz_array a, lz_array *sign)
{
    task t[1];
    bool ready = matrices_begin(t, site, "slogdet", &a, true);
    lz_array signs = t->failure;
    lz_array logarithm = ready ? square_method(t, a)->slogdet(t, a, &signs) : t->failure;
    if (ready && !is_small(a)) {
        signs = determinant_derive(t, signs, a, DETERMINANT_SIGN);
        logarithm = determinant_derive(t, logarithm, a, DETERMINANT_LOG);
    }
    part_hand_over(t, signs, sign);
    return task_finish(t, logarithm);
}

/* ---- Factorisations ---- */

lz_array lz_cholesky_at(lz_site site, lz_array a, bool upper, lz_array *failed_at)
{
    task t[1];
    bool ready = matrices_begin(t, site, "cholesky", &a, true);
    lz_array factor = t->failure, order = t->failure;
    if (ready) {
        const method *chosen = failed_at ? general_method(t, a, a) : square_method(t, a);
        factor = chosen->cholesky(t, a, upper, failed_at ? &order : NULL);
        if (chosen != &fused_method)
            factor = cholesky_derive(t, factor, a, upper);
    }
    part_hand_over(t, order, failed_at);
    return task_finish(t, factor);
}

lz_array lz_lu_at(lz_site site, lz_array a, lz_array *lower, lz_array *upper)
{
    task t[1];
    bool ready = matrices_begin(t, site, "lu", &a, false);
    lz_array l = t->failure, u = t->failure;
    lz_array order = ready ? general_method(t, a, a)->lu(t, a, &l, &u) : t->failure;
    part_hand_over(t, l, lower);
    part_hand_over(t, u, upper);
    return task_finish(t, order);
}

lz_array lz_lu_factor_at(lz_site site, lz_array a, lz_array *pivots)
{
    task t[1];
    bool ready = matrices_begin(t, site, "lu_factor", &a, false);
    lz_array rows = t->failure;
    lz_array lu = ready ? general_method(t, a, a)->lu_factor(t, a, &rows) : t->failure;
    part_hand_over(t, rows, pivots);
    return task_finish(t, lu);
}
