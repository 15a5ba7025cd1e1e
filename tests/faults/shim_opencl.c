/* OpenCL's objects and commands. Those of programs are in shim_programs.c. */
#include "tests/faults/shim_opencl.h"

bool object_is_held(const void *object, const char *function)
{
    bool held = ledger_holds(object);
    if (!held)
        finding_note("%s of an object that is not held", function);
    return held;
}

void *object_refuse(cl_int *code)
{
    if (code)
        *code = fault_opencl_code();
    return NULL;
}

void *object_note(void *object, const char *source)
{
    ledger_take(object, source);
    return object;
}

static cl_int event_note(cl_int code, const cl_event *event, const char *source)
{
    ledger_take(code == CL_SUCCESS && event ? *event : NULL, source);
    return code;
}

/* ---- Questions ---- */

/* clang-format off */
QUERY(clGetCommandQueueInfo, (queue, name, ANSWER), cl_command_queue queue, cl_uint name)
QUERY(clGetContextInfo, (context, name, ANSWER), cl_context context, cl_uint name)
QUERY(clGetDeviceInfo, (device, name, ANSWER), cl_device_id device, cl_uint name)
QUERY(clGetEventInfo, (event, name, ANSWER), cl_event event, cl_uint name)
QUERY(clGetEventProfilingInfo, (event, name, ANSWER), cl_event event, cl_uint name)
QUERY(clGetMemObjectInfo, (memory, name, ANSWER), cl_mem memory, cl_uint name)
QUERY(clGetPlatformInfo, (platform, name, ANSWER), cl_platform_id platform, cl_uint name)
QUERY(clGetKernelWorkGroupInfo, (entry, device, name, ANSWER), cl_kernel entry, cl_device_id device, cl_uint name)
QUERY(clGetProgramBuildInfo, (built, device, name, ANSWER), cl_program built, cl_device_id device, cl_uint name)
/* clang-format on */

WRAP(cl_int, clGetPlatformIDs, cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    return CALL(clGetPlatformIDs, room, platforms, count);
}

WRAP(cl_int, clGetDeviceIDs, cl_platform_id platform, cl_device_type type, cl_uint room,
     cl_device_id *devices, cl_uint *count)
{
    return CALL(clGetDeviceIDs, platform, type, room, devices, count);
}

/* ---- Objects ---- */

/* Nothing can be done about a release that fails, so it takes effect all the same. */
#define RELEASE(Kind, type, kept)                                         \
    WRAP(cl_int, clRelease##Kind, type object)                            \
    {                                                                     \
        if (!object_is_held(object, "clRelease" #Kind))                   \
            return CL_INVALID_VALUE;                                      \
        ledger_give_back(object);                                         \
        if (!(kept))                                                      \
            __real_clRelease##Kind(object);                               \
        return FAILS(clRelease##Kind) ? fault_opencl_code() : CL_SUCCESS; \
    }

#define RETAIN_AND_RELEASE(Kind, type, kept)                                    \
    RELEASE(Kind, type, kept)                                                   \
    WRAP(cl_int, clRetain##Kind, type object)                                   \
    {                                                                           \
        if (!object_is_held(object, "clRetain" #Kind) || FAILS(clRetain##Kind)) \
            return fault_opencl_code();                                         \
        ledger_take(object, "clRetain" #Kind);                                  \
        return (kept) ? CL_SUCCESS : __real_clRetain##Kind(object);             \
    }

/* The first context serves every later request for its device, and so programs can be kept too. */
static cl_context kept_context;
static cl_device_id kept_device;

RETAIN_AND_RELEASE(CommandQueue, cl_command_queue, false)
RETAIN_AND_RELEASE(Context, cl_context, object == kept_context)
RETAIN_AND_RELEASE(Event, cl_event, false)
RETAIN_AND_RELEASE(MemObject, cl_mem, false)
RETAIN_AND_RELEASE(Program, cl_program, true)
RELEASE(Device, cl_device_id, false)
RELEASE(Kernel, cl_kernel, false)

WRAP(cl_context, clCreateContext, const cl_context_properties *properties, cl_uint count,
     const cl_device_id *devices, void *notify, void *data, cl_int *code)
{
    if (FAILS(clCreateContext))
        return object_refuse(code);
    *code = CL_SUCCESS;
    cl_context made = devices[0] == kept_device
                          ? kept_context
                          : __real_clCreateContext(properties, count, devices, notify, data, code);
    if (!kept_context && made) {
        kept_context = made;
        kept_device = devices[0];
    }
    return object_note(made, "clCreateContext");
}

WRAP(cl_int, clCreateSubDevices, cl_device_id whole, const cl_device_partition_property *ways,
     cl_uint room, cl_device_id *parts, cl_uint *count)
{
    cl_int code = CALL(clCreateSubDevices, whole, ways, room, parts, count);
    ledger_take(code == CL_SUCCESS ? parts[0] : NULL, "clCreateSubDevices");
    return code;
}

#define CREATE(name, parent, ...)                  \
    (!object_is_held(parent, #name) || FAILS(name) \
         ? object_refuse(code)                     \
         : object_note(__real_##name(parent, __VA_ARGS__, code), #name))

WRAP(cl_command_queue, clCreateCommandQueue, cl_context context, cl_device_id device,
     cl_command_queue_properties properties, cl_int *code)
{
    return CREATE(clCreateCommandQueue, context, device, properties);
}

WRAP(cl_mem, clCreateBuffer, cl_context context, cl_mem_flags flags, size_t size, void *host,
     cl_int *code)
{
    return CREATE(clCreateBuffer, context, flags, size, host);
}

WRAP(cl_kernel, clCreateKernel, cl_program built, const char *name, cl_int *code)
{
    return CREATE(clCreateKernel, built, name);
}

WRAP(cl_int, clSetMemObjectDestructorCallback, cl_mem memory, void *notify, void *data)
{
    return CALL(clSetMemObjectDestructorCallback, memory, notify, data);
}

WRAP(cl_int, clSetKernelArg, cl_kernel entry, cl_uint index, size_t size, const void *value)
{
    return CALL(clSetKernelArg, entry, index, size, value);
}

/* ---- Commands ---- */

#define WAITS cl_uint wait_count, const cl_event *waits, cl_event *event
#define ENQUEUE(name, ...) \
    event_note(CALL(name, __VA_ARGS__, wait_count, waits, event), event, #name)
#define ENQUEUE_ON(name, object, ...) \
    (object_is_held(object, #name) ? ENQUEUE(name, queue, object, __VA_ARGS__) : CL_INVALID_VALUE)

WRAP(cl_int, clEnqueueBarrierWithWaitList, cl_command_queue queue, WAITS)
{
    return ENQUEUE(clEnqueueBarrierWithWaitList, queue);
}

WRAP(cl_int, clEnqueueMarkerWithWaitList, cl_command_queue queue, WAITS)
{
    return ENQUEUE(clEnqueueMarkerWithWaitList, queue);
}

WRAP(cl_int, clEnqueueCopyBuffer, cl_command_queue queue, cl_mem from, cl_mem to,
     size_t from_offset, size_t to_offset, size_t size, WAITS)
{
    return ENQUEUE_ON(clEnqueueCopyBuffer, from, to, from_offset, to_offset, size);
}

WRAP(cl_int, clEnqueueFillBuffer, cl_command_queue queue, cl_mem memory, const void *pattern,
     size_t pattern_size, size_t offset, size_t size, WAITS)
{
    return ENQUEUE_ON(clEnqueueFillBuffer, memory, pattern, pattern_size, offset, size);
}

WRAP(cl_int, clEnqueueReadBuffer, cl_command_queue queue, cl_mem memory, cl_bool blocks,
     size_t offset, size_t size, void *data, WAITS)
{
    return ENQUEUE_ON(clEnqueueReadBuffer, memory, blocks, offset, size, data);
}

WRAP(cl_int, clEnqueueWriteBuffer, cl_command_queue queue, cl_mem memory, cl_bool blocks,
     size_t offset, size_t size, const void *data, WAITS)
{
    return ENQUEUE_ON(clEnqueueWriteBuffer, memory, blocks, offset, size, data);
}

WRAP(cl_int, clEnqueueNDRangeKernel, cl_command_queue queue, cl_kernel entry, cl_uint rank,
     const size_t *offset, const size_t *global, const size_t *local, WAITS)
{
    return ENQUEUE_ON(clEnqueueNDRangeKernel, entry, rank, offset, global, local);
}

WRAP(void *, clEnqueueMapBuffer, cl_command_queue queue, cl_mem memory, cl_bool blocks,
     cl_map_flags flags, size_t offset, size_t size, WAITS, cl_int *code)
{
    if (!object_is_held(memory, "clEnqueueMapBuffer") || FAILS(clEnqueueMapBuffer))
        return object_refuse(code);
    void *mapped = __real_clEnqueueMapBuffer(queue, memory, blocks, flags, offset, size, wait_count,
                                             waits, event, code);
    event_note(*code, event, "clEnqueueMapBuffer");
    return object_note(mapped, "clEnqueueMapBuffer");
}

/* The rest take effect and then fail: a device on which they fail has stopped, and one that went on
 * working would write to memory that its owner had every right to free. */
#define THEN_FAIL(name, ...)                  \
    cl_int code = __real_##name(__VA_ARGS__); \
    return FAILS(name) ? fault_opencl_code() : code

WRAP(cl_int, clEnqueueUnmapMemObject, cl_command_queue queue, cl_mem memory, void *mapped, WAITS)
{
    ledger_give_back(mapped);
    THEN_FAIL(clEnqueueUnmapMemObject, queue, memory, mapped, wait_count, waits, event);
}

WRAP(cl_int, clFinish, cl_command_queue queue)
{
    THEN_FAIL(clFinish, queue);
}

WRAP(cl_int, clFlush, cl_command_queue queue)
{
    THEN_FAIL(clFlush, queue);
}

WRAP(cl_int, clWaitForEvents, cl_uint count, const cl_event *events)
{
    THEN_FAIL(clWaitForEvents, count, events);
}
