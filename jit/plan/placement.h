/* How a finished cluster runs on the device: its schedule, and what follows from that and its
 * sizes. Sizes reach the description only through these. */
#ifndef JIT_PLAN_PLACEMENT_H
#define JIT_PLAN_PLACEMENT_H

#include "jit/plan/planner.h"

typedef struct space_placement {
    kernel_space form; /* without its amounts */
    int64_t steps, span;
    int64_t counts[SPACE_MAX_AXES];
} space_placement;

typedef struct placement {
    schedule schedule;
    int width, local_size;
    bool wide;
    int64_t groups, work;
    kernel_tiling tiled;
    axis_set vector_axes;
    space_placement spaces[KERNEL_MAX_SPACES];
} placement;

/* The placement starts as zeros. This also leaves the cluster in order, with the layout of each
 * access. */
void cluster_place(const planner *p, cluster *d, placement *placed);

/* The growth of a sum from one position on the axes to the next, if no other atom depends on them;
 * otherwise 0. */
int64_t sum_stride(const cluster *d, const value *position, axis_set axes);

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
