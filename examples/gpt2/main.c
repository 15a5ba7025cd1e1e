/* Continues a text with GPT-2, from the files that were published for it. See docs/gpt2.md. */
#include "model.h"
#include "tokenizer.h"

#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char usage[] =
    "Usage: gpt2 [-n TOKENS] [-t TEMPERATURE] [-s SEED] [-o FILE.npz] FOLDER PROMPT\n"
    "\n"
    "FOLDER has config.json, model.safetensors and tokenizer.json. The default is 40\n"
    "tokens at a temperature of 0, which takes the likeliest. -o saves all the tokens,\n"
    "and the logits of the new ones.\n";

typedef struct wishes {
    const char *folder, *prompt, *saved;
    long count;
    double temperature;
    uint64_t seed;
} wishes;

typedef struct text {
    int32_t *tokens;
    int prompted, length; /* the tokens of the prompt, and of all */
    float *logits;        /* of each new token, if they are to be saved */
} text;

/* ---- Generating ---- */

/* Gives the state after the prompt's last token, [1, width]. */
static lz_array prompt_read(model *m, const text *so_far)
{
    lz_array states = {0};
    for (int position = 0; position < so_far->length; position += BLOCK) {
        lz_array block = lz_from_host(m->cx, LZ_INT32, LZ_SHAPE(BLOCK), so_far->tokens + position);
        states = model_read(m, block, position);
    }
    lz_array last = lz_scalar(m->cx, LZ_INT32, (so_far->length - 1) % BLOCK);
    lz_array state = lz_index(states, LZ_WINDOW(last, 1));
    lz_eval(state);
    return state;
}

/* With Gumbel's noise added, the largest logit is a draw from their softmax. */
static lz_array token_draw(lz_context *cx, lz_array logits, double temperature, uint64_t key)
{
    lz_array u = lz_random_uniform(cx, LZ_FLOAT32, lz_extents(logits), key, FLT_MIN, 1);
    return lz_argmax(lz_expr("logits - temperature * log(-log(u))", logits, temperature, u));
}

static bool token_add(model *m, text *so_far, const wishes *w)
{
    lz_scope step = lz_enter(m->cx);
    int last = so_far->length - 1, made = so_far->length - so_far->prompted;
    lz_array latest = lz_from_host(m->cx, LZ_INT32, LZ_SHAPE(1), so_far->tokens + last);
    lz_array state = made == 0 ? prompt_read(m, so_far) : model_read(m, latest, last);
    lz_array logits = model_logits(m, lz_index(state, 0));
    lz_eval(logits);
    lz_array drawn = token_draw(m->cx, logits, w->temperature, lz_subkey(w->seed, (uint64_t)made));
    int64_t token = 0;
    size_t size = (size_t)lz_size(logits);
    bool added = lz_item_int64(drawn, &token) == LZ_OK &&
                 (!so_far->logits || lz_read(logits, so_far->logits + (size_t)made * size,
                                             size * sizeof(float)) == LZ_OK);
    so_far->tokens[so_far->length++] = (int32_t)token;
    lz_leave(step);
    return added;
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* The first token waits for the prompt, and the second for its kernels. The rest are timed. */
static bool text_continue(model *m, const tokenizer *t, text *so_far, const wishes *w)
{
    double start = 0;
    uint64_t launches = 0;
    int made = 0;
    fputs(w->prompt, stdout);
    while (made < w->count) {
        if (!token_add(m, so_far, w))
            return false;
        if (++made == 2) {
            start = seconds_now();
            launches = lz_counter_value(m->cx, LZ_KERNEL_LAUNCHES);
        }
        if (so_far->tokens[so_far->length - 1] == m->end_token)
            break;
        tokenizer_print(t, so_far->tokens[so_far->length - 1], stdout);
        fflush(stdout);
    }
    double seconds = seconds_now() - start;
    puts("");
    fflush(stdout);
    launches = lz_counter_value(m->cx, LZ_KERNEL_LAUNCHES) - launches;
    fprintf(stderr, "%d tokens on %s: %" PRIu64 " builds, %" PRIu64 " plans, %" PRIu64 " copies\n",
            made, lz_device_name(m->cx), lz_counter_value(m->cx, LZ_SOURCE_BUILDS),
            lz_counter_value(m->cx, LZ_PLANS_MADE), lz_counter_value(m->cx, LZ_BUFFER_COPIES));
    if (made > 2)
        fprintf(stderr, "%.1f tokens a second, %.0f launches each\n", (made - 2) / seconds,
                (double)launches / (made - 2));
    return true;
}

static bool text_save(const model *m, const text *all, const char *path)
{
    lz_shape shape = LZ_SHAPE(all->length - all->prompted, lz_extent(m->token_table, 0));
    const char *names[] = {"tokens", "logits"};
    lz_array arrays[] = {lz_from_host(m->cx, LZ_INT32, LZ_SHAPE(all->length), all->tokens),
                         lz_from_host(m->cx, LZ_FLOAT32, shape, all->logits)};
    return lz_archive_save(path, 2, names, arrays) == LZ_OK;
}

static bool text_begin(text *so_far, const model *m, const tokenizer *t, const wishes *w)
{
    size_t count = (size_t)w->count, vocabulary = (size_t)lz_extent(m->token_table, 0);
    so_far->tokens = calloc(strlen(w->prompt) + count + BLOCK, sizeof(int32_t));
    so_far->logits = w->saved ? calloc(count, vocabulary * sizeof(float)) : NULL;
    if (!so_far->tokens || (w->saved && !so_far->logits)) {
        fputs("out of memory\n", stderr);
        return false;
    }
    so_far->length = so_far->prompted = tokenizer_encode(t, w->prompt, so_far->tokens);
    /* The last token is never read, and so needs no position. */
    bool fits = so_far->length + w->count - 1 <= m->positions;
    if (so_far->length > 0 && !fits)
        fprintf(stderr, "the prompt's %d tokens and %ld more are too many for %d positions\n",
                so_far->length, w->count, m->positions);
    return so_far->length > 0 && fits;
}

/* ---- The command ---- */

static bool wishes_parse(wishes *w, int argc, char **argv)
{
    *w = (wishes){.count = 40};
    for (int option; (option = getopt(argc, argv, "n:t:s:o:")) != -1;) {
        char *end = NULL;
        if (option == 'n')
            w->count = strtol(optarg, &end, 10);
        else if (option == 't')
            w->temperature = strtod(optarg, &end);
        else if (option == 's')
            w->seed = strtoull(optarg, &end, 10);
        else if (option == 'o')
            w->saved = optarg;
        if (option == '?' || (end && (end == optarg || *end != '\0')))
            return false;
    }
    if (argc - optind != 2)
        return false;
    w->folder = argv[optind];
    w->prompt = argv[optind + 1];
    return w->count > 0 && w->count < INT_MAX && w->temperature >= 0 && *w->prompt != '\0';
}

typedef struct path {
    char text[PATH_MAX];
} path;

static path path_of(const wishes *w, const char *name)
{
    path joined;
    snprintf(joined.text, sizeof joined.text, "%s/%s", w->folder, name);
    return joined;
}

int main(int argc, char **argv)
{
    wishes w;
    if (!wishes_parse(&w, argc, argv))
        return fputs(usage, stderr), 2;
    lz_context *cx = lz_open(NULL);
    if (!cx)
        return fprintf(stderr, "%s\n", lz_last_error()), 1;
    lz_enter(cx);

    static model m;
    tokenizer t;
    text all = {0};
    bool ready = tokenizer_load(&t, path_of(&w, "tokenizer.json").text) &&
                 model_load(&m, cx, path_of(&w, "config.json").text,
                            path_of(&w, "model.safetensors").text) &&
                 text_begin(&all, &m, &t, &w);
    bool done =
        ready && text_continue(&m, &t, &all, &w) && (!w.saved || text_save(&m, &all, w.saved));
    if (ready && !done)
        fprintf(stderr, "%s\n", lz_last_error());
    free(all.tokens);
    free(all.logits);
    tokenizer_free(&t);
    lz_close(cx);
    return done ? 0 : 1;
}
