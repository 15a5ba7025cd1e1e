/* The limit on one evaluation's work. */
#ifndef JIT_PLAN_WORK_H
#define JIT_PLAN_WORK_H

#include "jit/plan/plan.h"

/* As plan_create, but fails with LZ_ERROR_LIMIT if the plan takes more than `most` operations on
 * elements; UINT64_MAX is no limit. Storing an element counts as one, and so does reading one in a
 * step whose operations are unknown. */
plan *plan_create_within(const ir_function *f, const ir_target *target, uint64_t most,
                         error **failure);

#endif
