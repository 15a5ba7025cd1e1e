/* Subscripts on masked values, and masked values as subscripts. Both give a masked value. */
#ifndef JIT_OPS_MASKED_INDEXING_H
#define JIT_OPS_MASKED_INDEXING_H

#include "jit/ops/masking.h"

/* As in p[m][:, 0]. NULL, with the call not failed, unless the picked axis is taken whole. */
node *masked_index(call *c, node *masked, size_t count, const lz_subscript *subscripts);

/* As in table[i[m]]. Only the indices that are selected can fault. */
bool selection_has_masked_indices(const selection *s);
node *selection_look_up(call *c, selection *s, node *source);

#endif
