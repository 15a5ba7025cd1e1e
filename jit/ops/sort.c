/* Drives the kernels of kernels/sort.cl, which describes the method. */
#include "jit/ops/sort.h"

#include "jit/ops/elementwise.h"
#include "jit/ops/fixed.h"
#include "lazuli/sorting.h"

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
    node *records;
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
static void sorter_advance(call *c, sorter *s, const fixed_launch *launch, node *splits,
                           int64_t span, int64_t scratch)
{
    s->length = sorter_length_after(s, span);
    s->run = least(span, s->keep);
    lz_shape shape = {1, {(s->rows * s->length + scratch) * s->words}};
    s->records =
        node_kernel(c, LZ_UINT64, &shape, launch, splits ? 2 : 1, (node *[]){s->records, splits});
}

static fixed_launch sorter_launch(const sorter *s, sort_stage stage, const char *name)
{
    return (fixed_launch){.name = name,
                          .source = cl_sort,
                          .local_size = s->local_size,
                          .variant = stage_variant(stage, s->words)};
}

static void sorter_make_runs(call *c, sorter *s, sort_stage stage, bool descending)
{
    fixed_launch launch = sorter_launch(s, stage, "sort_runs");
    int64_t span, scratch = 0;
    if (s->local_size > 1) {
        int64_t tile = TILE_ITEMS * s->local_size;
        span = power_above(least(s->length, tile));
        launch.groups = divide_up(s->rows, tile / span) * divide_up(s->length, tile);
    } else {
        int64_t units = greatest(call_limits(c)->compute_units, 1);
        span = greatest(divide_up(s->length, divide_up(units, s->rows)), CPU_LEAST_WORK);
        span = least(least(span, CPU_LONGEST_RUN), s->length);
        launch.groups = least(least(units, s->rows * divide_up(s->length, span)),
                              divide_up(s->rows * s->length, CPU_LEAST_WORK));
        scratch = s->keep > INSERTION_LIMIT ? launch.groups * 2 * span : 0;
    }
    fixed_append(&launch, s->rows, s->length, span, s->keep, sorter_length_after(s, span),
                 descending ? -1 : 0);
    sorter_advance(c, s, &launch, NULL, span, scratch);
}

static void sorter_merge(call *c, sorter *s)
{
    int64_t span = 2 * s->run, pairs = s->rows * divide_up(s->length, span);
    int64_t piece = s->local_size > 1 ? TILE_ITEMS * s->local_size : 4 * CPU_LEAST_WORK;
    int64_t pieces = divide_up(least(span, s->keep), piece);
    node *splits = NULL;
    if (s->local_size > 1) {
        lz_shape shape = {1, {pairs * (pieces + 1)}};
        fixed_launch split = fixed_launch_over(
            c, cl_sort, "split_runs", stage_variant(STAGE_SPLIT, s->words), shape.extents[0], 1);
        fixed_append(&split, s->length, s->run, s->keep, pieces, piece);
        splits = node_kernel(c, LZ_INT64, &shape, &split, 1, &s->records);
    }
    fixed_launch launch = sorter_launch(s, STAGE_MERGE, "merge_runs");
    launch.groups = pairs * pieces;
    fixed_append(&launch, s->length, s->run, s->keep, sorter_length_after(s, span), pieces);
    sorter_advance(c, s, &launch, splits, span, 0);
}

static node *sorter_positions(call *c, const sorter *s, const lz_shape *shape)
{
    index_map map = {.offset = {s->words - 1}};
    for (int axis = 0; axis < shape->rank; axis++) {
        map.moves[axis] = 1;
        map.step[axis] = s->words * shape_span(shape, axis + 1, shape->rank - axis - 1);
    }
    node *words = node_view(c, s->records, shape, &map);
    return node_cast(c, s->words == 1 ? node_cast(c, words, LZ_UINT32) : words, LZ_INT64);
}

/* Equal pending nodes are shared, so asking twice for one sort does the work once. */
static sorter sorter_run(call *c, node *source, int64_t keep, bool descending)
{
    sorter s = {.records = source, .keep = keep};
    s.length = source->shape.extents[source->shape.rank - 1];
    s.rows = shape_size(&source->shape) / s.length;
    s.words = record_words((lz_dtype)source->dtype, s.length);
    s.local_size = fixed_local_size(c, (TILE_ITEMS + 1) * 8 * s.words);
    sorter_make_runs(c, &s, STAGE_ELEMENTS, descending);
    while (s.records && s.length > s.run) {
        /* Sorting tiles again joins many short runs at once, where a merge would join two. */
        if (s.local_size > 1 && 4 * keep <= TILE_ITEMS * s.local_size)
            sorter_make_runs(c, &s, STAGE_RECORDS, false);
        else
            sorter_merge(c, &s);
    }
    return s;
}

node *node_argsort(call *c, node *source, int64_t keep, bool descending)
{
    if (!source || c->failure)
        return NULL;
    lz_shape shape = source->shape;
    shape.extents[shape.rank - 1] = keep;
    if (shape_size(&shape) == 0)
        return node_empty(c, LZ_INT64, &shape);
    sorter s = sorter_run(c, source, keep, descending);
    return fixed_weigh(sorter_positions(c, &s, &shape), 1, &source);
}

/* Long rows are decoded from their records, and others gathered by their positions. */
static bool sort_gathers(const node *source, int64_t keep)
{
    return keep < LONG_ROW || keep < source->shape.extents[source->shape.rank - 1] ||
           shape_size(&source->shape) == 0 || dtype_is_complex((lz_dtype)source->dtype);
}

node *node_sort(call *c, node *source, int64_t keep, bool descending)
{
    if (!source || c->failure)
        return NULL;
    int axis = source->shape.rank - 1;
    int64_t size = shape_size(&source->shape);
    if (sort_gathers(source, keep))
        return node_gather(c, source, axis, node_argsort(c, source, keep, descending));
    sorter s = sorter_run(c, source, keep, descending);
    fixed_launch launch =
        fixed_launch_over(c, cl_sort, "decode_keys", stage_variant(STAGE_VALUES, s.words), size, 1);
    fixed_append(&launch, keep, descending ? -1 : 0);
    node *values = node_kernel(c, (lz_dtype)source->dtype, &source->shape, &launch, 2,
                               (node *[]){source, s.records});
    return fixed_weigh(values, 1, &source);
}

node *node_searchsorted(call *c, node *sorted, node *values, bool right)
{
    if (!sorted || !values || c->failure)
        return NULL;
    int64_t length = sorted->shape.extents[0], count = shape_size(&values->shape);
    if (length == 0 || count == 0)
        return node_broadcast(c, node_constant(c, LZ_INT64, 0), &values->shape);
    int variant = stage_variant(STAGE_SEARCH, record_words((lz_dtype)sorted->dtype, 2));
    fixed_launch launch = fixed_launch_over(c, cl_sort, "search_sorted", variant, count,
                                            call_limits(c)->gpu_form ? 1 : 1024);
    fixed_append(&launch, length, right);
    return node_kernel(c, LZ_INT64, &values->shape, &launch, 2, (node *[]){sorted, values});
}

/* ---- From nodes back to requests ---- */

static bool stage_is(const node *n, sort_stage stage)
{
    const fixed_launch *launch = fixed_launch_of(n, cl_sort, NULL);
    return launch && launch->variant / 8 == (int)stage;
}

/* No handle ever leads to records, so none is evaluated while its sort is pending. */
static bool records_recognise(const node *n, sort_request *request)
{
    while (stage_is(n, STAGE_RECORDS) || stage_is(n, STAGE_MERGE))
        n = n->operands[0];
    if (!stage_is(n, STAGE_ELEMENTS))
        return false;
    request->source = n->operands[0];
    request->keep = n->as.detail->launch.numbers[3];
    request->descending = n->as.detail->launch.numbers[5] != 0;
    return true;
}

static bool argsort_recognise(const node *n, sort_request *request)
{
    if (n->dtype != LZ_INT64 || node_under_cast(n) == n)
        return false;
    n = n->operands[0];
    if (n->dtype == LZ_UINT32)
        n = node_under_cast(n);
    return records_recognise(n->kind == NODE_VIEW ? n->operands[0] : n, request);
}

bool sort_recognise(const node *n, sort_request *request)
{
    request->gives_values = n->kind != NODE_APPLY;
    if (stage_is(n, STAGE_VALUES))
        return records_recognise(n->operands[1], request);
    if (n->kind != NODE_GATHER)
        return argsort_recognise(n, request);
    return argsort_recognise(n->operands[1], request) && request->source == n->operands[0] &&
           n->axes == 1U << (n->shape.rank - 1) && sort_gathers(request->source, request->keep);
}

bool search_recognise(const node *n, bool *right)
{
    *right = stage_is(n, STAGE_SEARCH) && n->as.detail->launch.numbers[3] != 0;
    return stage_is(n, STAGE_SEARCH);
}

/* ---- The public calls ---- */

typedef node *row_sort(call *c, node *source, int64_t keep, bool descending);

static node *node_swap_with_last(call *c, node *source, int axis)
{
    if (!source)
        return NULL;
    view swapped = {0};
    for (int k = 0, last = source->shape.rank - 1; k <= last; k++)
        view_append_whole(&swapped, &source->shape, k == axis ? last : k == last ? axis : k);
    return node_through(c, source, &swapped);
}

/* `k` is NULL for the whole axis. */
static lz_array sort_call(lz_site site, const char *name, lz_array x, const int64_t *k, int axis,
                          lz_order order, row_sort *sort)
{
    call c;
    node *source = call_begin_on(&c, site, name, x);
    if (!source || !call_check_axis(&c, &axis, source->shape.rank))
        return call_finish(&c, NULL);
    int64_t extent = source->shape.extents[axis], keep = k ? *k : extent;
    if (order != LZ_ASCENDING && order != LZ_DESCENDING)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the order is %d, not LZ_ASCENDING or LZ_DESCENDING",
                  (int)order);
    if (keep < 0 || keep > extent)
        call_fail(&c, LZ_ERROR_ARGUMENT, "k is %lld, but axis %d has %lld elements",
                  (long long)keep, axis, (long long)extent);
    node *rows = node_swap_with_last(&c, source, axis);
    node *result = sort(&c, rows, keep, order == LZ_DESCENDING);
    return call_finish(&c, node_swap_with_last(&c, result, axis));
}

lz_array lz_sort_at(lz_site site, lz_array x, int axis, lz_order order)
{
    return sort_call(site, "sort", x, NULL, axis, order, node_sort);
}

lz_array lz_argsort_at(lz_site site, lz_array x, int axis, lz_order order)
{
    return sort_call(site, "argsort", x, NULL, axis, order, node_argsort);
}

lz_array lz_top_k_at(lz_site site, lz_array x, int64_t k, int axis, lz_order order)
{
    return sort_call(site, "top_k", x, &k, axis, order, node_sort);
}

lz_array lz_arg_top_k_at(lz_site site, lz_array x, int64_t k, int axis, lz_order order)
{
    return sort_call(site, "arg_top_k", x, &k, axis, order, node_argsort);
}

/* NumPy searches for a number in its own default type. Where the array's type gives the same
 * answer, that spares converting the array. */
static lz_dtype search_type(const call *c, lz_operand value, lz_dtype dtype)
{
    if (value.kind == LZ_OPERAND_ARRAY)
        return LZ_NO_DTYPE;
    bool doubles = call_limits(c)->doubles, whole = number_is_whole(value);
    if (value.kind == LZ_OPERAND_COMPLEX)
        return doubles ? LZ_COMPLEX128 : LZ_COMPLEX64;
    if (whole && dtype_is_integer(dtype) && number_fits(value, dtype))
        return dtype;
    if (whole && !dtype_is_inexact(dtype))
        return LZ_NO_DTYPE;
    double real = number_real(value);
    return !doubles || (dtype == LZ_FLOAT32 && (double)(float)real == real) ? LZ_FLOAT32
                                                                            : LZ_FLOAT64;
}

lz_array lz_searchsorted_at(lz_site site, lz_array sorted, lz_operand values, lz_side side)
{
    call c;
    node *table = call_begin_on(&c, site, "searchsorted", sorted);
    if (!table)
        return call_finish(&c, NULL);
    node *wanted = node_of_operand(&c, values, search_type(&c, values, (lz_dtype)table->dtype));
    if (table->shape.rank != 1)
        call_fail(&c, LZ_ERROR_SHAPE, "the sorted array must be 1-D, not %s",
                  shape_spell(&table->shape).text);
    if (side != LZ_LEFT && side != LZ_RIGHT)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the side is %d, not LZ_LEFT or LZ_RIGHT", (int)side);
    if (!wanted || c.failure)
        return call_finish(&c, NULL);
    lz_dtype common = dtype_promote((lz_dtype)table->dtype, (lz_dtype)wanted->dtype);
    table = node_cast(&c, table, common);
    wanted = node_cast(&c, wanted, common);
    return call_finish(&c, node_searchsorted(&c, table, wanted, side == LZ_RIGHT));
}
