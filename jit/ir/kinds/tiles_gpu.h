/* What the GPU's tiled frames share: see tiles_gpu_slices.cl. */
#ifndef JIT_IR_KINDS_TILES_GPU_H
#define JIT_IR_KINDS_TILES_GPU_H

#include "jit/ir/tiled.h"

typedef struct tile_shape {
    int rows, columns, depth;  /* of a group's tile, and of a slice */
    int own_rows, own_columns; /* of a work-item, or on tensor cores of a warp */
    int stages;                /* of slices in local memory */
    int resident;              /* groups that a compute unit runs at once */
} tile_shape;

typedef struct engine {
    const tile_shape *shapes; /* the fastest first, up to one of zeros */
    int element_bytes;        /* in local memory */
    int mma_depth;            /* of one instruction of the tensor cores; 0 in the portable engine */
    bool unrolls;             /* whole slices, which is faster on NVIDIA's GPUs and slow to build */
    bool is_chained;
} engine;

engine engine_of(const contraction *job, const ir_target *target);

/* The first that is over half full and keeps the device busy, or else the last; NULL if the device
 * takes none. */
const tile_shape *shape_choose(const engine *e, const contraction *job,
                               const device_limits *limits);

/* Fills in all but a split, and a chain's own widths. */
void shape_apply(const tile_shape *s, const engine *e, const ir_target *target, tiling *t);

#endif
