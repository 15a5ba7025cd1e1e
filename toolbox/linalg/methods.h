/* The ways to compute what rests on Gaussian elimination. solving.c checks each call's arguments,
 * and picks one. */
#ifndef TOOLBOX_LINALG_METHODS_H
#define TOOLBOX_LINALG_METHODS_H

#include "toolbox/linalg/matrices.h"

/* Each is the public call of its name, except that only `failed_at` may be NULL. The matrices and
 * any sides have one numeric type, their stacks broadcast, and pivots are int32. */
typedef struct method {
    lz_array (*solve)(task *t, lz_array a, lz_array b, lz_matrix_structure structure);
    lz_array (*det)(task *t, lz_array a);
    lz_array (*slogdet)(task *t, lz_array a, lz_array *sign);
    lz_array (*cholesky)(task *t, lz_array a, bool upper, lz_array *failed_at);
    lz_array (*lu)(task *t, lz_array a, lz_array *lower, lz_array *upper);
    lz_array (*lu_factor)(task *t, lz_array a, lz_array *pivots);
    lz_array (*lu_solve)(task *t, lz_array lu, lz_array pivots, lz_array b);
} method;

/* For small matrices. It has only the first four, and no `failed_at`. */
extern const method fused_method;

/* For arrays with elements. */
extern const method blocked_method;

extern const method lapack_method;

#endif
