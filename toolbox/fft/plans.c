/* The foreign call: it finds or makes a plan, and runs it. The choice of code is made here and not
 * in the graph, so that a recording holds for any build and any cache. */
#include "toolbox/fft/plan.h"

#include <lazuli/toolbox.h>

#include <pthread.h>
#include <stdlib.h>

enum {
    USUAL_PLANS = 32,
    /* Below this many elements, code for the one shape would never repay its build. */
    LIBRARY_ELEMENTS = 4096,
    SHARE_OF_MEMORY = 8 /* old plans go once all hold one part in so many of the device's */
};

typedef struct planner {
    pthread_mutex_t lock; /* a plan's kernels and scratch serve one transform at a time */
    /* For the plans at rest, which the context may drop even while a transform asks it for room. */
    pthread_mutex_t resting_lock;
    fft_plan *newest;
    size_t most_plans;
    uint64_t most_bytes;
    _Atomic uint64_t bytes; /* of those and the plan at work */
    cl_kernel steps[2];     /* in single and double precision */
} planner;

static void plan_empty(fft_plan *plan)
{
    cl_mem memories[] = {plan->scratch[0], plan->scratch[1], plan->roots, plan->filter};
    for (size_t i = 0; i < sizeof memories / sizeof(cl_mem); i++)
        if (memories[i])
            clReleaseMemObject(memories[i]);
    vkfft_destroy(plan->library);
    plan_discount(plan, plan->bytes);
    *plan = (fft_plan){
        .problem = plan->problem, .job = plan->job, .on_cpu = plan->on_cpu, .total = plan->total};
}

/* Drops the oldest plans while there are over `count`, or over `spared` and too many bytes. */
static void plans_drop(planner *self, size_t count, size_t spared, uint64_t bytes)
{
    pthread_mutex_lock(&self->resting_lock);
    while (self->newest) {
        size_t resting = 1;
        fft_plan **link = &self->newest;
        for (; (*link)->older; link = &(*link)->older)
            resting++;
        if (resting <= count && (resting <= spared || self->bytes <= bytes))
            break;
        plan_empty(*link);
        free(*link);
        *link = NULL;
    }
    pthread_mutex_unlock(&self->resting_lock);
}

static void plans_trim(planner *self)
{
    plans_drop(self, self->most_plans, 1, self->most_bytes);
}

static bool problem_read(const lz_foreign_job *job, fft_problem *p)
{
    const fft_request *asked = job->parameters;
    if (job->parameter_bytes != sizeof *asked || job->input_count != 1 || job->output_count != 1)
        return false;
    const lz_foreign_array *signal = asked->inverse ? job->outputs : job->inputs,
                           *spectrum = asked->inverse ? job->inputs : job->outputs;
    *p = (fft_problem){.outer = 1,
                       .inner = 1,
                       .inverse = asked->inverse,
                       .divides = asked->inverse && asked->divides,
                       .real = signal->dtype != spectrum->dtype,
                       .doubles = spectrum->dtype == LZ_COMPLEX128};
    bool sound = asked->axis < signal->shape.rank && signal->shape.rank == spectrum->shape.rank &&
                 (p->doubles || spectrum->dtype == LZ_COMPLEX64) &&
                 (!p->real || signal->dtype == (p->doubles ? LZ_FLOAT64 : LZ_FLOAT32));
    for (int axis = 0; sound && axis < signal->shape.rank; axis++) {
        int64_t extent = signal->shape.extents[axis];
        bool halved = p->real && axis == asked->axis;
        sound = extent > 0 && spectrum->shape.extents[axis] == (halved ? extent / 2 + 1 : extent);
        if (axis == asked->axis)
            p->length = (uint64_t)extent;
        else
            *(axis < asked->axis ? &p->outer : &p->inner) *= (uint64_t)extent;
    }
    return sound;
}

static bool problems_equal(const fft_problem *a, const fft_problem *b)
{
    return a->outer == b->outer && a->length == b->length && a->inner == b->inner &&
           a->inverse == b->inverse && a->divides == b->divides && a->real == b->real &&
           a->doubles == b->doubles;
}

/* ---- Making a plan ---- */

static bool step_borrow(planner *self, fft_plan *plan)
{
    cl_kernel *kept = &self->steps[plan->problem.doubles];
    plan->step = *kept = *kept ? *kept : passes_build(plan);
    return plan->status == LZ_OK;
}

static bool library_adopt(planner *self, fft_plan *plan)
{
    fft_problem p = plan->problem;
    if (p.length < 2 || p.outer * p.length * p.inner < LIBRARY_ELEMENTS)
        return false;
    plan->library = vkfft_create(plan, p);
    plan->library_alone = plan->library != NULL;
    if (plan->library || !p.real || plan->status != LZ_OK || !step_borrow(self, plan))
        return plan->library_alone;
    p.real = p.divides = false;
    plan->library = vkfft_create(plan, p);
    return plan->library && passes_prepare(plan);
}

static bool plan_run(fft_plan *plan, cl_mem input, cl_mem output)
{
    (plan->library_alone ? vkfft_run : passes_run)(plan, input, output);
    return plan->status == LZ_OK;
}

/* VkFFT's programs are made at a launch, and so is PoCL's machine code. */
static bool plan_rehearse(fft_plan *plan)
{
    const fft_problem *p = &plan->problem;
    uint64_t bytes = p->outer * p->length * p->inner * plan_complex_bytes(plan), held = plan->bytes;
    cl_mem ends[2];
    for (int i = 0; i < 2; i++)
        ends[i] = plan_buffer(plan, CL_MEM_READ_WRITE, bytes, NULL);
    if (plan->status == LZ_OK)
        plan_check(plan,
                   clEnqueueFillBuffer(plan->job->queue, ends[0], &(cl_float){0}, sizeof(cl_float),
                                       0, bytes, 0, NULL, NULL),
                   "clear a buffer");
    plan_run(plan, ends[0], ends[1]);
    for (int i = 0; i < 2; i++)
        if (ends[i])
            clReleaseMemObject(ends[i]);
    plan_discount(plan, plan->bytes - held);
    return plan->status == LZ_OK;
}

/* Chooses the code, and serves the plan's first job. Whatever stops VkFFT, our passes are next. */
static void plan_start(planner *self, fft_plan *plan)
{
    cl_mem input = plan->job->inputs->memory, output = plan->job->outputs->memory;
    bool served =
        library_adopt(self, plan) && (input ? plan_run(plan, input, output) : plan_rehearse(plan));
    plan_store_programs(plan);
    if (served)
        return;
    plan_empty(plan);
    if (step_borrow(self, plan) && input && passes_prepare(plan))
        passes_run(plan, input, output);
}

static fft_plan *plan_take(planner *self, const fft_problem *problem)
{
    pthread_mutex_lock(&self->resting_lock);
    fft_plan **link = &self->newest;
    while (*link && !problems_equal(&(*link)->problem, problem))
        link = &(*link)->older;
    fft_plan *plan = *link;
    if (plan)
        *link = plan->older;
    pthread_mutex_unlock(&self->resting_lock);
    return plan;
}

static void plan_set_up(planner *self, fft_plan *plan)
{
    cl_device_type type = 0;
    cl_ulong memory = 0;
    cl_device_id device = plan->job->device;
    cl_int code = clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    if (code == CL_SUCCESS)
        code = clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
    plan_check(plan, code, "describe the device");
    plan->on_cpu = !(type & CL_DEVICE_TYPE_GPU);
    self->most_bytes = memory / SHARE_OF_MEMORY;
}

/* ---- The callbacks ---- */

static lz_status job_run(planner *self, fft_plan *wanted)
{
    fft_plan *plan = plan_take(self, &wanted->problem);
    if (plan) {
        plan->job = wanted->job;
        plan_run(plan, plan->job->inputs->memory, plan->job->outputs->memory);
    } else {
        plan = malloc(sizeof *plan);
        if (!plan)
            return LZ_ERROR_MEMORY;
        *plan = *wanted;
        plan_set_up(self, plan);
        plan_start(self, plan);
    }
    lz_status status = plan->status;
    if (status != LZ_OK) {
        plan_empty(plan);
        free(plan);
        return status;
    }
    pthread_mutex_lock(&self->resting_lock);
    plan->older = self->newest;
    self->newest = plan;
    pthread_mutex_unlock(&self->resting_lock);
    plans_trim(self);
    return LZ_OK;
}

/* Our passes are always warmed, for the sizes that are not. */
static lz_status job_prepare(planner *self, fft_plan *plan)
{
    plan_set_up(self, plan);
    if (step_borrow(self, plan) && !plan->job->any_size)
        plan_start(self, plan);
    lz_status status = plan->status;
    plan_empty(plan);
    return status;
}

static lz_status job_serve(lz_foreign_job *job)
{
    planner *self = job->data;
    fft_plan wanted = {.job = job, .total = &self->bytes};
    if (!problem_read(job, &wanted.problem)) {
        plan_fail(&wanted, LZ_ERROR_ARGUMENT, "the parameters and arrays are not a transform's");
        return wanted.status;
    }
    pthread_mutex_lock(&self->lock);
    lz_status status = (job->inputs->memory ? job_run : job_prepare)(self, &wanted);
    pthread_mutex_unlock(&self->lock);
    return status;
}

static uint64_t planner_trim(void *data, uint64_t bytes)
{
    planner *self = data;
    if (self->bytes > bytes)
        plans_drop(self, SIZE_MAX, 0, bytes);
    return self->bytes;
}

static void planner_release(void *data)
{
    planner *self = data;
    self->most_plans = 0;
    plans_trim(self);
    for (int i = 0; i < 2; i++)
        if (self->steps[i])
            clReleaseKernel(self->steps[i]);
    pthread_mutex_destroy(&self->lock);
    pthread_mutex_destroy(&self->resting_lock);
    free(self);
}

lz_status fft_register(lz_site site, lz_context *context)
{
    if (lz_has_foreign(context, FFT_FOREIGN))
        return LZ_OK;
    planner *self = malloc(sizeof *self);
    if (!self)
        return lz_status_of(lz_failure_at(site, context, "fft", LZ_ERROR_MEMORY, "out of memory"));
    *self = (planner){.lock = PTHREAD_MUTEX_INITIALIZER,
                      .resting_lock = PTHREAD_MUTEX_INITIALIZER,
                      .most_plans = USUAL_PLANS};
    lz_foreign foreign = {sizeof foreign, FFT_FOREIGN,     job_serve,     job_serve,
                          self,           planner_release, LZ_WRITES_ALL, planner_trim};
    return lz_register_foreign_at(site, context, &foreign);
}

lz_status lz_fft_keep_plans_at(lz_site site, lz_context *context, size_t count)
{
    lz_status status = fft_register(site, context);
    planner *self = status == LZ_OK ? lz_foreign_data(context, FFT_FOREIGN) : NULL;
    if (self) {
        pthread_mutex_lock(&self->lock);
        self->most_plans = count;
        plans_trim(self);
        pthread_mutex_unlock(&self->lock);
    }
    return status;
}
