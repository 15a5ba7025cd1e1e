/* What wrapping the host's memory and wrapping a cl_mem have in common. */
#ifndef RUNTIME_MEMORY_WRAP_H
#define RUNTIME_MEMORY_WRAP_H

#include "jit/ops/view.h"
#include "runtime/memory/loan.h"

/* NULL strides are. */
bool strides_are_row_major(const lz_shape *shape, const int64_t *strides);

/* Strided elements, of which there are some, as a view of the one row that runs from the lowest to
 * the highest. The view's offset is the place of element [0, 0, ...]. */
bool view_of_strides(call *c, const lz_shape *shape, const int64_t *strides, view *v,
                     lz_shape *row);

/* Ends the call, and releases the memory unless a loan has taken that duty out of the terms. */
lz_array wrap_finish(call *c, node *wrapped, const loan_terms *terms);

#endif
