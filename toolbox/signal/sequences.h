/* NumPy's convolve and correlate, which the language has as np.convolve and np.correlate. */
#ifndef TOOLBOX_SIGNAL_SEQUENCES_H
#define TOOLBOX_SIGNAL_SEQUENCES_H

#include <lazuli/toolbox.h>

/* The arrays have one axis, and the result their common type. The longer is taken as the signal. */
lz_array sequences_convolve(lz_site site, lz_array a, lz_array v, lz_convolution_mode mode,
                            bool correlates);

#endif
