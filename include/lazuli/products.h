/* Matrix products and other contractions, of any types. They fuse with the work around them: see
 * docs/linear-algebra.md. The toolbox has more, in lazuli/toolbox/linalg.h. */
#ifndef LAZULI_PRODUCTS_H
#define LAZULI_PRODUCTS_H

#include "array.h"
#include "axes.h"

LZ_BEGIN_DECLARATIONS_

/* lz_matmul(a, b) is NumPy's a @ b: a vector is a row on the left, and a column on the right. Axes
 * before the last two are stacks of matrices, and broadcast. */
LZ_API lz_array lz_matmul_at(lz_site site, lz_array a, lz_array b);
#define lz_matmul(a, b) lz_matmul_at(LZ_HERE, a, b)

/* lz_dot(a, b) is lz_matmul up to two axes. Beyond, it pairs each row of a with each matrix of b,
 * and with a 0-d array it multiplies. */
LZ_API lz_array lz_dot_at(lz_site site, lz_array a, lz_array b);
#define lz_dot(a, b) lz_dot_at(LZ_HERE, a, b)

/* lz_inner(a, b) sums along the last axis of each, so for matrices it is a @ b.T. */
LZ_API lz_array lz_inner_at(lz_site site, lz_array a, lz_array b);
#define lz_inner(a, b) lz_inner_at(LZ_HERE, a, b)

/* lz_tensordot(a, b, a_axes, b_axes) sums along pairs of axes, the first of one list with the first
 * of the other, and so on. The result has the other axes of a, and then those of b. */
LZ_API lz_array lz_tensordot_at(lz_site site, lz_array a, lz_array b, lz_axes a_axes,
                                lz_axes b_axes);
#define lz_tensordot(a, b, a_axes, b_axes) \
    lz_tensordot_at(LZ_HERE, a, b, LZ_AS_AXES_(a_axes), LZ_AS_AXES_(b_axes))

/* lz_einsum("bij,bjk->bik", a, b, ...) and lz_einsum_all(subscripts, count, arrays) are NumPy's
 * einsum of up to 32 arrays. They are taken in pairs, in an order that keeps the steps small. */
LZ_API lz_array lz_einsum_at(lz_site site, const char *subscripts, size_t count,
                             const lz_array *arrays);
#define lz_einsum(subscripts, ...) \
    lz_einsum_all(subscripts, LZ_COUNT_(__VA_ARGS__), LZ_LIST_(lz_array, __VA_ARGS__))
#define lz_einsum_all(subscripts, count, arrays) lz_einsum_at(LZ_HERE, subscripts, count, arrays)

LZ_END_DECLARATIONS_

#endif
