/* Heat spreads over a square plate whose edges are held at zero.
 *
 * The loop has a scope each round and no lz_eval: lz_set carries the plate from round to round, and
 * Lazuli decides when to run the steps that have piled up. The plate starts as a sine wave, which
 * keeps its shape and fades by a known factor each step, so the answer can be checked. */
#include <lazuli.h>

#include <math.h>
#include <stdio.h>

enum {
    POINTS = 257,
    STEPS = 2000
};

static const double pi = 3.14159265358979323846;
static const double rate = 0.2; /* diffusivity * dt / dx^2, which is stable up to 0.25 */

static lz_array diffuse(lz_array u)
{
    return lz_expr("around = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]\n"
                   "u[1:-1, 1:-1] += rate * (around - 4 * u[1:-1, 1:-1])",
                   u, rate);
}

int main(void)
{
    lz_context *cx = lz_open(NULL);
    lz_enter(cx);

    lz_array wave = lz_sin(lz_linspace(cx, LZ_FLOAT32, 0, 2 * pi, POINTS));
    lz_array start = lz_mul(lz_index(wave, LZ_ALL, LZ_NEWAXIS), wave);

    lz_array plate = start;
    for (int step = 0; step < STEPS; step++) {
        lz_scope round = lz_enter(cx);
        lz_set(&plate, diffuse(plate));
        lz_leave(round);
    }

    double fade = pow(1 - 8 * rate * pow(sin(pi / (POINTS - 1)), 2), STEPS), error;
    if (lz_item_double(lz_expr("max(abs(plate - fade * start))", plate, fade, start), &error)) {
        fprintf(stderr, "%s\n", lz_last_error());
        lz_close(cx);
        return 1;
    }
    printf("%d steps in %llu launches: the wave faded to %.4f, with an error of %.1e\n", STEPS,
           (unsigned long long)lz_counter_value(cx, LZ_KERNEL_LAUNCHES), fade, error);
    lz_close(cx);
    return error < 1e-4 ? 0 : 1;
}
