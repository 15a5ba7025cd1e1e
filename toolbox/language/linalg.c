/* lazuli/toolbox/linalg.h in the language, under NumPy's names, and SciPy's where it has none. */
#include "toolbox/language/bindings.h"

#include "support/shapes.h"

#include <float.h>
#include <math.h>

#define ARRAY(argument) lz_argument_array(call, argument)
#define RETURN_ALL(...) \
    lz_return_tuple(call, LZ_COUNT_(__VA_ARGS__), LZ_LIST_(lz_array, __VA_ARGS__))

/* ---- Products ---- */

/* An operand of a product, in the type that another argument may ask for. */
static lz_array argument_factor(lz_invocation *call, int argument, int type_argument)
{
    lz_dtype dtype = lz_argument_dtype(call, type_argument);
    lz_array factor = ARRAY(argument);
    lz_dtype own = lz_dtype_of(factor);
    if (dtype == LZ_NO_DTYPE)
        return factor;
    if (dtype_is_inexact(own) > dtype_is_inexact(dtype) ||
        dtype_is_complex(own) > dtype_is_complex(dtype))
        lz_invocation_fail(call, LZ_ERROR_TYPE, "dtype would drop a fraction or an imaginary part");
    return lz_astype(factor, dtype);
}

static void call_matmul(lz_invocation *call, void *data)
{
    (void)data;
    argument_require_none(call, 2, "out");
    if (argument_is_sparse(call, 0) || argument_is_sparse(call, 1)) {
        argument_require_none(call, 3, "dtype");
        lz_return(call, sparse_product(call));
    } else {
        lz_return(call, lz_matmul(argument_factor(call, 0, 3), argument_factor(call, 1, 3)));
    }
}

static void call_gemm(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_gemm(lz_argument_operand(call, 0), ARRAY(1), ARRAY(2),
                            lz_argument_operand(call, 3), lz_argument_operand(call, 4)));
}

static void call_vecdot(lz_invocation *call, void *data)
{
    (void)data;
    argument_require_none(call, 2, "out");
    int axis = argument_int(call, 3);
    lz_array sums = lz_vecdot(argument_factor(call, 0, 5), argument_factor(call, 1, 5), axis);
    lz_return(call, lz_argument_bool(call, 4) ? lz_expand_dims(sums, axis) : sums);
}

/* With data, the outer product. */
static void call_vdot(lz_invocation *call, void *data)
{
    lz_array a = lz_ravel(ARRAY(0)), b = lz_ravel(ARRAY(1));
    if (data)
        argument_require_none(call, 2, "out");
    lz_return(call, data ? lz_mul(lz_expand_dims(a, 1), b) : lz_vecdot(a, b));
}

/* ---- Precision ----
 *
 * NumPy factorises in double precision and rounds the results, and its default cutoffs count on
 * that. A function whose data is `in_double` does the same; the others keep the matrix's own. */

static const char in_double[] = "in double precision";

#define WIDENED(a) (data ? lz_astype(a, dtype_widest(call, lz_dtype_of(a))) : (a))
#define RETURN_FROM(a, b, ...)                                                        \
    results_return(call, data &&is_single(a) && is_single(b), LZ_COUNT_(__VA_ARGS__), \
                   (lz_array[]){__VA_ARGS__})

static bool is_single(lz_array a)
{
    return dtype_computed(dtype_real(lz_dtype_of(a))) == LZ_FLOAT32;
}

static void results_return(lz_invocation *call, bool narrows, size_t count, lz_array *results)
{
    for (size_t k = 0; narrows && k < count; k++) {
        lz_dtype own = lz_dtype_of(results[k]);
        if (dtype_is_inexact(own))
            results[k] = lz_astype(results[k], dtype_is_complex(own) ? LZ_COMPLEX64 : LZ_FLOAT32);
    }
    if (count == 1)
        lz_return(call, results[0]);
    else
        lz_return_tuple(call, count, results);
}

/* ---- Solving ---- */

static lz_matrix_structure argument_structure(lz_invocation *call, int argument)
{
    static const char *const names[] = {"general",
                                        "upper triangular",
                                        "lower triangular",
                                        "unit upper triangular",
                                        "unit lower triangular",
                                        "symmetric",
                                        "hermitian",
                                        "positive definite",
                                        "orthogonal",
                                        "diagonal",
                                        "tridiagonal",
                                        "block diagonal",
                                        NULL};
    return (lz_matrix_structure)lz_argument_choice(call, argument, names);
}

static double argument_cutoff(lz_invocation *call, int argument)
{
    return argument_is_none(call, argument) ? LZ_DEFAULT_CUTOFF : lz_argument_real(call, argument);
}

/* The first argument, of which only the lower triangle counts if a flag says it is Hermitian. */
static lz_array argument_matrix(lz_invocation *call, int hermitian)
{
    lz_array a = ARRAY(0);
    return lz_argument_bool(call, hermitian) ? lz_add(lz_tril(a), lz_adjoint(lz_tril(a, -1))) : a;
}

static void call_solve(lz_invocation *call, void *data)
{
    lz_array a = ARRAY(0), b = ARRAY(1);
    lz_array x = lz_solve(WIDENED(a), WIDENED(b), argument_structure(call, 2));
    RETURN_FROM(a, b, x);
}

static void call_inverse(lz_invocation *call, void *data)
{
    lz_array a = ARRAY(0), inverse = lz_inv(WIDENED(a), argument_structure(call, 1));
    RETURN_FROM(a, a, inverse);
}

static void call_det(lz_invocation *call, void *data)
{
    lz_array a = ARRAY(0), determinant = lz_det(WIDENED(a));
    RETURN_FROM(a, a, determinant);
}

static void call_slogdet(lz_invocation *call, void *data)
{
    lz_array a = ARRAY(0), sign, logarithm = lz_slogdet(WIDENED(a), &sign);
    RETURN_FROM(a, a, sign, logarithm);
}

/* A cutoff may be an array, with one for each matrix of a stack. */
static bool argument_is_many(lz_invocation *call, int argument)
{
    lz_argument_kind kind = lz_argument_kind_of(call, argument);
    return kind == LZ_ARGUMENT_ARRAY || kind == LZ_ARGUMENT_SEQUENCE;
}

/* Which singular values are above their matrix's share of the largest. */
static lz_array values_above(lz_invocation *call, lz_array values, int shares)
{
    lz_array largest = lz_index(values, LZ_ELLIPSIS, LZ_TO(1));
    return lz_greater(values, lz_mul(largest, lz_expand_dims(ARRAY(shares), -1)));
}

static lz_array pinv_by_shares(lz_invocation *call, lz_array a, int shares)
{
    lz_array u, vh, values = lz_svd(a, &u, &vh);
    lz_array inverses = lz_where(values_above(call, values, shares), lz_div(1, values), 0);
    return lz_matmul(lz_mul(lz_adjoint(vh), lz_expand_dims(inverses, -2)), lz_adjoint(u));
}

static void call_pinv(lz_invocation *call, void *data)
{
    lz_array a = argument_matrix(call, 2), wide = WIDENED(a);
    int given = argument_is_none(call, 1) ? 3 : 1;
    if (argument_is_many(call, given)) {
        RETURN_FROM(a, a, pinv_by_shares(call, wide, given));
        return;
    }
    double cutoff = argument_cutoff(call, given);
    if (data && is_single(a) && cutoff == LZ_DEFAULT_CUTOFF)
        cutoff = (double)FLT_EPSILON * fmax((double)lz_extent(a, -1), (double)lz_extent(a, -2));
    /* Without doubles, so small a cutoff would keep singular values that are only rounding. */
    if (data && is_single(wide) && cutoff < (double)FLT_EPSILON)
        cutoff = LZ_DEFAULT_CUTOFF;
    RETURN_FROM(a, a, lz_pinv(wide, cutoff));
}

static void call_matrix_rank(lz_invocation *call, void *data)
{
    (void)data;
    lz_array a = ARRAY(0);
    if (lz_rank(a) == 0 || lz_rank(a) == 1)
        lz_return(call, lz_astype(lz_any(a), LZ_INT64));
    else if (argument_is_none(call, 1) && argument_is_many(call, 3))
        lz_return(call,
                  lz_count_nonzero(values_above(call, lz_svd(argument_matrix(call, 2)), 3), -1));
    else if (argument_is_none(call, 1))
        lz_return(call, lz_matrix_rank(argument_matrix(call, 2), argument_cutoff(call, 3)));
    else if (argument_is_none(call, 3))
        lz_return(call,
                  lz_count_nonzero(
                      lz_greater(lz_svd(argument_matrix(call, 2)), lz_argument_real(call, 1)), -1));
    else
        lz_invocation_fail(call, LZ_ERROR_ARGUMENT, "give tol or rtol, not both");
}

static lz_array residuals_of(lz_invocation *call, lz_array a, lz_array x, lz_array b)
{
    bool vector = lz_rank(b) == 1;
    lz_array misses = lz_sub(lz_matmul(a, vector ? lz_expand_dims(x, -1) : x),
                             vector ? lz_expand_dims(b, -1) : b);
    lz_array residuals = lz_sum(lz_square(lz_abs(misses)), -2);
    return lz_extent(a, -2) > lz_extent(a, -1) ? residuals
                                               : lz_index(residuals, LZ_ELLIPSIS, LZ_TO(0));
}

/* NumPy leaves out the residuals at less than full rank. Only its form waits to find that out. */
static void call_lstsq(lz_invocation *call, void *data)
{
    lz_array given = ARRAY(0), b = ARRAY(1), a = WIDENED(given);
    double cutoff = argument_cutoff(call, 2);
    lz_array x = lz_lstsq(a, WIDENED(b), cutoff);
    if (lz_status_of(x) != LZ_OK) {
        lz_return(call, x);
        return;
    }
    lz_array residuals = residuals_of(call, a, x, b);
    a = lz_astype(a, lz_dtype_of(x));
    lz_array rank = lz_matrix_rank(a, cutoff);
    if (data && lz_rank(residuals) == 1) {
        lz_array is_full = lz_equal(rank, lz_extent(a, -1));
        residuals = lz_extract(lz_broadcast_to(is_full, lz_extents(residuals)), residuals);
        rank = lz_astype(rank, LZ_INT32);
    }
    RETURN_FROM(given, b, x, residuals, rank, lz_svd(a));
}

/* ---- Factorisations ---- */

/* As SciPy's: a = p @ l @ u. */
static void call_lu(lz_invocation *call, void *data)
{
    (void)data;
    lz_array lower, upper, order = lz_lu(ARRAY(0), &lower, &upper);
    if (lz_status_of(order) != LZ_OK) {
        lz_return(call, order);
        return;
    }
    lz_array rows = lz_arange(lz_invocation_context(call), LZ_INT32, lz_extent(order, -1));
    lz_array places = lz_equal(lz_expand_dims(rows, 1), lz_expand_dims(order, -2));
    if (lz_argument_bool(call, 1))
        RETURN_ALL(lz_astype(lz_argsort(order), LZ_INT32), lower, upper);
    else
        RETURN_ALL(lz_real(lz_astype(places, lz_dtype_of(lower))), lower, upper);
}

static void call_lu_factor(lz_invocation *call, void *data)
{
    (void)data;
    lz_array pivots, lu = lz_lu_factor(ARRAY(0), &pivots);
    RETURN_ALL(lu, pivots);
}

static void call_lu_solve(lz_invocation *call, void *data)
{
    (void)data;
    if (lz_argument_length(call, 0) != 2)
        lz_invocation_fail(call, LZ_ERROR_PROGRAM, "it takes the pair that lu_factor gives");
    else
        lz_return(call, lz_lu_solve(ARRAY(lz_argument_item(call, 0, 0)),
                                    ARRAY(lz_argument_item(call, 0, 1)), ARRAY(1)));
}

static void call_qr(lz_invocation *call, void *data)
{
    enum {
        REDUCED,
        COMPLETE,
        ONLY_R,
        RAW
    };
    static const char *const modes[] = {"reduced", "complete", "r", "raw", NULL};
    int mode = lz_argument_choice(call, 1, modes);
    lz_array a = ARRAY(0), other;
    lz_array r = mode == RAW ? lz_qr_factor(WIDENED(a), &other)
                             : lz_qr(WIDENED(a), &other, mode == COMPLETE);
    if (mode == ONLY_R)
        RETURN_FROM(a, a, r);
    else if (mode == RAW)
        RETURN_FROM(a, a, lz_swapaxes(r, -1, -2), other);
    else
        RETURN_FROM(a, a, other, r);
}

static void call_cholesky(lz_invocation *call, void *data)
{
    lz_array a = ARRAY(0), factor = lz_cholesky(WIDENED(a), lz_argument_bool(call, 1));
    RETURN_FROM(a, a, factor);
}

static void call_svdvals(lz_invocation *call, void *data)
{
    lz_array a = ARRAY(0), values = lz_svd(WIDENED(a));
    RETURN_FROM(a, a, values);
}

static void call_svd(lz_invocation *call, void *data)
{
    lz_array a = argument_matrix(call, 3);
    if (!lz_argument_bool(call, 2)) {
        RETURN_FROM(a, a, lz_svd(WIDENED(a)));
        return;
    }
    lz_array u, vh, values = lz_svd(WIDENED(a), &u, &vh, lz_argument_bool(call, 1));
    RETURN_FROM(a, a, u, values, vh);
}

static bool argument_is_upper(lz_invocation *call, int argument)
{
    static const char *const triangles[] = {"L", "U", "l", "u", NULL};
    return lz_argument_choice(call, argument, triangles) % 2;
}

static void call_eigvalsh(lz_invocation *call, void *data)
{
    lz_array a = ARRAY(0), values = lz_eigh(WIDENED(a), NULL, argument_is_upper(call, 1));
    RETURN_FROM(a, a, values);
}

static void call_eigh(lz_invocation *call, void *data)
{
    lz_array a = ARRAY(0), vectors;
    lz_array values = lz_eigh(WIDENED(a), &vectors, argument_is_upper(call, 1));
    RETURN_FROM(a, a, values, vectors);
}

static void spectrum_return(lz_invocation *call, const void *data, size_t count)
{
    lz_array a = ARRAY(0), parts[2] = {{0}};
    parts[0] = lz_eig(WIDENED(a), count == 2 ? &parts[1] : NULL);
    results_return(call, data && is_single(a), count, parts);
}

static void call_eigvals(lz_invocation *call, void *data)
{
    spectrum_return(call, data, 1);
}

static void call_eig(lz_invocation *call, void *data)
{
    spectrum_return(call, data, 2);
}

/* ---- Norms ---- */

/* `order` is an argument: None, a name, a number, or a pair (p, q). */
static lz_array matrix_norm_of(lz_invocation *call, lz_array a, int order)
{
    static const char *const names[] = {"fro", "nuc", NULL};
    static const struct {
        double order;
        lz_matrix_norm_kind kind;
    } numbered[] = {
        {1, LZ_NORM_1},        {2, LZ_NORM_2},        {INFINITY, LZ_NORM_INFINITY},
        {-1, LZ_NORM_MINUS_1}, {-2, LZ_NORM_MINUS_2}, {-INFINITY, LZ_NORM_MINUS_INFINITY}};
    lz_argument_kind kind = lz_argument_kind_of(call, order);
    if (kind == LZ_ARGUMENT_NONE || kind == LZ_ARGUMENT_STRING) {
        bool nuclear = kind == LZ_ARGUMENT_STRING && lz_argument_choice(call, order, names) == 1;
        return lz_matrix_norm(a, nuclear ? LZ_NORM_NUCLEAR : LZ_NORM_FROBENIUS);
    }
    if (kind == LZ_ARGUMENT_SEQUENCE && lz_argument_length(call, order) == 2)
        return lz_matrix_pq_norm(a, lz_argument_real(call, lz_argument_item(call, order, 0)),
                                 lz_argument_real(call, lz_argument_item(call, order, 1)));
    for (size_t i = 0; i < sizeof numbered / sizeof *numbered; i++)
        if (numbered[i].order == lz_argument_real(call, order))
            return lz_matrix_norm(a, numbered[i].kind);
    return lz_failure(lz_invocation_context(call), "norm", LZ_ERROR_ARGUMENT,
                      "a matrix's order is 'fro', 'nuc', 1, 2, inf, minus those, or a pair (p, q)");
}

/* As an operand, what a mask selects is not counted. */
static lz_array norm_source(lz_invocation *call)
{
    lz_operand x = lz_argument_operand(call, 0);
    return x.kind == LZ_OPERAND_ARRAY ? x.as.array : ARRAY(0);
}

static void norm_return(lz_invocation *call, int order, lz_reduction how, bool of_matrices)
{
    if (!of_matrices) {
        double p = argument_is_none(call, order) ? 2 : lz_argument_real(call, order);
        lz_return(call, lz_vector_norm(norm_source(call), p, how));
        return;
    }
    lz_array norm = matrix_norm_of(call, lz_moveaxis(ARRAY(0), how.axes, LZ_AXES(-2, -1)), order);
    lz_return(call, how.keepdims ? lz_expand_dims(norm, how.axes) : norm);
}

static void call_norm(lz_invocation *call, void *data)
{
    (void)data;
    lz_reduction how = {argument_axes(call, 2), .keepdims = lz_argument_bool(call, 3)};
    int count = how.axes.listed ? how.axes.count : lz_rank(norm_source(call));
    if (!how.axes.listed && argument_is_none(call, 1))
        count = 1;
    else if (count != 1 && count != 2)
        lz_invocation_fail(call, LZ_ERROR_SHAPE, "a norm is over one axis or two");
    if (count == 2 && !how.axes.listed)
        how.axes = LZ_AXES(0, 1);
    norm_return(call, 1, how, count == 2);
}

static void call_vector_norm(lz_invocation *call, void *data)
{
    (void)data;
    lz_reduction how = {argument_axes(call, 1), .keepdims = lz_argument_bool(call, 2)};
    norm_return(call, 3, how, false);
}

static void call_matrix_norm(lz_invocation *call, void *data)
{
    (void)data;
    lz_reduction how = {LZ_AXES(-2, -1), .keepdims = lz_argument_bool(call, 1)};
    norm_return(call, 2, how, true);
}

#define SPECTRUM " -> eigenvalues, eigenvectors"

const binding linalg_bindings[] = {
    {"matmul(a, b, out=None, *, dtype=None)", .function = call_matmul},
    {"gemm(alpha, a, b, beta=0, c=0)", .function = call_gemm},
    {"vecdot(a, b, out=None, *, axis=-1, keepdims=False, dtype=None)", .function = call_vecdot},
    {"vdot(a, b)", .function = call_vdot},
    {"outer(a, b, out=None)", call_vdot, "outer"},
    {"linalg.solve(a, b, *, assume_a='general')", .function = call_solve},
    {"linalg.inv(a, *, assume_a='general')", .function = call_inverse},
    {"linalg.det(a)", .function = call_det},
    {"linalg.slogdet(a) -> sign, logabsdet", .function = call_slogdet},
    {"linalg.pinv(a, rcond=None, hermitian=False, *, rtol=None)", .function = call_pinv},
    {"linalg.matrix_rank(a|A, tol=None, hermitian=False, *, rtol=None)",
     .function = call_matrix_rank},
    {"linalg.lstsq(a, b, rcond=None)", .function = call_lstsq},
    {"linalg.lu(a, *, p_indices=False)", .function = call_lu},
    {"linalg.lu_factor(a)", .function = call_lu_factor},
    {"linalg.lu_solve(lu_and_piv, b)", .function = call_lu_solve},
    {"linalg.qr(a, mode='reduced') -> Q, R", .function = call_qr},
    {"linalg.cholesky(a, *, upper=False)", .function = call_cholesky},
    {"linalg.svd(a, full_matrices=True, compute_uv=True, hermitian=False) -> U, S, Vh",
     .function = call_svd},
    {"linalg.svdvals(a)", .function = call_svdvals},
    {"linalg.eigh(a, UPLO='L')" SPECTRUM, .function = call_eigh},
    {"linalg.eigvalsh(a, UPLO='L')", .function = call_eigvalsh},
    {"linalg.eig(a)" SPECTRUM, .function = call_eig},
    {"linalg.eigvals(a)", .function = call_eigvals},
    {"linalg.norm(x, ord=None, axis=None, keepdims=False)", .function = call_norm},
    {"linalg.vector_norm(x, *, axis=None, keepdims=False, ord=2)", .function = call_vector_norm},
    {"linalg.matrix_norm(x, *, keepdims=False, ord='fro')", .function = call_matrix_norm},
    {"np.linalg.solve(a, b, *, assume_a='general')", call_solve, in_double},
    {"np.linalg.inv(a, *, assume_a='general')", call_inverse, in_double},
    {"np.linalg.det(a)", call_det, in_double},
    {"np.linalg.slogdet(a) -> sign, logabsdet", call_slogdet, in_double},
    {"np.linalg.pinv(a, rcond=None, hermitian=False, *, rtol=1e-15)", call_pinv, in_double},
    {"np.linalg.lstsq(a, b, rcond=None)", call_lstsq, in_double},
    {"np.linalg.qr(a, mode='reduced') -> Q, R", call_qr, in_double},
    {"np.linalg.cholesky(a, *, upper=False)", call_cholesky, in_double},
    {"np.linalg.svd(a, full_matrices=True, compute_uv=True, hermitian=False) -> U, S, Vh", call_svd,
     in_double},
    {"np.linalg.svdvals(a)", call_svdvals, in_double},
    {"np.linalg.eigh(a, UPLO='L')" SPECTRUM, call_eigh, in_double},
    {"np.linalg.eigvalsh(a, UPLO='L')", call_eigvalsh, in_double},
    {"np.linalg.eig(a)" SPECTRUM, call_eig, in_double},
    {"np.linalg.eigvals(a)", call_eigvals, in_double},
    {0}};
