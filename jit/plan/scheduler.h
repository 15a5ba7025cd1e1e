/* What the parts of the scheduler share. */
#ifndef JIT_PLAN_SCHEDULER_H
#define JIT_PLAN_SCHEDULER_H

#include "jit/base/numbers.h"
#include "jit/plan/placement.h"
#include "jit/plan/waivers.h"

enum {
    GROUP = 256, /* the work-items in a GPU's group, unless one team has more */
    MOST_STAGED = 4
};

/* What the kernel does inside one space, its inner loops included. */
typedef struct space_profile {
    int64_t cost;
    bool scans, reduces, sums, nests;
    bool repeats;    /* the loop runs more than once */
    int first_stage; /* plus one */
} space_profile;

typedef struct scheduler {
    const planner *p;
    cluster *d;
    const device_limits *limits;
    placement *out;
    space_profile profiles[KERNEL_MAX_SPACES];
    int64_t longest; /* of the loops directly inside space 0 */
    bool scans;
    bool is_slight;               /* see schedule.c */
    bool shares_loads;            /* the loops read the same elements for every column */
    value_id staged[MOST_STAGED]; /* until the order is final, and a choice can name them */
    int staged_count;
} scheduler;

static inline void choose(scheduler *s, choice_kind kind, int space, int64_t size)
{
    schedule_set(&s->out->schedule, (choice){(uint8_t)kind, .on = (uint16_t)(ON_SPACE + space),
                                             .amounts = {(uint16_t)size}});
}

/* To read or to refine; NULL if there is none. */
static inline choice *chosen(const scheduler *s, choice_kind kind, int space)
{
    return (choice *)schedule_find(&s->out->schedule, kind, ON_SPACE + space);
}

/* Its first amount, or 1. */
static inline int amount_chosen(const scheduler *s, choice_kind kind, int space)
{
    return schedule_amount(&s->out->schedule, kind, ON_SPACE + space, 0);
}

static inline bool walks_rows(const scheduler *s)
{
    return chosen(s, CHOICE_ROWS, 0) != NULL;
}

static inline int spread_chosen(const scheduler *s, int space)
{
    return schedule_amount(&s->out->schedule, CHOICE_VECTORISE, ON_SPACE + space, 1);
}

static inline bool value_is_staged(const scheduler *s, const value *v)
{
    for (int i = 0; i < s->staged_count; i++)
        if (cluster_value(s->d, s->staged[i]) == v)
            return true;
    return false;
}

/* The values that the cluster's stores need, operands first. */
static inline value *ordered_value(const cluster *d, size_t place)
{
    return cluster_value(d, d->order.items[place]);
}

static inline bool value_is_access(const value *v)
{
    return v->kind == INSTRUCTION_LOAD || v->kind == INSTRUCTION_STORE;
}

static inline const value *access_address(const cluster *d, const value *access)
{
    return cluster_value(d, access->operands[0]);
}

static inline double access_bytes(const cluster *d, const value *access)
{
    return (double)cluster_count(d, access_address(d, access)->axes) *
           (double)lz_dtype_size(access->dtype);
}

static inline int last_axis(const cluster *d, int space)
{
    return d->spaces[space].list.axes[d->spaces[space].list.count - 1];
}

static inline axis_set last_axis_set(const cluster *d, int space)
{
    return cluster_plain_axes(d, space) > 0 ? (axis_set)1 << last_axis(d, space) : 0;
}

static inline int64_t last_extent(const cluster *d, int space)
{
    return cluster_count(d, last_axis_set(d, space));
}

static inline int64_t space_length(const cluster *d, int space)
{
    return cluster_count(d, axis_list_set(&d->spaces[space].list));
}

/* Whether the kernel walks a flat array, and the space has its one axis. Such a kernel always has a
 * tail and guards its steps, so that every length shares one program. */
static inline bool space_is_flat(const cluster *d, int space)
{
    return cluster_plain_axes(d, 0) +
               (space > 0 ? cluster_plain_axes(d, space) : d->space_count - 1) ==
           1;
}

/* The most work-items in a group: a power of two. */
static inline int largest_team(const scheduler *s)
{
    int64_t most = least(s->limits->max_local_size, 1024);
    if (s->limits->local_bytes < AMPLE_LOCAL_BYTES)
        most = least(most, greatest(1, s->limits->local_bytes / (AMPLE_LOCAL_BYTES / GROUP)));
    return (int)greatest(1, power_above(most + 1) / 2);
}

static inline int usual_group(const scheduler *s)
{
    return (int)least(GROUP, largest_team(s));
}

/* ---- schedule.c ---- */

void scheduler_profile(scheduler *s);
void group_choose(scheduler *s);

/* ---- placement.c: what follows from the choices so far ---- */

void space_count_steps(scheduler *s, int space);

/* The steps of a loop, or of one part of it, that each member of its team has. */
int64_t loop_own_steps(const scheduler *s, int space);

/* Whether a GPU takes a loop in trips of several steps for each member. */
bool loop_takes_trips(const scheduler *s, int space);

/* Works out all of the placement but the width of its indices. */
void placement_derive(scheduler *s);

bool indices_are_wide(const scheduler *s);

/* ---- accesses.c ---- */

/* Whether vectors of `width` along the axes start at multiples of it, and are consecutive. */
bool address_is_aligned(const cluster *d, const value *address, axis_set axes, int width);

/* Whether any access would be streamed, if that were chosen. */
bool accesses_could_stream(const scheduler *s);

void stream_choose(scheduler *s);

/* Gives each access its layout, and marks those that are streamed. */
void accesses_classify(scheduler *s);

/* ---- rivals.c ---- */

/* Lets the planner's tuning pick among the schedules that give the same bits as that chosen. */
void schedule_tune(scheduler *s);

bool cluster_has_moments(const cluster *d);

/* ---- waivers.c ---- */

/* Ask only where the answer changes the kernel. */
bool scheduler_waives(const scheduler *s, unsigned waiver);

bool alignment_is_waived(const scheduler *s);

/* Changes the unrolling that was chosen. */
void lengths_waive(scheduler *s);

/* ---- slots.c ---- */

void rounds_schedule(scheduler *s);

/* ---- frame.c ---- */

/* A frame has chosen its own vectors and work-items. */
void frame_schedule(scheduler *s);

/* ---- tiled.c ---- */

void tiled_schedule(scheduler *s);

/* ---- ranges.c ---- */

void bounds_drop(cluster *d);

/* ---- interior.c ---- */

/* Gives a cluster that is in order an interior version, if it gains by one. Its axes must not have
 * been merged yet. */
void interior_add(cluster *d, const device_limits *limits);
void interior_drop(cluster *d);

/* ---- weave.c ---- */

/* Marks the stores that are strands, once the vector axes are known. */
void stores_weave(scheduler *s);

/* ---- vectors.c ---- */

/* Chooses the width, the vector axes and any tiles. */
void vectors_choose(scheduler *s);

/* Chooses the distance between lanes, once it is known how many items are neighbours on
 * the axis. */
void space_spread(scheduler *s, int space, int neighbours);

/* Chooses whether to walk the space in bands of rows. */
void space_band(scheduler *s, int space, int neighbours);

/* ---- teams.c ---- */

/* Chooses the size of a GPU's teams, and links them if one is too small for a row. */
void team_choose(scheduler *s);

/* Chooses how a loop is unrolled, kept and summed. */
void loop_shape(scheduler *s, int space);

#endif
