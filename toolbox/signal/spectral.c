/* Convolution as a product of spectra, and the rule for when that is the faster way. */
#include "toolbox/signal/convolution.h"

#include <math.h>

/* From bench/convolutions.c; docs/images.md has the figures. One rule serves every device, so that
 * a graph recorded on one warms any other. */
static const double crossing_loads[WINDOW_MAX_RANK] = {12, 14, 24}; /* by the number of axes */
#define LEAST_PRODUCTS 0x1p26
#define CHECKING_COST 2 /* of a checked FFT, against a plain one */

/* Zeros need no padding of their own, since the transform adds them. */
static lz_shape lengths_choose(const convolution *c)
{
    lz_shape lengths = extents_last(c->x, c->size.rank);
    for (int k = 0; k < lengths.rank; k++) {
        int64_t before = c->around.before[k], after = c->around.after[k];
        int64_t added = c->border == LZ_PAD_CONSTANT ? c->size.extents[k] - 1 : before + after;
        lengths.extents[k] = lz_fft_fast_length(lengths.extents[k] + added);
    }
    return lengths;
}

lz_array spectrum_of(task *t, const convolution *c, lz_array x)
{
    lz_axes axes = axes_last(c->size.rank);
    return dtype_is_complex(lz_dtype_of(x)) ? lz_fft(x, axes, lengths_choose(c))
                                            : lz_rfft(x, axes, lengths_choose(c));
}

lz_array spectra_convolve(task *t, const convolution *c, lz_array x, lz_array weights)
{
    lz_axes axes = axes_last(c->size.rank);
    return dtype_is_complex(lz_dtype_of(c->x))
               ? lz_ifft(lz_mul(x, weights), axes)
               : lz_irfft(lz_mul(x, weights), axes, lengths_choose(c));
}

lz_array convolve_by_fft(task *t, convolution c)
{
    if (c.border != LZ_PAD_CONSTANT)
        convolution_pad(t, &c);
    lz_array weights = c.correlates ? lz_flip(c.weights, axes_last(c.size.rank)) : c.weights;
    lz_array result = spectra_convolve(t, &c, spectrum_of(t, &c, c.x), spectrum_of(t, &c, weights));
    /* What wraps around lands before the part that is wanted. */
    for (int k = 0, axis = c.result.rank - c.size.rank; k < c.size.rank; k++, axis++)
        result = axis_narrow(t, result, axis, c.size.extents[k] - 1 - c.around.before[k],
                             c.result.extents[axis]);
    return result;
}

bool checked_fft_is_faster(const convolution *c)
{
    double taps = window_taps(c->size), points = window_taps(lengths_choose(c));
    lz_shape batch = lz_shape_of(c->result.rank - c->size.rank, c->result.extents);
    double products = taps * window_taps(c->result);
    double load = products / (window_taps(batch) * points * log2(points + 1));
    /* The loads are the tiled kernel's. The graph, which serves other types, is slower. */
    double cost = tiles_are_possible(c) ? CHECKING_COST : 1;
    return products > cost * LEAST_PRODUCTS && load > cost * crossing_loads[c->size.rank - 1];
}
