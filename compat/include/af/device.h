/* Devices and their memory. A device pointer is a cl_mem. */
#ifndef AF_DEVICE_H
#define AF_DEVICE_H

#include "defines.h"

AF_BEGIN_DECLARATIONS_

AFAPI af_err af_alloc_device(void **ptr, dim_t bytes);
AFAPI af_err af_alloc_device_v2(void **ptr, dim_t bytes);
AFAPI af_err af_alloc_host(void **ptr, dim_t bytes);
AFAPI af_err af_alloc_pinned(void **ptr, dim_t bytes);
AFAPI af_err af_device_array(af_array *arr, void *data, unsigned ndims, const dim_t *dims,
                             af_dtype type);
AFAPI af_err af_device_gc(void);
AFAPI af_err af_device_info(char *d_name, char *d_platform, char *d_toolkit, char *d_compute);
AFAPI af_err af_device_mem_info(size_t *alloc_bytes, size_t *alloc_buffers, size_t *lock_bytes,
                                size_t *lock_buffers);
AFAPI af_err af_free_device(void *ptr);
AFAPI af_err af_free_device_v2(void *ptr);
AFAPI af_err af_free_host(void *ptr);
AFAPI af_err af_free_pinned(void *ptr);
AFAPI af_err af_get_dbl_support(bool *available, int device);
AFAPI af_err af_get_device(int *device);
AFAPI af_err af_get_device_count(int *num_of_devices);
AFAPI af_err af_get_device_ptr(void **ptr, af_array arr);
AFAPI af_err af_get_half_support(bool *available, int device);
AFAPI af_err af_get_kernel_cache_directory(size_t *length, char *path);
AFAPI af_err af_get_mem_step_size(size_t *step_bytes);
AFAPI af_err af_info(void);
AFAPI af_err af_info_string(char **str, bool verbose);
AFAPI af_err af_init(void);
AFAPI af_err af_is_locked_array(bool *res, af_array arr);
AFAPI af_err af_lock_array(af_array arr);
AFAPI af_err af_lock_device_ptr(af_array arr);
AFAPI af_err af_print_mem_info(const char *msg, int device_id);
AFAPI af_err af_set_device(int device);
AFAPI af_err af_set_kernel_cache_directory(const char *path, int override_env);
AFAPI af_err af_set_mem_step_size(size_t step_bytes);
AFAPI af_err af_sync(int device);
AFAPI af_err af_unlock_array(af_array arr);
AFAPI af_err af_unlock_device_ptr(af_array arr);

AF_END_DECLARATIONS_

#endif
