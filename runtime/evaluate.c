/* Runs a plan: buffers in, launches, and results into their nodes.
 *
 * Each slot holds a reference to its buffer from the step that fills it to the last that uses it.
 * A node gets its result as soon as its kernel is queued, which frees the inputs early and leaves
 * the graph sound if a later step fails. Nodes may die on the way, but never one that a remaining
 * step needs: an output that is still pending holds it. */
#include "jit/plan/holds.h"
#include "jit/user/routine.h"
#include "runtime/foreign.h"
#include "runtime/groups.h"
#include "runtime/plans.h"
#include "runtime/profile/probe.h"
#include "runtime/program.h"
#include "runtime/recorder.h"
#include "runtime/transfer.h"
#include "runtime/whole.h"

#include <string.h>

enum {
    PACE_LAUNCHES = 512,
    FLUSH_LAUNCHES = 32,
    FLUSH_BYTES = 16 << 20
};

/* Where the value of a node that stays pending is to go. */
typedef struct delivery {
    buffer *wanted; /* the caller's memory; or NULL, for a buffer from the pool */
    buffer *filled; /* a reference, once a kernel has it as its output */
    uint64_t bytes;
} delivery;

typedef struct evaluation {
    call *c;
    runtime *cx;
    const plan *made;
    profiled_plan *profiled; /* NULL unless the context profiles */
    buffer **slots;
    size_t next_result;
    uint64_t bytes; /* in all its slots */
    program *to_save;
    cl_event overdue;      /* a launch that the host has run too far ahead of */
    delivery *destination; /* for one slot; or NULL */
    uint32_t destination_slot;
    /* It must be planned again: another thread got in the way during a foreign call, or the driver
     * refused a size of work-group. */
    bool interrupted;
} evaluation;

static node *node_at(const evaluation *e, uint32_t position)
{
    return e->cx->tape.items.items[position].source;
}

static void result_settle(evaluation *e, uint32_t position, buffer *memory)
{
    fault_table *faults = &e->cx->faults;
    node *n = node_at(e, position);
    if (n->kind == NODE_BUFFER)
        return;
    if (faults->on_tape.count > 0)
        buffer_set_doubt(faults, memory, faults->on_tape.items[position].doubt);
    if (e->destination && memory == e->destination->filled)
        return;
    memory->references++;
    node_settle(&e->cx->graph, n, memory);
}

static void results_settle(evaluation *e, size_t steps_run)
{
    for (; e->next_result < e->made->results.count; e->next_result++) {
        const plan_result *result = &e->made->results.items[e->next_result];
        if (result->steps > steps_run)
            break;
        result_settle(e, result->position, e->slots[result->slot]);
    }
}

/* ---- Writes in place ---- */

/* The node that holds the base's buffer, if the writer is its only way to be reached. */
static const node *sole_holder(const node *writer)
{
    const node *base = writer->operands[0];
    while (base->references == 1 && base->kind == NODE_RESHAPE)
        base = base->operands[0];
    return base->references == 1 && base->kind == NODE_BUFFER ? base : NULL;
}

/* New values that were computed from the base still hold it, until they get their own results. */
static void inputs_settle(evaluation *e, const plan_step *step)
{
    const node *writer = node_at(e, step->writer);
    for (int i = 1; i < writer->operand_count; i++) {
        uint32_t slot = step->operand_slots[i];
        if (slot != PLAN_NONE && e->slots[slot])
            result_settle(e, e->cx->tape.items.items[step->writer].operands[i], e->slots[slot]);
    }
}

/* The buffer to write into: the base's own if it is ours and nothing else can see it, and otherwise
 * a copy. */
static buffer *base_take(evaluation *e, const plan_step *step, size_t number, bool *from_node)
{
    buffer *base = e->slots[step->base];
    bool last = !base->loan && e->made->slots.items[step->base].last_step == number;
    for (size_t i = 1; i < step->slots.count; i++)
        last &= step->slots.items[i] != step->base;
    if (last && base->references == 2 && !sole_holder(node_at(e, step->writer)) &&
        node_at(e, step->writer)->operands[0]->handles == 0)
        inputs_settle(e, step);
    *from_node = last && base->references == 2 && sole_holder(node_at(e, step->writer));
    if (*from_node || (last && base->references == 1)) {
        base->references++;
        return base;
    }
    uint64_t bytes = e->made->slots.items[step->base].bytes;
    buffer *copy = buffer_create(e->c, bytes);
    if (copy) {
        e->cx->counters[LZ_BUFFER_COPIES]++;
        transfer_on_device(e->c, base->memory, 0, copy->memory, bytes);
    }
    return copy;
}

/* ---- Launches ---- */

static const void *patch_source(const evaluation *e, const plan_patch *patch)
{
    if (patch->role == ROLE_EPOCH)
        return &e->cx->mail.epoch;
    if (patch->role == ROLE_FAULT)
        return &e->cx->faults.on_tape.items[patch->position].record;
    return &e->cx->tape.items.items[patch->position].value;
}

static cl_int arguments_set(evaluation *e, const plan_step *step)
{
    const kernel *k = step->description;
    cl_kernel entry = ((program *)step->program)->entry;
    for (size_t i = 0; i < step->patches.count; i++) {
        const plan_patch *patch = &step->patches.items[i];
        memcpy(step->parameters + patch->offset, patch_source(e, patch), patch->size);
    }
    if (k->whole)
        return whole_arguments_set(entry, step, e->slots);
    cl_int code = CL_SUCCESS;
    cl_uint index = 0;
    for (; index < step->slots.count && code == CL_SUCCESS; index++) {
        const buffer *memory = e->slots[step->slots.items[index]];
        code = clSetKernelArg(entry, index, sizeof(cl_mem), memory ? &memory->memory : NULL);
    }
    if (k->checks && code == CL_SUCCESS)
        code = clSetKernelArg(entry, index++, sizeof(cl_mem), &e->cx->faults.memory);
    if (k->linked && code == CL_SUCCESS)
        code = clSetKernelArg(entry, index++, sizeof(cl_mem), &e->cx->mail.memory);
    size_t each = k->fixed_name ? sizeof(cl_long) : step->parameter_bytes;
    for (size_t offset = 0; offset < step->parameter_bytes && code == CL_SUCCESS; offset += each)
        code = clSetKernelArg(entry, index++, each, step->parameters + offset);
    return code;
}

static cl_int step_enqueue(const evaluation *e, const plan_step *step, cl_event *launched)
{
    runtime *cx = e->cx;
    size_t local = step->description->local_size;
    work_range range = {1, {step->groups * local}, {local}};
    if (step->launch)
        range = work_range_of(launch_work(step->launch, step->description->gpu_form));
    probe p = probe_start(cx);
    cl_int code = clEnqueueNDRangeKernel(
        cx->queue, ((program *)step->program)->entry, range.dimensions, NULL, range.global,
        range.local[0] > 0 ? range.local : NULL, 0, NULL, launched ? launched : probe_event(&p));
    if (p.on && code == CL_SUCCESS) {
        probe_share(&p, launched ? *launched : NULL);
        probe_measure(&p, range.dimensions, range.global, range.local);
        probe_launch(cx, &p, e->profiled, (size_t)(step - e->made->steps.items));
    }
    return code;
}

static bool step_launch(evaluation *e, const plan_step *step)
{
    runtime *cx = e->cx;
    program *made = step->program;
    if (step->groups == 0)
        return true;
    if (step->description->linked && !mail_prepare(e->c, step->mail_bytes))
        return false;
    if (!call_check_opencl(e->c, arguments_set(e, step), "set a kernel's arguments"))
        return false;
    cl_event launched = NULL, *wanted = ++cx->unpaced >= PACE_LAUNCHES ? &launched : NULL;
    cl_int code = step_enqueue(e, step, wanted);
    if (pool_relieve(cx, code))
        code = step_enqueue(e, step, wanted);
    e->interrupted = code != CL_SUCCESS && groups_narrow(e->c, step, code);
    if (e->interrupted || !call_check_opencl(e->c, code, "launch a kernel"))
        return false;
    cx->counters[LZ_KERNEL_LAUNCHES]++;
    cx->unflushed++;
    if (wanted) {
        if (e->overdue)
            clReleaseEvent(e->overdue);
        e->overdue = cx->pace;
        cx->pace = launched;
        cx->unpaced = 0;
    }
    if (made->unsaved && !made->launched) {
        made->references++;
        made->next_to_save = e->to_save;
        e->to_save = made;
    }
    made->launched = true;
    return true;
}

static bool step_call(evaluation *e, size_t number)
{
    probe p = probe_start(e->cx);
    probe_mark(e->cx, &p, &p.opening);
    bool undisturbed = foreign_run(e->c, e->made, number, e->slots);
    if (!e->c->failure)
        probe_mark(e->cx, &p, &p.event);
    probe_launch(e->cx, &p, e->profiled, number);
    return undisturbed;
}

static void slot_release(evaluation *e, uint32_t slot)
{
    buffer_release(e->cx, e->slots[slot]);
    e->slots[slot] = NULL;
}

/* Fixed kernels are free to use the room at the end of a buffer, which a destination lacks. */
static buffer *output_create(evaluation *e, const plan_step *step, uint32_t slot)
{
    uint64_t bytes = e->made->slots.items[slot].bytes;
    delivery *to = e->destination;
    if (!to || slot != e->destination_slot || bytes != to->bytes || !step->description ||
        step->description->fixed_name)
        return buffer_create(e->c, bytes);
    to->filled = to->wanted ? to->wanted : buffer_create(e->c, bytes);
    if (to->filled)
        to->filled->references += to->wanted ? 2 : 1;
    return to->filled;
}

static bool step_run(evaluation *e, size_t number)
{
    const plan_step *step = &e->made->steps.items[number];
    const plan_slot *slots = e->made->slots.items;
    bool from_node = false;
    if (step->launch)
        launch_inputs_align(e->c, e->made, number, e->slots);
    for (size_t i = 0; i < step->output_count && !e->c->failure; i++) {
        uint32_t slot = step->slots.items[i];
        if (i == 0 && step->base != PLAN_NONE)
            e->slots[slot] = base_take(e, step, number, &from_node);
        else if (step->launch && step->launch->outputs[i].initialised)
            e->slots[slot] = launch_initial_take(e->c, e->made, number, i, e->slots);
        else if (slots[slot].bytes > 0)
            e->slots[slot] = output_create(e, step, slot);
    }
    if (e->c->failure || (step->description && !step_launch(e, step)))
        return false;
    if (step->launch && step->launch->foreign && !step_call(e, number)) {
        e->interrupted = true;
        return false;
    }
    /* The base's old value is gone, so the writer can never be computed again. */
    if (from_node)
        result_settle(e, step->writer, e->slots[step->slots.items[0]]);
    results_settle(e, number + 1);
    for (size_t i = 0; i < step->slots.count; i++)
        if (slots[step->slots.items[i]].last_step == number)
            slot_release(e, step->slots.items[i]);
    if (step->base != PLAN_NONE && slots[step->base].last_step == number)
        slot_release(e, step->base);
    return true;
}

static void plan_run(evaluation *e)
{
    const plan *made = e->made;
    for (size_t i = 0; i < made->slots.count; i++) {
        uint32_t leaf = made->slots.items[i].leaf;
        e->bytes += made->slots.items[i].bytes;
        e->slots[i] = leaf == PLAN_NONE ? NULL : node_at(e, leaf)->as.buffer;
        if (e->slots[i])
            e->slots[i]->references++;
    }
    results_settle(e, 0);
    for (size_t number = 0; number < made->steps.count; number++)
        if (!step_run(e, number))
            break;
    for (uint32_t slot = 0; slot < made->slots.count; slot++)
        slot_release(e, slot);
}

/* Waits only after a build, whose binary is complete once it has run, or to keep the queue short.
 */
static void evaluation_finish(evaluation *e)
{
    runtime *cx = e->cx;
    /* A flush costs half as much again as a launch, so small launches share one. */
    if (e->bytes >= FLUSH_BYTES || cx->unflushed >= FLUSH_LAUNCHES) {
        clFlush(cx->queue);
        cx->unflushed = 0;
    }
    if (e->profiled)
        probe_collect(cx);
    if (!e->to_save && !e->overdue)
        return;
    graph_pause(&cx->graph);
    cl_int code = e->to_save ? clFinish(cx->queue) : clWaitForEvents(1, &e->overdue);
    graph_resume(&cx->graph);
    if (e->overdue)
        clReleaseEvent(e->overdue);
    call_check_opencl(e->c, code, "run a kernel");
    while (e->to_save) {
        program *made = e->to_save;
        e->to_save = made->next_to_save;
        program_save(cx, made);
        program_release(made);
    }
}

/* The slot of the node's result, unless another node is to keep that buffer. */
static uint32_t private_slot(const evaluation *e, const node *source)
{
    const plan_result *results = e->made->results.items;
    uint32_t slot = PLAN_NONE;
    size_t takers = 0;
    for (size_t i = 0; i < e->made->results.count; i++)
        if (node_at(e, results[i].position) == source)
            slot = results[i].slot;
    for (size_t i = 0; i < e->made->results.count; i++)
        takers += results[i].slot == slot;
    return takers == 1 ? slot : PLAN_NONE;
}

/* Returns whether it was interrupted. It has then settled a foreign call's outputs or lowered a
 * limit, so the attempts come to an end. */
static bool nodes_attempt(call *c, size_t count, node *const *nodes, delivery *destination)
{
    runtime *cx = runtime_of(c->graph);
    if (cx->recorder)
        recorder_note(cx->recorder, c, count, nodes);
    probe preparing = probe_start(cx);
    ready_plan *ready = plan_prepare(c, count, nodes);
    if (!ready)
        return false;
    if (!list_reserve(&cx->slots, ready->made->slots.count))
        call_fail_with(c, error_out_of_memory());
    evaluation e = {.c = c, .cx = cx, .made = ready->made, .slots = cx->slots.items};
    e.destination = destination;
    e.destination_slot = destination ? private_slot(&e, nodes[0]) : PLAN_NONE;
    if (preparing.on && !c->failure)
        e.profiled = probe_evaluation(c, &preparing, ready);
    if (!c->failure && faults_prepare(c, &cx->tape)) {
        holds_count_pass(&cx->tape);
        plan_run(&e);
        evaluation_finish(&e);
    }
    profiled_plan_release(e.profiled);
    plan_release(ready);
    return e.interrupted && !c->failure;
}

bool context_evaluate(call *c, size_t count, node *const *nodes)
{
    while (nodes_attempt(c, count, nodes, NULL))
        continue;
    return !c->failure;
}

buffer *context_evaluate_apart(call *c, node *source, buffer *destination)
{
    delivery to = {.wanted = destination, .bytes = node_bytes(source)};
    while (nodes_attempt(c, 1, &source, &to)) {
        buffer_release(runtime_of(c->graph), to.filled);
        to.filled = NULL;
    }
    if (!c->failure && (!to.filled || buffer_check_contents(c, to.filled)))
        return to.filled;
    buffer_release(runtime_of(c->graph), to.filled);
    return NULL;
}
