/* Running the callbacks of foreign calls. The context is unlocked meanwhile. */
#ifndef RUNTIME_EVALUATION_FOREIGN_H
#define RUNTIME_EVALUATION_FOREIGN_H

#include "jit/graph/call.h"
#include "jit/plan/plan.h"

/* Runs a step whose slots are filled. */
bool foreign_run(call *c, const plan_step *step, buffer *const *slots);

/* Has a foreign call build what it will need, if it has a way to. The context needs a device.
 * `any_size` is as in lz_foreign_job. */
bool foreign_prepare(call *c, const struct user_launch *launch, bool any_size);

#endif
