/* Convolution as a product of spectra. */
#include "toolbox/signal/convolution.h"

lz_array convolve_by_fft(task *t, convolution c)
{
    (void)c;
    return task_fail(t, LZ_ERROR_UNSUPPORTED, "this build of the toolbox has no FFT");
}

bool fft_is_faster(task *t, const convolution *c)
{
    (void)t;
    (void)c;
    return false;
}
