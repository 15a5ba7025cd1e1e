/* Matrix products. The toolbox has more: see lazuli/toolbox/linalg.h. */
#ifndef LAZULI_PRODUCTS_H
#define LAZULI_PRODUCTS_H

#include "array.h"

LZ_BEGIN_DECLARATIONS_

/* lz_matmul(a, b) is NumPy's a @ b: a vector is a row on the left, and a column on the right. Axes
 * before the last two are stacks of matrices, and broadcast. */
LZ_API lz_array lz_matmul_at(lz_site site, lz_array a, lz_array b);
#define lz_matmul(a, b) lz_matmul_at(LZ_HERE, a, b)

LZ_END_DECLARATIONS_

#endif
