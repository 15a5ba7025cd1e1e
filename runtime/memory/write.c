/* Giving a handle new contents. Nodes are immutable to everyone who can see them, so a buffer is
 * written only if the handle is the one way to reach it; otherwise the handle gets a new node. */
#include "lazuli/opencl.h"
#include "runtime/context.h"
#include "runtime/memory/loan.h"
#include "runtime/memory/transfer.h"

/* The two references are the handle's and the call's. */
static bool node_is_private(const node *n)
{
    return n->kind == NODE_BUFFER && n->references == 2 && n->as.buffer->references == 1 &&
           n->as.buffer->memory;
}

/* For the profiler, which takes buffers with one serial number to have the same contents. */
static buffer *node_renew(node *n)
{
    n->origin = 0;
    return n->as.buffer;
}

/* The handle is looked up anew, since the context may have been unlocked. */
static bool handle_refill(call *c, lz_array array, node *contents)
{
    handle_slot *slot = contents ? handle_find(c->graph, array) : NULL;
    if (slot)
        handle_retarget(c->graph, slot, contents);
    else
        call_node(c, array);
    return !c->failure;
}

/* The copy is queued before the context is unlocked, so no other thread can build on the old value
 * and then see the new one. */
static void buffer_overwrite(call *c, buffer *memory, const void *data, size_t bytes)
{
    cl_event started = NULL;
    if (!transfer_run(c, TO_DEVICE, memory->memory, (void *)data, bytes, &started))
        return;
    buffer_set_doubt(&runtime_of(c->graph)->faults, memory, (doubt){0});
    graph_pause(c->graph);
    cl_int code = clWaitForEvents(1, &started);
    clReleaseEvent(started);
    graph_resume(c->graph);
    call_check_opencl(c, code, "copy to the device");
}

lz_status lz_write_at(lz_site site, lz_array array, const void *data, size_t bytes,
                      lz_dtype pointee)
{
    call c;
    node *old = call_begin_on(&c, site, "write", array);
    if (old && call_check_destination(&c, old, data, bytes, pointee) && bytes > 0) {
        if (node_is_private(old) && !old->as.buffer->loan)
            buffer_overwrite(&c, node_renew(old), data, bytes);
        else
            handle_refill(&c, array, node_upload(&c, old->dtype, &old->shape, data));
    }
    return call_finish_status(&c);
}

static cl_mem buffer_to_write(call *c, lz_array array, node *old)
{
    const buffer *memory = node_contents(c, old);
    if (!memory)
        return NULL;
    if (node_is_private(old) && (!memory->loan || loan_is_returnable(runtime_of(c->graph), memory)))
        return node_renew(old)->memory;
    node *copy = node_duplicate(c, old->dtype, &old->shape, memory->memory, 0);
    return handle_refill(c, array, copy) ? copy->as.buffer->memory : NULL;
}

lz_status lz_opencl_buffer_to_write_at(lz_site site, lz_array array, cl_mem *memory)
{
    call c;
    node *old = call_begin_on(&c, site, "opencl_buffer_to_write", array);
    if (memory)
        *memory = buffer_to_write(&c, array, old);
    else
        call_fail(&c, LZ_ERROR_ARGUMENT, "the pointer for the result is NULL");
    return call_finish_status(&c);
}
