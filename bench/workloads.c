/* Times the workloads, or those named as arguments, and checks their results and their peak memory.
 * Building the graph is inside the timed region. Prints CSV in the form of peers.py, with the
 * device's own ceilings as the peer "opencl". */
#include "support/ceiling.h"
#include "support/workload.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SAMPLES = 1000,
    INPUT_SHIFT = 1024
};

typedef struct trial {
    lz_context *cx;
    const workload *work;
    lz_array in[MOST_INPUTS];
} trial;

static void trial_call(void *state)
{
    trial *t = state;
    lz_scope scope = lz_enter(t->cx);
    lz_array out[MOST_OUTPUTS];
    t->work->build(t->in, out);
    require(lz_eval_all((size_t)t->work->output_count, out) == LZ_OK, NULL);
    lz_leave(scope);
}

static void trial_wait(void *state)
{
    require(lz_sync(((trial *)state)->cx) == LZ_OK, NULL);
}

/* Compares evenly spaced elements, the first and last among them, relative to the largest. */
static void output_check(const workload *work, const host_inputs *in, int output, lz_array result)
{
    int64_t size = lz_size(result), samples = size < SAMPLES ? size : SAMPLES;
    bool positions = lz_dtype_of(result) == LZ_INT64;
    size_t bytes = (size_t)size * lz_dtype_size(lz_dtype_of(result));
    void *got = malloc(bytes);
    require(got && lz_read(result, got, bytes) == LZ_OK, NULL);
    double largest = 0, worst = 0;
    for (int64_t i = 0; got && i < samples; i++) {
        int64_t at = samples > 1 ? i * (size - 1) / (samples - 1) : 0;
        double wanted = work->expect(in, output, at);
        double found =
            positions ? centre_distance(in, at, ((int64_t *)got)[at]) : (double)((float *)got)[at];
        largest = fmax(largest, fabs(wanted));
        worst = isnan(found) ? (double)INFINITY : fmax(worst, fabs(found - wanted));
    }
    free(got);
    if (worst > 1e-4 * largest)
        (void)fprintf(stderr, "%s: output %d is off by %g in %g\n", work->name, output, worst,
                      largest);
    require(worst <= 1e-4 * largest, "a result is wrong");
}

static void row_print(const char *peer, const char *name, double bytes, timing measured)
{
    printf("%s,%s,%.5f,%.1f,%.0f\n", peer, name, 1e3 * measured.median,
           1e-9 * bytes / measured.median, 1e3 * measured.first);
    (void)fflush(stdout);
}

/* A context of its own makes the peak of memory the workload's. */
static void workload_run(const workload *work, const float *noise)
{
    lz_context *cx = lz_open(NULL);
    require(cx, NULL);
    lz_scope scope = lz_enter(cx);
    trial t = {.cx = cx, .work = work};
    host_inputs host = {.shapes = work->shapes};
    int64_t elements = 0, bytes = 0;
    for (int i = 0; i < work->input_count; i++) {
        host.data[i] = noise + (size_t)i * INPUT_SHIFT;
        t.in[i] = lz_from_host(cx, LZ_FLOAT32, work->shapes[i], host.data[i]);
        elements += lz_size(t.in[i]);
    }
    bytes = 4 * elements;
    int calls = strcmp(work->name, "small_chain") == 0 ? 1000 : lz_device_is_gpu(cx) ? 10 : 1;
    timing measured = time_calls((timed){trial_call, trial_wait, &t}, calls);
    lz_array out[MOST_OUTPUTS];
    work->build(t.in, out);
    require(lz_eval_all((size_t)work->output_count, out) == LZ_OK, NULL);
    for (int i = 0; i < work->output_count; i++) {
        output_check(work, &host, i, out[i]);
        elements += lz_size(out[i]);
        bytes += lz_size(out[i]) * (int64_t)lz_dtype_size(lz_dtype_of(out[i]));
    }
    require((double)lz_counter_value(cx, LZ_PEAK_DEVICE_BYTES) <= 1.05 * (double)bytes,
            "device memory passed the inputs and outputs by over 5%");
    row_print("lazuli", work->name, 4.0 * (double)elements, measured);
    lz_leave(scope);
    lz_close(cx);
}

int main(int argc, char **argv)
{
    lz_context *cx = context_open();
    workload list[WORKLOAD_COUNT];
    workloads_list(lz_device_is_gpu(cx), list);
    size_t size = (size_t)workload_size(lz_device_is_gpu(cx));
    float *noise = noise_create(size * 3 / 2 + (size_t)MOST_INPUTS * INPUT_SHIFT);
    puts("peer,workload,ms,gb_per_s,first_call_ms");
    if (is_chosen("ceilings", argc, argv)) {
        ceilings top = ceilings_measure(cx, noise, size);
        row_print("opencl", "buffer_copy", 8.0 * (double)size, (timing){0, top.buffer_copy});
        row_print("opencl", "kernel_copy", 8.0 * (double)size, (timing){0, top.kernel_copy});
        row_print("opencl", "kernel_triad", 16.0 * (double)size, (timing){0, top.kernel_triad});
        row_print("opencl", "bare_launch", 0, (timing){0, top.bare_launch});
    }
    for (int i = 0; i < WORKLOAD_COUNT; i++)
        if (is_chosen(list[i].name, argc, argv))
            workload_run(&list[i], noise);
    free(noise);
    lz_close(cx);
    return 0;
}
