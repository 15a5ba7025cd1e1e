/* Arrays: making and releasing them, their data, and questions about them. Each af_array that a
 * call gives back is the caller's to pass to af_release_array. */
#ifndef AF_ARRAY_H
#define AF_ARRAY_H

#include "defines.h"

AF_BEGIN_DECLARATIONS_

AFAPI af_err af_copy_array(af_array *arr, af_array in);
AFAPI af_err af_create_array(af_array *arr, const void *data, unsigned ndims, const dim_t *dims,
                             af_dtype type);
AFAPI af_err af_create_handle(af_array *arr, unsigned ndims, const dim_t *dims, af_dtype type);
AFAPI af_err af_eval(af_array in);
AFAPI af_err af_eval_multiple(int num, af_array *arrays);
AFAPI af_err af_get_data_ptr(void *data, af_array arr);
AFAPI af_err af_get_data_ref_count(int *use_count, af_array in);
AFAPI af_err af_get_dims(dim_t *d0, dim_t *d1, dim_t *d2, dim_t *d3, af_array arr);
AFAPI af_err af_get_elements(dim_t *elems, af_array arr);
AFAPI af_err af_get_manual_eval_flag(bool *flag);
AFAPI af_err af_get_numdims(unsigned *result, af_array arr);
AFAPI af_err af_get_scalar(void *output_value, af_array arr);
AFAPI af_err af_get_type(af_dtype *type, af_array arr);
AFAPI af_err af_is_bool(bool *result, af_array arr);
AFAPI af_err af_is_column(bool *result, af_array arr);
AFAPI af_err af_is_complex(bool *result, af_array arr);
AFAPI af_err af_is_double(bool *result, af_array arr);
AFAPI af_err af_is_empty(bool *result, af_array arr);
AFAPI af_err af_is_floating(bool *result, af_array arr);
AFAPI af_err af_is_half(bool *result, af_array arr);
AFAPI af_err af_is_integer(bool *result, af_array arr);
AFAPI af_err af_is_real(bool *result, af_array arr);
AFAPI af_err af_is_realfloating(bool *result, af_array arr);
AFAPI af_err af_is_row(bool *result, af_array arr);
AFAPI af_err af_is_scalar(bool *result, af_array arr);
AFAPI af_err af_is_single(bool *result, af_array arr);
AFAPI af_err af_is_sparse(bool *result, af_array arr);
AFAPI af_err af_is_vector(bool *result, af_array arr);
AFAPI af_err af_release_array(af_array arr);
AFAPI af_err af_retain_array(af_array *out, af_array in);
AFAPI af_err af_set_manual_eval_flag(bool flag);
AFAPI af_err af_write_array(af_array arr, const void *data, size_t bytes, af_source src);

AF_END_DECLARATIONS_

#endif
