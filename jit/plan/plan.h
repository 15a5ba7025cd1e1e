/* A plan: the launches that compute a function, with everything but its arguments worked out. It
 * knows nothing of the graph, and can be run any number of times. */
#ifndef JIT_PLAN_PLAN_H
#define JIT_PLAN_PLAN_H

#include "jit/ir/target.h"
#include "jit/plan/kernel.h"

#define PLAN_NONE UINT32_MAX

enum {
    ENTRY_MAX_OPERANDS = 4
};

/* Why a value that nobody asked for is stored, or why a step is apart from those after it. */
typedef enum cut_reason {
    CUT_NONE,
    CUT_KERNEL_SIZE, /* its consumer would take too long to build */
    CUT_ARGUMENTS,   /* its consumer would pass the device's limit on arguments */
    CUT_RECOMPUTED,  /* it would be computed several times over */
    CUT_PARALLELISM, /* inside its consumer, too few work-items would do the work */
    CUT_ORDER,       /* a scan that its consumer does not read in order */
    CUT_SPLIT,       /* a stage of a long reduction or scan */
    CUT_OPAQUE,      /* an input or output of a fixed kernel, or of a write in place */
    CUT_LOOP,        /* it passes into, round or out of a loop */
    CUT_PRODUCT,     /* a product and its consumer, or one and a reduction, cannot share a kernel */
    /* The rest are only for steps. */
    CUT_PARTLY_READ, /* its consumer does not visit each of its elements once */
    CUT_SHAPES,      /* no later step walks its shape */
    CUT_LOOPS        /* one does, but has no place for its reduction or scan */
} cut_reason;

typedef struct plan_cut {
    uint32_t position; /* in the function, or PLAN_NONE for a value that the planner added */
    uint32_t slot;
    cut_reason reason;
} plan_cut;

/* A buffer that the plan uses. */
typedef struct plan_slot {
    uint32_t leaf; /* the position of the instruction that has it from the start, or PLAN_NONE */
    uint32_t last_step; /* that uses it */
    uint64_t bytes;
} plan_slot;

/* A value that the caller gets in a slot's buffer, once `steps` steps have run. */
typedef struct plan_result {
    uint32_t position, slot, steps;
} plan_result;

/* A parameter that is filled in at the launch: the value of the scalar at `position`, the record of
 * the check there, the number that tells this launch's cells from older, or the record for
 * a stall. */
typedef struct plan_patch {
    uint32_t position;
    uint16_t offset;
    uint8_t size, role;
} plan_patch;

/* How far from its own row a kernel's step reaches into the arrays of its loop: see rows.h. */
typedef struct row_reach {
    int64_t rows, row_length; /* no rows if it is unknown */
    int64_t row_elements;     /* of its own outer space */
    int64_t loads, stores;
} row_reach;

typedef struct plan_step {
    kernel *description; /* NULL if the step only allocates its output */
    void *program;       /* for the runtime */
    bool interpreted;    /* likewise: it may run without that being built */
    bool clears;         /* what it allocates starts as zeros */
    uint32_t filler;     /* or as the table, or copies of the scalar, at this position less one */
    size_t groups;
    int64_t work;  /* roughly, in simple operations on elements */
    double inputs; /* the elements that a fixed kernel or a frame takes, which `work` leaves out */
    row_reach reach;
    uint64_t exchange_bytes;
    LIST(uint32_t) slots; /* the outputs, then the inputs */
    size_t output_count;
    cut_reason
        apart; /* why no later step could store the slot `seed`, which this one was made for */
    uint32_t seed;
    uint32_t cluster; /* its number before steps shared launches; 0 in a composite */
    /* For a write in place, the slot that output 0 starts as, and the position of
     * its instruction. */
    uint32_t base, writer;
    uint32_t operand_slots[ENTRY_MAX_OPERANDS]; /* of the writer; PLAN_NONE for one not read from a
                                                  buffer */
    unsigned char *parameters;
    size_t parameter_bytes;
    LIST(plan_patch) patches;
    /* For a whole kernel, or a foreign call, which has no description: a copy of the launch. Its
     * slots are the outputs, the arguments that are arrays, and the outputs' initial values. */
    struct user_launch *launch;
    /* For a step that opens or closes a loop, and does nothing else: the loop's number. The first
     * also has the position of the counter. Otherwise PLAN_NONE. */
    uint32_t loop, counter;
} plan_step;

/* The slots of one part of a loop's state. If the loop is fused, its kernel may compute the initial
 * value, which then has none. The next is the final, or the carried if that is written in place. */
typedef struct plan_state {
    uint32_t initial, carried, next, final;
    bool next_is_invariant;
} plan_state;

typedef struct slot_pair {
    uint32_t first, second;
} slot_pair;

/* The steps between `opening` and `closing` run again and again. */
typedef struct plan_loop {
    uint32_t counter; /* its position */
    uint32_t opening, closing;
    int64_t stride;     /* the most rounds that one pass through those steps runs */
    uint64_t work;      /* of one round, without inner loops, if there is a limit: see work.h */
    bool is_fused;      /* there is one, which has rounds */
    bool has_condition; /* which is state 0 */
    bool runs_ahead;    /* rounds past the end are harmless: see jit/passes/guard.c */
    LIST(plan_state) states;
    LIST(uint32_t) invariants; /* slots from before it that its steps use */

    /* If its body is one composite kernel, that writes over the carried slots and has `scratch`
     * ones. Each round swaps some of them, and `period` rounds undo that. Otherwise it is 0. */
    int period;
    LIST(slot_pair) swaps;
    LIST(uint32_t) scratch;
} plan_loop;

typedef struct step_summary step_summary;

typedef struct plan {
    const ir_function *function; /* as the passes left it: positions are in this */
    LIST(plan_step) steps;
    LIST(plan_slot) slots;
    LIST(plan_result) results; /* by `steps` */
    LIST(plan_cut) cuts;
    LIST(plan_loop) loops;   /* in the order in which they close */
    uint64_t work;           /* outside those, if there is a limit */
    bool linked;             /* some step's kernel is */
    step_summary *summaries; /* by step, or NULL: see summary.h */
    size_t summary_count;
} plan;

/* NULL, with the reason in *failure, if it cannot. */
plan *plan_create(const ir_function *f, const ir_target *target, error **failure);
void plan_destroy(plan *made);

void step_free(plan_step *step);

/* Puts the results in order again, after their `steps` have changed. */
void results_sort(plan *made);

#endif
