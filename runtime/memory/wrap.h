/* What wrapping the host's memory and wrapping a cl_mem have in common. */
#ifndef RUNTIME_MEMORY_WRAP_H
#define RUNTIME_MEMORY_WRAP_H

#include "jit/ops/view.h"

/* NULL strides are. */
bool strides_are_row_major(const lz_shape *shape, const int64_t *strides);

/* Strided elements, of which there are some, as a view of the one row that runs from the lowest to
 * the highest. The view's offset is the place of element [0, 0, ...]. */
bool view_of_strides(call *c, const lz_shape *shape, const int64_t *strides, view *v,
                     lz_shape *row);

#endif
