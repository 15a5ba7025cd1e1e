/* A large product as a foreign call into CLBlast. */
#include "support/environment.h"
#include "toolbox/linalg/library.h"
#include "toolbox/linalg/matrices.h"

#include <lazuli/cache.h>
#include <lazuli/opencl.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define FOREIGN "clblast.gemm"

/* Multiplications for one matrix. Fewer would never repay the build. */
#define LEAST_WORK 0x1p27

/* CLBlast's own numbers. */
enum {
    ROW_MAJOR = 101,
    AS_IT_IS = 111
};

enum {
    TYPE_COUNT = LZ_COMPLEX128 - LZ_FLOAT32 + 1
};

static any_function *gemms[TYPE_COUNT], *cache_clear;
static _Atomic int contexts_served;

static void gemms_find(void)
{
    static const char *const names[] = {"libclblast.so.1", "libclblast.so", NULL};
    static const char *const symbols[] = {"CLBlastSgemm", "CLBlastDgemm", "CLBlastCgemm",
                                          "CLBlastZgemm"};
    void *library = library_open("LAZULI_CLBLAST", names);
    for (int i = 0; i < TYPE_COUNT; i++)
        gemms[i] = library_function(library, symbols[i]);
    cache_clear = library_function(library, "CLBlastClearCache");
}

static any_function *gemm_for(lz_dtype dtype)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, gemms_find);
    return dtype >= LZ_FLOAT32 && dtype <= LZ_COMPLEX128 ? gemms[dtype - LZ_FLOAT32] : NULL;
}

/* On a CPU it is several times slower than our own kernel, so it has to be asked for by name. */
static bool device_suits(lz_context *context)
{
    return lz_device_is_gpu(context) || environment_get("LAZULI_CLBLAST");
}

bool clblast_suits(task *t, const product *p)
{
    double rows = (double)p->rows, depth = (double)p->depth, columns = (double)p->columns;
    /* Its kernels index in 32 bits, and pad their copies. */
    double largest = (double)p->count * (rows * depth + depth * columns + rows * columns);
    return rows * depth * columns >= LEAST_WORK && largest < 0x1p30 && device_suits(t->context) &&
           !lz_needs_warmable_code(t->context) && gemm_for(lz_dtype_of(p->a));
}

/* ---- The callback ---- */

typedef struct gemm_sizes {
    size_t count, rows, depth, columns, a_step, b_step;
} gemm_sizes;

#define GEMM_CALL(type, one)                                                                       \
    ((int (*)(int, int, int, size_t, size_t, size_t, type, cl_mem, size_t, size_t, cl_mem, size_t, \
              size_t, type, cl_mem, size_t, size_t, cl_command_queue *, cl_event *))gemm)(         \
        ROW_MAJOR, AS_IT_IS, AS_IT_IS, s->rows, s->columns, s->depth, one, job->inputs[0].memory,  \
        matrix * s->a_step, s->depth, job->inputs[1].memory, matrix * s->b_step, s->columns,       \
        (type){0}, job->outputs->memory, matrix * s->rows * s->columns, s->columns, &queue, NULL)

static int gemm_call(const lz_foreign_job *job, const gemm_sizes *s, size_t matrix)
{
    any_function *gemm = gemm_for(job->outputs->dtype);
    cl_command_queue queue = job->queue;
    switch (job->outputs->dtype) {
    case LZ_FLOAT32:
        return GEMM_CALL(float, 1);
    case LZ_FLOAT64:
        return GEMM_CALL(double, 1);
    case LZ_COMPLEX64:
        return GEMM_CALL(cl_float2, (cl_float2){{1}});
    default:
        return GEMM_CALL(cl_double2, (cl_double2){{1}});
    }
}

/* CLBlast checks the sizes against the buffers itself. It builds once for each type. */
static lz_status job_permit(lz_foreign_job *job)
{
    _Atomic bool *built = job->data;
    bool sound = job->parameter_bytes == sizeof(gemm_sizes) && job->input_count == 2 &&
                 job->output_count == 1 && gemm_for(job->outputs->dtype);
    if (!sound)
        return LZ_ERROR_ARGUMENT;
    built += job->outputs->dtype - LZ_FLOAT32;
    lz_status status = *built ? LZ_OK : lz_permit_build_at(NULL, job->context, "CLBlast's kernels");
    if (status == LZ_OK)
        *built = true;
    else
        (void)snprintf(job->message, sizeof job->message, "%s", lz_last_error());
    return status;
}

static lz_status job_run(lz_foreign_job *job)
{
    const gemm_sizes *s = job->parameters;
    lz_status status = job_permit(job);
    if (status != LZ_OK)
        return status;
    int code = CL_SUCCESS;
    for (size_t matrix = 0; matrix < s->count && code == CL_SUCCESS; matrix++)
        code = gemm_call(job, s, matrix);
    if (code == CL_SUCCESS)
        return LZ_OK;
    (void)snprintf(job->message, sizeof job->message,
                   "CLBlast failed with status %d; LAZULI_CLBLAST=none does without it", code);
    return code == CL_MEM_OBJECT_ALLOCATION_FAILURE ? LZ_ERROR_MEMORY : LZ_ERROR_DEVICE;
}

/* CLBlast's cache of programs would keep a closed context alive. It can only be cleared whole. */
static void context_forget(void *built)
{
    free(built);
    if (--contexts_served == 0 && cache_clear)
        ((int (*)(void))cache_clear)();
}

static bool clblast_register(task *t)
{
    if (lz_has_foreign(t->context, FOREIGN))
        return true;
    void *built = calloc(TYPE_COUNT, sizeof(_Atomic bool));
    if (!built)
        return task_refuse(t, LZ_ERROR_MEMORY, "out of memory");
    contexts_served++;
    lz_foreign foreign = {sizeof foreign, FOREIGN, job_run, NULL, built, context_forget};
    return task_check(t, lz_register_foreign(t->context, &foreign));
}

lz_array product_by_clblast(task *t, const product *p)
{
    if (!clblast_register(t))
        return t->failure;
    gemm_sizes sizes = {
        (size_t)p->count, (size_t)p->rows, (size_t)p->depth, (size_t)p->columns, 0, 0};
    sizes.a_step = stack_size(stack_of(p->a, 2)) > 1 ? sizes.rows * sizes.depth : 0;
    sizes.b_step = stack_size(stack_of(p->b, 2)) > 1 ? sizes.depth * sizes.columns : 0;
    lz_array inputs[] = {p->a, p->b}, result;
    lz_output output = {lz_dtype_of(p->a), p->shape, NULL};
    lz_call_foreign(t->context, FOREIGN, &sizes, sizeof sizes, 2, inputs, 1, &output, &result);
    return result;
}
