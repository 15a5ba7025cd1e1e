/* IR_SORT and IR_SEARCH. This chooses how to sort, and drives the kernels of sort.cl. */
#include "jit/base/numbers.h"
#include "jit/ir/kinds/records.h"
#include "jit/ir/rules.h"

#include <inttypes.h>

extern const char cl_sort[];

/* These are also in sort.cl. */
enum {
    STAGE_RUNS,
    STAGE_SPLIT,
    STAGE_MERGE,
    STAGE_SEARCH,
    STAGE_VALUES
};

enum {
    TILE_ITEMS = 8,
    INSERTION_LIMIT = 48
};

enum {
    LONG_ROW = 1 << 14,       /* from here, gathering the sorted values starts to miss the cache */
    CPU_LEAST_WORK = 1 << 14, /* records that are worth waking a thread for */
    CPU_LONGEST_RUN = 1 << 20 /* bounds the scratch */
};

static int tile_bytes_each(const sorter *s)
{
    return (TILE_ITEMS + 1) * 8 * s->words;
}

static int tile_local_size(const sorter *s)
{
    return fixed_local_size(s->limits, tile_bytes_each(s));
}

/* A group of twice the usual size is worth it where it spares the two launches of a merge. */
static int run_local_size(const sorter *s)
{
    int usual = tile_local_size(s), twice = 2 * usual;
    bool possible = usual > 1 && twice <= s->limits->max_local_size &&
                    twice * tile_bytes_each(s) < s->limits->local_bytes;
    return possible && divide_up(s->length, (int64_t)TILE_ITEMS * usual) == 2 ? twice : usual;
}

/* A launch that divides `count` tasks among the groups. */
static fixed_launch launch_over(const device_limits *limits, const char *name, int stage,
                                int variant, int64_t count, int64_t grain)
{
    fixed_launch launch =
        fixed_launch_over(limits, cl_sort, name, variant + TIMES_STAGE * stage, count, grain);
    launch.preludes[0] = cl_records;
    return launch;
}

/* The length of a row once runs of `span` are sorted and cut. */
static int64_t sorter_length_after(const sorter *s, int64_t span)
{
    return s->length / span * least(span, s->keep) + least(s->length % span, s->keep);
}

/* Takes the launch's output, with `scratch` more records, as runs made from `span` records each. */
static void sorter_advance(sorter *s, const fixed_launch *launch, const ir_instruction *splits,
                           int64_t span, int64_t scratch)
{
    s->length = sorter_length_after(s, span);
    s->run = least(span, s->keep);
    sorter_take(s, launch, splits, scratch);
}

static void sorter_make_runs(sorter *s)
{
    fixed_launch launch = sorter_launch(s, cl_sort, "sort_runs", STAGE_RUNS, run_local_size(s));
    int64_t span, scratch = 0;
    if (launch.local_size > 1) {
        int64_t tile = TILE_ITEMS * launch.local_size;
        span = power_above(least(s->length, tile));
        launch.groups = divide_up(s->rows, tile / span) * divide_up(s->length, tile);
    } else {
        int64_t units = greatest(s->limits->compute_units, 1);
        span = greatest(divide_up(s->length, divide_up(units, s->rows)), CPU_LEAST_WORK);
        span = least(least(span, CPU_LONGEST_RUN), s->length);
        launch.groups = least(least(units, s->rows * divide_up(s->length, span)),
                              divide_up(s->rows * s->length, CPU_LEAST_WORK));
        scratch = s->keep > INSERTION_LIMIT ? launch.groups * 2 * span : 0;
    }
    fixed_append(&launch, s->rows, s->length, span, s->keep, sorter_length_after(s, span), s->flip);
    sorter_advance(s, &launch, NULL, span, scratch);
}

static void sorter_merge(sorter *s)
{
    fixed_launch launch = sorter_launch(s, cl_sort, "merge_runs", STAGE_MERGE, tile_local_size(s));
    int64_t span = 2 * s->run, pairs = s->rows * divide_up(s->length, span);
    int64_t piece = launch.local_size > 1 ? TILE_ITEMS * launch.local_size : 4 * CPU_LEAST_WORK;
    int64_t pieces = divide_up(least(span, s->keep), piece);
    const ir_instruction *splits = NULL;
    if (launch.local_size > 1) {
        lz_shape shape = {1, {pairs * (pieces + 1)}};
        fixed_launch split = launch_over(s->limits, "split_runs", STAGE_SPLIT,
                                         s->words + READS_RECORDS, shape.extents[0], 1);
        fixed_append(&split, s->length, s->run, s->keep, pieces, piece);
        splits = ir_kernel(s->b, LZ_INT64, &shape, &split, 1, &s->items);
    }
    launch.groups = pairs * pieces;
    fixed_append(&launch, s->length, s->run, s->keep, sorter_length_after(s, span), pieces);
    sorter_advance(s, &launch, splits, span, 0);
}

/* The rows may be longer than those of `shape`. */
static const ir_instruction *sorter_positions(const sorter *s, const lz_shape *shape)
{
    view last_words = {*shape, {.offset = {s->words - 1}}};
    int64_t step = s->words;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        last_words.map.moves[axis] = 1;
        last_words.map.step[axis] = step;
        step *= axis == shape->rank - 1 ? s->length : shape->extents[axis];
    }
    const ir_instruction *words = ir_view(s->b, s->items, &last_words);
    return ir_cast(s->b, s->words == 1 ? ir_cast(s->b, words, LZ_UINT32) : words, LZ_INT64);
}

/* A CPU keeps a few records in order as it reads a row, which is selection enough. */
static bool sorter_gains_by_selecting(const sorter *s)
{
    bool few = s->limits->gpu_form ? 4 * s->keep <= s->length
                                   : 16 * s->keep <= s->length && s->keep > INSERTION_LIMIT;
    return few && selection_suits(s);
}

/* The values and the positions of one sort each make these stages, which a later pass shares. */
static sorter sorter_run(ir_builder *b, const ir_instruction *in, const device_limits *limits)
{
    sorter s = sorter_begin(b, limits, in->operands[0]);
    s.keep = in->as.number;
    s.flip = in->op ? -1 : 0;
    if (sorter_gains_by_selecting(&s))
        select_least(&s);
    int64_t tile = TILE_ITEMS * tile_local_size(&s);
    bool keeps_few = tile > TILE_ITEMS && 4 * s.keep <= tile;
    if (radix_sort_suits(&s) && !keeps_few)
        radix_sort(&s);
    else if (s.length > 1 || !s.has_records)
        sorter_make_runs(&s);
    while (s.items && s.length > greatest(s.run, 1)) {
        /* Sorting tiles again joins many short runs at once, where a merge would join two. */
        if (keeps_few)
            sorter_make_runs(&s);
        else
            sorter_merge(&s);
    }
    return s;
}

/* ---- Sorting ---- */

/* The first `number` values, or their positions, of the stable sort along the last axis. */
ir_problem sort_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 1);
    in->shape = in->operands[0]->shape;
    IR_REQUIRE(in->shape.rank > 0, SHAPE, "a 0-d array has no axis to sort");
    int64_t *extent = &in->shape.extents[in->shape.rank - 1];
    IR_REQUIRE(in->as.number >= 0 && in->as.number <= *extent, ARGUMENT,
               "the axis has fewer elements than are to be kept");
    *extent = in->as.number;
    in->dtype = in->component == SORTED_POSITIONS ? LZ_INT64 : in->operands[0]->dtype;
    return IR_SOUND;
}

static bool sort_keeps_all(const ir_instruction *in)
{
    return shape_equal(&in->shape, &in->operands[0]->shape);
}

void sort_print(printer *p, const ir_instruction *in)
{
    if (sort_keeps_all(in)) {
        print_value(p, in->component == SORTED_VALUES ? "sort(" : "argsort(", in->operands[0]);
        print(p, "%s)", in->op ? ", descending=True" : "");
    } else {
        print_value(p, "top_k(", in->operands[0]);
        print_size(p, ", ", (size_mark){in->as.number, 0});
        print(p, "%s)[%d]", in->op ? "" : ", mode=\"smallest\"", in->component);
    }
}

/* The values of long rows are decoded from their records, and others gathered by
 * their positions. */
const ir_instruction *sort_expand(ir_builder *b, const ir_instruction *in, const ir_target *target)
{
    const ir_instruction *source = in->operands[0];
    sorter s = sorter_run(b, in, target->limits);
    if (in->component == SORTED_POSITIONS)
        return sorter_positions(&s, &in->shape);
    if (s.keep < LONG_ROW || !sort_keeps_all(in) || dtype_is_complex(in->dtype))
        return ir_add(b, (ir_instruction){IR_GATHER, .axes = (uint8_t)(1U << (in->shape.rank - 1)),
                                          IR_OPERANDS(source, sorter_positions(&s, &in->shape))});
    fixed_launch launch =
        launch_over(s.limits, "decode_keys", STAGE_VALUES, s.words, shape_size(&in->shape), 1);
    fixed_append(&launch, s.keep, s.flip);
    return ir_kernel(b, in->dtype, &in->shape, &launch, 2,
                     (const ir_instruction *[]){source, s.items});
}

/* ---- Searching ---- */

/* For each element of operand 1, how many of the ascending operand 0 are less than it; or, if `op`
 * is set, not greater. */
ir_problem search_infer(ir_instruction *in)
{
    IR_REQUIRE_OPERANDS(in, 2);
    IR_REQUIRE(in->operands[0]->shape.rank == 1, SHAPE, "the sorted array must be 1-D");
    IR_REQUIRE(in->operands[0]->dtype == in->operands[1]->dtype, TYPE,
               "the arrays must have one type");
    in->dtype = LZ_INT64;
    in->shape = in->operands[1]->shape;
    return IR_SOUND;
}

void search_print(printer *p, const ir_instruction *in)
{
    print_call(p, "searchsorted", 2, in->operands);
    print(p, "%s)", in->op ? ", side=\"right\"" : "");
}

const ir_instruction *search_expand(ir_builder *b, const ir_instruction *in,
                                    const ir_target *target)
{
    const ir_instruction *sorted = in->operands[0];
    fixed_launch launch =
        launch_over(target->limits, "search_sorted", STAGE_SEARCH, record_words(sorted->dtype, 2),
                    shape_size(&in->shape), target->limits->gpu_form ? 1 : 1024);
    fixed_append(&launch, sorted->shape.extents[0], in->op);
    return ir_kernel(b, LZ_INT64, &in->shape, &launch, 2, in->operands);
}
