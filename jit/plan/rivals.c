/* The rivals of a generated kernel's schedule, each of which differs from it in one choice. None
 * touches a team, a split, a width or a cascade, so every sum keeps its order. */
#include "jit/ir/tuning.h"
#include "jit/plan/scheduler.h"
#include "jit/plan/verify.h"

enum {
    LEAST_GROUP = 64,
    MOST_UNROLL = 16
};

typedef struct rival_list {
    const scheduler *s;
    loop_facts spaces[KERNEL_MAX_SPACES];
    schedule items[MOST_RIVALS];
    int count;
} rival_list;

static void rival_add(rival_list *list, const schedule *rival)
{
    const scheduler *s = list->s;
    if (list->count < MOST_RIVALS &&
        !schedule_illegal(rival, s->limits, list->spaces, s->d->space_count))
        list->items[list->count++] = *rival;
}

static void rival_with(rival_list *list, choice changed)
{
    schedule rival = list->items[0];
    schedule_set(&rival, changed);
    rival_add(list, &rival);
}

static void rival_without(rival_list *list, choice_kind kind, int space)
{
    if (!chosen(list->s, kind, space))
        return;
    schedule rival = list->items[0];
    schedule_drop(&rival, kind, ON_SPACE + space);
    rival_add(list, &rival);
}

/* The choice, with its first two amounts multiplied by so many halves. */
static void rival_scaled(rival_list *list, choice changed, int first_halves, int second_halves)
{
    changed.amounts[0] = (uint16_t)(changed.amounts[0] * first_halves / 2);
    changed.amounts[1] = (uint16_t)(changed.amounts[1] * second_halves / 2);
    rival_with(list, changed);
}

/* Teams exchange through local memory, which has room for the usual group. */
static void groups_vary(rival_list *list)
{
    const scheduler *s = list->s;
    int most = chosen(s, CHOICE_TEAM, 0) ? usual_group(s) : (int)least(2 * GROUP, largest_team(s));
    for (int size = LEAST_GROUP; s->limits->gpu_form && size <= most; size *= 2)
        rival_with(list, (choice){CHOICE_GROUP, .on = ON_SPACE, .amounts = {(uint16_t)size}});
}

/* None is larger, so each fits where the chosen one does. */
static void tiles_vary(rival_list *list, choice tile)
{
    static const int halves[][2] = {{4, 1}, {1, 4}, {1, 2}, {2, 1}, {1, 1}};
    for (size_t i = 0; i < COUNT_OF(halves); i++)
        rival_scaled(list, tile, halves[i][0], halves[i][1]);
}

bool cluster_has_moments(const cluster *d)
{
    for (size_t place = 0; place < d->order.count; place++)
        if (ordered_value(d, place)->kind == INSTRUCTION_REDUCE &&
            ordered_value(d, place)->op == COMBINE_MOMENTS)
            return true;
    return false;
}

/* In trips of any length from 2 a member has the same steps in the same order, unless parts take
 * turns. A step past the end then adds nothing to a sum, which is not exactly so for moments. */
static void trips_vary(rival_list *list, int space)
{
    const scheduler *s = list->s;
    const choice *unroll = chosen(s, CHOICE_UNROLL, space), *split = chosen(s, CHOICE_SPLIT, space);
    if (!unroll || unroll->style != UNROLL_BY || chosen(s, CHOICE_KEEP, space) || s->scans ||
        (split && split->style == SPLIT_TURNS) || cluster_has_moments(s->d))
        return;
    int64_t most = least(MOST_UNROLL, power_above(loop_own_steps(s, space)));
    for (int factor = 2; factor <= most; factor *= 2)
        rival_with(list, (choice){CHOICE_UNROLL, .on = unroll->on, .amounts = {(uint16_t)factor}});
}

void schedule_tune(scheduler *s)
{
    if (!s->p->tuning)
        return;
    rival_list list = {.s = s, .items = {s->out->schedule}, .count = 1};
    placement_derive(s);
    kernel_space forms[KERNEL_MAX_SPACES];
    for (int space = 0; space < s->d->space_count; space++)
        forms[space] = s->out->spaces[space].form;
    spaces_facts(&s->out->schedule, forms, s->d->space_count, list.spaces);
    if (chosen(s, CHOICE_TRANSPOSE, 0))
        tiles_vary(&list, *chosen(s, CHOICE_TRANSPOSE, 0));
    if (chosen(s, CHOICE_STRIP, 0)) {
        rival_scaled(&list, *chosen(s, CHOICE_STRIP, 0), 1, 2);
        rival_scaled(&list, *chosen(s, CHOICE_STRIP, 0), 4, 2);
    }
    if (accesses_could_stream(s))
        rival_with(&list, (choice){CHOICE_STREAM, .on = ON_SPACE});
    rival_without(&list, CHOICE_STREAM, 0);
    rival_without(&list, CHOICE_BAND, 0);
    for (int space = 1; space < s->d->space_count; space++) {
        trips_vary(&list, space);
        rival_without(&list, CHOICE_KEEP, space);
    }
    groups_vary(&list);
    s->out->schedule = tuning_pick(s->p->tuning, list.items, list.count);
}
