#include "program.h"

#include <string.h>

#define INNER LZ_SLICE(1, -1)

static lz_array neighbours_sum(lz_array u)
{
    lz_array across = lz_add(lz_index(u, INNER, LZ_FROM(2)), lz_index(u, INNER, LZ_TO(-2)));
    return lz_add(lz_add(across, lz_index(u, LZ_FROM(2), INNER)), lz_index(u, LZ_TO(-2), INNER));
}

/* Pressure sweeps on a small grid, with four boundary writes each: all launch cost. */
static size_t cavity(loop_form form, const lz_array *in, lz_array *out)
{
    lz_array p = in[0], b = in[1];
    rounds r = rounds_over(form, &p);
    while (rounds_next(&r, 2000)) {
        lz_array mean = lz_mul(0.25, neighbours_sum(p));
        p = lz_assign(p, lz_sub(mean, lz_mul(1e-4, lz_index(b, INNER, INNER))), INNER, INNER);
        p = lz_assign(p, lz_index(p, LZ_ALL, -2), LZ_ALL, -1);
        p = lz_assign(p, lz_index(p, 1, LZ_ALL), 0, LZ_ALL);
        p = lz_assign(p, lz_index(p, LZ_ALL, 1), LZ_ALL, 0);
        p = lz_assign(p, 0.0, -1, LZ_ALL);
    }
    out[0] = p;
    return 1;
}

/* A large 2-D stencil. */
static size_t heat(loop_form form, const lz_array *in, lz_array *out)
{
    lz_array u = in[0];
    rounds r = rounds_over(form, &u);
    while (rounds_next(&r, 48)) {
        lz_array around = neighbours_sum(u);
        u = lz_assign(u, lz_mul(0.2, lz_add(around, lz_index(u, INNER, INNER))), INNER, INNER);
    }
    out[0] = u;
    return 1;
}

/* A periodic 3-D stencil with two time levels. */
static size_t wave(loop_form form, const lz_array *in, lz_array *out)
{
    lz_array now = in[0], before = in[0], speed = in[1];
    rounds r = rounds_over(form, &now, &before);
    while (rounds_next(&r, 24)) {
        lz_array around = lz_roll(now, 1, 0);
        for (int side = 1; side < 6; side++)
            around = lz_add(around, lz_roll(now, side % 2 ? -1 : 1, side / 2));
        lz_array next = lz_expr("2 * now - before + 0.1 * speed * (around - 6 * now)", now, before,
                                speed, around);
        before = now;
        now = next;
    }
    out[0] = now;
    return 1;
}

static const struct direction {
    int x, y, opposite;
    double weight;
} directions[9] = {{0, 0, 0, 4. / 9},   {1, 0, 3, 1. / 9},    {0, 1, 4, 1. / 9},
                   {-1, 0, 1, 1. / 9},  {0, -1, 2, 1. / 9},   {1, 1, 7, 1. / 36},
                   {-1, 1, 8, 1. / 36}, {-1, -1, 5, 1. / 36}, {1, -1, 6, 1. / 36}};

static lz_array lattice_step(lz_array f, lz_array solid)
{
    lz_array density = lz_sum(f, 0), after[9];
    lz_array ux = lz_expr("(f[1] - f[3] + f[5] - f[6] - f[7] + f[8]) / density", f, density);
    lz_array uy = lz_expr("(f[2] - f[4] + f[5] + f[6] - f[7] - f[8]) / density", f, density);
    for (int i = 0; i < 9; i++) {
        int x = directions[i].x, y = directions[i].y, opposite = directions[i].opposite;
        double weight = directions[i].weight;
        lz_array relaxed = lz_expr(
            "along = 3 * (x * ux + y * uy)\n"
            "rest = weight * density * (1 + along + 0.5 * along * along - 1.5 * (ux*ux + uy*uy))\n"
            "where(solid, f[opposite], f[i] + 1.2 * (rest - f[i]))",
            x, y, ux, uy, weight, density, solid, f, opposite, i);
        after[i] = lz_roll(relaxed, LZ_SHAPE(y, x), LZ_AXES(0, 1));
    }
    return lz_stack_all(0, 9, after);
}

/* D2Q9 lattice Boltzmann flow round obstacles; the populations are one array. */
static size_t lattice(loop_form form, const lz_array *in, lz_array *out)
{
    lz_array noise = in[0], solid = lz_greater(noise, 1.08), start[9];
    for (int i = 0; i < 9; i++)
        start[i] = lz_mul(directions[i].weight, lz_add(1, lz_mul(0.01, noise)));
    lz_array f = lz_stack_all(0, 9, start);
    rounds r = rounds_over(form, &f);
    while (rounds_next(&r, 40))
        f = lattice_step(f, solid);
    out[0] = f;
    return 1;
}

/* A tridiagonal solve along the last axis, for every column of a 3-D grid. */
static size_t thomas(loop_form form, const lz_array *in, lz_array *out)
{
    int64_t length = lz_extent(in[0], -1);
    lz_array zero = lz_mul(0, lz_index(in[0], LZ_ELLIPSIS, 0)), blank = lz_zeros_like(in[0]);

    lz_array c = zero, d = zero, all_c = blank, all_d = blank;
    rounds forward = rounds_over(form, &c, &d, &all_c, &all_d);
    while (rounds_next(&forward, length)) {
        lz_subscript k = forward.index;
        lz_array low = lz_index(in[0], LZ_ELLIPSIS, k), middle = lz_index(in[1], LZ_ELLIPSIS, k);
        lz_array high = lz_index(in[2], LZ_ELLIPSIS, k), right = lz_index(in[3], LZ_ELLIPSIS, k);
        lz_array pivot = lz_div(1, lz_sub(lz_add(middle, 3), lz_mul(low, c)));
        c = lz_mul(high, pivot);
        d = lz_mul(lz_sub(right, lz_mul(low, d)), pivot);
        all_c = lz_assign(all_c, c, LZ_ELLIPSIS, k);
        all_d = lz_assign(all_d, d, LZ_ELLIPSIS, k);
    }

    lz_array x = zero, all_x = blank;
    rounds back = rounds_over(form, &x, &all_x);
    while (rounds_range(&back, length - 1, -1, -1)) {
        lz_subscript k = back.index;
        x = lz_sub(lz_index(all_d, LZ_ELLIPSIS, k), lz_mul(lz_index(all_c, LZ_ELLIPSIS, k), x));
        all_x = lz_assign(all_x, x, LZ_ELLIPSIS, k);
    }
    out[0] = all_x;
    return 1;
}

/* Mandelbrot's counts. */
static size_t escape(loop_form form, const lz_array *in, lz_array *out)
{
    lz_array cx = lz_sub(lz_mul(2.5, lz_index(in[0], LZ_NEWAXIS, LZ_ALL)), 2.25);
    lz_array cy = lz_sub(lz_mul(2.5, lz_index(in[1], LZ_ALL, LZ_NEWAXIS)), 1.5);
    lz_array x = lz_mul(0, lz_add(cx, cy)), y = x, count = x;
    rounds r = rounds_over(form, &x, &y, &count);
    while (rounds_next(&r, 200)) {
        lz_array xx = lz_mul(x, x), yy = lz_mul(y, y), alive = lz_less(lz_add(xx, yy), 4);
        y = lz_where(alive, lz_add(lz_mul(lz_mul(2, x), y), cy), y);
        x = lz_where(alive, lz_add(lz_sub(xx, yy), cx), x);
        count = lz_add(count, alive);
    }
    out[0] = count;
    return 1;
}

static lz_array pendulum_force(lz_array x, lz_array v, lz_array drive)
{
    return lz_sub(lz_sub(lz_mul(drive, 0.2), lz_mul(0.3, v)), lz_sin(x));
}

/* Many small ODEs by Runge-Kutta: the state never needs to leave registers. */
static size_t pendulums(loop_form form, const lz_array *in, lz_array *out)
{
    lz_array x = in[0], v = lz_mul(0, x), drive = in[1];
    rounds r = rounds_over(form, &x, &v);
    while (rounds_next(&r, 500)) {
        lz_array half_v = lz_add(v, lz_mul(0.005, pendulum_force(x, v, drive)));
        lz_array force = pendulum_force(lz_add(x, lz_mul(0.005, v)), half_v, drive);
        x = lz_add(x, lz_mul(0.01, half_v));
        v = lz_add(v, lz_mul(0.01, force));
    }
    out[0] = x;
    out[1] = v;
    return 2;
}

/* Min-plus squaring: a contraction that no BLAS has. */
static size_t shortest_paths(loop_form form, const lz_array *in, lz_array *out)
{
    lz_array d = lz_square(lz_sub(in[0], 0.1));
    rounds r = rounds_over(form, &d);
    while (rounds_next(&r, 3))
        d = lz_expr("min(d[:, :, None] + d[None, :, :], axis=1)", d);
    out[0] = d;
    return 1;
}

/* Conjugate gradients on a diagonal plus a band of 16 scattered entries a row. */
static size_t sparse_cg(loop_form form, const lz_array *in, lz_array *out)
{
    static const int offsets[8] = {1, 2, 5, 31, 200, 1021, 5003, 40009};
    lz_array noise = in[0], b = in[1], bands[16];
    int64_t n = lz_size(b);
    lz_array rows = lz_arange(lz_context_of(b), LZ_INT64, n);
    for (int i = 0; i < 16; i++)
        bands[i] = lz_remainder(lz_add(rows, i % 2 ? -offsets[i / 2] : offsets[i / 2]), n);
    lz_array columns = lz_stack_all(1, 16, bands);
    lz_array values = lz_expr("-0.05 * (noise[:, None] + noise[columns])", noise, columns);

    lz_array x = lz_mul(0, b), residual = b, p = b, squares = lz_sum(lz_mul(b, b));
    rounds r = rounds_over(form, &x, &residual, &p, &squares);
    while (rounds_next(&r, 20)) {
        lz_array q = lz_add(lz_mul(2, p), lz_sum(lz_mul(values, lz_index(p, columns)), 1));
        lz_array alpha = lz_div(squares, lz_sum(lz_mul(p, q)));
        x = lz_add(x, lz_mul(alpha, p));
        residual = lz_sub(residual, lz_mul(alpha, q));
        lz_array new_squares = lz_sum(lz_mul(residual, residual));
        p = lz_add(residual, lz_mul(lz_div(new_squares, squares), p));
        squares = new_squares;
    }
    out[0] = x;
    return 1;
}

/* Lloyd's rounds in 128 dimensions: products, argmin, and a sum by label. */
static size_t kmeans(loop_form form, const lz_array *in, lz_array *out)
{
    lz_array points = in[0], centres = in[1];
    lz_array labels = lz_arange(lz_context_of(points), LZ_INT64, lz_extent(centres, 0));
    rounds r = rounds_over(form, &centres);
    while (rounds_next(&r, 10))
        centres = lz_expr(
            "nearest = argmin(sum(centres * centres, axis=1) - 2 * (points @ centres.T), axis=1)\n"
            "member = where(nearest[:, None] == labels[None, :], 1 + 0 * points[:, :1], 0.0)\n"
            "(member.T @ points + centres) / (sum(member, axis=0)[:, None] + 1)",
            points, centres, labels);
    out[0] = centres;
    return 1;
}

/* It has no loop, so its forms are the same. */
static size_t attention(loop_form form, const lz_array *in, lz_array *out)
{
    (void)form;
    lz_array q = in[0], k = in[1], v = in[2];
    out[0] = lz_expr("scores = (q - 0.6) @ swapaxes(k, -1, -2) * 0.125\n"
                     "e = exp(scores - max(scores, axis=-1)[..., None])\n"
                     "e / sum(e, axis=-1)[..., None] @ v",
                     q, k, v);
    return 1;
}

/* Gradient descent on a two-layer network, with the derivatives written out. */
static size_t training(loop_form form, const lz_array *in, lz_array *out)
{
    lz_array x = in[0], target = in[1];
    lz_array first = lz_mul(0.1, lz_sub(in[2], 0.6)), second = lz_mul(0.1, lz_sub(in[3], 0.6));
    double rate = 1e-3 / (double)lz_extent(x, 0);
    rounds r = rounds_over(form, &first, &second);
    while (rounds_next(&r, 10)) {
        lz_array hidden = lz_tanh(lz_matmul(x, first));
        lz_array miss = lz_sub(lz_matmul(hidden, second), target);
        lz_array back = lz_expr("(miss @ second.T) * (1 - hidden * hidden)", miss, second, hidden);
        first = lz_expr("first - rate * (x.T @ back)", first, rate, x, back);
        second = lz_expr("second - rate * (hidden.T @ miss)", second, rate, hidden, miss);
    }
    out[0] = first;
    out[1] = second;
    return 2;
}

void programs_list(program_size size, program list[PROGRAM_COUNT])
{
#define BY_SIZE(small, cpu, gpu) ((const int64_t[]){small, cpu, gpu}[size])
    int64_t box = BY_SIZE(21, 201, 201), plate = BY_SIZE(100, 3072, 8192);
    int64_t cube = BY_SIZE(20, 160, 384), channel = BY_SIZE(24, 512, 2048);
    int64_t grid = BY_SIZE(10, 160, 512), nodes = BY_SIZE(40, 384, 1536);
    int64_t rows = BY_SIZE(300, 4096, 65536);
    lz_shape pressure = LZ_SHAPE(box, box), space = LZ_SHAPE(cube, cube, cube);
    lz_shape systems = LZ_SHAPE(grid, grid, 96), pixels = LZ_SHAPE(BY_SIZE(50, 768, 4096));
    lz_shape angles = LZ_SHAPE(BY_SIZE(100, 1 << 16, 1 << 22));
    lz_shape unknowns = LZ_SHAPE(BY_SIZE(1000, 1 << 18, 1 << 22));
    lz_shape heads = LZ_SHAPE(BY_SIZE(2, 6, 48), BY_SIZE(32, 1024, 2048), 64);
#undef BY_SIZE
#define ROW(name, dtype, ...)                                                     \
    {                                                                             \
#name, name, dtype, sizeof((lz_shape[]){__VA_ARGS__}) / sizeof(lz_shape), \
        {                                                                         \
            __VA_ARGS__                                                           \
        }                                                                         \
    }
    const program all[PROGRAM_COUNT] = {
        ROW(cavity, LZ_FLOAT64, pressure, pressure),
        ROW(heat, LZ_FLOAT32, LZ_SHAPE(plate, plate)),
        ROW(wave, LZ_FLOAT32, space, space),
        ROW(lattice, LZ_FLOAT32, LZ_SHAPE(channel, 2 * channel)),
        ROW(thomas, LZ_FLOAT64, systems, systems, systems, systems),
        ROW(escape, LZ_FLOAT32, pixels, pixels),
        ROW(pendulums, LZ_FLOAT32, angles, angles),
        ROW(shortest_paths, LZ_FLOAT32, LZ_SHAPE(nodes, nodes)),
        ROW(sparse_cg, LZ_FLOAT64, unknowns, unknowns),
        ROW(kmeans, LZ_FLOAT32, LZ_SHAPE(4 * rows, 128), LZ_SHAPE(256, 128)),
        ROW(attention, LZ_FLOAT32, heads, heads, heads),
        ROW(training, LZ_FLOAT32, LZ_SHAPE(rows, 256), LZ_SHAPE(rows, 16), LZ_SHAPE(256, 512),
            LZ_SHAPE(512, 16)),
    };
#undef ROW
    memcpy(list, all, sizeof all);
}
