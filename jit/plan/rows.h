/* How far a kernel in a loop reaches from its own row, into the arrays that the loop changes.
 *
 * A row is a position on the kernel's first axis. An element is in row address / row_length, modulo
 * the number of rows, so the last row is next to the first, and the planes of an array all have the
 * same rows. */
#ifndef JIT_PLAN_ROWS_H
#define JIT_PLAN_ROWS_H

#include "jit/plan/planner.h"

/* For a cluster that has yet to be scheduled. The reach is unknown outside loops, and on a GPU. */
row_reach cluster_row_reach(const planner *p, cluster *d);

#endif
