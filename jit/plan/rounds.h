/* Loops whose rounds run inside one kernel, with the state in registers.
 *
 * If each element needs only its own past, a work-item runs any number of rounds by itself. If it
 * needs its neighbours', a GPU's work-group takes a *tile* of the grid, and passes them through
 * local memory. Errors creep in from the tile's edge with each round, so it has a *halo* that other
 * groups store, and the launch ends when the errors have crossed that. */
#ifndef JIT_PLAN_ROUNDS_H
#define JIT_PLAN_ROUNDS_H

#include "jit/plan/kernel.h"
#include "jit/plan/reach.h"

typedef struct rounds_layout {
    ir_loop loop;
    loop_reach reach;
    int64_t stride; /* the most rounds in one launch */
    int local_size; /* if it has tiles; otherwise 0 */
    int64_t tile[TILE_MAX_AXES];
} rounds_layout;

/* Whether the loop is better run in that way. */
bool rounds_choose(const ir_loop *loop, const device_limits *limits, rounds_layout *layout);

/* The places on an axis that a tile stores. Its halo has the rest, unless it spans the axis. */
int64_t tile_interior(const rounds_layout *layout, int axis);

#endif
