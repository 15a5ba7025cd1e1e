/* Checks the profiler against the benchmarks' own clock, and measures what profiling costs.
 *
 * The first table has each workload's time for a call, as workloads.c takes it with profiling off,
 * beside the device time in the records. The second has a kernel sized to take about 100 us, with
 * profiling off and on: queued back to back, and with a wait after each. Beside it is what the
 * driver alone charges for timing a launch, taken with a kernel in plain OpenCL. */
#include "support/timing.h"
#include "support/workload.h"

#include <lazuli/opencl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ALTERNATIONS = 5,
    CALLS = 150
};

typedef struct trial {
    lz_context *cx;
    workload work;
    lz_array in[MOST_INPUTS];
    bool waits; /* after each call */
} trial;

static void trial_sync(void *state)
{
    require(lz_sync(((trial *)state)->cx) == LZ_OK, NULL);
}

static void trial_run(void *state)
{
    trial *t = state;
    lz_array out[MOST_OUTPUTS];
    lz_scope scope = lz_enter(t->cx);
    t->work.build(t->in, out);
    require(lz_eval(out[0]) == LZ_OK && lz_leave(scope) == LZ_OK, NULL);
    if (t->waits)
        trial_sync(t);
}

static trial trial_open(const workload *work, const float *noise, bool profiles)
{
    lz_options options = LZ_OPTIONS_INIT;
    options.profile = profiles ? LZ_PROFILE_IN_MEMORY : NULL;
    trial t = {.cx = lz_open(&options), .work = *work};
    require(t.cx, NULL);
    lz_enter(t.cx);
    for (int i = 0; i < work->input_count; i++)
        t.in[i] = lz_from_host(t.cx, LZ_FLOAT32, work->shapes[i], noise);
    return t;
}

static double trial_time(trial *t, int calls)
{
    return time_calls((timed){trial_run, trial_sync, t}, calls).median;
}

/* Seconds in kernels for each call, by the records. */
static double trial_device_time(trial *t, int calls)
{
    trial_time(t, 1);
    require(lz_profile_restart(t->cx) == LZ_OK, NULL);
    for (int i = 0; i < calls; i++)
        trial_run(t);
    lz_profile *profile = lz_profile_take(t->cx);
    require(profile, NULL);
    double nanoseconds = 0;
    for (size_t i = 0; profile && i < profile->kernel_count; i++)
        nanoseconds += (double)profile->kernels[i]->device_ns;
    lz_profile_free(profile);
    return 1e-9 * nanoseconds / calls;
}

static void accuracy_print(const workload *work, const float *noise)
{
    trial off = trial_open(work, noise, false);
    int calls = lz_device_is_gpu(off.cx) ? 10 : 1;
    double by_clock = trial_time(&off, calls);
    lz_close(off.cx);
    trial on = trial_open(work, noise, true);
    double by_records = trial_device_time(&on, 7 * calls);
    lz_close(on.cx);
    printf("%s,%.5f,%.5f,%+.2f%%\n", work->name, 1e3 * by_clock, 1e3 * by_records,
           100 * (by_records / by_clock - 1));
}

/* Scales the workload's flat arrays until a launch takes about 100 us, and returns that time. */
static double workload_fit(workload *work, const float *noise)
{
    int64_t most = work->shapes[0].extents[0];
    for (int attempt = 0;; attempt++) {
        trial t = trial_open(work, noise, true);
        double seconds = trial_device_time(&t, 10);
        lz_close(t.cx);
        if (attempt == 4 || fabs(seconds - 100e-6) < 5e-6)
            return seconds;
        double size = fmin((double)work->shapes[0].extents[0] * 100e-6 / seconds, (double)most);
        for (int i = 0; i < work->input_count; i++)
            work->shapes[i] = LZ_SHAPE(((int64_t)size + 1023) / 1024 * 1024);
    }
}

/* ---- The driver alone ---- */

typedef struct bare {
    cl_command_queue queue;
    cl_kernel kernel;
    size_t items;
    bool has_events, waits;
    cl_event latest;
} bare;

static void bare_sync(void *state)
{
    require(clFinish(((bare *)state)->queue) == CL_SUCCESS, "the plain kernel failed");
}

static void bare_run(void *state)
{
    bare *b = state;
    cl_event before = b->latest;
    clEnqueueNDRangeKernel(b->queue, b->kernel, 1, NULL, &b->items, NULL, 0, NULL,
                           b->has_events ? &b->latest : NULL);
    clFlush(b->queue);
    if (before)
        clReleaseEvent(before);
    if (b->waits)
        bare_sync(b);
}

/* On the trial's own queue, over an array as large as all of the trial's. */
static bare bare_open(const trial *t, bool has_events)
{
    const char *source = "kernel void clear(global float4 *x) { x[get_global_id(0)] = 0; }";
    bare b = {.queue = lz_opencl_queue(t->cx),
              .items = (size_t)lz_size(t->in[0]),
              .has_events = has_events};
    cl_program program =
        clCreateProgramWithSource(lz_opencl_context(t->cx), 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "-w", NULL, NULL);
    b.kernel = clCreateKernel(program, "clear", NULL);
    clReleaseProgram(program);
    cl_mem memory = NULL;
    lz_opencl_buffer_to_write(lz_zeros(t->cx, LZ_FLOAT32, LZ_SHAPE(4 * b.items)), &memory);
    require(clSetKernelArg(b.kernel, 0, sizeof(cl_mem), &memory) == CL_SUCCESS,
            "the plain kernel could not be made");
    return b;
}

static void bare_close(bare *b)
{
    if (b->latest)
        clReleaseEvent(b->latest);
    clReleaseKernel(b->kernel);
}

/* ---- Overhead ---- */

/* Off and on take turns, and each keeps its best, so a drift in the machine favours neither. */
static void overhead_print(workload work, const float *noise)
{
    double kernel = workload_fit(&work, noise);
    trial trials[] = {trial_open(&work, noise, false), trial_open(&work, noise, true)};
    bare bares[] = {bare_open(&trials[0], false), bare_open(&trials[1], true)};
    puts("\nlaunches,kernel_us,off_us,on_us,overhead,driver_alone_us");
    for (int waits = 0; waits < 2; waits++) {
        double best[] = {INFINITY, INFINITY}, plain[] = {INFINITY, INFINITY};
        for (int turn = 0; turn < 2 * ALTERNATIONS; turn++) {
            int on = turn % 2;
            trials[on].waits = bares[on].waits = waits;
            best[on] = fmin(best[on], trial_time(&trials[on], CALLS));
            plain[on] =
                fmin(plain[on], time_calls((timed){bare_run, bare_sync, &bares[on]}, CALLS).median);
        }
        printf("%s,%.1f,%.2f,%.2f,%+.2f%%,%+.2f\n", waits ? "each_awaited" : "back_to_back",
               1e6 * kernel, 1e6 * best[0], 1e6 * best[1], 100 * (best[1] / best[0] - 1),
               1e6 * (plain[1] - plain[0]));
    }
    for (int on = 0; on < 2; on++) {
        bare_close(&bares[on]);
        lz_close(trials[on].cx);
    }
}

static const workload *workload_named(const workload *list, const char *name)
{
    while (strcmp(list->name, name) != 0)
        list++;
    return list;
}

int main(void)
{
    require(!getenv("LAZULI_PROFILE"), "unset LAZULI_PROFILE, so that profiling can be off");
    lz_context *cx = context_open();
    bool gpu = lz_device_is_gpu(cx);
    lz_close(cx);
    workload list[WORKLOAD_COUNT];
    workloads_list(gpu, list);
    float *noise = noise_create((size_t)workload_size(gpu));
    puts("workload,benchmark_ms,profiler_ms,difference");
    accuracy_print(workload_named(list, "triad"), noise);
    accuracy_print(workload_named(list, "softmax"), noise);
    overhead_print(*workload_named(list, "triad"), noise);
    free(noise);
    return 0;
}
