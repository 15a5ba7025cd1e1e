/* The schedule of the GPU's tiled frame: an engine, one of its few shapes of tile, and a split. */
#include "jit/ir/kinds/tiles_gpu.h"

#include "jit/base/numbers.h"
#include "jit/ir/tuning.h"

extern const char cl_tiles_gpu[], cl_tiles_gpu_slices[], cl_tiles_gpu_registers[],
    cl_tiles_gpu_stages[], cl_tiles_gpu_tensor[], cl_tiles_gpu_warpgroups[], cl_chain_gpu[];

enum {
    WARP = 32,
    WARPGROUP_COLUMNS = 256, /* a warp has so many only as one of Hopper's warpgroups */
    QUAD = 4,                /* the lanes of the portable engine's vectors */
    COPY_BYTES = 16,         /* of cp.async */
    PANEL = 64,              /* short floats across the banks of local memory */
    NARROW = 16,             /* a tile with this span is for products no wider */
    WHOLE_ROW = 128,         /* so many columns stay in one tile, whose epilogue can reduce them */
    PORTABLE_TOTALS = 256,   /* bytes of totals that any GPU's item can keep in registers */
    PART_MULTIPLE = 64,      /* so that a part has whole slices in any shape */
    LEAST_PART = 128,        /* of the depth; a shorter one would cost more to store */
    HOPPER = 9,              /* its generation of tensor cores */
    HOPPER_LOCAL = 192 << 10 /* its driver states 48 KiB, and grants this */
};

/* clang-format off */
static const tile_shape word_shapes[] = {
    /* rows, columns, depth;  own rows, columns;  stages, resident */
    {128,  16, 32,   4,  4,   2, 4},
    {128, 128,  8,   8, 16,   2, 2},
    {128,  64, 16,   8,  8,   2, 3},
    { 64,  64, 16,   4,  8,   2, 4},
    { 16, 128, 16,   4,  4,   2, 4},
    { 32,  32, 16,   4,  4,   2, 8}, {0}};
static const tile_shape double_word_shapes[] = {
    {128,  16,  8,   4,  4,   2, 4},
    { 64,  64,  8,   4,  4,   2, 2},
    { 16, 128,  8,   4,  4,   2, 4},
    { 32,  32, 16,   4,  4,   2, 8}, {0}};
static const tile_shape short_tensor_shapes[] = {
    {128, 256, 64,  16,256,   4, 1},
    {128, 128, 64,  64, 64,   3, 2},
    { 64, 128, 64,  32, 64,   3, 3},
    { 64,  64, 64,  32, 32,   3, 4}, {0}};
/* With a third stage it would need every byte of the 48 KiB that the other generations state. */
static const tile_shape lean_tensor_shapes[] = {
    { 64,  64, 64,  32, 32,   2, 3}, {0}};
static const tile_shape float_tensor_shapes[] = {
    {128, 128, 32,  64, 64,   3, 2},
    { 64,  64, 16,  32, 32,   4, 4},
    { 32, 128, 16,  32, 32,   3, 4},
    { 32,  32, 16,  16, 16,   4, 8}, {0}};
/* Warps of 64 by 32 are a little faster, but ptxas then spills totals, and has got those wrong. */
static const tile_shape double_tensor_shapes[] = {
    { 64, 128, 16,  32, 32,   3, 1},
    { 64,  64, 16,  32, 32,   3, 2},
    { 32, 128, 16,  32, 32,   3, 2},
    { 32,  32, 16,  16, 16,   3, 6}, {0}};
/* clang-format on */

/* ---- Engines ---- */

/* Tensor cores round float32 operands to 11 bits, and multiply doubles fast only from Hopper on. */
engine engine_of(const contraction *job, const ir_target *target)
{
    int generation = job->pair == PAIR_MULTIPLY_ADD ? target->limits->tensor_cores : 0;
    if (generation > 0 && dtype_is_short_float(job->operands))
        return (engine){generation == HOPPER ? short_tensor_shapes : lean_tensor_shapes,
                        .element_bytes = 2, .mma_depth = 16};
    if (generation > 0 && job->operands == LZ_FLOAT32 && target->math == LZ_MATH_FAST)
        return (engine){float_tensor_shapes, .element_bytes = 4, .mma_depth = 8};
    if (generation >= HOPPER && job->operands == LZ_FLOAT64)
        return (engine){double_tensor_shapes, .element_bytes = 8, .mma_depth = 8};
    int bytes = (int)lz_dtype_size(job->total);
    return (engine){bytes == 8 ? double_word_shapes : word_shapes, .element_bytes = bytes,
                    .unrolls = generation > 0};
}

/* ---- Shapes ---- */

static bool shape_has_warpgroups(const tile_shape *s)
{
    return s->own_columns == WARPGROUP_COLUMNS;
}

static int shape_items(const tile_shape *s, const engine *e)
{
    return s->rows / s->own_rows * (s->columns / s->own_columns) * (e->mma_depth ? WARP : 1);
}

/* With the most padding that any layout of the operands gets. */
static int shape_local_bytes(const tile_shape *s, const engine *e)
{
    int span = s->rows + s->columns, padding = e->element_bytes == 2 ? 0 : 4;
    int stage = e->mma_depth ? span * (s->depth + padding) : (span + 2 * QUAD) * s->depth;
    int weights = e->is_chained ? s->columns * (s->rows + QUAD) : 0;
    return (s->stages * stage + weights) * e->element_bytes;
}

static bool shape_fits(const tile_shape *s, const engine *e, const device_limits *limits)
{
    int room = limits->tensor_cores == HOPPER ? HOPPER_LOCAL : limits->local_bytes;
    bool spills =
        !limits->tensor_cores && s->own_rows * s->own_columns * e->element_bytes > PORTABLE_TOTALS;
    return shape_items(s, e) <= limits->max_local_size && shape_local_bytes(s, e) <= room &&
           !spills;
}

static int64_t shape_tiles(const tile_shape *s, const contraction *job)
{
    return job->batches * divide_up(job->rows, s->rows) * divide_up(job->columns, s->columns);
}

/* As many as the device runs at once, since a second wave would be mostly idle. */
static int64_t shape_parts(const tile_shape *s, const engine *e, const contraction *job,
                           const device_limits *limits)
{
    int64_t wave = (int64_t)limits->compute_units * s->resident;
    int64_t parts = least(wave / shape_tiles(s, job), job->depth / LEAST_PART);
    return contraction_may_split(*job) && !e->is_chained ? greatest(parts, 1) : 1;
}

static bool span_suits(int span, int64_t extent)
{
    return span == NARROW ? extent <= NARROW : 2 * extent > span;
}

static bool shape_suits(const tile_shape *s, const engine *e, const contraction *job,
                        const device_limits *limits)
{
    /* Many totals leave few items to wait for memory, which is most of a shallow product. */
    bool deep = e->mma_depth || 2 * job->depth >= (int64_t)s->own_rows * s->own_columns;
    int64_t groups = shape_tiles(s, job) * shape_parts(s, e, job, limits);
    return deep && span_suits(s->rows, job->rows) && span_suits(s->columns, job->columns) &&
           2 * groups > (int64_t)limits->compute_units * s->resident;
}

const tile_shape *shape_choose(const engine *e, const contraction *job, const device_limits *limits)
{
    const tile_shape *whole = NULL, *any = NULL;
    for (const tile_shape *s = e->shapes; s->rows > 0; s++) {
        if (!shape_fits(s, e, limits))
            continue;
        any = s;
        if (job->columns <= WHOLE_ROW && s->columns < job->columns)
            continue;
        whole = s;
        if (shape_suits(s, e, job, limits))
            break;
    }
    return whole ? whole : any;
}

/* ---- Schedules ---- */

static choice tile_choice(choice_target on, int span, int own, const engine *e)
{
    choice c = {CHOICE_TILE, .on = (uint16_t)on, .amounts = {(uint16_t)span}};
    c.amounts[e->mma_depth ? 1 : 2] = (uint16_t)own;
    return c;
}

/* How a slice is worked through. */
static choice steps_choice(const tile_shape *s, const engine *e)
{
    uint16_t depth = (uint16_t)(e->mma_depth ? e->mma_depth : e->unrolls ? s->depth : QUAD);
    if (!e->mma_depth)
        return (choice){CHOICE_UNROLL, .on = ON_DEPTH, .amounts = {depth}};
    if (shape_has_warpgroups(s))
        return (choice){CHOICE_TENSOR_CORES, .amounts = {64, WARPGROUP_COLUMNS, depth}};
    return (choice){CHOICE_TENSOR_CORES, .amounts = {16, 8, depth}};
}

static schedule shape_schedule(const tile_shape *s, const engine *e)
{
    schedule made = {0};
    schedule_set(&made, (choice){CHOICE_GROUP, .amounts = {(uint16_t)shape_items(s, e)}});
    schedule_set(&made, steps_choice(s, e));
    schedule_set(&made, tile_choice(ON_ROWS, s->rows, s->own_rows, e));
    schedule_set(&made, tile_choice(ON_COLUMNS, s->columns, s->own_columns, e));
    schedule_set(&made, tile_choice(ON_DEPTH, s->depth, 0, e));
    schedule_set(&made,
                 (choice){CHOICE_PIPELINE, .on = ON_DEPTH, .amounts = {(uint16_t)s->stages}});
    schedule_set(&made, (choice){CHOICE_STAGE, .on = ON_LEFT});
    schedule_set(&made, (choice){CHOICE_STAGE, .on = ON_RIGHT});
    return made;
}

/* Rivals keep the columns, which set the order in which an epilogue reduces a row. */
static schedule shape_tune(const tile_shape *s, const engine *e, const ir_target *target)
{
    tile_shape others[] = {*s, *s, *s, *s};
    others[0].rows /= 2;
    others[1].rows *= 2;
    if (e->mma_depth) {
        others[2].stages--;
        others[3].stages++;
    } else {
        others[2].depth /= 2;
        others[3].depth *= 2;
    }
    schedule rivals[1 + COUNT_OF(others)] = {shape_schedule(s, e)};
    int count = 1;
    for (const tile_shape *other = others; other < others + COUNT_OF(others); other++) {
        int items = shape_items(other, e);
        bool whole_panels = e->element_bytes > 2 || other->rows % PANEL == 0;
        if (target->tuning && items >= 2 * WARP && items <= 8 * WARP && whole_panels &&
            shape_fits(other, e, target->limits))
            rivals[count++] = shape_schedule(other, e);
    }
    return tuning_pick(target->tuning, rivals, count);
}

void shape_apply(const tile_shape *s, const engine *e, const ir_target *target, tiling *t)
{
    t->name = "contract";
    const char **source = t->sources;
    *source++ = cl_tiles_gpu_slices;
    if (e->mma_depth)
        *source++ = cl_tiles_gpu_stages;
    *source++ = e->mma_depth ? cl_tiles_gpu_tensor : cl_tiles_gpu_registers;
    if (e->is_chained || shape_has_warpgroups(s))
        *source++ = e->is_chained ? cl_chain_gpu : cl_tiles_gpu_warpgroups;
    *source = cl_tiles_gpu;
    t->schedule = shape_tune(s, e, target);
    t->local_size = schedule_amount(&t->schedule, CHOICE_GROUP, ON_KERNEL, 0);
    t->row_span = schedule_amount(&t->schedule, CHOICE_TILE, ON_ROWS, 0);
    t->column_span = s->columns;
    t->widths[0] = t->widths[1] = e->mma_depth ? COPY_BYTES / e->element_bytes : QUAD;
    t->result_width = e->mma_depth ? 2 : QUAD;
    t->step_width = 1;
}

void gpu_tiling_choose(const contraction *job, const ir_target *target, tiling *t)
{
    engine e = engine_of(job, target);
    const tile_shape *s = shape_choose(&e, job, target->limits);
    if (!s)
        return;
    shape_apply(s, &e, target, t);
    int64_t parts = shape_parts(s, &e, job, target->limits);
    t->depth_span = round_up(divide_up(job->depth, parts), PART_MULTIPLE);
}
