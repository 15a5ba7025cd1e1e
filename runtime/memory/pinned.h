/* Pinned host memory: buffers that the driver allocates on the host, mapped for all their life and
 * never given to a kernel. Drivers recognise their addresses in ordinary reads and writes. */
#ifndef RUNTIME_MEMORY_PINNED_H
#define RUNTIME_MEMORY_PINNED_H

#include "runtime/memory/pool.h"

/* Frees the blocks that the caller has not. */
void pinned_free_all(runtime *cx);

#endif
