/* Where the vectors go, as the strides of the kernel's loads and stores suggest. */
#include "jit/plan/bytes.h"
#include "jit/plan/position.h"
#include "jit/plan/scheduler.h"
#include "jit/plan/survey.h"

enum {
    TILE_BYTES = 16384, /* of local memory, or of a CPU's first cache */
    TILED_SIZE = 32768, /* smaller arrays stay in the cache whichever way they are read */
    MOST_LANE_ACCESSES = 200,
    LIGHT_COST = 32,
    LIGHT_OPERATION = 3,
    MANY_COLUMNS = 32 /* for each compute unit */
};

static int top_loop(const cluster *d, int space)
{
    while (d->spaces[space].depth > 1)
        space = d->spaces[space].parent;
    return space;
}

int64_t sum_stride(const cluster *d, const value *position, axis_set axes)
{
    int64_t stride = 0;
    for (uint32_t i = 0; i < position->term_count; i++) {
        const term *t = &cluster_terms(d, position)[i];
        const value *atom = cluster_value(d, t->value);
        if (atom->axes & axes && atom->kind != INSTRUCTION_AXIS)
            return 0;
        if (atom->axes & axes)
            stride = t->coefficient;
    }
    return stride;
}

/* Whether neighbours on the axes are mostly neighbours in memory. */
static bool address_runs_along(const cluster *d, const value *address, axis_set axes)
{
    for (uint32_t i = 0; i < address->term_count; i++) {
        const term *t = &cluster_terms(d, address)[i];
        const value *atom = cluster_value(d, t->value);
        if (atom->axes & axes && !atom->scattered && t->coefficient >= -4 && t->coefficient <= 4)
            return true;
    }
    return false;
}

/* ---- Width and direction ---- */

/* Whether a value could be a vector, given which way vectors go. */
static bool value_may_vary(const cluster *d, const value *v, bool rows)
{
    axis_set axes = v->kind == INSTRUCTION_STORE ? access_address(d, v)->axes : v->axes;
    return rows ? cluster_space_of(d, axes) > 0 : (axes & last_axis_set(d, 0)) != 0;
}

/* One matrix takes all the registers that a GPU can spare. On a CPU each lane of each element is an
 * access of its own, and those are slow to build. */
static int64_t elimination_width(const cluster *d, bool gpu)
{
    int64_t accesses = 0;
    for (size_t place = 0; place < d->order.count; place++)
        accesses += value_is_access(ordered_value(d, place));
    int64_t width = power_above(MOST_LANE_ACCESSES / greatest(accesses, 1) + 1) / 2;
    return gpu || width < 4 ? 1 : width;
}

static int width_choose(const scheduler *s, bool rows)
{
    int64_t stored = 0, computed = 1;
    bool complex = false, gpu = s->limits->gpu_form;
    for (size_t place = 0; place < s->d->order.count; place++) {
        const value *v = ordered_value(s->d, place);
        int64_t size = (int64_t)lz_dtype_size(dtype_computed(v->dtype));
        complex |= dtype_is_complex(v->dtype);
        if (!value_may_vary(s->d, v, rows))
            continue;
        /* The results of loops are few beside what the loops read. */
        if (value_is_access(v) && (s->d->space_count == 1 || cluster_space_of(s->d, v->axes) > 0))
            stored = greatest(stored, (int64_t)lz_dtype_size(v->dtype));
        if (dtype_is_inexact(v->dtype) || gpu)
            computed = greatest(computed, size);
    }
    int64_t bytes = s->limits->vector_bytes, registers = stored == 1 ? 64 : 32;
    if (stored == 0)
        stored = gpu ? least(computed, 4) : 1;
    int64_t width =
        gpu ? least(bytes / stored, registers / computed) : bytes / greatest(stored, computed);
    if (gpu && stored == 1)
        width = byte_width_limit(s, rows, width);
    if (s->d->eliminated != 0)
        width = least(width, elimination_width(s->d, gpu));
    return (int)greatest(1, least(width, complex ? 8 : 16));
}

/* Whether vectors go along the loops (rows), or else across them (columns). */
static bool vectors_go_in_loops(scheduler *s)
{
    const cluster *d = s->d;
    if (d->space_count == 1 || cluster_plain_axes(d, 0) == 0)
        return d->space_count > 1;
    double along = 0, across = 0;
    bool shared = true; /* neighbouring outer steps read the same elements in their loops */
    for (size_t place = 0; place < d->order.count; place++) {
        const value *v = ordered_value(d, place);
        int loop =
            value_is_access(v) ? top_loop(d, cluster_space_of(d, access_address(d, v)->axes)) : 0;
        if (loop == 0 || v->versions == VERSION_INTERIOR)
            continue;
        /* A short stride is a fair way to walk only if there is no better. */
        axis_set inner = last_axis_set(d, loop), outer = last_axis_set(d, 0);
        const value *address = access_address(d, v);
        shared &= !(address->axes & outer);
        bool runs_across =
            address_runs_along(d, address, outer) && sum_stride(d, address, inner) != 1;
        /* The few coordinates of a point fill no vector, and nested loops would gather them. */
        if (s->profiles[loop].nests && last_extent(d, 0) <= 4)
            runs_across &= !address_runs_along(d, address, inner);
        if (runs_across)
            across += access_bytes(d, v);
        else if (address_runs_along(d, address, inner))
            along += access_bytes(d, v);
    }
    int64_t width = width_choose(s, true), breadth = cluster_count(d, cluster_path(d, 0));
    /* Loops that were left whole because they can be linked must be rows. */
    if (s->limits->inline_ptx && d->split.parts == 0 &&
        parts_for(s->limits, breadth, s->longest, false) > 1 &&
        (breadth < WARP || s->longest > 32768))
        return true;
    /* Each load then serves a whole vector of results. A CPU's cores can take parts instead. */
    int64_t units = s->limits->compute_units;
    if (!s->limits->gpu_form && d->split.parts > 0)
        units = divide_up(units, d->split.parts);
    if (shared && along > 0 && !s->scans && last_extent(d, 0) >= MANY_COLUMNS * units) {
        s->shares_loads = true;
        return false;
    }
    if (s->limits->gpu_form)
        return along > across || (s->scans && breadth < WARP) || (across == 0 && breadth < width);
    if (s->longest < width)
        return breadth < s->longest;
    return along > across || 2 * breadth <= width;
}

/* ---- Tiles ---- */

/* Whether a load is contiguous along the axis, and strided along the last. */
static bool load_crosses(const cluster *d, const value *v, int axis)
{
    if (v->kind != INSTRUCTION_LOAD || v->versions == VERSION_INTERIOR)
        return false;
    const value *address = access_address(d, v);
    for (uint32_t i = 0; i < address->term_count; i++)
        if (cluster_value(d, cluster_terms(d, address)[i].value)->kind != INSTRUCTION_AXIS)
            return false;
    return llabs(sum_stride(d, address, (axis_set)1 << axis)) == 1 &&
           llabs(sum_stride(d, address, last_axis_set(d, 0))) > 1;
}

/* Tiles space 0 by its axis `at`, if that suits some loads and leaves a whole group enough
 * to do. */
static bool tiles_try(scheduler *s, int at)
{
    const cluster *d = s->d;
    int axis = d->spaces[0].list.axes[at], count = 0;
    int64_t bytes = 0;
    for (size_t place = 0; place < d->order.count && count < MOST_STAGED; place++) {
        if (load_crosses(d, ordered_value(d, place), axis)) {
            s->staged[count++] = d->order.items[place];
            bytes += (int64_t)lz_dtype_size(ordered_value(d, place)->dtype);
        }
    }
    bool gpu = s->limits->gpu_form;
    int64_t width = gpu ? least(s->out->width, 4) : s->out->width;
    if (count == 0 || last_extent(d, 0) < 16)
        return false;
    int64_t cells = TILE_BYTES / power_above(bytes), all_rows = power_above(d->extents[axis]);
    if (gpu && bytes == 1 && byte_tiles_should_double(s, all_rows, cells))
        cells *= 2;
    int64_t rows = least(all_rows, greatest(gpu ? WARP : 2 * WARP, 128 / power_above(bytes)));
    int64_t columns = least(power_above(last_extent(d, 0)), cells / rows);
    rows = least(all_rows, cells / columns);
    if (columns < width || rows * columns < (gpu ? usual_group(s) * width : 256))
        return false;
    schedule_set(&s->out->schedule,
                 (choice){CHOICE_TRANSPOSE, .on = ON_SPACE,
                          .amounts = {(uint16_t)rows, (uint16_t)columns, (uint16_t)at}});
    s->out->width = (int)width;
    s->staged_count = count;
    return true;
}

static void tiles_choose(scheduler *s)
{
    if (s->d->space_count > 1 || s->d->rounds || s->out->width == 1 ||
        space_length(s->d, 0) < TILED_SIZE ||
        (s->limits->gpu_form && s->limits->local_bytes < AMPLE_LOCAL_BYTES))
        return;
    for (int at = s->d->spaces[0].list.count - 2; at >= 0; at--)
        if (tiles_try(s, at))
            return;
}

/* ---- Lanes ---- */

static void space_vectorise(scheduler *s, int space)
{
    cluster *d = s->d;
    int width = s->out->width;
    if (width == 1 || cluster_plain_axes(d, space) == 0)
        return;
    /* A short last axis would leave many lanes idle. */
    int64_t enough = s->limits->gpu_form ? 8 * WARP : 4 * width;
    while (!chosen(s, CHOICE_TRANSPOSE, space) && cluster_plain_axes(d, space) > 1 &&
           last_extent(d, space) < enough && last_extent(d, space) % width != 0 && !d->failed)
        cluster_merge_last(d, space);
    choose(s, CHOICE_VECTORISE, space, width);
    s->out->vector_axes |= last_axis_set(d, space);
}

/* A GPU moves whole vectors only when they are aligned, though it can load small elements a word at
 * a time from anywhere. Otherwise each lane is an access of its own, and those are faster when
 * neighbouring work-items, not lanes, have neighbouring elements. */
static bool space_is_mostly_aligned(const scheduler *s, int space)
{
    const cluster *d = s->d;
    axis_set axis = last_axis_set(d, space);
    double aligned = 0, unaligned = 0;
    bool is_waived = alignment_is_waived(s);
    for (size_t place = 0; place < d->order.count; place++) {
        const value *v = ordered_value(d, place);
        if (!value_is_access(v) || value_is_staged(s, v) || v->versions == VERSION_GENERAL ||
            !(access_address(d, v)->axes & axis))
            continue;
        /* Strands are woven from neighbouring lanes. */
        if (v->layout == LAYOUT_WOVEN)
            return true;
        const value *address = access_address(d, v);
        bool by_words = v->kind == INSTRUCTION_LOAD && sum_stride(d, address, axis) == 1 &&
                        loads_by_words(v->dtype, s->out->width);
        if (by_words || (!is_waived && address_is_aligned(d, address, axis, s->out->width)))
            aligned += access_bytes(d, v);
        else if (!address->scattered)
            unaligned += access_bytes(d, v) * (v->kind == INSTRUCTION_STORE && d->join ? 2 : 1);
    }
    return 2 * unaligned <= aligned;
}

/* Spread lanes share their index arithmetic and are not bound to one load, so long rows that are
 * read once take twice as many. The pieces of a join have no registers to spare. */
static bool lanes_should_double(const scheduler *s)
{
    int space = walks_rows(s);
    return s->limits->gpu_form && s->out->width == 4 && s->d->space_count == space + 1 &&
           !s->d->rounds && s->d->join == 0 && !s->scans && s->d->split.chunk == 0 &&
           !s->profiles[space].repeats && !chosen(s, CHOICE_TRANSPOSE, 0) &&
           cluster_plain_axes(s->d, space) > 1 && last_extent(s->d, space) >= 2048 &&
           !space_is_mostly_aligned(s, space);
}

/* Whether a kernel of one loop loses little by working without vectors. */
static bool work_is_light(const scheduler *s)
{
    const cluster *d = s->d;
    for (size_t place = 0; place < d->order.count; place++) {
        const value *v = ordered_value(d, place);
        int most = cluster_space_of(d, v->axes) > 0 ? LIGHT_OPERATION : op_table[OP_DIVIDE].cost;
        if ((v->kind == INSTRUCTION_APPLY && op_table[v->op].cost > most) ||
            (v->kind == INSTRUCTION_REDUCE && combiner_components(v->op) > 1))
            return false;
    }
    return !s->scans && !s->profiles[1].repeats && s->profiles[1].cost <= LIGHT_COST;
}

/* On a CPU, lanes across short rows load one by one, and a row's tail costs more than a whole
 * vector. Such rows are better read along their length, at a width that leaves no tail. */
static bool rows_are_short(const scheduler *s)
{
    const cluster *d = s->d;
    if (s->limits->gpu_form || d->space_count != 2 || d->split.parts > 0 || d->serial ||
        cluster_plain_axes(d, 0) == 0)
        return false;
    axis_set inner = last_axis_set(d, 1), outer = last_axis_set(d, 0);
    bool gathers = false, along = false;
    for (size_t place = 0; place < d->order.count; place++) {
        const value *v = ordered_value(d, place);
        if (v->kind != INSTRUCTION_LOAD || !(v->axes & inner))
            continue;
        const value *address = access_address(d, v);
        gathers |= address->scattered;
        if (address->scattered || !(v->axes & outer))
            continue;
        if (llabs(sum_stride(d, address, outer)) == 1 || sum_stride(d, address, inner) != 1)
            return false;
        along = true;
    }
    /* Across rows of up to 4, whole vectors are loaded and shuffled. */
    int64_t length = last_extent(d, 1);
    return along && length == s->longest && (gathers ? length <= 32 : length > 4 && length <= 16);
}

void vectors_choose(scheduler *s)
{
    bool chunked = s->d->split.chunk > 0;
    bool rows = chunked ? !s->d->split.columns : !s->d->serial && vectors_go_in_loops(s);
    /* Partial results lie in columns. */
    if (s->is_slight)
        rows = cluster_plain_axes(s->d, 0) == 0;
    s->out->width = width_choose(s, rows);
    if (chunked && rows)
        s->out->width = s->limits->gpu_form ? 4 : 8;
    if (!s->is_slight && rows_are_short(s) && work_is_light(s)) {
        rows = true;
        s->out->width = (int)least(width_choose(s, true), s->longest & -s->longest);
    }
    if (rows)
        choose(s, CHOICE_ROWS, 0, 0);
    tiles_choose(s);
    if (lanes_should_double(s))
        s->out->width *= 2;
    for (int space = 0; space < s->d->space_count; space++)
        if (s->d->spaces[space].depth == rows)
            space_vectorise(s, space);
    stores_weave(s);
}

/* Whether two loads of one array are whole rows apart, as a stencil's are. */
static bool loads_share_rows(const cluster *d, int space)
{
    const axis_list *list = &d->spaces[space].list;
    axis_set rows = (axis_set)1 << list->axes[list->count - 2];
    const value *first = NULL;
    for (size_t place = 0; place < d->order.count; place++) {
        const value *v = ordered_value(d, place);
        if (v->kind != INSTRUCTION_LOAD || v->versions == VERSION_INTERIOR || !(v->axes & rows) ||
            !(v->axes & last_axis_set(d, space)) || access_address(d, v)->scattered)
            continue;
        /* Shifts that are clamped or wrapped have no stride, and count as rows apart. */
        if (first && first->number == v->number &&
            2 * llabs(access_address(d, first)->number - access_address(d, v)->number) >=
                llabs(sum_stride(d, access_address(d, v), rows)))
            return true;
        if (!first || first->number != v->number)
            first = v;
    }
    return false;
}

/* Whether a load computes its column, and in the same way for every row, as a resampling does. */
static bool loads_share_columns(const cluster *d)
{
    const axis_list *list = &d->spaces[0].list;
    axis_set rows = (axis_set)1 << list->axes[list->count - 2], columns = last_axis_set(d, 0);
    for (size_t place = 0; place < d->order.count; place++) {
        const value *v = ordered_value(d, place);
        if (v->kind != INSTRUCTION_LOAD || access_address(d, v)->scattered)
            continue;
        const value *address = access_address(d, v);
        for (uint32_t i = 0; i < address->term_count; i++) {
            const value *atom = cluster_value(d, cluster_terms(d, address)[i].value);
            if (atom->kind != INSTRUCTION_AXIS && atom->axes & columns && !(atom->axes & rows))
                return true;
        }
    }
    return false;
}

/* A GPU's bands share the rows that they load, and a CPU's the positions that they compute. */
static bool bands_pay(const scheduler *s, int space, int neighbours)
{
    const cluster *d = s->d;
    const axis_list *list = &d->spaces[space].list;
    if (!s->limits->gpu_form)
        return d->space_count == 1 && d->loop == 0 && d->interior.count == 0 &&
               loads_share_columns(d);
    return neighbours >= BAND_ROWS * WARP &&
           last_extent(d, space) >= (int64_t)2 * WARP * s->out->width &&
           d->extents[list->axes[list->count - 2]] >= (int64_t)8 * BAND_ROWS &&
           loads_share_rows(d, space);
}

void space_band(scheduler *s, int space, int neighbours)
{
    if (chosen(s, CHOICE_VECTORISE, space) && !chosen(s, CHOICE_TRANSPOSE, space) &&
        cluster_plain_axes(s->d, space) >= 2 && bands_pay(s, space, neighbours))
        choose(s, CHOICE_BAND, space, 0);
}

void space_spread(scheduler *s, int space, int neighbours)
{
    choice *vector = chosen(s, CHOICE_VECTORISE, space);
    const choice *tile = chosen(s, CHOICE_TRANSPOSE, space);
    int64_t spread = least(tile ? tile->amounts[1] / s->out->width : neighbours, WARP);
    int64_t block = spread * s->out->width;
    bool fills = tile || last_extent(s->d, space) >= 2 * block ||
                 (cluster_plain_axes(s->d, space) == 1 && space > 0);
    if (s->limits->gpu_form && vector && spread > 1 && !s->profiles[space].scans && fills &&
        !s->is_slight && s->d->split.chunk % block == 0 && !space_is_mostly_aligned(s, space))
        vector->amounts[1] = (uint16_t)spread;
}
