/* A large product as a launch of multiply.cl, which is cached and warmed like any kernel. */
#include "toolbox/linalg/matrices.h"

extern const char cl_multiply[];

#define GPU_TILE 128
#define GPU_GROUP 256
#define CPU_ROWS 192 /* a multiple of the kernel's band */
#define CPU_BYTES 256
#define DEFINED(name) "#define " #name " " LZ_STRING_(name) "\n"

static double tiles_count(const product *p, int64_t rows, int64_t columns)
{
    int64_t down = (p->rows - 1) / rows + 1, across = (p->columns - 1) / columns + 1;
    return (double)p->count * (double)down * (double)across;
}

lz_array product_by_tiles(task *t, const product *p)
{
    lz_dtype dtype = lz_dtype_of(p->a);
    double gpu_tiles = tiles_count(p, GPU_TILE, GPU_TILE / (dtype_is_complex(dtype) ? 2 : 1));
    double cpu_tiles = tiles_count(p, CPU_ROWS, CPU_BYTES / (int64_t)lz_dtype_size(dtype));
    if (gpu_tiles > INT32_MAX || cpu_tiles > INT32_MAX)
        return task_fail(t, LZ_ERROR_LIMIT, "the product %s has more than 2^31 tiles",
                         shape_spell(p->shape).text);
    lz_kernel kernel = LZ_KERNEL_INIT;
    kernel.name = "multiply";
    kernel.source = cl_multiply;
    kernel.flags = LZ_WRITES_ALL;
    kernel.preamble = DEFINED(GPU_TILE) DEFINED(CPU_ROWS) DEFINED(CPU_BYTES);
    kernel.work = (lz_work){{(int64_t)gpu_tiles * GPU_GROUP}, {GPU_GROUP}};
    kernel.cpu_work = (lz_work){{(int64_t)cpu_tiles}, {1}};
    int64_t a_step = stack_size(stack_of(p->a, 2)) > 1, b_step = stack_size(stack_of(p->b, 2)) > 1;
    return lz_launch(&kernel, dtype, p->shape, p->a, p->b, p->rows, p->depth, p->columns, a_step,
                     b_step);
}
