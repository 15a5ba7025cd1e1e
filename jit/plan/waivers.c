/* No waiver touches a team, a split, a width along a loop or a cascade, so every sum keeps its
 * order. */
#include "jit/plan/waivers.h"

#include "jit/plan/scheduler.h"

enum {
    LEAST_TRIP = 4
};

bool scheduler_waives(const scheduler *s, unsigned waiver)
{
    if (s->p->waivers && s->d->waived & waiver)
        s->p->waivers->effective |= waiver;
    return s->d->waived & waiver;
}

/* Lanes that are spread along a loop would take its terms in another order. */
bool alignment_is_waived(const scheduler *s)
{
    return s->limits->gpu_form && !walks_rows(s) && !s->d->rounds && !s->d->frame &&
           !s->d->tiling && !space_is_flat(s->d, 0) && scheduler_waives(s, WAIVE_MULTIPLES);
}

/* A single trip grows by steps past the end: see rivals.c. */
static void length_waive(scheduler *s, int space)
{
    choice *unroll = chosen(s, CHOICE_UNROLL, space);
    if (unroll && unroll->style == UNROLL_FULLY) {
        if (scheduler_waives(s, WAIVE_LENGTHS))
            schedule_drop(&s->out->schedule, CHOICE_UNROLL, ON_SPACE + space);
    } else if (unroll && loop_own_steps(s, space) <= unroll->amounts[0] && !s->scans &&
               !cluster_has_moments(s->d) && scheduler_waives(s, WAIVE_LENGTHS)) {
        unroll->amounts[0] = (uint16_t)greatest(LEAST_TRIP, power_above(unroll->amounts[0]));
    }
}

void lengths_waive(scheduler *s)
{
    for (int space = 1; space < s->d->space_count; space++)
        length_waive(s, space);
}

unsigned waivers_of(const planner *p, uint32_t number)
{
    if (!p->waivers || p->math == LZ_MATH_FAST)
        return 0;
    return number < p->waivers->count ? p->waivers->by_cluster[number] : p->waivers->others;
}

static bool steps_correspond(const plan_step *a, const plan_step *b)
{
    return a->cluster == b->cluster && a->slots.count == b->slots.count &&
           a->output_count == b->output_count && !a->description == !b->description;
}

static bool plans_correspond(const plan *a, const plan *b)
{
    bool alike = a->steps.count == b->steps.count && a->slots.count == b->slots.count &&
                 a->cuts.count == b->cuts.count;
    for (size_t i = 0; alike && i < a->cuts.count; i++)
        alike = a->cuts.items[i].position == b->cuts.items[i].position &&
                a->cuts.items[i].reason == b->cuts.items[i].reason;
    for (size_t i = 0; alike && i < a->steps.count; i++)
        alike = steps_correspond(&a->steps.items[i], &b->steps.items[i]);
    return alike;
}

plan *plan_create_general(const ir_function *f, const ir_target *target, waivers *waived,
                          const plan *own)
{
    error *failure = NULL;
    plan *made = plan_create_waived(f, target, waived, &failure);
    error_release(failure);
    if (made && plans_correspond(made, own))
        return made;
    plan_destroy(made);
    return NULL;
}
