/* What follows from a schedule and the cluster's sizes: steps, groups, and the facts that spare the
 * kernel a guard. Nothing is chosen here. */
#include "jit/plan/scheduler.h"

enum {
    ITEM_WORK = 1 << 18
}; /* the least work that is worth a work-item of its own on a CPU */

/* Below this, 32-bit indices have room for the steps and lanes that run past an end. */
#define NARROW_LIMIT (INT32_MAX - (1 << 20))

/* ---- Steps ---- */

void space_count_steps(scheduler *s, int space)
{
    const cluster *d = s->d;
    const axis_list *list = &d->spaces[space].list;
    space_placement *out = &s->out->spaces[space];
    const choice *tile = chosen(s, CHOICE_TRANSPOSE, space), *band = chosen(s, CHOICE_BAND, space);
    int64_t spread = spread_chosen(s, space), lanes = amount_chosen(s, CHOICE_VECTORISE, space);
    /* A step takes all the rows of a CPU's band, and one vector of a GPU's. */
    int64_t across = s->limits->gpu_form ? WARP : 1;
    out->steps = band && s->limits->gpu_form ? BAND_ROWS * WARP : 1;
    for (int i = 0; i < list->count; i++) {
        int64_t count = d->extents[list->axes[i]];
        if (i == list->count - 1)
            count = tile ? divide_up(count, tile->amounts[1])
                         : divide_up(count, lanes * spread) * spread;
        else if (tile && tile->amounts[2] == i)
            count = divide_up(count, tile->amounts[0]);
        if (band && i >= list->count - 2)
            count = divide_up(count, i == list->count - 1 ? across : BAND_ROWS);
        out->counts[i] = count;
        out->steps *= count;
    }
    out->span = out->steps;
    if (chosen(s, CHOICE_SPLIT, space))
        out->span = d->split.chunk > 0 ? d->split.chunk / lanes
                                       : round_up(divide_up(out->steps, d->split.parts),
                                                  walks_rows(s) && s->limits->gpu_form ? WARP : 1);
}

/* ---- Trips ---- */

static int64_t loop_team(const scheduler *s, int space)
{
    return s->d->spaces[space].depth == 1 ? amount_chosen(s, CHOICE_TEAM, 0) : 1;
}

static int64_t trip_length(const scheduler *s, int space)
{
    return loop_team(s, space) * amount_chosen(s, CHOICE_UNROLL, space);
}

static bool parts_take_turns(const scheduler *s, int space)
{
    const choice *split = chosen(s, CHOICE_SPLIT, space);
    return split && split->style == SPLIT_TURNS;
}

int64_t loop_own_steps(const scheduler *s, int space)
{
    return divide_up(s->out->spaces[space].span, loop_team(s, space));
}

bool loop_takes_trips(const scheduler *s, int space)
{
    const choice *unroll = chosen(s, CHOICE_UNROLL, space);
    return s->limits->gpu_form && s->d->spaces[space].depth == 1 && !s->profiles[space].nests &&
           !(unroll && unroll->style == UNROLL_FULLY);
}

static bool trips_are_full(const scheduler *s, int space)
{
    const space_placement *loop = &s->out->spaces[space];
    int64_t trip = trip_length(s, space);
    if (trip == 1 || space_is_flat(s->d, space) || spread_chosen(s, space) > 1)
        return false;
    if (!chosen(s, CHOICE_SPLIT, space) || parts_take_turns(s, space))
        return loop->steps % trip == 0;
    return loop->span * s->d->split.parts == loop->steps && loop->span % trip == 0;
}

/* ---- The whole ---- */

/* A GPU's aligned vectors are full anyway, so it would gain no sizes by waiving only this. */
static bool vectors_are_full(const scheduler *s, int space)
{
    return chosen(s, CHOICE_VECTORISE, space) && spread_chosen(s, space) == 1 &&
           !space_is_flat(s->d, space) && last_extent(s->d, space) % s->out->width == 0 &&
           !(s->limits->gpu_form ? alignment_is_waived(s) : scheduler_waives(s, WAIVE_MULTIPLES));
}

static void space_derive(scheduler *s, int space)
{
    space_count_steps(s, space);
    kernel_space *form = &s->out->spaces[space].form;
    form->parent = (uint8_t)s->d->spaces[space].parent;
    form->axis_count = (uint8_t)s->d->spaces[space].list.count;
    form->full_vectors = vectors_are_full(s, space);
    form->full_trips = trips_are_full(s, space) && !scheduler_waives(s, WAIVE_MULTIPLES);
    form->one_trip = loop_takes_trips(s, space) &&
                     (!s->is_slight || chosen(s, CHOICE_KEEP, space)) &&
                     loop_own_steps(s, space) <= amount_chosen(s, CHOICE_UNROLL, space);
}

/* Each of a CPU's work-items takes one contiguous run of steps, and there are a few for
 * each core. */
static int64_t item_span(const scheduler *s)
{
    const choice *tile = chosen(s, CHOICE_TRANSPOSE, 0);
    int64_t steps = s->out->spaces[0].steps, units = s->limits->compute_units;
    int64_t elements =
        tile ? tile->amounts[0] * tile->amounts[1] : amount_chosen(s, CHOICE_VECTORISE, 0);
    elements *= chosen(s, CHOICE_BAND, 0) ? BAND_ROWS : 1;
    int64_t span = greatest(divide_up(ITEM_WORK, (s->profiles[0].cost + 1) * elements),
                            divide_up(steps, 16 * units));
    return greatest(span, least(amount_chosen(s, CHOICE_STRIP, 0), divide_up(steps, units)));
}

void placement_derive(scheduler *s)
{
    placement *out = s->out;
    space_placement *outer = &out->spaces[0];
    for (int space = 0; space < s->d->space_count; space++)
        space_derive(s, space);
    out->local_size = amount_chosen(s, CHOICE_GROUP, 0);
    if (!s->limits->gpu_form)
        outer->span = item_span(s);
    int64_t steps_each = !s->limits->gpu_form ? outer->span
                         : chosen(s, CHOICE_TRANSPOSE, 0)
                             ? 1
                             : out->local_size / amount_chosen(s, CHOICE_TEAM, 0);
    out->groups = divide_up(outer->steps, steps_each);
}

static double value_magnitude(const value *v)
{
    return (double)greatest(v->high, -v->low);
}

bool indices_are_wide(const scheduler *s)
{
    const cluster *d = s->d;
    if (s->out->groups > NARROW_LIMIT / s->out->local_size)
        return true;
    for (int space = 0; space < d->space_count; space++) {
        const space_placement *loop = &s->out->spaces[space];
        /* Parts that take turns count a whole turn past the end before they stop. */
        int64_t turn = parts_take_turns(s, space) ? d->split.parts * trip_length(s, space) : 0;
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
