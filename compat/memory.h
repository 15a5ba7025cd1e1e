/* Memory that the client can reach: locked arrays, its own buffers, and what it has allocated.
 *
 * The client may write such memory between any two calls, and a pending value must not see that. So
 * no graph refers to it: each call that takes such an array works on a copy, made on the device. */
#ifndef COMPAT_MEMORY_H
#define COMPAT_MEMORY_H

#include "compat/frame.h"

#include <lazuli/opencl.h>

/* An array of what the buffer starts with at this point of the queue. */
lz_array memory_snapshot(frame *f, cl_mem memory, lz_dtype dtype, lz_shape shape);

/* For a record with `memory` that is being released. A locked buffer lives on until it is freed. */
void memory_let_go(const array_record *record);

/* A copy of the caller's data, which is on the host or in a cl_mem. */
lz_array memory_copy_in(frame *f, const void *data, af_source source, lz_dtype dtype,
                        lz_shape shape);

#endif
