/* Memory: moving data to and from the device quickly, and not moving it at all. */
#ifndef LAZULI_MEMORY_H
#define LAZULI_MEMORY_H

#include "array.h"

LZ_BEGIN_DECLARATIONS_

/* ---- Refilling an array ---- */

/* Gives the handle new contents of the same type and shape, and is done with the caller's memory
 * when it returns. Only this handle, with its plain C copies, changes: every other array keeps its
 * value, even a pending one made from this. The array's buffer is reused if nothing else needs it,
 * so a steady loop allocates nothing. `bytes` and `pointee` are as for lz_read. */
LZ_API lz_status lz_write_at(lz_site site, lz_array array, const void *data, size_t bytes,
                             lz_dtype pointee);
#define lz_write(array, data, bytes) lz_write_at(LZ_HERE, array, data, bytes, LZ_POINTEE_(data))

/* ---- Reading without waiting ----
 *
 *     lz_token token;
 *     lz_read_async(y, result, sizeof result, &token);
 *     while (!lz_poll(token))
 *         do_something_else();
 *     if (lz_wait(token) != LZ_OK)
 *         fprintf(stderr, "%s\n", lz_last_error());
 */

/* Names one read. Any thread may use it, any number of times, and it needs no release. */
typedef struct lz_token {
    uint64_t context_;
    uint64_t serial_;
} lz_token;

/* As lz_read, but only queues the work. Leave `data` alone until the token is finished, or the
 * context is closed; the array itself may go at once. A GPU's driver may wait all the same unless
 * `data` is pinned. One element of an evaluated array is read in place, with no kernel, and stays
 * pending. On failure the token is zeroed. */
LZ_API lz_status lz_read_async_at(lz_site site, lz_array array, void *data, size_t bytes,
                                  lz_dtype pointee, lz_token *token);
#define lz_read_async(array, data, bytes, token) \
    lz_read_async_at(LZ_HERE, array, data, bytes, LZ_POINTEE_(data), token)

/* Whether the read has finished, well or badly, so that lz_wait has nothing to wait for. */
LZ_API bool lz_poll(lz_token token);

/* Waits for the read, but not for later work, and gives its status: a fault that a kernel found,
 * such as a bad index, is reported here. */
LZ_API lz_status lz_wait_at(lz_site site, lz_token token);
#define lz_wait(token) lz_wait_at(LZ_HERE, token)

/* ---- Between contexts ---- */

/* The array's value as an array of another context, on any device, in the innermost scope there.
 * It evaluates the array and waits for the copy. Within one context it is lz_ref. No derivative
 * passes between contexts: one whose way may lead through the copy is refused. */
LZ_API lz_array lz_copy_to_at(lz_site site, lz_context *destination, lz_array array);
#define lz_copy_to(destination, array) lz_copy_to_at(LZ_HERE, destination, array)

/* ---- The pool ---- */

/* Gives the device back the buffers that no array needs, which are otherwise kept for reuse. The
 * counters LZ_POOLED_BYTES and LZ_POOLED_BUFFERS measure them. */
LZ_API lz_status lz_trim_at(lz_site site, lz_context *context);
#define lz_trim(context) lz_trim_at(LZ_HERE, context)

/* ---- Pinned memory ----
 *
 * A GPU reaches pinned memory directly, so lz_from_host and lz_read are several times faster on any
 * part of it. To the host it is ordinary memory. Pinning is slow: allocate once, and reuse. */

/* Uninitialised memory that lasts until lz_pinned_free or lz_close. NULL on failure: see
 * lz_last_error. */
LZ_API void *lz_pinned_alloc_at(lz_site site, lz_context *context, size_t bytes);
#define lz_pinned_alloc(context, bytes) lz_pinned_alloc_at(LZ_HERE, context, bytes)

/* NULL is ignored. Any other pointer that is not a live allocation of this context is an error,
 * and so is one that an array still wraps. */
LZ_API lz_status lz_pinned_free_at(lz_site site, lz_context *context, void *data);
#define lz_pinned_free(context, data) lz_pinned_free_at(LZ_HERE, context, data)

/* ---- The caller's memory ----
 *
 *     lz_array x = lz_wrap(cx, LZ_FLOAT32, LZ_SHAPE(n), samples, free, samples);
 *     lz_eval_into(lz_sqrt(x), roots, n * sizeof(float));
 *
 * This gives the same results on every device, and copies nothing on one that shares memory. */

/* Whether kernels can work on the caller's memory, as on a CPU device. */
LZ_API bool lz_device_shares_memory(lz_context *context);

typedef void lz_release_function(void *owner);

/* An array over the caller's memory, which Lazuli never writes, and which must stay unchanged until
 * it is released. Element [i, j, ...] is data[i * strides[0] + j * strides[1] + ...]: strides count
 * elements, and may be negative or zero. NULL strides mean row-major. `pointee` is as for
 * lz_from_host.
 *
 * If `release` is NULL, the memory is released with the handle that this returns: by lz_leave,
 * lz_drop or lz_write. Arrays that still need it then get a copy.
 *
 * Otherwise release(owner) is called exactly once, even if this fails. The call that lets go of the
 * last array that needs the memory waits for the device, and calls it before returning. It may use
 * Lazuli, but not close the context.
 *
 * If the device does not share memory, or `data` is not a multiple of the element's size, this
 * copies everything from the lowest element to the highest, and releases the memory at once. */
LZ_API lz_array lz_wrap_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape,
                           const int64_t *strides, const void *data, lz_dtype pointee,
                           lz_release_function *release, void *owner);
#define lz_wrap(context, dtype, shape, data, release, owner) \
    lz_wrap_at(LZ_HERE, context, dtype, shape, NULL, data, LZ_POINTEE_(data), release, owner)
#define lz_wrap_strided(context, dtype, shape, strides, data, release, owner) \
    lz_wrap_at(LZ_HERE, context, dtype, shape, strides, data, LZ_POINTEE_(data), release, owner)

/* The alignment, in bytes, that lets lz_eval_into do without a copy. */
#define LZ_HOST_ALIGNMENT 128

/* As lz_read, but where the device shares memory and `data` is aligned, the last kernel writes
 * straight into it. On every device a pending array may stay so, and another use then computes it
 * again. Arrays that wrap `data` keep their values. After an error the contents of `data` are
 * unspecified. */
LZ_API lz_status lz_eval_into_at(lz_site site, lz_array array, void *data, size_t bytes,
                                 lz_dtype pointee);
#define lz_eval_into(array, data, bytes) \
    lz_eval_into_at(LZ_HERE, array, data, bytes, LZ_POINTEE_(data))

LZ_END_DECLARATIONS_

#endif
