/* The peers' inputs without Python: PCG64 (XSL RR 128/64), as NumPy draws floats from it. */
#include "program.h"

#include "bench/support/timing.h"

#include <stdlib.h>

__extension__ typedef unsigned __int128 uint128;

#define UINT128(high, low) ((uint128)(high) << 64 | (low))

typedef struct generator {
    uint128 state, increment;
    uint64_t word; /* whose upper half is still to be used, if `half_left` */
    bool half_left;
} generator;

static uint64_t word_draw(generator *g)
{
    g->state = g->state * UINT128(0x2360ed051fc65da4U, 0x4385df649fccf645U) + g->increment;
    uint64_t folded = (uint64_t)(g->state >> 64) ^ (uint64_t)g->state;
    unsigned turn = (unsigned)(g->state >> 122);
    return folded >> turn | folded << (-turn & 63);
}

static float float_draw(generator *g)
{
    g->word = g->half_left ? g->word >> 32 : word_draw(g);
    g->half_left = !g->half_left;
    return (float)((uint32_t)g->word >> 8) * 0x1p-24F;
}

static lz_array input_upload(lz_context *cx, generator *g, lz_dtype dtype, lz_shape shape)
{
    size_t count = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        count *= (size_t)shape.extents[axis];
    void *data = malloc(count * lz_dtype_size(dtype));
    require(data, "out of memory");
    for (size_t i = 0; data && i < count; i++) {
        if (dtype == LZ_FLOAT32)
            ((float *)data)[i] = float_draw(g) + 0.1F;
        else
            ((double *)data)[i] = (double)(word_draw(g) >> 11) * 0x1p-53 + 0.1;
    }
    lz_array input = lz_from_host(cx, dtype, shape, data);
    free(data);
    return input;
}

void inputs_upload(lz_context *cx, const program *p, lz_array *in)
{
    /* default_rng(1).bit_generator.state */
    generator g = {.state = UINT128(0x9c5b484bfedb756cU, 0x2a6e7d6f320fbc7eU),
                   .increment = UINT128(0x922af2da2645f895U, 0xa19857b95740937bU)};
    for (size_t i = 0; i < p->input_count; i++)
        in[i] = input_upload(cx, &g, p->dtype, p->shapes[i]);
    require(lz_eval_all(p->input_count, in) == LZ_OK && lz_sync(cx) == LZ_OK, NULL);
}
