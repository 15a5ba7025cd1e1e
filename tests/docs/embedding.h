#define CL_TARGET_OPENCL_VERSION 120
#include <lazuli/opencl.h>

static cl_command_queue queue;
static cl_mem positions, centred;
static size_t n = 6;
static lz_array samples;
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
    positions = buffer_create(context);
    centred = buffer_create(context);
    samples = x;
}
