/* The invariants of host loops: values that an evaluation computed and threw away, and that new
 * work reads again. One that takes a gather, a join or a kernel of its own is promoted (see
 * holds.h), so that a table of neighbours or a sparse matrix is made twice, and not in every round.
 * Plain elementwise work stays fused. */
#ifndef JIT_GRAPH_INVARIANTS_H
#define JIT_GRAPH_INVARIANTS_H

#include "jit/graph/capture.h"

/* Whether a pending node is such work, and has been computed before. */
bool node_repeats_dearly(const node *n);

/* The capture's `beneath` must be filled. Returns whether any node changed. */
bool invariants_promote(capture *t);

#endif
