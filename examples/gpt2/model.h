/* GPT-2, with a cache of keys and values.
 *
 * No shape depends on the length of the text. The cache has room for every position from the start,
 * and attention masks those that are still to come. So a run of any length takes the same kernels,
 * and a recording of one run warms them all. */
#ifndef GPT2_MODEL_H
#define GPT2_MODEL_H

#include <lazuli/toolbox.h>

enum {
    BLOCK = 16, /* the tokens of a prompt that are read at once */
    MOST_LAYERS = 96
};

typedef struct affine {
    lz_array weight, bias;
} affine;

typedef struct layer {
    affine attention_norm, attention_in, attention_out;
    affine mlp_norm, mlp_in, mlp_out;
    lz_array keys, values; /* [heads, positions, width / heads] */
} layer;

typedef struct model {
    lz_context *cx;
    int layer_count, heads, width, positions;
    int end_token; /* or -1 */
    double epsilon;
    lz_array token_table, position_table;
    layer layers[MOST_LAYERS];
    affine final_norm;
} model;

/* From config.json and model.safetensors, into the innermost scope. If not, it prints why. */
bool model_load(model *m, lz_context *cx, const char *config_path, const char *weights_path);

/* Reads tokens that stand from `position` on: one, or a BLOCK that starts at a multiple of BLOCK.
 * Gives the state after each, [tokens, width]. Padding at a block's end does no harm, since later
 * tokens take its place in the cache before any attends to it. */
lz_array model_read(model *m, lz_array tokens, int position);

/* Of the token that follows a state of [width]. */
lz_array model_logits(const model *m, lz_array state);

#endif
