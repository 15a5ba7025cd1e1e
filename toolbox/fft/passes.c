/* A transform as launches of fft_step.cl: a pass for each prime factor of the length, or if one is
 * large, Bluestein's convolution with a chirp. */
#include "toolbox/fft/plan.h"

extern const char cl_fft_step[];

enum {
    STEP_ROOTS,
    STEP_FILTER,
    STEP_COPY,
    STEP_PASS,
    STEP_PASS_4
};

enum {
    INVERSE = 1,
    FROM_REAL = 2,
    FROM_HALF = 4,
    TO_REAL = 8,
    BY_CHIRP = 16,
    BY_TABLE = 32
};

enum {
    LARGEST_RADIX = 61,
    GPU_GROUP = 128,
    CPU_SHARE = 1024,
    /* With groups of one, this keeps to the smaller of the grids that PoCL compiles for. */
    MOST_GROUPS = 1 << 14
};

/* A launch on `lines`, which has the outer and inner extents. */
typedef struct step {
    cl_mem out, in, table;
    const fft_problem *lines;
    cl_ulong kind, flags, from, to, length, radix, span, divisor;
} step;

/* The kernel takes groups of any size. */
static size_t group_choose(fft_plan *plan)
{
    size_t most = 1;
    if (!plan->on_cpu)
        plan_check(plan,
                   clGetKernelWorkGroupInfo(plan->step, plan->job->device,
                                            CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL),
                   "describe a kernel");
    return most < GPU_GROUP ? most : GPU_GROUP;
}

static void step_launch(fft_plan *plan, step s)
{
    cl_ulong count = s.lines->outer * s.to * s.lines->inner;
    cl_mem memories[] = {s.out, s.in, s.table};
    cl_ulong numbers[] = {s.kind, s.flags,  count,   s.lines->inner, s.from,
                          s.to,   s.length, s.radix, s.span,         s.divisor ? s.divisor : 1};
    cl_uint next = 0;
    for (size_t i = 0; i < sizeof memories / sizeof(cl_mem); i++)
        plan_check(plan, clSetKernelArg(plan->step, next++, sizeof(cl_mem), &memories[i]),
                   "pass a buffer");
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        plan_check(plan, clSetKernelArg(plan->step, next++, sizeof *numbers, &numbers[i]),
                   "pass a number");
    size_t group = group_choose(plan), share = plan->on_cpu ? CPU_SHARE : GPU_GROUP;
    size_t groups = count == 0 ? 1 : (count + share - 1) / share;
    size_t items = group * (groups < MOST_GROUPS ? groups : MOST_GROUPS);
    if (plan->status == LZ_OK)
        plan_check(plan,
                   clEnqueueNDRangeKernel(plan->job->queue, plan->step, 1, NULL, &items, &group, 0,
                                          NULL, NULL),
                   "launch a pass");
}

cl_kernel passes_build(fft_plan *plan)
{
    const char *preamble =
        plan->problem.doubles
            ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#define REAL double\n"
            : "#define REAL float\n";
    plan->step = plan_kernel(plan, preamble, cl_fft_step, "fft_step");
    if (plan->step && plan->fresh)
        step_launch(plan, (step){.lines = &plan->problem});
    plan_store_programs(plan);
    return plan->step;
}

/* Fours come first, which the kernel relies on. 0 if only large primes are left. */
static uint64_t radix_of(uint64_t length)
{
    if (length % 4 == 0)
        return 4;
    for (uint64_t radix = 2; radix <= LARGEST_RADIX; radix++)
        if (length % radix == 0)
            return radix;
    return length == 1 ? 1 : 0;
}

static bool length_is_smooth(uint64_t length)
{
    while (radix_of(length) > 1)
        length /= radix_of(length);
    return length == 1;
}

static cl_mem scratch_other(const fft_plan *plan, cl_mem in)
{
    return plan->scratch[in == plan->scratch[0]];
}

/* The complex transform of length plan->padded. Returns where it is: in `whole.out` if that is
 * given, and otherwise in scratch. */
static cl_mem passes_launch(fft_plan *plan, step whole)
{
    step s = whole;
    s.table = plan->roots;
    s.from = s.length = plan->padded;
    s.span = 1;
    do {
        s.radix = radix_of(s.length / s.span);
        bool last = s.span * s.radix == s.length;
        s.kind = s.radix == 4 ? STEP_PASS_4 : STEP_PASS;
        s.to = s.radix == 4 ? s.length / 4 : s.length;
        s.out = last && whole.out ? whole.out : scratch_other(plan, s.in);
        s.divisor = last ? whole.divisor : 1;
        step_launch(plan, s);
        s.in = s.out;
        s.span *= s.radix;
    } while (s.span < s.length);
    return s.out;
}

static void tables_make(fft_plan *plan)
{
    static const fft_problem one = {.outer = 1, .inner = 1};
    const fft_problem *p = &plan->problem;
    uint64_t n = plan->padded, bytes = n * plan_complex_bytes(plan);
    plan->roots = plan_buffer(plan, CL_MEM_READ_WRITE, bytes, NULL);
    step_launch(plan, (step){plan->roots, .lines = &one, .kind = STEP_ROOTS, .to = n, .length = n});
    if (n == p->length)
        return;
    plan->filter = plan_buffer(plan, CL_MEM_READ_WRITE, bytes, NULL);
    step_launch(plan, (step){plan->scratch[0], .lines = &one, .kind = STEP_FILTER,
                             .flags = p->inverse ? INVERSE : 0, .to = n, .length = p->length});
    passes_launch(plan, (step){plan->filter, plan->scratch[0], .lines = &one, .divisor = n});
}

bool passes_prepare(fft_plan *plan)
{
    const fft_problem *p = &plan->problem;
    plan->padded = p->length;
    if (!plan->library && !length_is_smooth(p->length)) {
        /* The chirp squares a position in 64 bits. */
        if (p->length > UINT32_MAX)
            return plan_fail(plan, LZ_ERROR_LIMIT, "a length above 2^32 must have small factors");
        for (plan->padded = 1; plan->padded < 2 * p->length - 1;)
            plan->padded *= 2;
    }
    uint64_t bytes = p->outer * plan->padded * p->inner * plan_complex_bytes(plan);
    for (int i = 0; i < 2; i++)
        plan->scratch[i] = plan_buffer(plan, CL_MEM_READ_WRITE, bytes, NULL);
    if (!plan->library)
        tables_make(plan);
    return plan->status == LZ_OK;
}

/* From scratch to scratch. */
static cl_mem middle_launch(fft_plan *plan, cl_mem in)
{
    const fft_problem *p = &plan->problem;
    uint64_t n = plan->padded;
    if (plan->library) {
        vkfft_run(plan, in, scratch_other(plan, in));
        return scratch_other(plan, in);
    }
    if (!plan->filter)
        return passes_launch(plan, (step){.in = in, .lines = p, .flags = p->inverse ? INVERSE : 0});
    in = passes_launch(plan, (step){.in = in, .lines = p});
    cl_mem product = scratch_other(plan, in);
    step_launch(plan, (step){product, in, plan->filter, p, STEP_COPY, BY_TABLE, .from = n, .to = n,
                             .length = n});
    return passes_launch(plan, (step){.in = product, .lines = p, .flags = INVERSE});
}

bool passes_run(fft_plan *plan, cl_mem input, cl_mem output)
{
    const fft_problem *p = &plan->problem;
    uint64_t n = p->length, kept = p->real ? n / 2 + 1 : n, divisor = p->divides ? n : 1;
    cl_ulong flags = (p->inverse ? INVERSE : 0) | (plan->filter ? BY_CHIRP : 0);
    if (!p->real && !plan->filter) {
        passes_launch(plan, (step){output, input, .lines = p, .flags = flags, .divisor = divisor});
        return plan->status == LZ_OK;
    }
    cl_ulong reading = !p->real ? 0 : p->inverse ? FROM_HALF : FROM_REAL;
    step_launch(plan, (step){plan->scratch[0], input, NULL, p, STEP_COPY, flags | reading,
                             .from = p->inverse ? kept : n, .to = plan->padded, .length = n});
    cl_mem whole = middle_launch(plan, plan->scratch[0]);
    flags |= p->real && p->inverse ? TO_REAL : 0;
    step_launch(plan, (step){output, whole, NULL, p, STEP_COPY, flags, .from = plan->padded,
                             .to = p->inverse ? n : kept, .length = n, .divisor = divisor});
    return plan->status == LZ_OK;
}
