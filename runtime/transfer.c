#include "runtime/transfer.h"

#include "jit/graph/build.h"
#include "lazuli/array.h"
#include "runtime/context.h"

node *node_upload(call *c, lz_dtype dtype, const lz_shape *shape, const void *data)
{
    uint64_t bytes = (uint64_t)shape_size(shape) * lz_dtype_size(dtype);
    if (bytes == 0 || c->graph->plan_only)
        return node_placeholder(c, dtype, shape);
    buffer *memory = call_check_device(c) ? buffer_create(c, bytes) : NULL;
    if (!memory)
        return NULL;
    graph_pause(c->graph);
    cl_int code = clEnqueueWriteBuffer(runtime_of(c->graph)->queue, memory->memory, CL_TRUE, 0,
                                       bytes, data, 0, NULL, NULL);
    graph_resume(c->graph);
    call_check_opencl(c, code, "copy to the device");
    return node_buffer(c, dtype, shape, memory);
}

lz_array lz_from_host_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape,
                         const void *data, lz_dtype pointee)
{
    call c;
    bool sound = call_begin(&c, site, "from_host", context) && call_check_dtype(&c, dtype) &&
                 call_check_shape(&c, &shape) &&
                 call_check_memory(&c, dtype, &shape, data, pointee);
    return call_finish(&c, sound ? node_upload(&c, dtype, &shape, data) : NULL);
}

bool buffer_check_contents(call *c, const buffer *memory)
{
    if (!buffer_check_real(c, memory) || (memory->doubt.records != 0 && !faults_settle(c)))
        return false;
    if (memory->doubt.fault)
        return call_fail_with(c, error_retain(memory->doubt.fault));
    return true;
}

bool context_read(call *c, node *source, void *data)
{
    if (source->kind != NODE_BUFFER)
        return true;
    buffer *memory = source->as.buffer;
    if (!buffer_check_contents(c, memory))
        return false;
    uint64_t bytes = (uint64_t)shape_size(&source->shape) * lz_dtype_size(source->dtype);
    graph_pause(c->graph);
    cl_int code = clEnqueueReadBuffer(runtime_of(c->graph)->queue, memory->memory, CL_TRUE, 0,
                                      bytes, data, 0, NULL, NULL);
    graph_resume(c->graph);
    return call_check_opencl(c, code, "copy from the device");
}
