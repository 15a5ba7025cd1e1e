#include "toolbox/linalg/derivatives.h"

#include <float.h>
#include <math.h>

/* The elements that the structure reads, as whole matrices. */
static lz_array matrices_meant(task *t, lz_array a, lz_matrix_structure structure)
{
    return structure_impose(
        t, a, structure == LZ_MATRIX_POSITIVE_DEFINITE ? LZ_MATRIX_HERMITIAN : structure);
}

/* The cotangent of a, given that of the matrices that it stands for. Their stacks may differ. */
static lz_array structure_pull(task *t, lz_array g, lz_matrix_structure structure)
{
    if (structure == LZ_MATRIX_GENERAL)
        return g;
    lz_array a = lz_zeros_like(g);
    return lz_vjp(matrices_meant(t, a, structure), a, g);
}

static lz_array solution_pull(const lz_pullback *asked)
{
    task t[1];
    if (!task_begin(t, asked->site, "solve", asked->cotangent))
        return task_finish(t, t->failure);
    lz_matrix_structure structure = *(const lz_matrix_structure *)asked->parameters;
    int added = lz_rank(asked->inputs[1]) == 1;
    lz_array g = axes_insert(t, asked->cotangent, added, 0),
             x = axes_insert(t, asked->result, added, 0);
    lz_matrix_structure turned = !structure_is_triangular(structure) ? LZ_MATRIX_GENERAL
                                 : structure_is_upper(structure)     ? LZ_MATRIX_LOWER
                                                                     : LZ_MATRIX_UPPER;
    g = lz_solve(lz_adjoint(matrices_meant(t, asked->inputs[0], structure)), g, turned);
    if (asked->wanted == 1)
        return task_finish(t, lz_reshape(g, lz_extents(asked->result)));
    return task_finish(t, structure_pull(t, lz_negative(lz_matmul(g, lz_adjoint(x))), structure));
}

lz_array solution_derive(task *t, lz_array x, lz_array a, lz_array b, lz_matrix_structure structure)
{
    return lz_with_vjp(x, 2, (lz_array[]){a, b}, solution_pull, &structure, sizeof structure);
}

/* A matrix so near that it has the same cofactors, but also an inverse to find them by. A pivot is
 * lifted only if it is lost in the rounding of the terms that made it. */
static lz_array pivots_lift(task *t, lz_array a)
{
    double epsilon = dtype_real(lz_dtype_of(a)) == LZ_FLOAT64 ? DBL_EPSILON : FLT_EPSILON;
    lz_array lower, upper, fixed = lz_stop_gradient(a);
    lz_array order = lz_expand_dims(lz_lu(fixed, &lower, &upper), -2);
    lz_array terms = lz_abs(lz_mul(lz_adjoint(lower), upper));
    lz_array sizes = lz_sum(terms, -2, LZ_KEEPDIMS);
    lz_array pivots = lz_expand_dims(lz_diagonal(terms, 0, -2, -1), -2);
    lz_array largest = lz_max(lz_abs(fixed), LZ_AXES(-2, -1), LZ_KEEPDIMS);
    lz_array least = lz_mul(lz_where(lz_greater(largest, 0), largest, 1), epsilon);
    lz_array lifts = lz_where(lz_greater(sizes, 0), lz_mul(sizes, pow(epsilon, 2.0 / 3)), least);
    lz_array rows = axes_insert(t, lz_arange(t->context, LZ_INT32, lz_extent(a, -1)), 1, 0);
    lz_array is_lost = lz_less_equal(pivots, lz_mul(sizes, 8 * epsilon));
    return lz_add(a, lz_where(lz_logical_and(is_lost, lz_equal(order, rows)), lifts, 0));
}

static lz_array determinant_pull(const lz_pullback *asked)
{
    task t[1];
    if (!task_begin(t, asked->site, "det", asked->cotangent))
        return task_finish(t, t->failure);
    determinant_part part = *(const determinant_part *)asked->parameters;
    lz_array weight = asked->cotangent, a = asked->inputs[0];
    if (part == DETERMINANT_WHOLE) {
        a = pivots_lift(t, a);
        weight = lz_mul(weight, lz_conj(lz_det(a)));
    } else if (part == DETERMINANT_SIGN) {
        weight = lz_complex(0, lz_imag(lz_mul(weight, lz_conj(asked->result))));
    }
    return task_finish(t, lz_mul(axes_insert(t, weight, 2, 0), lz_adjoint(lz_inv(a))));
}

lz_array determinant_derive(task *t, lz_array value, lz_array a, determinant_part part)
{
    if (part == DETERMINANT_SIGN && !dtype_is_complex(lz_dtype_of(a)))
        return lz_stop_gradient(value);
    return lz_with_vjp(value, 1, &a, determinant_pull, &part, sizeof part);
}

static lz_array cholesky_pull(const lz_pullback *asked)
{
    task t[1];
    if (!task_begin(t, asked->site, "cholesky", asked->cotangent))
        return task_finish(t, t->failure);
    bool upper = *(const bool *)asked->parameters;
    lz_array factor = upper ? asked->result : lz_adjoint(asked->result);
    lz_array g =
        lz_matmul(upper ? asked->cotangent : lz_adjoint(asked->cotangent), lz_adjoint(factor));
    g = lz_mul(0.5, matrices_meant(t, g, LZ_MATRIX_HERMITIAN));
    for (int side = 0; side < 2; side++)
        g = lz_adjoint(lz_solve(factor, g, LZ_MATRIX_UPPER));
    g = structure_pull(t, g, LZ_MATRIX_HERMITIAN);
    return task_finish(t, upper ? g : lz_adjoint(g));
}

lz_array cholesky_derive(task *t, lz_array factor, lz_array a, bool upper)
{
    return lz_with_vjp(factor, 1, &a, cholesky_pull, &upper, sizeof upper);
}
