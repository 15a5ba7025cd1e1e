/* Reads that the caller does not wait for. One that went well is forgotten, so tokens need no
 * release; the latest of those that failed are remembered. */
#ifndef RUNTIME_MEMORY_READS_H
#define RUNTIME_MEMORY_READS_H

#include "runtime/evaluation/faults.h"

typedef struct async_read async_read;

/* Zero is empty. */
typedef struct read_table {
    async_read *oldest, *newest; /* of those under way, which finish in that order */
    async_read *oldest_failed, *newest_failed;
    size_t count, failed_count;
    uint64_t serials;
    struct {
        uint64_t first, last;
        lz_status status; /* of the last */
    } forgotten;          /* the serials between which failures are no longer remembered */
} read_table;

/* The queue must have finished. */
void reads_free(runtime *cx);

#endif
