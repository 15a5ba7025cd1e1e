/* Full-waveform inversion: finds the speed of sound in a plate from what is heard at its edges.
 *
 *     inversion [STEPS [PICTURE]]
 *
 * Eight shots are fired round the plate. Each step of the descent simulates them all, and takes the
 * gradient of the misfit by the speed field through the whole simulation. The picture, which is
 * inversion.png unless it is named, has the true field on the left and the one found on the right.
 */
#include <lazuli/toolbox.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    CELLS = 64,
    SHOTS = 8,
    TICKS = 196,
    MARGIN = 10 /* from the edge to the receivers */
};

typedef struct survey {
    lz_context *cx;
    lz_array sources, wavelet, damping, inside;
} survey;

/* The four lines of receivers, end to end. */
static lz_array receivers_hear(lz_array u)
{
    int near = MARGIN, far = CELLS - 1 - MARGIN;
    return lz_expr("concatenate((u[:, near], u[:, far], u[:, :, near], u[:, :, far]), axis=1)", u,
                   near, far);
}

/* What they hear at each tick. */
static lz_array waves_simulate(const survey *s, lz_array speed)
{
    lz_array stiffness = lz_square(speed), u = lz_zeros_like(s->sources), before = u;
    lz_array traces = lz_zeros(s->cx, LZ_FLOAT32, LZ_SHAPE(TICKS, SHOTS, 4 * CELLS));
    lz_loop loop = lz_loop_over(&u, &before, &traces);
    while (lz_for(&loop, TICKS)) {
        lz_array bend =
            lz_expr("roll(u, 1, 1) + roll(u, -1, 1) + roll(u, 1, 2) + roll(u, -1, 2) - 4 * u", u);
        lz_array push = lz_mul(s->sources, lz_index(s->wavelet, loop.index)), keep = s->damping;
        lz_array next = lz_expr("u + keep * (u - before) + stiffness * bend + push", u, keep,
                                before, stiffness, bend, push);
        traces = lz_assign(traces, receivers_hear(u), loop.index);
        before = u;
        u = next;
    }
    return traces;
}

/* The coordinates run from -1 to 1. */
static survey survey_plan(lz_context *cx, lz_array x, lz_array y)
{
    int shots = SHOTS, ticks = TICKS;
    lz_array sources =
        lz_expr("angle = arange(shots, dtype=float32)[:, None, None] * (2 * pi / shots)\n"
                "exp(-600 * ((x - 0.66 * cos(angle)) ** 2 + (y - 0.66 * sin(angle)) ** 2))",
                shots, x, y);
    lz_array wavelet =
        lz_expr("a = ((arange(ticks, dtype=float32) - 22) / 7) ** 2\n(1 - 2 * a) * exp(-a)", ticks);
    survey s = {cx, sources, wavelet,
                lz_expr("1 - 3 * maximum(maximum(abs(x), abs(y)) - 0.7, 0) ** 2", x, y),
                lz_expr("clip(10 * (0.6 - hypot(x, y)), 0, 1)", x, y)};
    lz_eval(s.sources, s.wavelet, s.damping, s.inside);
    return s;
}

/* Descends with momentum, by steps of a set size. Returns the share of the misfit that is left. */
static double speed_find(const survey *s, lz_array heard, int steps, lz_array *speed)
{
    lz_array drift = lz_zeros_like(*speed);
    double first = 0, latest = 0;
    lz_status status = lz_eval(heard, *speed, drift);
    for (int step = 0; step < steps && status == LZ_OK; step++) {
        lz_scope scope = lz_enter(s->cx);
        lz_array misfit = lz_sum(lz_square(lz_sub(waves_simulate(s, *speed), heard)));
        lz_array slope = lz_mul(lz_grad(misfit, *speed), s->inside);
        double size = 0.006 * (1 - (double)step / steps);
        lz_set(&drift, lz_expr("0.7 * drift - size * slope / max(abs(slope))", drift, size, slope));
        lz_set(speed, lz_add(*speed, drift));
        lz_eval(misfit, *speed, drift);
        status = lz_item_double(misfit, &latest);
        first = step == 0 ? latest : first;
        lz_leave(scope);
    }
    return status == LZ_OK && first > 0 ? latest / first : 1;
}

int main(int argc, char **argv)
{
    int steps = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 60, cells = CELLS;
    const char *output = argc > 2 ? argv[2] : "inversion.png";
    lz_context *cx = lz_open(NULL);
    if (!cx) {
        fprintf(stderr, "%s\n", lz_last_error());
        return 1;
    }
    lz_enter(cx);
    lz_array x = lz_expr("linspace(-1, 1, cells, dtype=float32)", cells),
             y = lz_expr("x[:, None]", x);
    survey s = survey_plan(cx, x, y);
    lz_array truth = lz_expr("disc = hypot(x + 0.2, y + 0.18) < 0.2\n"
                             "bar = (abs(x - 0.1) < 0.28) & (abs(y - 0.26) < 0.09)\n"
                             "0.5 + 0.05 * (float32(disc) - float32(bar))",
                             x, y);
    lz_array speed = lz_full_like(truth, 0.5);
    double left = speed_find(&s, waves_simulate(&s, truth), steps, &speed);

    lz_array both = lz_expr("hstack((truth, speed)).repeat(6, 0).repeat(6, 1)", truth, speed);
    bool saved = lz_last_status() == LZ_OK &&
                 lz_image_save(lz_colormap(both, LZ_COLORMAP_MOOD, 0.44, 0.56), output) == LZ_OK;
    if (saved)
        printf("%s: %.2f%% of the misfit is left after %d steps\n", output, 100 * left, steps);
    else
        fprintf(stderr, "%s\n", lz_last_error());
    lz_close(cx);
    return saved && left < 0.25 ? 0 : 1;
}
