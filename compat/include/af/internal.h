/* How an array lies in its buffer. */
#ifndef AF_INTERNAL_H
#define AF_INTERNAL_H

#include "defines.h"

AF_BEGIN_DECLARATIONS_

AFAPI af_err af_create_strided_array(af_array *arr, const void *data, dim_t offset, unsigned ndims,
                                     const dim_t *dims, const dim_t *strides, af_dtype ty,
                                     af_source location);
AFAPI af_err af_get_allocated_bytes(size_t *bytes, af_array arr);
AFAPI af_err af_get_offset(dim_t *offset, af_array arr);
AFAPI af_err af_get_raw_ptr(void **ptr, af_array arr);
AFAPI af_err af_get_strides(dim_t *s0, dim_t *s1, dim_t *s2, dim_t *s3, af_array arr);
AFAPI af_err af_is_linear(bool *result, af_array arr);
AFAPI af_err af_is_owner(bool *result, af_array arr);

AF_END_DECLARATIONS_

#endif
