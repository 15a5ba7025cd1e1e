/* for and while. A loop becomes one loop of the graph if its body can be traced, perhaps after a
 * round or two on the host. Otherwise all its rounds run here. */
#include "jit/graph/context.h"
#include "jit/lang/carry.h"
#include "jit/lang/iterable.h"
#include "jit/lang/trace.h"
#include "jit/lang/varying.h"

enum {
    UNROLLED_ROUNDS = 4,  /* a loop that the text makes this short fuses with what is around it */
    UNROLLED_STEPS = 800, /* and so does a small sum, up to this size */
    SHORT_ROUNDS = 16,    /* on the host, one this short needs no scope for each round */
    MOST_LOOSE_ROUNDS = 1024, /* without such scopes, in one scope or in one traced body */
    PRELUDE_ROUNDS = 64,      /* its loops over axes, arguments and coefficients are unrolled */
    MOST_PEELED = 3,
    MOST_REFUSALS = 8 /* in a row, after which a loop is no longer traced */
};

static void loop_point_at(machine *m, const running_loop *loop)
{
    m->where = m->program->steps.items[loop->steps->start - 1].where;
}

/* Runs the next round. If there is none, it sets `is_over`. */
static flow round_run(machine *m, running_loop *loop, bool *is_over)
{
    value *top = m->frame->stack;
    loop_point_at(m, loop);
    if (loop->iterable) {
        value position = value_of_integer(loop->round);
        *is_over = loop->round >= loop->count.operand.as.integer;
        if (!*is_over)
            *++top = iterable_item(m, loop->iterable, &position);
    } else {
        loop->is_testing = true;
        steps_run(m, loop->steps->start, loop->steps->body, top);
        loop_point_at(m, loop);
        *is_over = machine_is_fine(m) && !machine_truth(m, top + 1);
        loop->is_testing = false;
    }
    if (!machine_is_fine(m) || (!*is_over && !control_count(m)))
        return FLOW_RETURN;
    if (*is_over)
        return FLOW_ON;
    flow ended = steps_run(m, loop->steps->body, loop->steps->end, top);
    loop->round++;
    *is_over = ended == FLOW_BREAK || ended == FLOW_RETURN;
    return ended == FLOW_CONTINUE ? FLOW_ON : ended;
}

static flow rounds_run_loose(machine *m, running_loop *loop)
{
    flow ended = FLOW_ON;
    uint64_t guesses = m->control->guesses;
    for (bool is_over = false; !is_over && machine_is_fine(m);) {
        if (++m->control->loose_rounds > MOST_LOOSE_ROUNDS && control_is_tracing(m))
            control_abandon(m);
        ended = round_run(m, loop, &is_over);
        is_over = is_over || (!loop->iterable && control_has_seen_enough(m, guesses));
    }
    return ended;
}

static flow rounds_run_scoped(machine *m, running_loop *loop)
{
    control *c = m->control;
    carrier carried = {.first_serial = c->journals + 1};
    journal assigned = {0};
    const arena mark = m->memory;
    size_t listed = m->listed_items, stacked = m->stacked_items;
    int64_t loose = c->loose_rounds;
    uint64_t guesses = c->guesses;
    flow ended = FLOW_ON;
    for (bool is_over = false; !is_over && machine_is_fine(m);) {
        lz_scope round = lz_enter_at(m->report.site, m->context);
        if (round.serial_ == 0 && !machine_check(m, lz_last_status()))
            break;
        c->loose_rounds = 0;
        uint64_t derivatives = m->derivatives;
        journal_begin(m, &assigned);
        ended = round_run(m, loop, &is_over);
        /* Otherwise a descent would keep every step that it has taken. */
        if (m->derivatives != derivatives)
            context_restart_history(m->context);
        loop_point_at(m, loop);
        carrier_take(m, &carried, &assigned, round);
        journal_commit(m, &assigned);
        machine_check(m, lz_leave_at(machine_site(m), round));
        arena_rewind(&m->memory, &mark);
        m->listed_items = listed;
        m->stacked_items = stacked;
        is_over = is_over || control_has_seen_enough(m, guesses);
    }
    c->loose_rounds = loose;
    carrier_finish(m, &carried);
    list_free(&assigned.entries);
    return ended;
}

static int64_t rounds_left(const running_loop *loop)
{
    bool is_known = loop->iterable && loop->count.kind == VALUE_NUMBER;
    return is_known ? loop->count.operand.as.integer - loop->round : INT64_MAX;
}

static flow rounds_run(machine *m, running_loop *loop)
{
    loop->count = machine_settle(m, &loop->count);
    int64_t left = rounds_left(loop);
    bool is_short = left <= SHORT_ROUNDS && m->control->loose_rounds + left <= MOST_LOOSE_ROUNDS;
    return is_short || control_is_tracing(m) ? rounds_run_loose(m, loop)
                                             : rounds_run_scoped(m, loop);
}

/* The terms of a small sum, such as the taps of a filter, fuse best when they are written out. A
 * recurrence, and a body that is the same in every round, are better as a loop. */
static bool is_short_sum(const machine *m, const running_loop *loop)
{
    const step *steps = m->program->steps.items;
    uint32_t body = loop->steps->body, end = loop->steps->end;
    if (rounds_left(loop) > SHORT_ROUNDS || rounds_left(loop) * (end - body) > UNROLLED_STEPS)
        return false;
    bool uses_item = steps[body].kind != STEP_STORE;
    for (uint32_t i = body; i < end; i++) {
        if (steps[i].kind == STEP_STORE_ITEM)
            return false;
        uses_item |= steps[i].kind == STEP_LOAD && steps[i].argument == steps[body].argument;
    }
    return uses_item;
}

static flow loop_run(machine *m, running_loop *loop, uint8_t *refusals)
{
    if (m->program->is_prelude && rounds_left(loop) <= PRELUDE_ROUNDS)
        return rounds_run_loose(m, loop);
    bool is_unrolled =
        loop->steps->is_literal && (rounds_left(loop) <= UNROLLED_ROUNDS || is_short_sum(m, loop));
    if (is_unrolled || *refusals >= MOST_REFUSALS)
        return rounds_run(m, loop);
    while (rounds_left(loop) > 0) {
        trace_verdict verdict = loop_trace(m, loop);
        if (verdict == TRACE_DONE) {
            *refusals = 0;
            return FLOW_ON;
        }
        if (verdict == TRACE_REFUSED || loop->round == MOST_PEELED) {
            *refusals = (uint8_t)(*refusals + (*refusals < MOST_REFUSALS));
            return rounds_run(m, loop);
        }
        bool is_over = false;
        loop->count = machine_settle(m, &loop->count);
        flow ended = round_run(m, loop, &is_over);
        if (is_over || !machine_is_fine(m))
            return ended;
    }
    return FLOW_ON;
}

flow machine_loop(machine *m, uint32_t number, const value *iterable)
{
    value over = iterable ? *iterable : NO_VALUE; /* the body reuses its place on the stack */
    running_loop loop = {m->loop, &m->program->loops.items[number], iterable ? &over : NULL,
                         .count = iterable ? iterable_count(m, iterable) : NO_VALUE};
    if (!control_descend(m))
        return FLOW_RETURN;
    loop.objects = m->objects;
    m->loop = &loop;
    flow ended = loop_run(m, &loop, &m->control->refusals[number]);
    m->loop = loop.outer;
    m->last = NO_VALUE;
    control_ascend(m);
    return machine_is_fine(m) ? ended : FLOW_RETURN;
}
