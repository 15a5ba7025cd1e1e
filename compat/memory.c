#include "compat/memory.h"

#include "compat/devices.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

lz_array memory_snapshot(frame *f, cl_mem memory, lz_dtype dtype, lz_shape shape)
{
    lz_array wrapped = lz_opencl_wrap(f->cx, dtype, shape, memory, NULL, NULL);
    /* A second handle makes sure of a copy, since the first can still see the buffer. */
    lz_array copy = lz_ref(wrapped);
    cl_mem unused = NULL;
    frame_check(f, lz_opencl_buffer_to_write(copy, &unused));
    return copy;
}

/* ---- What the client has to free ---- */

typedef struct allocation {
    void *pointer;
    lz_context *pinned_by; /* or NULL, for a cl_mem */
    lz_array keeper;       /* the array whose buffer that is */
    struct allocation *next;
} allocation;

static allocation *allocations;
static pthread_mutex_t allocations_lock = PTHREAD_MUTEX_INITIALIZER;

static bool allocation_add(allocation made)
{
    allocation *entry = malloc(sizeof *entry);
    pthread_mutex_lock(&allocations_lock);
    if (entry) {
        *entry = made;
        entry->next = allocations;
        allocations = entry;
    }
    pthread_mutex_unlock(&allocations_lock);
    return entry != NULL;
}

/* The entry, or one whose pointer is NULL. */
static allocation allocation_find(const void *pointer, bool pinned, bool remove)
{
    pthread_mutex_lock(&allocations_lock);
    allocation **link = &allocations;
    while (*link && ((*link)->pointer != pointer || ((*link)->pinned_by != NULL) != pinned))
        link = &(*link)->next;
    allocation found = *link ? **link : (allocation){0};
    if (*link && remove) {
        free(*link);
        *link = found.next;
    }
    pthread_mutex_unlock(&allocations_lock);
    return found;
}

void memory_let_go(const array_record *record)
{
    if (record->borrowed)
        clReleaseMemObject(record->memory);
    else if (record->locked)
        allocation_add((allocation){record->memory, NULL, lz_hold_at(NULL, record->value), NULL});
}

static bool allocation_begin(frame *f, const char *name, void **out, dim_t bytes)
{
    frame_begin(f, name);
    device_expose(f);
    if (!check_pointer(f, out, "the result") ||
        !frame_require(f, bytes >= 0, AF_ERR_ARG, "the size is %lld", bytes))
        return false;
    *out = NULL;
    return bytes > 0;
}

static af_err device_allocate(const char *name, void **out, dim_t bytes)
{
    frame f;
    if (!allocation_begin(&f, name, out, bytes) ||
        !frame_require(&f, bytes <= 1LL << 56, AF_ERR_NO_MEM, "no device has %lld bytes", bytes))
        return frame_finish(&f);
    lz_array zeros = lz_zeros(f.cx, LZ_UINT8, LZ_SHAPE(bytes)), keeper = lz_hold(zeros);
    lz_drop(zeros);
    cl_mem memory = NULL;
    if (frame_check(&f, lz_opencl_buffer_to_write(keeper, &memory)) &&
        frame_require(&f, allocation_add((allocation){memory, NULL, keeper, NULL}), AF_ERR_NO_MEM,
                      "out of memory"))
        *out = memory;
    else
        lz_drop(keeper);
    return frame_finish(&f);
}

static af_err device_free(const char *name, void *memory)
{
    allocation found = allocation_find(memory, false, true);
    if (found.pointer)
        lz_drop_at(name, found.keeper);
    else if (memory)
        return error_set(AF_ERR_ARG, "%s: the pointer is not a live allocation of a device", name);
    return AF_SUCCESS;
}

af_err af_alloc_device(void **ptr, dim_t bytes)
{
    return device_allocate(__func__, ptr, bytes);
}

af_err af_alloc_device_v2(void **ptr, dim_t bytes)
{
    return device_allocate(__func__, ptr, bytes);
}

af_err af_free_device(void *ptr)
{
    return device_free(__func__, ptr);
}

af_err af_free_device_v2(void *ptr)
{
    return device_free(__func__, ptr);
}

af_err af_alloc_pinned(void **ptr, dim_t bytes)
{
    frame f;
    if (!allocation_begin(&f, __func__, ptr, bytes))
        return frame_finish(&f);
    void *data = lz_pinned_alloc(f.cx, (size_t)bytes);
    if (frame_check(&f, data ? LZ_OK : lz_last_status()) &&
        frame_require(&f, allocation_add((allocation){.pointer = data, .pinned_by = f.cx}),
                      AF_ERR_NO_MEM, "out of memory"))
        *ptr = data;
    else
        lz_pinned_free(f.cx, data);
    return frame_finish(&f);
}

af_err af_free_pinned(void *ptr)
{
    allocation found = allocation_find(ptr, true, true);
    if (found.pointer)
        lz_pinned_free_at(__func__, found.pinned_by, ptr);
    else if (ptr)
        return error_set(AF_ERR_ARG, "%s: the pointer is not live pinned memory", __func__);
    return AF_SUCCESS;
}

af_err af_alloc_host(void **ptr, dim_t bytes)
{
    if (bytes < 0)
        return error_set(AF_ERR_ARG, "%s: the size is %lld", __func__, bytes);
    af_err code = answer_give(ptr, malloc(bytes > 0 ? (size_t)bytes : 1));
    return code || *ptr ? code
                        : error_set(AF_ERR_NO_MEM, "%s: no room for %lld bytes", __func__, bytes);
}

af_err af_free_host(void *ptr)
{
    free(ptr);
    return AF_SUCCESS;
}

/* ---- The client's buffers as arrays ---- */

typedef struct memory_search {
    const void *memory;
    bool found;
} memory_search;

static void owner_search(array_record *record, void *state)
{
    memory_search *search = state;
    search->found |=
        record->shown == search->memory || (record->memory == search->memory && record->locked);
}

/* The array takes over the client's reference to a buffer of the client's own making. One from
 * af_alloc_device stays the client's to free, and one of another array is copied. */
af_err af_device_array(af_array *arr, void *data, unsigned ndims, const dim_t *dims, af_dtype type)
{
    frame f;
    frame_begin_deferred(&f, __func__);
    lz_dtype dtype = type_in(&f, type);
    lz_shape shape = dimensions_shape(dimensions_in(&f, ndims, dims));
    if (!check_pointer(&f, data, "the buffer"))
        return frame_finish(&f);
    memory_search search = {data, false};
    handles_visit_arrays(owner_search, &search);
    if (search.found)
        return frame_return(&f, arr, memory_snapshot(&f, data, dtype, shape));
    allocation own = allocation_find(data, false, false);
    lz_array keeper = lz_zeros(f.cx, dtype, shape);
    array_record model = {
        .memory = data, .borrowed = true, .base = own.keeper, .keeps_base = own.pointer != NULL};
    if (frame_check(&f, lz_status_of(lz_opencl_wrap(f.cx, dtype, shape, data, NULL, NULL))))
        array_out_like(&f, arr, keeper, &model);
    if (frame_finish(&f) == AF_SUCCESS && !own.pointer)
        clReleaseMemObject(data);
    return f.code;
}

static bool bytes_are_truths(const unsigned char *bytes, lz_shape shape)
{
    size_t count = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        count *= (size_t)shape.extents[axis];
    unsigned char bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= bytes[i];
    return bits <= 1;
}

lz_array memory_copy_in(frame *f, const void *data, af_source source, lz_dtype dtype,
                        lz_shape shape)
{
    if (!frame_require(f, source == afHost || source == afDevice, AF_ERR_ARG,
                       "the source is %d, not afHost or afDevice", (int)source))
        return (lz_array){0};
    if (source == afDevice)
        return memory_snapshot(f, (cl_mem)data, dtype, shape);
    if (dtype == LZ_BOOL && data && !bytes_are_truths(data, shape))
        dtype = type_widen(f, dtype);
    return lz_from_host(f->cx, dtype, shape, data);
}

/* ---- Locks ---- */

static void array_note_shown(af_array handle, void *memory)
{
    handle_record *found = handle_lock(handle, HANDLE_ARRAY);
    if (found) {
        found->array.shown = memory;
        handles_unlock();
    }
}

static af_err array_lock(const char *name, af_array handle, void **out)
{
    frame f;
    frame_begin_at(&f, name, handle);
    array_record a = {0};
    if (check_pointer(&f, out, "the result"))
        f.code = record_read(name, handle, &a);
    cl_mem memory = a.memory;
    if (!check_dense(&f, &a) ||
        (!memory && !frame_check(&f, lz_opencl_buffer_to_write(a.value, &memory))))
        return frame_finish(&f);
    handle_record *found = handle_lock(handle, HANDLE_ARRAY);
    if (found) {
        found->array.memory = *out = memory;
        found->array.shown = NULL;
        found->array.locked = true;
        found->array.uniform = found->array.strided = false;
        found->array.offset = 0;
        handles_unlock();
    }
    return frame_finish(&f);
}

static af_err array_unlock(const char *name, af_array handle)
{
    frame f;
    frame_begin_at(&f, name, handle);
    handle_record *found = handle_lock(handle, HANDLE_ARRAY);
    if (!found) {
        (void)array_in(&f, handle);
        return frame_finish(&f);
    }
    array_record *a = &found->array;
    void *returned = a->borrowed ? NULL : a->memory;
    /* A call that worked in place may have changed the dimensions meanwhile. */
    lz_array value = lz_reshape(a->value, dimensions_shape(a->dims));
    a->locked = false;
    if (returned)
        a->memory = NULL;
    handles_unlock();
    f.deferred = true;
    if (returned && array_replace(&f, handle, value))
        array_note_shown(handle, returned);
    return frame_finish(&f);
}

af_err af_get_device_ptr(void **ptr, af_array arr)
{
    return array_lock(__func__, arr, ptr);
}

af_err af_lock_array(af_array arr)
{
    return array_lock(__func__, arr, &(void *){NULL});
}

af_err af_lock_device_ptr(af_array arr)
{
    return array_lock(__func__, arr, &(void *){NULL});
}

af_err af_unlock_array(af_array arr)
{
    return array_unlock(__func__, arr);
}

af_err af_unlock_device_ptr(af_array arr)
{
    return array_unlock(__func__, arr);
}

/* To read: other arrays may share it. */
af_err af_get_raw_ptr(void **ptr, af_array arr)
{
    frame f;
    frame_begin_at(&f, __func__, arr);
    array_record a = {0};
    if (check_pointer(&f, ptr, "the result"))
        f.code = record_read(__func__, arr, &a);
    cl_mem memory = a.memory;
    if (check_dense(&f, &a) &&
        (memory || frame_check(&f, lz_opencl_buffer(a.strided ? a.base : a.value, &memory)))) {
        *ptr = memory;
        array_note_shown(arr, memory);
    }
    return frame_finish(&f);
}

/* ---- Accounts ---- */

af_err af_device_mem_info(size_t *alloc_bytes, size_t *alloc_buffers, size_t *lock_bytes,
                          size_t *lock_buffers)
{
    frame f;
    frame_begin(&f, __func__);
    size_t *results[] = {alloc_bytes, alloc_buffers, lock_bytes, lock_buffers};
    bool counted = device_start_due(&f);
    for (int i = 0; i < 4 && counted; i++)
        if (results[i])
            *results[i] = lz_counter_value(f.cx, i % 2 ? LZ_DEVICE_BUFFERS : LZ_DEVICE_BYTES);
    return frame_finish(&f);
}

af_err af_print_mem_info(const char *msg, int device_id)
{
    frame f;
    frame_begin_on(&f, __func__, device_id);
    if (!device_start_due(&f))
        return frame_finish(&f);
    printf("%s%sDevice %d: arrays hold %llu bytes in %llu buffers; %llu bytes in %llu buffers are "
           "kept for reuse\n",
           msg ? msg : "", msg ? "\n" : "", f.device,
           (uintl)lz_counter_value(f.cx, LZ_DEVICE_BYTES),
           (uintl)lz_counter_value(f.cx, LZ_DEVICE_BUFFERS),
           (uintl)lz_counter_value(f.cx, LZ_POOLED_BYTES),
           (uintl)lz_counter_value(f.cx, LZ_POOLED_BUFFERS));
    fflush(stdout);
    return frame_finish(&f);
}

af_err af_device_gc(void)
{
    frame f;
    if (frame_begin(&f, __func__))
        frame_check(&f, lz_trim(f.cx));
    return frame_finish(&f);
}

/* Only remembered: Lazuli's pool has size classes of its own. */
static atomic_size_t step_size = 1024;

af_err af_set_mem_step_size(size_t step_bytes)
{
    atomic_store(&step_size, step_bytes);
    return AF_SUCCESS;
}

af_err af_get_mem_step_size(size_t *step_bytes)
{
    return answer_give(step_bytes, atomic_load(&step_size));
}
