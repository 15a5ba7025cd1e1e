/* Convolution by FFT in which each result still depends only on its own terms.
 *
 * An FFT spreads one NaN, and the rounding of its largest values, over every result. So values that
 * are not finite, or far above the rest, are *outliers* and stay out of the transforms; the rest is
 * the *bulk*. From the bulk's statistics assess.cl bounds the error, and check.cl then decides for
 * each result whether to keep it. All of that is on the device, and the graph does not depend on
 * the data, so it is as lazy, and as well recorded and warmed, as any other. */
#include "toolbox/signal/convolution.h"

#include <math.h>
#include <stdio.h>

extern const char cl_assess[], cl_check[];

enum {
    BLOCK = 32,
    CLASSES = 251, /* a prime, so that few patterns in the data fall into some classes only */
    LEAST_CLASS = 16,
    HEADROOM = 6,
    WIDENED_HEADROOM = 12,
    VERDICT_NUMBERS = 7
};

/* x or the weights. Each array has a first axis for the members of the batch, but for the marks. */
typedef struct operand {
    lz_array values;
    lz_array spectrum; /* of the bulk, in units of the limit */
    lz_array statistics, marks;
    int64_t step;
} operand;

/* The same as SIZE in check.cl, to the bit. */
static lz_array size_of(task *t, lz_array x)
{
    return dtype_is_complex(lz_dtype_of(x)) ? lz_add(lz_abs(lz_real(x)), lz_abs(lz_imag(x)))
                                            : lz_abs(x);
}

static lz_array limits_choose(task *t, lz_array sizes, int headroom)
{
    int64_t members = lz_extent(sizes, 0), length = lz_extent(sizes, 1);
    int64_t classes = length / CLASSES >= LEAST_CLASS ? CLASSES : 1, each = length / classes;
    sizes = axis_narrow(t, lz_where(lz_isfinite(sizes), sizes, 0), 1, 0, each * classes);
    lz_array peaks = lz_max(lz_reshape(sizes, LZ_SHAPE(members, each, classes)), 1);
    lz_kernel kernel;
    if (!kernel_prepare(t, &kernel, "limit_choose", cl_assess, members))
        return t->failure;
    return lz_launch(&kernel, lz_dtype_of(sizes), LZ_SHAPE(members, 1), peaks, members, classes,
                     headroom);
}

/* Running counts of the blocks that are not all zero, and of those with an outlier. */
static lz_array marks_count(task *t, lz_array sizes, lz_array ordinary)
{
    lz_array grades = lz_where(ordinary, lz_astype(lz_not_equal(sizes, 0), LZ_INT32), 2);
    int64_t spare = (BLOCK - lz_size(sizes) % BLOCK) % BLOCK;
    grades = lz_pad(lz_ravel(grades), ((lz_widths){.count = 2, .items = {BLOCK, spare}}));
    grades = lz_astype(lz_max(lz_reshape(grades, LZ_SHAPE(-1, BLOCK)), 1), LZ_INT64);
    return lz_cumsum(lz_where(lz_equal(grades, 2), ((int64_t)1 << 32) + 1, grades));
}

/* With `reverses`, the spectrum is that of the values in reverse. */
static operand operand_split(task *t, const convolution *c, lz_array values, bool reverses,
                             lz_dtype spectral, int headroom)
{
    operand o = {.step = batch_arrange(t, &values, c) > 0};
    lz_shape own = extents_last(values, c->size.rank), shape = {own.rank + 1, {-1}};
    for (int k = 0; k < own.rank; k++)
        shape.extents[k + 1] = own.extents[k];
    o.values = lz_reshape(values, shape);
    lz_array lines = lz_astype(lz_reshape(values, LZ_SHAPE(lz_extent(o.values, 0), -1)), spectral);
    if (!task_accepts(t, lines))
        return (operand){t->failure, t->failure, t->failure, t->failure, 0};

    lz_array sizes = size_of(t, lines), limits = limits_choose(t, sizes, headroom);
    lz_array ordinary = lz_less_equal(sizes, limits), units = lz_reciprocal(limits);
    o.marks = marks_count(t, sizes, ordinary);
    lz_array bulk = lz_reshape(lz_mul(lz_where(ordinary, lines, 0), units), shape);
    o.spectrum = spectrum_of(t, c, reverses ? lz_flip(bulk, axes_last(own.rank)) : bulk);
    lz_array tones = lz_max(size_of(t, o.spectrum), axes_last(own.rank));
    sizes = lz_mul(lz_where(ordinary, sizes, 0), units);
    lz_array fractions = lz_where(ordinary, size_of(t, lz_sub(lines, lz_rint(lines))), 0);
    lz_array columns[] = {lz_ravel(limits),
                          lz_max(sizes, 1),
                          lz_sum(sizes, 1),
                          lz_sum(lz_square(sizes), 1),
                          tones,
                          lz_max(fractions, 1),
                          lz_astype(lz_argmax(sizes, 1), dtype_real(spectral))};
    o.statistics = lz_stack_all(1, sizeof columns / sizeof *columns, columns);
    return o;
}

static lz_array results_check(task *t, const convolution *c, const operand *x,
                              const operand *weights, lz_array circular, lz_array verdicts)
{
    int count = c->size.rank;
    volume in = volume_of(extents_last(c->x, count).extents, count, 1);
    volume out = volume_of(c->result.extents + c->result.rank - count, count, 1);
    volume size = volume_of(c->size.extents, count, 1);
    volume before = volume_of(c->around.before, count, 0);
    volume points = volume_of(extents_last(circular, count).extents, count, 1);
    lz_kernel kernel;
    if (!kernel_prepare(t, &kernel, "check", cl_check, (int64_t)window_taps(c->result)))
        return t->failure;
    kernel_weigh(&kernel, window_taps(c->size));
    char preamble[60];
    (void)snprintf(preamble, sizeof preamble, "#define BLOCK %d\n#define REAL %s\n", BLOCK,
                   lz_dtype_of(verdicts) == LZ_FLOAT64 ? "double" : "float");
    kernel.preamble = preamble;
    return lz_launch(&kernel, lz_dtype_of(c->x), c->result, circular, x->values, weights->values,
                     x->marks, weights->marks, verdicts, kernel.work.size[0], x->step,
                     weights->step, in.extents[0], in.extents[1], in.extents[2], out.extents[0],
                     out.extents[1], out.extents[2], size.extents[0], size.extents[1],
                     size.extents[2], before.extents[0], before.extents[1], before.extents[2],
                     points.extents[0], points.extents[1], points.extents[2]);
}

lz_array convolve_by_checked_fft(task *t, convolution c)
{
    if (c.border != LZ_PAD_CONSTANT)
        convolution_pad(t, &c);
    /* In doubles the error is too small to reach the last bit of nearly any float32. */
    lz_dtype dtype = lz_dtype_of(c.x), spectral = working_dtype(t, LZ_FLOAT64);
    bool widened = dtype_real(dtype) == LZ_FLOAT32 && spectral == LZ_FLOAT64;
    spectral = dtype_is_complex(dtype) ? lz_promote_types(spectral, LZ_COMPLEX64) : spectral;
    int headroom = widened ? WIDENED_HEADROOM : HEADROOM;
    lz_axes axes = axes_last(c.size.rank);
    operand x = operand_split(t, &c, c.x, false, spectral, headroom);
    operand weights = operand_split(t, &c, c.correlates ? c.weights : lz_flip(c.weights, axes),
                                    true, spectral, headroom);

    lz_array circular = spectra_convolve(t, &c, x.spectrum, weights.spectrum);
    int64_t members = lz_extent(circular, 0);
    lz_kernel kernel;
    if (!task_accepts(t, circular) ||
        !kernel_prepare(t, &kernel, "error_assess", cl_assess, members))
        return t->failure;
    double terms = fmin(window_taps(c.size), window_taps(extents_last(c.x, c.size.rank)));
    lz_array verdicts = lz_launch(
        &kernel, dtype_real(spectral), LZ_SHAPE(members, VERDICT_NUMBERS), x.statistics,
        weights.statistics, lz_max(size_of(t, circular), axes), members, x.step, weights.step,
        (int64_t)terms, lz_size(circular) / members, (int)widened, (int)!dtype_is_inexact(dtype));
    return results_check(t, &c, &x, &weights, circular, verdicts);
}
