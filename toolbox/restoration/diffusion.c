/* Anisotropic diffusion, in explicit steps. Nothing flows through the image's edges. */
#include "toolbox/window.h"

#include <float.h>

/* Keeps the direction of a gradient finite where the image is flat. */
#define LEAST_SQUARED_SLOPE 1e-10

typedef struct field {
    neighborhood around;
    lz_array rate; /* s for each unit of the squared gradient */
    lz_diffusion kind;
} field;

/* What flows in from one of the four neighbours. `rise` receives how much higher that is. */
static lz_array inflow(task *t, const field *f, int down, int across, lz_array *rise)
{
    const neighborhood *n = &f->around;
    *rise = lz_sub(neighbor(t, n, down, across), neighbor(t, n, 0, 0));
    lz_array here = lz_sub(neighbor(t, n, across, down), neighbor(t, n, -across, -down));
    lz_array there = lz_sub(neighbor(t, n, down + across, across + down),
                            neighbor(t, n, down - across, across - down));
    lz_array squared = lz_add(lz_square(*rise), lz_square(lz_mul(lz_add(here, there), 0.25)));
    lz_array steepness = lz_mul(squared, f->rate);
    if (f->kind == LZ_DIFFUSE_QUADRATIC)
        return lz_div(*rise, lz_add(steepness, 1));
    lz_array flow = lz_mul(*rise, lz_exp(lz_negative(steepness)));
    return f->kind == LZ_DIFFUSE_CURVATURE
               ? lz_mul(flow, lz_rsqrt(lz_add(squared, LEAST_SQUARED_SLOPE)))
               : flow;
}

static lz_array change_of(task *t, lz_array x, double conductance, lz_diffusion kind)
{
    static const int sides[4][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    lz_array usual = lz_mean(lz_add(lz_square(lz_gradient(x, -2)), lz_square(lz_gradient(x, -1))));
    field f = {neighborhood_of(t, x, 1, LZ_PAD_EDGE),
               lz_reciprocal(lz_maximum(lz_mul(usual, 2 * conductance * conductance), FLT_MIN)),
               kind};
    lz_array rises[4], total = lz_zeros_like(x), upwind = total;
    for (int k = 0; k < 4; k++)
        total = lz_add(total, inflow(t, &f, sides[k][0], sides[k][1], &rises[k]));
    if (kind != LZ_DIFFUSE_CURVATURE)
        return total;
    /* Level lines move at that speed, so only the neighbours that they come from count. */
    for (int k = 0; k < 4; k++)
        upwind = lz_add(upwind, lz_square(lz_maximum(lz_mul(rises[k], lz_sign(total)), 0)));
    return lz_mul(total, lz_sqrt(upwind));
}

lz_array lz_anisotropic_diffusion_at(lz_site site, lz_array x, int64_t iterations,
                                     double conductance, double step, lz_diffusion kind,
                                     lz_axes axes)
{
    task t[1];
    if (!task_begin(t, site, "anisotropic_diffusion", x) || !real_check(t, x) ||
        !axes_choose(t, &axes, 2, x) ||
        !range_check(t, "the iterations", iterations, 0, UINT32_MAX) ||
        !positive_check(t, "the conductance", conductance) || !finite_check(t, "the step", step) ||
        !choice_check(t, "lz_diffusion", (int)kind, LZ_DIFFUSE_CURVATURE))
        return task_finish(t, t->failure);
    lz_array image = axes_to_end(t, working_copy(t, x), axes);
    lz_loop loop = lz_loop_over(&image);
    while (lz_for(&loop, lz_size(x) > 0 ? iterations : 0))
        image = lz_add(image, lz_mul(change_of(t, image, conductance, kind), step));
    image = lz_astype(image, floating_dtype(t, lz_dtype_of(x)));
    return task_finish(t, axes_from_end(t, image, axes));
}
