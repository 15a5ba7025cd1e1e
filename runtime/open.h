/* Opening a context, on the objects of a program that uses OpenCL itself. */
#ifndef RUNTIME_OPEN_H
#define RUNTIME_OPEN_H

#include "runtime/context/context.h"

typedef struct opencl_objects {
    cl_context context;
    cl_device_id device;
    cl_command_queue queue;
} opencl_objects;

/* As lz_open. Whichever objects are given are used, and each needs a device. */
lz_context *context_open(const lz_options *options, opencl_objects given);

#endif
