/* Reads that the caller does not wait for. One that went well is forgotten, so tokens need no
 * release; one that failed is remembered until the context closes. */
#ifndef RUNTIME_MEMORY_READS_H
#define RUNTIME_MEMORY_READS_H

#include "runtime/evaluation/faults.h"

typedef struct async_read async_read;

/* Zero is empty. */
typedef struct read_table {
    async_read *oldest, *newest; /* of those under way, which finish in that order */
    async_read *failed;
    uint64_t serials;
} read_table;

/* The queue must have finished. */
void reads_free(runtime *cx);

#endif
