/* Finding an OpenCL device and learning its limits. */
#ifndef RUNTIME_DEVICE_H
#define RUNTIME_DEVICE_H

#include "jit/graph/call.h"

#include <CL/cl.h>

enum {
    DEVICE_TEXT = 320
};

typedef struct device {
    cl_platform_id platform;
    cl_device_id id;
    cl_device_type type;
    char name[DEVICE_TEXT];
    char platform_name[2 * DEVICE_TEXT]; /* with its version */
    char driver[2 * DEVICE_TEXT];        /* its version, and the device's */
    uint64_t memory_bytes, largest_buffer;
    bool shares_memory;    /* with the host */
    bool rounds_correctly; /* float division and square root, if asked to */
    bool long_atomics;
} device;

/* `choice` is as lz_options.device, but never "none". Returns NULL, or why there is no device. */
error *device_choose(const char *choice, device *found);

device_limits device_limits_of(const device *found, bool gpu_form);

/* What an OpenCL error code means to a caller, and its name in the specification. */
lz_status opencl_status(cl_int code);
const char *opencl_code_name(cl_int code);

#endif
