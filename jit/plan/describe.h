/* From a cluster to a step of the plan: a description without sizes, and the sizes
 * as parameters. */
#ifndef JIT_PLAN_DESCRIBE_H
#define JIT_PLAN_DESCRIBE_H

#include "jit/plan/planner.h"

typedef enum describe_result {
    DESCRIBED,
    DESCRIBE_NO_MEMORY,
    DESCRIBE_REFUSED,  /* a loop is not to be fused after all */
    DESCRIBE_TOO_LARGE /* for the device's limit on arguments */
} describe_result;

/* The step's slots are left as entries. Whatever the result, the caller frees the step's parts. */
describe_result cluster_describe(const planner *p, cluster *d, plan_step *step);

/* The same for the entry of a whole kernel or a foreign call. */
describe_result launch_step_describe(const planner *p, uint32_t index, plan_step *step);

#endif
