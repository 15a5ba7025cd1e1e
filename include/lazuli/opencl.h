/* Lazuli beside your own OpenCL code. lazuli.h does not include this header, the only one with
 * OpenCL's types.
 *
 *     lz_context *cx = lz_opencl_open(NULL, NULL, NULL, queue);
 *     lz_scope scope = lz_enter(cx);
 *     clEnqueueNDRangeKernel(queue, simulate, ...);           // fills `field`
 *     lz_array x = lz_opencl_wrap(cx, LZ_FLOAT32, LZ_SHAPE(n), field, NULL, NULL);
 *     lz_opencl_eval_into(lz_sqrt(x), roots);
 *     clEnqueueNDRangeKernel(queue, draw, ...);               // reads `roots`
 *     lz_leave(scope);
 *
 * A context puts all its work on one queue, which runs in order. Commands of yours on that queue
 * need nothing more; order those on other queues by events. */
#ifndef LAZULI_OPENCL_H
#define LAZULI_OPENCL_H

#include "context.h"
#include "memory.h"

/* OpenCL's own default, which it announces at every compilation unless it is spelt out. */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>

LZ_BEGIN_DECLARATIONS_

/* ---- Contexts ---- */

/* As lz_open, but on objects of yours, which are retained until lz_close; the option `device` is
 * ignored. What can be worked out may be NULL: a queue, which must run in order, implies the other
 * two; a context implies its first device; and a missing context or queue is created. */
LZ_API lz_context *lz_opencl_open(const lz_options *options, cl_context context,
                                  cl_device_id device, cl_command_queue queue);

/* What any context runs on, valid until lz_close unless you retain it. NULL on failure: see
 * lz_last_error. */
LZ_API cl_context lz_opencl_context(lz_context *context);
LZ_API cl_device_id lz_opencl_device(lz_context *context);
LZ_API cl_command_queue lz_opencl_queue(lz_context *context);

/* ---- Your buffers ---- */

/* An array over a buffer of the same cl_context, which is retained, and never written by Lazuli.
 * Element [0, 0, ...] is `offset` elements into it, and the strides are as for lz_wrap_strided.
 *
 * Evaluation is lazy, so queue no write to the buffer until it is released, as for lz_wrap: with
 * the handle that this returns if `release` is NULL, and otherwise by release(owner).
 *
 * Kernels shaped for a GPU load whole vectors. If the buffer ends less than LZ_OPENCL_PADDING bytes
 * after the last element, they may get a copy, made on the device. */
LZ_API lz_array lz_opencl_wrap_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape,
                                  const int64_t *strides, int64_t offset, cl_mem memory,
                                  lz_release_function *release, void *owner);
#define lz_opencl_wrap(context, dtype, shape, memory, release, owner) \
    lz_opencl_wrap_at(LZ_HERE, context, dtype, shape, NULL, 0, memory, release, owner)
#define lz_opencl_wrap_strided(context, dtype, shape, strides, offset, memory, release, owner) \
    lz_opencl_wrap_at(LZ_HERE, context, dtype, shape, strides, offset, memory, release, owner)

#define LZ_OPENCL_PADDING 64

/* Queues the work that leaves the array, in row-major order, at the start of your buffer. As with
 * lz_eval_into, the last kernel writes straight into it where it can, and the array then stays
 * pending. */
LZ_API lz_status lz_opencl_eval_into_at(lz_site site, lz_array array, cl_mem memory);
#define lz_opencl_eval_into(array, memory) lz_opencl_eval_into_at(LZ_HERE, array, memory)

/* ---- Lazuli's buffers ----
 *
 * These evaluate the array and give the buffer that starts with its elements, in row-major order;
 * it may be longer. It is yours to use while that handle lives and is not written. Retaining it
 * does not extend that, because Lazuli reuses its buffers. An array without elements has none, and
 * gives NULL with LZ_OK.
 *
 * They wait for the device only if a kernel may have found a fault, such as a bad index. */

/* To read. Other arrays may share it. */
LZ_API lz_status lz_opencl_buffer_at(lz_site site, lz_array array, cl_mem *memory);
#define lz_opencl_buffer(array, memory) lz_opencl_buffer_at(LZ_HERE, array, memory)

/* To change, as lz_write does: only this handle sees what you write. If any other array, pending
 * or not, needs the present value, the handle gets a copy first. Queue your writes before you use
 * the array again, and ask anew before any later ones. */
LZ_API lz_status lz_opencl_buffer_to_write_at(lz_site site, lz_array array, cl_mem *memory);
#define lz_opencl_buffer_to_write(array, memory) \
    lz_opencl_buffer_to_write_at(LZ_HERE, array, memory)

/* ---- Events ---- */

/* An event, for you to release, that completes with all the work queued so far. Arrays that are
 * still pending are not part of that. NULL on failure. */
LZ_API cl_event lz_opencl_event_at(lz_site site, lz_context *context);
#define lz_opencl_event(context) lz_opencl_event_at(LZ_HERE, context)

/* Holds back all work queued from now on until the events complete. It does not wait itself, but
 * later calls may, so an event must not depend on what this thread does after them. */
LZ_API lz_status lz_opencl_wait_for_at(lz_site site, lz_context *context, size_t count,
                                       const cl_event *events);
#define lz_opencl_wait_for(context, count, events) \
    lz_opencl_wait_for_at(LZ_HERE, context, count, events)

LZ_END_DECLARATIONS_

#endif
