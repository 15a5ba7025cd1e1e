#include "jit/lang/trace.h"

#include "jit/lang/convert.h"
#include "jit/lang/iterable.h"

enum {
    MOST_ATTEMPTS = 8
};

/* For the bounds of numbers, a `while` is taken to end within this. They have room to spare. */
#define ASSUMED_ROUNDS 0x1p30

/* The step that tests a last statement `if ...: break`, or else the end of the body. */
static uint32_t exit_find(const tracer *t)
{
    const program_loop *own = t->loop->steps;
    const step *steps = t->m->program->steps.items;
    uint32_t end = own->end;
    if (end != own->after || end < own->body + 3 || steps[end - 1].kind != STEP_BREAK ||
        steps[end - 2].kind != STEP_JUMP_UNLESS || steps[end - 2].argument != end)
        return end;
    for (uint32_t i = own->body; i < end - 2; i++) {
        bool jumps = steps[i].kind == STEP_JUMP || steps[i].kind == STEP_JUMP_UNLESS;
        bool nests = steps[i].kind == STEP_FOR || steps[i].kind == STEP_WHILE;
        if ((jumps && steps[i].argument == end) ||
            (nests && t->m->program->loops.items[steps[i].argument].after == end))
            return end;
    }
    return end - 2;
}

static void tracer_point(const tracer *t)
{
    t->m->where = t->m->program->steps.items[t->loop->steps->start - 1].where;
}

/* Whether there is a round at that position, as a plain bool that may vary. */
static value round_exists(const tracer *t, const value *position)
{
    machine *m = t->m;
    if (t->loop->iterable)
        return machine_binary(m, OP_LESS, position, &t->loop->count);
    steps_run(m, t->loop->steps->start, t->loop->steps->body, m->frame->stack);
    tracer_point(t);
    return machine_is_fine(m) ? machine_test(m, m->frame->stack + 1) : NO_VALUE;
}

/* Either call of lz_for or lz_while. */
static bool graph_loop_step(tracer *t, const value *condition)
{
    machine *m = t->m;
    tracer_point(t);
    if (t->is_counted)
        return lz_for_at(machine_site(m), &t->graph_loop, t->loop->round,
                         t->loop->count.operand.as.integer, 1);
    lz_array array = as_array(m, condition, "the condition");
    return machine_is_fine(m) && lz_while_at(machine_site(m), &t->graph_loop, array);
}

static bool graph_loop_open(tracer *t, const value *entered)
{
    machine *m = t->m;
    lz_array *variables[LZ_MAX_LOOP_STATE];
    size_t count = t->carried_slots + t->left_slots;
    for (size_t i = 0; i < count; i++)
        variables[i] = &t->slots[i].handle;
    t->graph_loop = lz_loop_over_all(count, variables);
    if (!graph_loop_step(t, entered))
        return false;
    double first = t->is_counted ? (double)t->loop->round : 0;
    facts known = facts_within(m, (interval){first, first + t->most_rounds - 1});
    known.reaches_bounds = t->is_counted;
    value peeled = value_of_integer(t->is_counted ? 0 : t->loop->round);
    t->counter = varying_of(m, t->graph_loop.index, &known);
    t->counter = machine_binary(m, OP_ADD, &t->counter, &peeled);
    return true;
}

/* Runs the body, and returns whether there is another round. */
static value body_run(tracer *t)
{
    machine *m = t->m;
    const program_loop *own = t->loop->steps;
    value *top = m->frame->stack, one = value_of_integer(1);
    value stays = value_of_operand(lz_operand_bool(true));
    uint32_t test = exit_find(t);
    if (t->loop->iterable)
        *++top = iterable_item(m, t->loop->iterable, &t->counter);
    flow ended = steps_run(m, own->body, test, top);
    if (ended == FLOW_BREAK || ended == FLOW_RETURN)
        return control_abandon(m);
    if (t->is_counted)
        return stays;
    if (test < own->end && ended == FLOW_ON)
        stays = machine_not(m, m->frame->stack + 1);
    value position = machine_binary(m, OP_ADD, &t->counter, &one);
    m->control->speculates = stays.kind != VALUE_NUMBER;
    value exists = round_exists(t, &position);
    m->control->speculates = false;
    value goes_on = machine_binary(m, OP_BITWISE_AND, &exists, &stays);
    return goes_on.kind == VALUE_VARYING ? goes_on : control_abandon(m);
}

static trace_verdict rounds_record(tracer *t)
{
    machine *m = t->m;
    value first = value_of_integer(t->loop->round);
    value entered = round_exists(t, &first);
    t->is_entered = entered.kind == VALUE_NUMBER;
    if (!machine_is_fine(m) || t->assigned.entries.count > 0)
        return TRACE_REFUSED;
    if (t->is_entered && !entered.operand.as.integer)
        return TRACE_DONE;
    trace_verdict verdict = state_gather(t);
    if (verdict != TRACE_DONE || !graph_loop_open(t, &entered))
        return verdict != TRACE_DONE ? verdict : TRACE_REFUSED;
    state_enter(t);
    value goes_on = body_run(t);
    verdict = machine_is_fine(m) ? state_review(t) : TRACE_REFUSED;
    if (verdict == TRACE_DONE)
        graph_loop_step(t, &goes_on);
    lz_loop_cancel(&t->graph_loop);
    if (verdict == TRACE_DONE)
        state_deliver(t, &entered);
    return verdict;
}

static trace_verdict attempt_make(tracer *t)
{
    machine *m = t->m;
    control *c = m->control;
    const control before = *c;
    const arena mark = m->memory;
    size_t listed = m->listed_items, stacked = m->stacked_items;
    t->first_object = m->objects + 1;
    c->oldest_update = UINT64_MAX;
    c->loose_rounds = c->traces++ > 0 ? c->loose_rounds : 0;
    journal_begin(m, &t->assigned);
    trace_verdict verdict = rounds_record(t);
    c->traces--;
    c->loose_rounds = before.loose_rounds;
    c->oldest_update =
        c->oldest_update < before.oldest_update ? c->oldest_update : before.oldest_update;
    if (verdict == TRACE_DONE && machine_is_fine(m)) {
        journal_commit(m, &t->assigned);
        return TRACE_DONE;
    }
    verdict = machine_is_fine(m) ? verdict : TRACE_REFUSED;
    journal_undo(m, &t->assigned);
    /* The journal may then lack an entry, and so have left a variable with a stale handle. */
    if (m->report.failure != error_out_of_memory())
        machine_recover(m);
    arena_rewind(&m->memory, &mark);
    m->listed_items = listed;
    m->stacked_items = stacked;
    return verdict;
}

trace_verdict loop_trace(machine *m, const running_loop *loop)
{
    bool is_possible = m->control->traces < LZ_MAX_LOOP_DEPTH && !m->control->speculates;
    tracer *t = is_possible ? calloc(1, sizeof *t) : NULL;
    if (!t)
        return TRACE_REFUSED;
    t->m = m;
    t->loop = loop;
    t->is_counted = loop->count.kind == VALUE_NUMBER && exit_find(t) == loop->steps->end;
    t->most_rounds =
        loop->iterable ? facts_of(&loop->count).bounds.high - (double)loop->round : ASSUMED_ROUNDS;
    state_plan(t);
    trace_verdict verdict = TRACE_AGAIN;
    for (int i = 0; i < MOST_ATTEMPTS && verdict == TRACE_AGAIN; i++)
        verdict = attempt_make(t);
    list_free(&t->assigned.entries);
    list_free(&t->members);
    list_free(&t->first_leaves);
    list_free(&t->last_leaves);
    free(t);
    return verdict == TRACE_AGAIN ? TRACE_REFUSED : verdict;
}
