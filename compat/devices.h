/* The devices by ArrayFire's numbers, each with a context that opens at its first use. */
#ifndef COMPAT_DEVICES_H
#define COMPAT_DEVICES_H

#include <af/defines.h>
#include <lazuli/context.h>

enum {
    DEVICE_ACTIVE = -1
};

/* Whether this is libafcpu, which has only CPU devices. Each library defines it in backends/. */
extern const bool backend_is_cpu;

/* The context of a device, or NULL with an error. DEVICE_ACTIVE becomes this thread's device. */
af_err device_open(const char *name, int *device, lz_context **context);

#endif
