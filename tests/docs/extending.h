#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

typedef int direction;

static const int n = 6;
static const direction forward = 1;
static lz_output output;
static lz_array y;

static bool enqueue_transform(void *queue, void *from, void *to, direction way)
{
    return way == forward && clEnqueueCopyBuffer(queue, from, to, 0, 0, sizeof(float[6]), 0, NULL,
                                                 NULL) == CL_SUCCESS;
}

static void page_prepare(void)
{
    output = (lz_output){LZ_FLOAT32, LZ_SHAPE(n), NULL};
}
