/* A box of a cluster: a range on each of its axes, which shrinks until the tests that
 * positions make have one outcome all through it. */
#ifndef JIT_PLAN_BOX_H
#define JIT_PLAN_BOX_H

#include "jit/plan/position.h"

typedef struct box {
    axis_set free;                                        /* the axes on which it may shrink */
    int64_t low[CLUSTER_MAX_AXES], end[CLUSTER_MAX_AXES]; /* the first inside, and the first past */
} box;

/* All of every axis. */
box box_whole(const cluster *d, axis_set free);

/* Shrinks the box so that the sum stays within `low` to `high`, either of which may be infinite.
 * False, with the box as it was, if that would leave too little of it. */
bool box_confine(box *b, const cluster *d, const sum *s, double low, double high);

/* The sum's value in the middle of the box. */
double box_middle(const box *b, const cluster *d, const sum *s);

#endif
