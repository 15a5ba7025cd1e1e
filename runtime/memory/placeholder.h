/* Arrays that have a type and a shape, and no values. */
#ifndef RUNTIME_MEMORY_PLACEHOLDER_H
#define RUNTIME_MEMORY_PLACEHOLDER_H

#include "jit/graph/call.h"

/* A buffer with one reference and no memory; or NULL, with the call failed. */
buffer *placeholder_create(call *c);

/* A NODE_BUFFER whose buffer has no memory. */
node *node_placeholder(call *c, lz_dtype dtype, const lz_shape *shape);

/* Fails the call if the buffer is a placeholder's. */
bool buffer_check_real(call *c, const buffer *memory);

#endif
