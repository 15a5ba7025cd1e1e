/* Reads that the caller does not wait for. One that went well is forgotten, so tokens need no
 * release; the latest of those that failed are remembered. */
#ifndef RUNTIME_MEMORY_READS_H
#define RUNTIME_MEMORY_READS_H

#include "runtime/context/context.h"

/* The queue must have finished. */
void reads_free(runtime *cx);

#endif
