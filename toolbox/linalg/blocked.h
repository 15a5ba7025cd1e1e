/* LU, Cholesky and triangular solves on the device, for matrices of any size. Nothing here checks a
 * number, and every array has elements, one inexact type, and one axis for its stack. */
#ifndef TOOLBOX_LINALG_BLOCKED_H
#define TOOLBOX_LINALG_BLOCKED_H

#include "toolbox/linalg/matrices.h"

/* Rows are counted in the matrix's own type, which holds every whole number up to here. */
#define BLOCKED_MOST_ROWS ((int64_t)1 << 24)

/* As lz_lu_factor. */
lz_array blocked_lu(task *t, lz_array a, lz_array *pivots);

/* The int32 order of that many rows after the exchanges. */
lz_array pivots_order(task *t, lz_array pivots, int64_t rows);

/* As lz_cholesky of the upper triangle, except that the result's lower one is unspecified. */
lz_array blocked_cholesky(task *t, lz_array a, lz_array *failed_at);

/* As lz_solve, for the four triangular structures. a has one matrix, or as many as b. */
lz_array blocked_substitute(task *t, lz_array a, lz_array b, lz_matrix_structure structure);

#endif
