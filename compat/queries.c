/* Questions about an array. Its record answers them, on any device and without evaluating. */
#include "compat/frame.h"

static af_err record_find(const char *name, af_array array, const void *out, array_record *record)
{
    handle_record found;
    if (!handle_read(array, HANDLE_ARRAY, &found))
        return error_set(AF_ERR_INVALID_ARRAY, "%s: the array %s", name,
                         array ? "has been released, or is not one" : "is NULL");
    *record = found.array;
    return out ? AF_SUCCESS : error_set(AF_ERR_ARG, "%s: the pointer to the result is NULL", name);
}

#define QUESTION(name, type, out, array, answer)             \
    af_err name(type *out, af_array array)                   \
    {                                                        \
        array_record a = {0};                                \
        af_err code = record_find(__func__, array, out, &a); \
        if (code == AF_SUCCESS && out)                       \
            *out = (answer);                                 \
        return code;                                         \
    }
#define WHETHER(name, answer) QUESTION(name, bool, result, arr, answer)

static int long_dimensions(dimensions dims)
{
    return (dims.n[0] > 1) + (dims.n[1] > 1) + (dims.n[2] > 1) + (dims.n[3] > 1);
}

QUESTION(af_get_elements, dim_t, elems, arr, dimensions_elements(a.dims))
QUESTION(af_get_numdims, unsigned, result, arr, (unsigned)dimensions_rank(a.dims))
QUESTION(af_get_type, af_dtype, type, arr, type_from_lazuli(a.dtype))
QUESTION(af_get_backend_id, af_backend, backend, in, AF_BACKEND_OPENCL)
QUESTION(af_get_device_id, int, device, in, a.device)

WHETHER(af_is_empty, dimensions_elements(a.dims) == 0)
WHETHER(af_is_scalar, dimensions_elements(a.dims) == 1)
WHETHER(af_is_row, a.dims.n[1] > 1 && dimensions_elements(a.dims) == a.dims.n[1])
WHETHER(af_is_column, a.dims.n[0] > 1 && dimensions_elements(a.dims) == a.dims.n[0])
WHETHER(af_is_vector, long_dimensions(a.dims) == 1 && dimensions_elements(a.dims) > 0)
WHETHER(af_is_complex, type_is_complex(a.dtype))
WHETHER(af_is_real, !type_is_complex(a.dtype))
WHETHER(af_is_double, type_is_double(a.dtype))
WHETHER(af_is_single, a.dtype == LZ_FLOAT32 || a.dtype == LZ_COMPLEX64)
WHETHER(af_is_half, a.dtype == LZ_FLOAT16)
WHETHER(af_is_floating, type_is_floating(a.dtype))
WHETHER(af_is_realfloating, type_is_floating(a.dtype) && !type_is_complex(a.dtype))
WHETHER(af_is_integer, !type_is_floating(a.dtype) && a.dtype != LZ_BOOL)
WHETHER(af_is_bool, a.dtype == LZ_BOOL)
WHETHER(af_is_sparse, false)
QUESTION(af_is_locked_array, bool, res, arr, a.memory != NULL)

/* A view has no buffer until one is asked for, and then it gets a dense one of its own. */
WHETHER(af_is_linear, true)
WHETHER(af_is_owner, true)
QUESTION(af_get_offset, dim_t, offset, arr, 0)
QUESTION(af_get_allocated_bytes, size_t, bytes, arr,
         (size_t)dimensions_elements(a.dims) * lz_dtype_size(a.dtype))

static af_err extents_give(const char *name, dim_t *const out[], af_array array, bool as_strides)
{
    array_record a = {0};
    bool all = out[0] && out[1] && out[2] && out[3];
    af_err code = record_find(name, array, all ? out : NULL, &a);
    uintl stride = 1;
    for (int dim = 0; dim < AF_MAX_DIMS && all && code == AF_SUCCESS; dim++) {
        *out[dim] = as_strides ? (dim_t)stride : a.dims.n[dim];
        stride *= (uintl)a.dims.n[dim];
    }
    return code;
}

af_err af_get_dims(dim_t *d0, dim_t *d1, dim_t *d2, dim_t *d3, af_array arr)
{
    return extents_give(__func__, (dim_t *[]){d0, d1, d2, d3}, arr, false);
}

af_err af_get_strides(dim_t *s0, dim_t *s1, dim_t *s2, dim_t *s3, af_array arr)
{
    return extents_give(__func__, (dim_t *[]){s0, s1, s2, s3}, arr, true);
}
