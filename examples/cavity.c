/* Flow in a square box whose lid slides to the right, at a Reynolds number of 1000.
 *
 *     cavity [CELLS [PICTURE]]
 *
 * The unknowns are the vorticity and the stream function, with row 0 at the bottom. Three graph
 * loops, one inside another, take them to the steady flow in one evaluation. The speeds along the
 * middle are then checked against those of Ghia, Ghia and Shin (1982). CELLS, on each side, is
 * 64, 128 (the default), 192 or 256. The picture, cavity.png unless it is named, shows the speed in
 * colour, with streamlines. */
#include <lazuli/toolbox.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double viscosity = 1e-3;

/* One Jacobi sweep towards the stream function of the vorticity. It is zero on the walls. */
static lz_array stream_relax(lz_array psi, lz_array w, double h)
{
    return lz_expr("around = psi[:-2, 1:-1] + psi[2:, 1:-1] + psi[1:-1, :-2] + psi[1:-1, 2:]\n"
                   "psi[1:-1, 1:-1] = 0.25 * (around + h * h * w[1:-1, 1:-1])",
                   psi, w, h);
}

/* The walls make vorticity, since the fluid sticks to them. The flow carries it and spreads it. */
static lz_array vorticity_advance(lz_array w, lz_array psi, double h)
{
    double dt = fmin(0.008, 0.2 * h * h / viscosity);
    return lz_expr("k = -2 / (h * h)\n"
                   "w[:, 0] = k * psi[:, 1]\n"
                   "w[:, -1] = k * psi[:, -2]\n"
                   "w[0] = k * psi[1]\n"
                   "w[-1] = k * (psi[-2] + h)\n"
                   "u = (psi[2:, 1:-1] - psi[:-2, 1:-1]) / (2 * h)\n"
                   "v = (psi[1:-1, :-2] - psi[1:-1, 2:]) / (2 * h)\n"
                   "below, above = w[:-2, 1:-1], w[2:, 1:-1]\n"
                   "left, right = w[1:-1, :-2], w[1:-1, 2:]\n"
                   "carried = (u * (right - left) + v * (above - below)) / (2 * h)\n"
                   "spread = (below + above + left + right - 4 * w[1:-1, 1:-1]) / (h * h)\n"
                   "w[1:-1, 1:-1] += dt * (viscosity * spread - carried)",
                   w, psi, h, dt, viscosity);
}

static lz_array flow_settle(lz_context *cx, int64_t cells)
{
    double h = 1 / (double)cells;
    lz_array psi = lz_zeros(cx, LZ_FLOAT32, LZ_SHAPE(cells + 1, cells + 1)), w = psi;
    lz_array change = lz_scalar(cx, LZ_FLOAT32, 1);

    lz_loop settling = lz_loop_over(&psi, &w, &change);
    while (lz_while(&settling, lz_greater(change, 2e-4))) {
        lz_array before = psi;
        lz_loop steps = lz_loop_over(&psi, &w);
        while (lz_for(&steps, 200)) {
            w = vorticity_advance(w, psi, h);
            lz_loop sweeps = lz_loop_over(&psi);
            while (lz_for(&sweeps, 8))
                psi = stream_relax(psi, w, h);
        }
        change = lz_max(lz_abs(lz_sub(psi, before)));
    }
    return psi;
}

/* The largest difference of u, the speed to the right, from the published values. */
static lz_array profile_error(lz_context *cx, lz_array u, int64_t cells)
{
    static const int32_t sixty_fourths[] = {4, 11, 18, 29, 32, 47, 61, 62};
    static const float published[] = {-0.20196F, -0.38289F, -0.27805F, -0.10648F,
                                      -0.06080F, 0.18719F,  0.46604F,  0.57492F};
    lz_array rows = lz_mul(lz_from_host(cx, LZ_INT32, LZ_SHAPE(8), sixty_fourths), cells / 64);
    lz_array expected = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(8), published);
    return lz_max(lz_abs(lz_sub(lz_index(u, rows, cells / 2), expected)));
}

/* Streamlines are contours of the stream function. Its cube root brings out the corners' eddies. */
static lz_array flow_draw(lz_array psi, lz_array speed)
{
    lz_array level = lz_mul(40, lz_cbrt(lz_resize(psi, LZ_SHAPE(640, 640), LZ_CUBIC)));
    lz_array shade = lz_sqrt(lz_resize(speed, LZ_SHAPE(640, 640), LZ_LINEAR));
    lz_eval(level, shade);
    lz_array slope = lz_hypot(lz_gradient(level, 0), lz_gradient(level, 1));
    lz_array colour = lz_colormap(shade, LZ_COLORMAP_MOOD);
    return lz_expr("line = clip(1 - abs(level % 1 - 0.5) / slope, 0, 1)\n"
                   "ink = line * clip(0.9 - 3 * slope, 0, 0.7)  # crowded lines fade\n"
                   "(colour + ink[..., None] * (1 - colour))[::-1]",
                   level, slope, colour);
}

int main(int argc, char **argv)
{
    int64_t cells = argc > 1 ? strtol(argv[1], NULL, 10) : 128;
    const char *output = argc > 2 ? argv[2] : "cavity.png";
    if (cells < 64 || cells > 256 || cells % 64 != 0) {
        fputs("usage: cavity [CELLS [PICTURE]], with a multiple of 64 up to 256\n", stderr);
        return 2;
    }
    lz_context *cx = lz_open(NULL);
    lz_enter(cx);

    double h = 1 / (double)cells, error;
    lz_array psi = flow_settle(cx, cells), u = lz_gradient(psi, 0, h);
    lz_array speed = lz_hypot(u, lz_gradient(psi, 1, h));
    if (lz_eval(psi, u, speed) || lz_item_double(profile_error(cx, u, cells), &error) ||
        lz_image_save(flow_draw(psi, speed), output)) {
        fprintf(stderr, "%s\n", lz_last_error());
        lz_close(cx);
        return 1;
    }
    printf("%s: the speeds differ from the published ones by %.1f%% of the lid's at most\n", output,
           100 * error);
    lz_close(cx);
    /* The scheme is of second order, and the published values have an error too. */
    return error < 0.01 + 250 * h * h ? 0 : 1;
}
