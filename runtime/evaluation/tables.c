#include "runtime/evaluation/tables.h"

#include "jit/ir/table.h"
#include "runtime/memory/transfer.h"

#include <string.h>

/* The queue runs in order, so those that have arrived are the oldest. */
static void tables_release(runtime *cx, bool all)
{
    size_t count = 0;
    for (; count < cx->tables.count; count++) {
        const sent_table *oldest = &cx->tables.items[count];
        cl_int state = CL_QUEUED;
        if (!all)
            clGetEventInfo(oldest->arrival, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                           NULL);
        if (!all && state > CL_COMPLETE)
            break;
        clReleaseEvent(oldest->arrival);
        free(oldest->elements);
    }
    cx->tables.count -= count;
    if (count > 0)
        memmove(cx->tables.items, cx->tables.items + count, cx->tables.count * sizeof(sent_table));
}

void *sending_begin(call *c, size_t bytes)
{
    runtime *cx = runtime_of(c->graph);
    tables_release(cx, false);
    void *elements = list_reserve(&cx->tables, cx->tables.count + 1) ? malloc(bytes) : NULL;
    if (!elements)
        call_fail_with(c, error_out_of_memory());
    return elements;
}

void sending_end(runtime *cx, void *elements, cl_event arrival)
{
    if (arrival)
        cx->tables.items[cx->tables.count++] = (sent_table){elements, arrival};
    else
        free(elements);
}

void table_send(execution *e, const ir_instruction *in, const buffer *memory)
{
    size_t count = (size_t)shape_size(&in->shape), width = lz_dtype_size(in->dtype);
    unsigned char *elements = sending_begin(e->c, count * width);
    if (!elements)
        return;
    const uint32_t *sources = in->as.table->sources;
    if (in->op == TABLE_OF_SOURCES)
        memcpy(elements, sources, count * width);
    for (size_t i = 0; i < count && in->op == TABLE_OF_SCALARS; i++)
        memcpy(elements + i * width, &e->arguments[sources[i]].value, width);
    cl_event arrival = NULL;
    bool sent = transfer_run(e->c, TO_DEVICE, memory->memory, elements, count * width, &arrival);
    sending_end(e->cx, elements, sent ? arrival : NULL);
}

void tables_free(runtime *cx)
{
    tables_release(cx, true);
    list_free(&cx->tables);
}
