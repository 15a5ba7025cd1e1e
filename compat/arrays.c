/* The life of an array: data in, more handles, evaluation, data out, and release. */
#include "compat/frame.h"

af_err af_create_array(af_array *arr, const void *data, unsigned ndims, const dim_t *dims,
                       af_dtype type)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    lz_dtype dtype = type_in(&f, type);
    lz_shape shape = dimensions_shape(dimensions_in(&f, ndims, dims));
    return f.code ? frame_finish(&f)
                  : frame_return(&f, arr, lz_from_host(f.cx, dtype, shape, data));
}

af_err af_release_array(af_array arr)
{
    handle_record last;
    if (handle_destroy(arr, HANDLE_ARRAY, &last))
        lz_drop_at(__func__, last.array.value);
    else if (arr)
        return error_set(AF_ERR_INVALID_ARRAY, "%s: the array has been released, or is not one",
                         __func__);
    return AF_SUCCESS;
}

af_err af_get_data_ptr(void *data, af_array arr)
{
    frame f;
    frame_begin_at(&f, __func__, arr);
    array_record a = array_in_record(&f, arr);
    size_t bytes = (size_t)dimensions_elements(a.dims) * lz_dtype_size(a.dtype);
    frame_check(&f, lz_read(a.value, data, bytes));
    return frame_finish(&f);
}
