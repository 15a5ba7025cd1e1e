/* What the device can do without Lazuli, measured through plain OpenCL. */
#ifndef BENCH_SUPPORT_CEILING_H
#define BENCH_SUPPORT_CEILING_H

#include "timing.h"

/* Seconds a call, on arrays of `count` floats. */
typedef struct ceilings {
    double buffer_copy;  /* clEnqueueCopyBuffer */
    double kernel_copy;  /* the faster of a plain and a streaming vector kernel */
    double kernel_triad; /* likewise */
    double bare_launch;  /* one of many queued launches of a kernel with next to no work */
} ceilings;

/* On the OpenCL device that has the context's name. `noise` holds `count` floats. */
ceilings ceilings_measure(lz_context *cx, const float *noise, size_t count);

/* Bytes read plus bytes written each second, by the faster way to copy. */
double copy_rate_measure(lz_context *cx, size_t count);

#endif
