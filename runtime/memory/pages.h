/* The memory behind a buffer. */
#ifndef RUNTIME_MEMORY_PAGES_H
#define RUNTIME_MEMORY_PAGES_H

#include "runtime/context/context.h"

/* As clCreateBuffer. On a CPU device a large buffer gets huge pages, without which a stream of
 * loads waits on the TLB every 4 KiB. */
cl_mem pages_create(runtime *cx, uint64_t bytes, cl_int *code);

#endif
