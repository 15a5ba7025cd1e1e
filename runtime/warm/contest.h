/* The search for one function's best schedules. The champion starts as the default plan. Each rival
 * changes one of its kernels' schedules, and takes its place only with the same results in clearly
 * less time. */
#ifndef RUNTIME_WARM_CONTEST_H
#define RUNTIME_WARM_CONTEST_H

#include "lazuli/warm.h"
#include "runtime/warm/rig.h"

typedef struct contest {
    rig rig;
    ready_plan *standard, *champion;
    text offers, winners; /* as in a tuning */
    double work;          /* of the default plan */
    error *obstacle;      /* why that could not run */
    lz_tuned report;
} contest;

/* Plans the function, whose reference it takes, and lists the rivals. It must be freed even if that
 * fails the call. */
void contest_prepare(call *c, contest *self, const ir_function *f);

/* Tries rivals until the clock reaches the deadline, and fills in the report. What fails on the
 * device is only reported. */
void contest_hold(call *c, contest *self, uint64_t deadline);

void contest_free(runtime *cx, contest *self);

#endif
