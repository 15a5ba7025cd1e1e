#include "timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    BATCHES = 7
};

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double batch_time(timed work, int calls)
{
    double start = seconds_now();
    for (int i = 0; i < calls; i++)
        work.call(work.state);
    work.wait(work.state);
    return (seconds_now() - start) / calls;
}

static int seconds_compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double seconds_median(double *seconds, size_t count)
{
    qsort(seconds, count, sizeof *seconds, seconds_compare);
    return seconds[count / 2];
}

timing time_calls(timed work, int calls)
{
    double first = batch_time(work, 1), batches[BATCHES];
    for (int i = 0; i < BATCHES; i++)
        batches[i] = batch_time(work, calls);
    return (timing){first, seconds_median(batches, BATCHES)};
}

void require(bool condition, const char *cause)
{
    if (condition)
        return;
    (void)fprintf(stderr, "benchmark failed: %s\n", cause ? cause : lz_last_error());
    exit(1); /* NOLINT(concurrency-mt-unsafe) */
}

lz_context *context_open(void)
{
    lz_context *cx = lz_open(NULL);
    require(cx, NULL);
    (void)fprintf(stderr, "device: %s\nkind: %s\nversion: %s\n", lz_device_name(cx),
                  lz_device_is_gpu(cx) ? "gpu" : "cpu", lz_version());
    return cx;
}

bool is_chosen(const char *name, int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], name) == 0)
            return true;
    return argc < 2;
}

float *noise_create(size_t count)
{
    float *noise = malloc(count * sizeof *noise);
    require(noise, "out of memory");
    uint64_t state = 1;
    for (size_t i = 0; noise && i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        noise[i] = 0.1F + (float)(state >> 40) * 0x1p-24F;
    }
    return noise;
}
