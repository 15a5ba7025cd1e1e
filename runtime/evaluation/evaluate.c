/* Evaluates nodes: finds the plan for their capture, runs it, and settles them with its results.
 *
 * A node gets its result as soon as its kernel is queued, which frees the inputs early and leaves
 * the graph sound if a later step fails. Nodes may die on the way, but never one that a remaining
 * step needs: an output that is still pending holds it. */
#include "runtime/evaluation/evaluate.h"

#include "jit/graph/holds.h"
#include "runtime/evaluation/execute.h"
#include "runtime/evaluation/foreign.h"
#include "runtime/evaluation/prepare.h"
#include "runtime/evaluation/rounds.h"
#include "runtime/memory/faults.h"
#include "runtime/memory/transfer.h"
#include "runtime/record/recorder.h"

static node *node_at(const execution *e, uint32_t position)
{
    return capture_node(&e->cx->capture, ir_at(e->made->function, position));
}

static void node_take(execution *e, const ir_instruction *value, buffer *memory, bool for_good)
{
    node *n = capture_node(&e->cx->capture, value);
    if (n->kind == NODE_BUFFER)
        return;
    memory->references++;
    for_good |= e->cx->capture.items.items[value->source].kept;
    (for_good ? node_settle : checkpoint_settle)(&e->cx->graph, n, memory);
    if (e->profiled)
        probe_result(e->cx, n);
}

/* ---- Writes in place ---- */

enum {
    PRIVATE_NODES = 64 /* that are looked at before a base counts as shared */
};

/* Nodes beneath a writer, and how many of their references come from those that die with it. */
typedef struct holdings {
    struct holding {
        const node *held;
        uint32_t references;
    } items[PRIVATE_NODES];
    size_t count;
} holdings;

/* Counts one more, and returns whether that was the last. */
static bool holding_completes(holdings *h, const node *n)
{
    if (n->references == 1)
        return true;
    size_t i = 0;
    while (i < h->count && h->items[i].held != n)
        i++;
    if (i == PRIVATE_NODES)
        return false;
    if (i == h->count)
        h->items[h->count++] = (struct holding){n, 0};
    return ++h->items[i].references == n->references;
}

/* Whether the base is held only by the writer, and by values that die with that. An expansion may
 * store nothing but stages of those, so they cannot be settled. */
static bool base_is_private(const node *base, const node *writer)
{
    const node *dying[PRIVATE_NODES];
    holdings shared;
    size_t count = 1;
    dying[0] = writer;
    shared.count = 0;
    for (size_t next = 0; next < count; next++) {
        for (int i = 0; i < dying[next]->operand_count; i++) {
            const node *n = dying[next]->operands[i];
            if ((n != base && n->operand_count == 0) || !holding_completes(&shared, n))
                continue;
            if (n == base)
                return true;
            if (count < PRIVATE_NODES)
                dying[count++] = n;
        }
    }
    return false;
}

/* Whether the buffer belongs to the writer's base, and the writer is the only way to reach that.
 * An update on the way is one that a pass has dropped. */
static bool writer_is_sole_holder(const node *writer, const buffer *memory)
{
    const node *base = writer->operands[0];
    for (int i = 0; i < PRIVATE_NODES && (base->kind == IR_RESHAPE || base->kind == IR_UPDATE); i++)
        base = base->operands[0];
    return base->kind == NODE_BUFFER && base->as.buffer == memory && base_is_private(base, writer);
}

/* New values that were computed from the base still hold it, until they get their own results. */
static void inputs_settle(execution *e, const plan_step *step, const node *writer)
{
    const ir_instruction *in = ir_at(e->made->function, step->writer);
    for (int i = 1; i < in->operand_count; i++) {
        const ir_instruction *input = in->operands[i];
        uint32_t slot = step->operand_slots[i];
        if (input->is_stage || slot == PLAN_NONE || !e->slots[slot])
            continue;
        for (int k = 1; k < writer->operand_count; k++)
            if (writer->operands[k] == node_at(e, input->position))
                execution_deliver(e, input->position, e->slots[slot], true);
    }
}

/* A stage has no node to settle, so its base stays as it is, in case a later step fails. A history
 * needs it too. */
static bool base_give_up(execution *e, const plan_step *step)
{
    if (ir_at(e->made->function, step->writer)->is_stage ||
        history_is_kept(&e->cx->graph.nodes.history))
        return false;
    const node *writer = node_at(e, step->writer);
    const buffer *base = e->slots[step->base];
    if (!writer_is_sole_holder(writer, base) && writer->operands[0]->handles == 0)
        inputs_settle(e, step, writer);
    return base->references == 2 && writer_is_sole_holder(writer, base);
}

/* ---- Foreign calls ---- */

/* An output that the plan has yet to settle. Nothing in the capture need hold it. */
typedef struct awaited {
    node *output;
    buffer *memory; /* if the step that is running fills it */
} awaited;

typedef LIST(awaited) awaited_list;

static bool outputs_hold(execution *e, size_t number, awaited_list *held)
{
    const plan *made = e->made;
    for (size_t i = made->results.count; i-- > 0 && made->results.items[i].steps > number;) {
        const plan_result *result = &made->results.items[i];
        node *n = node_at(e, result->position);
        if (n->kind != IR_OUTPUT)
            continue;
        buffer *memory = result->steps == number + 1 ? e->slots[result->slot] : NULL;
        if (!list_push(held, (awaited){n, memory}))
            return call_fail_with(e->c, error_out_of_memory());
        n->references++;
        /* From here on, whoever reads the fault table keeps this taint up to date. */
        if (memory)
            buffer_take_taint(&e->cx->faults, memory, result->position);
    }
    return true;
}

static void outputs_release(call *c, awaited_list *held, bool settle)
{
    for (size_t i = 0; i < held->count; i++) {
        awaited *next = &held->items[i];
        if (settle && next->memory && next->output->kind == IR_OUTPUT) {
            next->memory->references++;
            node_settle(c->graph, next->output, next->memory);
        }
        node_release(c->graph, next->output);
    }
    list_free(held);
}

/* If another thread uses the capture or changes its nodes during the call, the rest of the plan is
 * out of date. The call's outputs then go to their nodes, so that it is not made twice. */
static bool nodes_call_foreign(execution *e, size_t number)
{
    runtime *cx = e->cx;
    awaited_list held = {0};
    uint64_t serial = cx->capture.serial;
    size_t fault_records = cx->faults.sites.count;
    if (outputs_hold(e, number, &held))
        foreign_run(e->c, &e->made->steps.items[number], e->slots);
    bool disturbed = cx->capture.serial != serial || cx->faults.sites.count != fault_records;
    for (size_t i = 0; i < held.count; i++)
        disturbed |= held.items[i].output->references == 1;
    outputs_release(e->c, &held, disturbed && !e->c->failure);
    return !disturbed && !e->c->failure;
}

/* ---- The whole ---- */

static const plan_caller graph_caller = {node_take, base_give_up, nodes_call_foreign};

/* The slot of the node's result, unless another node is to keep that buffer. */
static uint32_t private_slot(const execution *e, const node *source)
{
    const plan_result *results = e->made->results.items;
    uint32_t slot = PLAN_NONE;
    size_t takers = 0;
    for (size_t i = 0; i < e->made->results.count; i++)
        if (node_at(e, results[i].position) == source &&
            !e->cx->capture.items.items[ir_at(e->made->function, results[i].position)->source].kept)
            slot = results[i].slot;
    for (size_t i = 0; i < e->made->results.count; i++)
        takers += results[i].slot == slot;
    return takers == 1 ? slot : PLAN_NONE;
}

static bool capture_has_revoked(const capture *t)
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
    unsigned interrupts = interrupts_count();
    ready_plan *ready = plan_prepare(c, count, nodes);
    if (!ready)
        return false;
    execution e = {c,
                   cx,
                   ready->made,
                   cx->capture.arguments.items,
                   &graph_caller,
                   .destination = destination,
                   .interrupts = interrupts};
    if (destination)
        destination->slot = private_slot(&e, nodes[0]);
    if (preparing.on && !c->failure)
        e.profiled = probe_evaluation(c, &preparing, ready);
    if (!ancestry_note(&c->graph->nodes.history, &cx->capture))
        call_fail_with(c, error_out_of_memory());
    if (!c->failure && execution_begin(&e)) {
        holds_count_pass(&cx->capture);
        bool missed = capture_has_revoked(&cx->capture);
        execution_run(&e);
        checkpoints_trim(c->graph, missed);
        execution_finish(&e);
    }
    profiled_plan_release(e.profiled);
    plan_release(ready);
    return e.interrupted && !c->failure;
}

bool context_evaluate(call *c, size_t count, node *const *nodes)
{
    while (nodes_attempt(c, count, nodes, NULL))
        continue;
    return !c->failure && faults_report_urgent(c, count, nodes);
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
