/* Which device a rank takes. */
#ifndef MPI_PLACEMENT_H
#define MPI_PLACEMENT_H

#include "mpi/collective.h"

typedef struct placement {
    char device[32]; /* for lz_options */
    uint64_t kind;   /* equal where one binary serves */
} placement;

bool placement_choose(collective *c, const lz_options *options, int node_rank, int node_size,
                      placement *chosen);

/* The value that lz_open would take for an option of text: that, its variable's, or "". */
const char *option_text(const char *given, const char *variable);

#endif
