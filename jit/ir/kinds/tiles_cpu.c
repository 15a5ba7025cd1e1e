/* The schedules of the CPU's frames, in tiles_cpu.cl and chain_cpu.cl. Sizes decide only how the
 * result is shared among work-items, so each frame is one program for all of them. */
#include "jit/base/numbers.h"
#include "jit/ir/chain.h"
#include "jit/ir/tuning.h"

extern const char cl_panels[], cl_tiles_cpu[], cl_chain_cpu[];

enum {
    ROW_UNIT = 24,    /* a multiple of every band, and of the lanes of generated code */
    ROW_BYTES = 1024, /* of a tile's totals */
    CHAIN_COLUMN_BYTES = 768,
    LEAST_WORK = 1 << 21, /* the steps that are worth waking a core for */
    AMPLE_WAVES = 8,      /* with so many tiles for each core, an uneven last wave costs little */
    LEAST_PART = 1024     /* of a split, so that its steps outweigh storing its totals */
};

/* Rows and columns of results, and steps of the summed axis. */
typedef struct blocking {
    int rows, columns, depth; /* for the second cache */
    int panel_rows;           /* for the first */
    int band, strip;          /* for registers, with the strip in vectors */
} blocking;

static int step_width(const contraction *job, const device_limits *limits)
{
    return limits->vector_bytes / (int)lz_dtype_size(job->total);
}

/* A GPU that has no room for its own frames has little private memory either. */
static bool private_memory_is_scarce(const device_limits *limits)
{
    return limits->gpu_form || limits->borrows_stacks;
}

/* Totals take three quarters of the registers: AVX-512 has 32, and AVX2 has 16. A pair of
 * operations that is not one instruction needs more of them for itself. */
static blocking blocking_usual(const contraction *job, const device_limits *limits)
{
    blocking usual = {.rows = 384,
                      .columns = ROW_BYTES / (int)lz_dtype_size(job->total),
                      .depth = 128,
                      .panel_rows = 48,
                      .band = job->pair == PAIR_MULTIPLY_ADD ? 6 : 4,
                      .strip = limits->vector_bytes == 64 ? 4 : 2};
    if (private_memory_is_scarce(limits)) {
        usual.rows = usual.panel_rows = ROW_UNIT;
        usual.columns = (int)greatest(64, (int64_t)usual.strip * step_width(job, limits));
        usual.depth = limits->gpu_form ? 16 : 32;
    }
    return usual;
}

static schedule schedule_of(blocking b, int width)
{
    schedule s = {0};
    schedule_set(&s, (choice){CHOICE_TILE, .on = ON_ROWS,
                              .amounts = {(uint16_t)b.rows, 0, (uint16_t)b.band}});
    schedule_set(&s, (choice){CHOICE_TILE, .on = ON_COLUMNS,
                              .amounts = {(uint16_t)b.columns, 0, (uint16_t)(b.strip * width)}});
    schedule_set(&s, (choice){CHOICE_VECTORISE, .on = ON_COLUMNS, .amounts = {(uint16_t)width}});
    schedule_set(&s, (choice){CHOICE_TILE, .on = ON_DEPTH, .amounts = {(uint16_t)b.depth}});
    schedule_set(&s, (choice){CHOICE_STAGE, .on = ON_LEFT, .amounts = {(uint16_t)b.panel_rows}});
    schedule_set(&s, (choice){CHOICE_STAGE, .on = ON_RIGHT});
    return s;
}

/* Rivals keep the depth and the columns of a tile, since those decide the order of sums. */
static schedule schedule_pick(blocking usual, int width, const ir_target *target)
{
    if (!target->tuning || private_memory_is_scarce(target->limits))
        return schedule_of(usual, width);
    blocking others[] = {usual, usual, usual, usual, usual};
    others[1].rows /= 2;
    others[1].panel_rows = (int)least(usual.panel_rows, others[1].rows);
    others[2].band *= 2;
    others[2].strip /= 2;
    others[3].band = usual.band == 6 ? 4 : 6;
    others[4].rows /= 4;
    others[4].panel_rows = others[4].rows;
    schedule rivals[COUNT_OF(others)];
    for (size_t i = 0; i < COUNT_OF(others); i++)
        rivals[i] = schedule_of(others[i], width);
    return tuning_pick(target->tuning, rivals, (int)COUNT_OF(rivals));
}

static void frame_choose(const contraction *job, const ir_target *target, blocking usual, tiling *t)
{
    t->sources[0] = cl_panels;
    t->local_size = 1;
    t->step_width = step_width(job, target->limits);
    t->result_width = (int)least(t->step_width, 8);
    for (int i = 0; i < TILED_MAX_OPERANDS; i++)
        t->widths[i] = t->result_width;
    t->schedule = schedule_pick(usual, t->step_width, target);
}

/* ---- Sharing the work ---- */

static int64_t cores_worth_waking(const contraction *job, int64_t steps_each,
                                  const device_limits *limits)
{
    int64_t results = job->batches * job->rows * job->columns;
    return least(limits->compute_units, divide_up(results, divide_up(LEAST_WORK, steps_each)));
}

static int64_t span_for(int64_t extent, int64_t pieces, int64_t unit)
{
    return round_up(divide_up(extent, pieces), unit);
}

/* Rows are cut evenly, and so that the last wave of tiles leaves few cores idle. There are `stacks`
 * tiles for each piece of them. */
static int64_t row_span_for(int64_t rows, const schedule *s, int64_t stacks, int64_t cores)
{
    int64_t down = divide_up(rows, schedule_amount(s, CHOICE_TILE, ON_ROWS, 0));
    if (down * stacks < AMPLE_WAVES * cores)
        down = round_up(down * stacks, cores) / stacks;
    return span_for(rows, down, ROW_UNIT);
}

void cpu_tiling_choose(const contraction *job, const ir_target *target, tiling *t)
{
    blocking usual = blocking_usual(job, target->limits);
    frame_choose(job, target, usual, t);
    t->name = "contract";
    t->sources[1] = cl_tiles_cpu;
    if (!target->limits->gpu_form)
        schedule_set(&t->schedule, (choice){CHOICE_PREFETCH, .on = ON_KERNEL});
    int64_t cores = cores_worth_waking(job, job->depth, target->limits);
    int64_t strip = (int64_t)usual.strip * t->step_width;
    int64_t across = divide_up(job->columns, usual.columns);
    int64_t tiles = job->batches * divide_up(job->rows, usual.rows) * across;
    /* Parts of the depth pack nothing twice, as smaller tiles would. */
    int64_t parts = contraction_may_split(*job) ? least(cores / tiles, job->depth / LEAST_PART) : 1;
    parts = greatest(parts, 1);
    if (parts > 1)
        t->depth_span = span_for(job->depth, parts, usual.depth);
    int64_t finest = parts * job->batches * divide_up(job->rows, (int64_t)4 * ROW_UNIT);
    t->column_span = span_for(job->columns, greatest(across, cores / finest), strip);
    int64_t stacks = parts * job->batches * divide_up(job->columns, t->column_span);
    t->row_span = row_span_for(job->rows, &t->schedule, stacks, cores);
}

void cpu_chain_choose(const chain *job, const ir_target *target, tiling *t)
{
    const contraction *outer = &job->outer;
    blocking usual = blocking_usual(outer, target->limits);
    /* The depth of the second product is the columns of the first, and so holds whole strips. */
    if (private_memory_is_scarce(target->limits)) {
        usual.strip = 1;
        usual.depth = (int)greatest(16, step_width(outer, target->limits));
    } else {
        usual.rows = usual.panel_rows = CHAIN_COLUMN_BYTES / (int)lz_dtype_size(outer->total);
    }
    usual.columns = CHAIN_MOST_COLUMNS;
    if (job->inner > usual.columns)
        return;
    int64_t steps_each = divide_up(outer->depth * (job->inner + outer->columns), outer->columns);
    int64_t cores = cores_worth_waking(outer, steps_each, target->limits);
    /* Only rows are shared out. Where they are that few, the scores are no larger than B. */
    if (2 * outer->batches * divide_up(outer->rows, ROW_UNIT) < cores)
        return;
    frame_choose(outer, target, usual, t);
    t->name = "chain";
    t->sources[1] = cl_chain_cpu;
    t->column_span = outer->columns;
    t->row_span = row_span_for(outer->rows, &t->schedule, outer->batches, cores);
}
