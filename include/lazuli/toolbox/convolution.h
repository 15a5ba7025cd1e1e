/* Convolution along one to three axes, and filters of signals.
 *
 *     lz_array soft = lz_convolve(photo, blur, LZ_CONVOLVE_SAME, LZ_PAD_EDGE);
 *     lz_array smooth = lz_iir(samples, b, a);
 *
 * Results have x's floating type, made complex if the weights are, and the weights are converted
 * to it. */
#ifndef LAZULI_TOOLBOX_CONVOLUTION_H
#define LAZULI_TOOLBOX_CONVOLUTION_H

#include "defaults.h"

LZ_BEGIN_DECLARATIONS_

/* The result's extent, for n elements and k weights. The names are SciPy's. */
typedef enum lz_convolution_mode {
    LZ_CONVOLVE_FULL = 0, /* n + k - 1: wherever they overlap */
    LZ_CONVOLVE_SAME = 1, /* n: the full result from element (k - 1) / 2 */
    LZ_CONVOLVE_VALID = 2 /* n - k + 1: wherever all the weights are inside */
} lz_convolution_mode;

/* With the first two a result depends only on its own terms, of which there are none past a
 * constant border. */
typedef enum lz_convolution_method {
    LZ_CONVOLVE_AUTO = 0, /* the FFT if that is faster, for each result that it gives as well */
    LZ_CONVOLVE_DIRECT = 1,
    LZ_CONVOLVE_FFT = 2 /* its errors go with the largest value, and one NaN reaches everywhere */
} lz_convolution_method;

/* lz_convolve(x, weights [, mode [, border [, axes [, method]]]]). The defaults are
 * LZ_CONVOLVE_FULL, zeros (LZ_PAD_CONSTANT), the first axes and LZ_CONVOLVE_AUTO.
 *
 * The weights have an axis for each one convolved. For a batch of filters, give them x's rank and
 * name the axes: the two then broadcast along the others. */
LZ_API lz_array lz_convolve_at(lz_site site, lz_array x, lz_array weights, lz_convolution_mode mode,
                               lz_pad_mode border, lz_axes axes, lz_convolution_method method);
#define lz_convolve(...) LZ_CONVOLVE_WITH_(lz_convolve_at, __VA_ARGS__)

/* lz_correlate(...) is lz_convolve with the weights reversed and conjugated. */
LZ_API lz_array lz_correlate_at(lz_site site, lz_array x, lz_array weights,
                                lz_convolution_mode mode, lz_pad_mode border, lz_axes axes,
                                lz_convolution_method method);
#define lz_correlate(...) LZ_CONVOLVE_WITH_(lz_correlate_at, __VA_ARGS__)

/* lz_convolve_separable(x, down, across [, mode [, border [, axes]]]) convolves two axes with the
 * outer product of two 1-D arrays, one after the other. */
LZ_API lz_array lz_convolve_separable_at(lz_site site, lz_array x, lz_array down, lz_array across,
                                         lz_convolution_mode mode, lz_pad_mode border,
                                         lz_axes axes);
#define lz_convolve_separable(...)                                                                 \
    LZ_DEFAULTS_(                                                                                  \
        LZ_SEPARABLE_,                                                                             \
        (LZ_NEEDED_, LZ_NEEDED_, LZ_NEEDED_, LZ_CONVOLVE_FULL, LZ_PAD_CONSTANT, LZ_FIRST_AXES, 0), \
        __VA_ARGS__)

/* ---- Causal filters ----
 *
 * These start from rest, along the last axis unless another is named. Coefficients are 1-D, or
 * have x's rank to give each line its own. */

/* lz_fir(x, b [, axis]): y[n] = b[0] x[n] + b[1] x[n - 1] + ... */
LZ_API lz_array lz_fir_at(lz_site site, lz_array x, lz_array b, int axis);
#define lz_fir(...) LZ_DEFAULTS_(LZ_FIR_, (LZ_NEEDED_, LZ_NEEDED_, -1, 0), __VA_ARGS__)

/* lz_iir(x, b, a [, axis]): a[0] y[n] + a[1] y[n - 1] + ... = b[0] x[n] + b[1] x[n - 1] + ...,
 * which is SciPy's lfilter. An a[0] of zero gives infinities and NaN. */
LZ_API lz_array lz_iir_at(lz_site site, lz_array x, lz_array b, lz_array a, int axis);
#define lz_iir(...) LZ_DEFAULTS_(LZ_IIR_, (LZ_NEEDED_, LZ_NEEDED_, LZ_NEEDED_, -1, 0), __VA_ARGS__)

LZ_END_DECLARATIONS_

/* ---- Private: optional arguments ---- */

#define LZ_CONVOLVE_WITH_(f, ...)                                                           \
    LZ_DEFAULTS_(LZ_CONVOLVE_,                                                              \
                 (LZ_NEEDED_, LZ_NEEDED_, LZ_CONVOLVE_FULL, LZ_PAD_CONSTANT, LZ_FIRST_AXES, \
                  LZ_CONVOLVE_AUTO, f),                                                     \
                 __VA_ARGS__)
#define LZ_CONVOLVE_(x, weights, mode, border, axes, method, f) \
    f(LZ_HERE, x, weights, mode, border, LZ_AS_AXES_(axes), method)
#define LZ_SEPARABLE_(x, down, across, mode, border, axes, spare) \
    lz_convolve_separable_at(LZ_HERE, x, down, across, mode, border, LZ_AS_AXES_(axes))
#define LZ_FIR_(x, b, axis, spare) lz_fir_at(LZ_HERE, x, b, axis)
#define LZ_IIR_(x, b, a, axis, spare) lz_iir_at(LZ_HERE, x, b, a, axis)

#endif
