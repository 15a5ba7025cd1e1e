/* Copies to, from and on the device. */
#ifndef RUNTIME_MEMORY_TRANSFER_H
#define RUNTIME_MEMORY_TRANSFER_H

#include "runtime/memory/pool.h"

typedef enum transfer_direction {
    TO_DEVICE,
    TO_HOST
} transfer_direction;

static inline uint64_t node_bytes(const node *n)
{
    return shape_bytes(&n->shape, n->dtype);
}

/* With `started` it only queues the copy, and gives its event. Without, it waits, and the context
 * is unlocked meanwhile. */
bool transfer_part(call *c, transfer_direction direction, cl_mem memory, uint64_t offset,
                   void *data, uint64_t bytes, cl_event *started);

static inline bool transfer_run(call *c, transfer_direction direction, cl_mem memory, void *data,
                                uint64_t bytes, cl_event *started)
{
    return transfer_part(c, direction, memory, 0, data, bytes, started);
}

/* Queues a copy from `offset` bytes into one buffer to the start of another. */
bool transfer_on_device(call *c, cl_mem from, uint64_t offset, cl_mem to, uint64_t bytes);

/* A new buffer, or a new array, with a copy of part of a buffer. The buffer must be released even
 * if the call has failed. */
buffer *buffer_duplicate(call *c, cl_mem from, uint64_t offset, uint64_t bytes);
node *node_duplicate(call *c, lz_dtype dtype, const lz_shape *shape, cl_mem from, uint64_t offset);

/* A copy of row-major data. */
node *node_upload(call *c, lz_dtype dtype, const lz_shape *shape, const void *data);

/* Fails the call if a kernel found a fault that bears on the buffer's contents. */
bool buffer_check_contents(call *c, const buffer *memory);

/* The cl_mem of an evaluated node, for the caller's own code, which can see past the array's end:
 * what the pool left there is cleared. NULL if the call fails. */
cl_mem node_expose(call *c, const node *source);

/* For the graph's backend. */
bool context_read(call *c, node *source, void *data);

/* Evaluates the node and checks its contents. NULL if the call fails or there are no elements. */
buffer *node_contents(call *c, node *source);

#endif
