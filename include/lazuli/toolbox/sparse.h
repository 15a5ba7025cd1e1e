/* Sparse matrices, as compressed rows (CSR) or as coordinates (COO).
 *
 *     lz_sparse a = lz_sparse_csr(values, offsets, columns, LZ_SHAPE(m, n));
 *     lz_eval(a.values, a.rows, a.columns);            // once, for a matrix that is used often
 *     lz_array y = lz_sparse_matmul(a, x);
 *
 * A matrix is three ordinary arrays, which belong to a scope like any others. Entries of one cell
 * add up. An index out of range, or offsets that fall, are an LZ_ERROR_INDEX when anything made of
 * the matrix is read. See docs/sparse.md. */
#ifndef LAZULI_TOOLBOX_SPARSE_H
#define LAZULI_TOOLBOX_SPARSE_H

#include "defaults.h"

LZ_BEGIN_DECLARATIONS_

typedef enum lz_sparse_format {
    LZ_SPARSE_CSR = 0,
    LZ_SPARSE_COO = 1
} lz_sparse_format;

/* If a call fails, all three arrays carry its error. Indices are int32 where those fit. */
typedef struct lz_sparse {
    lz_sparse_format format;
    int64_t row_count, column_count;
    lz_array values;  /* of the entries */
    lz_array rows;    /* COO: each entry's row. CSR: row i has entries rows[i] to rows[i + 1] - 1 */
    lz_array columns; /* each entry's column */
} lz_sparse;

/* From 1-D arrays, with indices of any integer type. Entries may be in any order within their rows,
 * and in COO in any order at all. Those before the first offset or after the last count as zeros.
 */
LZ_API lz_sparse lz_sparse_csr_at(lz_site site, lz_array values, lz_array offsets, lz_array columns,
                                  lz_shape shape);
LZ_API lz_sparse lz_sparse_coo_at(lz_site site, lz_array values, lz_array rows, lz_array columns,
                                  lz_shape shape);
#define lz_sparse_csr(...) lz_sparse_csr_at(LZ_HERE, __VA_ARGS__)
#define lz_sparse_coo(...) lz_sparse_coo_at(LZ_HERE, __VA_ARGS__)

/* The elements of a matrix that are not zero, in row-major order. It waits for their number. */
LZ_API lz_sparse lz_sparse_from_dense_at(lz_site site, lz_array x, lz_sparse_format format);
#define lz_sparse_from_dense(x, format) lz_sparse_from_dense_at(LZ_HERE, x, format)

LZ_API lz_array lz_sparse_to_dense_at(lz_site site, lz_sparse a);
#define lz_sparse_to_dense(a) lz_sparse_to_dense_at(LZ_HERE, a)

/* The same entries in a format. Those of one row keep their order. */
LZ_API lz_sparse lz_sparse_convert_at(lz_site site, lz_sparse a, lz_sparse_format format);
#define lz_sparse_convert(a, format) lz_sparse_convert_at(LZ_HERE, a, format)

/* In the same format, which costs a sort for CSR and nothing for COO. */
LZ_API lz_sparse lz_sparse_transpose_at(lz_site site, lz_sparse a);
#define lz_sparse_transpose(a) lz_sparse_transpose_at(LZ_HERE, a)

/* One entry for each cell that has any, in row-major order. It waits for their number. */
LZ_API lz_sparse lz_sparse_sum_duplicates_at(lz_site site, lz_sparse a);
#define lz_sparse_sum_duplicates(a) lz_sparse_sum_duplicates_at(LZ_HERE, a)

/* a + b and a - b, of one shape, in a's format. Every cell that either has gets one entry, in
 * row-major order. They wait for their number. */
LZ_API lz_sparse lz_sparse_add_at(lz_site site, lz_sparse a, lz_sparse b);
LZ_API lz_sparse lz_sparse_subtract_at(lz_site site, lz_sparse a, lz_sparse b);
#define lz_sparse_add(a, b) lz_sparse_add_at(LZ_HERE, a, b)
#define lz_sparse_subtract(a, b) lz_sparse_subtract_at(LZ_HERE, a, b)

/* Each entry times, or over, the element at its place in a dense array that broadcasts to a's
 * shape. The other cells stay zero, whatever x has there. */
LZ_API lz_sparse lz_sparse_multiply_at(lz_site site, lz_sparse a, lz_array x);
LZ_API lz_sparse lz_sparse_divide_at(lz_site site, lz_sparse a, lz_array x);
#define lz_sparse_multiply(a, x) lz_sparse_multiply_at(LZ_HERE, a, x)
#define lz_sparse_divide(a, x) lz_sparse_divide_at(LZ_HERE, a, x)

/* a @ x and x @ a, for a dense vector or matrix, in the type that the two promote to. The first
 * sorts the entries unless a is CSR, and the second always does: convert or transpose once for
 * repeated products. */
LZ_API lz_array lz_sparse_matmul_at(lz_site site, lz_sparse a, lz_array x);
LZ_API lz_array lz_matmul_sparse_at(lz_site site, lz_array x, lz_sparse a);
#define lz_sparse_matmul(a, x) lz_sparse_matmul_at(LZ_HERE, a, x)
#define lz_matmul_sparse(x, a) lz_matmul_sparse_at(LZ_HERE, x, a)

LZ_END_DECLARATIONS_

#endif
