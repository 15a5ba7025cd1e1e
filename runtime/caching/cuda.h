/* NVIDIA's assembler, which is part of its driver: libcuda, opened when it is first needed. Any
 * thread may use it. */
#ifndef RUNTIME_CACHING_CUDA_H
#define RUNTIME_CACHING_CUDA_H

#include "runtime/devices/device.h"

typedef struct assembler assembler;

/* Starts nothing yet. NULL if the device is not NVIDIA's, or memory runs out; the rest accept that.
 */
assembler *assembler_open(const device *target);
void assembler_close(assembler *a);

/* Whether libcuda is there, and knows the device. */
bool assembler_is_present(assembler *a);

/* Whether the device takes one process at a time. */
bool assembler_device_is_exclusive(assembler *a);

/* The cubin for a text of PTX, to be freed; or NULL, and *refused says whether that is for good. */
void *assembler_run(assembler *a, const char *ptx, size_t *size, bool *refused);

#endif
