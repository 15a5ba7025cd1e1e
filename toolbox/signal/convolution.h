/* A convolution along the last axes of two arrays, and the ways to compute it. */
#ifndef TOOLBOX_SIGNAL_CONVOLUTION_H
#define TOOLBOX_SIGNAL_CONVOLUTION_H

#include "toolbox/window.h"

/* The result has an element for each position at which the weights fit in the extended x. */
typedef struct convolution {
    lz_array x, weights; /* of one rank, and of the working type or int64 */
    lz_shape size;       /* the last extents of the weights */
    margins around;
    lz_pad_mode border;
    bool correlates; /* the weights are not reversed */
    lz_shape result;
    /* These spare the whole kernel a copy of x. */
    bool had_channels_last; /* the caller's last axis is the one before the window's */
    bool has_small_pixels;
    lz_array small_pixels; /* x before its cast, if it was uint8 or uint16 */
    lz_dtype small_result; /* one of those, if the caller will round to it; the kernel then does */
} convolution;

/* Sets `x`, `weights` and `size` from a caller's arrays, and makes `axes` a list. `dtype` becomes
 * the type that the caller is to get. */
bool convolution_begin(task *t, convolution *c, lz_array x, lz_array weights, lz_axes *axes,
                       lz_dtype *dtype);

/* Correlates in the mode `same` with finite weights, and rounds to `dtype`. */
lz_array correlate_rounded(task *t, lz_array x, lz_array weights, lz_pad_mode border, lz_axes axes,
                           lz_dtype dtype);

static inline bool dtype_is_small(lz_dtype dtype)
{
    return dtype == LZ_UINT8 || dtype == LZ_UINT16;
}

/* Sets `around`. */
bool margins_choose(task *t, convolution *c, lz_convolution_mode mode);

/* Sets `result`, and computes it. */
lz_array convolution_compute(task *t, convolution *c, lz_convolution_method method);

/* Pads x, so that the margins are 0. */
void convolution_pad(task *t, convolution *c);

/* A whole kernel takes one volume for the batch, or one for each member. Gives their distance. */
int64_t batch_arrange(task *t, lz_array *volumes, const convolution *c);

/* ---- derivatives.c ---- */

/* The result again, as a function of c's two arrays. */
lz_array convolution_derive(task *t, lz_array result, const convolution *c);

/* ---- direct.c ---- */

lz_array convolve_directly(task *t, convolution c);

/* ---- tiles.c ---- */

/* By the whole kernel, which can also take the extreme pixel under the weights that are not zero.
 * A constant border then counts for nothing, and small pixels keep their type. */
lz_array tiles_fold(task *t, convolution c, fold how);
bool tiles_are_possible(const convolution *c);

/* ---- spectral.c ---- */

/* These need margins that are zeros. The second gives a circular convolution, which is long enough
 * that nothing wraps around into c's result. */
lz_array spectrum_of(task *t, const convolution *c, lz_array x);
lz_array spectra_convolve(task *t, const convolution *c, lz_array x, lz_array weights);

lz_array convolve_by_fft(task *t, convolution c);
bool checked_fft_is_faster(const convolution *c);

/* ---- checked.c ---- */

lz_array convolve_by_checked_fft(task *t, convolution c);

#endif
