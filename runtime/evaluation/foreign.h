/* Running the callbacks of foreign calls. The context is unlocked meanwhile. */
#ifndef RUNTIME_EVALUATION_FOREIGN_H
#define RUNTIME_EVALUATION_FOREIGN_H

#include "jit/plan/plan.h"

/* Runs step `number`, whose slots are filled. If another thread has used the tape or changed its
 * nodes in the meantime, the rest of the plan is out of date: this then gives the call's outputs to
 * their nodes, and returns false with the call still sound. */
bool foreign_run(call *c, const plan *made, size_t number, buffer *const *slots);

/* Has a foreign call build what it will need, if it has a way to. The context needs a device.
 * `any_size` is as in lz_foreign_job. */
bool foreign_prepare(call *c, const struct user_launch *launch, bool any_size);

#endif
