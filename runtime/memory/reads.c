#include "runtime/memory/reads.h"

#include "lazuli/memory.h"
#include "runtime/context/context.h"
#include "runtime/memory/loan.h"
#include "runtime/memory/placeholder.h"
#include "runtime/memory/transfer.h"

enum {
    MOST_UNDER_WAY = 1024,
    MOST_FAILED = 1024
};

/* If a kernel may have found a fault, the table of faults is read along with the data. Only one
 * that was really raised then has to wait for later work, to learn whom it concerns. */
struct async_read {
    async_read *next;
    uint64_t serial;
    cl_event done;
    error *failure;
    buffer *tainted; /* held; or NULL */
    size_t record_count;
    fault_record records[];
};

/* CL_COMPLETE, negative for a failure, or positive while it is under way. */
static cl_int event_state(cl_event event)
{
    cl_int state = CL_COMPLETE;
    cl_int code =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    /* Calling it failed would hand back memory that the device may still be writing. */
    return code == CL_SUCCESS ? state : clWaitForEvents(1, &event);
}

/* What is wrong with a read that has finished, or NULL; the call itself does not fail. */
static error *read_verdict(const call *c, const async_read *ended, cl_int state)
{
    call check = {.graph = c->graph, .name = "read_async"};
    bool raised = ended->tainted && ended->tainted->taint.fault;
    for (size_t i = 0; i < ended->record_count; i++)
        raised |= ended->records[i].words[0] != 0;
    if (call_check_opencl(&check, state, "copy from the device") && raised)
        buffer_check_contents(&check, ended->tainted);
    return check.failure;
}

static void failure_forget_oldest(read_table *reads)
{
    async_read *oldest = reads->oldest_failed;
    reads->oldest_failed = oldest->next;
    reads->failed_count--;
    if (reads->forgotten.first == 0)
        reads->forgotten.first = oldest->serial;
    reads->forgotten.last = oldest->serial;
    reads->forgotten.status = error_status(oldest->failure);
    error_release(oldest->failure);
    free(oldest);
}

static void read_retire_oldest(runtime *cx, error *failure)
{
    read_table *reads = &cx->reads;
    async_read *ended = reads->oldest;
    reads->oldest = ended->next;
    reads->count--;
    clReleaseEvent(ended->done);
    buffer_release(cx, ended->tainted);
    if (!failure) {
        free(ended);
        return;
    }
    ended->failure = failure;
    ended->next = NULL;
    *(reads->oldest_failed ? &reads->newest_failed->next : &reads->oldest_failed) = ended;
    reads->newest_failed = ended;
    if (++reads->failed_count > MOST_FAILED)
        failure_forget_oldest(reads);
}

static void reads_collect(const call *c)
{
    runtime *cx = runtime_of(c->graph);
    cl_int state = CL_COMPLETE;
    while (cx->reads.oldest && (state = event_state(cx->reads.oldest->done)) <= CL_COMPLETE)
        read_retire_oldest(cx, read_verdict(c, cx->reads.oldest, state));
}

void reads_free(runtime *cx)
{
    while (cx->reads.oldest)
        read_retire_oldest(cx, NULL);
    while (cx->reads.oldest_failed)
        failure_forget_oldest(&cx->reads);
}

/* Both lists are in order. */
static const async_read *read_find(const async_read *first, uint64_t serial)
{
    while (first && first->serial < serial)
        first = first->next;
    return first && first->serial == serial ? first : NULL;
}

static bool read_await(call *c, uint64_t serial)
{
    const read_table *reads = &runtime_of(c->graph)->reads;
    for (const async_read *awaited; (awaited = read_find(reads->oldest, serial));) {
        /* Another thread may retire the read meanwhile. */
        cl_event done = awaited->done;
        if (!call_check_opencl(c, clRetainEvent(done), "retain an event"))
            return false;
        graph_pause(c->graph);
        cl_int code = clWaitForEvents(1, &done);
        clReleaseEvent(done);
        graph_resume(c->graph);
        reads_collect(c);
        if (!call_check_opencl(c, code, "copy from the device"))
            return false;
    }
    return true;
}

/* ---- Starting ---- */

static async_read *read_start(call *c, buffer *memory, uint64_t offset, void *data, size_t bytes)
{
    runtime *cx = runtime_of(c->graph);
    size_t count = memory->taint.records != 0 ? cx->faults.sites.count : 0;
    async_read *made = calloc(1, sizeof *made + count * sizeof(fault_record));
    if (!made) {
        call_fail_with(c, error_out_of_memory());
        return NULL;
    }
    made->record_count = count;
    cl_int code = count == 0 ? CL_SUCCESS
                             : clEnqueueReadBuffer(cx->queue, cx->faults.memory, CL_FALSE, 0,
                                                   count * sizeof(fault_record), made->records, 0,
                                                   NULL, NULL);
    if (!call_check_opencl(c, code, "read the fault table") ||
        !transfer_part(c, TO_HOST, memory->memory, offset, data, bytes, &made->done)) {
        clFinish(cx->queue);
        free(made);
        return NULL;
    }
    clFlush(cx->queue);
    if (count > 0 || memory->taint.fault) {
        made->tainted = memory;
        memory->references++;
    }
    return made;
}

/* The stored array of which the node is one element, which so needs neither a plan nor a kernel.
 * Otherwise the node itself. */
static node *element_locate(node *n, uint64_t *offset)
{
    node *whole = n->kind == IR_VIEW && n->shape.rank == 0 ? n->operands[0] : n;
    if (whole == n || whole->kind != NODE_BUFFER || whole->handles == 0)
        return n;
    const index_map *map = &n->as.detail->map;
    int64_t position = 0;
    for (int axis = 0; axis < whole->shape.rank; axis++) {
        if (map->boundary[axis] != BOUNDARY_NONE)
            return n;
        position = position * whole->shape.extents[axis] + map->offset[axis];
    }
    *offset = (uint64_t)position * lz_dtype_size(n->dtype);
    return whole;
}

static lz_token read_queue(call *c, node *source, void *data, size_t bytes)
{
    read_table *reads = &runtime_of(c->graph)->reads;
    reads_collect(c);
    /* Each one under way takes memory, here and in the driver. */
    if (reads->count >= MOST_UNDER_WAY)
        read_await(c, reads->oldest->serial);
    uint64_t offset = 0;
    source = call_share(c, element_locate(source, &offset));
    bool stored = source && call_evaluate(c, 1, &source) && source->kind == NODE_BUFFER &&
                  buffer_check_real(c, source->as.buffer) &&
                  loans_vacate(c, (loan_terms){.data = data, .bytes = bytes});
    async_read *made = stored ? read_start(c, source->as.buffer, offset, data, bytes) : NULL;
    if (c->failure)
        return (lz_token){0};
    reads->serials++;
    if (made) {
        made->serial = reads->serials;
        *(reads->oldest ? &reads->newest->next : &reads->oldest) = made;
        reads->newest = made;
        reads->count++;
    }
    return (lz_token){c->graph->token, reads->serials};
}

lz_status lz_read_async_at(lz_site site, lz_array array, void *data, size_t bytes, lz_dtype pointee,
                           lz_token *token)
{
    call c;
    node *source = call_begin_on(&c, site, "read_async", array);
    if (!token)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the pointer for the token is NULL");
    else if (source && call_check_destination(&c, source, data, bytes, pointee))
        *token = read_queue(&c, source, data, bytes);
    else
        *token = (lz_token){0};
    return call_finish_status(&c);
}

/* ---- Finishing ---- */

bool lz_poll(lz_token token)
{
    call c = {.graph = graph_lock(token.context_)};
    if (!c.graph)
        return true;
    reads_collect(&c);
    bool finished = !read_find(runtime_of(c.graph)->reads.oldest, token.serial_);
    graph_unlock(c.graph);
    return finished;
}

static void read_report(call *c, uint64_t serial)
{
    const read_table *reads = &runtime_of(c->graph)->reads;
    const async_read *failed = read_find(reads->oldest_failed, serial);
    if (failed)
        call_fail_with(c, error_retain(failed->failure));
    else if (serial >= reads->forgotten.first && serial <= reads->forgotten.last)
        call_fail(c, reads->forgotten.status,
                  "this read or one near it failed, and %d have failed since, so the cause is no "
                  "longer known; wait for reads sooner",
                  MOST_FAILED);
}

lz_status lz_wait_at(lz_site site, lz_token token)
{
    call c = {.site = site, .name = "wait"};
    if (token.context_ == 0)
        call_fail(&c, LZ_ERROR_HANDLE, "the token is zeroed: it was never set, or its read failed");
    else if (call_begin(&c, site, "wait", token_context(token.context_)) &&
             read_await(&c, token.serial_))
        read_report(&c, token.serial_);
    return call_finish_status(&c);
}
