/* Chooses a cluster's schedule, one decision after another. */
#include "jit/ir/op_table.h"
#include "jit/plan/bytes.h"
#include "jit/plan/scheduler.h"

#include <string.h>

enum {
    STRIP_STEPS = 64,
    LONE_LENGTH = 8,       /* up to which a row needs no team */
    SLIGHT_COST = 32,      /* of one step of a loop */
    SLIGHT_MERGE = 1 << 16 /* its work in all */
};

/* A block of small integers is summed in 32 bits, and only its total is widened. */
static void sums_narrow(cluster *d)
{
    bool narrowed = false;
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
        narrowed = true;
    }
    if (narrowed)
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
            space_length(d, space) / (chosen(s, CHOICE_SPLIT, space) ? d->split.parts : 1);
        parent->cost = least(parent->cost + s->profiles[space].cost * least(length, 1 << 20),
                             (int64_t)1 << 40);
        parent->nests = true;
        if (d->spaces[space].depth == 1)
            s->longest = greatest(s->longest, length);
    }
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
    if (s->limits->gpu_form || d->space_count != 2 || !chosen(s, CHOICE_VECTORISE, 0) ||
        s->shares_loads || d->serial || !s->profiles[1].reduces || s->profiles[1].repeats ||
        s->scans || last_extent(d, 0) < (int64_t)8 * s->out->width ||
        s->out->spaces[1].span <= (int64_t)2 * BLOCK_STEPS)
        return;
    choose(s, CHOICE_STRIP, 0, STRIP_STEPS);
    /* Its upper level lasts from one turn to the next. */
    if (!chosen(s, CHOICE_CASCADE, 1))
        choose(s, CHOICE_CASCADE, 1, 2);
}

void group_choose(scheduler *s)
{
    if (!s->limits->gpu_form)
        return;
    int team = amount_chosen(s, CHOICE_TEAM, 0);
    /* Items that share nothing do better in small groups, which replace each other sooner. */
    bool alone = team == 1 && !chosen(s, CHOICE_TRANSPOSE, 0) && !chosen(s, CHOICE_BAND, 0) &&
                 !byte_rows_are_short(s);
    /* The exchange buffer has one cell for each linked group. */
    choose(s, CHOICE_GROUP, 0,
           chosen(s, CHOICE_LINK, 0) ? team
           : alone                   ? least(GROUP / 2, usual_group(s))
                                     : greatest(team, usual_group(s)));
}

/* Tiles, strips and values that are kept between runs all reach across the steps or
 * their branch. */
static void interior_choose(scheduler *s)
{
    cluster *d = s->d;
    bool suits = (d->versioned == 0 || chosen(s, CHOICE_VECTORISE, 1)) &&
                 !chosen(s, CHOICE_STRIP, 0) && !chosen(s, CHOICE_TRANSPOSE, 0);
    for (int space = 1; space < d->space_count; space++)
        suits &= !chosen(s, CHOICE_KEEP, space);
    if (d->interior.count > 0 && suits)
        choose(s, CHOICE_VERSION, d->versioned, 0);
    else if (d->interior.count > 0)
        interior_drop(d);
}

static void spaces_shape(scheduler *s)
{
    int team = amount_chosen(s, CHOICE_TEAM, 0);
    int neighbours = walks_rows(s) ? team : (int)greatest(1, usual_group(s) / team);
    for (int space = 0; space < s->d->space_count; space++) {
        space_spread(s, space, neighbours);
        space_band(s, space, chosen(s, CHOICE_LINK, 0) ? 1 : neighbours);
        space_count_steps(s, space);
        if (space > 0)
            loop_shape(s, space);
    }
}

static bool loop_merges_parts(const scheduler *s)
{
    const cluster *d = s->d;
    bool merges = false;
    for (size_t place = 0; place < d->order.count; place++) {
        const value *v = ordered_value(d, place);
        if (v->kind != INSTRUCTION_LOAD || cluster_space_of(d, v->axes) == 0)
            continue;
        const entry *read = &s->p->entries.items[v->number];
        if (read->kind != IR_REDUCE || read->split.parts == 0)
            return false;
        merges = true;
    }
    return merges;
}

/* A kernel is slight if its launch takes longer than its work under any schedule: it merges a few
 * partial results, or a GPU gives it one team. It then takes a coarse schedule, which many sizes
 * share. In a loop of the graph it may have no launch of its own. */
static bool cluster_is_slight(const scheduler *s)
{
    const cluster *d = s->d;
    if (d->loop != 0 || d->space_count != 2 || d->split.parts > 0 || d->serial || s->scans ||
        d->interior.count > 0 || s->profiles[1].cost > SLIGHT_COST ||
        parts_for(s->limits, 1, s->longest, false) > 1)
        return false;
    if (loop_merges_parts(s))
        return s->profiles[0].cost <= SLIGHT_MERGE / space_length(d, 0);
    return s->limits->gpu_form && cluster_plain_axes(d, 0) == 0 && s->longest > LONE_LENGTH;
}

static void loops_schedule(scheduler *s)
{
    cluster *d = s->d;
    if (d->split.parts > 0 && d->space_count > 1)
        choose(s, CHOICE_SPLIT, 1, 0);
    sums_narrow(d);
    interior_add(d, s->limits);
    cluster_merge_axes(d);
    if (d->failed)
        return;
    scheduler_profile(s);
    s->is_slight = cluster_is_slight(s);
    d->waived |= s->is_slight ? WAIVE_MULTIPLES : 0;
    vectors_choose(s);
    for (int space = 0; space < d->space_count; space++)
        space_count_steps(s, space);
    if (s->limits->gpu_form && d->space_count > 1 && !d->serial)
        team_choose(s);
    if (chosen(s, CHOICE_LINK, 0))
        parts_move_last(d);
    spaces_shape(s);
    strips_choose(s);
    interior_choose(s);
    if (d->failed)
        return;
    for (int i = 0; i < s->staged_count; i++) {
        int load = ON_LOAD + (int)cluster_value(d, s->staged[i])->place - 1;
        schedule_set(&s->out->schedule, (choice){CHOICE_STAGE, .on = (uint16_t)load});
    }
    lengths_waive(s);
    group_choose(s);
    stream_choose(s);
    schedule_tune(s);
    placement_derive(s);
    s->out->work = least(s->profiles[0].cost + 1, 1 << 30) * least(space_length(d, 0), 1 << 30);
}

void cluster_place(const planner *p, cluster *d, placement *placed)
{
    scheduler s = {.p = p, .d = d, .limits = p->limits, .out = placed};
    cluster_order(d);
    bounds_drop(d);
    (d->frame    ? frame_schedule
     : d->tiling ? tiled_schedule
     : d->rounds ? rounds_schedule
                 : loops_schedule)(&s);
    if (d->failed)
        return;
    placed->wide |= indices_are_wide(&s);
    accesses_classify(&s);
}
