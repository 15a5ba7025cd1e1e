/* lazuli/toolbox/fft.h in the language, under NumPy's names. */
#include "support/shapes.h"
#include "toolbox/language/bindings.h"

typedef lz_array transform(lz_site, lz_array, lz_axes, lz_shape, lz_fft_scaling);

/* Every transform has the parameters (a, lengths, axes, norm, out). Axes of None are as many of
 * the last as there are lengths, or else all. A signature has no tuples, so (-2, -1) is
 * a string. */
static lz_axes axes_of_transform(lz_invocation *call, int length_count)
{
    static const char *const usual[] = {"last two", NULL};
    if (lz_argument_kind_of(call, 2) == LZ_ARGUMENT_STRING) {
        lz_argument_choice(call, 2, usual);
        return LZ_AXES(-2, -1);
    }
    lz_axes axes = argument_axes(call, 2);
    if (!axes.listed && length_count > 0) {
        axes = (lz_axes){.listed = true, .count = length_count};
        for (int k = 0; k < length_count; k++)
            axes.items[k] = k - length_count;
    }
    return axes;
}

static lz_array transformed(lz_invocation *call, transform *const *apply)
{
    static const char *const norms[] = {"backward", "ortho", "forward", NULL};
    lz_array x = lz_argument_array(call, 0);
    lz_shape lengths = argument_is_none(call, 1) ? LZ_OWN_LENGTHS : lz_argument_integers(call, 1);
    lz_axes axes = axes_of_transform(call, lengths.rank);
    bool is_list = lz_argument_kind_of(call, 1) == LZ_ARGUMENT_SEQUENCE;
    for (int k = 0; is_list && k < lengths.rank && k < axes.count; k++)
        if (lengths.extents[k] == -1)
            lengths.extents[k] = lz_extent(x, axes.items[k]);
    argument_require_none(call, 4, "out");
    int norm = argument_is_none(call, 3) ? LZ_FFT_BACKWARD : lz_argument_choice(call, 3, norms);
    return (*apply)(LZ_HERE, x, axes, lengths, (lz_fft_scaling)norm);
}

static void call_transform(lz_invocation *call, void *data)
{
    lz_return(call, transformed(call, data));
}

/* The one transform of NumPy's that gives a short float back. */
static void call_numpy_irfft(lz_invocation *call, void *data)
{
    lz_array signal = transformed(call, data);
    lz_dtype given = lz_dtype_of(lz_argument_array(call, 0));
    lz_return(call, dtype_is_short_float(given) ? lz_astype(signal, given) : signal);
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
    argument_require_none(call, 3, "device");
    lz_return(call, (data ? lz_rfftfreq_at : lz_fftfreq_at)(
                        LZ_HERE, lz_invocation_context(call), lz_argument_dtype(call, 2),
                        lz_argument_integer(call, 0), lz_argument_real(call, 1)));
}

static transform *const fft = lz_fft_at, *const ifft = lz_ifft_at;
static transform *const rfft = lz_rfft_at, *const irfft = lz_irfft_at;

const binding fft_bindings[] = {
    {"fft.fft(a, n=None, axis=-1, norm=None, out=None)", call_transform, &fft},
    {"fft.fft2(a, s=None, axes='last two', norm=None, out=None)", call_transform, &fft},
    {"fft.fftn(a, s=None, axes=None, norm=None, out=None)", call_transform, &fft},
    {"fft.ifft(a, n=None, axis=-1, norm=None, out=None)", call_transform, &ifft},
    {"fft.ifft2(a, s=None, axes='last two', norm=None, out=None)", call_transform, &ifft},
    {"fft.ifftn(a, s=None, axes=None, norm=None, out=None)", call_transform, &ifft},
    {"fft.rfft(a, n=None, axis=-1, norm=None, out=None)", call_transform, &rfft},
    {"fft.rfft2(a, s=None, axes='last two', norm=None, out=None)", call_transform, &rfft},
    {"fft.rfftn(a, s=None, axes=None, norm=None, out=None)", call_transform, &rfft},
    {"fft.irfft(a, n=None, axis=-1, norm=None, out=None)", call_transform, &irfft},
    {"fft.irfft2(a, s=None, axes='last two', norm=None, out=None)", call_transform, &irfft},
    {"fft.irfftn(a, s=None, axes=None, norm=None, out=None)", call_transform, &irfft},
    {"fft.fftshift(x, axes=None)", .function = call_shift},
    {"fft.ifftshift(x, axes=None)", call_shift, "inverse"},
    {"fft.fftfreq(n, d=1.0, *, dtype=None, device=None)", .function = call_frequencies},
    {"fft.rfftfreq(n, d=1.0, *, dtype=None, device=None)", call_frequencies, "real"},
    {"np.fft.irfft(a, n=None, axis=-1, norm=None, out=None)", call_numpy_irfft, &irfft},
    {0}};
