/* Linear algebra on matrices, which are the last two axes of an array; any axes before them are a
 * stack of matrices, and broadcast.
 *
 *     lz_array hidden = lz_tanh(lz_add(lz_matmul(x, weights), bias));
 *     lz_array fit = lz_solve(covariance, y, LZ_MATRIX_POSITIVE_DEFINITE);
 *     lz_array u, vh, s = lz_svd(a, &u, &vh);
 *
 * Products, norms, solves, LU and Cholesky run on the device. QR and the SVD, with all that rests
 * on them, run in LAPACK on the host, and without it are LZ_ERROR_UNSUPPORTED. Factorisations are
 * lazy too, so it is the evaluation that fails, with LZ_ERROR_ARGUMENT, for a matrix that is
 * singular or holds a NaN or an infinity. They take float16 to float32, and integers to float64.
 * See docs/linear-algebra.md. */
#ifndef LAZULI_TOOLBOX_LINALG_H
#define LAZULI_TOOLBOX_LINALG_H

#include "../reductions.h"
#include "defaults.h"

LZ_BEGIN_DECLARATIONS_

/* ---- Products ----
 *
 * Of any types. Small ones fuse with the work around them. */

/* lz_matmul, lz_dot and lz_einsum are in lazuli/products.h. */

/* lz_gemm(alpha, a, b, beta, c) is alpha * (a @ b) + beta * c. If beta is the number 0, c is not
 * looked at. */
LZ_API lz_array lz_gemm_at(lz_site site, lz_operand alpha, lz_array a, lz_array b, lz_operand beta,
                           lz_operand c);
#define lz_gemm(alpha, a, b, beta, c) \
    lz_gemm_at(LZ_HERE, LZ_OPERAND(alpha), a, b, LZ_OPERAND(beta), LZ_OPERAND(c))

/* lz_vecdot(a, b [, axis]): the sum of conj(a) * b along an axis, by default the last. */
LZ_API lz_array lz_vecdot_at(lz_site site, lz_array a, lz_array b, int axis);
#define lz_vecdot(...) LZ_DEFAULTS_(LZ_VECDOT_, (LZ_NEEDED_, LZ_NEEDED_, -1, 0), __VA_ARGS__)

/* lz_adjoint(a): the conjugate transpose, as a view. */
LZ_API lz_array lz_adjoint_at(lz_site site, lz_array a);
#define lz_adjoint(a) lz_adjoint_at(LZ_HERE, a)

/* ---- Solving ---- */

/* What the caller knows of a square matrix. It is not checked, and elements that it makes needless
 * are not read: of the three symmetric kinds, only the upper triangle is. */
typedef enum lz_matrix_structure {
    LZ_MATRIX_GENERAL = 0,
    LZ_MATRIX_UPPER = 1, /* triangular */
    LZ_MATRIX_LOWER = 2,
    LZ_MATRIX_UNIT_UPPER = 3, /* with ones on the diagonal */
    LZ_MATRIX_UNIT_LOWER = 4,
    LZ_MATRIX_SYMMETRIC = 5,
    LZ_MATRIX_HERMITIAN = 6,
    LZ_MATRIX_POSITIVE_DEFINITE = 7,
    LZ_MATRIX_ORTHOGONAL = 8, /* or unitary; solving is a product, on the device */
    LZ_MATRIX_DIAGONAL = 9,
    LZ_MATRIX_TRIDIAGONAL = 10,
    LZ_MATRIX_BLOCK_DIAGONAL = 11 /* the blocks are found from its zeros */
} lz_matrix_structure;

/* lz_solve(a, b [, structure]): x with a @ x = b. Only a 1-D b is a vector. */
LZ_API lz_array lz_solve_at(lz_site site, lz_array a, lz_array b, lz_matrix_structure structure);
#define lz_solve(...) \
    LZ_DEFAULTS_(LZ_SOLVE_, (LZ_NEEDED_, LZ_NEEDED_, LZ_MATRIX_GENERAL, 0), __VA_ARGS__)

/* lz_inv(a [, structure]) */
LZ_API lz_array lz_inv_at(lz_site site, lz_array a, lz_matrix_structure structure);
#define lz_inv(...) LZ_DEFAULTS_(LZ_INV_, (LZ_NEEDED_, LZ_MATRIX_GENERAL, 0), __VA_ARGS__)

/* lz_det(a): the determinant. lz_slogdet(a, &sign) is the logarithm of its magnitude, which does
 * not overflow. A singular matrix is no error. */
LZ_API lz_array lz_det_at(lz_site site, lz_array a);
LZ_API lz_array lz_slogdet_at(lz_site site, lz_array a, lz_array *sign);
#define lz_det(a) lz_det_at(LZ_HERE, a)
#define lz_slogdet(a, sign) lz_slogdet_at(LZ_HERE, a, sign)

/* ---- Any shape and rank ----
 *
 * These count as zero the singular values up to `cutoff` times the largest. The default, which any
 * negative cutoff means, is the type's epsilon times the matrix's greater extent. */
#define LZ_DEFAULT_CUTOFF (-1.0)

/* lz_pinv(a [, cutoff]): Moore and Penrose's pseudo-inverse. */
LZ_API lz_array lz_pinv_at(lz_site site, lz_array a, double cutoff);
#define lz_pinv(...) LZ_CUTOFF_WITH_(lz_pinv_at, __VA_ARGS__)

/* lz_matrix_rank(a [, cutoff]), as int64. */
LZ_API lz_array lz_matrix_rank_at(lz_site site, lz_array a, double cutoff);
#define lz_matrix_rank(...) LZ_CUTOFF_WITH_(lz_matrix_rank_at, __VA_ARGS__)

/* lz_lstsq(a, b [, cutoff]): the shortest x that brings a @ x nearest to b. */
LZ_API lz_array lz_lstsq_at(lz_site site, lz_array a, lz_array b, double cutoff);
#define lz_lstsq(...) \
    LZ_DEFAULTS_(LZ_LSTSQ_, (LZ_NEEDED_, LZ_NEEDED_, LZ_DEFAULT_CUTOFF, 0), __VA_ARGS__)

/* ---- Factorisations ----
 *
 * Each returns one part and stores the others, through any pointer that is not NULL. On failure all
 * carry the error. For m rows and n columns, k is the lesser. */

/* lz_lu(a, &lower, &upper) returns the int32 order of rows for which a[order] = lower @ upper.
 * lower is [m, k], with ones on its diagonal. A singular matrix is no error. */
LZ_API lz_array lz_lu_at(lz_site site, lz_array a, lz_array *lower, lz_array *upper);
#define lz_lu(a, lower, upper) lz_lu_at(LZ_HERE, a, lower, upper)

/* lz_lu_factor(a, &pivots) returns both triangles in one matrix, for lz_lu_solve(lu, pivots, b).
 * Row i was exchanged with row pivots[i], counted from 0. */
LZ_API lz_array lz_lu_factor_at(lz_site site, lz_array a, lz_array *pivots);
LZ_API lz_array lz_lu_solve_at(lz_site site, lz_array lu, lz_array pivots, lz_array b);
#define lz_lu_factor(a, pivots) lz_lu_factor_at(LZ_HERE, a, pivots)
#define lz_lu_solve(lu, pivots, b) lz_lu_solve_at(LZ_HERE, lu, pivots, b)

/* lz_qr(a, &q [, full]) returns the upper triangular r with a = q @ r. q is [m, k], or with `full`
 * [m, m]. */
LZ_API lz_array lz_qr_at(lz_site site, lz_array a, lz_array *q, bool full);
#define lz_qr(...) LZ_DEFAULTS_(LZ_QR_, (LZ_NEEDED_, LZ_NEEDED_, false, 0), __VA_ARGS__)

/* lz_qr_factor(a, &tau) returns LAPACK's form: r, with Householder's reflectors below it. */
LZ_API lz_array lz_qr_factor_at(lz_site site, lz_array a, lz_array *tau);
#define lz_qr_factor(a, tau) lz_qr_factor_at(LZ_HERE, a, tau)

/* lz_cholesky(a [, upper [, &failed_at]]): the lower triangular l with a = l @ adjoint(l), from a's
 * lower triangle, or the adjoint of that from its upper one. A matrix that is not positive definite
 * is an error, unless `failed_at` is asked for: an int32 that is 0, or else the order of the first
 * leading minor that is not positive. */
LZ_API lz_array lz_cholesky_at(lz_site site, lz_array a, bool upper, lz_array *failed_at);
#define lz_cholesky(...) LZ_DEFAULTS_(LZ_CHOLESKY_, (LZ_NEEDED_, false, NULL, 0), __VA_ARGS__)

/* lz_svd(a [, &u, &vh [, full]]) returns the singular values s, largest first, with
 * a = (u * s) @ vh. u is [m, k] and vh [k, n], or with `full` both are square. */
LZ_API lz_array lz_svd_at(lz_site site, lz_array a, lz_array *u, lz_array *vh, bool full);
#define lz_svd(...) LZ_DEFAULTS_(LZ_SVD_, (LZ_NEEDED_, NULL, NULL, false, 0), __VA_ARGS__)

/* lz_eigh(a [, &vectors [, upper]]) returns the eigenvalues of a Hermitian matrix, least first,
 * from its lower triangle or its upper one. The vectors are columns. */
LZ_API lz_array lz_eigh_at(lz_site site, lz_array a, lz_array *vectors, bool upper);
#define lz_eigh(...) LZ_DEFAULTS_(LZ_EIGH_, (LZ_NEEDED_, NULL, false, 0), __VA_ARGS__)

/* lz_eig(a [, &vectors]): the same for any square matrix, in no order. Both are always complex. */
LZ_API lz_array lz_eig_at(lz_site site, lz_array a, lz_array *vectors);
#define lz_eig(...) LZ_DEFAULTS_(LZ_EIG_, (LZ_NEEDED_, NULL, 0), __VA_ARGS__)

/* Whether LAPACKE can be opened: the library that LAZULI_LAPACKE names, else the system's. */
LZ_API bool lz_has_lapack(void);

/* ---- Norms ---- */

/* lz_vector_norm(x [, order [, axes or LZ_KEEPDIMS]...]): sum(abs(x) ** order) ** (1 / order), by
 * default of order 2 and over all the elements. Order INFINITY is the largest magnitude, -INFINITY
 * the least, and 0 the number that are not zero. */
LZ_API lz_array lz_vector_norm_at(lz_site site, lz_array x, double order, lz_reduction how);
#define lz_vector_norm(...) \
    LZ_DEFAULTS_(LZ_NORM_, (LZ_NEEDED_, 2, LZ_ALL_AXES, LZ_DDOF(0), 0), __VA_ARGS__)

typedef enum lz_matrix_norm_kind {
    LZ_NORM_FROBENIUS = 0,
    LZ_NORM_1 = 1,        /* the largest sum of magnitudes down a column */
    LZ_NORM_2 = 2,        /* the largest singular value, from LAPACK */
    LZ_NORM_INFINITY = 3, /* the largest sum of magnitudes along a row */
    LZ_NORM_NUCLEAR = 4,  /* the sum of the singular values, from LAPACK */
    LZ_NORM_MINUS_1 = 5,  /* these three take the least in place of the largest */
    LZ_NORM_MINUS_2 = 6,
    LZ_NORM_MINUS_INFINITY = 7
} lz_matrix_norm_kind;

/* lz_matrix_norm(a [, kind]), by default Frobenius's. */
LZ_API lz_array lz_matrix_norm_at(lz_site site, lz_array a, lz_matrix_norm_kind kind);
#define lz_matrix_norm(...) \
    LZ_DEFAULTS_(LZ_MATRIX_NORM_, (LZ_NEEDED_, LZ_NORM_FROBENIUS, 0), __VA_ARGS__)

/* lz_matrix_pq_norm(a, p, q): the vector norm of order q of the columns' norms of order p. */
LZ_API lz_array lz_matrix_pq_norm_at(lz_site site, lz_array a, double p, double q);
#define lz_matrix_pq_norm(a, p, q) lz_matrix_pq_norm_at(LZ_HERE, a, p, q)

LZ_END_DECLARATIONS_

/* ---- Private: optional arguments ---- */

#define LZ_VECDOT_(a, b, axis, spare) lz_vecdot_at(LZ_HERE, a, b, axis)
#define LZ_SOLVE_(a, b, structure, spare) lz_solve_at(LZ_HERE, a, b, structure)
#define LZ_INV_(a, structure, spare) lz_inv_at(LZ_HERE, a, structure)
#define LZ_CUTOFF_WITH_(f, ...) \
    LZ_DEFAULTS_(LZ_CUTOFF_, (LZ_NEEDED_, LZ_DEFAULT_CUTOFF, f), __VA_ARGS__)
#define LZ_CUTOFF_(a, cutoff, f) f(LZ_HERE, a, cutoff)
#define LZ_LSTSQ_(a, b, cutoff, spare) lz_lstsq_at(LZ_HERE, a, b, cutoff)
#define LZ_QR_(a, q, full, spare) lz_qr_at(LZ_HERE, a, q, full)
#define LZ_CHOLESKY_(a, upper, failed_at, spare) lz_cholesky_at(LZ_HERE, a, upper, failed_at)
#define LZ_SVD_(a, u, vh, full, spare) lz_svd_at(LZ_HERE, a, u, vh, full)
#define LZ_EIGH_(a, vectors, upper, spare) lz_eigh_at(LZ_HERE, a, vectors, upper)
#define LZ_EIG_(a, vectors, spare) lz_eig_at(LZ_HERE, a, vectors)
#define LZ_NORM_(x, order, first, second, spare) \
    lz_vector_norm_at(LZ_HERE, x, order,         \
                      lz_reduction_with_(LZ_AS_REDUCTION_(first), LZ_AS_REDUCTION_(second)))
#define LZ_MATRIX_NORM_(a, kind, spare) lz_matrix_norm_at(LZ_HERE, a, kind)

#endif
