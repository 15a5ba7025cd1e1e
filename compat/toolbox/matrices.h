/* What blas.c and lapack.c share. */
#ifndef COMPAT_TOOLBOX_MATRICES_H
#define COMPAT_TOOLBOX_MATRICES_H

#include "compat/frame.h"

#include <lazuli/toolbox.h>

/* An array as it is stored is the transpose of the caller's matrix. This goes either way. */
static inline lz_array matrix_turn(lz_array x)
{
    return lz_swapaxes(x, -1, -2);
}

/* The array behind a handle, which must be floating. */
lz_array floating_in(frame *f, af_array handle);

/* Whether the properties are ArrayFire's, and can hold together. */
bool check_properties(frame *f, af_mat_prop properties);

/* x after AF_MAT_TRANS, AF_MAT_CTRANS and AF_MAT_CONJ. */
lz_array matrix_oriented(lz_array x, af_mat_prop properties);

#endif
