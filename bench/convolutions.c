/* Where the FFT overtakes the direct convolution, and what LZ_CONVOLVE_AUTO, whose FFT is checked,
 * takes beside them. Prints CSV. `load` is the measure that the rule compares with a threshold:
 * products of the direct sum for each point and bit of the transform. */
#include "support/timing.h"

#include <lazuli/toolbox.h>

#include <math.h>
#include <stdio.h>

/* The full result has this shape whatever the window is, so that one plan serves the FFTs. */
typedef struct problem {
    int rank;
    int64_t batch, side, cpu_side;
} problem;

static const problem problems[] = {{1, 1, 1 << 22, 1 << 20},
                                   {1, 512, 1 << 13, 1 << 11},
                                   {2, 1, 4096, 1024},
                                   {2, 1, 256, 256},
                                   {3, 1, 256, 128}};

static const int64_t windows[][8] = {
    {16, 100, 200, 400, 800, 1600, 3200}, {5, 9, 13, 17, 25, 35, 49}, {3, 5, 7, 9, 11, 13}};

typedef struct convolution_trial {
    lz_context *cx;
    lz_array x, weights;
    lz_axes axes;
    lz_convolution_method method;
} convolution_trial;

static void convolution_call(void *state)
{
    const convolution_trial *t = state;
    lz_scope scope = lz_enter(t->cx);
    lz_array y =
        lz_convolve(t->x, t->weights, LZ_CONVOLVE_FULL, LZ_PAD_CONSTANT, t->axes, t->method);
    require(lz_eval(y) == LZ_OK, NULL);
    lz_leave(scope);
}

static void convolution_wait(void *state)
{
    require(lz_sync(((convolution_trial *)state)->cx) == LZ_OK, NULL);
}

static double milliseconds_by(convolution_trial t, lz_convolution_method method)
{
    t.method = method;
    timed work = {convolution_call, convolution_wait, &t};
    return 1e3 * time_calls(work, lz_device_is_gpu(t.cx) ? 4 : 1).median;
}

/* Returns whether a larger window could still be of interest. */
static bool window_run(lz_context *cx, const problem *p, int64_t side, int64_t window)
{
    lz_scope scope = lz_enter(cx);
    lz_shape shape = {p->rank + 1, {p->batch}}, size = {.rank = p->rank};
    for (int k = 0; k < p->rank; k++) {
        shape.extents[k + 1] = side - window + 1;
        size.extents[k] = window;
    }
    convolution_trial t = {.cx = cx,
                           .x = lz_random_uniform(cx, LZ_FLOAT32, shape, 1),
                           .weights = lz_random_uniform(cx, LZ_FLOAT32, size, 2),
                           .axes = lz_axes_of(p->rank, (int[]){1, 2, 3})};
    require(lz_eval(t.x) == LZ_OK && lz_eval(t.weights) == LZ_OK, NULL);
    double direct = milliseconds_by(t, LZ_CONVOLVE_DIRECT),
           fft = milliseconds_by(t, LZ_CONVOLVE_FFT);
    printf("%d,%d,%d,%d,%.1f,%.3f,%.3f,%.3f\n", p->rank, (int)p->batch, (int)side, (int)window,
           pow((double)window, p->rank) / (p->rank * log2((double)side)), direct, fft,
           milliseconds_by(t, LZ_CONVOLVE_AUTO));
    (void)fflush(stdout);
    lz_leave(scope);
    return direct < 4 * fft;
}

int main(void)
{
    lz_context *cx = context_open();
    puts("axes,batch,side,window,load,direct_ms,fft_ms,auto_ms");
    for (size_t i = 0; i < sizeof problems / sizeof *problems; i++) {
        const problem *p = &problems[i];
        int64_t side = lz_device_is_gpu(cx) ? p->side : p->cpu_side;
        const int64_t *window = windows[p->rank - 1];
        while (*window > 0 && *window < side && window_run(cx, p, side, *window))
            window++;
    }
    lz_close(cx);
    return 0;
}
