/* What whole kernels and foreign calls share while their nodes are made. */
#ifndef JIT_USER_LAUNCH_H
#define JIT_USER_LAUNCH_H

#include "jit/user/routines.h"

typedef struct launch_cluster {
    const lz_foreign *foreign; /* or NULL; the caller sets it first */
    user_launch *launch;
    int operand_count;
    node *operands[MAX_LISTED_OPERANDS];
} launch_cluster;

/* Leaves padding and unused extents zero, since launches are compared as bytes. */
void launch_array_set(launch_output *array, lz_dtype dtype, const lz_shape *shape);

/* Checks the outputs and makes a launch with them, for the caller to fill in and to add arguments
 * to. launch_finish is due even if this fails. */
bool launch_start(call *c, launch_cluster *d, size_t argument_count, const void *arguments,
                  size_t output_count, const lz_output *outputs, size_t parameter_bytes);

/* Makes the nodes, sets every result, and finishes the call. */
lz_status launch_finish(call *c, launch_cluster *d, size_t output_count, const lz_output *outputs,
                        lz_array *results);

#endif
