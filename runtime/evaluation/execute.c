/* Each slot holds a reference to its buffer from the step that fills it to the last that uses it.
 * The caller gets each result as soon as its kernel is queued, so that it can let go of inputs
 * early. */
#include "runtime/evaluation/execute.h"

#include "jit/ir/routine.h"
#include "runtime/evaluation/foreign.h"
#include "runtime/evaluation/rounds.h"
#include "runtime/evaluation/tables.h"
#include "runtime/evaluation/whole.h"
#include "runtime/memory/faults.h"
#include "runtime/memory/transfer.h"

enum {
    MANY_STEPS = 64, /* whose temporaries may have more sizes than the pool has room for */
    FEW_RESULTS = 16 /* that are worth looking through for each output */
};

void execution_deliver(execution *e, uint32_t position, buffer *memory, bool for_good)
{
    buffer_take_taint(&e->cx->faults, memory, position);
    if (!e->destination || memory != e->destination->filled)
        e->caller->take(e, ir_at(e->made->function, position), memory, for_good);
}

/* Those that are ready, up to the first at or after a position. */
static void results_deliver(execution *e, size_t steps_run, uint32_t end)
{
    for (; e->next_result < e->made->results.count; e->next_result++) {
        const plan_result *result = &e->made->results.items[e->next_result];
        if (result->steps > steps_run || result->position >= end)
            break;
        execution_deliver(e, result->position, e->slots[result->slot],
                          ir_at(e->made->function, result->position)->is_result);
    }
}

void execution_deliver_ready(execution *e, size_t steps_run)
{
    results_deliver(e, steps_run, PLAN_NONE);
}

/* The buffer to write into: the base's own if it is ours and nothing else can see it, and otherwise
 * a copy. */
static buffer *base_take(execution *e, const plan_step *step, size_t number, bool *given_up)
{
    buffer *base = e->slots[step->base];
    bool last = !base->loan && e->made->slots.items[step->base].last_step == number;
    for (size_t i = 1; i < step->slots.count; i++)
        last &= step->slots.items[i] != step->base;
    *given_up = last && base->references == 2 && e->open_loops == 0 && e->caller->gives_up &&
                e->caller->gives_up(e, step);
    if (*given_up || (last && base->references == 1)) {
        base->references++;
        return base;
    }
    return buffer_duplicate(e->c, base->memory, 0, e->made->slots.items[step->base].bytes);
}

static bool step_call(execution *e, size_t number)
{
    probe p = probe_start(e->cx);
    probe_mark(e->cx, &p, &p.opening);
    bool goes_on = e->caller->call_foreign
                       ? e->caller->call_foreign(e, number)
                       : foreign_run(e->c, &e->made->steps.items[number], e->slots);
    if (!e->c->failure)
        probe_mark(e->cx, &p, &p.event);
    probe_launch(e->cx, &p, e->profiled, number, 1);
    return goes_on;
}

static void slot_release(execution *e, uint32_t slot)
{
    buffer_release(e->cx, e->slots[slot]);
    e->slots[slot] = NULL;
}

/* Whether its buffer is sure to end with it, and not to pass to the caller or to another slot. */
static bool slot_is_temporary(const execution *e, uint32_t slot)
{
    const plan *made = e->made;
    uint32_t end = made->slots.items[slot].last_step;
    if (made->loops.count > 0 || made->results.count > FEW_RESULTS || end >= made->steps.count)
        return false;
    for (size_t i = 0; i < made->results.count; i++)
        if (made->results.items[i].slot == slot)
            return false;
    return made->steps.items[end].base != slot && !made->steps.items[end].launch;
}

/* Fixed kernels are free to use the room at the end of a buffer, which a destination lacks. */
static buffer *output_create(execution *e, const plan_step *step, uint32_t slot)
{
    uint64_t bytes = e->made->slots.items[slot].bytes;
    delivery *to = e->destination;
    if (e->made->steps.count >= MANY_STEPS && slot_is_temporary(e, slot))
        return buffer_create_temporary(e->c, bytes);
    if (!to || slot != to->slot || bytes != to->bytes || !step->description ||
        step->description->fixed_name)
        return buffer_create(e->c, bytes);
    to->filled = to->wanted ? to->wanted : buffer_create(e->c, bytes);
    if (to->filled)
        to->filled->references += to->wanted ? 2 : 1;
    return to->filled;
}

/* A buffer from the pool still has the data of a released array. */
static void output_start(execution *e, const plan_step *step, uint32_t slot)
{
    bool partial = step->launch ? !(step->launch->flags & LZ_WRITES_ALL) : step->clears;
    if (partial && e->slots[slot])
        buffer_clear(e->c, e->slots[slot], 0);
    if (step->filler == 0 || !e->slots[slot])
        return;
    const ir_instruction *filler = ir_at(e->made->function, step->filler - 1);
    if (filler->kind == IR_TABLE)
        table_send(e, filler, e->slots[slot]);
    else
        buffer_fill(e->c, e->slots[slot], &e->arguments[filler->source].value,
                    lz_dtype_size(filler->dtype), 0, e->made->slots.items[slot].bytes);
}

static bool step_run(execution *e, size_t number)
{
    const plan_step *step = &e->made->steps.items[number];
    const plan_slot *slots = e->made->slots.items;
    bool given_up = false;
    if (step->launch)
        launch_inputs_align(e->c, e->made, number, e->slots);
    for (size_t i = 0; i < step->output_count && !e->c->failure; i++) {
        uint32_t slot = step->slots.items[i];
        if (i == 0 && step->base != PLAN_NONE) {
            e->slots[slot] = base_take(e, step, number, &given_up);
        } else if (step->launch && step->launch->outputs[i].initialised) {
            e->slots[slot] = launch_initial_take(e->c, e->made, number, i, e->slots);
        } else if (slots[slot].bytes > 0 && !e->slots[slot]) {
            e->slots[slot] = output_create(e, step, slot);
            output_start(e, step, slot);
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
    if (given_up) {
        results_deliver(e, number + 1, step->writer);
        execution_deliver(e, step->writer, e->slots[step->slots.items[0]], true);
    }
    results_deliver(e, number + 1, PLAN_NONE);
    for (size_t i = 0; i < step->slots.count; i++)
        if (slots[step->slots.items[i]].last_step == number)
            slot_release(e, step->slots.items[i]);
    if (step->base != PLAN_NONE && slots[step->base].last_step == number)
        slot_release(e, step->base);
    return true;
}

bool execution_begin(execution *e)
{
    if (!list_reserve(&e->cx->slots, e->made->slots.count))
        return call_fail_with(e->c, error_out_of_memory());
    e->slots = e->cx->slots.items;
    return faults_prepare(e->c, e->made->function, e->arguments, e->made->linked);
}

void execution_run(execution *e)
{
    const plan *made = e->made;
    for (size_t i = 0; i < made->slots.count; i++) {
        uint32_t leaf = made->slots.items[i].leaf;
        e->bytes += made->slots.items[i].bytes;
        e->slots[i] = leaf == PLAN_NONE ? NULL : execution_argument(e, leaf)->array;
        if (e->slots[i])
            e->slots[i]->references++;
    }
    results_deliver(e, 0, PLAN_NONE);
    loop_progress loops[IR_MAX_LOOP_DEPTH];
    e->loops = loops;
    e->work = made->work;
    for (size_t number = 0; number < made->steps.count && !e->c->failure;) {
        if (made->steps.items[number].loop != PLAN_NONE)
            number = rounds_step(e, number);
        else if (!step_run(e, number++))
            break;
    }
    e->loops = NULL;
    for (uint32_t slot = 0; slot < made->slots.count; slot++)
        slot_release(e, slot);
}
