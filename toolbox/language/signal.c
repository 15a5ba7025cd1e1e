/* lazuli/toolbox/convolution.h in the language. */
#include "toolbox/language/bindings.h"

#include "toolbox/signal/sequences.h"

static lz_convolution_mode argument_mode(lz_invocation *call, int argument)
{
    static const char *const modes[] = {"full", "same", "valid", NULL};
    return (lz_convolution_mode)lz_argument_choice(call, argument, modes);
}

/* With data, it correlates. */
static void call_convolve(lz_invocation *call, void *data)
{
    static const char *const methods[] = {"auto", "direct", "fft", NULL};
    lz_convolution_method method = (lz_convolution_method)lz_argument_choice(call, 5, methods);
    lz_return(call, (data ? lz_correlate_at : lz_convolve_at)(
                        LZ_HERE, lz_argument_array(call, 0), lz_argument_array(call, 1),
                        argument_mode(call, 2), argument_border(call, 3), argument_axes(call, 4),
                        method));
}

/* NumPy also numbers the modes, the other way round. With data, it correlates. */
static void call_numpy_convolve(lz_invocation *call, void *data)
{
    lz_convolution_mode mode = LZ_CONVOLVE_FULL;
    if (lz_argument_kind_of(call, 2) == LZ_ARGUMENT_STRING) {
        mode = argument_mode(call, 2);
    } else {
        int number = argument_int(call, 2);
        if (number >= 0 && number <= LZ_CONVOLVE_VALID)
            mode = (lz_convolution_mode)(LZ_CONVOLVE_VALID - number);
        else
            lz_invocation_fail(call, LZ_ERROR_ARGUMENT, "the mode is 'valid', 'same' or 'full'");
    }
    lz_return(call, sequences_convolve(LZ_HERE, lz_argument_array(call, 0),
                                       lz_argument_array(call, 1), mode, data != NULL));
}

static void call_convolve_separable(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_convolve_separable(lz_argument_array(call, 0), lz_argument_array(call, 1),
                                          lz_argument_array(call, 2), argument_mode(call, 3),
                                          argument_border(call, 4), argument_axes(call, 5)));
}

static void call_fir(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_fir(lz_argument_array(call, 0), lz_argument_array(call, 1),
                           argument_int(call, 2)));
}

static void call_iir(lz_invocation *call, void *data)
{
    (void)data;
    lz_return(call, lz_iir(lz_argument_array(call, 0), lz_argument_array(call, 1),
                           lz_argument_array(call, 2), argument_int(call, 3)));
}

const binding signal_bindings[] = {
    {"convolve(x, weights, mode='full', border='constant', axes=None, method='auto')",
     .function = call_convolve},
    /* NumPy's default. */
    {"correlate(x, weights, mode='valid', border='constant', axes=None, method='auto')",
     call_convolve, "correlate"},
    {"np.convolve(a, v, mode='full')", .function = call_numpy_convolve},
    {"np.correlate(a, v, mode='valid')", call_numpy_convolve, "correlate"},
    {"convolve_separable(x, down, across, mode='full', border='constant', axes=None)",
     .function = call_convolve_separable},
    {"fir(x, b, axis=-1)", .function = call_fir},
    {"iir(x, b, a, axis=-1)", .function = call_iir},
    {0}};
