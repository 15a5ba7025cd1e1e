/* The caller's OpenCL objects: contexts, queues and events. Buffers are in memory/. */
#include "lazuli/opencl.h"

#include "runtime/open.h"

/* ---- Opening ---- */

static error *queue_examine(opencl_objects *given)
{
    opencl_objects own = {0};
    cl_command_queue_properties properties = 0;
    cl_int code = clGetCommandQueueInfo(given->queue, CL_QUEUE_CONTEXT, sizeof(cl_context),
                                        &own.context, NULL);
    if (code == CL_SUCCESS)
        code = clGetCommandQueueInfo(given->queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                                     &own.device, NULL);
    if (code == CL_SUCCESS)
        code = clGetCommandQueueInfo(given->queue, CL_QUEUE_PROPERTIES, sizeof properties,
                                     &properties, NULL);
    if (code != CL_SUCCESS)
        return opencl_open_error(code, "queue");
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return error_new(LZ_ERROR_UNSUPPORTED,
                         "open: the queue runs out of order; pass only its context and device, "
                         "and order the work by events");
    if (given->context && given->context != own.context)
        return error_new(LZ_ERROR_ARGUMENT, "open: the queue belongs to another cl_context");
    if (given->device && given->device != own.device)
        return error_new(LZ_ERROR_ARGUMENT, "open: the queue is on another device");
    given->context = own.context;
    given->device = own.device;
    return NULL;
}

static error *context_first_device(opencl_objects *given)
{
    size_t size = 0;
    cl_int code = clGetContextInfo(given->context, CL_CONTEXT_DEVICES, 0, NULL, &size);
    if (code != CL_SUCCESS || size < sizeof(cl_device_id))
        return opencl_open_error(code, "cl_context");
    cl_device_id *ids = calloc(1, size);
    if (!ids)
        return error_out_of_memory();
    code = clGetContextInfo(given->context, CL_CONTEXT_DEVICES, size, ids, NULL);
    given->device = ids[0];
    free(ids);
    return code == CL_SUCCESS ? NULL : opencl_open_error(code, "cl_context");
}

static error *objects_complete(opencl_objects *given)
{
    if (given->queue)
        return queue_examine(given);
    if (given->device)
        return NULL;
    return given->context
               ? context_first_device(given)
               : error_new(LZ_ERROR_ARGUMENT, "open: the context, device and queue are all NULL");
}

lz_context *lz_opencl_open(const lz_options *options, cl_context context, cl_device_id id,
                           cl_command_queue queue)
{
    opencl_objects given = {context, id, queue};
    error *failure = process_claim_drivers();
    if (!failure)
        failure = objects_complete(&given);
    if (!failure)
        return context_open(options, given);
    error_report(failure);
    return NULL;
}

/* ---- Questions ---- */

static opencl_objects objects_of(lz_context *context, const char *name)
{
    call c;
    opencl_objects own = {0};
    if (call_begin(&c, NULL, name, context) && call_check_device(&c)) {
        const runtime *cx = runtime_of(c.graph);
        own = (opencl_objects){cx->opencl, cx->device.id, cx->queue};
    }
    call_finish_status(&c);
    return own;
}

cl_context lz_opencl_context(lz_context *context)
{
    return objects_of(context, "opencl_context").context;
}

cl_device_id lz_opencl_device(lz_context *context)
{
    return objects_of(context, "opencl_device").device;
}

cl_command_queue lz_opencl_queue(lz_context *context)
{
    return objects_of(context, "opencl_queue").queue;
}

/* ---- Events ---- */

cl_event lz_opencl_event_at(lz_site site, lz_context *context)
{
    call c;
    cl_event marker = NULL;
    if (call_begin(&c, site, "opencl_event", context) && call_check_device(&c)) {
        cl_command_queue queue = runtime_of(c.graph)->queue;
        call_check_opencl(&c, clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker),
                          "queue a marker");
        /* Another queue may wait only for an event that has been flushed. */
        clFlush(queue);
    }
    return call_finish_status(&c) == LZ_OK ? marker : NULL;
}

static bool call_check_events(call *c, size_t count, const cl_event *events)
{
    if (!events || count > CL_UINT_MAX)
        call_fail(c, LZ_ERROR_ARGUMENT, "the list of events is %s", events ? "too long" : "NULL");
    for (size_t i = 0; events && i < count && !c->failure; i++) {
        cl_context owner = NULL;
        cl_int code = events[i] ? clGetEventInfo(events[i], CL_EVENT_CONTEXT, sizeof(cl_context),
                                                 &owner, NULL)
                                : CL_SUCCESS;
        if (opencl_is_exhausted(code))
            call_check_opencl(c, code, "describe an event");
        else if (owner != runtime_of(c->graph)->opencl)
            call_fail(c, LZ_ERROR_ARGUMENT, "event %zu %s", i,
                      events[i] ? "belongs to another cl_context" : "is NULL");
    }
    return !c->failure;
}

lz_status lz_opencl_wait_for_at(lz_site site, lz_context *context, size_t count,
                                const cl_event *events)
{
    call c;
    if (call_begin(&c, site, "opencl_wait_for", context) && call_check_device(&c) && count > 0 &&
        call_check_events(&c, count, events))
        call_check_opencl(
            &c,
            clEnqueueBarrierWithWaitList(runtime_of(c.graph)->queue, (cl_uint)count, events, NULL),
            "queue a barrier");
    return call_finish_status(&c);
}
