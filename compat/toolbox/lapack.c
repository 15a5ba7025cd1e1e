/* Factorisations, solvers and norms. Each starts its work at once, so that a singular matrix is
 * the error of the call that met it. */
#include "compat/subarrays.h"
#include "compat/toolbox/matrices.h"

#include <math.h>

static lz_array matrices_in(frame *f, af_array handle)
{
    return matrix_turn(floating_in(f, handle));
}

/* For calls that give one number. */
static lz_array matrix_in(frame *f, af_array handle)
{
    return matrix_turn(array_with_rank(f, floating_in(f, handle), 2));
}

static lz_array started(frame *f, lz_array x)
{
    if (f->code == AF_SUCCESS)
        frame_check(f, lz_eval(x));
    return x;
}

static lz_array matrices_out(frame *f, lz_array x)
{
    return started(f, matrix_turn(x));
}

/* Every factor of a matrix without elements is empty. */
static af_err empty_factors_return(frame *f, lz_array a, af_array *first, af_array *second,
                                   af_array *last, lz_dtype of_last)
{
    array_out(f, first, array_empty(f, lz_dtype_of(a)));
    array_out(f, second, array_empty(f, lz_dtype_of(a)));
    return frame_return(f, last, array_empty(f, of_last));
}

af_err af_is_lapack_available(abi_bool *out)
{
    return answer_give(out, lz_has_lapack());
}

/* ---- Factorisations ---- */

af_err af_lu(af_array *lower, af_array *upper, af_array *pivot, af_array in)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array a = matrices_in(&f, in);
    if (lz_size(a) == 0)
        return empty_factors_return(&f, a, lower, upper, pivot, LZ_INT32);
    lz_array l, u, order = started(&f, lz_lu(a, &l, &u));
    array_out(&f, lower, matrix_turn(l));
    array_out(&f, upper, matrix_turn(u));
    return frame_return(&f, pivot, order);
}

static lz_array matrices_pad(lz_array x, lz_array model)
{
    return lz_pad(x, LZ_WIDTHS(0, 0, 0, 0, 0, lz_extent(model, -2) - lz_extent(x, -2), 0,
                               lz_extent(model, -1) - lz_extent(x, -1)));
}

af_err af_lu_inplace(af_array *pivot, af_array in, abi_bool is_lapack_piv)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array a = matrices_in(&f, in), packed, rows;
    if (lz_size(a) == 0)
        return frame_return(&f, pivot, array_empty(&f, LZ_INT32));
    if (flag_in(&is_lapack_piv)) {
        packed = lz_lu_factor(a, &rows);
        rows = lz_add(rows, 1);
    } else {
        lz_array lower, upper;
        rows = lz_lu(a, &lower, &upper);
        packed = lz_add(matrices_pad(lz_tril(lower, -1), a), matrices_pad(upper, a));
    }
    packed = matrices_out(&f, packed);
    if (array_out(&f, pivot, rows))
        array_overwrite(&f, in, packed);
    return frame_finish(&f);
}

af_err af_qr(af_array *q, af_array *r, af_array *tau, af_array in)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array a = matrices_in(&f, in), unitary, factors;
    if (lz_size(a) == 0)
        return empty_factors_return(&f, a, q, r, tau, lz_dtype_of(a));
    array_out(&f, r, matrices_out(&f, lz_qr(a, &unitary, true)));
    array_out(&f, q, matrix_turn(unitary));
    lz_qr_factor(a, &factors); /* few callers look at tau, so it stays pending */
    return frame_return(&f, tau, factors);
}

af_err af_qr_inplace(af_array *tau, af_array in)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array factors, packed = matrices_out(&f, lz_qr_factor(matrices_in(&f, in), &factors));
    if (array_out(&f, tau, factors))
        array_overwrite(&f, in, packed);
    return frame_finish(&f);
}

static lz_array cholesky_of(frame *f, int *info, lz_array a, bool upper)
{
    bool empty = lz_size(a) == 0;
    lz_array failed_at = {0}, factor = empty ? a : lz_cholesky(a, upper, &failed_at);
    double order = 0;
    if (check_pointer(f, info, "info") && (empty || number_out(f, &order, NULL, failed_at)))
        *info = (int)order;
    return factor;
}

af_err af_cholesky(af_array *out, int *info, af_array in, abi_bool is_upper)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array factor = cholesky_of(&f, info, matrix_in(&f, in), flag_in(&is_upper));
    return frame_return(&f, out, matrix_turn(factor));
}

/* As in LAPACK, the other triangle stays. */
af_err af_cholesky_inplace(int *info, af_array in, abi_bool is_upper)
{
    frame f;
    frame_begin(&f, __func__);
    bool upper = flag_in(&is_upper);
    lz_array a = matrix_in(&f, in), factor = cholesky_of(&f, info, a, upper);
    array_overwrite(&f, in, matrix_turn(lz_add(factor, upper ? lz_tril(a, -1) : lz_triu(a, 1))));
    return frame_finish(&f);
}

static af_err svd_give(const char *name, af_array *u, af_array *s, af_array *vt, af_array in,
                       bool takes_wide)
{
    frame f;
    frame_begin(&f, name);
    lz_array a = matrices_in(&f, in);
    if (lz_size(a) == 0)
        return empty_factors_return(&f, a, u, vt, s, dtype_real(lz_dtype_of(a)));
    if (!frame_require(&f, takes_wide || lz_extent(a, -2) >= lz_extent(a, -1), AF_ERR_SIZE,
                       "the matrix has more columns than rows; use af_svd"))
        return frame_finish(&f);
    lz_array left, right, values = started(&f, lz_svd(a, &left, &right, true));
    array_out(&f, u, matrix_turn(left));
    array_out(&f, vt, matrix_turn(right));
    return frame_return(&f, s, values);
}

af_err af_svd(af_array *u, af_array *s, af_array *vt, af_array in)
{
    return svd_give(__func__, u, s, vt, in, true);
}

/* It is allowed to spoil its input, and has no need to. */
af_err af_svd_inplace(af_array *u, af_array *s, af_array *vt, af_array in)
{
    return svd_give(__func__, u, s, vt, in, false);
}

/* ---- Solving ---- */

typedef struct structured {
    lz_array matrix;
    lz_matrix_structure structure;
} structured;

/* The triangles are those of the array as the caller has it, before any transposition. */
static structured structured_in(frame *f, af_array handle, af_mat_prop properties)
{
    lz_array a = matrix_oriented(matrices_in(f, handle), properties);
    check_properties(f, properties);
    if ((properties & (AF_MAT_SYM | AF_MAT_POSDEF)) && !(properties & AF_MAT_LOWER))
        properties |= AF_MAT_UPPER;
    bool turned = properties & (AF_MAT_TRANS | AF_MAT_CTRANS), unit = properties & AF_MAT_DIAG_UNIT;
    bool upper = properties & (turned ? AF_MAT_LOWER : AF_MAT_UPPER);
    bool lower = properties & (turned ? AF_MAT_UPPER : AF_MAT_LOWER);
    if (properties & AF_MAT_POSDEF)
        return (structured){lower ? lz_adjoint(a) : a, LZ_MATRIX_POSITIVE_DEFINITE};
    if (properties & AF_MAT_SYM)
        return (structured){lower ? matrix_turn(a) : a, LZ_MATRIX_SYMMETRIC};
    if (upper)
        return (structured){a, unit ? LZ_MATRIX_UNIT_UPPER : LZ_MATRIX_UPPER};
    if (lower)
        return (structured){a, unit ? LZ_MATRIX_UNIT_LOWER : LZ_MATRIX_LOWER};
    return (structured){a, properties & AF_MAT_ORTHOG       ? LZ_MATRIX_ORTHOGONAL
                           : properties & AF_MAT_TRI_DIAG   ? LZ_MATRIX_TRIDIAGONAL
                           : properties & AF_MAT_BLOCK_DIAG ? LZ_MATRIX_BLOCK_DIAGONAL
                                                            : LZ_MATRIX_GENERAL};
}

/* Rows that differ in number are still an error. */
static bool system_is_empty(lz_array a, lz_array sides)
{
    return (lz_size(a) == 0 || lz_size(sides) == 0) && lz_extent(a, -2) == lz_extent(sides, -2);
}

af_err af_solve(af_array *x, af_array a, af_array b, af_mat_prop options)
{
    frame f;
    frame_begin(&f, __func__);
    structured left = structured_in(&f, a, options);
    lz_array sides = matrices_in(&f, b);
    if (!check_same_type(&f, left.matrix, sides))
        return frame_finish(&f);
    if (system_is_empty(left.matrix, sides))
        return frame_return(&f, x, array_empty(&f, lz_dtype_of(sides)));
    bool oblong = lz_extent(left.matrix, -1) != lz_extent(left.matrix, -2);
    lz_array found = oblong && left.structure == LZ_MATRIX_GENERAL
                         ? lz_lstsq(left.matrix, sides)
                         : lz_solve(left.matrix, sides, left.structure);
    return frame_return(&f, x, matrices_out(&f, found));
}

af_err af_solve_lu(af_array *x, af_array a, af_array piv, af_array b, af_mat_prop options)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array lu = matrices_in(&f, a), sides = matrices_in(&f, b);
    lz_array pivots = array_with_rank(&f, array_in(&f, piv), 3);
    if (!frame_require(&f, options == AF_MAT_NONE, AF_ERR_ARG, "factors take no options") ||
        !check_same_type(&f, lu, sides))
        return frame_finish(&f);
    if (lz_size(lu) == 0 || lz_size(sides) == 0)
        return frame_return(&f, x, array_empty(&f, lz_dtype_of(sides)));
    return frame_return(&f, x, matrices_out(&f, lz_lu_solve(lu, lz_sub(pivots, 1), sides)));
}

af_err af_inverse(af_array *out, af_array in, af_mat_prop options)
{
    frame f;
    frame_begin(&f, __func__);
    structured a = structured_in(&f, in, options);
    if (lz_size(a.matrix) == 0)
        return frame_return(&f, out, array_in(&f, in));
    return frame_return(&f, out, matrices_out(&f, lz_inv(a.matrix, a.structure)));
}

static bool check_tolerance(frame *f, double tolerance)
{
    return frame_require(f, tolerance >= 0, AF_ERR_ARG, "the tolerance must not be negative");
}

af_err af_pinverse(af_array *out, af_array in, double tol, af_mat_prop options)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array a = matrix_oriented(matrices_in(&f, in), options);
    if (!check_properties(&f, options) || !check_tolerance(&f, tol))
        return frame_finish(&f);
    if (lz_size(a) == 0)
        return frame_return(&f, out, array_in(&f, in));
    double cutoff = tol * fmax((double)lz_extent(a, -1), (double)lz_extent(a, -2));
    return frame_return(&f, out, matrices_out(&f, lz_pinv(a, cutoff)));
}

/* ---- One number ----
 *
 * A transpose has the same determinant and singular values, so these take the array as stored. */

af_err af_det(double *det_real, double *det_imag, af_array in)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array a = array_with_rank(&f, floating_in(&f, in), 2);
    return frame_return_number(&f, det_real, det_imag,
                               lz_size(a) == 0 ? lz_scalar(f.cx, LZ_FLOAT32, 1) : lz_det(a));
}

af_err af_rank(unsigned *rank, af_array in, double tol)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array values = lz_svd(array_with_rank(&f, floating_in(&f, in), 2));
    double count = 0;
    if (check_pointer(&f, rank, "rank") && check_tolerance(&f, tol) &&
        number_out(&f, &count, NULL, lz_count_nonzero(lz_greater(values, tol))))
        *rank = (unsigned)count;
    return frame_finish(&f);
}

static lz_array norm_of(frame *f, af_array in, af_norm_type type, double p, double q)
{
    lz_array x = floating_in(f, in);
    if (lz_size(x) == 0 && (unsigned)type <= AF_NORM_MATRIX_L_PQ)
        return lz_scalar(f->cx, LZ_FLOAT32, 0);
    x = lz_dtype_of(x) == LZ_FLOAT16 ? lz_astype(x, LZ_FLOAT32) : x;
    const double orders[] = {1, INFINITY, 2, p};
    if ((unsigned)type <= AF_NORM_VECTOR_P)
        return lz_vector_norm(x, orders[type]);
    if ((unsigned)type > AF_NORM_MATRIX_L_PQ)
        frame_fail(f, AF_ERR_ARG, "%d is not an af_norm_type", (int)type);
    x = array_with_rank(f, x, 2);
    if (type == AF_NORM_MATRIX_2)
        return lz_matrix_norm(x, LZ_NORM_2);
    if (type == AF_NORM_MATRIX_L_PQ)
        return lz_matrix_pq_norm(matrix_turn(x), p, q);
    return lz_matrix_norm(matrix_turn(x), type == AF_NORM_MATRIX_1 ? LZ_NORM_1 : LZ_NORM_INFINITY);
}

af_err af_norm(double *out, af_array in, af_norm_type type, double p, double q)
{
    frame f;
    frame_begin(&f, __func__);
    return frame_return_number(&f, out, NULL, norm_of(&f, in, type, p, q));
}
