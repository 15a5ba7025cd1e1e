/* How the work of each loop is shared out and unrolled. */

#include "jit/plan/bytes.h"
#include "jit/plan/combine.h"
#include "jit/plan/scheduler.h"
#include "jit/plan/survey.h"

enum {
    SHORT_LOOP = 16,    /* the longest loop whose length is written into the kernel */
    UNROLL_COST = 1024, /* the most work that unrolling may copy */
    HELD_STEPS = 4,     /* of a row, that each member keeps in registers */
    MOST_HELD = 8,      /* in rows too long for that */
    MOST_LINKED = 64    /* groups that wait for each other, and so must all be running */
};

/* The loops directly inside space 0, taken together. */
typedef struct row_profile {
    int64_t steps;
    bool repeats;
} row_profile;

static row_profile rows_profile(const scheduler *s)
{
    row_profile rows = {1, false};
    for (int space = 1; space < s->d->space_count; space++) {
        if (s->d->spaces[space].depth == 1) {
            rows.steps = greatest(rows.steps, s->out->spaces[space].span);
            rows.repeats |= s->profiles[space].repeats;
        }
    }
    return rows;
}

/* A team that reads a row more than once tries to hold it in registers. */
static int64_t row_team(const scheduler *s, row_profile rows)
{
    bool few = s->out->spaces[0].steps < 8 * (int64_t)s->limits->compute_units;
    if (rows.steps <= (int64_t)HELD_STEPS * WARP)
        return rows.steps <= 2 ? 1 : rows.steps <= 8 ? 4 : rows.steps <= 32 ? 8 : WARP;
    if (rows.repeats)
        return power_above(divide_up(rows.steps, HELD_STEPS));
    return rows.steps >= 1024 || few ? GROUP : WARP;
}

/* Columns get teams if they are too few to fill the device by themselves. A group spans a warp's
 * width of them for wide reads, or fewer where that would leave the device or its items idle. */
static int64_t column_team(const scheduler *s)
{
    int64_t steps = s->out->spaces[0].steps, units = s->limits->compute_units,
            group = usual_group(s);
    if (s->scans || s->longest <= (int64_t)2 * SHORT_LOOP || steps >= 2048 * units)
        return 1;
    int64_t columns = steps / greatest(s->d->split.parts, 1);
    int64_t across = columns == 1 ? 1 : columns <= 8 ? 4 : WARP;
    while (across > 1 && steps < (s->shares_loads ? 16 : 4) * units * across &&
           s->longest * across > HELD_STEPS * group)
        across /= 2;
    return greatest(1, group / across);
}

/* How many steps of a loop an item should load at once: about eight vectors' worth. */
static int64_t steps_in_flight(const scheduler *s, int space)
{
    const cluster *d = s->d;
    int64_t bytes = 0;
    for (size_t place = 0; place < d->order.count; place++) {
        const value *v = ordered_value(d, place);
        if (v->kind == INSTRUCTION_LOAD && cluster_space_of(d, v->axes) == space)
            bytes += (int64_t)lz_dtype_size(v->dtype) *
                     (v->axes & s->out->vector_axes ? s->out->width : 1);
    }
    /* Without shuffles each step of a scan has many barriers, which are slow to build. */
    if (s->profiles[space].scans)
        return s->limits->inline_ptx ? MOST_HELD : 2;
    if (bytes == 0)
        return 2;
    return greatest(2, least(MOST_HELD, 8 * (int64_t)s->limits->vector_bytes / power_above(bytes)));
}

/* ---- Linked groups ---- */

/* Puts the totals of the earlier parts in front of a scan: the nearest first, so that each part
 * starts on exactly what the one before it ended on. */
static void scan_link(cluster *d, value_id scan)
{
    int loop = (int)cluster_value(d, scan)->number;
    combination own = {.how = cluster_value(d, scan)->op,
                       .count = cluster_value(d, scan)->operand_count};
    for (int i = 0; i < own.count && !d->failed; i++) {
        own.types[i] = cluster_value(d, cluster_value(d, scan)->operands[i])->dtype;
        /* Not the equal value that the cluster has, which is about to mean the whole scan. */
        value component = {.kind = INSTRUCTION_COMPONENT,
                           .dtype = (uint8_t)own.types[i],
                           .operand_count = 1,
                           .operands = {scan},
                           .number = i};
        d->failed = !list_push(&d->values, component);
        own.parts[i] = (value_id)d->values.count - 1;
    }
    combination whole = own;
    for (int level = 0; level < PREFIX_LEVELS; level++)
        whole = combination_join(d, combination_of_scan(d, loop, own, level), whole);
    for (size_t place = 0; place < d->order.count && !d->failed; place++) {
        value *v = ordered_value(d, place);
        if (v->kind == INSTRUCTION_COMPONENT && v->operands[0] == scan)
            *v = *cluster_value(d, whole.parts[v->number]);
    }
}

/* Each part of a split loop scans its own steps while their loads still arrive. A later run adds
 * what came before. */
static void scans_link(scheduler *s)
{
    cluster *d = s->d;
    for (size_t place = 0; place < d->order.count && !d->failed; place++) {
        const value *v = ordered_value(d, place);
        if (v->kind == INSTRUCTION_SCAN && chosen(s, CHOICE_SPLIT, (int)v->number))
            scan_link(d, d->order.items[place]);
    }
    cluster_order(d);
    scheduler_profile(s);
}

/* Shares rows among several groups, if they are too few or too long for one each. */
static bool rows_link(scheduler *s, row_profile rows)
{
    cluster *d = s->d;
    int64_t wanted = parts_for(s->limits, s->out->spaces[0].steps, s->longest, false);
    bool spills = rows.repeats && rows.steps > (int64_t)MOST_HELD * largest_team(s);
    bool too_many = s->out->spaces[0].steps > (int64_t)SLICE_ITEMS / largest_team(s) / 2;
    if (!s->limits->inline_ptx || d->split.parts > 0 || too_many || (wanted == 1 && !spills))
        return false;
    /* A scan waits only for groups that started earlier, so it can have any number. */
    int64_t most = (int64_t)1 << (5 * PREFIX_LEVELS), team = rows.repeats ? 2 * GROUP : GROUP;
    for (int space = 1; space < d->space_count; space++) {
        if (d->spaces[space].depth != 1 || s->out->spaces[space].steps < least(rows.steps, 1024))
            continue;
        choose(s, CHOICE_SPLIT, space, 0);
        if (s->profiles[space].reduces)
            most = greatest(1, least(MOST_LINKED, s->limits->compute_units / 2));
    }
    if (!rows.repeats && !s->scans)
        most = least(most, byte_parts_limit(s, wanted));
    while (team < largest_team(s) && most * team * (rows.repeats ? MOST_HELD : 32) < rows.steps)
        team *= 2;
    int64_t held = rows.repeats || s->scans ? MOST_HELD : HELD_STEPS;
    /* Linked groups must be in one slice of the launch. */
    most = least(most, (int64_t)SLICE_ITEMS / team / s->out->spaces[0].steps);
    cluster_split(d, (loop_split){.parts = least(most, divide_up(rows.steps, team * held))});
    choose(s, CHOICE_TEAM, 0, team);
    /* That is about half of the groups that run at once. */
    int64_t ahead = 2 * GROUP * (int64_t)s->limits->compute_units / team;
    choose(s, CHOICE_LINK, 0, rows.repeats && !s->scans ? ahead : 0);
    scans_link(s);
    return true;
}

void team_choose(scheduler *s)
{
    row_profile rows = rows_profile(s);
    bool chunked = s->d->split.chunk > 0;
    if (walks_rows(s) && !chunked && rows_link(s, rows))
        return;
    int64_t team = !walks_rows(s) ? column_team(s)
                   : chunked      ? usual_group(s)
                             : byte_team_limit(s, (int)least(row_team(s, rows), largest_team(s)));
    if (s->is_slight && (team > 1 || walks_rows(s)))
        team = least(largest_team(s), team <= WARP ? WARP : greatest(team, GROUP));
    if (team > 1)
        choose(s, CHOICE_TEAM, 0, team);
}

/* ---- Loops ---- */

static bool loop_is_short(const scheduler *s, int space)
{
    int64_t steps = s->out->spaces[space].steps;
    return !s->is_slight && (s->d->spaces[space].depth > 1 || !chosen(s, CHOICE_TEAM, 0)) &&
           !chosen(s, CHOICE_SPLIT, space) && !chosen(s, CHOICE_VECTORISE, space) &&
           s->d->spaces[space].list.count == 1 && steps <= SHORT_LOOP &&
           s->profiles[space].cost * steps <= UNROLL_COST;
}

static void trips_choose(scheduler *s, int space)
{
    const space_profile *profile = &s->profiles[space];
    int64_t own_steps = loop_own_steps(s, space), most = steps_in_flight(s, space);
    while (most > 1 && profile->cost * s->out->width * most > (int64_t)2 * UNROLL_COST)
        most /= 2;
    if (profile->repeats && chosen(s, CHOICE_VECTORISE, space) && own_steps <= MOST_HELD)
        most = own_steps;
    if (s->is_slight && walks_rows(s) && own_steps <= HELD_STEPS)
        most = HELD_STEPS;
    else if (s->is_slight && profile->repeats && own_steps <= MOST_HELD)
        most = MOST_HELD;
    int64_t unroll = s->is_slight ? most : least(most, power_above(own_steps));
    if (unroll > 1)
        choose(s, CHOICE_UNROLL, space, unroll);
    if (profile->repeats && own_steps <= unroll)
        choose(s, CHOICE_KEEP, space, 0);
    /* A single trip has no test that would stop the parts whose turn lies past the end. */
    choice *split = chosen(s, CHOICE_SPLIT, space);
    if (split && s->d->partial && s->d->split.chunk == 0 && unroll > 1 && own_steps > unroll)
        split->style = SPLIT_TURNS;
}

/* Whether a CPU's item can hold a row that it reads more than once. */
static bool row_fits_item(const scheduler *s, int space)
{
    return !s->limits->gpu_form && s->d->spaces[space].depth == 1 && !s->profiles[space].nests &&
           chosen(s, CHOICE_VECTORISE, space) && !chosen(s, CHOICE_SPLIT, space) &&
           s->out->spaces[space].steps <= RESIDENT_STEPS;
}

void loop_shape(scheduler *s, int space)
{
    if (loop_is_short(s, space))
        schedule_set(&s->out->schedule,
                     (choice){CHOICE_UNROLL, UNROLL_FULLY, .on = (uint16_t)(ON_SPACE + space)});
    else if (loop_takes_trips(s, space))
        trips_choose(s, space);
    else if (s->profiles[space].repeats && row_fits_item(s, space))
        choose(s, CHOICE_KEEP, space, 0);
    int64_t own_steps = loop_own_steps(s, space);
    if (s->profiles[space].sums && own_steps > BLOCK_STEPS)
        choose(s, CHOICE_CASCADE, space,
               s->limits->gpu_form && own_steps <= (int64_t)BLOCK_STEPS * BLOCK_STEPS ? 2 : 4);
}
