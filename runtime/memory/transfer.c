#include "runtime/memory/transfer.h"

#include "jit/graph/build.h"
#include "lazuli/memory.h"
#include "runtime/context/context.h"
#include "runtime/memory/faults.h"
#include "runtime/memory/intervals.h"
#include "runtime/memory/loan.h"
#include "runtime/memory/placeholder.h"
#include "runtime/profile/probe.h"

static cl_int transfer_try(call *c, transfer_direction direction, cl_mem memory, uint64_t offset,
                           void *data, uint64_t bytes, cl_event *started)
{
    runtime *cx = runtime_of(c->graph);
    cl_command_queue queue = cx->queue;
    cl_bool waits = !started;
    probe p = probe_start(cx);
    p.blocks = waits;
    p.unpinned = p.on && !context_can_borrow(cx) &&
                 !intervals_find(cx->pinned, interval_of_host(data, bytes));
    cl_event *event = started ? started : probe_event(&p);
    if (waits)
        graph_pause(c->graph);
    cl_int code =
        direction == TO_DEVICE
            ? clEnqueueWriteBuffer(queue, memory, waits, offset, bytes, data, 0, NULL, event)
            : clEnqueueReadBuffer(queue, memory, waits, offset, bytes, data, 0, NULL, event);
    if (waits)
        graph_resume(c->graph);
    else if (code == CL_SUCCESS)
        probe_share(&p, *started);
    probe_transfer(c, &p, direction == TO_DEVICE ? LZ_PROFILE_WRITE : LZ_PROFILE_READ, bytes);
    return code;
}

bool transfer_part(call *c, transfer_direction direction, cl_mem memory, uint64_t offset,
                   void *data, uint64_t bytes, cl_event *started)
{
    cl_int code = transfer_try(c, direction, memory, offset, data, bytes, started);
    if (pool_relieve(runtime_of(c->graph), code))
        code = transfer_try(c, direction, memory, offset, data, bytes, started);
    return call_check_opencl(
        c, code, direction == TO_DEVICE ? "copy to the device" : "copy from the device");
}

bool transfer_on_device(call *c, cl_mem from, uint64_t offset, cl_mem to, uint64_t bytes)
{
    runtime *cx = runtime_of(c->graph);
    probe p = probe_start(cx);
    cl_int code =
        clEnqueueCopyBuffer(cx->queue, from, to, offset, 0, bytes, 0, NULL, probe_event(&p));
    if (pool_relieve(cx, code))
        code = clEnqueueCopyBuffer(cx->queue, from, to, offset, 0, bytes, 0, NULL, probe_event(&p));
    probe_transfer(c, &p, LZ_PROFILE_COPY, bytes);
    return call_check_opencl(c, code, "copy a buffer");
}

buffer *buffer_duplicate(call *c, cl_mem from, uint64_t offset, uint64_t bytes)
{
    buffer *copy = buffer_create(c, bytes);
    if (copy) {
        runtime_of(c->graph)->counters[LZ_BUFFER_COPIES]++;
        transfer_on_device(c, from, offset, copy->memory, bytes);
    }
    return copy;
}

node *node_duplicate(call *c, lz_dtype dtype, const lz_shape *shape, cl_mem from, uint64_t offset)
{
    uint64_t bytes = shape_bytes(shape, dtype);
    buffer *copy = buffer_duplicate(c, from, offset, bytes);
    return copy ? node_buffer(c, dtype, shape, copy) : NULL;
}

node *node_upload(call *c, lz_dtype dtype, const lz_shape *shape, const void *data)
{
    uint64_t bytes = shape_bytes(shape, dtype);
    if (bytes == 0 || c->graph->plan_only)
        return node_placeholder(c, dtype, shape);
    buffer *memory = call_check_device(c) ? buffer_create(c, bytes) : NULL;
    if (!memory)
        return NULL;
    transfer_run(c, TO_DEVICE, memory->memory, (void *)data, bytes, NULL);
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
    if (!buffer_check_real(c, memory) || (memory->taint.records != 0 && !faults_settle(c)))
        return false;
    if (memory->taint.fault)
        return call_fail_with(c, error_retain(memory->taint.fault));
    return true;
}

buffer *node_contents(call *c, node *source)
{
    bool stored = source && call_evaluate(c, 1, &source) && source->kind == NODE_BUFFER;
    return stored && buffer_check_contents(c, source->as.buffer) ? source->as.buffer : NULL;
}

cl_mem node_expose(call *c, const node *source)
{
    const buffer *memory = source->as.buffer;
    return memory->loan || buffer_clear(c, memory, node_bytes(source)) ? memory->memory : NULL;
}

bool context_read(call *c, node *source, void *data)
{
    if (source->kind != NODE_BUFFER)
        return true;
    const buffer *memory = source->as.buffer;
    loan_terms written = {.data = data, .bytes = node_bytes(source)};
    if (!buffer_check_contents(c, memory) || !loans_vacate(c, written))
        return false;
    loan *used = loan_use(memory);
    transfer_run(c, TO_HOST, memory->memory, data, written.bytes, NULL);
    loan_use_end(used);
    return !c->failure;
}

/* ---- Between contexts ---- */

/* The source's context is paused. A mapping is the driver's own staging memory, or on a CPU the
 * buffer itself, so the data is copied no more often than it must be. */
static lz_array copy_arrive(call *from, lz_context *destination, const node *source, ancestry past,
                            void *data)
{
    call c;
    call_begin(&c, from->site, from->name, destination);
    if (from->failure)
        call_fail_with(&c, error_retain(from->failure));
    bool sound = source && call_check_dtype(&c, source->dtype);
    node *copy = sound ? node_upload(&c, source->dtype, &source->shape, data) : NULL;
    if (copy && copy->kind == NODE_BUFFER)
        ancestry_inherit(&c.graph->nodes.history, copy, past);
    return call_finish(&c, copy);
}

lz_array lz_copy_to_at(lz_site site, lz_context *destination, lz_array array)
{
    call c;
    node *source = call_begin_on(&c, site, "copy_to", array);
    if (c.graph && c.graph->token == token_of(destination))
        return call_finish(&c, source);
    const buffer *memory = node_contents(&c, source);
    cl_mem from = memory ? memory->memory : NULL;
    ancestry past = memory ? ancestry_bequeath(&c.graph->nodes.history, source) : (ancestry){0};
    loan *used = loan_use(memory);
    cl_command_queue queue = c.graph ? runtime_of(c.graph)->queue : NULL;
    probe p = memory ? probe_start(runtime_of(c.graph)) : (probe){0};
    p.blocks = true;
    if (c.graph)
        graph_pause(c.graph);
    cl_int code = CL_SUCCESS;
    void *mapped = memory ? clEnqueueMapBuffer(queue, from, CL_TRUE, CL_MAP_READ, 0,
                                               node_bytes(source), 0, NULL, probe_event(&p), &code)
                          : NULL;
    call_check_opencl(&c, code, "copy from the device");
    lz_array copy = copy_arrive(&c, destination, source, past, mapped);
    if (mapped)
        clEnqueueUnmapMemObject(queue, from, mapped, 0, NULL, NULL);
    loan_use_end(used);
    if (c.graph)
        graph_resume(c.graph);
    if (memory)
        probe_transfer(&c, &p, LZ_PROFILE_READ, node_bytes(source));
    call_finish_status(&c);
    return copy;
}
