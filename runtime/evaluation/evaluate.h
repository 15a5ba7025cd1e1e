/* Evaluation, as the graph's backend. */
#ifndef RUNTIME_EVALUATION_EVALUATE_H
#define RUNTIME_EVALUATION_EVALUATE_H

#include "jit/graph/call.h"

bool context_evaluate(call *c, size_t count, node *const *nodes);
buffer *context_evaluate_apart(call *c, node *source, buffer *destination);

#endif
