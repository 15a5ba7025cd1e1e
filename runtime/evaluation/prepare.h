/* From nodes to a plan that can be launched: capture, plan, and programs. */
#ifndef RUNTIME_EVALUATION_PREPARE_H
#define RUNTIME_EVALUATION_PREPARE_H

#include "runtime/caching/plans.h"

/* Records the context's capture for the nodes, and returns a reference to its plan with every
 * program ready. NULL if there is nothing to do, or with the call failed. */
ready_plan *plan_prepare(call *c, size_t count, node *const *nodes);

#endif
