/* What a run needs only if its program has loops or functions: the count of its rounds, which ends
 * one that would go on for ever, and the guesses that stand in for data on a context that only
 * plans. */
#ifndef JIT_LANG_CONTROL_H
#define JIT_LANG_CONTROL_H

#include "jit/lang/machine.h"

typedef struct control {
    struct journal *journal;      /* the innermost, or NULL */
    struct variable_marks *marks; /* by variable: see journal.h */
    uint64_t journals;            /* begun so far */
    uint8_t *refusals;            /* by loop: how often in a row it could not be traced */
    int traces;                   /* that are under way */
    bool speculates;              /* Python might not run the current steps */
    uint64_t oldest_update;       /* the least object that was updated for all its names */
    int64_t loose_rounds;         /* run without a scope of their own, inside the innermost */
    uint64_t rounds;              /* on the host, and calls */
    uint64_t work_limit;
    unsigned (*interrupts)(void);
    unsigned earlier_interrupts;
    bool plan_only, is_brief;
    uint64_t guesses;
} control;

void control_start(machine *m);

/* Counts a round on the host, or a call. It fails past the work_limit and after lz_interrupt. */
bool control_count(machine *m);

/* Around a loop or a call. The second is due only if the first returns true. */
bool control_descend(machine *m);
void control_ascend(machine *m);

static inline bool control_is_tracing(const machine *m)
{
    return m->control && m->control->traces > 0;
}

/* Fails, so that the loop which is being traced runs on the host instead. */
value control_abandon(machine *m);

/* The current step could fault, or has an effect, so it must run only if Python would run it. */
void control_note_hazard(machine *m);

/* ---- On a context that only plans ---- */

/* Whether a loop has run for long enough to show its kernels, and might never end. `earlier` is
 * the number of guesses when it began. */
bool control_has_seen_enough(machine *m, uint64_t earlier);

/* Whether a number that is read has to be made up. */
bool control_must_guess(const machine *m);
lz_operand control_guess_number(machine *m, lz_array array);

/* Evaluates the condition. False on a context that computes; otherwise it makes up the truth. */
bool control_guess_truth(machine *m, lz_array condition, bool *truth);

#endif
