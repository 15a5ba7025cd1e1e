/* The time from an open context to each program's first result, in a new process whose driver has
 * an empty cache: with nothing cached, and with a cache that was warmed at another path for other
 * sizes. The last rows are two small expressions that nothing was warmed for: built from source,
 * and interpreted with that cache. This process never starts a driver; its children do. */
#define _XOPEN_SOURCE 700 /* NOLINT: for nftw */
#include "bench/support/timing.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ROWS = 301,
    COLUMNS = 768,
    RUNS = 5,
    SMALL = 1000
};

#define INPUT "x: float32[n, 768]; "
static const struct {
    const char *name, *text;
} programs[] = {
    {"triad", INPUT "x * 3 + x"},
    {"gelu", INPUT "0.5 * x * (1 + tanh(0.7978846 * (x + 0.044715 * x ** 3)))"},
    {"softmax", INPUT "e = exp(x - max(x, axis=1, keepdims=True)); e / sum(e, 1, keepdims=True)"},
    {"stencil", INPUT "x[:-2, 1:-1] + x[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:]"},
    {"squared_norm", INPUT "sum(x * x)"}};
#define PROGRAM_COUNT (sizeof programs / sizeof programs[0])

static const char *const unseen_programs[RUNS] = {"sqrt(x * x + 1) - x", "exp(-x) * x + 2",
                                                  "log(x + 1) / x - 3", "maximum(x * 2, 1) + x * x",
                                                  "abs(x - 0.5) / (x + 4)"};
static int unseen;

typedef struct report {
    double seconds[PROGRAM_COUNT], opening;
    uint64_t builds, loads;
} report;

static void programs_warm(report *made)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.plan_only = true;
    lz_context *cx = lz_open(&options);
    lz_bundle *bundle = lz_bundle_new();
    for (size_t i = 0; i < PROGRAM_COUNT; i++) {
        lz_program *program = lz_parse(programs[i].text, NULL);
        require(lz_bundle_add_program(bundle, cx, program, NULL, NULL) == LZ_OK, NULL);
        lz_program_free(program);
    }
    require(lz_bundle_fill(bundle, cx) == LZ_OK, NULL);
    made->builds = lz_bundle_count(bundle);
    require(lz_bundle_add_interpreter(bundle, cx) == LZ_OK && lz_bundle_fill(bundle, cx) == LZ_OK,
            NULL);
    (void)fprintf(stderr, "device: %s\n", lz_device_name(cx));
    lz_bundle_free(bundle);
    lz_close(cx);
}

/* Each time runs from the upload to the result in host memory. */
static void programs_run(report *made)
{
    float *data = noise_create((size_t)ROWS * COLUMNS), *out = noise_create((size_t)ROWS * COLUMNS);
    double start = seconds_now();
    lz_context *cx = lz_open(NULL);
    made->opening = seconds_now() - start;
    lz_enter(cx);
    for (size_t i = 0; i < PROGRAM_COUNT; i++) {
        start = seconds_now();
        lz_array x = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(ROWS, COLUMNS), data);
        lz_array y = lz_expr(programs[i].text, x);
        require(lz_read(y, out, (size_t)lz_size(y) * sizeof *out) == LZ_OK, NULL);
        made->seconds[i] = seconds_now() - start;
    }
    made->builds = lz_counter_value(cx, LZ_SOURCE_BUILDS);
    made->loads = lz_counter_value(cx, LZ_BINARY_LOADS);
    lz_close(cx);
    free(data);
    free(out);
}

static void unseen_run(report *made)
{
    float *data = noise_create(SMALL), out[SMALL];
    lz_context *cx = lz_open(NULL);
    lz_enter(cx);
    for (int i = 0; i < 2; i++) {
        double start = seconds_now();
        lz_array x = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(SMALL), data);
        require(lz_read(lz_expr(unseen_programs[(unseen + i) % RUNS], x), out, sizeof out) == LZ_OK,
                NULL);
        made->seconds[i] = seconds_now() - start;
    }
    lz_close(cx);
    free(data);
}

static void programs_build(report *made)
{
    setenv("LAZULI_TIER", "compiled", 1);
    programs_run(made);
}

static void unseen_build(report *made)
{
    setenv("LAZULI_TIER", "compiled", 1);
    unseen_run(made);
}

/* Each child has new folders for the drivers, and for Lazuli too unless `cache` names one. */
static report in_child(void (*work)(report *), const char *cache)
{
    char folder[] = "run-XXXXXX";
    int ends[2] = {-1, -1}, status = 1;
    report made = {0};
    require(mkdtemp(folder) && pipe(ends) == 0 && fflush(NULL) == 0, "cannot start a run");
    if (fork() == 0) {
        char *path = realpath(folder, NULL);
        setenv("POCL_CACHE_DIR", path, 1);
        setenv("CUDA_CACHE_PATH", path, 1);
        setenv("LAZULI_CACHE_DIR", cache ? cache : path, 1);
        free(path);
        work(&made);
        exit(write(ends[1], &made, sizeof made) != sizeof made);
    }
    close(ends[1]);
    bool heard = read(ends[0], &made, sizeof made) == sizeof made;
    close(ends[0]);
    require(wait(&status) > 0 && status == 0 && heard, "a run failed");
    return made;
}

static void unseen_time(const char *cache)
{
    double built[2][RUNS], served[2][RUNS];
    for (unseen = 0; unseen < RUNS; unseen++) {
        report building = in_child(unseen_build, NULL), serving = in_child(unseen_run, cache);
        for (int i = 0; i < 2; i++) {
            built[i][unseen] = building.seconds[i];
            served[i][unseen] = serving.seconds[i];
        }
    }
    for (int i = 0; i < 2; i++)
        printf("unseen_%s,%.1f,%.1f\n", i == 0 ? "first" : "next",
               1e3 * seconds_median(built[i], RUNS), 1e3 * seconds_median(served[i], RUNS));
}

static int file_remove(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int main(void)
{
    char folder[] = "/tmp/lazuli-startup-XXXXXX";
    require(mkdtemp(folder) && chdir(folder) == 0, "cannot make a folder under /tmp");
    report cold = in_child(programs_build, NULL), warming = in_child(programs_warm, "warmed");
    require(rename("warmed", "moved") == 0, "cannot move the cache");
    report runs[RUNS];
    for (int run = 0; run < RUNS; run++) {
        runs[run] = in_child(programs_run, "moved");
        require(runs[run].builds == 0, "a warmed run built from source");
    }
    printf("program,cold_ms,warmed_ms\n");
    for (size_t i = 0; i < PROGRAM_COUNT; i++) {
        double seconds[RUNS];
        for (int run = 0; run < RUNS; run++)
            seconds[run] = runs[run].seconds[i];
        printf("%s,%.1f,%.1f\n", programs[i].name, 1e3 * cold.seconds[i],
               1e3 * seconds_median(seconds, RUNS));
    }
    unseen_time("moved");
    (void)fprintf(stderr, "warmed %d kernels; a run loads %d and builds none; lz_open: %.0f ms\n",
                  (int)warming.builds, (int)runs[0].loads, 1e3 * runs[RUNS - 1].opening);
    return nftw(folder, file_remove, 16, FTW_DEPTH | FTW_PHYS);
}
