/* Sparse matrices. */
#ifndef AF_SPARSE_H
#define AF_SPARSE_H

#include "defines.h"

AF_BEGIN_DECLARATIONS_

AFAPI af_err af_create_sparse_array(af_array *out, dim_t nRows, dim_t nCols, af_array values,
                                    af_array rowIdx, af_array colIdx, af_storage stype);
AFAPI af_err af_create_sparse_array_from_dense(af_array *out, af_array dense, af_storage stype);
AFAPI af_err af_create_sparse_array_from_ptr(af_array *out, dim_t nRows, dim_t nCols, dim_t nNZ,
                                             const void *values, const int *rowIdx,
                                             const int *colIdx, af_dtype type, af_storage stype,
                                             af_source src);
AFAPI af_err af_sparse_convert_to(af_array *out, af_array in, af_storage destStorage);
AFAPI af_err af_sparse_get_col_idx(af_array *out, af_array in);
AFAPI af_err af_sparse_get_info(af_array *values, af_array *rowIdx, af_array *colIdx,
                                af_storage *stype, af_array in);
AFAPI af_err af_sparse_get_nnz(dim_t *out, af_array in);
AFAPI af_err af_sparse_get_row_idx(af_array *out, af_array in);
AFAPI af_err af_sparse_get_storage(af_storage *out, af_array in);
AFAPI af_err af_sparse_get_values(af_array *out, af_array in);
AFAPI af_err af_sparse_to_dense(af_array *out, af_array sparse);

AF_END_DECLARATIONS_

#endif
