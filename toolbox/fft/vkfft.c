/* VkFFT, which is one header. Version 1.2 saves binaries as C strings, which cuts PoCL's short. It
 * also builds kernels for axes that it is told to omit, prints a failed build, and sets the locale
 * of the whole process. So the calls through which it does those things are replaced: each program
 * is made at its first launch, and goes into our cache by itself. */
#include "toolbox/fft/plan.h"

#ifndef HAVE_VKFFT

vkfft *vkfft_create(fft_plan *plan, fft_problem problem)
{
    (void)plan;
    (void)problem;
    return NULL;
}

bool vkfft_run(fft_plan *plan, cl_mem input, cl_mem output)
{
    (void)input;
    (void)output;
    return plan_fail(plan, LZ_ERROR_UNSUPPORTED, "the toolbox was built without VkFFT");
}

void vkfft_destroy(vkfft *library)
{
    (void)library;
}

#else

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The plan for which this thread is in VkFFT, and whether its launches would be of no use. */
static _Thread_local fft_plan *served;
static _Thread_local bool idle;

/* What VkFFT holds as both a program and its kernel. */
typedef struct deferred {
    int references;
    const char *name;
    cl_kernel kernel;
    char source[];
} deferred;

static void *deferred_create(const char *source, cl_int *code)
{
    size_t size = strlen(source) + 1;
    deferred *self = calloc(1, sizeof *self + size);
    *code = self ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    if (self) {
        self->references = 1;
        memcpy(self->source, source, size);
    }
    return self;
}

static void *deferred_name(void *program, const char *name, cl_int *code)
{
    deferred *self = program;
    self->references++;
    self->name = name;
    *code = CL_SUCCESS;
    return self;
}

static cl_int deferred_release(void *handle)
{
    deferred *self = handle;
    if (--self->references > 0)
        return CL_SUCCESS;
    if (self->kernel)
        clReleaseKernel(self->kernel);
    free(self);
    return CL_SUCCESS;
}

static cl_int deferred_set(void *kernel, cl_uint index, size_t size, const void *value)
{
    /* PoCL 3.1 aborts if the binary of a running kernel with this attribute is fetched. */
    const char *preamble = served->on_cpu ? "#define reqd_work_group_size(x, y, z)\n" : "";
    deferred *self = kernel;
    if (idle)
        return CL_SUCCESS;
    if (!self->kernel)
        self->kernel = plan_kernel(served, preamble, self->source, self->name);
    return self->kernel ? clSetKernelArg(self->kernel, index, size, value) : CL_INVALID_KERNEL;
}

static cl_mem buffer_supply(cl_mem_flags flags, size_t bytes, void *contents, cl_int *code)
{
    cl_mem memory = plan_buffer(served, flags, bytes, contents);
    *code = memory ? CL_SUCCESS : CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return memory;
}

/* A CPU states megabytes of local memory and groups of thousands. Kernels that use them all take
 * minutes to build, and keep more on a thread's stack than it holds. */
static cl_int device_describe(cl_device_id device, cl_device_info name, size_t size, void *value,
                              size_t *used)
{
    enum {
        CPU_LOCAL_BYTES = 32768,
        CPU_GROUP = 1024
    };
    cl_int code = clGetDeviceInfo(device, name, size, value, used);
    if (code != CL_SUCCESS || !served->on_cpu)
        return code;
    if (name == CL_DEVICE_LOCAL_MEM_SIZE && *(cl_ulong *)value > CPU_LOCAL_BYTES)
        *(cl_ulong *)value = CPU_LOCAL_BYTES;
    if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE && *(size_t *)value > CPU_GROUP)
        *(size_t *)value = CPU_GROUP;
    return code;
}

/* PoCL 7.1 miscompiles some of VkFFT's kernels where it turns barriers into loops, and gives
 * wrong values without a sign. Of its versions only 3 is known to be sound. */
static bool driver_is_suitable(const fft_plan *plan)
{
    char maker[256] = "", version[256] = "";
    cl_device_id device = plan->job->device;
    if (!plan->on_cpu)
        return true;
    if (clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof maker - 1, maker, NULL) != CL_SUCCESS ||
        clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version - 1, version, NULL) != CL_SUCCESS)
        return false;
    return !strstr(maker, "PoCL") || strtol(version, NULL, 10) < 4;
}

#define clCreateProgramWithSource(context, count, texts, sizes, code) \
    deferred_create(*(texts), code)
#define clBuildProgram(...) CL_SUCCESS
#define clCreateKernel deferred_name
#define clReleaseProgram deferred_release
#define clReleaseKernel deferred_release
#define clSetKernelArg deferred_set
#define clEnqueueNDRangeKernel(queue, handle, ...) \
    (idle ? CL_SUCCESS : clEnqueueNDRangeKernel(queue, ((deferred *)(handle))->kernel, __VA_ARGS__))
#define clCreateBuffer(context, ...) buffer_supply(__VA_ARGS__)
#define clGetDeviceInfo device_describe
#define setlocale(...) NULL
#define VKFFT_BACKEND 3
#include <vkFFT.h>

struct vkfft {
    VkFFTApplication application;
    fft_problem problem;
    /* VkFFT keeps pointers to these. */
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_mem spectrum, signal;
    uint64_t spectrum_bytes, signal_bytes;
};

static bool length_has_small_factors(uint64_t length)
{
    for (uint64_t factor = 2; factor <= 13; factor++)
        while (length % factor == 0)
            length /= factor;
    return length == 1;
}

/* Real transforms are left to it only where one kernel does them: longer ones must be even, and
 * their inverse overwrites its input. */
static bool real_is_suitable(fft_plan *plan, fft_problem p)
{
    enum {
        SURE_LOCAL_BYTES = 32768
    };
    return p.inner == 1 && length_has_small_factors(p.length) &&
           (p.length * plan_complex_bytes(plan) <= SURE_LOCAL_BYTES ||
            (!p.inverse && p.length % 2 == 0));
}

/* Its `buffer` is what a complex transform writes, and the spectrum of a real one. */
static VkFFTConfiguration configuration_of(const fft_plan *plan, vkfft *self)
{
    fft_problem p = self->problem;
    uint64_t lines = p.outer * p.inner, element = plan_complex_bytes(plan);
    self->spectrum_bytes = lines * (p.real ? p.length / 2 + 1 : p.length) * element;
    self->signal_bytes = lines * p.length * (p.real ? element / 2 : element);
    bool strided = p.inner > 1;
    return (VkFFTConfiguration){
        .FFTdim = strided ? 2 : 1,
        .size = {strided ? p.inner : p.length, strided ? p.length : 1, 1},
        .omitDimension = {strided},
        .numberBatches = p.outer,
        .device = &self->device,
        .context = &self->context,
        .buffer = &self->spectrum,
        .bufferSize = &self->spectrum_bytes,
        .isInputFormatted = 1,
        .inputBuffer = &self->signal,
        .inputBufferSize = &self->signal_bytes,
        .inputBufferStride = {strided ? p.inner : p.length},
        .performR2C = p.real,
        .inverseReturnToInputBuffer = p.real && p.inverse,
        /* Merged, a row's NaN or rounding error would reach its neighbour. */
        .disableMergeSequencesR2C = 1,
        .doublePrecision = p.doubles,
        /* Otherwise it calls native_sin, of whose accuracy nothing is promised. */
        .useLUT = 1,
        .normalize = p.divides,
        .makeForwardPlanOnly = !p.inverse,
        .makeInversePlanOnly = p.inverse};
}

vkfft *vkfft_create(fft_plan *plan, fft_problem problem)
{
    if (!driver_is_suitable(plan) || (problem.real && !real_is_suitable(plan, problem)))
        return NULL;
    vkfft *self = calloc(1, sizeof *self);
    locale_t plain = self ? newlocale(LC_ALL_MASK, "C", (locale_t)0) : (locale_t)0;
    if (!plain) {
        free(self);
        return NULL;
    }
    self->problem = problem;
    self->device = plan->job->device;
    self->context = plan->job->opencl_context;
    self->queue = plan->job->queue;
    locale_t usual = uselocale(plain);
    served = plan;
    /* All that it launches now makes tables for lengths with large factors. */
    idle = length_has_small_factors(problem.length);
    VkFFTResult result = initializeVkFFT(&self->application, configuration_of(plan, self));
    idle = false;
    uselocale(usual);
    freelocale(plain);
    if (result == VKFFT_SUCCESS)
        return self;
    free(self); /* it has released the rest */
    return NULL;
}

bool vkfft_run(fft_plan *plan, cl_mem input, cl_mem output)
{
    vkfft *self = plan->library;
    bool backwards = self->problem.real && self->problem.inverse;
    self->signal = backwards ? output : input;
    self->spectrum = backwards ? input : output;
    VkFFTLaunchParams launch = {.commandQueue = &self->queue};
    if (plan->status != LZ_OK)
        return false;
    served = plan;
    return VkFFTAppend(&self->application, self->problem.inverse ? 1 : -1, &launch) ==
               VKFFT_SUCCESS ||
           plan_fail(plan, LZ_ERROR_DEVICE, "the driver refused one of VkFFT's launches");
}

void vkfft_destroy(vkfft *library)
{
    if (library)
        deleteVkFFT(&library->application);
    free(library);
}

#endif
