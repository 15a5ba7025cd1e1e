/* A plan's buffers and programs, under the context's rules and in its cache. */
#include "support/driver_call.h"
#include "toolbox/driver.h"
#include "toolbox/fft/plan.h"

#include <lazuli/cache.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The key is the source, and the blob the driver's binary. */
#define PROGRAM_BLOB "fft-program-1"

bool plan_fail(fft_plan *plan, lz_status status, const char *message)
{
    if (plan->status == LZ_OK) {
        plan->status = status;
        (void)snprintf(plan->job->message, sizeof plan->job->message, "%s", message);
    }
    return false;
}

bool plan_check(fft_plan *plan, cl_int code, const char *action)
{
    if (code != CL_SUCCESS && plan->status == LZ_OK)
        plan->status = driver_fail(plan->job, code, action);
    return plan->status == LZ_OK;
}

static bool plan_is_permitted(fft_plan *plan, lz_status answer)
{
    return answer == LZ_OK || plan_fail(plan, answer, lz_last_error());
}

size_t plan_complex_bytes(const fft_plan *plan)
{
    return lz_dtype_size(plan->problem.doubles ? LZ_COMPLEX128 : LZ_COMPLEX64);
}

cl_mem plan_buffer(fft_plan *plan, cl_mem_flags flags, uint64_t bytes, void *contents)
{
    if (plan->status != LZ_OK ||
        !plan_is_permitted(plan, lz_permit_allocation_at(NULL, plan->job->context, bytes)))
        return NULL;
    cl_int code;
    cl_mem memory = clCreateBuffer(plan->job->opencl_context, flags, bytes, contents, &code);
    if (plan_check(plan, code, "allocate a buffer")) {
        plan->bytes += bytes;
        *plan->total += bytes;
    }
    return memory;
}

void plan_discount(fft_plan *plan, uint64_t bytes)
{
    plan->bytes -= bytes;
    *plan->total -= bytes;
}

/* ---- Programs ---- */

typedef struct build {
    cl_program program;
    cl_device_id device;
    cl_int *code;
} build;

/* PoCL prints the count of any warnings. */
static void build_run(void *argument)
{
    const build *b = argument;
    *b->code = clBuildProgram(b->program, 1, &b->device, "-w", NULL, NULL);
}

static cl_program program_build(const fft_plan *plan, cl_program program, cl_int *code)
{
    if (program)
        driver_call(build_run, &(build){program, plan->job->device, code});
    if (program && *code != CL_SUCCESS)
        clReleaseProgram(program);
    return *code == CL_SUCCESS ? program : NULL;
}

static cl_program program_load(const fft_plan *plan, const char *source)
{
    size_t size;
    unsigned char *binary = lz_blob_load(plan->job->context, LZ_BLOB_DEVICE, PROGRAM_BLOB, source,
                                         strlen(source), &size);
    if (!binary)
        return NULL;
    cl_int code;
    cl_device_id device = plan->job->device;
    cl_program program = clCreateProgramWithBinary(plan->job->opencl_context, 1, &device, &size,
                                                   (const unsigned char **)&binary, NULL, &code);
    program = program_build(plan, program, &code);
    free(binary);
    return program;
}

static cl_program program_compile(fft_plan *plan, const char *source)
{
    if (!plan_is_permitted(plan, lz_permit_build_at(NULL, plan->job->context, "an FFT kernel")))
        return NULL;
    cl_int code;
    cl_program program =
        clCreateProgramWithSource(plan->job->opencl_context, 1, &source, NULL, &code);
    program = program_build(plan, program, &code);
    plan_check(plan, code, "build a kernel");
    return program;
}

static cl_program program_obtain(fft_plan *plan, const char *preamble, const char *source)
{
    size_t size = strlen(preamble) + strlen(source) + 1;
    fresh_program *fresh = malloc(sizeof *fresh + size);
    if (!fresh) {
        plan_fail(plan, LZ_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    (void)snprintf(fresh->source, size, "%s%s", preamble, source);
    cl_program loaded = program_load(plan, fresh->source);
    fresh->program = loaded ? NULL : program_compile(plan, fresh->source);
    if (!fresh->program) {
        free(fresh);
        return loaded;
    }
    if (!plan_check(plan, clRetainProgram(fresh->program), "retain a program")) {
        clReleaseProgram(fresh->program);
        free(fresh);
        return NULL;
    }
    fresh->next = plan->fresh;
    plan->fresh = fresh;
    return fresh->program;
}

cl_kernel plan_kernel(fft_plan *plan, const char *preamble, const char *source, const char *name)
{
    cl_program program = program_obtain(plan, preamble, source);
    if (!program)
        return NULL;
    cl_int code;
    cl_kernel kernel = clCreateKernel(program, name, &code);
    clReleaseProgram(program);
    plan_check(plan, code, "create a kernel");
    return kernel;
}

/* A caller's OpenCL context may have several devices, and the program is built for one. */
static void program_store(const fft_plan *plan, const fresh_program *fresh)
{
    enum {
        MOST_DEVICES = 64
    };
    size_t sizes[MOST_DEVICES], bytes = 0, chosen = 0;
    unsigned char *binaries[MOST_DEVICES] = {NULL};
    if (clGetProgramInfo(fresh->program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &bytes))
        return;
    size_t count = bytes / sizeof *sizes;
    while (chosen < count && sizes[chosen] == 0)
        chosen++;
    if (chosen == count)
        return;
    binaries[chosen] = malloc(sizes[chosen]);
    if (binaries[chosen] &&
        clGetProgramInfo(fresh->program, CL_PROGRAM_BINARIES, count * sizeof *binaries, binaries,
                         NULL) == CL_SUCCESS)
        lz_blob_save(plan->job->context, LZ_BLOB_DEVICE, PROGRAM_BLOB, fresh->source,
                     strlen(fresh->source), binaries[chosen], sizes[chosen]);
    free(binaries[chosen]);
}

void plan_store_programs(fft_plan *plan)
{
    if (plan->fresh && plan->on_cpu)
        plan_check(plan, clFinish(plan->job->queue), "finish a transform");
    while (plan->fresh) {
        fresh_program *fresh = plan->fresh;
        if (plan->status == LZ_OK)
            program_store(plan, fresh);
        plan->fresh = fresh->next;
        clReleaseProgram(fresh->program);
        free(fresh);
    }
}
