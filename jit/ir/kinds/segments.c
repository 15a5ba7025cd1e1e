/* IR_SEGMENTS, and the choice among the kernels of segments.cl. */
#include "jit/base/numbers.h"
#include "jit/ir/fixed.h"
#include "jit/ir/rules.h"

static op_id segment_op_id(segment_op how)
{
    static const op_id rows[] = {OP_ADD,  OP_MULTIPLY,    OP_MINIMUM,    OP_MAXIMUM,    OP_FMIN,
                                 OP_FMAX, OP_BITWISE_AND, OP_BITWISE_OR, OP_BITWISE_XOR};
    return rows[how];
}

/* Operand 0 combined by `op`, in its own type, over the segments of one axis that start at operand
 * 1. With SEGMENTS_BY_STARTS the last runs to the end, and each has at least one element. With
 * SEGMENTS_BY_OFFSETS one more number ends the last, and any may be empty. Numbers out of range are
 * clamped. */
ir_problem segments_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 2);
    const ir_instruction *terms = in->operands[0], *bounds = in->operands[1];
    IR_REQUIRE(axes_name_one(in->axes, terms->shape.rank), SHAPE, "it takes one axis");
    IR_REQUIRE(in->op <= SEGMENT_XOR && in->component <= SEGMENTS_BY_OFFSETS, ARGUMENT,
               "there is no such op or part");
    IR_REQUIRE(in->op < SEGMENT_AND || !dtype_is_inexact(terms->dtype), TYPE,
               "bitwise operations need integers or bool");
    IR_REQUIRE(!dtype_is_short_float(terms->dtype), TYPE,
               "float16 and bfloat16 must be cast to float32 first");
    IR_REQUIRE(dtype_holds_positions(bounds->dtype) && bounds->shape.rank == 1, TYPE,
               "the bounds must be 1-D, and int32 or int64");
    IR_REQUIRE(shape_size(&terms->shape) > 0 && bounds->shape.extents[0] > in->component, SHAPE,
               "there must be elements and segments");
    in->dtype = terms->dtype;
    in->shape = terms->shape;
    in->shape.extents[ir_axis(in)] = bounds->shape.extents[0] - in->component;
    return IR_SOUND;
}

void segments_print(printer *p, const ir_instruction *in)
{
    print_primitive(p, in);
}

/* ---- Kernels ---- */

extern const char cl_segments[];

/* These are also in segments.cl. */
typedef enum segment_method {
    CUT,
    BY_GROUPS,
    BY_ITEMS,
    BY_COLUMNS,
    JOIN
} segment_method;

enum {
    SPLIT = 2,
    ONE_LINE = 4,
    METHOD_SHIFT = 3,
    CPU_STRIP = 128
};

enum {
    WARP_ITEMS = 32,
    GROUP_LANES = 8,
    GROUP_ITEMS = 128,        /* more wait longer at barriers */
    GPU_WHOLE_LINE = 1 << 14, /* up to here one group is done before three more launches would be */
    CPU_TILE = 1 << 15,
    SHORTEST_WALK = 128, /* tiles for a work-item of a GPU */
    LONGEST_WALK = 4096,
    NARROW_COUNT = INT32_MAX - (1 << 20)
};

typedef struct segmenter {
    ir_builder *b;
    const device_limits *limits;
    const ir_instruction *in;
    int64_t before, length, after, segments;
    int64_t path; /* the elements and the segments of one line */
    segment_method method;
    int64_t tile_size, tiles, strips;
    int local_size;
    kernel_frame frame;
} segmenter;

static int lanes_within(const segmenter *job, int64_t extent)
{
    int64_t fit = job->limits->vector_bytes / (int64_t)lz_dtype_size(job->in->dtype);
    return (int)greatest(1, least(least(fit, 8), power_above(extent + 1) / 2));
}

static void groups_arrange(segmenter *job)
{
    job->method = BY_GROUPS;
    job->frame.width = GROUP_LANES;
    job->frame.spread = WARP_ITEMS;
    job->strips = job->after;
    job->tile_size = job->path <= GPU_WHOLE_LINE ? job->path : job->local_size * job->frame.width;
}

static void items_arrange(segmenter *job)
{
    job->method = BY_ITEMS;
    job->frame.width = (uint8_t)lanes_within(job, INT32_MAX);
    job->strips = 1;
    job->tile_size = job->path <= (int64_t)2 * CPU_TILE ? job->path : CPU_TILE;
}

static void columns_arrange(segmenter *job)
{
    const device_limits *limits = job->limits;
    int width = lanes_within(job, job->after);
    /* A GPU's work-item has one whole vector. */
    while (limits->gpu_form && (width > 4 || job->after % width != 0))
        width /= 2;
    job->method = BY_COLUMNS;
    job->frame.lane_axis = 2;
    job->frame.width = (uint8_t)width;
    job->strips = divide_up(job->after, job->local_size > 1 ? width : CPU_STRIP);
    int64_t tasks = (limits->gpu_form ? 4096 : 16) * (int64_t)limits->compute_units;
    int64_t even = divide_up(job->path, divide_up(tasks, job->before * job->strips));
    int64_t shortest =
        limits->gpu_form ? SHORTEST_WALK : 2 * CPU_TILE / least(job->after, CPU_STRIP);
    job->tile_size =
        job->path <= shortest ? job->path : least(greatest(even, shortest), LONGEST_WALK);
}

/* On a GPU, lines go to single work-items if they are short, or many and side by side. */
static void method_choose(segmenter *job)
{
    size_t state = frame_state_bytes(&job->frame), term = lz_dtype_size(job->in->dtype);
    int each = (int)((GROUP_LANES + 1) * term + 2 * state);
    job->local_size = (int)least(fixed_local_size(job->limits, each), GROUP_ITEMS);
    bool small = job->path <= GPU_WHOLE_LINE && job->before * job->after <= 1024;
    bool walks = job->path <= SHORTEST_WALK || (job->after >= 8 && !small);
    if (!job->limits->gpu_form && job->after == 1)
        items_arrange(job);
    else if (job->local_size < WARP_ITEMS || walks)
        columns_arrange(job);
    else
        groups_arrange(job);
    job->tiles = divide_up(job->path, job->tile_size);
    job->frame.wide = job->path > NARROW_COUNT / job->before / job->after;
}

static fixed_launch launch_begin(const segmenter *job, const char *name, segment_method method)
{
    int variant = job->in->component | (job->tiles > 1 ? SPLIT : 0) |
                  (job->before * job->after == 1 ? ONE_LINE : 0) | (int)method << METHOD_SHIFT;
    fixed_launch launch = {.name = name,
                           .source = cl_segments,
                           .variant = variant,
                           .local_size = job->local_size,
                           .frame = job->frame};
    launch.frame.has_scratch = job->tiles > 1;
    fixed_append(&launch, job->length, job->segments, job->after, job->tiles, job->tile_size);
    return launch;
}

static const ir_instruction *tiles_cut(const segmenter *job)
{
    fixed_launch launch = fixed_launch_over(job->limits, cl_segments, "segments_cut", CUT,
                                            job->tiles + 1, job->limits->gpu_form ? 1 : 1024);
    fixed_append(&launch, job->segments, job->tile_size, job->length);
    launch.touched[1] = job->tiles;
    return ir_kernel(job->b, position_dtype(job->segments + 1), &(lz_shape){1, {job->tiles + 1}},
                     &launch, 1, &job->in->operands[1]);
}

static const ir_instruction *tiles_reduce(const segmenter *job, const ir_instruction *cuts,
                                          const ir_instruction *carries)
{
    static const char *const names[] = {[BY_GROUPS] = "segments_by_groups",
                                        [BY_ITEMS] = "segments_by_items",
                                        [BY_COLUMNS] = "segments_by_columns"};
    fixed_launch launch = launch_begin(job, names[job->method], job->method);
    int64_t tasks = job->before * job->tiles * job->strips;
    int64_t each = job->tile_size * least(job->after, CPU_STRIP);
    int64_t share = job->limits->gpu_form ? 1 : divide_up(CPU_TILE, each);
    fixed_append(&launch, tasks, share);
    launch.groups = job->method == BY_GROUPS ? tasks : divide_up(tasks, share * job->local_size);
    lz_shape lines = {3, {job->before, job->length, job->after}};
    const ir_instruction *inputs[] = {ir_reshape(job->b, job->in->operands[0], &lines),
                                      job->in->operands[1], cuts, carries};
    return ir_kernel(job->b, job->in->dtype, &job->in->shape, &launch, cuts ? 4 : 2, inputs);
}

static const ir_instruction *tiles_join(const segmenter *job, const ir_instruction *const *inputs)
{
    fixed_launch launch = launch_begin(job, "segments_join", JOIN);
    launch.variant &= ~SEGMENTS_BY_OFFSETS;
    launch.frame.width = 0;
    launch.in_place = 1;
    launch.local_size =
        (int)least(job->local_size, job->tiles > WARP_ITEMS ? GROUP_ITEMS : WARP_ITEMS);
    launch.groups = job->before * job->after * divide_up(job->tiles, launch.local_size);
    launch.touched[0] = job->before * job->after * least(job->tiles, job->segments);
    launch.touched[1] = -1;
    return ir_kernel(job->b, job->in->dtype, &job->in->shape, &launch, 3, inputs);
}

const ir_instruction *segments_expand(ir_builder *b, const ir_instruction *in,
                                      const ir_target *target)
{
    int axis = ir_axis(in);
    segmenter job = {
        .b = b,
        .limits = target->limits,
        .in = in,
        .before = shape_span(&in->shape, 0, axis),
        .length = in->operands[0]->shape.extents[axis],
        .after = shape_span(&in->shape, axis + 1, in->shape.rank - axis - 1),
        .segments = in->shape.extents[axis],
        .frame = {
            .dtype = in->dtype, .op = (uint8_t)segment_op_id(in->op), .lane_axis = 1, .spread = 1}};
    job.path = job.length + job.segments;
    method_choose(&job);
    if (job.tiles == 1)
        return tiles_reduce(&job, NULL, NULL);
    lz_shape room = {
        4, {job.before * job.after, job.tiles, 2, (int64_t)frame_state_bytes(&job.frame)}};
    const ir_instruction *cuts = tiles_cut(&job);
    const ir_instruction *carries = ir_add(b, (ir_instruction){IR_EMPTY, LZ_UINT8, .shape = room});
    const ir_instruction *reduced = carries ? tiles_reduce(&job, cuts, carries) : NULL;
    return reduced ? tiles_join(&job, (const ir_instruction *[]){reduced, cuts, carries}) : NULL;
}
