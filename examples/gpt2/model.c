#include "model.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

/* ---- The network ---- */

static lz_array linear(lz_array x, affine map)
{
    return lz_add(lz_matmul(x, map.weight), map.bias);
}

static lz_array normalised(const model *m, lz_array x, affine map)
{
    lz_array centred = lz_sub(x, lz_mean(x, -1, LZ_KEEPDIMS));
    lz_array scale = lz_rsqrt(lz_add(lz_var(x, -1, LZ_KEEPDIMS), m->epsilon));
    return lz_add(lz_mul(lz_mul(centred, scale), map.weight), map.bias);
}

static lz_array gelu(lz_array x)
{
    return lz_expr("0.5 * x * (1 + tanh(0.7978845608028654 * (x + 0.044715 * x * x * x)))", x);
}

static lz_array softmax(lz_array x)
{
    lz_array e = lz_exp(lz_sub(x, lz_max(x, -1, LZ_KEEPDIMS)));
    return lz_div(e, lz_sum(e, -1, LZ_KEEPDIMS));
}

/* `start` is an array and not a subscript, so that one plan serves every position. Nothing else
 * holds the cache, so it is written in place. */
static lz_array attention(const model *m, layer *l, lz_array x, lz_array start)
{
    int64_t count = lz_extent(x, 0), depth = m->width / m->heads;
    lz_array parts = lz_reshape(linear(x, l->attention_in), LZ_SHAPE(count, 3, m->heads, depth));
    parts = lz_transpose(parts, LZ_AXES(1, 2, 0, 3)); /* queries, keys and values */
    lz_set(&l->keys, lz_assign(l->keys, lz_index(parts, 1), LZ_ALL, LZ_WINDOW(start, count)));
    lz_set(&l->values, lz_assign(l->values, lz_index(parts, 2), LZ_ALL, LZ_WINDOW(start, count)));

    lz_array scores = lz_matmul(lz_index(parts, 0), lz_swapaxes(l->keys, 1, 2));
    /* For one token, each pass of the softmax would otherwise compute the scores again. */
    if (count == 1)
        lz_eval(scores, l->keys, l->values);
    lz_array own = lz_expand_dims(lz_add(lz_arange(m->cx, LZ_INT32, count), start), 1);
    lz_array past = lz_less_equal(lz_arange(m->cx, LZ_INT32, lz_extent(l->keys, 1)), own);
    lz_array weights = softmax(lz_where(past, lz_div(scores, sqrt((double)depth)), -INFINITY));
    lz_array mixed = lz_swapaxes(lz_matmul(weights, l->values), 0, 1);
    return linear(lz_reshape(mixed, LZ_SHAPE(count, m->width)), l->attention_out);
}

static lz_array layer_apply(const model *m, layer *l, lz_array x, lz_array start)
{
    x = lz_add(x, attention(m, l, normalised(m, x, l->attention_norm), start));
    return lz_add(x, linear(gelu(linear(normalised(m, x, l->mlp_norm), l->mlp_in)), l->mlp_out));
}

/* Each layer is evaluated by itself: they share one plan, and a GPU works on one while the graph of
 * the next is built. */
lz_array model_read(model *m, lz_array tokens, int position)
{
    lz_array start = lz_scalar(m->cx, LZ_INT32, position);
    lz_array places = lz_add(lz_arange(m->cx, LZ_INT32, lz_size(tokens)), start);
    lz_array words = lz_astype(lz_index(m->token_table, tokens), LZ_FLOAT32);
    lz_array x = lz_add(words, lz_index(m->position_table, lz_minimum(places, m->positions - 1)));
    lz_eval(x);
    for (layer *l = m->layers; l < m->layers + m->layer_count; l++) {
        lz_scope scope = lz_enter(m->cx);
        x = lz_escape(scope, layer_apply(m, l, x, start));
        lz_leave(scope);
        lz_eval(x, l->keys, l->values);
    }
    return x;
}

lz_array model_logits(const model *m, lz_array state)
{
    return lz_matmul(m->token_table, normalised(m, state, m->final_norm));
}

/* ---- Loading ---- */

static bool config_read(model *m, const char *path)
{
    json_error_t error;
    json_t *config = json_load_file(path, 0, &error);
    const char *kind = "", *activation = "gelu_new";
    int scaled = true, scaled_by_layer = false, tied = true;
    m->end_token = -1;
    bool whole =
        config && json_unpack_ex(
                      config, &error, 0, "{s:s, s:i, s:i, s:i, s:i, s:F, s?i, s?s, s?b, s?b, s?b}",
                      "model_type", &kind, "n_layer", &m->layer_count, "n_head", &m->heads,
                      "n_embd", &m->width, "n_positions", &m->positions, "layer_norm_epsilon",
                      &m->epsilon, "eos_token_id", &m->end_token, "activation_function",
                      &activation, "scale_attn_weights", &scaled, "scale_attn_by_inverse_layer_idx",
                      &scaled_by_layer, "tie_word_embeddings", &tied) == 0;
    bool known = strcmp(kind, "gpt2") == 0 && strcmp(activation, "gelu_new") == 0 && scaled &&
                 !scaled_by_layer && tied && m->layer_count > 0 && m->layer_count <= MOST_LAYERS &&
                 m->heads > 0 && m->width % m->heads == 0;
    if (!whole || !known)
        fprintf(stderr, "%s: %s\n", path, whole ? "this is not a plain GPT-2" : error.text);
    json_decref(config);
    return whole && known;
}

typedef struct loader {
    lz_context *cx;
    lz_archive *archive;
    const char *prefix; /* some checkpoints have one before every name */
    char part[32];      /* such as "h.3." */
    bool failed;
} loader;

static lz_array tensor_load(loader *from, const char *module, const char *leaf)
{
    char name[128];
    snprintf(name, sizeof name, "%s%s%s.%s", from->prefix, from->part, module, leaf);
    lz_array tensor = lz_archive_load(from->cx, from->archive, name);
    if (lz_status_of(tensor) != LZ_OK && !from->failed)
        fprintf(stderr, "%s\n", lz_last_error());
    from->failed |= lz_status_of(tensor) != LZ_OK;
    return tensor;
}

static affine affine_load(loader *from, const char *module)
{
    return (affine){tensor_load(from, module, "weight"), tensor_load(from, module, "bias")};
}

/* Only a handle that lz_set has made is released by the next, as an update in place needs. */
static void cache_clear(const model *m, lz_array *cache)
{
    int64_t room = ((int64_t)m->positions + BLOCK - 1) / BLOCK * BLOCK;
    lz_array zeros = lz_zeros(m->cx, LZ_FLOAT32, LZ_SHAPE(m->heads, room, m->width / m->heads));
    *cache = zeros;
    lz_set(cache, zeros);
    lz_drop(zeros);
    lz_eval(*cache);
}

static void layer_load(const model *m, layer *l, loader *from)
{
    l->attention_norm = affine_load(from, "ln_1");
    l->attention_in = affine_load(from, "attn.c_attn");
    l->attention_out = affine_load(from, "attn.c_proj");
    l->mlp_norm = affine_load(from, "ln_2");
    l->mlp_in = affine_load(from, "mlp.c_fc");
    l->mlp_out = affine_load(from, "mlp.c_proj");
    cache_clear(m, &l->keys);
    cache_clear(m, &l->values);
}

bool model_load(model *m, lz_context *cx, const char *config_path, const char *weights_path)
{
    m->cx = cx;
    if (!config_read(m, config_path))
        return false;
    loader from = {.cx = cx, .archive = lz_archive_open(weights_path)};
    if (!from.archive) {
        fprintf(stderr, "%s\n", lz_last_error());
        return false;
    }
    from.prefix = lz_archive_has(from.archive, "wte.weight") ? "" : "transformer.";
    m->token_table = tensor_load(&from, "wte", "weight");
    m->position_table = tensor_load(&from, "wpe", "weight");
    m->final_norm = affine_load(&from, "ln_f");
    for (int i = 0; !from.failed && i < m->layer_count; i++) {
        snprintf(from.part, sizeof from.part, "h.%d.", i);
        layer_load(m, &m->layers[i], &from);
    }
    lz_archive_close(from.archive);
    return !from.failed;
}
