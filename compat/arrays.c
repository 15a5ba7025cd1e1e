/* The life of an array: data in, more handles, data out, and release. */
#include "compat/creation.h"
#include "compat/memory.h"
#include "compat/subarrays.h"

/* ---- Data in ---- */

af_err af_create_array(af_array *arr, const void *data, unsigned ndims, const dim_t *dims,
                       af_dtype type)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    lz_dtype dtype = type_in(&f, type);
    lz_shape shape = dimensions_shape(dimensions_in(&f, ndims, dims));
    return frame_return(&f, arr, memory_copy_in(&f, data, afHost, dtype, shape));
}

/* Fills in the layout, and gives the number of elements that the data must have. */
static dim_t layout_in(frame *f, array_record *layout, unsigned count, const dim_t *strides)
{
    double end = (double)layout->offset + 1;
    for (unsigned dim = 0; dim < AF_MAX_DIMS && check_pointer(f, strides, "the strides"); dim++) {
        dim_t extent = layout->dims.n[dim];
        layout->strides.n[dim] = dim < count ? strides[dim] : (dim_t)end - layout->offset;
        end += (double)layout->strides.n[dim] * (double)(extent > 0 ? extent - 1 : 0);
        if (layout->offset < 0 || layout->strides.n[dim] < 0)
            frame_fail(f, AF_ERR_ARG, "the offset and the strides must not be negative");
        if (end > 0x1p52)
            frame_fail(f, AF_ERR_SIZE, "the strides reach past 2^52 elements");
    }
    return f->code || dimensions_elements(layout->dims) == 0 ? 0 : (dim_t)end;
}

af_err af_create_strided_array(af_array *arr, const void *data, dim_t offset, unsigned ndims,
                               const dim_t *dims, const dim_t *strides, af_dtype ty,
                               af_source location)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    lz_dtype dtype = type_in(&f, ty);
    array_record layout = {.dims = dimensions_in(&f, ndims, dims),
                           .keeps_base = true,
                           .strided = true,
                           .offset = offset};
    dim_t length = layout_in(&f, &layout, ndims, strides);
    layout.base = memory_copy_in(&f, data, location, dtype, LZ_SHAPE(length));
    if (f.code)
        return frame_finish(&f);
    lz_array positions = lz_scalar(f.cx, LZ_INT64, offset);
    for (int dim = 0; dim < AF_MAX_DIMS; dim++) {
        lz_array steps = positions_along(&f, layout.dims, dim, LZ_INT64);
        positions = lz_add(positions, lz_mul(steps, layout.strides.n[dim]));
    }
    array_out_like(&f, arr, lz_take(layout.base, positions), &layout);
    return frame_finish(&f);
}

/* Fewer bytes than the array has replace its first elements. */
af_err af_write_array(af_array arr, const void *data, size_t bytes, af_source src)
{
    frame f;
    frame_begin_at(&f, __func__, arr);
    array_record a = array_in_record(&f, arr);
    size_t each = f.code ? 1 : lz_dtype_size(a.dtype);
    size_t room = record_bytes(&a);
    if (!frame_require(&f, bytes <= room && bytes % each == 0, AF_ERR_SIZE,
                       "%zu bytes are not whole elements within the array's %zu", bytes, room))
        return frame_finish(&f);
    lz_shape shape = dimensions_shape(a.dims);
    lz_array fresh = memory_copy_in(&f, data, src, record_type(&a),
                                    bytes == room ? shape : LZ_SHAPE(bytes / each));
    if (bytes < room) {
        lz_array old = lz_astype(a.value, type_promote(a.dtype, lz_dtype_of(fresh)));
        fresh = lz_reshape(lz_assign(lz_ravel(old), fresh, LZ_TO(bytes / each)), shape);
    }
    array_replace(&f, arr, fresh);
    return frame_finish(&f);
}

/* ---- Handles ---- */

af_err af_retain_array(af_array *out, af_array in)
{
    frame f;
    frame_begin_at(&f, __func__, in);
    f.deferred = true;
    array_record a = array_in_any(&f, in);
    if (a.memory)
        a = (array_record){.value = a.value};
    a.view = subarray_of(in);
    array_out_like(&f, out, a.value, &a);
    subarray_release(a.view);
    return frame_finish(&f);
}

/* Values never change, so on one device a copy needs no memory of its own until it is written. */
af_err af_copy_array(af_array *arr, af_array in)
{
    frame source, f;
    frame_begin_at(&source, __func__, in);
    array_record a = array_in_any(&source, in), model = {.dims = a.dims, .storage = a.storage};
    if (source.code)
        return frame_finish(&source);
    frame_begin_deferred(&f, __func__);
    f.int8_name = source.int8_name;
    if (a.storage && !f.code) {
        model.rows = lz_copy_to(f.cx, a.rows);
        model.columns = lz_copy_to(f.cx, a.columns);
        if (frame_check(&f, lz_status_of(model.rows)))
            frame_check(&f, lz_status_of(model.columns));
    }
    array_out_like(&f, arr, f.code ? a.value : lz_copy_to(f.cx, a.value), &model);
    af_err code = frame_finish(&f);
    frame_finish(&source);
    return code;
}

af_err af_release_array(af_array arr)
{
    handle_record last;
    if (!handle_destroy(arr, HANDLE_ARRAY, &last))
        return arr ? record_read(__func__, arr, &last.array) : AF_SUCCESS;
    record_release(&last.array);
    return AF_SUCCESS;
}

/* ---- Data out ---- */

af_err af_get_data_ptr(void *data, af_array arr)
{
    frame f;
    frame_begin_at(&f, __func__, arr);
    array_record a = array_in_record(&f, arr);
    frame_check(&f, lz_read(a.value, data, record_bytes(&a)));
    return frame_finish(&f);
}

af_err af_get_scalar(void *output_value, af_array arr)
{
    frame f;
    frame_begin_at(&f, __func__, arr);
    array_record a = array_in_record(&f, arr);
    dim_t count = dimensions_elements(a.dims);
    lz_array first = count > 1 ? lz_index(a.value, 0, 0, 0, 0) : a.value;
    if (frame_require(&f, count > 0, AF_ERR_SIZE, "the array is empty"))
        frame_check(&f, lz_read(first, output_value, lz_dtype_size(a.dtype)));
    return frame_finish(&f);
}
