/* One hot loop of an ordinary C program, replaced in place.
 *
 * The program keeps its own arrays, and the function keeps its parameters. On a CPU device the
 * kernel works on that memory directly. After the first frame the context is frozen, which proves
 * that the others build and allocate nothing. */
#include <lazuli.h>

#include <math.h>
#include <stdio.h>

enum {
    SAMPLES = 100000,
    FRAMES = 50
};

/* Before: a mix of two signals, through a soft limiter. */
static void mix_in_c(float *out, const float *dry, const float *wet, float share, int count)
{
    for (int i = 0; i < count; i++)
        out[i] = tanhf((1 - share) * dry[i] + share * wet[i]);
}

/* After. */
static lz_status mix(lz_context *cx, float *out, const float *dry, const float *wet, float share,
                     int count)
{
    lz_scope scope = lz_enter(cx);
    lz_array d = lz_wrap(cx, LZ_FLOAT32, LZ_SHAPE(count), dry, NULL, NULL);
    lz_array w = lz_wrap(cx, LZ_FLOAT32, LZ_SHAPE(count), wet, NULL, NULL);
    lz_array mixed = lz_expr("tanh((1 - share) * d + share * w)", d, w, share);
    lz_status status = lz_eval_into(mixed, out, (size_t)count * sizeof *out);
    lz_leave(scope);
    return status;
}

int main(void)
{
    static float dry[SAMPLES], wet[SAMPLES], expected[SAMPLES];
    _Alignas(LZ_HOST_ALIGNMENT) static float out[SAMPLES];
    lz_context *cx = lz_open(NULL);
    float error = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        for (int i = 0; i < SAMPLES; i++) {
            dry[i] = (float)((i + frame) % 200 - 100) / 50;
            wet[i] = (float)((i * 7 + frame) % 90 - 45) / 15;
        }
        float share = (float)frame / FRAMES;
        if (!cx || mix(cx, out, dry, wet, share, SAMPLES) != LZ_OK || lz_freeze(cx) != LZ_OK) {
            fprintf(stderr, "%s\n", lz_last_error());
            lz_close(cx);
            return 1;
        }
        mix_in_c(expected, dry, wet, share, SAMPLES);
        for (int i = 0; i < SAMPLES; i++)
            error = fmaxf(error, isnan(out[i]) ? INFINITY : fabsf(out[i] - expected[i]));
    }
    printf("%d frames in %llu launches and %llu device allocations, within %.1e of the C loop\n",
           FRAMES, (unsigned long long)lz_counter_value(cx, LZ_KERNEL_LAUNCHES),
           (unsigned long long)lz_counter_value(cx, LZ_DEVICE_ALLOCATIONS), (double)error);
    lz_close(cx);
    return error < 1e-5F ? 0 : 1;
}
