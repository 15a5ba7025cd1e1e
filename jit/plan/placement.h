/* How a finished cluster runs on the device: which axes merge, where the vectors go, and how many
 * work-items share a loop. Sizes reach the description only through the choices made here. */
#ifndef JIT_PLAN_PLACEMENT_H
#define JIT_PLAN_PLACEMENT_H

#include "jit/ir/target.h"
#include "jit/plan/cluster.h"

typedef struct space_schedule {
    kernel_space form; /* without its amounts */
    bool literal;      /* short enough to write its length into the kernel and unroll */
    int64_t steps, span;
    int64_t counts[SPACE_MAX_AXES];
} space_schedule;

typedef struct placement {
    int width, team, local_size, lookahead;
    bool rows, strips, linked, wide, streaming;
    int64_t groups, work;
    kernel_rounds rounds; /* without its parameters */
    axis_set vector_axes;
    space_schedule spaces[KERNEL_MAX_SPACES];
} placement;

/* Also leaves the cluster in order. */
void schedule_choose(cluster *d, const device_limits *limits, placement *chosen);

/* The growth of a sum from one position on the axes to the next, if no other atom depends on them;
 * otherwise 0. */
int64_t sum_stride(const cluster *d, const value *position, axis_set axes);

/* Whether vectors of `width` along the axes start at multiples of it, and are consecutive. */
bool address_is_aligned(const cluster *d, const value *address, axis_set axes, int width);

/* ---- merge.c ---- */

/* Merges neighbouring axes of each space wherever no index can tell. */
void cluster_merge_axes(cluster *d);

/* Merges the last two axes of a space in any case; indices that can tell then divide. */
void cluster_merge_last(cluster *d, int space);

/* The axes of a space that may merge or hold vectors: all but the axis of parts. */
static inline int cluster_plain_axes(const cluster *d, int space)
{
    return d->spaces[space].list.count - (space == 0 && d->split.parts > 0);
}

#endif
