/* For the built-ins that make nodes themselves, and not through the public API. */
#ifndef JIT_LANG_PRIMITIVE_H
#define JIT_LANG_PRIMITIVE_H

#include "jit/graph/call.h"
#include "jit/lang/machine.h"

/* Begins a call, and finds the nodes of up to NODE_MAX_OPERANDS values. It fails if the run has
 * failed. The context is then locked, so all other arguments must have been converted before. */
bool primitive_begin(call *c, machine *m, const char *name, int count, const value *arrays,
                     node **nodes);

/* Due even if primitive_begin failed. */
value primitive_finish(call *c, machine *m, node *result);

#endif
