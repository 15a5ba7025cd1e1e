/* A library to preload in place of OpenCL's loader. It offers one device, with the figures of the
 * datasheet that DATASHEET names, so that any machine can plan kernels for it. It runs nothing. */
#include "reply.h"

#include <stdlib.h>

typedef struct datasheet {
    const char *name, *platform;
    cl_device_type type;
    cl_uint units, floats_in_vector;
    size_t argument_bytes;
    cl_ulong local_bytes, cache_bytes;
} datasheet;

static const datasheet datasheets[] = {
    {"avx512", "Some CPU", CL_DEVICE_TYPE_CPU, 2, 16, 1024, 1 << 20, 32 << 20},
    {"avx2", "Some CPU", CL_DEVICE_TYPE_CPU, 16, 8, 1024, 1 << 19, 32 << 20},
    {"gpu", "Some GPU", CL_DEVICE_TYPE_GPU, 60, 1, 1024, 64 << 10, 4 << 20},
    {"h100", "NVIDIA CUDA", CL_DEVICE_TYPE_GPU, 132, 1, 32764, 48 << 10, 4 << 20},
};

static const datasheet *datasheet_chosen(void)
{
    const char *name = getenv("DATASHEET");
    for (size_t i = 0; name && i < sizeof datasheets / sizeof *datasheets; i++)
        if (strcmp(datasheets[i].name, name) == 0)
            return &datasheets[i];
    abort();
}

/* Every object that it hands out. */
static int object;

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    if (num_entries > 0)
        platforms[0] = (cl_platform_id)&object;
    *num_platforms = 1;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                         size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    (void)platform;
    reply to = {param_value_size, param_value, param_value_size_ret};
    return REPLY_TEXT(param_name == CL_PLATFORM_NAME ? datasheet_chosen()->platform
                                                     : "OpenCL 1.2 ");
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    (void)platform, (void)device_type;
    if (num_entries > 0)
        devices[0] = (cl_device_id)&object;
    *num_devices = 1;
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    (void)device;
    const datasheet *sheet = datasheet_chosen();
    reply to = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_DEVICE_NAME:
        return REPLY_TEXT(sheet->name);
    case CL_DEVICE_VERSION:
    case CL_DRIVER_VERSION:
        return REPLY_TEXT("OpenCL 1.2 ");
    case CL_DEVICE_EXTENSIONS:
        return REPLY_TEXT("cl_khr_fp64 cl_khr_int64_base_atomics");
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
        return REPLY(cl_bool, CL_TRUE);
    case CL_DEVICE_TYPE:
        return REPLY(cl_device_type, sheet->type);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return REPLY(cl_uint, sheet->units);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
        return REPLY(cl_uint, sheet->floats_in_vector);
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV:
        return REPLY(cl_uint, 9);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return REPLY(size_t, 1024);
    case CL_DEVICE_MAX_PARAMETER_SIZE:
        return REPLY(size_t, sheet->argument_bytes);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return REPLY(cl_ulong, sheet->local_bytes);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
        return REPLY(cl_ulong, sheet->cache_bytes);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return REPLY(cl_ulong, (cl_ulong)80 << 30);
    case CL_DEVICE_SINGLE_FP_CONFIG:
    case CL_DEVICE_DOUBLE_FP_CONFIG:
        return REPLY(cl_device_fp_config, CL_FP_FMA | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices,
                           void(CL_CALLBACK *pfn_notify)(const char *, const void *, size_t,
                                                         void *),
                           void *user_data, cl_int *errcode_ret)
{
    (void)properties, (void)num_devices, (void)devices, (void)pfn_notify, (void)user_data;
    *errcode_ret = CL_SUCCESS;
    return (cl_context)&object;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret)
{
    (void)context, (void)device, (void)properties;
    *errcode_ret = CL_SUCCESS;
    return (cl_command_queue)&object;
}

#define DOES_NOTHING(function, type, parameter) \
    cl_int function(type parameter)             \
    {                                           \
        (void)(parameter);                      \
        return CL_SUCCESS;                      \
    }
DOES_NOTHING(clFinish, cl_command_queue, command_queue)
DOES_NOTHING(clReleaseCommandQueue, cl_command_queue, command_queue)
DOES_NOTHING(clReleaseContext, cl_context, context)
