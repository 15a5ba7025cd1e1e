/* The limit on one evaluation's work. */
#ifndef JIT_PLAN_WORK_H
#define JIT_PLAN_WORK_H

#include "jit/plan/summary.h"

/* Fails with LZ_ERROR_LIMIT if the plan, which has summaries, takes more operations on elements
 * than `most`. Storing an element counts as one, and so does reading one in a step whose operations
 * are unknown. */
error *plan_check_work(const plan *made, uint64_t most);

#endif
