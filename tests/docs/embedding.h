#define CL_TARGET_OPENCL_VERSION 120
#include <lazuli/opencl.h>

static cl_command_queue queue, other_queue;
static cl_mem positions, centred, result;
static cl_event uploaded;
static cl_kernel draw;
static size_t n = 6;
static lz_array y, samples;
static float input[6], output[6];
static int frames_left = 6;
#define running (frames_left-- > 0)

static lz_array filter(lz_array signal)
{
    return lz_mul(signal, 2);
}

static cl_mem buffer_create(cl_context context)
{
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof input, input, NULL);
}

static void page_prepare(void)
{
    cl_context context = lz_opencl_context(cx);
    queue = lz_opencl_queue(cx);
    other_queue = clCreateCommandQueue(context, lz_opencl_device(cx), 0, NULL);
    positions = buffer_create(context);
    centred = buffer_create(context);
    result = buffer_create(context);
    clEnqueueWriteBuffer(other_queue, result, CL_TRUE, 0, sizeof input, input, 0, NULL, &uploaded);
    const char *source = "kernel void draw(void) {}";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
    draw = clCreateKernel(program, "draw", NULL);
    samples = x;
    y = filter(x);
}
