/* Sweeps: evaluating pending values in order to free the stranded buffers beneath them, those that
 * no handle stands for any more. When to sweep and what to evaluate depend only on the graph, so a
 * steady loop is cut into equal pieces that share their kernels. */
#ifndef JIT_GRAPH_SWEEP_H
#define JIT_GRAPH_SWEEP_H

#include "jit/graph/call.h"

/* Whether enough has been stranded since the last sweep. */
bool sweep_is_due(graph *g);

/* The context may be unlocked for a time. The call never fails: what cannot be evaluated stays
 * pending, and gives its error to whoever asks for it. */
void sweep_run(const call *c);

#endif
