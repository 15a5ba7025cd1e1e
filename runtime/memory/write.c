/* Giving a handle new contents. Nodes are immutable to everyone who can see them, so a buffer is
 * written only if the handle is the one way to reach it; otherwise the handle gets a new node. */
#include "lazuli/opencl.h"
#include "runtime/context/context.h"
#include "runtime/memory/faults.h"
#include "runtime/memory/loan.h"
#include "runtime/memory/transfer.h"

/* The node's two references are the handle's and the call's. */
static bool node_is_private(call *c, const node *n, lz_array array)
{
    const handle_slot *slot = handle_peek(c->graph, array);
    return slot && n->kind == NODE_BUFFER && n->references == 2 && n->as.buffer->memory &&
           n->as.buffer->references == (slot->leased == n->as.buffer ? 2 : 1);
}

/* For the profiler, which takes buffers with one serial number to have the same contents. Nor do
 * the new ones come from what the old ones did. */
static node *node_renew(graph *g, node *n)
{
    history_erase(g, n);
    n->origin = 0;
    return n;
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
    buffer_set_taint(&runtime_of(c->graph)->faults, memory, (taint){0});
    graph_pause(c->graph);
    cl_int code = clWaitForEvents(1, &started);
    clReleaseEvent(started);
    graph_resume(c->graph);
    call_check_opencl(c, code, "copy to the device");
}

/* The call's own hold on the old value must not pass for a need of it. */
static lz_status write_finish(call *c)
{
    while (c->held_count > 0)
        node_release(c->graph, c->held[--c->held_count]);
    call_tidy(c);
    return call_finish_status(c);
}

lz_status lz_write_at(lz_site site, lz_array array, const void *data, size_t bytes,
                      lz_dtype pointee)
{
    call c;
    node *old = call_begin_on(&c, site, "write", array);
    if (old && call_check_destination(&c, old, data, bytes, pointee) && bytes > 0) {
        checkpoint_confirm(c.graph, old);
        if (node_is_private(&c, old, array) && !old->as.buffer->loan)
            buffer_overwrite(&c, node_renew(c.graph, old)->as.buffer, data, bytes);
        else
            handle_refill(&c, array, node_upload(&c, old->dtype, &old->shape, data));
    }
    return write_finish(&c);
}

static cl_mem buffer_to_write(call *c, lz_array array, node *old)
{
    const buffer *memory = node_contents(c, old);
    if (!memory)
        return NULL;
    if (node_is_private(c, old, array) &&
        (!memory->loan || loan_is_returnable(runtime_of(c->graph), memory)))
        return node_expose(c, node_renew(c->graph, old));
    node *copy = node_duplicate(c, old->dtype, &old->shape, memory->memory, 0);
    return handle_refill(c, array, copy) ? node_expose(c, copy) : NULL;
}

lz_status lz_opencl_buffer_to_write_at(lz_site site, lz_array array, cl_mem *memory)
{
    call c;
    node *old = call_begin_on(&c, site, "opencl_buffer_to_write", array);
    if (memory)
        *memory = buffer_to_write(&c, array, old);
    else
        call_fail(&c, LZ_ERROR_ARGUMENT, "the pointer for the result is NULL");
    return write_finish(&c);
}
