/* Evaluation on a context that only plans. */
#ifndef RUNTIME_EVALUATION_REHEARSAL_H
#define RUNTIME_EVALUATION_REHEARSAL_H

#include "runtime/context/context.h"

/* In place of context_evaluate: plans, and turns the results into placeholders. */
bool context_rehearse(call *c, size_t count, node *const *nodes);

#endif
