/* Tiled frames: kernels written by hand that compute a stack of matrices tile by tile, with
 * generated code for each operand and for what consumes the result. See docs/internals.md. */
#ifndef JIT_IR_TILED_H
#define JIT_IR_TILED_H

#include "jit/ir/contraction.h"
#include "jit/ir/schedule.h"
#include "jit/ir/target.h"

enum {
    TILED_MAX_OPERANDS = 4,
    TILED_MAX_SOURCES = 5,
    TILED_MAX_NUMBERS = 12
};

/* What an IR_TILED carries. It is compared as bytes, so it starts as zeros. */
typedef struct tiling {
    const char *name;                       /* of the kernel function; static */
    const char *sources[TILED_MAX_SOURCES]; /* static, and joined in order */
    schedule schedule;
    int local_size;
    int pair; /* pairing */

    /* The lanes of the generated functions, from 1 to 8, and of k_steps, up to 16. */
    int widths[TILED_MAX_OPERANDS], result_width, step_width;
    /* The axis, 1 or 2, that an operand's lanes must run along; or 0 for the planner to pick. */
    int lane_axes[TILED_MAX_OPERANDS];

    /* The rest depends on sizes, and is no part of the program. */
    int64_t row_span, column_span;     /* that one group covers */
    int64_t depth_span;                /* of one part of a split; 0 for no split */
    int64_t reads[TILED_MAX_OPERANDS]; /* of each element; 0 to go by the spans */
    int64_t operations;                /* for each result; 0 for those of a contraction */
    int64_t parts, groups;             /* ir_tiled works these out */
    int64_t number_count;
    const char *number_names[TILED_MAX_NUMBERS];
    int64_t numbers[TILED_MAX_NUMBERS];
} tiling;

/* Gives the frame a number at run time, under a static name. */
void tiling_number(tiling *t, const char *name, int64_t number);

/* The frame's result, of shape [parts * batches, rows, columns]. Its operands have three axes: the
 * first starts with [batches, rows], and the last is [batches, depth, columns]. */
const ir_instruction *ir_tiled(ir_builder *b, lz_dtype dtype, int64_t columns, const tiling *chosen,
                               int count, const ir_instruction *const *operands);

/* tiles_gpu.c: it leaves the name NULL if the device is too small. */
void gpu_tiling_choose(const contraction *job, const ir_target *target, tiling *t);

/* tiles_cpu.c: its frame runs on any device. */
void cpu_tiling_choose(const contraction *job, const ir_target *target, tiling *t);

#endif
