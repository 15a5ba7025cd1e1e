#include "compat/frame.h"

#include "compat/devices.h"
#include "compat/memory.h"
#include "compat/settings.h"
#include "compat/subarrays.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

_Thread_local const char *frame_site;

/* ---- The call ---- */

bool frame_begin_on(frame *f, const char *name, int device)
{
    f->name = frame_site = name;
    f->deferred = false;
    f->int8_name = LZ_NO_DTYPE;
    f->result_count = 0;
    f->device = device;
    f->code = device_open(name, &f->device, &f->cx);
    f->scope = f->cx ? lz_enter(f->cx) : (lz_scope){0};
    return frame_check(f, f->scope.serial_ ? LZ_OK : lz_last_status());
}

bool frame_begin(frame *f, const char *name)
{
    return frame_begin_on(f, name, DEVICE_ACTIVE);
}

bool frame_begin_deferred(frame *f, const char *name)
{
    bool began = frame_begin(f, name);
    f->deferred = true;
    return began;
}

bool frame_begin_at(frame *f, const char *name, af_array array)
{
    handle_record found;
    bool live = handle_read(array, HANDLE_ARRAY, &found);
    return frame_begin_on(f, name, live ? found.array.device : DEVICE_ACTIVE);
}

bool frame_fail(frame *f, af_err code, const char *format, ...)
{
    if (f->code)
        return false;
    va_list arguments;
    va_start(arguments, format);
    f->code = error_set_list(code, f->name, format, arguments);
    va_end(arguments);
    return false;
}

bool frame_check(frame *f, lz_status status)
{
    if (f->code || status == LZ_OK)
        return !f->code;
    const char *message = lz_last_error();
    size_t length = strlen(f->name);
    if (strncmp(message, f->name, length) == 0 && strncmp(message + length, ": ", 2) == 0)
        message += length + 2;
    return frame_fail(f, error_code_of(status), "%s", message);
}

bool frame_check_opencl(frame *f, int32_t code, const char *action)
{
    const char *name = lz_opencl_error_name(code);
    return frame_require(f, code == CL_SUCCESS, AF_ERR_DRIVER, "cannot %s: %s (%d)", action,
                         name ? name : "an error of OpenCL", code);
}

af_err frame_finish(frame *f)
{
    if (calls_are_synchronous() && device_start_due(f))
        frame_check(f, lz_sync(f->cx));
    if (f->scope.serial_)
        frame_check(f, lz_leave(f->scope));
    for (int i = 0; i < f->result_count; i++) {
        handle_record unwanted;
        if (!f->code)
            *f->results[i].out = f->results[i].handle;
        else if (handle_destroy(f->results[i].handle, HANDLE_ARRAY, &unwanted))
            record_release(&unwanted.array);
    }
    return f->code;
}

af_err frame_return(frame *f, af_array *out, lz_array result)
{
    array_out(f, out, result);
    return frame_finish(f);
}

af_err frame_return_number(frame *f, double *real, double *imaginary, lz_array result)
{
    number_out(f, real, imaginary, result);
    return frame_finish(f);
}

/* ---- Arrays in and out ---- */

static af_err handle_refuse(const char *name, af_array handle)
{
    if (!handle)
        return error_set(AF_ERR_ARG, "%s: the array is NULL", name);
    return error_set(AF_ERR_INVALID_ARRAY, "%s: the array has been released, or is not one", name);
}

static void frame_fail_handle(frame *f, af_array handle)
{
    if (!f->code)
        f->code = handle_refuse(f->name, handle);
}

af_err record_read(const char *name, af_array handle, array_record *record)
{
    handle_record found;
    if (!handle_read(handle, HANDLE_ARRAY, &found))
        return handle_refuse(name, handle);
    *record = found.array;
    return AF_SUCCESS;
}

void record_release(const array_record *record)
{
    if (record->memory)
        memory_let_go(record);
    if (record->keeps_base)
        lz_drop_at(NULL, record->base);
    if (record->storage) {
        lz_drop_at(NULL, record->rows);
        lz_drop_at(NULL, record->columns);
    }
    subarray_release(record->view);
    lz_drop_at(NULL, record->value);
}

array_record array_in_any(frame *f, af_array handle)
{
    handle_record *found = f->code ? NULL : handle_lock(handle, HANDLE_ARRAY);
    array_record record = {.dims = {{1, 1, 1, 1}}};
    if (!found) {
        frame_fail_handle(f, handle);
        return record;
    }
    /* Under the lock, so that another thread cannot release or replace the value in between. */
    int device = found->array.device;
    if (device == f->device) {
        record = found->array;
        record.view = NULL;
        record.value = lz_ref(record.value);
        if (record.keeps_base)
            record.base = lz_ref(record.base);
        if (record.storage) {
            record.rows = lz_ref(record.rows);
            record.columns = lz_ref(record.columns);
        }
    }
    handles_unlock();
    if (device != f->device)
        frame_fail(f, AF_ERR_DEVICE, "the array is on device %d, and device %d is active", device,
                   f->device);
    if (record.dtype == LZ_INT8 && f->int8_name == LZ_NO_DTYPE)
        f->int8_name = record_type(&record);
    if (record.memory)
        record.value =
            memory_snapshot(f, record.memory, record.dtype, dimensions_shape(record.dims));
    return record;
}

array_record array_in_record(frame *f, af_array handle)
{
    array_record record = array_in_any(f, handle);
    if (record.storage && !check_dense(f, &record))
        record = (array_record){.dims = {{1, 1, 1, 1}}};
    return record;
}

lz_array array_in(frame *f, af_array handle)
{
    return array_in_record(f, handle).value;
}

array_record array_in_truths(frame *f, af_array handle)
{
    lz_dtype name = f->int8_name;
    array_record record = array_in_record(f, handle);
    if (!record.wide_b8)
        return record;
    f->int8_name = name;
    return (array_record){lz_astype(record.value, LZ_BOOL), record.dims, .dtype = LZ_BOOL};
}

lz_dtype type_widen(frame *f, lz_dtype dtype)
{
    if (dtype != LZ_BOOL)
        return dtype;
    f->int8_name = LZ_BOOL;
    return LZ_INT8;
}

lz_dtype type_known(const frame *f, lz_array x)
{
    lz_dtype dtype = lz_dtype_of(x);
    return dtype == LZ_INT8 && f->int8_name == LZ_BOOL ? LZ_BOOL : dtype;
}

lz_array array_empty(frame *f, lz_dtype dtype)
{
    return lz_zeros(f->cx, dtype, dimensions_shape(EMPTY_DIMENSIONS));
}

lz_array array_with_rank(frame *f, lz_array x, int rank)
{
    dimensions dims = dimensions_of(x);
    for (int dim = rank; dim < AF_MAX_DIMS; dim++)
        if (dims.n[dim] != 1)
            frame_fail(f, AF_ERR_SIZE, "the array, %s, has more than %d %s",
                       dimensions_spell(dims).text, rank, rank == 1 ? "dimension" : "dimensions");
    lz_shape shape = dimensions_shape(dims);
    return lz_reshape(x, lz_shape_of(rank, shape.extents + AF_MAX_DIMS - rank));
}

/* Fills in what a record has from its value. */
static bool record_make(frame *f, lz_array result, array_record *record)
{
    static atomic_uint_least64_t families;
    int rank = f->code ? -1 : lz_rank(result);
    if (!frame_check(f, rank < 0 ? lz_status_of(result) : LZ_OK) ||
        !frame_require(f, rank <= AF_MAX_DIMS, AF_ERR_INTERNAL, "the result has %d axes", rank))
        return false;
    record->dims = dimensions_of(result);
    record->dtype = lz_dtype_of(result);
    record->wide_b8 = type_known(f, result) != record->dtype;
    record->device = f->device;
    record->due |= !f->deferred;
    if (record->family == 0)
        record->family = atomic_fetch_add(&families, 1) + 1;
    if (rank < AF_MAX_DIMS)
        result = lz_reshape(result, dimensions_shape(record->dims));
    record->value = lz_hold(result);
    if (frame_check(f, lz_status_of(record->value)))
        return true;
    lz_drop(record->value);
    return false;
}

bool array_out_like(frame *f, af_array *out, lz_array result, const array_record *model)
{
    handle_record made = {.array = *model};
    if (!check_pointer(f, out, "the result") ||
        !frame_require(f, f->result_count < FRAME_MAX_RESULTS, AF_ERR_INTERNAL,
                       "too many results") ||
        !record_make(f, result, &made.array))
        return false;
    subarray_retain(model->view);
    if (model->storage) {
        made.array.dims = model->dims;
        made.array.rows = lz_hold(model->rows);
        made.array.columns = lz_hold(model->columns);
    }
    if (model->keeps_base)
        made.array.base = lz_hold(model->base);
    if (model->borrowed &&
        !frame_check_opencl(f, clRetainMemObject(model->memory), "retain the buffer")) {
        made.array.memory = NULL;
        record_release(&made.array);
        return false;
    }
    af_array handle = handle_create(HANDLE_ARRAY, &made);
    if (!handle) {
        record_release(&made.array);
        return frame_fail(f, AF_ERR_NO_MEM, "there is no room for another handle");
    }
    f->results[f->result_count].out = out;
    f->results[f->result_count++].handle = handle;
    return true;
}

bool array_out(frame *f, af_array *out, lz_array result)
{
    static const array_record plain;
    return array_out_like(f, out, result, &plain);
}

static bool value_replace(frame *f, af_array handle, lz_array result, bool stays_a_view)
{
    array_record fresh = {0};
    handle_record before;
    /* A b8 that is locked stays as wide as it is, and so in its memory. */
    if (f->int8_name == LZ_BOOL && handle_read(handle, HANDLE_ARRAY, &before) &&
        before.array.memory)
        result = lz_astype(result, before.array.dtype);
    if (!record_make(f, result, &fresh))
        return false;
    handle_record *found = handle_lock(handle, HANDLE_ARRAY);
    if (!found) {
        frame_fail_handle(f, handle);
        record_release(&fresh);
        return false;
    }
    array_record old = found->array;
    fresh.wide_b8 = fresh.dtype == LZ_INT8 && record_type(&old) == LZ_BOOL;
    /* Memory that the client knows of takes the new contents, if they fit it. */
    bool stays = old.memory && old.dtype == fresh.dtype &&
                 dimensions_elements(old.dims) == dimensions_elements(fresh.dims);
    if (stays_a_view && !old.memory)
        fresh.view = subarray_retain(old.view);
    if (stays)
        found->array.dims = fresh.dims;
    else
        found->array = fresh;
    handles_unlock();
    if (stays)
        frame_check(f, lz_opencl_eval_into(fresh.value, old.memory));
    record_release(stays ? &fresh : &old);
    return !f->code;
}

bool array_replace(frame *f, af_array handle, lz_array result)
{
    return value_replace(f, handle, result, false);
}

bool array_update(frame *f, af_array handle, lz_array result)
{
    return value_replace(f, handle, result, true);
}

void *array_to_host(frame *f, const array_record *record)
{
    size_t bytes = record_bytes(record);
    void *data = frame_check(f, lz_eval(record->value)) ? malloc(bytes + 1) : NULL;
    if (frame_require(f, data, AF_ERR_NO_MEM, "the host has no room for %zu bytes", bytes) &&
        frame_check(f, lz_read(record->value, data, bytes)))
        return data;
    free(data);
    return NULL;
}

bool number_out(frame *f, double *real, double *imaginary, lz_array result)
{
    double parts[2] = {0, 0};
    if (!check_pointer(f, real, "the result") ||
        !frame_check(f, lz_item_complex(result, &parts[0], &parts[1])))
        return false;
    *real = parts[0];
    if (imaginary)
        *imaginary = parts[1];
    return true;
}

/* ---- Checks of arguments ---- */

bool check_pointer(frame *f, const void *pointer, const char *what)
{
    return frame_require(f, pointer, AF_ERR_ARG, "the pointer to %s is NULL", what);
}

bool check_dim(frame *f, dim_t dim)
{
    return frame_require(f, dim >= 0 && dim < AF_MAX_DIMS, AF_ERR_ARG,
                         "the dimension is %lld, not 0, 1, 2 or 3", dim);
}

bool check_real(frame *f, lz_array x)
{
    return frame_require(f, !dtype_is_complex(lz_dtype_of(x)), AF_ERR_TYPE,
                         "it takes real arrays, not %s", type_name(lz_dtype_of(x)));
}

bool check_floating(frame *f, lz_array x)
{
    return frame_require(f, dtype_is_inexact(lz_dtype_of(x)), AF_ERR_TYPE,
                         "it takes floating-point arrays, not %s", type_name(lz_dtype_of(x)));
}

bool check_integer(frame *f, lz_array x, const char *what)
{
    return frame_require(f, !dtype_is_inexact(lz_dtype_of(x)), AF_ERR_TYPE,
                         "%s must be integers, not %s", what, type_name(lz_dtype_of(x)));
}

bool check_same_type(frame *f, lz_array a, lz_array b)
{
    return frame_require(f, type_known(f, a) == type_known(f, b), AF_ERR_DIFF_TYPE,
                         "the types %s and %s differ", type_name(type_known(f, a)),
                         type_name(type_known(f, b)));
}

bool check_same_dims(frame *f, lz_array a, lz_array b)
{
    dimensions first = dimensions_of(a), second = dimensions_of(b);
    return frame_require(f, dimensions_equal(first, second), AF_ERR_SIZE,
                         "the dimensions %s and %s differ", dimensions_spell(first).text,
                         dimensions_spell(second).text);
}

bool check_dense(frame *f, const array_record *record)
{
    return frame_require(f, record->storage == AF_STORAGE_DENSE, AF_ERR_ARG,
                         "the array is sparse; use af_sparse_to_dense");
}

bool check_least_rank(frame *f, lz_array x, int rank, af_err code)
{
    dimensions dims = dimensions_of(x);
    return frame_require(f, dimensions_rank(dims) == 0 || dimensions_rank(dims) >= rank, code,
                         "the array, %s, has fewer than %d dimensions", dimensions_spell(dims).text,
                         rank);
}

lz_dtype type_in(frame *f, af_dtype type)
{
    lz_dtype dtype = type_to_lazuli(type);
    if (dtype == LZ_NO_DTYPE)
        frame_fail(f, AF_ERR_TYPE, "%d is not a type", (int)type);
    if (dtype == LZ_INT8)
        f->int8_name = dtype;
    return dtype;
}

dimensions dimensions_in(frame *f, unsigned count, const dim_t *extents)
{
    dimensions dims = {{1, 1, 1, 1}};
    if (count == 0 || !check_pointer(f, extents, "the dimensions") ||
        !frame_require(f, count <= AF_MAX_DIMS, AF_ERR_ARG, "an array has 4 dimensions, not %u",
                       count))
        return EMPTY_DIMENSIONS;
    memcpy(dims.n, extents, count * sizeof *extents);
    double elements = 1;
    for (unsigned dim = 0; dim < count; dim++) {
        if (dims.n[dim] < 0)
            frame_fail(f, AF_ERR_SIZE, "%s has a negative extent", dimensions_spell(dims).text);
        elements *= (double)dims.n[dim];
    }
    if (elements > 0x1p56)
        frame_fail(f, AF_ERR_SIZE, "%s has more than 2^56 elements", dimensions_spell(dims).text);
    return f->code ? EMPTY_DIMENSIONS : dims;
}
