/* IR_SORT and IR_SEARCH. They drive the kernels of sort.cl, which describes the method. */
#include "jit/base/numbers.h"
#include "jit/ir/fixed.h"
#include "jit/ir/rules.h"

#include <inttypes.h>

extern const char cl_sort[];

/* These are also in sort.cl. */
typedef enum sort_stage {
    STAGE_ELEMENTS,
    STAGE_RECORDS,
    STAGE_SPLIT,
    STAGE_MERGE,
    STAGE_SEARCH,
    STAGE_VALUES
} sort_stage;

enum {
    TILE_ITEMS = 8,
    INSERTION_LIMIT = 48
};

enum {
    LONG_ROW = 1 << 14,       /* from here, gathering the sorted values starts to miss the cache */
    CPU_LEAST_WORK = 1 << 14, /* records that are worth waking a thread for */
    CPU_LONGEST_RUN = 1 << 20 /* bounds the scratch */
};

/* A sort under way: each row is `length` records, in sorted runs of `run`. */
typedef struct sorter {
    ir_builder *b;
    const device_limits *limits;
    const ir_instruction *records;
    int64_t rows, length, run, keep;
    int words, local_size;
} sorter;

static int record_words(lz_dtype dtype, int64_t positions)
{
    size_t bytes = lz_dtype_size(dtype);
    return bytes > 8 ? 4 : bytes > 4 || positions > UINT32_MAX ? 2 : 1;
}

static int stage_variant(sort_stage stage, int words)
{
    return 8 * (int)stage + words;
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
    lz_shape shape = {1, {(s->rows * s->length + scratch) * s->words}};
    s->records = ir_kernel(s->b, LZ_UINT64, &shape, launch, splits ? 2 : 1,
                           (const ir_instruction *[]){s->records, splits});
}

static fixed_launch sorter_launch(const sorter *s, sort_stage stage, const char *name)
{
    return (fixed_launch){.name = name,
                          .source = cl_sort,
                          .local_size = s->local_size,
                          .variant = stage_variant(stage, s->words)};
}

static void sorter_make_runs(sorter *s, sort_stage stage, bool descending)
{
    fixed_launch launch = sorter_launch(s, stage, "sort_runs");
    int64_t span, scratch = 0;
    if (s->local_size > 1) {
        int64_t tile = TILE_ITEMS * s->local_size;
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
    fixed_append(&launch, s->rows, s->length, span, s->keep, sorter_length_after(s, span),
                 descending ? -1 : 0);
    sorter_advance(s, &launch, NULL, span, scratch);
}

static void sorter_merge(sorter *s)
{
    int64_t span = 2 * s->run, pairs = s->rows * divide_up(s->length, span);
    int64_t piece = s->local_size > 1 ? TILE_ITEMS * s->local_size : 4 * CPU_LEAST_WORK;
    int64_t pieces = divide_up(least(span, s->keep), piece);
    const ir_instruction *splits = NULL;
    if (s->local_size > 1) {
        lz_shape shape = {1, {pairs * (pieces + 1)}};
        fixed_launch split =
            fixed_launch_over(s->limits, cl_sort, "split_runs",
                              stage_variant(STAGE_SPLIT, s->words), shape.extents[0], 1);
        fixed_append(&split, s->length, s->run, s->keep, pieces, piece);
        splits = ir_kernel(s->b, LZ_INT64, &shape, &split, 1, &s->records);
    }
    fixed_launch launch = sorter_launch(s, STAGE_MERGE, "merge_runs");
    launch.groups = pairs * pieces;
    fixed_append(&launch, s->length, s->run, s->keep, sorter_length_after(s, span), pieces);
    sorter_advance(s, &launch, splits, span, 0);
}

static const ir_instruction *sorter_positions(const sorter *s, const lz_shape *shape)
{
    view last_words = {*shape, {.offset = {s->words - 1}}};
    for (int axis = 0; axis < shape->rank; axis++) {
        last_words.map.moves[axis] = 1;
        last_words.map.step[axis] = s->words * shape_span(shape, axis + 1, shape->rank - axis - 1);
    }
    const ir_instruction *words = ir_view(s->b, s->records, &last_words);
    return ir_cast(s->b, s->words == 1 ? ir_cast(s->b, words, LZ_UINT32) : words, LZ_INT64);
}

/* The values and the positions of one sort each make these stages, which a later pass shares. */
static sorter sorter_run(ir_builder *b, const ir_instruction *in, const device_limits *limits)
{
    const ir_instruction *source = in->operands[0];
    int64_t keep = in->as.number;
    bool descending = in->op;
    sorter s = {.b = b, .limits = limits, .records = source, .keep = keep};
    s.length = source->shape.extents[source->shape.rank - 1];
    s.rows = shape_size(&source->shape) / s.length;
    s.words = record_words((lz_dtype)source->dtype, s.length);
    s.local_size = fixed_local_size(limits, (TILE_ITEMS + 1) * 8 * s.words);
    sorter_make_runs(&s, STAGE_ELEMENTS, descending);
    while (s.records && s.length > s.run) {
        /* Sorting tiles again joins many short runs at once, where a merge would join two. */
        if (s.local_size > 1 && 4 * keep <= TILE_ITEMS * s.local_size)
            sorter_make_runs(&s, STAGE_RECORDS, false);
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
        print(p, ", %" PRId64 "%s)[%d]", in->as.number, in->op ? "" : ", mode=\"smallest\"",
              in->component);
    }
}

/* The values of long rows are decoded from their records, and others gathered by their positions.
 */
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
        fixed_launch_over(s.limits, cl_sort, "decode_keys", stage_variant(STAGE_VALUES, s.words),
                          shape_size(&in->shape), 1);
    fixed_append(&launch, s.keep, in->op ? -1 : 0);
    return ir_kernel(b, in->dtype, &in->shape, &launch, 2,
                     (const ir_instruction *[]){source, s.records});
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
    int variant = stage_variant(STAGE_SEARCH, record_words(sorted->dtype, 2));
    fixed_launch launch =
        fixed_launch_over(target->limits, cl_sort, "search_sorted", variant, shape_size(&in->shape),
                          target->limits->gpu_form ? 1 : 1024);
    fixed_append(&launch, sorted->shape.extents[0], in->op);
    return ir_kernel(b, LZ_INT64, &in->shape, &launch, 2, in->operands);
}
