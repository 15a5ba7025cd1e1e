/* Lazuli as one stage of a program that has its own OpenCL context, queue and kernel.
 *
 * The program's kernel moves particles; Lazuli then centres them, from one of the program's buffers
 * into the other. All of it is on one queue, so nothing waits, and nothing passes through the host
 * until the end. */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <lazuli.h>
#include <lazuli/opencl.h>

#include <math.h>
#include <stdio.h>

enum {
    PARTICLES = 4096,
    STEPS = 10
};

static const char *source = "kernel void drift(global float *x)\n"
                            "{\n"
                            "    x[get_global_id(0)] += get_global_id(0) % 8;\n"
                            "}\n";

typedef struct simulation {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel drift;
    cl_mem positions[2];
} simulation;

/* Plain OpenCL, on a GPU if there is one. */
static bool simulation_start(simulation *s)
{
    static float zeros[PARTICLES];
    cl_platform_id platforms[8];
    cl_device_id device = NULL;
    cl_uint count = 0;
    clGetPlatformIDs(8, platforms, &count);
    for (cl_uint i = 0; i < count && i < 8 && !device; i++)
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device, NULL);
    for (cl_uint i = 0; i < count && i < 8 && !device; i++)
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    if (!device)
        return false;
    s->context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    s->queue = clCreateCommandQueue(s->context, device, 0, NULL);
    s->program = clCreateProgramWithSource(s->context, 1, &source, NULL, NULL);
    clBuildProgram(s->program, 1, &device, NULL, NULL, NULL);
    s->drift = clCreateKernel(s->program, "drift", NULL);
    for (int i = 0; i < 2; i++)
        s->positions[i] =
            clCreateBuffer(s->context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, NULL);
    return s->queue && s->drift && s->positions[0] && s->positions[1];
}

static void simulation_end(simulation *s)
{
    clReleaseMemObject(s->positions[0]);
    clReleaseMemObject(s->positions[1]);
    clReleaseKernel(s->drift);
    clReleaseProgram(s->program);
    clReleaseCommandQueue(s->queue);
    clReleaseContext(s->context);
}

static lz_status centre(lz_context *cx, cl_mem from, cl_mem to)
{
    lz_scope scope = lz_enter(cx);
    lz_array x = lz_opencl_wrap(cx, LZ_FLOAT32, LZ_SHAPE(PARTICLES), from, NULL, NULL);
    lz_status status = lz_opencl_eval_into(lz_sub(x, lz_mean(x)), to);
    lz_leave(scope);
    return status;
}

int main(void)
{
    simulation s = {0};
    if (!simulation_start(&s)) {
        fprintf(stderr, "could not start OpenCL\n");
        return 1;
    }
    lz_context *cx = lz_opencl_open(NULL, s.context, NULL, s.queue);
    bool sound = cx != NULL;
    for (int step = 0; step < STEPS && sound; step++) {
        const size_t items = PARTICLES;
        clSetKernelArg(s.drift, 0, sizeof(cl_mem), &s.positions[step % 2]);
        clEnqueueNDRangeKernel(s.queue, s.drift, 1, NULL, &items, NULL, 0, NULL, NULL);
        sound = centre(cx, s.positions[step % 2], s.positions[1 - step % 2]) == LZ_OK;
    }
    if (!sound)
        fprintf(stderr, "%s\n", lz_last_error());

    static float x[PARTICLES];
    clEnqueueReadBuffer(s.queue, s.positions[STEPS % 2], CL_TRUE, 0, sizeof x, x, 0, NULL, NULL);
    int wrong = 0;
    for (int i = 0; i < PARTICLES; i++)
        wrong += !(fabs((double)x[i] - STEPS * (i % 8 - 3.5)) < 1e-3);
    printf("%d steps on %s, with %llu copies; %d of %d particles are out of place\n", STEPS,
           lz_device_name(cx), (unsigned long long)lz_counter_value(cx, LZ_BUFFER_COPIES), wrong,
           PARTICLES);
    lz_close(cx);
    simulation_end(&s);
    return sound && wrong == 0 ? 0 : 1;
}
