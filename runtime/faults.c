#include "runtime/faults.h"

#include "jit/plan/kernel.h"
#include "runtime/context.h"

#include <inttypes.h>

typedef uint32_t fault_records[FAULT_RECORDS][FAULT_WORDS];

static bool doubt_exists(doubt known)
{
    return known.records != 0 || known.fault;
}

void buffer_set_doubt(fault_table *faults, buffer *memory, doubt known)
{
    bool listed = doubt_exists(memory->doubt);
    if (!listed && !doubt_exists(known))
        return;
    error_retain(known.fault);
    error_release(memory->doubt.fault);
    memory->doubt = known;
    if (!listed) {
        memory->previous = NULL;
        memory->next = faults->doubted;
        if (memory->next)
            memory->next->previous = memory;
        faults->doubted = memory;
    } else if (!doubt_exists(known)) {
        *(memory->previous ? &memory->previous->next : &faults->doubted) = memory->next;
        if (memory->next)
            memory->next->previous = memory->previous;
    }
}

static error *record_error(const uint32_t *record, const error *origin)
{
    uint64_t index = record[2] | (uint64_t)record[3] << 32,
             extent = record[4] | (uint64_t)record[5] << 32;
    bool negative = !record[1] && index >> 63;
    return error_new(
        LZ_ERROR_INDEX, "%s: index %s%" PRIu64 " is out of range for an axis of extent %" PRIu64,
        error_message(origin), negative ? "-" : "", negative ? 0 - index : index, extent);
}

static void record_blame(fault_table *faults, unsigned index, const uint32_t *record)
{
    error *fault = record_error(record, faults->origins[index]);
    for (buffer *memory = faults->doubted; memory; memory = memory->next)
        if (memory->doubt.records >> index & 1 && !memory->doubt.fault)
            memory->doubt.fault = error_retain(fault);
    error_release(fault);
}

static bool records_clear(call *c)
{
    static const fault_records zeros;
    runtime *cx = runtime_of(c->graph);
    return call_check_opencl(c,
                             clEnqueueWriteBuffer(cx->queue, cx->faults.memory, CL_TRUE, 0,
                                                  sizeof zeros, zeros, 0, NULL, NULL),
                             "clear the fault table");
}

bool faults_settle(call *c)
{
    runtime *cx = runtime_of(c->graph);
    fault_table *faults = &cx->faults;
    fault_records records;
    cl_int code = clEnqueueReadBuffer(cx->queue, faults->memory, CL_TRUE, 0, sizeof records,
                                      records, 0, NULL, NULL);
    if (!call_check_opencl(c, code, "read the fault table"))
        return false;
    bool raised = false;
    for (unsigned i = 0; i < faults->used; i++) {
        if (records[i][0] != 0)
            record_blame(faults, i, records[i]);
        raised |= records[i][0] != 0;
    }
    if (raised && !records_clear(c))
        return false;
    while (faults->used > 0)
        error_release(faults->origins[--faults->used]);
    for (buffer *memory = faults->doubted, *next = NULL; memory; memory = next) {
        next = memory->next;
        buffer_set_doubt(faults, memory, (doubt){0, memory->doubt.fault});
    }
    return true;
}

static bool records_reserve(call *c, size_t count)
{
    runtime *cx = runtime_of(c->graph);
    fault_table *faults = &cx->faults;
    if (faults->memory)
        return faults->used == 0 || faults->used + count <= FAULT_RECORDS || faults_settle(c);
    fault_records zeros = {{0}};
    cl_int code = CL_SUCCESS;
    faults->memory = clCreateBuffer(cx->opencl, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                                    sizeof zeros, zeros, &code);
    return call_check_opencl(c, code, "allocate the fault table");
}

static void tape_doubts_clear(fault_table *faults)
{
    while (faults->on_tape.count > 0)
        error_release(faults->on_tape.items[--faults->on_tape.count].doubt.fault);
}

bool faults_prepare(call *c, const tape *t)
{
    fault_table *faults = &runtime_of(c->graph)->faults;
    tape_doubts_clear(faults);
    if (t->check_count == 0 && !faults->doubted)
        return true;
    if (t->check_count > 0 && !records_reserve(c, t->check_count))
        return false;
    if (!list_reserve(&faults->on_tape, t->items.count))
        return call_fail_with(c, error_out_of_memory());
    unsigned next_record = faults->used;
    for (size_t i = 0; i < t->items.count; i++) {
        const tape_item *item = &t->items.items[i];
        const node *n = item->source;
        tape_doubt own = {.doubt = n->kind == NODE_BUFFER ? n->as.buffer->doubt : (doubt){0}};
        for (int k = 0; k < n->operand_count; k++) {
            doubt inherited = faults->on_tape.items[item->operands[k]].doubt;
            own.doubt.records |= inherited.records;
            own.doubt.fault = own.doubt.fault ? own.doubt.fault : inherited.fault;
        }
        if (n->kind == NODE_CHECK) {
            own.record = next_record++ % FAULT_RECORDS;
            own.doubt.records |= (uint64_t)1 << own.record;
            if (faults->used < FAULT_RECORDS)
                faults->origins[faults->used++] = error_retain(n->as.check.origin);
        }
        error_retain(own.doubt.fault);
        faults->on_tape.items[faults->on_tape.count++] = own;
    }
    return true;
}

void faults_free(fault_table *faults)
{
    tape_doubts_clear(faults);
    list_free(&faults->on_tape);
    while (faults->used > 0)
        error_release(faults->origins[--faults->used]);
    if (faults->memory)
        clReleaseMemObject(faults->memory);
}
