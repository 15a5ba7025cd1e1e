/* Launches convolve.cl. */
#include "toolbox/signal/convolution.h"

#include <stdio.h>
#include <stdlib.h>

extern const char cl_convolve[], cl_convolve_shared[], cl_convolve_cpu[], cl_convolve_gpu[];

enum {
    GPU_ROWS = 4,
    GPU_LANES = 4,
    CPU_ROWS = 16,
    STRIP_BYTES = 1024,
    MOST_CHANNELS = 4,
    UNROLLED_TAPS = 81
};

/* The kernel's view of a convolution. */
typedef struct tiling {
    lz_array pixels;
    lz_dtype dtype; /* of the result */
    int64_t batch, channels;
    int64_t strip; /* results in a row of a CPU's work-item */
    volume in, out, size, before;
} tiling;

bool tiles_are_possible(const convolution *c)
{
    lz_dtype dtype = lz_dtype_of(c->x);
    return window_taps(c->size) <= INT32_MAX && (dtype == LZ_FLOAT32 || dtype == LZ_FLOAT64) &&
           extents_are_modest(c->x, c->size.rank) && extents_are_modest(c->weights, c->size.rank);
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

/* The number of channels that can stay inside the pixels, or 1. */
static int64_t channels_count(const convolution *c)
{
    if (!c->had_channels_last || (double)lz_size(c->weights) != window_taps(c->size))
        return 1;
    int64_t channels = lz_extent(c->x, -c->size.rank - 1);
    int64_t reach = lz_extent(c->x, -1) + lz_extent(c->weights, -1);
    return channels <= MOST_CHANNELS && reach * channels <= INT32_MAX / 4 ? channels : 1;
}

static int gpu_rows(const tiling *g)
{
    return g->out.extents[1] >= GPU_ROWS ? GPU_ROWS : 1;
}

static int64_t shares_count(const tiling *g, int64_t rows, int64_t across)
{
    return g->batch * g->out.extents[0] * ((g->out.extents[1] + rows - 1) / rows) * across;
}

/* NULL if there is no memory. */
static char *preamble_write(const tiling *g, const convolution *c, fold how)
{
    char *preamble = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&preamble, &length);
    if (!out)
        return NULL;
    bool doubles = lz_dtype_of(c->x) == LZ_FLOAT64;
    (void)fprintf(out,
                  "#define REAL %s\n#define BITS %s\n#define FOLD %d\n#define CHANNELS %d\n"
                  "#define GPU_ROWS %d\n#define CPU_ROWS %d\n#define STRIP %d\n",
                  doubles ? "double" : "float", doubles ? "long" : "int", (int)how,
                  (int)g->channels, gpu_rows(g), CPU_ROWS, (int)g->strip);
    const int64_t *size = g->size.extents, width = g->in.extents[2];
    if (size[1] * size[2] <= UNROLLED_TAPS)
        (void)fprintf(out,
                      "#define TAPS_DOWN %d\n#define TAPS_ACROSS %d\n#define LEFT %d\n"
                      "#define BORDER %d\n#define DIRECTION %d\n#define FLAT %d\n"
                      "#define ALIGNED %d\n",
                      (int)size[1], (int)size[2], (int)g->before.extents[2], (int)c->border,
                      c->correlates ? 1 : -1, size[0] == 1,
                      g->channels == 1 && width % GPU_LANES == 0 && g->out.extents[2] <= width);
    bool written = fprintf(out, "%s%s%s", cl_convolve_shared, cl_convolve_cpu, cl_convolve_gpu) > 0;
    if (fclose(out) == 0 && written)
        return preamble;
    free(preamble);
    return NULL;
}

static lz_array tiles_launch(task *t, const tiling *g, const convolution *c, fold how,
                             lz_shape shape, const int64_t steps[2])
{
    const int64_t *in = g->in.extents, *out = g->out.extents, *size = g->size.extents,
                  *before = g->before.extents;
    lz_kernel kernel;
    if (!kernel_prepare(
            t, &kernel, "convolve", cl_convolve,
            shares_count(g, gpu_rows(g), (out[2] + GPU_LANES - 1) / GPU_LANES * g->channels)))
        return t->failure;
    kernel_weigh(&kernel, window_taps(c->size));
    int64_t strips = (out[2] * g->channels + g->strip - 1) / g->strip;
    kernel.cpu_work = (lz_work){{shares_count(g, CPU_ROWS, strips)}, {1}};
    char *preamble = preamble_write(g, c, how);
    if (!preamble)
        return task_fail(t, LZ_ERROR_MEMORY, "there is no memory for the kernel's source");
    kernel.preamble = preamble;
    lz_array result =
        lz_launch(&kernel, g->dtype, shape, g->pixels, c->weights, g->batch, steps[0], steps[1],
                  in[0], in[1], in[2], out[0], out[1], out[2], size[0], size[1], size[2], before[0],
                  before[1], before[2], (int)c->border, c->correlates ? 1 : -1);
    free(preamble);
    return result;
}

lz_array tiles_fold(task *t, convolution c, fold how)
{
    if (!margins_are_narrow(&c))
        convolution_pad(t, &c);
    int count = c.size.rank, outer = c.result.rank - count;
    tiling g = {.pixels = c.has_small_pixels ? c.small_pixels : c.x,
                .batch = (int64_t)window_taps(lz_shape_of(outer, c.result.extents)),
                .channels = channels_count(&c),
                .in = volume_of(extents_last(c.x, count).extents, count, 1),
                .out = volume_of(c.result.extents + outer, count, 1),
                .size = volume_of(c.size.extents, count, 1),
                .before = volume_of(c.around.before, count, 0)};
    lz_dtype folded = lz_dtype_of(how == FOLD_SUM ? c.x : g.pixels);
    g.strip = STRIP_BYTES / (int64_t)lz_dtype_size(folded);
    g.dtype = dtype_is_small(c.small_result) ? c.small_result : folded;
    int64_t steps[] = {batch_arrange(t, &g.pixels, &c) * g.channels,
                       batch_arrange(t, &c.weights, &c)};
    lz_shape shape = c.result;
    if (g.channels > 1) {
        g.pixels = lz_moveaxis(g.pixels, outer - 1, -1);
        for (int k = outer - 1; k < shape.rank; k++)
            shape.extents[k] = k + 1 < shape.rank ? shape.extents[k + 1] : g.channels;
        g.batch /= g.channels;
    }
    /* Signals that share their weights are the rows of one image. */
    if (count == 1 && steps[1] == 0 && g.batch < INT32_MAX / 4) {
        g.in.extents[1] = g.out.extents[1] = g.batch;
        g.batch = 1;
    }
    lz_array result = tiles_launch(t, &g, &c, how, shape, steps);
    return g.channels > 1 ? lz_moveaxis(result, -1, outer - 1) : result;
}
