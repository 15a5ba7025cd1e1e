/* Matrix products and transposes. */
#ifndef AF_BLAS_H
#define AF_BLAS_H

#include "defines.h"

AF_BEGIN_DECLARATIONS_

AFAPI af_err af_dot(af_array *out, af_array lhs, af_array rhs, af_mat_prop optLhs,
                    af_mat_prop optRhs);
AFAPI af_err af_dot_all(double *real, double *imag, af_array lhs, af_array rhs, af_mat_prop optLhs,
                        af_mat_prop optRhs);
AFAPI af_err af_gemm(af_array *C, af_mat_prop opA, af_mat_prop opB, const void *alpha, af_array A,
                     af_array B, const void *beta);
AFAPI af_err af_matmul(af_array *out, af_array lhs, af_array rhs, af_mat_prop optLhs,
                       af_mat_prop optRhs);
AFAPI af_err af_transpose(af_array *out, af_array in, bool conjugate);
AFAPI af_err af_transpose_inplace(af_array in, bool conjugate);

AF_END_DECLARATIONS_

#endif
