#include "runtime/memory/faults.h"

#include "jit/base/numbers.h"
#include "jit/graph/build.h"
#include "jit/ir/elimination.h"
#include "jit/ir/table.h"
#include "runtime/caching/plans.h"
#include "runtime/context/context.h"
#include "runtime/memory/pool.h"

#include <inttypes.h>
#include <string.h>

static bool taint_exists(taint known)
{
    return known.records != 0 || known.fault;
}

void buffer_set_taint(fault_table *faults, buffer *memory, taint known)
{
    bool listed = taint_exists(memory->taint);
    if (!listed && !taint_exists(known))
        return;
    error_retain(known.fault);
    error_release(memory->taint.fault);
    memory->taint = known;
    if (!listed) {
        memory->previous = NULL;
        memory->next = faults->tainted;
        if (memory->next)
            memory->next->previous = memory;
        faults->tainted = memory;
    } else if (!taint_exists(known)) {
        *(memory->previous ? &memory->previous->next : &faults->tainted) = memory->next;
        if (memory->next)
            memory->next->previous = memory->previous;
    }
}

/* ---- From records to errors ---- */

static const error *record_site(const fault_table *faults, size_t number, uint32_t source)
{
    for (size_t i = 0; i < faults->round_sites.count; i++) {
        const round_site *own = &faults->round_sites.items[i];
        if (own->source == source && number >= own->first_record && number < own->end_record)
            return own->site;
    }
    return faults->sites.items[number];
}

static error *flaw_error(const error *site, uint32_t code)
{
    static const char *const causes[FLAW_KINDS] = {
        [LZ_FLAW_NOT_FINITE] = "holds a NaN or an infinity",
        [LZ_FLAW_SIDES_NOT_FINITE] = "has a NaN or an infinity on its right-hand side",
        [LZ_FLAW_STRAY_PIVOT] = "has a pivot that is not one of its rows",
        [LZ_FLAW_SINGULAR] = "is singular",
        [LZ_FLAW_NOT_DEFINITE] = "is not positive definite"};
    uint32_t place = code / FLAW_KINDS, flaw = code % FLAW_KINDS;
    lz_status status = flaw == LZ_FLAW_STRAY_PIVOT ? LZ_ERROR_INDEX : LZ_ERROR_ARGUMENT;
    const char *cause = causes[flaw] ? causes[flaw] : "has a flaw that is no lz_flaw";
    if (place == 0)
        return error_new(status, "%s: the matrix %s", error_message(site), cause);
    return error_new(status, "%s: matrix %" PRIu32 "%s of the stack %s", error_message(site),
                     place - 1, place == LAST_FLAWED_PLACE ? " or a later one" : "", cause);
}

/* NULL if the record was not raised. */
static error *record_error(const fault_table *faults, size_t number)
{
    const uint32_t *words = faults->records[number].words;
    if (words[0] == 0)
        return NULL;
    if (!faults->sites.items[number])
        return error_new(
            LZ_ERROR_DEVICE,
            "the work-groups of a long reduction or scan did not get to run together, "
            "as on a GPU that is shared or divided; compute the array again, which this "
            "context will now do in separate kernels");
    if (words[0] == RAISED_FLAW)
        return error_make_urgent(flaw_error(faults->sites.items[number], words[2] ^ FLAW_ORDER));
    const error *site = record_site(faults, number, words[1] / 8 - 1);
    uint64_t index = words[2] | (uint64_t)words[3] << 32;
    if (error_status(site) == LZ_ERROR_ARGUMENT)
        return error_new(LZ_ERROR_ARGUMENT, "%s: " NEGATIVE_POWER_FORMAT, error_message(site),
                         (int64_t)index);
    if (error_status(site) == LZ_ERROR_SHAPE)
        return error_new(LZ_ERROR_SHAPE, "%s: there are no elements, since the mask selects none",
                         error_message(site));
    uint64_t extent = words[4] | (uint64_t)words[5] << 32;
    uint32_t rule = words[1] % 8 / 2;
    bool negative = !(words[1] & 1) && index >> 63;
    if (rule == CHECK_RISE)
        return error_new(LZ_ERROR_INDEX,
                         "%s: offsets must not fall, but the one at position %" PRIu64
                         " is less than the one before it",
                         error_message(site), index);
    if (rule == CHECK_OFFSET)
        return error_new(
            LZ_ERROR_INDEX, "%s: offset %s%" PRIu64 " is out of range for %" PRIu64 " elements",
            error_message(site), negative ? "-" : "", negative ? 0 - index : index, extent - 1);
    return error_new(
        LZ_ERROR_INDEX, "%s: index %s%" PRIu64 " is out of range for an axis of extent %" PRIu64,
        error_message(site), negative ? "-" : "", negative ? 0 - index : index, extent);
}

static void blame_by_bit(fault_table *faults)
{
    for (size_t number = 0; number < faults->sites.count; number++) {
        error *fault = record_error(faults, number);
        for (buffer *memory = faults->tainted; fault && memory; memory = memory->next)
            if (memory->taint.records >> number & 1 && !memory->taint.fault)
                memory->taint.fault = error_retain(fault);
        error_release(fault);
    }
}

/* Returns whether it added anything. */
static bool taint_join(taint *own, taint other)
{
    bool adds = (other.records & ~own->records) != 0 || (other.fault && !own->fault);
    own->records |= other.records;
    own->fault = own->fault ? own->fault : error_retain(other.fault);
    return adds;
}

/* Passes taints on to users, and from each round of a loop to the next. The end of a loop takes
 * only its condition's, so that a fault in one part of the state leaves the others sound. With
 * `blames`, each raised record becomes the fault of its check, unless that follows from another. */
static void taints_spread(fault_table *faults, const ir_function *f, bool blames)
{
    value_taint *by_value = faults->by_value.items;
    for (bool again = true; again;) {
        again = false;
        for (size_t i = 0; i < faults->by_value.count; i++) {
            value_taint *own = &by_value[i];
            const ir_instruction *in = ir_at(f, i);
            for (int k = in->kind == IR_NEXT && !in->op ? 2 : 0; k < in->operand_count; k++)
                taint_join(&own->taint, by_value[in->operands[k]->position].taint);
            if (blames && own->checks && !own->taint.fault)
                own->taint.fault = record_error(faults, own->record);
            if (in->kind == IR_NEXT)
                again |= taint_join(&by_value[in->operands[0]->position].taint,
                                    by_value[in->operands[1]->position].taint);
        }
    }
}

static void blame_by_position(fault_table *faults)
{
    const value_taint *by_value = faults->by_value.items;
    taints_spread(faults, faults->by_position, true);
    for (buffer *memory = faults->tainted; memory; memory = memory->next)
        if (memory->taint.records != 0 && !memory->taint.fault)
            memory->taint.fault = error_retain(by_value[memory->taint.records - 1].taint.fault);
}

static void sites_clear(fault_table *faults)
{
    ir_release(faults->by_position);
    faults->by_position = NULL;
    faults->has_stall_record = faults->has_urgent = false;
    while (faults->sites.count > 0)
        error_release(faults->sites.items[--faults->sites.count]);
    while (faults->round_sites.count > 0)
        error_release(faults->round_sites.items[--faults->round_sites.count].site);
}

static bool records_read(call *c)
{
    runtime *cx = runtime_of(c->graph);
    fault_table *faults = &cx->faults;
    cl_int code = clEnqueueReadBuffer(cx->queue, faults->memory, CL_TRUE, 0,
                                      faults->sites.count * sizeof(fault_record), faults->records,
                                      0, NULL, NULL);
    return call_check_opencl(c, code, "read the fault table");
}

bool faults_settle(call *c)
{
    runtime *cx = runtime_of(c->graph);
    fault_table *faults = &cx->faults;
    size_t bytes = faults->sites.count * sizeof(fault_record);
    if (!records_read(c))
        return false;
    bool raised = false;
    for (size_t number = 0; number < faults->sites.count; number++)
        raised |= faults->records[number].words[0] != 0;
    if (faults->has_stall_record && faults->records[faults->stall_record].words[0] != 0) {
        cx->graph.limits.inline_ptx = false;
        plans_free(cx);
    }
    if (raised) {
        (faults->by_position ? blame_by_position : blame_by_bit)(faults);
        cl_int code = clEnqueueWriteBuffer(cx->queue, faults->memory, CL_TRUE, 0, bytes,
                                           memset(faults->records, 0, bytes), 0, NULL, NULL);
        if (!call_check_opencl(c, code, "clear the fault table"))
            return false;
    }
    sites_clear(faults);
    for (buffer *memory = faults->tainted, *next = NULL; memory; memory = next) {
        next = memory->next;
        buffer_set_taint(faults, memory, (taint){0, memory->taint.fault});
    }
    return true;
}

bool faults_poll(call *c, uint32_t position)
{
    fault_table *faults = &runtime_of(c->graph)->faults;
    if (faults->by_value.count == 0)
        return false;
    const taint *own = &faults->by_value.items[position].taint;
    if (own->fault || own->records == 0 || !records_read(c))
        return own->fault != NULL;
    uint64_t raised = 0;
    for (size_t number = 0; number < faults->sites.count; number++)
        raised |= (uint64_t)(faults->records[number].words[0] != 0) << number % FAULT_BITS;
    if (!faults->by_position || raised == 0)
        return (own->records & raised) != 0;
    taints_spread(faults, faults->by_position, true);
    return own->fault != NULL;
}

bool faults_report_urgent(call *c, size_t count, node *const *nodes)
{
    fault_table *faults = &runtime_of(c->graph)->faults;
    if (faults->has_urgent && !faults_settle(c))
        return false;
    for (size_t i = 0; i < count && faults->tainted; i++) {
        const buffer *memory = nodes[i]->kind == NODE_BUFFER ? nodes[i]->as.buffer : NULL;
        if (memory && error_is_urgent(memory->taint.fault))
            return call_fail_with(c, error_retain(memory->taint.fault));
    }
    return true;
}

/* ---- Before an evaluation ---- */

static void records_free(fault_table *faults)
{
    if (faults->memory)
        clReleaseMemObject(faults->memory);
    free(faults->records);
    faults->memory = NULL;
    faults->records = NULL;
    faults->capacity = 0;
}

/* The table grows only for more checks than there are bits, and then no record is in use. */
static bool records_reserve(call *c, size_t count)
{
    runtime *cx = runtime_of(c->graph);
    fault_table *faults = &cx->faults;
    if (count <= faults->capacity)
        return true;
    size_t capacity = (size_t)greatest(FAULT_BITS, power_above((int64_t)count));
    if (!call_permit_allocation(c, "table of faults", capacity * sizeof(fault_record)))
        return false;
    records_free(faults);
    faults->records = calloc(capacity, sizeof(fault_record));
    if (!faults->records || !list_reserve(&faults->sites, capacity))
        return call_fail_with(c, error_out_of_memory());
    cl_int code = CL_SUCCESS;
    faults->memory = scratch_create(cx, capacity * sizeof(fault_record), faults->records, &code);
    faults->capacity = code == CL_SUCCESS ? capacity : 0;
    return call_check_opencl(c, code, "allocate the fault table");
}

static void value_taints_clear(fault_table *faults)
{
    while (faults->by_value.count > 0)
        error_release(faults->by_value.items[--faults->by_value.count].taint.fault);
}

static void value_taint_add(fault_table *faults, const ir_instruction *in, const ir_argument *given,
                            bool linked)
{
    bool may_stall = linked && (in->kind == IR_REDUCE || in->kind == IR_SCAN);
    value_taint own = {.taint = in->kind == IR_ARRAY ? given->array->taint : (taint){0},
                       .checks = ir_kind_checks(in->kind) || may_stall};
    if (own.checks) {
        own.record = may_stall ? faults->stall_record : (uint32_t)faults->sites.count;
        own.taint.records |= (uint64_t)1 << own.record % FAULT_BITS;
    }
    faults->has_urgent |=
        in->kind == IR_ELIMINATE || (in->kind == IR_CHECK && in->op == CHECK_MATRIX);
    if (ir_kind_checks(in->kind))
        faults->sites.items[faults->sites.count++] = error_retain(given->site);
    error_retain(own.taint.fault);
    faults->by_value.items[faults->by_value.count++] = own;
}

/* A rolled check has the site of its last round, so only others need keeping. */
static bool round_sites_add(fault_table *faults, const ir_instruction *listing,
                            const ir_argument *arguments, round_site records)
{
    int64_t count = shape_size(&listing->shape), columns = listing->shape.extents[1];
    const uint32_t *sources = listing->as.table->sources, *last = sources + count - columns;
    for (int64_t i = 0; i < count; i++) {
        records.source = sources[i];
        records.site = arguments[sources[i]].site;
        const error *usual = arguments[last[i % columns]].site;
        if (strcmp(error_message(records.site), error_message(usual)) == 0)
            continue;
        if (!list_push(&faults->round_sites, records))
            return false;
        error_retain(records.site);
    }
    return true;
}

bool faults_prepare(call *c, const ir_function *f, const ir_argument *arguments, bool linked)
{
    fault_table *faults = &runtime_of(c->graph)->faults;
    size_t used = faults->sites.count, needed = f->check_count + linked;
    /* Urgent records that are still in use are those of an evaluation that failed. */
    if (used > 0 && (used + needed > FAULT_BITS || faults->has_urgent) && !faults_settle(c))
        return false;
    value_taints_clear(faults);
    if (needed == 0 && !faults->tainted)
        return true;
    if (!records_reserve(c, needed))
        return false;
    if (!list_reserve(&faults->by_value, f->instructions.count))
        return call_fail_with(c, error_out_of_memory());
    if (needed > FAULT_BITS)
        faults->by_position = ir_retain(f);
    if (linked && !faults->has_stall_record) {
        faults->has_stall_record = true;
        faults->stall_record = (uint32_t)faults->sites.count;
        faults->sites.items[faults->sites.count++] = NULL;
    }
    round_site records = {.first_record = faults->sites.count,
                          .end_record = faults->sites.count + f->check_count};
    for (size_t i = 0; i < f->instructions.count; i++) {
        const ir_instruction *in = ir_at(f, i);
        value_taint_add(faults, in, &arguments[in->source], linked);
        if (in->kind == IR_TABLE && in->op == TABLE_OF_SOURCES &&
            !round_sites_add(faults, in, arguments, records))
            return call_fail_with(c, error_out_of_memory());
    }
    taints_spread(faults, f, false);
    return true;
}

void faults_free(fault_table *faults)
{
    value_taints_clear(faults);
    list_free(&faults->by_value);
    sites_clear(faults);
    list_free(&faults->sites);
    list_free(&faults->round_sites);
    records_free(faults);
}
