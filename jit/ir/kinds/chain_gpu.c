/* The schedule of the GPU's chained frame, in chain_gpu.cl. */
#include "jit/ir/chain.h"
#include "jit/ir/kinds/tiles_gpu.h"

enum {
    FEW_ROWS = 16,     /* for a compute unit */
    MOST_COLUMNS = 256 /* each tile across them computes the scores again */
};

/* clang-format off */
static const tile_shape word_shapes[] = {
    { 64, 128, 16,   8,  8,   2, 2},
    {128,  64, 16,   8,  8,   2, 2},
    { 64,  64, 16,   4,  8,   2, 3},
    { 16, 128,  8,   4,  4,   2, 4},
    { 32,  32, 16,   4,  4,   2, 8}, {0}};
static const tile_shape double_word_shapes[] = {
    { 64,  64,  8,   4,  4,   2, 1},
    { 16, 128,  8,   4,  4,   2, 2},
    { 32,  32,  8,   4,  4,   2, 4}, {0}};
/* clang-format on */

/* Apart, tensor cores or a split would give other bits, which only a chain that reduces its rows
 * may have. */
static bool chain_keeps_bits(const chain *job, const ir_target *target)
{
    contraction first = job->outer;
    first.columns = job->outer.depth;
    first.depth = job->inner;
    return engine_of(&job->outer, target).mma_depth == 0 && !contraction_may_split(first) &&
           !contraction_may_split(job->outer);
}

void gpu_chain_choose(const chain *job, const ir_target *target, tiling *t)
{
    const contraction *outer = &job->outer;
    if (!job->shifted && !job->normalised && !chain_keeps_bits(job, target))
        return;
    /* Only rows are shared out. Where they are that few, the scores are no larger than B. */
    int64_t rows = outer->batches * outer->rows;
    bool idles =
        rows < (int64_t)FEW_ROWS * target->limits->compute_units && outer->rows <= job->inner;
    if (outer->columns > MOST_COLUMNS || (idles && contraction_may_split(*outer)))
        return;
    int bytes = (int)lz_dtype_size(outer->total);
    engine e = {bytes == 8 ? double_word_shapes : word_shapes, bytes,
                .unrolls = target->limits->tensor_cores > 0, .is_chained = true};
    const tile_shape *s = shape_choose(&e, outer, target->limits);
    if (!s)
        return;
    shape_apply(s, &e, target, t);
    t->widths[2] = t->widths[3] = t->widths[0];
}
