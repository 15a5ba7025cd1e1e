/* The schedule of a kernel that runs the rounds of a loop. */
#include "jit/plan/rounds.h"
#include "jit/plan/scheduler.h"

enum {
    CPU_SLOTS = 16,
    STRIDED_SLOTS = 2,  /* each lane then has a cache line of each array to itself */
    STRIDED_GROUPS = 2, /* for each compute unit: the lines of more would not stay in its cache */
    SHORT_STRIDE = 4,
    LIKELY_ROUNDS = 64
};

/* Whether each round goes to memory, and neighbours on the grid are far apart there. */
static bool rounds_are_strided(cluster *d)
{
    bool *moves = calloc(d->order.count + 1, sizeof *moves), strided = false; /* by place */
    d->failed |= !moves;
    for (size_t place = 0; moves && place < d->order.count; place++) {
        const value *v = ordered_value(d, place);
        moves[v->place] = v->kind == INSTRUCTION_ROUND;
        for (int i = 0; i < v->operand_count; i++)
            moves[v->place] |= moves[cluster_value(d, v->operands[i])->place];
        for (uint32_t i = 0; i < v->term_count; i++)
            moves[v->place] |= moves[cluster_value(d, cluster_terms(d, v)[i].value)->place];
        strided |= value_is_access(v) && moves[access_address(d, v)->place] &&
                   sum_stride(d, access_address(d, v), last_axis_set(d, 0)) > SHORT_STRIDE;
    }
    free(moves);
    return strided;
}

static void tiles_schedule(scheduler *s)
{
    const rounds_layout *layout = s->d->rounds;
    placement *out = s->out;
    int rank = layout->reach.grid.rank;
    int64_t cells = 1;
    choice tile = {CHOICE_HALO, .on = ON_SPACE};
    out->width = 1;
    out->groups = 1;
    out->local_size = layout->local_size;
    for (int g = 0; g < rank; g++) {
        out->groups *= s->d->extents[g];
        cells *= layout->tile[g];
        tile.amounts[g] = (uint16_t)layout->tile[g];
    }
    schedule_set(&out->schedule, tile);
    choose(s, CHOICE_GROUP, 0, layout->local_size);
    space_count_steps(s, 0);
    choose(s, CHOICE_COARSEN, 0, cells / layout->local_size);
    /* That saves a barrier, but where groups queue for the local memory it costs more. */
    if (out->groups <= s->limits->compute_units &&
        2 * cells * layout->reach.shared_bytes < s->limits->local_bytes)
        choose(s, CHOICE_PIPELINE, 0, 2);
}

static void points_schedule(scheduler *s)
{
    placement *out = s->out;
    space_placement *outer = &out->spaces[0];
    bool gpu = s->limits->gpu_form, strided = rounds_are_strided(s->d);
    if (gpu && strided)
        out->width = 1;
    else
        vectors_choose(s);
    space_spread(s, 0, usual_group(s));
    group_choose(s);
    choose(s, CHOICE_COARSEN, 0, gpu ? 1 : strided ? STRIDED_SLOTS : CPU_SLOTS);
    if (gpu)
        stream_choose(s);
    s->profiles[0].cost *= LIKELY_ROUNDS;
    placement_derive(s);
    if (gpu && strided)
        out->groups = least(out->groups, STRIDED_GROUPS * (int64_t)s->limits->compute_units);
    if (gpu)
        outer->span = out->groups * out->local_size;
}

void rounds_schedule(scheduler *s)
{
    const rounds_layout *layout = s->d->rounds;
    if (layout->local_size == 0)
        cluster_merge_axes(s->d);
    if (s->d->failed)
        return;
    scheduler_profile(s);
    s->out->work = least(s->profiles[0].cost + 1, 1 << 30) * least(space_length(s->d, 0), 1 << 30);
    (layout->local_size > 0 ? tiles_schedule : points_schedule)(s);
}
