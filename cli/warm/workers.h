/* Builds in worker processes. Threads would not do: a driver builds one program at a time, and a
 * crash inside it should cost one kernel. */
#ifndef CLI_WARM_WORKERS_H
#define CLI_WARM_WORKERS_H

#include "cli/command.h"

#include <lazuli.h>

/* The first argument of `lazuli warm` in a worker. */
#define WORKER_FLAG "--worker"

typedef struct build_order {
    lz_bundle *bundle;
    const size_t *indices; /* of its kernels to build */
    size_t count;
    size_t jobs;
    const char *device; /* NULL for the default */
    bool collect;       /* bring the binaries back into the bundle */
    bool quiet;
    size_t built; /* the result */
} build_order;

/* Shows progress, reports each kernel that fails, and builds the rest. */
outcome workers_build(build_order *order);

/* A worker's whole life, given the arguments after WORKER_FLAG. */
outcome worker_serve(int count, char **arguments);

#endif
