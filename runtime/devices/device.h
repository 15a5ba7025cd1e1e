/* Finding an OpenCL device and learning its limits. */
#ifndef RUNTIME_DEVICES_DEVICE_H
#define RUNTIME_DEVICES_DEVICE_H

#include "jit/graph/call.h"

#include <CL/cl.h>

enum {
    DEVICE_TEXT = 320,
    MAX_PLATFORMS = 32
};

typedef struct device {
    cl_platform_id platform;
    cl_device_id id;
    cl_device_type type;
    char name[DEVICE_TEXT];
    char platform_name[2 * DEVICE_TEXT]; /* with its version */
    char driver[2 * DEVICE_TEXT];        /* its version, the device's, and its settings */
    uint64_t memory_bytes, largest_buffer;
    int index; /* in the list of devices; of the whole, if this is a part */
    int compute_units;
    bool divisible;
    bool is_pocl;
    bool owned;            /* a part that device_choose made */
    bool shares_memory;    /* with the host */
    bool rounds_correctly; /* float division and square root, if asked to */
    const char *lack;      /* something without which Lazuli cannot use it; or NULL */
    uint32_t megahertz;
    device_limits limits; /* as queried; device_limits_of completes them */
    cl_int trouble;       /* why a question about it got no answer; CL_SUCCESS if all did */
} device;

/* Every device that can compile and run kernels, in the loader's order. Free it as a LIST. */
typedef struct device_list {
    device *items;
    size_t count, capacity;
    cl_platform_id platforms[MAX_PLATFORMS];
    size_t platform_count;
    bool has_pocl, is_whole;
    cl_int trouble; /* why devices may be missing: one broken driver does not hide the others */
} device_list;

/* Fills a zeroed list. False when memory runs out. */
bool devices_list(device_list *devices);

/* `choice` is as lz_options.device, but never "none". These return NULL, or why there is no device.
 * The first finds the whole device and how many of its units are wanted, and the second also sets
 * those apart, until device_release. */
error *device_find(const char *choice, device *found, int *units);
error *device_choose(const char *choice, device *found);
void device_release(device *found);

/* Describes a device that the caller chose, and takes no reference to it. */
error *device_adopt(cl_device_id id, device *found);

/* The driver's answer about the device, or if that is NULL, the platform; followed by a zero byte,
 * and to be freed. NULL when memory runs out, here or in the driver. */
#define QUERY_REFUSED SIZE_MAX /* as the size */
void *opencl_query(cl_platform_id platform, cl_device_id id, cl_uint property, size_t *size);

bool platform_is_nvidias(const char *platform_name);

device_limits device_limits_of(const device *found, bool gpu_form);

/* What an OpenCL error code means to a caller, and its name in the specification. */
lz_status opencl_status(cl_int code);
const char *opencl_code_name(cl_int code);

/* Whether the code is one of the two that any call may give, however right its arguments. */
bool opencl_is_exhausted(cl_int code);

/* For a question about one of the caller's objects that the driver did not answer. */
error *opencl_open_error(cl_int code, const char *object);

#endif
