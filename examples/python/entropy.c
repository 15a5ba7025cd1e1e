/* Runs the function that entropy.py has saved. It needs no Python, and may not compile a kernel. */
#include <lazuli.h>

#include <math.h>
#include <stdio.h>

enum {
    ROWS = 1000,
    COLUMNS = 8
};

static lz_program *program_load(const char *path)
{
    static char text[1 << 16];
    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    size_t length = fread(text, 1, sizeof text, file);
    (void)fclose(file);
    return lz_parse_source(path, text, length, NULL);
}

static double entropy_in_c(const float *scores)
{
    double total = 0, weighted = 0;
    for (int i = 0; i < COLUMNS; i++) {
        total += exp(scores[i] / 2.0);
        weighted += exp(scores[i] / 2.0) * scores[i] / 2;
    }
    return log(total) - weighted / total;
}

int main(void)
{
    static float scores[ROWS * COLUMNS], entropies[ROWS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        scores[i] = (float)(i % 11);

    lz_options options = LZ_OPTIONS_INIT;
    options.bundles = "entropy.lzb";
    options.no_compile = options.no_disk_cache = true;
    lz_context *cx = lz_open(&options);
    lz_program *program = cx ? program_load("entropy.lz") : NULL;
    if (!program)
        return fprintf(stderr, "run entropy.py first, in this folder. %s\n", lz_last_error()), 1;

    lz_scope scope = lz_enter(cx);
    lz_binding input =
        LZ_AS("scores", lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(ROWS, COLUMNS), scores));
    lz_array result;
    lz_apply(cx, program, 1, &input, 1, NULL, &result, NULL);
    bool right = lz_read(result, entropies, sizeof entropies) == LZ_OK;
    if (!right)
        fprintf(stderr, "%s\n", lz_last_error());
    for (int row = 0; right && row < ROWS; row++)
        right = fabs(entropies[row] - entropy_in_c(scores + row * COLUMNS)) < 1e-5;
    printf("entropy %.4f, builds %d\n", entropies[0], (int)lz_counter_value(cx, LZ_SOURCE_BUILDS));
    lz_leave(scope);
    lz_program_free(program);
    lz_close(cx);
    return !right;
}
