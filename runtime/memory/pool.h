/* Device buffers, and a pool of released ones. The queue runs in order, so a buffer can be handed
 * out again while work that uses it is still waiting. */
#ifndef RUNTIME_MEMORY_POOL_H
#define RUNTIME_MEMORY_POOL_H

#include "runtime/context/context.h"

#include <CL/cl.h>

/* Fails the call if no buffer can be that large. */
bool buffer_check_size(call *c, uint64_t bytes);

/* Fails the call if the context is frozen. `what` completes "this needs a new". */
bool call_permit_allocation(call *c, const char *what, uint64_t bytes);

/* A buffer with one reference, or NULL with the call failed. */
buffer *buffer_create(call *c, uint64_t bytes);

/* The same for one that will soon be back in the pool, and so may be larger than it needs. */
buffer *buffer_create_temporary(call *c, uint64_t bytes);

/* Queues copies of an element of that width. */
bool buffer_fill(call *c, const buffer *memory, const void *element, size_t width, uint64_t from,
                 uint64_t bytes);

/* Queues zeros for a buffer of the pool's, from that byte to the end of its padding. */
bool buffer_clear(call *c, const buffer *memory, uint64_t from);

void buffer_release(runtime *cx, buffer *memory);
void buffer_release_for_graph(graph *g, buffer *memory);

/* Gives pooled buffers back to the driver, oldest first, until at most `bytes` remain. */
void pool_trim(runtime *cx, uint64_t bytes);

/* If the code says that memory ran out, empties the pool and returns true: try once more. Drivers
 * may put off allocating a buffer until its first use, so any command can fail in that way. */
bool pool_relieve(runtime *cx, cl_int code);

/* A small buffer of the runtime's own, outside the pool and the counters. `contents` may
 * be NULL. */
cl_mem scratch_create(runtime *cx, uint64_t bytes, void *contents, cl_int *code);

#endif
