#include "runtime/caching/cuda.h"

#include "support/driver_call.h"

#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* The numbers of CUDA's driver API. */
enum {
    ATTRIBUTE_COMPUTE_MODE = 20,
    ATTRIBUTE_PCI_BUS = 33,
    ATTRIBUTE_MAJOR = 75,
    ATTRIBUTE_MINOR = 76,
    INPUT_PTX = 1,
    OPTION_TARGET = 9,
    TARGET_SM_90A = 0x10000 + 90,
    RESULT_OUT_OF_MEMORY = 2,
    DEVICE_PCI_BUS_NV = 0x4008 /* OpenCL's, which older headers lack */
};

/* Each returns 0 on success. A device is an int, and all else is a pointer. */
#define CUDA_FUNCTIONS(ROW)                                                                 \
    ROW(cuInit, unsigned)                                                                   \
    ROW(cuDeviceGet, int *, int)                                                            \
    ROW(cuDeviceGetAttribute, int *, int, int)                                              \
    ROW(cuDevicePrimaryCtxRetain, void **, int)                                             \
    ROW(cuDevicePrimaryCtxRelease, int)                                                     \
    ROW(cuCtxPushCurrent_v2, void *)                                                        \
    ROW(cuCtxPopCurrent_v2, void **)                                                        \
    ROW(cuLinkCreate_v2, unsigned, int *, void **, void **)                                 \
    ROW(cuLinkAddData_v2, void *, int, const void *, size_t, const char *, unsigned, int *, \
        void **)                                                                            \
    ROW(cuLinkComplete, void *, void **, size_t *)                                          \
    ROW(cuLinkDestroy, void *)

struct assembler {
    const device *target;
    pthread_mutex_t lock; /* of starting */
    bool has_looked, is_present;
    int ordinal;
    void *context;
#define MEMBER(name, ...) int (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) */
    CUDA_FUNCTIONS(MEMBER)
};

assembler *assembler_open(const device *target)
{
    assembler *a = platform_is_nvidias(target->platform_name) ? calloc(1, sizeof *a) : NULL;
    if (a) {
        a->target = target;
        pthread_mutex_init(&a->lock, NULL);
    }
    return a;
}

void assembler_close(assembler *a)
{
    if (!a)
        return;
    if (a->context)
        a->cuDevicePrimaryCtxRelease(a->ordinal);
    pthread_mutex_destroy(&a->lock);
    free(a);
}

/* ---- Starting ---- */

static bool function_find(void *library, const char *name, void *place)
{
    void *address = dlsym(library, name);
    memcpy(place, (const void *)&address, sizeof address);
    return address != NULL;
}

/* -1 if it is not known. */
static int attribute_of(const assembler *a, int ordinal, int attribute)
{
    int value = 0;
    return a->cuDeviceGetAttribute(&value, attribute, ordinal) == 0 ? value : -1;
}

static bool attribute_agrees(const assembler *a, int ordinal, int attribute, cl_device_info asked)
{
    cl_uint value = 0;
    return clGetDeviceInfo(a->target->id, asked, sizeof value, &value, NULL) == CL_SUCCESS &&
           attribute_of(a, ordinal, attribute) == (int)value;
}

/* Any of the same architecture gives the same code, but another may be someone else's to use. */
static void device_seek(void *argument)
{
    assembler *a = argument;
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
#define FIND(name, ...) &&function_find(library, #name, (void *)&a->name)
    if (!(library CUDA_FUNCTIONS(FIND)) || a->cuInit(0) != 0)
        return;
    for (int i = 0, ordinal = 0; a->cuDeviceGet(&ordinal, i) == 0; i++) {
        if (attribute_agrees(a, ordinal, ATTRIBUTE_MAJOR, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) &&
            attribute_agrees(a, ordinal, ATTRIBUTE_MINOR, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV) &&
            (!a->is_present ||
             attribute_agrees(a, ordinal, ATTRIBUTE_PCI_BUS, DEVICE_PCI_BUS_NV))) {
            a->is_present = true;
            a->ordinal = ordinal;
        }
    }
}

bool assembler_is_present(assembler *a)
{
    if (!a)
        return false;
    pthread_mutex_lock(&a->lock);
    if (!a->has_looked)
        driver_call(device_seek, a);
    a->has_looked = true;
    pthread_mutex_unlock(&a->lock);
    return a->is_present;
}

bool assembler_device_is_exclusive(assembler *a)
{
    return assembler_is_present(a) && attribute_of(a, a->ordinal, ATTRIBUTE_COMPUTE_MODE) > 0;
}

/* ---- Assembling ---- */

typedef struct assembly {
    assembler *by;
    const char *ptx;
    void *cubin;
    size_t size;
    bool refused;
} assembly;

/* No option touches arithmetic: the PTX itself says which products may be fused. */
static void assembly_link(assembly *job, bool for_hopper)
{
    const assembler *a = job->by;
    int option = OPTION_TARGET;
    void *value = (void *)(uintptr_t)TARGET_SM_90A; /* NOLINT(performance-no-int-to-ptr) */
    void *state = NULL, *image = NULL;
    if (a->cuLinkCreate_v2(for_hopper, &option, &value, &state) != 0)
        return;
    int result = a->cuLinkAddData_v2(state, INPUT_PTX, job->ptx, strlen(job->ptx) + 1, "kernel", 0,
                                     NULL, NULL);
    if (result == 0)
        result = a->cuLinkComplete(state, &image, &job->size);
    job->refused = result != 0 && result != RESULT_OUT_OF_MEMORY;
    job->cubin = result == 0 ? malloc(job->size) : NULL;
    if (job->cubin)
        memcpy(job->cubin, image, job->size);
    a->cuLinkDestroy(state);
}

static void assembly_run(void *argument)
{
    assembly *job = argument;
    assembler *a = job->by;
    pthread_mutex_lock(&a->lock);
    if (!a->context && a->cuDevicePrimaryCtxRetain(&a->context, a->ordinal) != 0)
        a->context = NULL;
    void *context = a->context;
    pthread_mutex_unlock(&a->lock);
    if (!context || a->cuCtxPushCurrent_v2(context) != 0)
        return;
    /* A context's own target may be the plain sm_90. */
    assembly_link(job, false);
    if (job->refused && strstr(job->ptx, "\n.target sm_90a"))
        assembly_link(job, true);
    a->cuCtxPopCurrent_v2(&context);
}

void *assembler_run(assembler *a, const char *ptx, size_t *size, bool *refused)
{
    assembly job = {.by = a, .ptx = ptx};
    if (assembler_is_present(a))
        driver_call(assembly_run, &job);
    *size = job.size;
    *refused = job.refused;
    return job.cubin;
}
