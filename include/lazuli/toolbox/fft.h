/* Discrete Fourier transforms of any length, along any axes.
 *
 *     lz_array power = lz_square(lz_abs(lz_rfft(samples)));        // of each row
 *     lz_array spectrum = lz_fft(image, LZ_AXES(0, 1), LZ_SHAPE(512, 512));
 *     lz_set(&wave, lz_ifft(lz_mul(lz_fft(wave), phase)));         // in place of `wave`
 *
 * Signs, order and scaling are NumPy's. So are the types: float16, float32 and complex64 are
 * transformed in single precision, and the rest in double. See docs/fft.md. */
#ifndef LAZULI_TOOLBOX_FFT_H
#define LAZULI_TOOLBOX_FFT_H

#include "defaults.h"

LZ_BEGIN_DECLARATIONS_

/* Which direction is divided by the number of points. The names are NumPy's. */
typedef enum lz_fft_scaling {
    LZ_FFT_BACKWARD = 0, /* the inverse */
    LZ_FFT_ORTHO = 1,    /* both, by its square root */
    LZ_FFT_FORWARD = 2   /* the forward transform */
} lz_fft_scaling;

/* As `lengths`: neither cut nor pad. */
#define LZ_OWN_LENGTHS lz_shape_of(0, NULL)

/* lz_fft(x [, axes [, lengths [, scaling]]]) and its inverse. The default is the last axis, and
 * LZ_ALL_AXES is all of them. `lengths` is a number, or LZ_SHAPE(...) with one for each axis: x is
 * first cut to them, or padded with zeros. */
LZ_API lz_array lz_fft_at(lz_site site, lz_array x, lz_axes axes, lz_shape lengths,
                          lz_fft_scaling scaling);
LZ_API lz_array lz_ifft_at(lz_site site, lz_array x, lz_axes axes, lz_shape lengths,
                           lz_fft_scaling scaling);
#define lz_fft(...) LZ_FFT_WITH_(lz_fft_at, __VA_ARGS__)
#define lz_ifft(...) LZ_FFT_WITH_(lz_ifft_at, __VA_ARGS__)

/* The same for real signals, with only the n / 2 + 1 frequencies that are not negative along the
 * last of the axes. `lengths` are those of the signal; without them lz_irfft takes n to be even. */
LZ_API lz_array lz_rfft_at(lz_site site, lz_array x, lz_axes axes, lz_shape lengths,
                           lz_fft_scaling scaling);
LZ_API lz_array lz_irfft_at(lz_site site, lz_array x, lz_axes axes, lz_shape lengths,
                            lz_fft_scaling scaling);
#define lz_rfft(...) LZ_FFT_WITH_(lz_rfft_at, __VA_ARGS__)
#define lz_irfft(...) LZ_FFT_WITH_(lz_irfft_at, __VA_ARGS__)

/* A length to pad to: the least even one from `least` up with no prime factor above 7. 1 for
 * anything below 2, and `least` itself above 2^56. */
LZ_API int64_t lz_fft_fast_length(int64_t least);

/* lz_fftshift(x [, axes]) moves frequency zero to the middle, by default of every axis, and
 * lz_ifftshift moves it back. Both are views. */
LZ_API lz_array lz_fftshift_at(lz_site site, lz_array x, lz_axes axes);
LZ_API lz_array lz_ifftshift_at(lz_site site, lz_array x, lz_axes axes);
#define lz_fftshift(...) LZ_WITH_AXES_(lz_fftshift_at, __VA_ARGS__)
#define lz_ifftshift(...) LZ_WITH_AXES_(lz_ifftshift_at, __VA_ARGS__)

/* The frequency of each element of lz_fft, or of lz_rfft, for `length` samples `spacing` apart.
 * With LZ_NO_DTYPE they are float64. */
LZ_API lz_array lz_fftfreq_at(lz_site site, lz_context *context, lz_dtype dtype, int64_t length,
                              double spacing);
LZ_API lz_array lz_rfftfreq_at(lz_site site, lz_context *context, lz_dtype dtype, int64_t length,
                               double spacing);
#define lz_fftfreq(...) lz_fftfreq_at(LZ_HERE, __VA_ARGS__)
#define lz_rfftfreq(...) lz_rfftfreq_at(LZ_HERE, __VA_ARGS__)

/* How many plans, one for each shape and axis transformed, the context keeps ready: by default 32.
 * With 0 each transform loads its code anew. */
LZ_API lz_status lz_fft_keep_plans_at(lz_site site, lz_context *context, size_t count);
#define lz_fft_keep_plans(context, count) lz_fft_keep_plans_at(LZ_HERE, context, count)

LZ_END_DECLARATIONS_

/* ---- Private: optional arguments ---- */

#define LZ_FFT_WITH_(f, ...) \
    LZ_DEFAULTS_(LZ_FFT_, (LZ_NEEDED_, -1, LZ_OWN_LENGTHS, LZ_FFT_BACKWARD, f), __VA_ARGS__)
#define LZ_FFT_(x, axes, lengths, scaling, f) \
    f(LZ_HERE, x, LZ_AS_AXES_(axes), LZ_AS_COUNTS_(lengths), scaling)

#endif
