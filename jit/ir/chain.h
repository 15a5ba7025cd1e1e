/* A chain is two contractions in one tiled frame: the first gives *scores*, elementwise work turns
 * those into *weights*, and the weights are the left side of the second. Neither is ever stored.
 *
 * The frame's operands are A [batch, row, inner] and B [batch, inner, depth] for the scores, C for
 * the elementwise work, with a hole for the score, and D [batch, depth, column]. */
#ifndef JIT_IR_CHAIN_H
#define JIT_IR_CHAIN_H

#include "jit/ir/tiled.h"

enum {
    CHAIN_MOST_COLUMNS = 256 /* on any device: a group keeps whole rows of the result */
};

typedef struct chain {
    contraction outer; /* the second */
    int64_t inner;     /* the depth of the first */
    /* A weight is exp(C - the row's maximum of C), and not C. The frame keeps a running maximum,
     * and rescales its sums as that grows. */
    bool shifted;
    bool normalised; /* a row's results are divided by the sum of its weights */
} chain;

/* tiles_cpu.c and chain_gpu.c. Each leaves the name NULL if the contractions are better apart. */
void cpu_chain_choose(const chain *job, const ir_target *target, tiling *t);
void gpu_chain_choose(const chain *job, const ir_target *target, tiling *t);

#endif
