/* What each step of a plan does, in the user's terms: for profiles and explanations.
 *
 *     plan *made = plan_create_summarised(f, target, &failure);
 *     const step_summary *first = &made->summaries[0];
 *
 * Planning is deterministic, so the steps are those of plan_create for the same function. */
#ifndef JIT_PLAN_SUMMARY_H
#define JIT_PLAN_SUMMARY_H

#include "jit/plan/plan.h"

/* One array that a step reads or writes. */
typedef struct step_access {
    uint32_t slot;
    uint32_t position; /* on the function: of the value, or of the one that it is a stage of */
    bool stage; /* partial results of a long reduction or scan, which no instruction stands for */
    bool transposed; /* it is read across the rows that the step writes along */
    lz_dtype dtype;
    lz_shape shape; /* of the whole array */
    uint64_t bytes; /* of the elements that the step touches, each counted once */
    /* Elements between neighbouring accesses if it skips some or is transposed; otherwise 1. */
    int64_t stride;
} step_access;

struct step_summary {
    LIST(uint32_t) positions; /* of the instructions computed inside, ascending; no inputs */
    LIST(step_access) reads, writes;
    uint64_t bytes_read, bytes_written;
    uint64_t unfused_bytes; /* read and written, if each operation but views were a kernel */
    uint64_t operations;    /* one for each element of each operation, casts and views aside */
    uint64_t cost;          /* the same, weighted by the op table's costs */
    bool doubles;           /* it computes in double precision */
    bool opaque; /* a fixed kernel: its arrays count whole, and its operations are unknown */
};

/* As plan_create, and fills in the plan's summaries. */
plan *plan_create_summarised(const ir_function *f, const ir_target *target, error **failure);

/* ---- For plan.c ---- */

struct planner;

/* One for each cluster, in the order of the steps, or NULL. `slots` is by entry. */
step_summary *summaries_create(const struct planner *p, const uint32_t *slots);

/* Moves all of `other` into `summary`, for a step that does the work of both. False when memory
 * runs out. */
bool summary_absorb(step_summary *summary, step_summary *other);

void summaries_destroy(step_summary *summaries, size_t count);

#endif
