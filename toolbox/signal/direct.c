/* Convolution as a sum of products: in the graph for a few taps, and otherwise by convolve.cl. */
#include "toolbox/signal/convolution.h"

#include <stdio.h>

extern const char cl_convolve[];

enum {
    GPU_LANES = 4,
    CPU_LANES = 16,
    TILE_ROWS = 4,
    UNROLLED_TAPS = 81,
    FEW_BORDERED_TAPS = 6,
    FEW_RESULTS = 1024,
    MANY_TAPS = 4096
};

typedef struct factors {
    bordered image;
    lz_array weights;
} factors;

static lz_array product_term(task *t, const tap *k, const void *data)
{
    const factors *f = data;
    lz_array term = lz_mul(tap_pixels(t, k, f->image.pixels), tap_weight(t, k, f->weights));
    /* Past a constant border there is no term, even for a weight that is not finite. */
    return f->image.filled ? lz_where(tap_pixels(t, k, f->image.inside), term, 0) : term;
}

static lz_array convolve_in_graph(task *t, convolution c)
{
    factors f = {bordered_of(t, c.x, c.around, c.border, LZ_OPERAND(0)),
                 c.correlates ? c.weights : lz_flip(c.weights, axes_last(c.size.rank))};
    return window_fold(t, c.size, FOLD_SUM, product_term, &f);
}

/* The kernel mirrors or wraps a position only once. */
static bool margins_are_narrow(const convolution *c)
{
    lz_shape extents = extents_last(c->x, c->size.rank);
    for (int k = 0; k < c->size.rank && c->border > LZ_PAD_EDGE; k++)
        if (c->around.before[k] >= extents.extents[k] || c->around.after[k] >= extents.extents[k])
            return false;
    return true;
}

static int64_t tiles_count(volume out, int64_t batch, int rows, int lanes)
{
    return batch * out.extents[0] * ((out.extents[1] + rows - 1) / rows) *
           ((out.extents[2] + lanes - 1) / lanes);
}

lz_array tiles_fold(task *t, convolution c, fold how)
{
    if (!margins_are_narrow(&c))
        convolution_pad(t, &c);
    int count = c.size.rank;
    int64_t x_step = batch_arrange(t, &c.x, &c), weight_step = batch_arrange(t, &c.weights, &c);
    volume in = volume_of(extents_last(c.x, count).extents, count, 1);
    volume out = volume_of(c.result.extents + c.result.rank - count, count, 1);
    volume size = volume_of(c.size.extents, count, 1),
           before = volume_of(c.around.before, count, 0);
    int64_t batch = (int64_t)window_taps(lz_shape_of(c.result.rank - count, c.result.extents));
    /* Signals that share their weights are the rows of one image. */
    if (count == 1 && weight_step == 0 && batch < INT32_MAX / 4) {
        in.extents[1] = out.extents[1] = batch;
        batch = 1;
    }

    int rows = out.extents[1] >= TILE_ROWS ? TILE_ROWS : 1;
    lz_kernel kernel;
    if (!kernel_prepare(t, &kernel, "convolve", cl_convolve,
                        tiles_count(out, batch, rows, GPU_LANES)))
        return t->failure;
    kernel_weigh(&kernel, window_taps(c.size));
    kernel.cpu_work.size[0] = tiles_count(out, batch, rows, CPU_LANES);
    bool doubles = lz_dtype_of(c.x) == LZ_FLOAT64;
    int direction = c.correlates ? 1 : -1;
    char preamble[400];
    int used = snprintf(preamble, sizeof preamble,
                        "#define REAL %s\n#define BITS %s\n#define ROWS %d\n#define FOLD %d\n",
                        doubles ? "double" : "float", doubles ? "long" : "int", rows, (int)how);
    if (size.extents[1] * size.extents[2] <= UNROLLED_TAPS)
        (void)snprintf(preamble + used, sizeof preamble - (size_t)used,
                       "#define TAPS_DOWN %d\n#define TAPS_ACROSS %d\n#define LEFT %d\n"
                       "#define BORDER %d\n#define DIRECTION %d\n#define FLAT %d\n"
                       "#define ALIGNED %d\n",
                       (int)size.extents[1], (int)size.extents[2], (int)before.extents[2],
                       (int)c.border, direction, size.extents[0] == 1,
                       in.extents[2] % GPU_LANES == 0 && out.extents[2] <= in.extents[2]);
    kernel.preamble = preamble;
    return lz_launch(&kernel, lz_dtype_of(c.x), c.result, c.x, c.weights, batch, x_step,
                     weight_step, in.extents[0], in.extents[1], in.extents[2], out.extents[0],
                     out.extents[1], out.extents[2], size.extents[0], size.extents[1],
                     size.extents[2], before.extents[0], before.extents[1], before.extents[2],
                     (int)c.border, direction);
}

bool tiles_are_possible(const convolution *c)
{
    lz_dtype dtype = lz_dtype_of(c->x);
    return window_taps(c->size) <= INT32_MAX && (dtype == LZ_FLOAT32 || dtype == LZ_FLOAT64) &&
           extents_are_modest(c->x, c->size.rank) && extents_are_modest(c->weights, c->size.rank);
}

lz_array convolve_directly(task *t, convolution c)
{
    if (!window_cost_check(t, c.size, c.weights, window_taps(c.result)))
        return t->failure;
    /* In the graph every tap tests the border, which soon costs more than fusion saves. */
    bool padded = false;
    for (int k = 0; k < c.size.rank; k++)
        padded |= c.around.before[k] > 0 || c.around.after[k] > 0;
    bool few = window_taps(c.size) <= (padded ? FEW_BORDERED_TAPS : FEW_TAPS);
    /* Tiles share out results only, while a reduction also shares out one long sum. */
    bool narrow = window_taps(c.size) > MANY_TAPS && window_taps(c.result) <= FEW_RESULTS &&
                  c.result.rank + c.size.rank <= LZ_MAX_RANK;
    return few || narrow || !tiles_are_possible(&c)
               ? convolve_in_graph(t, c)
               : convolution_derive(t, tiles_fold(t, c, FOLD_SUM), &c);
}
