#include "runtime/memory/pinned.h"

#include "runtime/context/context.h"
#include "runtime/memory/loan.h"

typedef struct pinned_block {
    interval place; /* first, so that it leads to its block */
    cl_mem memory;
    void *data;
} pinned_block;

/* The driver frees it once the queue has come this far. */
static cl_int block_free(cl_command_queue queue, pinned_block block)
{
    cl_int code = clEnqueueUnmapMemObject(queue, block.memory, block.data, 0, NULL, NULL);
    clReleaseMemObject(block.memory);
    clFlush(queue);
    return code;
}

static cl_int block_forget(runtime *cx, pinned_block *listed)
{
    cx->pinned = intervals_remove(cx->pinned, &listed->place);
    cl_int code = block_free(cx->queue, *listed);
    free(listed);
    return code;
}

static void *block_create(call *c, size_t bytes)
{
    runtime *cx = runtime_of(c->graph);
    cl_int code = CL_SUCCESS;
    pinned_block block = {.memory = NULL};
    graph_pause(c->graph);
    block.memory =
        clCreateBuffer(cx->opencl, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
    if (code == CL_SUCCESS)
        block.data = clEnqueueMapBuffer(cx->queue, block.memory, CL_TRUE,
                                        CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
    graph_resume(c->graph);
    if (!call_check_opencl(c, code, "allocate pinned memory")) {
        if (block.memory)
            clReleaseMemObject(block.memory);
        return NULL;
    }
    block.place = interval_of_host(block.data, bytes);
    pinned_block *listed = malloc(sizeof *listed);
    if (listed) {
        *listed = block;
        cx->pinned = intervals_add(cx->pinned, &listed->place);
        return block.data;
    }
    block_free(cx->queue, block);
    call_fail_with(c, error_out_of_memory());
    return NULL;
}

void *lz_pinned_alloc_at(lz_site site, lz_context *context, size_t bytes)
{
    call c;
    bool sound = call_begin(&c, site, "pinned_alloc", context) && call_check_device(&c) &&
                 buffer_check_size(&c, bytes) &&
                 call_permit_allocation(&c, "block of pinned memory", bytes);
    void *data = sound ? block_create(&c, bytes > 0 ? bytes : 1) : NULL;
    call_finish_status(&c);
    return data;
}

static void block_remove(call *c, const void *data)
{
    runtime *cx = runtime_of(c->graph);
    pinned_block *found = (pinned_block *)intervals_find(cx->pinned, interval_of_host(data, 1));
    if (!found || found->data != data)
        call_fail(c, LZ_ERROR_ARGUMENT,
                  "the pointer is not from lz_pinned_alloc on this context, or is freed already");
    else if (loans_overlap(cx, data, found->place.end - found->place.start))
        call_fail(c, LZ_ERROR_ARGUMENT, "an array from lz_wrap still uses the memory");
    else
        call_check_opencl(c, block_forget(cx, found), "free pinned memory");
}

lz_status lz_pinned_free_at(lz_site site, lz_context *context, void *data)
{
    if (!data)
        return LZ_OK;
    call c;
    if (call_begin(&c, site, "pinned_free", context))
        block_remove(&c, data);
    return call_finish_status(&c);
}

void pinned_free_all(runtime *cx)
{
    if (!cx->pinned)
        return;
    while (cx->pinned)
        block_forget(cx, (pinned_block *)cx->pinned);
    clFinish(cx->queue);
}
