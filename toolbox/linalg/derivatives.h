/* The derivatives of what large matrices get from whole kernels and LAPACK. Each call gives its
 * first array again, as a function of the others. */
#ifndef TOOLBOX_LINALG_DERIVATIVES_H
#define TOOLBOX_LINALG_DERIVATIVES_H

#include "toolbox/linalg/matrices.h"

typedef enum determinant_part {
    DETERMINANT_WHOLE,
    DETERMINANT_SIGN,
    DETERMINANT_LOG
} determinant_part;

lz_array solution_derive(task *t, lz_array x, lz_array a, lz_array b,
                         lz_matrix_structure structure);
lz_array determinant_derive(task *t, lz_array value, lz_array a, determinant_part part);
lz_array cholesky_derive(task *t, lz_array factor, lz_array a, bool upper);

#endif
