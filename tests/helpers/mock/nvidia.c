/* Dresses the real driver as NVIDIA's, and stands in for libcuda, whose name it bears. Load it with
 * LD_PRELOAD. Its PTX and its cubins are a kernel's source after a mark.
 *
 * It appends what it does to the file that NVIDIA_LOG names. NVIDIA_TROUBLE may be `no-cuda`,
 * `exclusive`, `bad-ptx` or `bad-cubin`. */
#define _GNU_SOURCE

#include "reply.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define REAL(name) (__extension__(__typeof__(&name)) dlsym(RTLD_NEXT, #name))
#define PTX_MARK "/*PTX*/"
#define CUBIN_MARK "/*ELF*/"

enum {
    MARK_SIZE = sizeof PTX_MARK - 1,
    MAJOR = 6, /* before the inline PTX */
    BUS = 0x3B
};

static bool trouble_is(const char *name)
{
    const char *trouble = getenv("NVIDIA_TROUBLE");
    return trouble && strcmp(trouble, name) == 0;
}

static void deed_note(const char *deed)
{
    FILE *log = fopen(getenv("NVIDIA_LOG"), "a");
    fprintf(log, "%s\n", deed);
    fclose(log);
}

/* ---- OpenCL ---- */

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name,
                         size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    reply to = {param_value_size, param_value, param_value_size_ret};
    return param_name == CL_PLATFORM_NAME
               ? REPLY_TEXT("NVIDIA CUDA")
               : REAL(clGetPlatformInfo)(platform, param_name, to.room, to.value, to.size);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    reply to = {param_value_size, param_value, param_value_size_ret};
    if (param_name >> 8 != 0x40)
        return REAL(clGetDeviceInfo)(device, param_name, to.room, to.value, to.size);
    return REPLY(cl_uint, param_name == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV ? MAJOR
                          : param_name == 0x4008                              ? BUS
                                                                              : 0);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
    reply to = {param_value_size, param_value, param_value_size_ret};
    size_t size = 0;
    REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    if (param_name == CL_PROGRAM_BINARY_SIZES)
        return REPLY(size_t, MARK_SIZE + size);
    if (param_name != CL_PROGRAM_BINARIES)
        return REAL(clGetProgramInfo)(program, param_name, to.room, to.value, to.size);
    char *ptx = *(char **)param_value;
    memcpy(ptx, PTX_MARK, sizeof PTX_MARK);
    return REAL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, size, ptx + MARK_SIZE, NULL);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices,
                                     const cl_device_id *device_list, const size_t *lengths,
                                     const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *errcode_ret)
{
    (void)num_devices, (void)device_list, (void)lengths, (void)binary_status;
    const char *source = (const char *)binaries[0];
    bool is_cubin = strncmp(source, CUBIN_MARK, MARK_SIZE) == 0;
    if (is_cubin ? trouble_is("bad-cubin") : strncmp(source, PTX_MARK, MARK_SIZE) != 0) {
        deed_note("refuse");
        *errcode_ret = CL_INVALID_BINARY;
        return NULL;
    }
    deed_note(is_cubin ? "load-cubin" : "load-ptx");
    source += MARK_SIZE;
    return clCreateProgramWithSource(context, 1, &source, NULL, errcode_ret);
}

/* ---- CUDA, with three devices of which the second is OpenCL's ---- */

static _Thread_local void *current;

int cuInit(unsigned flags)
{
    return flags != 0 || trouble_is("no-cuda");
}

int cuDeviceGet(int *device, int ordinal)
{
    *device = ordinal;
    return ordinal > 2;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    *value = attribute == 75   ? MAJOR
             : attribute == 33 ? BUS - 1 + device
                               : 3 * (attribute == 20 && trouble_is("exclusive"));
    return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device)
{
    static char primary;
    *context = &primary;
    return device != 1;
}

int cuDevicePrimaryCtxRelease(int device)
{
    return device != 1;
}

int cuCtxPushCurrent_v2(void *context)
{
    current = context;
    return 0;
}

int cuCtxPopCurrent_v2(void **context)
{
    *context = current;
    current = NULL;
    return 0;
}

int cuLinkCreate_v2(unsigned count, const int *options, void **values, void **state)
{
    (void)options, (void)values;
    *state = current && count == 0 ? calloc(1, sizeof(char *)) : NULL;
    return !*state;
}

int cuLinkAddData_v2(void *state, int kind, const void *data, size_t size, const char *name,
                     unsigned count, const int *options, void **values)
{
    (void)name, (void)count, (void)options, (void)values;
    deed_note("assemble");
    if (kind != 1 || trouble_is("bad-ptx") || memcmp(data, PTX_MARK, MARK_SIZE) != 0)
        return 218;
    *(char **)state = memcpy(strndup(data, size), CUBIN_MARK, MARK_SIZE);
    return 0;
}

int cuLinkComplete(void *state, void **cubin, size_t *size)
{
    *cubin = *(char **)state;
    *size = strlen(*cubin) + 1;
    return 0;
}

int cuLinkDestroy(void *state)
{
    free(*(char **)state);
    free(state);
    return 0;
}
