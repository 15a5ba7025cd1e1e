/* A library to preload in place of OpenCL's loader. It answers questions about three platforms:
 * one with an NVIDIA GPU, one with an AMD GPU and a device that is switched off, and one with
 * nothing. It runs no kernels. */
#include "reply.h"

enum {
    NVIDIA,
    AMD,
    NEITHER
};

struct _cl_platform_id { /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
    const char *name;
};
struct _cl_device_id { /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
    const char *name, *version, *extensions;
};

static struct _cl_platform_id platforms_offered[] = {{"NVIDIA CUDA"}, {"AMD APP"}, {"Bare"}};
static struct _cl_device_id devices_offered[] = {
    {"Green \"9000\" \xAE ", "OpenCL 3.0 CUDA",
     "cl_nv_device_attribute_query  cl_khr_device_uuid cl_khr_pci_bus_info "},
    {"gfx90a:sramecc+:xnack-", "OpenCL 1.2 ", "cl_amd_device_attribute_query"},
    {"Switched off", "OpenCL 1.2 ", ""}};

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    for (cl_uint i = 0; i <= NEITHER && i < num_entries; i++)
        platforms[i] = &platforms_offered[i];
    *num_platforms = NEITHER + 1;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                         size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    reply to = {param_value_size, param_value, param_value_size_ret};
    return REPLY_TEXT(param_name == CL_PLATFORM_VERSION      ? "OpenCL 1.2 "
                      : param_name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                                                             : platform->name);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    (void)device_type;
    ptrdiff_t vendor = platform - platforms_offered;
    if (vendor == NEITHER)
        return CL_DEVICE_NOT_FOUND;
    *num_devices = vendor == AMD ? 2 : 1;
    for (cl_uint i = 0; i < *num_devices && i < num_entries; i++)
        devices[i] = &devices_offered[vendor + i];
    return CL_SUCCESS;
}

/* Both GPUs answer all of these, so that a question which should not be asked shows. */
static cl_int vendor_reply(reply to, cl_device_info asked)
{
    switch (asked) {
    case CL_DEVICE_BOARD_NAME_AMD:
        return REPLY_TEXT("Red Board");
    case CL_DEVICE_PROFILING_TIMER_OFFSET_AMD:
        return REPLY(cl_ulong, 5000000000);
    case CL_DEVICE_GLOBAL_FREE_MEMORY_AMD:
        return REPLY(size_t, 2048, 1024);
    case CL_DEVICE_TOPOLOGY_AMD: {
        cl_device_topology_amd place = {.pcie = {CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD, {0}, -63, 2, 1}};
        return reply_with(to, &place, sizeof place);
    }
    case CL_DEVICE_PCI_BUS_INFO_KHR:
        return REPLY(cl_uint, 1, 0x3B, 0, 2);
    case CL_DEVICE_UUID_KHR:
        return REPLY(cl_uchar, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 255);
    case CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV:
        return REPLY(cl_bool, CL_FALSE);
    default: /* with its own low byte, plus one */
        return asked >> 8 == 0x40 ? REPLY(cl_uint, (asked & 0xFF) + 1) : CL_INVALID_VALUE;
    }
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    reply to = {param_value_size, param_value, param_value_size_ret};
    ptrdiff_t vendor = device - devices_offered;
    switch (param_name) {
    case CL_DEVICE_NAME:
        return REPLY_TEXT(device->name);
    case CL_DEVICE_VERSION:
        return REPLY_TEXT(device->version);
    case CL_DEVICE_EXTENSIONS:
        return REPLY_TEXT(device->extensions);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
        return REPLY(cl_bool, vendor != NEITHER);
    case CL_DEVICE_TYPE:
        return REPLY(cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        return REPLY(cl_uint, vendor == AMD ? 220 : 132);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return REPLY(cl_ulong, (cl_ulong)80 << 30);
    case CL_DEVICE_HALF_FP_CONFIG:
        return REPLY(cl_ulong, CL_FP_DENORM | CL_FP_FMA | (cl_ulong)1 << 40);
    case CL_DEVICE_NUMERIC_VERSION:
        return REPLY(cl_version, CL_MAKE_VERSION(3, 0, 14));
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
        return REPLY(cl_name_version, {CL_MAKE_VERSION(1, 2, 0), "OpenCL C"});
    default:
        return vendor_reply(to, param_name);
    }
}
