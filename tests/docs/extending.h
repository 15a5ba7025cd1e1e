#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

typedef int direction;

static const int n = 6;
static const direction forward = 1;
static lz_kernel quantise = LZ_KERNEL_INIT;
static lz_output output;
static lz_array y;

static bool enqueue_transform(void *queue, void *from, void *to, direction way)
{
    return way == forward && clEnqueueCopyBuffer(queue, from, to, 0, 0, sizeof(float[6]), 0, NULL,
                                                 NULL) == CL_SUCCESS;
}

static void page_prepare(void)
{
    quantise.name = "quantise";
    quantise.source = "kernel void quantise(global const float *x, int n, global uchar *levels,\n"
                      "                     global int *counts)\n"
                      "{\n"
                      "    int i = get_global_id(0);\n"
                      "    levels[i] = convert_uchar_sat(x[i]);\n"
                      "    atomic_inc(&counts[levels[i]]);\n"
                      "}\n";
    quantise.work.size[0] = n;
    output = (lz_output){LZ_FLOAT32, LZ_SHAPE(n), NULL};
}
