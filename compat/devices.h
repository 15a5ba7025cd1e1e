/* The devices by ArrayFire's numbers, each with a context that opens at its first use. Device 0 is
 * Lazuli's default one, the machine's others follow, and then the contexts that the client adds. */
#ifndef COMPAT_DEVICES_H
#define COMPAT_DEVICES_H

#include "compat/frame.h"

#include <lazuli/opencl.h>

enum {
    DEVICE_ACTIVE = -1
};

/* Whether this is libafcpu, which has only CPU devices. Each library defines it in backends/. */
extern const bool backend_is_cpu;

/* The context of a device, or NULL with an error. DEVICE_ACTIVE becomes this thread's device. */
af_err device_open(const char *name, int *device, lz_context **context);

/* What is known of a device without opening it, or NULL with an error. It lasts for good. */
af_err device_describe(const char *name, int device, const lz_device_info **info);

int device_active(void);

/* One more than the highest number in use. */
int device_count(void);

/* Notes that the client has been given memory or OpenCL objects of the frame's device. */
void device_expose(const frame *f);

/* Starts what ArrayFire would have computed by now, of the arrays that the client still has. */
bool device_start_due(frame *f);

#endif
