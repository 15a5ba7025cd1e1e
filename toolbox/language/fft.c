/* lazuli/toolbox/fft.h in the language, under NumPy's names. */
#include "toolbox/language/bindings.h"

typedef lz_array transform(lz_site, lz_array, lz_axes, lz_shape, lz_fft_scaling);

/* Every transform has the parameters (a, lengths, axes, norm). Without axes it takes the last
 * `count`, or if that is 0 as many as there are lengths, or else all. */
static void transform_call(lz_invocation *call, transform *const *apply, int count)
{
    static const char *const norms[] = {"backward", "ortho", "forward", NULL};
    lz_array x = lz_argument_array(call, 0);
    lz_shape lengths = argument_is_none(call, 1) ? LZ_OWN_LENGTHS : lz_argument_integers(call, 1);
    lz_axes axes = argument_axes(call, 2);
    count = count > 0 ? count : lengths.rank;
    if (!axes.listed && count > 0) {
        axes = (lz_axes){.listed = true, .count = count};
        for (int k = 0; k < count; k++)
            axes.items[k] = k - count;
    }
    int norm = argument_is_none(call, 3) ? LZ_FFT_BACKWARD : lz_argument_choice(call, 3, norms);
    lz_return(call, (*apply)(LZ_HERE, x, axes, lengths, (lz_fft_scaling)norm));
}

static void call_transform(lz_invocation *call, void *data)
{
    transform_call(call, data, 0);
}

static void call_transform_2(lz_invocation *call, void *data)
{
    transform_call(call, data, 2);
}

/* With data, it is the inverse. */
static void call_shift(lz_invocation *call, void *data)
{
    lz_return(call, (data ? lz_ifftshift_at : lz_fftshift_at)(LZ_HERE, lz_argument_array(call, 0),
                                                              argument_axes(call, 1)));
}

/* With data, for a real signal. */
static void call_frequencies(lz_invocation *call, void *data)
{
    lz_return(call, (data ? lz_rfftfreq_at : lz_fftfreq_at)(
                        LZ_HERE, lz_invocation_context(call), lz_argument_dtype(call, 2),
                        lz_argument_integer(call, 0), lz_argument_real(call, 1)));
}

static transform *const fft = lz_fft_at, *const ifft = lz_ifft_at;
static transform *const rfft = lz_rfft_at, *const irfft = lz_irfft_at;

const binding fft_bindings[] = {
    {"fft.fft(a, n=None, axis=-1, norm=None)", call_transform, &fft},
    {"fft.fft2(a, s=None, axes=None, norm=None)", call_transform_2, &fft},
    {"fft.fftn(a, s=None, axes=None, norm=None)", call_transform, &fft},
    {"fft.ifft(a, n=None, axis=-1, norm=None)", call_transform, &ifft},
    {"fft.ifft2(a, s=None, axes=None, norm=None)", call_transform_2, &ifft},
    {"fft.ifftn(a, s=None, axes=None, norm=None)", call_transform, &ifft},
    {"fft.rfft(a, n=None, axis=-1, norm=None)", call_transform, &rfft},
    {"fft.rfft2(a, s=None, axes=None, norm=None)", call_transform_2, &rfft},
    {"fft.rfftn(a, s=None, axes=None, norm=None)", call_transform, &rfft},
    {"fft.irfft(a, n=None, axis=-1, norm=None)", call_transform, &irfft},
    {"fft.irfft2(a, s=None, axes=None, norm=None)", call_transform_2, &irfft},
    {"fft.irfftn(a, s=None, axes=None, norm=None)", call_transform, &irfft},
    {"fft.fftshift(x, axes=None)", .function = call_shift},
    {"fft.ifftshift(x, axes=None)", call_shift, "inverse"},
    {"fft.fftfreq(n, d=1.0, *, dtype=None)", .function = call_frequencies},
    {"fft.rfftfreq(n, d=1.0, *, dtype=None)", call_frequencies, "real"},
    {0}};
