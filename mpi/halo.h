/* Fetching the rows on either side of a block. */
#ifndef MPI_HALO_H
#define MPI_HALO_H

#include "mpi/collective.h"

typedef struct halo {
    const lz_mpi_split *split;
    lz_array block;
    int64_t width;
    lz_pad_mode mode;
    lz_operand value;

    size_t row_bytes;
    int64_t depth;   /* how far in from its ends the block has rows that anyone needs */
    int64_t skipped; /* the rows between those, which stay on the device */
    /* In host memory: the block's ends, then a row of the constant; and the two halos. */
    unsigned char *ends, *received;
    lz_token reading;
    bool is_reading;
    MPI_Request *requests;
    int request_count;
} halo;

/* Checks and describes the first five fields, and starts copying the block's ends to the host. */
bool halo_start(collective *c, halo *h);

/* Agrees, and exchanges the rows; the device is free meanwhile. It must follow on every path.
 * Returns whether the ranks agreed, and then `before` and `after` are set, perhaps to errors. */
bool halo_finish(collective *c, halo *h, lz_array *before, lz_array *after);

#endif
