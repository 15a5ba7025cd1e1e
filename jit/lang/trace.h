/* Tracing: running a loop's body once, between the two calls of lz_for or lz_while, so that its
 * rounds become one loop of the graph.
 *
 * The variables that a round reads and then assigns are *carried*, and the others that it assigns
 * are *left* for after the loop. Which they are shows only as the body runs, so an attempt may end
 * by correcting its plan, and is then repeated. */
#ifndef JIT_LANG_TRACE_H
#define JIT_LANG_TRACE_H

#include "jit/lang/journal.h"
#include "jit/lang/leaves.h"
#include "jit/lang/varying.h"

/* In rising order of what they rule out. */
typedef enum trace_verdict {
    TRACE_DONE,
    TRACE_AGAIN,  /* with the corrected plan */
    TRACE_PEEL,   /* a type or a shape changes, so this round belongs on the host */
    TRACE_REFUSED /* so do all */
} trace_verdict;

/* Traces the rounds that are left. Unless that is done, the variables are as they were. */
trace_verdict loop_trace(machine *m, const running_loop *loop);

/* ---- Between trace.c and state.c ---- */

typedef struct member {
    uint32_t variable;
    /* Copies, in the run's memory: before the body if it is carried, and after. */
    value *first, *last;
} member;

/* One variable of the lz_loop. */
typedef struct state_slot {
    lz_array handle;
    value before;  /* the leaf that it starts from; unset if it is only left */
    value carried; /* what the body sees of it */
    value next;    /* what the body makes of it */
    value after;   /* a number as it will be after the loop, but for its handle */
    int doubt;     /* how often the bounds that were assumed for a number have proved too narrow */
} state_slot;

typedef struct tracer {
    machine *m;
    const running_loop *loop;
    uint64_t scan;         /* marks the variables that the body's text reads before it assigns */
    uint64_t first_object; /* that the attempt made */
    bool is_counted;       /* the number of rounds is known */
    bool is_entered;       /* there is sure to be a round */
    double most_rounds;
    value counter;
    journal assigned;
    LIST(member) members; /* the carried ones first */
    size_t carried_count;
    leaf_list first_leaves, last_leaves;
    state_slot slots[LZ_MAX_LOOP_STATE];
    size_t carried_slots, left_slots;
    lz_loop graph_loop;
} tracer;

/* ---- state.c: from variables to slots, and back ---- */

/* Guesses which variables are carried, from the text. */
void state_plan(tracer *t);

/* Before the first call of lz_for or lz_while, after it, before the second, and after that.
 * `entered` is the truth of the first condition. */
trace_verdict state_gather(tracer *t);
void state_enter(tracer *t);
trace_verdict state_review(tracer *t);
void state_deliver(tracer *t, const value *entered);

/* ---- induction.c: the numbers and objects that a loop carries ---- */

/* The slot's number as the body sees it, with the bounds that it is assumed to keep to. */
value induction_assume(tracer *t, const state_slot *slot);

/* Whether it keeps to them, given what a round makes of it. */
trace_verdict induction_check(tracer *t, state_slot *slot);

/* What is known of a number after the loop, given what it is after a round. The slot is NULL for
 * one that is only left. The handle stays that of the body. */
value induction_conclude(tracer *t, const state_slot *slot, const value *next);

/* Whether all rounds update the same variables as the traced one did: see sharing.h. */
trace_verdict objects_check(tracer *t);

/* The object of an array after the loop, given the one that it has after a round. */
uint64_t object_conclude(tracer *t, uint64_t object);

#endif
