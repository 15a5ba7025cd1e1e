/* Questions about an array. Its record answers them, on any device and without evaluating. */
#include "compat/frame.h"

#define QUESTION(name, type, out, array, answer)        \
    af_err name(type *out, af_array array)              \
    {                                                   \
        array_record a = {0};                           \
        af_err code = record_read(__func__, array, &a); \
        return code ? code : answer_give(out, answer);  \
    }
#define WHETHER(name, answer) QUESTION(name, abi_bool, result, arr, answer)

static int long_dimensions(dimensions dims)
{
    return (dims.n[0] > 1) + (dims.n[1] > 1) + (dims.n[2] > 1) + (dims.n[3] > 1);
}

QUESTION(af_get_elements, dim_t, elems, arr, dimensions_elements(a.dims))
QUESTION(af_get_numdims, unsigned, result, arr, (unsigned)dimensions_rank(a.dims))
QUESTION(af_get_type, af_dtype, type, arr, type_from_lazuli(record_type(&a)))
QUESTION(af_get_backend_id, af_backend, backend, in, AF_BACKEND_OPENCL)
QUESTION(af_get_device_id, int, device, in, a.device)

WHETHER(af_is_empty, dimensions_elements(a.dims) == 0)
WHETHER(af_is_scalar, dimensions_elements(a.dims) == 1)
WHETHER(af_is_row, a.dims.n[1] > 1 && dimensions_elements(a.dims) == a.dims.n[1])
WHETHER(af_is_column, a.dims.n[0] > 1 && dimensions_elements(a.dims) == a.dims.n[0])
WHETHER(af_is_vector, long_dimensions(a.dims) == 1 && dimensions_elements(a.dims) > 0)
WHETHER(af_is_complex, dtype_is_complex(a.dtype))
WHETHER(af_is_real, !dtype_is_complex(a.dtype))
WHETHER(af_is_double, type_is_double(a.dtype))
WHETHER(af_is_single, a.dtype == LZ_FLOAT32 || a.dtype == LZ_COMPLEX64)
WHETHER(af_is_half, a.dtype == LZ_FLOAT16)
WHETHER(af_is_floating, dtype_is_inexact(a.dtype))
WHETHER(af_is_realfloating, dtype_is_inexact(a.dtype) && !dtype_is_complex(a.dtype))
WHETHER(af_is_integer, !dtype_is_inexact(a.dtype) && record_type(&a) != LZ_BOOL)
WHETHER(af_is_bool, record_type(&a) == LZ_BOOL)
WHETHER(af_is_sparse, a.storage != AF_STORAGE_DENSE)
QUESTION(af_is_locked_array, abi_bool, res, arr, a.locked)

/* ---- Layout ----
 *
 * A view has no buffer until one is asked for, and then it gets a dense one of its own. */

static dimensions strides_dense(dimensions dims)
{
    dimensions strides = {{1, 0, 0, 0}};
    for (int dim = 1; dim < AF_MAX_DIMS; dim++)
        strides.n[dim] = (dim_t)((uintl)strides.n[dim - 1] * (uintl)dims.n[dim - 1]);
    return strides;
}

static bool record_is_linear(const array_record *a)
{
    dimensions dense = strides_dense(a->dims);
    for (int dim = 0; a->strided && dim < AF_MAX_DIMS; dim++)
        if (a->dims.n[dim] > 1 && a->strides.n[dim] != dense.n[dim])
            return false;
    return true;
}

WHETHER(af_is_linear, record_is_linear(&a))
WHETHER(af_is_owner, true)
QUESTION(af_get_offset, dim_t, offset, arr, a.offset)
QUESTION(af_get_allocated_bytes, size_t, bytes, arr,
         (size_t)dimensions_elements(a.strided ? dimensions_of(a.base) : a.dims) *
             lz_dtype_size(a.dtype))

static af_err extents_give(const char *name, dim_t *const out[], dimensions extents)
{
    for (int dim = 0; dim < AF_MAX_DIMS; dim++) {
        if (!out[dim])
            return error_set(AF_ERR_ARG, "%s: the pointer for dimension %d is NULL", name, dim);
        *out[dim] = extents.n[dim];
    }
    return AF_SUCCESS;
}

af_err af_get_dims(dim_t *d0, dim_t *d1, dim_t *d2, dim_t *d3, af_array arr)
{
    array_record a = {0};
    af_err code = record_read(__func__, arr, &a);
    return code ? code : extents_give(__func__, (dim_t *[]){d0, d1, d2, d3}, a.dims);
}

af_err af_get_strides(dim_t *s0, dim_t *s1, dim_t *s2, dim_t *s3, af_array arr)
{
    array_record a = {0};
    af_err code = record_read(__func__, arr, &a);
    dimensions strides = a.strided ? a.strides : strides_dense(a.dims);
    return code ? code : extents_give(__func__, (dim_t *[]){s0, s1, s2, s3}, strides);
}

/* ---- Sharing ---- */

typedef struct family_count {
    uint64_t family;
    int count;
} family_count;

static void family_count_add(array_record *record, void *state)
{
    family_count *found = state;
    found->count += record->family == found->family;
}

static int family_size(const array_record *a)
{
    family_count found = {a->family, 0};
    handles_visit_arrays(family_count_add, &found);
    return found.count;
}

QUESTION(af_get_data_ref_count, int, use_count, in, family_size(&a))
