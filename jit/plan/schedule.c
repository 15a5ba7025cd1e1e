#include "jit/ir/op_table.h"
#include "jit/plan/bytes.h"
#include "jit/plan/scheduler.h"

#include <string.h>

enum {
    ITEM_WORK = 1 << 18
}; /* the least work that is worth a work-item of its own on a CPU */

/* Below this, 32-bit indices have room for the steps and lanes that run past an end. */
#define NARROW_LIMIT (INT32_MAX - (1 << 20))

/* A block of small integers is summed in 32 bits, and only its total is widened. */
static void sums_narrow(cluster *d)
{
    for (size_t place = 0; place < d->order.count; place++) {
        const value *sum = ordered_value(d, place), *cast = cluster_value(d, sum->operands[0]);
        if (sum->kind != INSTRUCTION_REDUCE || sum->op != COMBINE_SUM ||
            !dtype_is_integer(sum->dtype) || lz_dtype_size(sum->dtype) != 8 ||
            cast->kind != INSTRUCTION_APPLY || cast->op != OP_CAST)
            continue;
        value_id small = cast->operands[0];
        lz_dtype dtype = cluster_value(d, small)->dtype;
        if (!dtype_is_valid(dtype) || dtype_is_inexact(dtype) || lz_dtype_size(dtype) > 2)
            continue;
        value_id narrow = cluster_apply(d, OP_CAST, LZ_INT32, 1, &small);
        ordered_value(d, place)->operands[0] = narrow;
    }
    cluster_order(d);
}

static void value_profile(scheduler *s, const value *v)
{
    const cluster *d = s->d;
    bool reduces = v->kind == INSTRUCTION_REDUCE;
    space_profile *profile = &s->profiles[reduces ? v->number : cluster_space_of(d, v->axes)];
    profile->cost += v->kind == INSTRUCTION_APPLY  ? op_table[v->op].cost
                     : v->kind == INSTRUCTION_CALL ? d->functions[v->number]->cost
                                                   : 1;
    profile->scans |= v->kind == INSTRUCTION_SCAN;
    profile->reduces |= reduces;
    s->scans |= v->kind == INSTRUCTION_SCAN;
    if (reduces && !v->of_scan && (v->op == COMBINE_SUM || v->op == COMBINE_MOMENTS))
        profile->sums |=
            dtype_is_inexact(v->dtype) || v->dtype != cluster_value(d, v->operands[0])->dtype;
    if (reduces || v->kind == INSTRUCTION_STORE) {
        int stage = v->stage + !reduces;
        profile->repeats |= profile->first_stage != 0 && profile->first_stage != stage;
        profile->first_stage = stage;
    }
}

void scheduler_profile(scheduler *s)
{
    const cluster *d = s->d;
    memset(s->profiles, 0, sizeof s->profiles);
    for (size_t place = 0; place < d->order.count; place++)
        if (ordered_value(d, place)->versions != VERSION_INTERIOR)
            value_profile(s, ordered_value(d, place));
    for (int space = d->space_count - 1; space > 0; space--) {
        space_profile *parent = &s->profiles[d->spaces[space].parent];
        int64_t length =
            space_length(d, space) / (s->out->spaces[space].form.split ? d->split.parts : 1);
        parent->cost = least(parent->cost + s->profiles[space].cost * least(length, 1 << 20),
                             (int64_t)1 << 40);
        parent->nests = true;
        if (d->spaces[space].depth == 1)
            s->longest = greatest(s->longest, length);
    }
}

void space_count_steps(scheduler *s, int space)
{
    const cluster *d = s->d;
    const axis_list *list = &d->spaces[space].list;
    space_schedule *out = &s->out->spaces[space];
    const kernel_space *form = &out->form;
    int64_t spread = form->spread, lanes = form->vector ? s->out->width : 1;
    out->steps = form->banded ? BAND_ROWS * WARP : 1;
    for (int i = 0; i < list->count; i++) {
        int64_t count = d->extents[list->axes[i]];
        if (i == list->count - 1)
            count = form->tile_axis > 0 ? divide_up(count, form->tile_columns)
                                        : divide_up(count, lanes * spread) * spread;
        else if (form->tile_axis == i + 1)
            count = divide_up(count, form->tile_rows);
        if (form->banded && i >= list->count - 2)
            count = divide_up(count, i == list->count - 1 ? WARP : BAND_ROWS);
        out->counts[i] = count;
        out->steps *= count;
    }
    out->span = out->steps;
    if (form->split)
        out->span = d->split.chunk > 0 ? d->split.chunk / lanes
                                       : round_up(divide_up(out->steps, d->split.parts),
                                                  s->out->rows && s->limits->gpu_form ? WARP : 1);
}

/* The groups of a row wait for each other, so they must start one after another. */
static void parts_move_last(cluster *d)
{
    axis_list *outer = &d->spaces[0].list;
    uint8_t parts = outer->axes[0];
    memmove(outer->axes, outer->axes + 1, (size_t)outer->count - 1);
    outer->axes[outer->count - 1] = parts;
}

/* A CPU walks down columns well only while its cache and prefetcher can follow every row. */
static void strips_choose(scheduler *s)
{
    const cluster *d = s->d;
    placement *out = s->out;
    out->strips = !s->limits->gpu_form && d->space_count == 2 && out->spaces[0].form.vector &&
                  !s->shares_loads && !d->serial && s->profiles[1].reduces &&
                  !s->profiles[1].repeats && !s->scans &&
                  last_extent(d, 0) >= (int64_t)8 * out->width &&
                  out->spaces[1].span > (int64_t)2 * BLOCK_STEPS;
    if (out->strips && out->spaces[1].form.levels == 1)
        out->spaces[1].form.levels = 2;
}

void groups_choose(scheduler *s)
{
    placement *out = s->out;
    space_schedule *outer = &out->spaces[0];
    bool tiled = outer->form.tile_axis > 0;
    if (s->limits->gpu_form) {
        /* Items that share nothing do better in small groups, which replace each other sooner. */
        bool alone = out->team == 1 && !tiled && !outer->form.banded && !byte_rows_are_short(s);
        out->local_size =
            (int)(alone ? least(GROUP / 2, usual_group(s)) : greatest(out->team, usual_group(s)));
        /* The exchange buffer has one cell for each group. */
        if (out->linked)
            out->local_size = out->team;
        out->groups = tiled ? outer->steps : divide_up(outer->steps, out->local_size / out->team);
        return;
    }
    /* Each work-item takes one contiguous run of steps, and there are a few for each core. */
    int64_t elements = tiled                ? outer->form.tile_rows * outer->form.tile_columns
                       : outer->form.vector ? out->width
                                            : 1;
    outer->span = greatest(divide_up(ITEM_WORK, (s->profiles[0].cost + 1) * elements),
                           divide_up(outer->steps, 16 * (int64_t)s->limits->compute_units));
    if (out->strips)
        outer->span = greatest(
            outer->span, least(STRIP_STEPS, divide_up(outer->steps, s->limits->compute_units)));
    out->local_size = 1;
    out->groups = divide_up(outer->steps, outer->span);
}

static double value_magnitude(const value *v)
{
    return (double)greatest(v->high, -v->low);
}

static bool indices_are_wide(const scheduler *s)
{
    const cluster *d = s->d;
    if (s->out->groups > NARROW_LIMIT / s->out->local_size)
        return true;
    for (int space = 0; space < d->space_count; space++) {
        const space_schedule *loop = &s->out->spaces[space];
        /* Parts that take turns count a whole turn past the end before they stop. */
        int64_t turn =
            loop->form.interleaved ? d->split.parts * s->out->team * loop->form.unroll : 0;
        if (space_length(d, space) > NARROW_LIMIT ||
            loop->steps + greatest(loop->span, turn) > NARROW_LIMIT)
            return true;
    }
    for (size_t place = 0; place < d->order.count; place++) {
        const value *v = ordered_value(d, place);
        if (v->kind != INSTRUCTION_SUM && v->kind != INSTRUCTION_QUOTIENT)
            continue;
        double reach = v->number < 0 ? -(double)v->number : (double)v->number;
        for (uint32_t i = 0; i < v->term_count; i++) {
            double coefficient = (double)cluster_terms(d, v)[i].coefficient;
            reach += (coefficient < 0 ? -coefficient : coefficient) *
                     value_magnitude(cluster_value(d, cluster_terms(d, v)[i].value));
        }
        if (reach > NARROW_LIMIT)
            return true;
    }
    return false;
}

/* Whether the kernel's arrays are too large for a CPU's cache. It then asks for its inputs ahead of
 * time, and its results bypass the cache. */
static bool arrays_stream(const scheduler *s)
{
    double bytes = 0;
    for (size_t place = 0; place < s->d->order.count; place++) {
        const value *v = ordered_value(s->d, place);
        if (value_is_access(v) && v->versions != VERSION_INTERIOR)
            bytes += access_bytes(s->d, v);
    }
    return !s->limits->gpu_form &&
           bytes > (double)greatest(least(s->limits->cache_bytes, 32 << 20), 8 << 20);
}

/* Tiles, strips and values that are kept between runs all reach across the steps or their branch.
 */
static bool interior_suits(const scheduler *s)
{
    bool resident = false;
    for (int space = 1; space < s->d->space_count; space++)
        resident |= s->out->spaces[space].form.resident;
    return (s->d->versioned == 0 || s->out->spaces[1].form.vector) && !resident &&
           !s->out->strips && s->out->spaces[0].form.tile_axis == 0;
}

void schedule_choose(cluster *d, const device_limits *limits, placement *chosen)
{
    *chosen = (placement){.team = 1};
    scheduler s = {.d = d, .limits = limits, .out = chosen};
    for (int space = 0; space < d->space_count; space++) {
        kernel_space *form = &chosen->spaces[space].form;
        form->spread = form->unroll = form->levels = 1;
        form->split = space == 1 && d->split.parts > 0;
    }
    cluster_order(d);
    bounds_drop(d);
    if (d->frame) {
        frame_schedule(&s);
        chosen->wide = d->frame->wide || indices_are_wide(&s);
        chosen->streaming = arrays_stream(&s);
        return;
    }
    if (d->rounds) {
        rounds_schedule(&s);
        chosen->wide = !d->failed && indices_are_wide(&s);
        return;
    }
    sums_narrow(d);
    interior_add(d, limits);
    cluster_merge_axes(d);
    if (d->failed)
        return;
    scheduler_profile(&s);
    vectors_choose(&s);
    for (int space = 0; space < d->space_count; space++)
        space_count_steps(&s, space);
    if (limits->gpu_form && d->space_count > 1 && !d->serial)
        team_choose(&s);
    if (chosen->linked)
        parts_move_last(d);
    int across = (int)greatest(1, usual_group(&s) / chosen->team);
    for (int space = 0; space < d->space_count; space++) {
        space_spread(&s, space, chosen->rows ? chosen->team : across);
        space_band(&s, space, chosen->linked ? 1 : chosen->rows ? chosen->team : across);
        space_count_steps(&s, space);
        if (space > 0)
            loop_shape(&s, space);
    }
    strips_choose(&s);
    if (d->interior.count > 0 && !interior_suits(&s))
        interior_drop(d);
    chosen->spaces[d->versioned].form.versioned = d->interior.count > 0;
    groups_choose(&s);
    chosen->work = least(s.profiles[0].cost + 1, 1 << 30) * least(space_length(d, 0), 1 << 30);
    chosen->wide = indices_are_wide(&s);
    chosen->streaming = arrays_stream(&s);
}
