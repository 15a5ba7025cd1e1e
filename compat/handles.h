/* The table behind af_array and the other handles. A handle is a slot and its generation,
 * so a released or invented one is found out, and records are copied in and out under a lock. */
#ifndef COMPAT_HANDLES_H
#define COMPAT_HANDLES_H

#include "compat/types.h"

typedef enum handle_kind {
    HANDLE_FREE,
    HANDLE_ARRAY,
    HANDLE_ENGINE,
    HANDLE_EVENT,
    HANDLE_IMAGE,
    HANDLE_FEATURES,
    HANDLE_WINDOW
} handle_kind;

typedef struct array_record {
    lz_array value; /* in no scope */
    dimensions dims;
    lz_dtype dtype;
    bool wide_b8; /* the value is int8, and the client knows it as b8: see frame.h */
    int device;
    bool due;     /* ArrayFire would have computed it by now, so af_sync does */
    bool uniform; /* every element is `number` */
    lz_operand number;
    uint64_t family; /* the same in the handles that af_retain_array makes of it */
    /* A cl_mem with the contents, which the client may write at any time, or NULL: see memory.h.
     * `value` then only keeps it alive. */
    void *memory;
    void *shown; /* a cl_mem of Lazuli's that the client has seen, and may no longer write */
    bool locked;
    bool borrowed; /* `memory` came from the client, and this record has a reference to it */
    bool keeps_base;
    lz_array base; /* the allocation that `memory` is, or the data of a strided array */
    bool strided;  /* from af_create_strided_array: the elements lie in `base` as follows */
    dim_t offset;
    dimensions strides;
    struct subarray *view;  /* what it was taken from, or NULL: see subarrays.h */
    af_storage storage;     /* unless it is AF_STORAGE_DENSE, see toolbox/sparse.h */
    lz_array rows, columns; /* a sparse array's indices, in no scope */
} array_record;

/* The type that the client knows. */
static inline lz_dtype record_type(const array_record *record)
{
    return record->wide_b8 ? LZ_BOOL : record->dtype;
}

static inline size_t record_bytes(const array_record *record)
{
    return (size_t)dimensions_elements(record->dims) * lz_dtype_size(record->dtype);
}

typedef struct engine_record {
    af_random_engine_type type;
    struct random_stream *stream; /* shared with the handles that were retained from it */
} engine_record;

/* The bytes of an image file. */
typedef struct image_record {
    char *bytes;
    size_t count;
} image_record;

enum {
    FEATURE_FIELDS = 5
};

typedef struct features_record {
    dim_t count;
    int device;
    lz_array fields[FEATURE_FIELDS]; /* in no scope */
    af_array lent[FEATURE_FIELDS];   /* what the getters gave, or NULL */
} features_record;

typedef struct window_record {
    struct lz_figure *figure;
    struct lz_window *screen; /* NULL with AF_DISABLE_GRAPHICS */
} window_record;

typedef union handle_record {
    array_record array;
    engine_record engine;
    image_record image;
    features_record features;
    window_record window;
    void *event; /* a cl_event, or NULL before the first mark */
} handle_record;

/* NULL when memory runs out. */
void *handle_create(handle_kind kind, const handle_record *record);

/* These return false if the handle is not a live one of that kind. */
bool handle_read(const void *handle, handle_kind kind, handle_record *record);
bool handle_destroy(const void *handle, handle_kind kind, handle_record *last);

/* A record to change, with the table locked until handles_unlock; or NULL, with it unlocked. */
handle_record *handle_lock(const void *handle, handle_kind kind);
void handles_lock(void);
void handles_unlock(void);

/* Calls `visit` on each array, with the table locked. */
void handles_visit_arrays(void (*visit)(array_record *record, void *state), void *state);

#endif
