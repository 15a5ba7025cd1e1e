/* IR_SCATTER, and the choice among the kernels of scatter.cl. */
#include "jit/base/numbers.h"
#include "jit/ir/fixed.h"
#include "jit/ir/rules.h"

/* The shape of the elements that the positions pick. */
static lz_shape picked_shape(const ir_instruction *in)
{
    lz_shape shape = in->operands[0]->shape;
    shape.extents[ir_axis(in)] = in->operands[1]->shape.extents[0];
    return shape;
}

/* Operand 0 with the values of operand 2 written at the positions of operand 1, which must be in
 * range, or added there if `op` is set. Of equal positions the last is written. Values that are
 * added may have a wider type, in which each sum is then made. */
ir_problem scatter_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 3);
    const ir_instruction *base = in->operands[0], *positions = in->operands[1],
                         *values = in->operands[2];
    IR_REQUIRE(axes_name_one(in->axes, base->shape.rank), SHAPE, "it takes one axis");
    IR_REQUIRE(dtype_is_integer(positions->dtype) && positions->shape.rank == 1, TYPE,
               "the positions must be 1-D integers");
    bool widens = in->op && dtype_order(values->dtype) > dtype_order(base->dtype) &&
                  !dtype_is_short_float(values->dtype) &&
                  dtype_is_complex(values->dtype) == dtype_is_complex(base->dtype);
    IR_REQUIRE(values->dtype == base->dtype || widens, TYPE,
               "the values must have the base's type");
    lz_shape picked = picked_shape(in);
    int64_t size = shape_size(&values->shape);
    IR_REQUIRE(
        shape_size(&base->shape) > 0 && shape_size(&picked) > 0 &&
            (size == 1 || size == shape_size(&picked)),
        SHAPE,
        "there must be one value, or one for each element that is picked, and no empty array");
    in->dtype = base->dtype;
    in->shape = base->shape;
    return IR_SOUND;
}

/* Whether scatter() makes this very instruction of the indices under the positions' check. */
static bool scatter_is_plain(const ir_instruction *in)
{
    const ir_instruction *positions = in->operands[1], *values = in->operands[2];
    if (positions->kind != IR_CHECK || positions->op != CHECK_INDEX ||
        positions->as.number != in->shape.extents[ir_axis(in)] ||
        (values->kind == IR_VIEW && shape_size(&values->operands[0]->shape) == 1))
        return false;
    lz_shape picked = picked_shape(in);
    return values->shape.rank == 0 || shape_equal(&picked, &values->shape);
}

void scatter_print(printer *p, const ir_instruction *in)
{
    bool plain = scatter_is_plain(in);
    print(p, "%sscatter%s", plain ? "" : "lz.", in->op ? "_add" : "");
    print_value(p, "(", in->operands[0]);
    print_value(p, ", ", plain ? in->operands[1]->operands[0] : in->operands[1]);
    print_value(p, ", ", in->operands[2]);
    print(p, ", axis=%d)", ir_axis(in));
}

/* ---- Kernels ---- */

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
    WITH_PTX = 8,
    WITH_TILES = 16
} scatter_method;

enum {
    LOCAL_BYTES = 31 * 1024 /* OpenCL promises 32 KiB, and drivers take a little */
};

enum {
    FEW_POSITIONS = 32,      /* a GPU's work-item may as well loop over these */
    CPU_LEAST_WORK = 1 << 15 /* values that are worth waking a thread for */
};

typedef struct scatter {
    ir_builder *b;
    const device_limits *limits;
    const ir_instruction *base, *positions, *values;
    int64_t before, n, m, after;
} scatter;

/* A launch in place over `count` tasks, where each element is taken as `parts` numbers. */
static fixed_launch scatter_launch(const scatter *job, const char *name, int variant, int64_t count,
                                   int64_t grain, int64_t parts)
{
    fixed_launch launch = fixed_launch_over(job->limits, cl_scatter, name, variant, count, grain);
    int64_t mask = shape_size(&job->values->shape) == 1 ? parts - 1 : -1;
    fixed_append(&launch, job->n, job->m, job->after * parts, mask);
    launch.in_place = 1;
    /* Only the cells that the positions pick are written, and those are read only to add
     * to them. */
    scatter_method method = (scatter_method)(variant % WITH_PTX);
    launch.touched[0] = job->before * least(job->n, job->m) * job->after;
    launch.touched[1] =
        method == WRITE_IN_ORDER || method == WRITE_CLAIMED ? -1 : launch.touched[0];
    if (method == WRITE_CLAIMED)
        launch.touched[3] = least(job->n, job->m);
    return launch;
}

/* `extra`, if there is one, goes between the positions and the values. */
static const ir_instruction *scatter_run(const scatter *job, const fixed_launch *launch,
                                         const ir_instruction *extra)
{
    const ir_instruction *inputs[] = {job->base, job->positions, extra ? extra : job->values,
                                      job->values};
    return ir_kernel(job->b, (lz_dtype)job->base->dtype, &job->base->shape, launch, extra ? 4 : 3,
                     inputs);
}

static const ir_instruction *scatter_in_order(const scatter *job, bool add)
{
    int64_t width = 1, grain = 1;
    if (!job->limits->gpu_form) {
        int64_t bands = divide_up(greatest(job->limits->compute_units, 1), job->before);
        width = least(greatest(divide_up(job->after, bands), 32), job->after);
        grain = divide_up(CPU_LEAST_WORK, width * job->m);
    }
    fixed_launch launch =
        scatter_launch(job, "scatter_in_order", add ? ADD_IN_ORDER : WRITE_IN_ORDER,
                       job->before * divide_up(job->after, width), grain, 1);
    fixed_append(&launch, width);
    return scatter_run(job, &launch, NULL);
}

static const ir_instruction *scatter_write_claimed(const scatter *job)
{
    lz_shape shape = {1, {job->n}};
    const ir_instruction *owners =
        ir_add(job->b, (ir_instruction){IR_EMPTY, LZ_UINT32, .shape = shape});
    for (int clear = 1; owners && clear >= 0; clear--) {
        fixed_launch claim =
            fixed_launch_over(job->limits, cl_scatter, "claim_positions", CLAIM, job->m, 1);
        fixed_append(&claim, clear);
        claim.in_place = 1;
        claim.touched[0] = claim.touched[1] = least(job->n, job->m);
        owners = ir_kernel(job->b, LZ_UINT32, &shape, &claim, 2,
                           (const ir_instruction *[]){owners, job->positions});
    }
    if (!owners)
        return NULL;
    fixed_launch launch = scatter_launch(job, "write_claimed", WRITE_CLAIMED,
                                         job->before * job->m * job->after, 1, 1);
    return scatter_run(job, &launch, owners);
}

static const ir_instruction *keys_sort(const scatter *job, const ir_instruction *keys,
                                       uint8_t component)
{
    return ir_add(job->b, (ir_instruction){IR_SORT, .component = component, IR_OPERANDS(keys),
                                           .as.number = job->m});
}

static const ir_instruction *scatter_add_sorted(scatter job)
{
    /* Narrow keys sort in half the time. */
    const ir_instruction *keys = ir_cast(job.b, job.positions, position_dtype(job.n));
    const ir_instruction *order = keys_sort(&job, keys, SORTED_POSITIONS);
    job.positions = keys_sort(&job, keys, SORTED_VALUES);
    if (!job.positions)
        return NULL;
    int tiles = job.limits->local_bytes >= AMPLE_LOCAL_BYTES ? WITH_TILES : 0;
    fixed_launch launch = scatter_launch(&job, "add_sorted", ADD_SORTED + tiles,
                                         job.before * job.m * job.after, 1, 1);
    return scatter_run(&job, &launch, order);
}

/* Whether the output is small enough, and the values many enough, to sum in local memory. */
static bool scatter_suits_local(const scatter *job)
{
    int64_t columns = job->before * job->after;
    int64_t capacity = LOCAL_BYTES / (int64_t)lz_dtype_size((lz_dtype)job->base->dtype);
    return job->limits->local_bytes > LOCAL_BYTES && columns * job->n <= capacity &&
           job->m >= 8 * job->n && (job->limits->gpu_form || columns * job->m > CPU_LEAST_WORK);
}

static const ir_instruction *scatter_add_atomic(const scatter *job)
{
    lz_dtype dtype = (lz_dtype)job->base->dtype;
    int64_t parts = dtype_is_complex(dtype) ? 2 : 1, columns = job->before * job->after * parts;
    int ptx = job->limits->inline_ptx ? WITH_PTX : 0, local_size = fixed_local_size(job->limits, 0);
    if (!scatter_suits_local(job)) {
        fixed_launch launch =
            scatter_launch(job, "add_atomic", ADD_ATOMIC + ptx, columns * job->m, 4, parts);
        return scatter_run(job, &launch, NULL);
    }
    int64_t cells = columns * job->n, copies = 1;
    int64_t capacity = LOCAL_BYTES / (int64_t)lz_dtype_size(dtype_real(dtype));
    while (2 * copies <= least(local_size, 32) && 2 * copies * cells <= capacity)
        copies *= 2;
    int64_t grain = local_size > 1 ? greatest(4 * cells / local_size, 32) : CPU_LEAST_WORK;
    fixed_launch launch =
        scatter_launch(job, "add_local", ADD_LOCAL + ptx, columns * job->m, grain, parts);
    fixed_append(&launch, cells, copies);
    return scatter_run(job, &launch, NULL);
}

/* Whether giving each work-item all the positions of some columns keeps the device busy. */
static bool scatter_suits_order(const scatter *job)
{
    const device_limits *limits = job->limits;
    return !limits->gpu_form || job->m <= FEW_POSITIONS ||
           job->after >= 256 * (int64_t)limits->compute_units;
}

static const ir_instruction *scatter_add(scatter job, lz_math math)
{
    lz_dtype dtype = (lz_dtype)job.base->dtype;
    const device_limits *limits = job.limits;
    bool ordered = (dtype_is_inexact(dtype) && math != LZ_MATH_FAST) ||
                   (dtype_needs_doubles(dtype) && !limits->long_atomics);
    bool in_order = scatter_suits_order(&job), narrow = lz_dtype_size(dtype) < 4;
    if (ordered || job.values->dtype != dtype)
        return in_order ? scatter_in_order(&job, true) : scatter_add_sorted(job);
    /* There are no atomics on fewer than four bytes, and short floats are summed in float. */
    if (dtype_is_short_float(dtype) || (narrow && !in_order)) {
        lz_dtype wide = dtype_is_inexact(dtype) ? LZ_FLOAT32 : LZ_UINT32;
        job.base = ir_cast(job.b, job.base, wide);
        job.values = ir_cast(job.b, job.values, wide);
        if (!job.base || !job.values)
            return NULL;
    }
    bool cpu_local = !limits->gpu_form && !narrow && scatter_suits_local(&job);
    const ir_instruction *sums =
        in_order && !cpu_local ? scatter_in_order(&job, true) : scatter_add_atomic(&job);
    return ir_cast(job.b, sums, dtype);
}

const ir_instruction *scatter_expand(ir_builder *b, const ir_instruction *in,
                                     const ir_target *target)
{
    int axis = ir_axis(in);
    scatter job = {.b = b,
                   .limits = target->limits,
                   .base = in->operands[0],
                   .positions = in->operands[1],
                   .values = in->operands[2],
                   .before = shape_span(&in->shape, 0, axis),
                   .n = in->shape.extents[axis],
                   .m = in->operands[1]->shape.extents[0],
                   .after = shape_span(&in->shape, axis + 1, in->shape.rank - axis - 1)};
    if (in->op)
        return scatter_add(job, target->math);
    return scatter_suits_order(&job) || job.m > UINT32_MAX ? scatter_in_order(&job, false)
                                                           : scatter_write_claimed(&job);
}
