/* Runs a plan: buffers in, launches, and results into their nodes.
 *
 * Each slot holds a reference to its buffer from the step that fills it to the last that uses it.
 * A node gets its result as soon as its kernel is queued, which frees the inputs early and leaves
 * the graph sound if a later step fails. Nodes may die on the way, but never one that a remaining
 * step needs: an output that is still pending holds it. */
#include "jit/plan/holds.h"
#include "jit/user/routine.h"
#include "runtime/evaluation/evaluation.h"
#include "runtime/evaluation/foreign.h"
#include "runtime/evaluation/plans.h"
#include "runtime/evaluation/whole.h"
#include "runtime/memory/transfer.h"
#include "runtime/record/recorder.h"

static node *node_at(const evaluation *e, uint32_t position)
{
    return e->cx->tape.items.items[position].source;
}

static void result_settle(evaluation *e, uint32_t position, buffer *memory, bool for_good)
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
    (for_good ? node_settle : checkpoint_settle)(&e->cx->graph, n, memory);
}

/* Those that are ready, up to the first at or after a position on the tape. */
static void results_settle(evaluation *e, size_t steps_run, uint32_t end)
{
    for (; e->next_result < e->made->results.count; e->next_result++) {
        const plan_result *result = &e->made->results.items[e->next_result];
        if (result->steps > steps_run || result->position >= end)
            break;
        const tape_item *item = &e->cx->tape.items.items[result->position];
        result_settle(e, result->position, e->slots[result->slot], item->requested || item->kept);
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
            result_settle(e, e->cx->tape.items.items[step->writer].operands[i], e->slots[slot],
                          true);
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
    return buffer_duplicate(e->c, base->memory, 0, e->made->slots.items[step->base].bytes);
}

/* ---- Steps ---- */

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

/* A buffer from the pool still has the data of a released array. */
static void output_clear(evaluation *e, const plan_step *step, uint32_t slot)
{
    bool partial = step->launch ? !(step->launch->flags & LZ_WRITES_ALL)
                                : !step->description && node_at(e, step->writer)->cleared;
    if (partial && e->slots[slot])
        buffer_clear(e->c, e->slots[slot], 0);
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
        if (i == 0 && step->base != PLAN_NONE) {
            e->slots[slot] = base_take(e, step, number, &from_node);
        } else if (step->launch && step->launch->outputs[i].initialised) {
            e->slots[slot] = launch_initial_take(e->c, e->made, number, i, e->slots);
        } else if (slots[slot].bytes > 0) {
            e->slots[slot] = output_create(e, step, slot);
            output_clear(e, step, slot);
        }
    }
    if (e->c->failure || (step->description && !step_launch(e, step)))
        return false;
    if (step->launch && step->launch->foreign && !step_call(e, number)) {
        e->interrupted = true;
        return false;
    }
    /* The base's old value is gone, so the writer can never be computed again. It may be all
     * that holds the results beneath it. */
    if (from_node) {
        results_settle(e, number + 1, step->writer);
        result_settle(e, step->writer, e->slots[step->slots.items[0]], true);
    }
    results_settle(e, number + 1, PLAN_NONE);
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
    results_settle(e, 0, PLAN_NONE);
    for (size_t number = 0; number < made->steps.count; number++)
        if (!step_run(e, number))
            break;
    for (uint32_t slot = 0; slot < made->slots.count; slot++)
        slot_release(e, slot);
}

/* The slot of the node's result, unless another node is to keep that buffer. */
static uint32_t private_slot(const evaluation *e, const node *source)
{
    const plan_result *results = e->made->results.items;
    uint32_t slot = PLAN_NONE;
    size_t takers = 0;
    for (size_t i = 0; i < e->made->results.count; i++)
        if (node_at(e, results[i].position) == source &&
            !e->cx->tape.items.items[results[i].position].kept)
            slot = results[i].slot;
    for (size_t i = 0; i < e->made->results.count; i++)
        takers += results[i].slot == slot;
    return takers == 1 ? slot : PLAN_NONE;
}

static bool tape_has_revoked(const tape *t)
{
    for (size_t i = 0; t->layered && i < t->items.count; i++)
        if (t->items.items[i].source->revoked)
            return true;
    return false;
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
    if (!c->failure && faults_prepare(c, &cx->tape, ready->made->linked)) {
        holds_count_pass(&cx->tape);
        bool missed = tape_has_revoked(&cx->tape);
        plan_run(&e);
        checkpoints_trim(c->graph, missed);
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
    source->stays_pending = true;
    while (nodes_attempt(c, 1, &source, &to)) {
        buffer_release(runtime_of(c->graph), to.filled);
        to.filled = NULL;
    }
    source->stays_pending = false;
    if (!c->failure && (!to.filled || buffer_check_contents(c, to.filled)))
        return to.filled;
    buffer_release(runtime_of(c->graph), to.filled);
    return NULL;
}
