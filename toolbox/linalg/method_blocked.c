/* Each call from the factorisations of blocked.c, which take a stack as one axis, with the checks
 * that those leave out. */
#include "toolbox/linalg/blocked.h"
#include "toolbox/linalg/methods.h"

#include <lazuli/elimination.h>

/* ---- Stacks ---- */

static lz_array stack_flatten(task *t, lz_array x, int core)
{
    return lz_reshape(x, stack_with(LZ_SHAPE(-1), core, extents_last(x, core).extents));
}

static lz_array stack_restore(task *t, lz_array x, lz_shape stack)
{
    if (!task_accepts(t, x))
        return t->failure;
    int core = lz_rank(x) - 1;
    return lz_reshape(x, stack_with(stack, core, extents_last(x, core).extents));
}

/* ---- Flaws ---- */

/* The flaw of each member of a stack where `found` holds for any of its `core` last axes, unless it
 * has an earlier one. */
static lz_array flaws_add(task *t, lz_array flaws, lz_array found, int core, lz_flaw flaw)
{
    lz_array own =
        lz_mul(lz_astype(core > 0 ? lz_any(found, axes_last(core)) : found, LZ_INT32), (int)flaw);
    return lz_where(flaws, flaws, own);
}

static lz_array flaws_of_numbers(task *t, lz_array a)
{
    return lz_mul(lz_astype(lz_logical_not(lz_all(lz_isfinite(a), axes_last(2))), LZ_INT32),
                  (int)LZ_FLAW_NOT_FINITE);
}

static lz_array flaws_add_singular(task *t, lz_array flaws, lz_array triangle)
{
    return flaws_add(t, flaws, lz_equal(lz_diagonal(triangle, 0, -2, -1), 0), 1, LZ_FLAW_SINGULAR);
}

/* A flat stack as the caller gets it: checked, and in its own shape. */
static lz_array result_of(task *t, lz_array x, lz_array flaws, lz_shape stack)
{
    return stack_restore(t, lz_check_matrices(t->name, x, flaws), stack);
}

/* ---- Solving ---- */

/* Flat stacks. The matrices may be one for all. */
typedef struct equations {
    lz_array a, b, flaws;
    lz_shape stack;
    bool vector;
} equations;

/* e->stack may hold that of another operand already. */
static bool equations_begin(task *t, equations *e, lz_array a, lz_array b)
{
    if (!task_accepts(t, a) || !stack_join(t, &e->stack, a, 2) || !stack_join(t, &e->stack, b, 2))
        return false;
    e->vector = lz_rank(b) == 1;
    b = e->vector ? lz_expand_dims(b, 1) : b;
    if (!task_accepts(t, b))
        return false;
    e->a = stack_flatten(t, stack_fill(t, a, 2, e->stack), 2);
    e->b = stack_flatten(t, lz_broadcast_to(b, stack_with(e->stack, 2, extents_last(b, 2).extents)),
                         2);
    e->flaws = flaws_add(t, flaws_of_numbers(t, e->a), lz_logical_not(lz_isfinite(e->b)), 2,
                         LZ_FLAW_SIDES_NOT_FINITE);
    return task_accepts(t, e->flaws);
}

static lz_array equations_finish(task *t, const equations *e, lz_array x)
{
    x = result_of(t, x, e->flaws, e->stack);
    return e->vector ? lz_squeeze(x, -1) : x;
}

static lz_array factors_solve(task *t, equations *e, lz_array lu, lz_array pivots)
{
    e->flaws = flaws_add_singular(t, e->flaws, lu);
    lz_array order = pivots_order(t, pivots, lz_extent(e->b, 1));
    lz_array x = lz_gather(e->b, lz_expand_dims(order, 2), 1);
    x = blocked_substitute(t, lu, x, LZ_MATRIX_UNIT_LOWER);
    return equations_finish(t, e, blocked_substitute(t, lu, x, LZ_MATRIX_UPPER));
}

static lz_array definite_solve(task *t, equations *e)
{
    lz_array failed_at, factor = blocked_cholesky(t, e->a, &failed_at);
    e->flaws = flaws_add(t, e->flaws, lz_not_equal(failed_at, 0), 0, LZ_FLAW_NOT_DEFINITE);
    lz_array x = blocked_substitute(t, lz_adjoint(factor), e->b, LZ_MATRIX_LOWER);
    return equations_finish(t, e, blocked_substitute(t, factor, x, LZ_MATRIX_UPPER));
}

static lz_array method_solve(task *t, lz_array a, lz_array b, lz_matrix_structure structure)
{
    equations e = {0};
    if (!equations_begin(t, &e, structure_impose(t, a, structure), b))
        return t->failure;
    if (structure == LZ_MATRIX_POSITIVE_DEFINITE)
        return definite_solve(t, &e);
    if (structure_is_triangular(structure)) {
        e.flaws = flaws_add_singular(t, e.flaws, e.a);
        return equations_finish(t, &e, blocked_substitute(t, e.a, e.b, structure));
    }
    lz_array pivots, lu = blocked_lu(t, e.a, &pivots);
    return factors_solve(t, &e, lu, pivots);
}

static lz_array method_lu_solve(task *t, lz_array lu, lz_array pivots, lz_array b)
{
    equations e = {.stack = stack_of(pivots, 1)};
    if (!equations_begin(t, &e, lu, b))
        return t->failure;
    pivots = stack_flatten(t, stack_fill(t, pivots, 1, e.stack), 1);
    lz_array stray = lz_logical_or(lz_less(pivots, 0), lz_greater_equal(pivots, lz_extent(lu, -1)));
    e.flaws = flaws_add(t, e.flaws, stray, 1, LZ_FLAW_STRAY_PIVOT);
    return factors_solve(t, &e, e.a, pivots);
}

/* ---- Factorisations ---- */

/* Flat stacks. */
typedef struct factors {
    lz_array lu, pivots, flaws;
    lz_shape stack;
} factors;

static factors factors_of(task *t, lz_array a)
{
    factors f = {.stack = stack_of(a, 2)};
    a = stack_flatten(t, a, 2);
    f.flaws = flaws_of_numbers(t, a);
    f.lu = blocked_lu(t, a, &f.pivots);
    return f;
}

static lz_array method_lu_factor(task *t, lz_array a, lz_array *pivots)
{
    factors f = factors_of(t, a);
    *pivots = result_of(t, f.pivots, f.flaws, f.stack);
    return result_of(t, f.lu, f.flaws, f.stack);
}

static lz_array method_lu(task *t, lz_array a, lz_array *lower, lz_array *upper)
{
    factors f = factors_of(t, a);
    int64_t m = lz_extent(a, -2), n = lz_extent(a, -1), k = m < n ? m : n;
    lz_array ones = lz_eye(t->context, lz_dtype_of(a), m, k);
    *lower =
        result_of(t, lz_add(lz_tril(axis_narrow(t, f.lu, 2, 0, k), -1), ones), f.flaws, f.stack);
    *upper = result_of(t, lz_triu(axis_narrow(t, f.lu, 1, 0, k)), f.flaws, f.stack);
    return result_of(t, pivots_order(t, f.pivots, m), f.flaws, f.stack);
}

/* The pivots, each negated if its row was exchanged. Their product is the determinant. */
static lz_array signed_pivots(task *t, const factors *f, int64_t n)
{
    lz_array diagonal = lz_diagonal(f->lu, 0, -2, -1);
    lz_array stayed = lz_equal(f->pivots, lz_arange(t->context, LZ_INT32, n));
    return lz_where(stayed, diagonal, lz_negative(diagonal));
}

/* Adding zero turns -0 into 0. */
static lz_array method_det(task *t, lz_array a)
{
    factors f = factors_of(t, a);
    return result_of(t, lz_add(lz_prod(signed_pivots(t, &f, lz_extent(a, -1)), -1), 0), f.flaws,
                     f.stack);
}

static lz_array method_slogdet(task *t, lz_array a, lz_array *sign)
{
    factors f = factors_of(t, a);
    lz_array pivots = signed_pivots(t, &f, lz_extent(a, -1));
    *sign = result_of(t, lz_sign(lz_prod(lz_sign(pivots), -1)), f.flaws, f.stack);
    return result_of(t, lz_sum(lz_log(lz_abs(pivots)), -1), f.flaws, f.stack);
}

static lz_array method_cholesky(task *t, lz_array a, bool upper, lz_array *failed_at)
{
    lz_shape stack = stack_of(a, 2);
    a = lz_triu(stack_flatten(t, upper ? a : lz_adjoint(a), 2));
    lz_array flaws = flaws_of_numbers(t, a), order, factor = blocked_cholesky(t, a, &order);
    if (failed_at)
        *failed_at = result_of(t, order, flaws, stack);
    else
        flaws = flaws_add(t, flaws, lz_not_equal(order, 0), 0, LZ_FLAW_NOT_DEFINITE);
    return result_of(t, upper ? lz_triu(factor) : lz_tril(lz_adjoint(factor)), flaws, stack);
}

const method blocked_method = {method_solve, method_det,       method_slogdet, method_cholesky,
                               method_lu,    method_lu_factor, method_lu_solve};
