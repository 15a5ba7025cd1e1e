/* The parts of running a whole kernel that differ from running a generated one. */
#ifndef RUNTIME_EVALUATION_WHOLE_H
#define RUNTIME_EVALUATION_WHOLE_H

#include "jit/graph/call.h"
#include "jit/plan/plan.h"
#include "runtime/context/context.h"

/* The buffer for an output of step `number` that starts with given values: theirs, if nothing else
 * can see it, and otherwise a copy. NULL with the call failed otherwise. */
buffer *launch_initial_take(call *c, const plan *made, size_t number, size_t output,
                            buffer *const *slots);

/* The user's code may load whole vectors, as any OpenCL buffer allows. So this puts copies in the
 * slots of the step's inputs that lie over misaligned host memory. */
void launch_inputs_align(call *c, const plan *made, size_t number, buffer **slots);

#endif
