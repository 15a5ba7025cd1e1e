/* DLPack's layouts are fixed by its ABI and are spelt out here: distributions still ship a dlpack.h
 * without versioned tensors. */
#include "lazuli/dlpack.h"

#include "jit/files/host.h"
#include "jit/graph/graph.h"
#include "lazuli/devices.h"
#include "lazuli/opencl.h"

#include <inttypes.h>

enum {
    MAJOR_VERSION = 1,
    FLAG_READ_ONLY = 1,
    FLAG_COPIED = 2,
    DATA_ALIGNMENT = 256,
    /* The other devices whose memory the host can address. */
    CUDA_HOST = 3,
    ROCM_HOST = 11,
    CUDA_MANAGED = 13
};

static uint8_t type_code(lz_dtype dtype)
{
    static const uint8_t codes[] = {[KIND_SIGNED] = 0,
                                    [KIND_UNSIGNED] = 1,
                                    [KIND_FLOAT] = 2,
                                    [KIND_COMPLEX] = 5,
                                    [KIND_BOOL] = 6};
    return dtype == LZ_BFLOAT16 ? 4 : codes[dtype_kind_of(dtype)];
}

typedef struct plain_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t rank;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *extents, *strides;
    uint64_t byte_offset;
} plain_tensor;

typedef struct DLManagedTensor {
    plain_tensor tensor;
    void *manager;
    void (*deleter)(struct DLManagedTensor *self);
} legacy_tensor;

typedef struct DLManagedTensorVersioned {
    uint32_t major, minor;
    void *manager;
    void (*deleter)(struct DLManagedTensorVersioned *self);
    uint64_t flags;
    plain_tensor tensor;
} versioned_tensor;

/* ---- In ---- */

static void legacy_release(void *owner)
{
    legacy_tensor *managed = owner;
    managed->deleter(managed);
}

static void versioned_release(void *owner)
{
    versioned_tensor *managed = owner;
    managed->deleter(managed);
}

static lz_dtype tensor_dtype(const plain_tensor *tensor)
{
    for (lz_dtype dtype = LZ_BOOL; dtype_is_valid(dtype); dtype++)
        if (tensor->code == type_code(dtype) && tensor->bits == 8 * lz_dtype_size(dtype) &&
            tensor->lanes == 1)
            return dtype;
    return LZ_NO_DTYPE;
}

static void tensor_check(call *c, const plain_tensor *tensor)
{
    int device = tensor->device_type;
    size_t element = lz_dtype_size(tensor_dtype(tensor));
    if (device != LZ_DLPACK_HOST && device != LZ_DLPACK_OPENCL && device != CUDA_HOST &&
        device != ROCM_HOST && device != CUDA_MANAGED)
        call_fail(c, LZ_ERROR_UNSUPPORTED,
                  "the tensor is on a device of type %d, which OpenCL cannot reach; move it to the "
                  "host first",
                  device);
    else if (element == 0)
        call_fail(c, LZ_ERROR_TYPE, "Lazuli has no type with code %d, %d bits and %d lanes",
                  tensor->code, tensor->bits, tensor->lanes);
    else if (tensor->rank > 0 && !tensor->extents)
        call_fail(c, LZ_ERROR_ARGUMENT, "the tensor's shape is NULL");
    else if (device == LZ_DLPACK_OPENCL &&
             (tensor->byte_offset % element != 0 || tensor->byte_offset > INT64_MAX))
        call_fail(c, LZ_ERROR_ARGUMENT, "the byte offset %" PRIu64 " is not that of an element",
                  tensor->byte_offset);
}

/* Ends the call, and releases the owner sooner or later. */
static lz_array tensor_import(call *c, const plain_tensor *tensor, lz_release_function *release,
                              void *owner)
{
    if (tensor)
        tensor_check(c, tensor);
    if (!tensor || c->failure) {
        lz_array failed = call_finish(c, call_fail(c, LZ_ERROR_ARGUMENT, "the tensor is NULL"));
        if (release)
            release(owner);
        return failed;
    }
    lz_context *context = token_context(c->graph->token);
    call_finish_status(c);
    lz_dtype dtype = tensor_dtype(tensor);
    lz_shape shape = lz_shape_of(tensor->rank, tensor->extents);
    if (tensor->device_type == LZ_DLPACK_OPENCL)
        return lz_opencl_wrap_at(c->site, context, dtype, shape, tensor->strides,
                                 (int64_t)(tensor->byte_offset / lz_dtype_size(dtype)),
                                 tensor->data, release, owner);
    const char *first = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
    return lz_wrap_at(c->site, context, dtype, shape, tensor->strides, first, LZ_NO_DTYPE, release,
                      owner);
}

lz_array lz_from_dlpack_at(lz_site site, lz_context *context, versioned_tensor *tensor)
{
    call c;
    call_begin(&c, site, "from_dlpack", context);
    /* Of another major version, only the deleter is known to be in its place. */
    bool known = tensor && tensor->major == MAJOR_VERSION;
    if (tensor && !known)
        call_fail(&c, LZ_ERROR_UNSUPPORTED,
                  "the tensor is of DLPack %" PRIu32 ".%" PRIu32 ", and Lazuli reads version %d",
                  tensor->major, tensor->minor, MAJOR_VERSION);
    return tensor_import(&c, known ? &tensor->tensor : NULL,
                         tensor && tensor->deleter ? versioned_release : NULL, tensor);
}

lz_array lz_from_dlpack_legacy_at(lz_site site, lz_context *context, legacy_tensor *tensor)
{
    call c;
    call_begin(&c, site, "from_dlpack", context);
    return tensor_import(&c, tensor ? &tensor->tensor : NULL,
                         tensor && tensor->deleter ? legacy_release : NULL, tensor);
}

/* ---- Out ---- */

/* One tensor in both forms, of which the caller gets one. */
typedef struct parcel {
    versioned_tensor versioned;
    legacy_tensor legacy;
    int64_t extents[LZ_MAX_RANK], strides[LZ_MAX_RANK];
    void *host;
    lz_array kept; /* whose buffer it is */
} parcel;

/* The context may have been closed, which is no error here. */
static void parcel_free(parcel *sent)
{
    graph *g = graph_lock(sent->kept.context_);
    if (g && handle_find(g, sent->kept))
        handle_release(g, sent->kept.slot_);
    if (g)
        graph_unlock(g);
    free(sent->host);
    free(sent);
}

static void versioned_delete(versioned_tensor *self)
{
    if (self)
        parcel_free(self->manager);
}

static void legacy_delete(legacy_tensor *self)
{
    if (self)
        parcel_free(self->manager);
}

/* All but the data. Returns its size. */
static uint64_t parcel_describe(parcel *made, const node *source, lz_dlpack_place place)
{
    int64_t stride = 1;
    for (int axis = source->shape.rank - 1; axis >= 0; axis--) {
        made->extents[axis] = source->shape.extents[axis];
        made->strides[axis] = stride;
        stride *= made->extents[axis];
    }
    size_t element = lz_dtype_size(source->dtype);
    made->versioned =
        (versioned_tensor){.major = MAJOR_VERSION,
                           .manager = made,
                           .deleter = versioned_delete,
                           .flags = place == LZ_DLPACK_HOST ? FLAG_COPIED : FLAG_READ_ONLY,
                           .tensor = {.device_type = (int32_t)place,
                                      .rank = source->shape.rank,
                                      .code = type_code(source->dtype),
                                      .bits = (uint8_t)(8 * element),
                                      .lanes = 1,
                                      .extents = made->extents,
                                      .strides = made->strides}};
    return (uint64_t)stride * element;
}

static lz_status parcel_fill_opencl(parcel *made, lz_site site, lz_array array, bool writable)
{
    cl_mem memory = NULL;
    lz_context *context = token_context(array.context_);
    made->kept = lz_keep_at(site, array);
    lz_status status = writable ? lz_opencl_buffer_to_write_at(site, made->kept, &memory)
                                : lz_opencl_buffer_at(site, made->kept, &memory);
    made->versioned.tensor.data = memory;
    made->versioned.tensor.device_id = lz_device_index(context);
    return status == LZ_OK ? lz_sync_at(site, context) : status;
}

static parcel *parcel_create(lz_site site, lz_array array, lz_dlpack_place place, bool legacy)
{
    call c;
    const node *source = call_begin_on(&c, site, "to_dlpack", array);
    if (place != LZ_DLPACK_HOST && place != LZ_DLPACK_OPENCL)
        call_fail(&c, LZ_ERROR_ARGUMENT, "%d is not a place for a tensor", (int)place);
    parcel *made = source && !c.failure ? calloc(1, sizeof *made) : NULL;
    if (!made) {
        call_fail_with(&c, error_out_of_memory());
        call_finish_status(&c);
        return NULL;
    }
    uint64_t bytes = parcel_describe(made, source, place);
    if (place == LZ_DLPACK_HOST)
        made->versioned.tensor.data = made->host = host_allocate(&c, bytes, DATA_ALIGNMENT);
    lz_status status = call_finish_status(&c);
    if (status == LZ_OK)
        status = made->host ? lz_eval_into_at(site, array, made->host, bytes, LZ_NO_DTYPE)
                            : parcel_fill_opencl(made, site, array, legacy);
    made->legacy = (legacy_tensor){made->versioned.tensor, made, legacy_delete};
    if (status == LZ_OK)
        return made;
    parcel_free(made);
    return NULL;
}

versioned_tensor *lz_to_dlpack_at(lz_site site, lz_array array, lz_dlpack_place place)
{
    parcel *made = parcel_create(site, array, place, false);
    return made ? &made->versioned : NULL;
}

legacy_tensor *lz_to_dlpack_legacy_at(lz_site site, lz_array array, lz_dlpack_place place)
{
    parcel *made = parcel_create(site, array, place, true);
    return made ? &made->legacy : NULL;
}
