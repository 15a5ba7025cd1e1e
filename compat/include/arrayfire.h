/* ArrayFire's C ABI, served by Lazuli. Link with -lafopencl or -laf.
 *
 *     af_array x = 0, y = 0;
 *     double total = 0, imaginary = 0;
 *     af_randu(&x, 1, (dim_t[]){1000}, f32);
 *     af_sqrt(&y, x);                         // nothing has run yet
 *     af_sum_all(&total, &imaginary, y);      // generated, rooted and summed in one pass
 *     af_release_array(y);
 *     af_release_array(x);
 *
 * A call returns AF_SUCCESS, or a code whose message af_get_last_error has. ArrayFire's C++ API is
 * not provided. af/opencl.h is apart, since it needs OpenCL's headers. */
#ifndef ARRAYFIRE_H
#define ARRAYFIRE_H

#include "af/algorithm.h"
#include "af/arith.h"
#include "af/array.h"
#include "af/backend.h"
#include "af/blas.h"
#include "af/data.h"
#include "af/defines.h"
#include "af/device.h"
#include "af/event.h"
#include "af/exception.h"
#include "af/features.h"
#include "af/graphics.h"
#include "af/image.h"
#include "af/index.h"
#include "af/internal.h"
#include "af/lapack.h"
#include "af/memory.h"
#include "af/ml.h"
#include "af/random.h"
#include "af/seq.h"
#include "af/signal.h"
#include "af/sparse.h"
#include "af/statistics.h"
#include "af/util.h"
#include "af/version.h"
#include "af/vision.h"

#endif
