/* Placeholders, and evaluation on a context that only plans. */
#ifndef RUNTIME_EVALUATION_REHEARSAL_H
#define RUNTIME_EVALUATION_REHEARSAL_H

#include "jit/plan/plan.h"

/* Told of each evaluation's plan while the tape's nodes are still pending. It may fail the call. */
typedef struct audience {
    void (*watch)(struct audience *self, call *c, const tape *t, const plan *made);
} audience;

/* A NODE_BUFFER whose buffer has no memory. */
node *node_placeholder(call *c, lz_dtype dtype, const lz_shape *shape);

/* Fails the call if the buffer is a placeholder's. */
bool buffer_check_real(call *c, const buffer *memory);

/* In place of context_evaluate: plans, and turns the results into placeholders. */
bool context_rehearse(call *c, size_t count, node *const *nodes);

#endif
