/* The machine's OpenCL platforms and devices, without opening any.
 *
 *     lz_device_list *list = lz_list_devices();
 *     for (size_t i = 0; list && i < list->device_count; i++)
 *         printf("%zu: %s\n", i, list->devices[i]->name);
 *     lz_device_list_free(list);
 *
 * The library allocates every struct here, and later versions may add fields at their ends. */
#ifndef LAZULI_DEVICES_H
#define LAZULI_DEVICES_H

#include "types.h"

LZ_BEGIN_DECLARATIONS_

typedef enum lz_property_kind {
    LZ_PROPERTY_BOOL = 0,   /* "true" or "false" */
    LZ_PROPERTY_NUMBER = 1, /* in decimal */
    LZ_PROPERTY_TEXT = 2,   /* the driver's words, or the name of a constant */
    LZ_PROPERTY_NAMES = 3,  /* none or more, between single spaces: flags, extensions */
    LZ_PROPERTY_NUMBERS = 4 /* likewise, in decimal */
} lz_property_kind;

/* One answer of clGetPlatformInfo or clGetDeviceInfo, decoded. */
typedef struct lz_property {
    const char *name; /* as in OpenCL's headers, such as "CL_DEVICE_LOCAL_MEM_SIZE" */
    const char *text; /* the value, whatever its kind */
    const char *unit; /* "bytes", "KiB", "bits", "MHz", "ns" or "" */
    uint64_t number;  /* the value of a bool or a number, or the bits behind a set of flags */
    lz_property_kind kind;
} lz_property;

/* The properties that a driver answered, a vendor's own included. */
typedef struct lz_properties {
    size_t count;
    const lz_property *const *items;
} lz_properties;

/* The property with that name, or NULL. */
LZ_API const lz_property *lz_property_named(lz_properties properties, const char *name);

typedef struct lz_platform_info {
    const char *name, *vendor, *version;
    lz_properties properties;
} lz_platform_info;

typedef enum lz_device_kind {
    LZ_DEVICE_CPU = 0,
    LZ_DEVICE_GPU = 1,
    LZ_DEVICE_ACCELERATOR = 2,
    LZ_DEVICE_OTHER = 3
} lz_device_kind;

typedef struct lz_device_info {
    const lz_platform_info *platform;
    const char *name, *vendor;
    const char *version; /* "OpenCL 3.0 ..." */
    const char *driver_version;
    lz_properties properties;
    uint64_t memory_bytes, largest_buffer_bytes;
    lz_device_kind kind;
    int compute_units;
    bool doubles;       /* it computes in float64 and complex128 */
    bool shares_memory; /* with the host */
    bool divisible;     /* a context can be opened on some of its compute units */
} lz_device_info;

typedef struct lz_device_list {
    size_t platform_count; /* those without a device too */
    const lz_platform_info *const *platforms;
    /* Those that are available and have a compiler. An index here is one for lz_options.device. */
    size_t device_count;
    const lz_device_info *const *devices;
} lz_device_list;

/* A machine without OpenCL gives an empty list. Returns NULL on failure: see lz_last_error. */
LZ_API lz_device_list *lz_list_devices(void);

/* NULL is ignored. */
LZ_API void lz_device_list_free(lz_device_list *list);

/* The index of the device that lz_open takes for this value of lz_options.device. So NULL gives
 * the default, which LAZULI_DEVICE can change. Returns -1 if there is none: see lz_last_error. */
LZ_API int lz_find_device(const char *wanted);

/* The index of a context's device, or of the device that it is part of; -1 if it has none. */
LZ_API int lz_device_index(lz_context *context);

/* The compute units that a context uses: all of its device's, or as many as were asked for with
 * "DEVICE:UNITS". 0 if it has no device. */
LZ_API int lz_device_units(lz_context *context);

/* ---- OpenCL's constants by name ----
 *
 * The names are those of the headers that the library was built with, vendors' extensions
 * included. A value that they do not define gives NULL. */

/* -5 is "CL_OUT_OF_RESOURCES". */
LZ_API const char *lz_opencl_error_name(int32_t code);

/* 0x11F0 is "CL_COMMAND_NDRANGE_KERNEL". */
LZ_API const char *lz_opencl_command_name(uint32_t command_type);

/* -2 is "CL_BUILD_ERROR". */
LZ_API const char *lz_opencl_build_status_name(int32_t build_status);

LZ_END_DECLARATIONS_

#endif
