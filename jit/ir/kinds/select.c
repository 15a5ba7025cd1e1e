/* IR_SELECT, and the selection that spares top-k most of its sort. They drive the kernels of
 * select_held.cl and select_radix.cl, which describe the methods. */
#include "jit/base/numbers.h"
#include "jit/ir/kinds/records.h"
#include "jit/ir/rules.h"

extern const char cl_select[], cl_select_held[], cl_select_radix[];

/* These are also in those files. */
enum {
    STAGE_SHORT,
    STAGE_TINY,
    STAGE_ROWS,
    STAGE_COUNT,
    STAGE_FINISH
};

enum {
    NOTE_WORDS = 3,
    FEW_HELD = 8, /* keys in a work-item's registers */
    MOST_HELD = 32,
    CPU_FEW_HELD = 32,
    CPU_MOST_HELD = 4096
};

enum {
    NARROW_GROUP = 64, /* for rows that a team would hold if the device had teams */
    GPU_LEAST_CHUNK = 4096,
    GPU_CHUNKS_PER_UNIT = 16,
    GPU_SPLIT_LENGTH = 1 << 15, /* below it, the launches cost more than the idle units */
    CPU_LEAST_CHUNK = 1 << 15,
    CPU_LEAST_WORK = 1 << 14 /* elements that are worth waking a thread for */
};

typedef struct selection {
    const sorter *s;
    const ir_instruction *ranks; /* NULL for the least records */
    int local_size;
} selection;

bool selection_suits(const sorter *s)
{
    return !dtype_is_complex(s->items->dtype) && s->length <= INT32_MAX;
}

/* `held` is the room that a work-item has for keys, or 0 in a radix selection. */
static fixed_launch selection_launch(const selection *job, const char *name, int stage, int held)
{
    const sorter *s = job->s;
    fixed_launch launch =
        sorter_launch(s, held ? cl_select_held : cl_select_radix, name, stage, job->local_size);
    launch.preludes[1] = cl_select;
    launch.variant += TIMES_OPTIONS * (2 * held + !job->ranks);
    fixed_append(&launch, s->length, s->keep, s->flip,
                 job->ranks && job->ranks->shape.extents[0] > 1);
    return launch;
}

/* The launch that gives the result. */
static const ir_instruction *selection_finish(const selection *job, const fixed_launch *launch,
                                              const ir_instruction *state)
{
    const sorter *s = job->s;
    const ir_instruction *inputs[] = {s->items, job->ranks ? job->ranks : state, state};
    lz_shape pairs = {2, {s->rows, 2}}, words = {1, {s->rows * s->keep * s->words}};
    return ir_kernel(s->b, job->ranks ? s->items->dtype : LZ_UINT64, job->ranks ? &pairs : &words,
                     launch, 1 + (job->ranks != NULL) + (state != NULL), inputs);
}

static int widest_team(const selection *job)
{
    return job->s->limits->inline_ptx && job->local_size >= WARP_LANES ? WARP_LANES : 1;
}

static const ir_instruction *select_in_teams(const selection *job)
{
    const sorter *s = job->s;
    int held = s->length <= FEW_HELD * least(widest_team(job), 8) ? FEW_HELD : MOST_HELD;
    int64_t team = power_above(divide_up(s->length, held));
    fixed_launch launch = selection_launch(job, "select_short", STAGE_SHORT, held);
    launch.groups = divide_up(s->rows * team, job->local_size);
    fixed_append(&launch, s->rows, team);
    return selection_finish(job, &launch, NULL);
}

static const ir_instruction *select_in_vectors(const selection *job)
{
    const sorter *s = job->s;
    fixed_launch launch = job->ranks && s->length <= CPU_FEW_HELD
                              ? selection_launch(job, "select_tiny", STAGE_TINY, CPU_FEW_HELD)
                              : selection_launch(job, "select_short", STAGE_SHORT, CPU_MOST_HELD);
    int64_t share = divide_up(CPU_LEAST_WORK, s->length);
    launch.groups = divide_up(s->rows, share);
    fixed_append(&launch, s->rows, share);
    return selection_finish(job, &launch, NULL);
}

static const ir_instruction *select_in_chunks(const selection *job, int64_t span)
{
    const sorter *s = job->s;
    bool top = !job->ranks;
    int64_t chunks = divide_up(s->length, span);
    int64_t words = top ? s->digits * BUCKETS + NOTE_WORDS * chunks : s->digits * 2 * BUCKETS;
    view zeros = {.shape = {1, {s->rows * words}}};
    const ir_instruction *state = ir_view(s->b, ir_constant(s->b, LZ_UINT32, 0), &zeros);
    for (int pass = 0; pass < s->digits + top; pass++) {
        fixed_launch count = selection_launch(job, "count_candidates", STAGE_COUNT, 0);
        count.groups = s->rows * chunks;
        count.in_place = 1;
        count.variant += IN_PLACE;
        fixed_append(&count, chunks, span, pass);
        state = ir_kernel(s->b, LZ_UINT32, &zeros.shape, &count, top ? 2 : 3,
                          (const ir_instruction *[]){state, s->items, job->ranks});
    }
    if (!state)
        return NULL;
    fixed_launch launch = selection_launch(job, "select_finish", STAGE_FINISH, 0);
    launch.groups = s->rows * (top ? chunks : 1);
    launch.touched[1] = top ? 0 : -1;
    fixed_append(&launch, chunks, span);
    return selection_finish(job, &launch, state);
}

/* The elements of a row that one group takes. */
static int64_t selection_span(const selection *job)
{
    const sorter *s = job->s;
    int64_t units = greatest(s->limits->compute_units, 1);
    if (job->local_size == 1)
        return greatest(divide_up(s->length, divide_up(units, s->rows)), CPU_LEAST_CHUNK);
    if (s->length <= GPU_SPLIT_LENGTH || s->rows >= 4 * units)
        return s->length;
    int64_t chunks = divide_up(units * GPU_CHUNKS_PER_UNIT, s->rows);
    return round_up(divide_up(s->length, chunks), GPU_LEAST_CHUNK);
}

static const ir_instruction *selection_run(const sorter *s, const ir_instruction *ranks)
{
    /* The counts and cells take under 4 KiB. */
    selection job = {s, ranks, fixed_local_size(s->limits, 16)};
    if (job.local_size == 1 && s->length <= CPU_MOST_HELD)
        return select_in_vectors(&job);
    if (s->length <= (int64_t)MOST_HELD * widest_team(&job))
        return select_in_teams(&job);
    int64_t span = selection_span(&job);
    if (span < s->length)
        return select_in_chunks(&job, span);
    if (s->length <= MOST_HELD * WARP_LANES)
        job.local_size = (int)least(job.local_size, NARROW_GROUP);
    fixed_launch launch = selection_launch(&job, "select_rows", STAGE_ROWS, 0);
    launch.groups = s->rows;
    return selection_finish(&job, &launch, NULL);
}

void select_least(sorter *s)
{
    s->items = selection_run(s, NULL);
    s->length = s->keep;
    s->has_records = true;
}

/* ---- The kind ---- */

/* For each row of operand 0, the elements that its sort has at the rank in operand 1 and at the
 * next. Ranks are clamped. Real zeros may lose their signs, and NaNs their payloads. */
ir_problem select_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 2);
    IR_REQUIRE_NO_CHOICES(in);
    const lz_shape *rows = &in->operands[0]->shape, *ranks = &in->operands[1]->shape;
    IR_REQUIRE(rows->rank == 2 && rows->extents[1] > 0, SHAPE,
               "the array must be 2-D, with elements in each row");
    IR_REQUIRE(in->operands[1]->dtype == LZ_INT64, TYPE, "the ranks must be int64");
    IR_REQUIRE(ranks->rank == 2 && ranks->extents[1] == 1 &&
                   (ranks->extents[0] == 1 || ranks->extents[0] == rows->extents[0]),
               SHAPE, "the ranks must be a column, with one for each row or one for all");
    in->dtype = in->operands[0]->dtype;
    in->shape = (lz_shape){2, {rows->extents[0], 2}};
    return IR_SOUND;
}

void select_print(printer *p, const ir_instruction *in)
{
    print_primitive(p, in);
}

static const ir_instruction *rows_gather(ir_builder *b, const ir_instruction *rows,
                                         const ir_instruction *positions)
{
    return ir_add(b, (ir_instruction){IR_GATHER, .axes = 1U << 1, IR_OPERANDS(rows, positions)});
}

static const ir_instruction *select_by_sorting(ir_builder *b, const ir_instruction *rows,
                                               const ir_instruction *ranks)
{
    const ir_instruction *order =
        ir_add(b, (ir_instruction){IR_SORT, .component = SORTED_POSITIONS, IR_OPERANDS(rows),
                                   .as.number = rows->shape.extents[1]});
    const ir_instruction *steps = ir_add(b, (ir_instruction){IR_IOTA, LZ_INT64, .shape = {1, {2}}});
    const ir_instruction *first = ir_binary(b, OP_MAXIMUM, ranks, ir_constant(b, LZ_INT64, 0));
    return rows_gather(b, rows, rows_gather(b, order, ir_binary(b, OP_ADD, first, steps)));
}

const ir_instruction *select_expand(ir_builder *b, const ir_instruction *in,
                                    const ir_target *target)
{
    sorter s = sorter_begin(b, target->limits, in->operands[0]);
    return selection_suits(&s) ? selection_run(&s, in->operands[1])
                               : select_by_sorting(b, in->operands[0], in->operands[1]);
}
