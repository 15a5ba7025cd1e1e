#include "jit/lang/control.h"

#include "jit/graph/graph.h"
#include "jit/lang/journal.h"

#include <inttypes.h>
#include <string.h>

enum {
    GUESSED_ROUNDS = 4,          /* the first, then some in a steady state */
    REHEARSED_ROUNDS = 1 << 16,  /* in a whole run that only plans */
    WRITTEN_ROUNDS = 256,        /* of a loop that the text limits, in one of many such runs */
    REHEARSED_OBJECTS = 1 << 17, /* likewise, the arrays after which its loops end */
    REHEARSED_CALLS = 1 << 20,   /* these cannot be cut short, so more are an error */
    GUESSED_DEPTH = 8 /* of calls, from which guesses alternate so that a recursion ends */
};

static void *zeros_allocate(machine *m, size_t count, size_t size)
{
    void *memory = machine_allocate(m, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void control_start(machine *m)
{
    control *self = zeros_allocate(m, 1, sizeof *self);
    if (!self)
        return;
    self->marks = zeros_allocate(m, m->program->symbols.count + 1, sizeof *self->marks);
    self->refusals = zeros_allocate(m, m->program->loops.count, sizeof *self->refusals);
    call c;
    if (call_begin(&c, m->report.site, "apply", m->context)) {
        self->plan_only = c.graph->plan_only;
        self->is_brief = c.graph->guesses.is_brief;
        self->work_limit = c.graph->work_limit;
        self->interrupts = c.graph->backend.interrupts;
        self->earlier_interrupts = self->interrupts();
    }
    if (machine_check(m, call_finish_status(&c)))
        m->control = self;
}

static uint64_t budget_of(const control *self, uint64_t usual)
{
    return self->is_brief ? usual / 32 : usual;
}

bool control_count(machine *m)
{
    control *self = m->control;
    if (self->interrupts() != self->earlier_interrupts)
        machine_fail(m, LZ_ERROR_INTERRUPTED,
                     "the program was interrupted after %" PRIu64 " rounds and calls",
                     self->rounds);
    else if (++self->rounds > self->work_limit)
        machine_fail(m, LZ_ERROR_LIMIT,
                     "the program has more rounds and calls than the work_limit of %" PRIu64,
                     self->work_limit);
    else if (self->plan_only && self->rounds > budget_of(self, REHEARSED_CALLS))
        machine_fail(m, LZ_ERROR_LIMIT,
                     "a context that only plans follows at most %" PRIu64 " calls",
                     budget_of(self, REHEARSED_CALLS));
    return machine_is_fine(m);
}

bool control_descend(machine *m)
{
    if (m->depth >= MAX_RUN_DEPTH)
        machine_fail(m, LZ_ERROR_LIMIT,
                     "calls and loops are nested more than %d deep; does a function call itself "
                     "without end?",
                     MAX_RUN_DEPTH);
    m->depth += machine_is_fine(m);
    return machine_is_fine(m);
}

void control_ascend(machine *m)
{
    m->depth--;
}

value control_abandon(machine *m)
{
    return machine_fail(m, LZ_ERROR_FORBIDDEN, "this cannot be in a loop of the graph");
}

void control_note_hazard(machine *m)
{
    if (m->control && m->control->speculates)
        control_abandon(m);
}

/* ---- On a context that only plans ---- */

/* The context counts its guesses, so that explanations can say that there were some. The value may
 * be NULL. Returns false on a context that computes. */
static bool guess_take(machine *m, const lz_array *array, int64_t *guess)
{
    call c;
    call_begin(&c, machine_site(m), "read", m->context);
    bool plans = !c.failure && c.graph->plan_only;
    node *read = plans && array ? call_node(&c, *array) : NULL;
    if (read)
        call_evaluate(&c, 1, &read);
    *guess = call_guess_size(&c, 1);
    machine_check(m, call_finish_status(&c));
    if (plans && m->control)
        m->control->guesses++;
    return plans;
}

bool control_has_seen_enough(machine *m, uint64_t earlier)
{
    const control *self = m->control;
    int64_t unused = 0;
    if (!self->plan_only)
        return false;
    if (!m->loop->iterable && self->guesses > earlier && m->loop->round >= GUESSED_ROUNDS)
        return true;
    if (self->is_brief &&
        m->loop->round >= (m->loop->steps->is_literal ? WRITTEN_ROUNDS : GUESSED_ROUNDS))
        return true;
    bool is_long = self->rounds >= budget_of(self, REHEARSED_ROUNDS) ||
                   m->objects >= budget_of(self, REHEARSED_OBJECTS);
    return is_long && guess_take(m, NULL, &unused);
}

bool control_must_guess(const machine *m)
{
    return m->control && m->control->plan_only;
}

/* Floats differ, since a program may divide by the difference of two. */
lz_operand control_guess_number(machine *m, lz_array array)
{
    int64_t unused = 0;
    lz_dtype dtype = lz_dtype_of(array);
    guess_take(m, &array, &unused);
    return dtype == LZ_BOOL          ? lz_operand_bool(true)
           : dtype_is_integer(dtype) ? lz_operand_int(1)
           : dtype_is_complex(dtype) ? lz_operand_complex(1, 0)
                                     : lz_operand_float(1 + 1 / (double)m->control->guesses);
}

/* A loop goes on, and takes both ways of an `if` before long. */
bool control_guess_truth(machine *m, lz_array condition, bool *truth)
{
    int64_t guess = 0;
    if (!guess_take(m, &condition, &guess))
        return false;
    if (m->depth > GUESSED_DEPTH)
        *truth = m->control->guesses % 3 == 0;
    else
        *truth = m->loop ? m->loop->is_testing || m->loop->round % 3 == 2 : guess > 0;
    return true;
}
