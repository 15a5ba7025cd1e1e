/* Arrays made from a rule, and the elements of arrays in another arrangement. */
#ifndef AF_DATA_H
#define AF_DATA_H

#include "defines.h"

AF_BEGIN_DECLARATIONS_

AFAPI af_err af_constant(af_array *arr, double val, unsigned ndims, const dim_t *dims,
                         af_dtype type);
AFAPI af_err af_constant_complex(af_array *arr, double real, double imag, unsigned ndims,
                                 const dim_t *dims, af_dtype type);
AFAPI af_err af_constant_long(af_array *arr, long long val, unsigned ndims, const dim_t *dims);
AFAPI af_err af_constant_ulong(af_array *arr, unsigned long long val, unsigned ndims,
                               const dim_t *dims);
AFAPI af_err af_diag_create(af_array *out, af_array in, int num);
AFAPI af_err af_diag_extract(af_array *out, af_array in, int num);
AFAPI af_err af_flat(af_array *out, af_array in);
AFAPI af_err af_flip(af_array *out, af_array in, unsigned dim);
AFAPI af_err af_identity(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type);
AFAPI af_err af_iota(af_array *out, unsigned ndims, const dim_t *dims, unsigned t_ndims,
                     const dim_t *tdims, af_dtype type);
AFAPI af_err af_join(af_array *out, int dim, af_array first, af_array second);
AFAPI af_err af_join_many(af_array *out, int dim, unsigned n_arrays, const af_array *inputs);
AFAPI af_err af_lower(af_array *out, af_array in, bool is_unit_diag);
AFAPI af_err af_moddims(af_array *out, af_array in, unsigned ndims, const dim_t *dims);
AFAPI af_err af_pad(af_array *out, af_array in, unsigned begin_ndims, const dim_t *begin_dims,
                    unsigned end_ndims, const dim_t *end_dims, af_border_type pad_fill_type);
AFAPI af_err af_range(af_array *out, unsigned ndims, const dim_t *dims, int seq_dim, af_dtype type);
AFAPI af_err af_reorder(af_array *out, af_array in, unsigned x, unsigned y, unsigned z, unsigned w);
AFAPI af_err af_replace(af_array a, af_array cond, af_array b);
AFAPI af_err af_replace_scalar(af_array a, af_array cond, double b);
AFAPI af_err af_replace_scalar_long(af_array a, af_array cond, long long b);
AFAPI af_err af_replace_scalar_ulong(af_array a, af_array cond, unsigned long long b);
AFAPI af_err af_select(af_array *out, af_array cond, af_array a, af_array b);
AFAPI af_err af_select_scalar_l(af_array *out, af_array cond, double a, af_array b);
AFAPI af_err af_select_scalar_l_long(af_array *out, af_array cond, long long a, af_array b);
AFAPI af_err af_select_scalar_l_ulong(af_array *out, af_array cond, unsigned long long a,
                                      af_array b);
AFAPI af_err af_select_scalar_r(af_array *out, af_array cond, af_array a, double b);
AFAPI af_err af_select_scalar_r_long(af_array *out, af_array cond, af_array a, long long b);
AFAPI af_err af_select_scalar_r_ulong(af_array *out, af_array cond, af_array a,
                                      unsigned long long b);
AFAPI af_err af_shift(af_array *out, af_array in, int x, int y, int z, int w);
AFAPI af_err af_tile(af_array *out, af_array in, unsigned x, unsigned y, unsigned z, unsigned w);
AFAPI af_err af_upper(af_array *out, af_array in, bool is_unit_diag);

AF_END_DECLARATIONS_

#endif
