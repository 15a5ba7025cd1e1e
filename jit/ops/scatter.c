/* Chooses among the kernels of kernels/scatter.cl. */
#include "jit/ops/scatter.h"

#include "jit/ops/elementwise.h"
#include "jit/ops/fixed.h"
#include "jit/ops/sort.h"
#include "lazuli/scatter.h"

extern const char cl_scatter[];

/* These are also in scatter.cl. */
typedef enum scatter_method {
    WRITE_IN_ORDER,
    ADD_IN_ORDER,
    ADD_SORTED,
    CLAIM,
    WRITE_CLAIMED,
    ADD_ATOMIC,
    ADD_LOCAL,
    WITH_PTX = 8
} scatter_method;

enum {
    LOCAL_BYTES = 31 * 1024 /* OpenCL promises 32 KiB, and drivers take a little */
};

enum {
    FEW_POSITIONS = 32,      /* a GPU's work-item may as well loop over these */
    CPU_LEAST_WORK = 1 << 15 /* values that are worth waking a thread for */
};

typedef struct scatter {
    node *base, *positions, *values;
    int64_t before, n, m, after;
    lz_dtype cast_from;
} scatter;

/* A launch in place over `count` tasks, where each element is taken as `parts` numbers. */
static fixed_launch scatter_launch(const call *c, const scatter *job, const char *name, int variant,
                                   int64_t count, int64_t grain, int64_t parts)
{
    fixed_launch launch = fixed_launch_over(c, cl_scatter, name, variant, count, grain);
    int64_t mask = shape_size(&job->values->shape) == 1 ? parts - 1 : -1;
    fixed_append(&launch, job->n, job->m, job->after * parts, mask);
    launch.in_place = 1;
    launch.cast_from = job->cast_from;
    return launch;
}

/* `extra`, if there is one, goes between the positions and the values. */
static node *scatter_run(call *c, const scatter *job, const fixed_launch *launch, node *extra)
{
    node *inputs[] = {job->base, job->positions, extra ? extra : job->values, job->values};
    return node_kernel(c, (lz_dtype)job->base->dtype, &job->base->shape, launch, extra ? 4 : 3,
                       inputs);
}

static node *scatter_in_order(call *c, const scatter *job, bool add)
{
    int64_t width = 1, grain = 1;
    if (!call_limits(c)->gpu_form) {
        int64_t bands = divide_up(greatest(call_limits(c)->compute_units, 1), job->before);
        width = least(greatest(divide_up(job->after, bands), 32), job->after);
        grain = divide_up(CPU_LEAST_WORK, width * job->m);
    }
    fixed_launch launch =
        scatter_launch(c, job, "scatter_in_order", add ? ADD_IN_ORDER : WRITE_IN_ORDER,
                       job->before * divide_up(job->after, width), grain, 1);
    fixed_append(&launch, width);
    return scatter_run(c, job, &launch, NULL);
}

static node *scatter_write_claimed(call *c, const scatter *job)
{
    lz_shape shape = {1, {job->n}};
    node *owners = node_empty(c, LZ_UINT32, &shape);
    for (int clear = 1; owners && clear >= 0; clear--) {
        fixed_launch claim = fixed_launch_over(c, cl_scatter, "claim_positions", CLAIM, job->m, 1);
        fixed_append(&claim, clear);
        claim.in_place = 1;
        owners = node_kernel(c, LZ_UINT32, &shape, &claim, 2, (node *[]){owners, job->positions});
    }
    if (!owners)
        return NULL;
    fixed_launch launch = scatter_launch(c, job, "write_claimed", WRITE_CLAIMED,
                                         job->before * job->m * job->after, 1, 1);
    return scatter_run(c, job, &launch, owners);
}

static node *scatter_add_sorted(call *c, scatter job)
{
    job.cast_from = (lz_dtype)job.positions->dtype;
    /* Narrow keys sort in half the time. */
    node *keys = node_cast(c, job.positions, position_dtype(job.n));
    node *order = node_argsort(c, keys, job.m, false);
    job.positions = node_sort(c, keys, job.m, false);
    if (!job.positions)
        return NULL;
    fixed_launch launch =
        scatter_launch(c, &job, "add_sorted", ADD_SORTED, job.before * job.m * job.after, 1, 1);
    return scatter_run(c, &job, &launch, order);
}

/* Whether the output is small enough, and the values many enough, to sum in local memory. */
static bool scatter_suits_local(const call *c, const scatter *job)
{
    int64_t columns = job->before * job->after;
    int64_t capacity = LOCAL_BYTES / (int64_t)lz_dtype_size((lz_dtype)job->base->dtype);
    return call_limits(c)->local_bytes > LOCAL_BYTES && columns * job->n <= capacity &&
           job->m >= 8 * job->n && (call_limits(c)->gpu_form || columns * job->m > CPU_LEAST_WORK);
}

static node *scatter_add_atomic(call *c, const scatter *job)
{
    lz_dtype dtype = (lz_dtype)job->base->dtype;
    int64_t parts = dtype_is_complex(dtype) ? 2 : 1, columns = job->before * job->after * parts;
    int ptx = call_limits(c)->inline_ptx ? WITH_PTX : 0, local_size = fixed_local_size(c, 0);
    if (!scatter_suits_local(c, job)) {
        fixed_launch launch =
            scatter_launch(c, job, "add_atomic", ADD_ATOMIC + ptx, columns * job->m, 4, parts);
        return scatter_run(c, job, &launch, NULL);
    }
    int64_t cells = columns * job->n, copies = 1;
    int64_t capacity = LOCAL_BYTES / (int64_t)lz_dtype_size(dtype_real(dtype));
    while (2 * copies <= least(local_size, 32) && 2 * copies * cells <= capacity)
        copies *= 2;
    int64_t grain = local_size > 1 ? greatest(4 * cells / local_size, 32) : CPU_LEAST_WORK;
    fixed_launch launch =
        scatter_launch(c, job, "add_local", ADD_LOCAL + ptx, columns * job->m, grain, parts);
    fixed_append(&launch, cells, copies);
    return scatter_run(c, job, &launch, NULL);
}

/* Whether giving each work-item all the positions of some columns keeps the device busy. */
static bool scatter_suits_order(const call *c, const scatter *job)
{
    const device_limits *limits = call_limits(c);
    return !limits->gpu_form || job->m <= FEW_POSITIONS ||
           job->after >= 256 * (int64_t)limits->compute_units;
}

static node *scatter_add(call *c, scatter job)
{
    lz_dtype dtype = (lz_dtype)job.base->dtype;
    const device_limits *limits = call_limits(c);
    bool ordered = (dtype_is_inexact(dtype) && call_math(c) != LZ_MATH_FAST) ||
                   (dtype_needs_doubles(dtype) && !limits->long_atomics);
    bool in_order = scatter_suits_order(c, &job), narrow = lz_dtype_size(dtype) < 4;
    if (ordered || job.values->dtype != dtype)
        return in_order ? scatter_in_order(c, &job, true) : scatter_add_sorted(c, job);
    /* There are no atomics on fewer than four bytes, and float16 is summed in float. */
    if (dtype == LZ_FLOAT16 || (narrow && !in_order)) {
        lz_dtype wide = dtype == LZ_FLOAT16 ? LZ_FLOAT32 : LZ_UINT32;
        job.cast_from = dtype;
        job.base = node_cast(c, job.base, wide);
        job.values = node_cast(c, job.values, wide);
        if (!job.base || !job.values)
            return NULL;
    }
    bool cpu_local = !limits->gpu_form && !narrow && scatter_suits_local(c, &job);
    node *sums =
        in_order && !cpu_local ? scatter_in_order(c, &job, true) : scatter_add_atomic(c, &job);
    return node_cast(c, sums, dtype);
}

static node *scatter_choose(call *c, scatter job, bool add)
{
    node *result = add ? scatter_add(c, job)
                   : scatter_suits_order(c, &job) || job.m > UINT32_MAX
                       ? scatter_in_order(c, &job, false)
                       : scatter_write_claimed(c, &job);
    return fixed_weigh(result, 3, (node *[]){job.base, job.positions, job.values});
}

static node *scatter_apply(call *c, scatter job, bool add)
{
    if (job.m == 0 || shape_size(&job.base->shape) == 0)
        return job.base;
    /* One value that has been broadcast need not be stored many times over. */
    if (job.values->kind == NODE_VIEW && shape_size(&job.values->operands[0]->shape) == 1)
        job.values = job.values->operands[0];
    return scatter_choose(c, job, add);
}

static scatter scatter_on_axis(node *base, node *positions, node *values, int axis)
{
    const lz_shape *whole = &base->shape;
    return (scatter){.base = base,
                     .positions = positions,
                     .values = values,
                     .before = shape_span(whole, 0, axis),
                     .n = whole->extents[axis],
                     .m = positions->shape.extents[0],
                     .after = shape_span(whole, axis + 1, whole->rank - axis - 1)};
}

node *node_scatter(call *c, node *base, node *positions, node *values, bool add)
{
    if (positions && positions->dtype == LZ_BOOL)
        positions = node_cast(c, positions, LZ_UINT8);
    if (!base || !positions || !values || c->failure)
        return NULL;
    return scatter_apply(c, scatter_on_axis(base, positions, values, 1), add);
}

lz_dtype addend_dtype(const call *c, lz_dtype base, lz_dtype given)
{
    given = dtype_is_complex(base) || base == LZ_BOOL ? given : dtype_real(given);
    lz_dtype common = dtype_promote(base, given);
    /* Converting first changes no sum that wraps around, and only rounding in one of floats. */
    bool converts = dtype_is_inexact(base) ? call_math(c) == LZ_MATH_FAST
                    : base == LZ_BOOL      ? dtype_is_complex(given)
                                           : !dtype_is_inexact(given);
    return converts || common == base ? base : dtype_computed(common);
}

node *node_of_addend(call *c, lz_operand values, lz_dtype base)
{
    if (values.kind == LZ_OPERAND_ARRAY) {
        node *given = call_node(c, values.as.array);
        return given ? node_cast(c, given, addend_dtype(c, base, given->dtype)) : NULL;
    }
    lz_dtype own = number_default_dtype(values);
    bool is_taken = own == LZ_NO_DTYPE || dtype_is_complex(own) || dtype_takes_kind(base, own);
    return node_of_operand(c, values, is_taken ? base : own);
}

/* ---- Requests ---- */

node *node_scatter_as_requested(call *c, node *base, node *positions, node *values, int axis,
                                bool add)
{
    if (!base || !positions || !values || c->failure)
        return NULL;
    return scatter_choose(c, scatter_on_axis(base, positions, values, axis), add);
}

int64_t scatter_elements_touched(const node *kernel, int operand)
{
    int64_t whole = shape_size(operand < 0 ? &kernel->shape : &kernel->operands[operand]->shape);
    const fixed_launch *launch = fixed_launch_of(kernel, cl_scatter, NULL);
    if (!launch || !launch->in_place)
        return whole;
    scatter_method method = (scatter_method)(launch->variant % WITH_PTX);
    int64_t m = shape_size(&kernel->operands[1]->shape);
    if (method == CLAIM ? operand <= 0 : method == WRITE_CLAIMED && operand == 2)
        return least(whole, m);
    if (operand > 0)
        return whole;
    if (operand == 0 && (method == WRITE_IN_ORDER || method == WRITE_CLAIMED))
        return 0;
    int64_t n = launch->numbers[2];
    return whole / n * least(n, m);
}

static uncast input_before_cast(const node *input, lz_dtype dtype)
{
    const node *under = node_under_cast(input);
    return (uncast){input->dtype != dtype && under->dtype == dtype ? under : input, dtype};
}

static int scatter_axis(const node *kernel, scatter_method method)
{
    const int64_t *numbers = kernel->as.detail->launch.numbers;
    const lz_shape *whole = &kernel->shape;
    bool in_parts = method >= ADD_ATOMIC && dtype_is_complex((lz_dtype)kernel->dtype);
    int64_t n = numbers[2], after = in_parts ? numbers[4] / 2 : numbers[4];
    int axis = 0;
    while (axis < whole->rank - 1 && (whole->extents[axis] != n ||
                                      shape_span(whole, axis + 1, whole->rank - axis - 1) != after))
        axis++;
    return axis;
}

bool scatter_recognise(const node *n, scatter_request *request)
{
    const node *kernel = node_under_cast(n), *positions = kernel->operands[1];
    const fixed_launch *launch = fixed_launch_of(kernel, cl_scatter, NULL);
    scatter_method method = launch ? (scatter_method)(launch->variant % WITH_PTX) : CLAIM;
    if (method == CLAIM || (kernel != n) != (launch->cast_from && method != ADD_SORTED))
        return false;
    request->base = input_before_cast(kernel->operands[0], (lz_dtype)n->dtype);
    const node *values = kernel->operands[kernel->operand_count - 1];
    request->values =
        input_before_cast(values, values->dtype != kernel->dtype ? values->dtype : n->dtype);
    lz_dtype position_type = (lz_dtype)positions->dtype;
    sort_request sort;
    if (method == ADD_SORTED) {
        position_type = (lz_dtype)launch->cast_from;
        positions = sort_recognise(positions, &sort) ? sort.source : positions;
    }
    request->positions = input_before_cast(positions, position_type);
    request->axis = scatter_axis(kernel, method);
    request->adds = method != WRITE_IN_ORDER && method != WRITE_CLAIMED;
    return true;
}

/* ---- The public calls ---- */

static node *scatter_along(call *c, node *base, node *indices, node *values, int axis, bool add)
{
    const lz_shape *whole = &base->shape;
    if (!dtype_is_integer((lz_dtype)indices->dtype))
        return call_fail(c, LZ_ERROR_TYPE, "the indices must be integers, not %s",
                         lz_dtype_name((lz_dtype)indices->dtype));
    if (whole->rank - 1 + indices->shape.rank > LZ_MAX_RANK)
        return call_fail(c, LZ_ERROR_LIMIT, "the values would have more than %d axes", LZ_MAX_RANK);

    lz_shape shape = shape_splice(whole, axis, 1, &indices->shape);
    values = node_broadcast(c, values, &shape);
    node *positions = node_check(c, node_ravel(c, indices), whole->extents[axis]);
    return values && positions
               ? scatter_apply(c, scatter_on_axis(base, positions, values, axis), add)
               : NULL;
}

static lz_array scatter_call(lz_site site, lz_array base, lz_array indices, lz_operand values,
                             int axis, bool add)
{
    call c;
    node *target = call_begin_on(&c, site, add ? "scatter_add" : "scatter", base);
    node *places = call_node(&c, indices);
    if (!target || !places || !call_check_axis(&c, &axis, target->shape.rank))
        return call_finish(&c, NULL);
    node *given = (add ? node_of_addend : node_of_operand)(&c, values, (lz_dtype)target->dtype);
    return call_finish(&c, scatter_along(&c, target, places, given, axis, add));
}

lz_array lz_scatter_at(lz_site site, lz_array base, lz_array indices, lz_operand values, int axis)
{
    return scatter_call(site, base, indices, values, axis, false);
}

lz_array lz_scatter_add_at(lz_site site, lz_array base, lz_array indices, lz_operand values,
                           int axis)
{
    return scatter_call(site, base, indices, values, axis, true);
}
