#define _DEFAULT_SOURCE /* NOLINT: the C library's own name for madvise */
#include "ceiling.h"

#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ARRAYS = 4,
    HUGE_PAGE = 2 << 20,
    STAGGER = 9 * 1024 + 256,
    MOST = 16
};

/* Each work-item takes RUN vectors: one on a GPU, and a long contiguous run on a CPU. */
static const char source[] =
    "#define EACH for (size_t i = get_global_id(0) * RUN, end = i + RUN; i < end; i++)\n"
    "#define ARRAYS global V *out, global const V *a, global const V *b, global const V *c\n"
    "#if defined(__clang__) && RUN > 1\n"
    "#define AHEAD(x) __builtin_prefetch((const void *)(size_t)(x + i + 32), 0, 2)\n"
    "#define STREAM(value) __builtin_nontemporal_store(value, out + i)\n"
    "#else\n"
    "#define AHEAD(x)\n"
    "#define STREAM(value) out[i] = value\n"
    "#endif\n"
    "kernel void copy(ARRAYS) { EACH out[i] = a[i]; }\n"
    "kernel void copy_streaming(ARRAYS) { EACH { AHEAD(a); STREAM(a[i]); } }\n"
    "kernel void triad(ARRAYS) { EACH out[i] = a[i] * b[i] + c[i]; }\n"
    "kernel void triad_streaming(ARRAYS) { \n"
    "    EACH { AHEAD(a); AHEAD(b); AHEAD(c); STREAM(a[i] * b[i] + c[i]); }\n}\n"
    "kernel void bare(ARRAYS) { out[get_global_id(0)] = a[get_global_id(0)]; }\n";

typedef struct rig {
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
    cl_mem arrays[ARRAYS];
    void *pages[ARRAYS]; /* on a CPU */
    size_t bytes, global, local;
} rig;

static void require_opencl(cl_int code)
{
    require(code == CL_SUCCESS, "an OpenCL call failed while measuring the device's ceilings");
}

static cl_device_id device_named(const char *wanted)
{
    cl_platform_id platforms[MOST];
    cl_uint platform_count = 0;
    require_opencl(clGetPlatformIDs(MOST, platforms, &platform_count));
    for (cl_uint p = 0; p < platform_count && p < MOST; p++) {
        cl_device_id devices[MOST];
        cl_uint count = 0;
        clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST, devices, &count);
        for (cl_uint i = 0; i < count && i < MOST; i++) {
            char name[512] = "";
            clGetDeviceInfo(devices[i], CL_DEVICE_NAME, sizeof name - 1, name, NULL);
            if (strcmp(name, wanted) == 0)
                return devices[i];
        }
    }
    require(false, "no OpenCL device has the context's name");
    return NULL;
}

static void driver_print(cl_device_id device)
{
    char version[512] = "";
    clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version - 1, version, NULL);
    (void)fprintf(stderr, "driver: %s\n", version);
}

static void rig_launch(void *state)
{
    rig *r = state;
    require_opencl(
        clEnqueueNDRangeKernel(r->queue, r->kernel, 1, NULL, &r->global, &r->local, 0, NULL, NULL));
}

static void rig_copy(void *state)
{
    rig *r = state;
    require_opencl(
        clEnqueueCopyBuffer(r->queue, r->arrays[1], r->arrays[0], 0, 0, r->bytes, 0, NULL, NULL));
}

static void rig_wait(void *state)
{
    require_opencl(clFinish(((rig *)state)->queue));
}

static double kernel_time(rig *r, const char *name, int calls)
{
    cl_int code = CL_SUCCESS;
    r->kernel = clCreateKernel(r->program, name, &code);
    require_opencl(code);
    for (cl_uint i = 0; i < ARRAYS; i++)
        require_opencl(clSetKernelArg(r->kernel, i, sizeof(cl_mem), &r->arrays[i]));
    double seconds = time_calls((timed){rig_launch, rig_wait, r}, calls).median;
    clReleaseKernel(r->kernel);
    return seconds;
}

/* Huge pages and staggered starts, as Lazuli's own buffers have on a CPU. */
static char *pages_create(rig *r, int array)
{
    size_t start = (size_t)array * STAGGER;
    require(posix_memalign(&r->pages[array], HUGE_PAGE, start + r->bytes) == 0, "out of memory");
    (void)madvise(r->pages[array], start + r->bytes, MADV_HUGEPAGE);
    return (char *)r->pages[array] + start;
}

static void rig_open(rig *r, cl_context opencl, cl_device_id device, const char *options,
                     const float *noise)
{
    cl_int code = CL_SUCCESS;
    r->queue = clCreateCommandQueue(opencl, device, 0, &code);
    require_opencl(code);
    r->program = clCreateProgramWithSource(opencl, 1, (const char *[]){source}, NULL, &code);
    require_opencl(clBuildProgram(r->program, 1, &device, options, NULL, NULL));
    for (int i = 0; i < ARRAYS; i++) {
        char *own = r->local == 1 ? pages_create(r, i) : NULL;
        r->arrays[i] = clCreateBuffer(opencl, own ? CL_MEM_USE_HOST_PTR : 0, r->bytes, own, &code);
        require_opencl(clEnqueueWriteBuffer(r->queue, r->arrays[i], CL_TRUE, 0, r->bytes, noise, 0,
                                            NULL, NULL));
    }
}

ceilings ceilings_measure(lz_context *cx, const float *noise, size_t count)
{
    bool gpu = lz_device_is_gpu(cx);
    cl_device_id device = device_named(lz_device_name(cx));
    driver_print(device);
    cl_int code = CL_SUCCESS;
    cl_context opencl = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    require_opencl(code);
    size_t per_item = gpu ? 4 : 16 * 8192;
    rig r = {.bytes = count * sizeof(float), .global = count / per_item, .local = gpu ? 256 : 1};
    rig_open(&r, opencl, device, gpu ? "-w -DV=float4 -DRUN=1" : "-w -DV=float16 -DRUN=8192",
             noise);
    int calls = gpu ? 10 : 1;
    ceilings measured = {.buffer_copy = time_calls((timed){rig_copy, rig_wait, &r}, calls).median,
                         .kernel_copy = fmin(kernel_time(&r, "copy", calls),
                                             kernel_time(&r, "copy_streaming", calls)),
                         .kernel_triad = fmin(kernel_time(&r, "triad", calls),
                                              kernel_time(&r, "triad_streaming", calls))};
    r.global = r.local;
    measured.bare_launch = kernel_time(&r, "bare", 1000);
    for (int i = 0; i < ARRAYS; i++)
        clReleaseMemObject(r.arrays[i]);
    clReleaseProgram(r.program);
    clReleaseCommandQueue(r.queue);
    clReleaseContext(opencl);
    for (int i = 0; i < ARRAYS; i++)
        free(r.pages[i]);
    return measured;
}

double copy_rate_measure(lz_context *cx, size_t count)
{
    float *noise = noise_create(count);
    ceilings top = ceilings_measure(cx, noise, count);
    free(noise);
    return 2.0 * (double)(count * sizeof(float)) / fmin(top.buffer_copy, top.kernel_copy);
}
