/* Sorting and searching, for composing other operations. */
#ifndef JIT_OPS_SORT_H
#define JIT_OPS_SORT_H

#include "jit/graph/build.h"

/* The first `keep` positions, as LZ_INT64, of the stable sort along the last axis. */
node *node_argsort(call *c, node *source, int64_t keep, bool descending);

/* The elements at those positions. */
node *node_sort(call *c, node *source, int64_t keep, bool descending);

/* For each value, how many elements of an ascending 1-D array of the same type are less than it, or
 * with `right` not greater. */
node *node_searchsorted(call *c, node *sorted, node *values, bool right);

#endif
