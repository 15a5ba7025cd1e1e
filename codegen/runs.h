/* Which instructions each run of a loop has to compute, and which it keeps for a later run. */
#ifndef CODEGEN_RUNS_H
#define CODEGEN_RUNS_H

#include "jit/plan/kernel.h"

enum {
    RUN_MAX_DEPTH = 4
};

typedef struct run_mark {
    bool needed[RUN_MAX_DEPTH]; /* by the run being written at each depth */
    bool computed;              /* by some run, first at `first_stage` */
    bool kept;                  /* in private memory, from that run on */
    uint16_t first_stage;
} run_mark;

/* One for each instruction, with all of them needed at depth 0; NULL when memory runs out. */
run_mark *runs_prepare(const kernel *k);

/* Marks what a loop needs in its run for a stage, inside the run marked at `depth` - 1. Returns
 * false if the loop has nothing to do at that stage. */
bool run_mark_needs(const kernel *k, run_mark *marks, int loop, int stage, int depth);

/* Whether an instruction is a reduction over the loop that ends in that run. */
bool run_reduces(const kernel *k, const run_mark *marks, int id, int loop, int stage, int depth);

static inline bool run_recalls(const run_mark *mark, int stage)
{
    return mark->kept && mark->first_stage < stage;
}

int kernel_last_stage(const kernel *k);

#endif
