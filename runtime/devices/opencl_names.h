/* OpenCL's constants by name. cmake/opencl_names.cmake writes the tables from OpenCL's headers. */
#ifndef RUNTIME_DEVICES_OPENCL_NAMES_H
#define RUNTIME_DEVICES_OPENCL_NAMES_H

#include <stdint.h>

/* A table ends with a NULL name. */
typedef struct opencl_name {
    int64_t value;
    const char *name;
} opencl_name;

extern const opencl_name names_error[], names_command_type[], names_build_status[],
    names_device_type[], names_device_fp_config[], names_device_mem_cache_type[],
    names_device_local_mem_type[], names_device_exec_capabilities[],
    names_command_queue_properties[], names_device_partition_property[],
    names_device_affinity_domain[], names_device_svm_capabilities[],
    names_device_atomic_capabilities[], names_device_device_enqueue_capabilities[];

/* The first name of the value, or NULL. */
const char *opencl_name_of(const opencl_name *names, int64_t value);

#endif
