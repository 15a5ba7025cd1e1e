/* Deconvolution, on the spectra of images that are padded so that nothing wraps around. */
#include "toolbox/window.h"

#include <float.h>

typedef struct problem {
    lz_array x;
    lz_axes axes;
    lz_shape lengths; /* with the margins */
    margins around;
    lz_array blurred, transfer; /* x padded, and the spectrum of the psf */
} problem;

static lz_array spectrum_of(task *t, const problem *p, lz_array image)
{
    return lz_rfft(image, axes_last(2), p->lengths);
}

static lz_array image_of(task *t, const problem *p, lz_array spectrum)
{
    return lz_irfft(spectrum, axes_last(2), p->lengths);
}

static bool problem_begin(task *t, problem *p, lz_site site, const char *name, lz_array psf)
{
    if (!task_begin(t, site, name, p->x) || !real_check(t, p->x) ||
        !axes_choose(t, &p->axes, 2, p->x) || !task_accepts(t, psf) || !real_check(t, psf))
        return false;
    if (lz_rank(psf) != 2 || lz_size(psf) == 0)
        return task_refuse(t, LZ_ERROR_SHAPE,
                           "the psf must have two axes and some elements, not %s",
                           shape_spell(lz_extents(psf)).text);
    lz_array image = axes_to_end(t, working_copy(t, p->x), p->axes);
    margins behind = {.count = 2};
    lz_shape to_corner = {.rank = 2};
    p->lengths.rank = p->around.count = 2;
    for (int k = 0; k < 2; k++) {
        int64_t extent = lz_extent(image, k - 2), taps = lz_extent(psf, k);
        int64_t length = p->lengths.extents[k] = lz_fft_fast_length(extent + taps);
        p->around.before[k] = (length - extent) / 2;
        p->around.after[k] = length - extent - p->around.before[k];
        behind.after[k] = length - taps;
        to_corner.extents[k] = -(taps / 2);
    }
    p->blurred = margins_pad(t, image, p->around, LZ_PAD_EDGE, LZ_OPERAND(0));
    psf =
        margins_pad(t, lz_astype(psf, lz_dtype_of(image)), behind, LZ_PAD_CONSTANT, LZ_OPERAND(0));
    p->transfer = spectrum_of(t, p, lz_roll(psf, to_corner, axes_last(2)));
    return task_accepts(t, p->blurred) && task_accepts(t, p->transfer);
}

static lz_array problem_finish(task *t, const problem *p, lz_array sharp)
{
    for (int k = 0; k < 2; k++)
        sharp =
            axis_narrow(t, sharp, k - 2, p->around.before[k], lz_extent(p->x, p->axes.items[k]));
    sharp = lz_astype(sharp, floating_dtype(t, lz_dtype_of(p->x)));
    return task_finish(t, axes_from_end(t, sharp, p->axes));
}

static bool iterations_check(task *t, int64_t iterations)
{
    return range_check(t, "the iterations", iterations, 0, UINT32_MAX);
}

lz_array lz_tikhonov_at(lz_site site, lz_array x, lz_array psf, double damping, lz_axes axes)
{
    task t[1];
    problem p = {.x = x, .axes = axes};
    if (!problem_begin(t, &p, site, "tikhonov", psf) || !positive_check(t, "the damping", damping))
        return task_finish(t, t->failure);
    lz_array inverse = lz_div(lz_conj(p.transfer), lz_add(lz_square(lz_abs(p.transfer)), damping));
    return problem_finish(t, &p, image_of(t, &p, lz_mul(spectrum_of(t, &p, p.blurred), inverse)));
}

lz_array lz_landweber_at(lz_site site, lz_array x, lz_array psf, int64_t iterations, double step,
                         lz_axes axes)
{
    task t[1];
    problem p = {.x = x, .axes = axes};
    if (!problem_begin(t, &p, site, "landweber", psf) || !iterations_check(t, iterations) ||
        !positive_check(t, "the step", step))
        return task_finish(t, t->failure);
    /* Each frequency descends by itself, so the loop only finds its gain. */
    lz_array kept = lz_sub(1, lz_mul(lz_square(lz_abs(p.transfer)), step));
    lz_array pull = lz_mul(lz_conj(p.transfer), step), gain = lz_ones_like(pull);
    lz_loop loop = lz_loop_over(&gain);
    while (lz_for(&loop, iterations))
        gain = lz_add(lz_mul(gain, kept), pull);
    return problem_finish(t, &p, image_of(t, &p, lz_mul(spectrum_of(t, &p, p.blurred), gain)));
}

lz_array lz_richardson_lucy_at(lz_site site, lz_array x, lz_array psf, int64_t iterations,
                               lz_axes axes)
{
    task t[1];
    problem p = {.x = x, .axes = axes};
    if (!problem_begin(t, &p, site, "richardson_lucy", psf) || !iterations_check(t, iterations))
        return task_finish(t, t->failure);
    /* Below the transform's rounding errors, a prediction is no divisor. */
    double epsilon = lz_dtype_of(p.blurred) == LZ_FLOAT64 ? DBL_EPSILON : FLT_EPSILON;
    lz_array noise = lz_mul(lz_max(lz_abs(p.blurred), axes_last(2), LZ_KEEPDIMS), epsilon);
    lz_array least = lz_maximum(noise, FLT_MIN), sharp = p.blurred;
    lz_loop loop = lz_loop_over(&sharp);
    while (lz_for(&loop, iterations)) {
        lz_array predicted = image_of(t, &p, lz_mul(spectrum_of(t, &p, sharp), p.transfer));
        lz_array ratio = spectrum_of(t, &p, lz_div(p.blurred, lz_maximum(predicted, least)));
        sharp = lz_mul(sharp, image_of(t, &p, lz_mul(ratio, lz_conj(p.transfer))));
    }
    return problem_finish(t, &p, sharp);
}
