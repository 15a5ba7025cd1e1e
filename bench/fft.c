/* Fourier transforms. With arguments, only the workloads named. Prints CSV;
 * fft.py sets it beside the peers, and compares the mean squares of the results. */
#include "support/workload.h"

#include "support/timing.h"

#include <lazuli/toolbox.h>

#include <stdio.h>

typedef struct square_workload {
    const char *name, *program; /* of a square x */
    lz_dtype dtype;
    int gpu_side, cpu_side;
} square_workload;

static const square_workload square_workloads[] = {
    {"fft_rows", "fft.fft(x)", LZ_COMPLEX64, 4096, 1024},
    {"fft_rows_prime", "fft.fft(x)", LZ_COMPLEX64, 4093, 1021},
    {"fft_rows_double", "fft.fft(x)", LZ_COMPLEX128, 2048, 1024},
    {"fft_long", "fft.fft(ravel(x))", LZ_COMPLEX64, 4096, 1024},
    {"fft2", "fft.fft2(x)", LZ_COMPLEX64, 4096, 1024},
    {"rfft2", "fft.rfft2(x)", LZ_FLOAT32, 4096, 1024}};

typedef struct square_trial {
    lz_context *cx;
    const char *program;
    lz_array x;
} square_trial;

static void square_call(void *state)
{
    const square_trial *t = state;
    lz_scope scope = lz_enter(t->cx);
    require(lz_eval(lz_expr(t->program, LZ_AS("x", t->x))) == LZ_OK, NULL);
    lz_leave(scope);
}

static void square_wait(void *state)
{
    require(lz_sync(((square_trial *)state)->cx) == LZ_OK, NULL);
}

static void square_workload_run(lz_context *cx, const square_workload *chosen)
{
    lz_scope scope = lz_enter(cx);
    int side = lz_device_is_gpu(cx) ? chosen->gpu_side : chosen->cpu_side;
    lz_array j = lz_arange(cx, LZ_INT32, side), i = lz_expand_dims(j, 1);
    lz_array x = lz_astype(lz_expr("float32((i * 37 + j * 101 + i * j + 1) % 251) / 251", i, j),
                           chosen->dtype);
    require(lz_eval(x) == LZ_OK, NULL);
    square_trial t = {cx, chosen->program, x};
    timed work = {square_call, square_wait, &t};
    double seconds = time_calls(work, lz_device_is_gpu(cx) ? 3 : 1).median, mean_square = 0;
    lz_array y = lz_expr(chosen->program, x);
    require(lz_eval(y) == LZ_OK, NULL);
    require(lz_item_double(lz_expr("mean(abs(y) ** 2)", y), &mean_square) == LZ_OK, NULL);
    printf("%s,%s,%d,%.4f,%.7g\n", chosen->name, lz_dtype_name(chosen->dtype), side, 1e3 * seconds,
           mean_square);
    (void)fflush(stdout);
    lz_leave(scope);
}

int main(int argc, char **argv)
{
    lz_context *cx = context_open();
    require(lz_register_toolbox(cx) == LZ_OK, NULL);
    puts("workload,type,side,ms,mean_square");
    for (size_t i = 0; i < sizeof square_workloads / sizeof *square_workloads; i++)
        if (is_chosen(square_workloads[i].name, argc, argv))
            square_workload_run(cx, &square_workloads[i]);
    lz_close(cx);
    return 0;
}
