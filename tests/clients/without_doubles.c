/* Preloaded into a process, this makes every OpenCL device deny that it has double precision. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <string.h>

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    cl_int (*real)(cl_device_id, cl_device_info, size_t, void *, size_t *) = NULL;
    void *symbol = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clGetDeviceInfo");
    memcpy(&real, &symbol, sizeof symbol);
    cl_int code = real(device, param_name, param_value_size, param_value, param_value_size_ret);
    if (param_name == CL_DEVICE_DOUBLE_FP_CONFIG && param_value)
        memset(param_value, 0, param_value_size);
    return code;
}
