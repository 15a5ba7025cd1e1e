/* Copies between the host and the device. The context is unlocked while they wait. */
#ifndef RUNTIME_TRANSFER_H
#define RUNTIME_TRANSFER_H

#include "runtime/pool.h"

/* A copy of row-major data. */
node *node_upload(call *c, lz_dtype dtype, const lz_shape *shape, const void *data);

/* Fails the call if a kernel found a fault that bears on the buffer's contents. */
bool buffer_check_contents(call *c, const buffer *memory);

#endif
