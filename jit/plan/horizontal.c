/* Each small step moves up, into the earliest launch that has room for it and comes after its
 * inputs. That only shortens the lives of those; its outputs start sooner, so they must be small
 * too. */
#include "jit/plan/horizontal.h"

#include "jit/base/numbers.h"
#include "jit/plan/composite.h"
#include "jit/plan/scheduler.h"

#include <string.h>

enum {
    /* The most work that takes no longer than a few launches. */
    CPU_SMALL_WORK = 1 << 21,
    GPU_SMALL_WORK = 1 << 24,
    SHARED_BYTES = 8 << 20, /* that the members of one launch may write */
    WINDOW = 16             /* launches to look back through, so that planning stays linear */
};

/* A launch that later steps may still join. */
typedef struct open_launch {
    composite members;
    uint64_t bytes;
} open_launch;

typedef struct fuser {
    plan *made;
    const device_limits *limits;
    uint32_t *numbers;  /* by step: its launch in the new plan */
    uint32_t *ready_at; /* by slot: the launches that have run when it is filled */
    open_launch open[WINDOW];
    uint32_t launch_count;
    uint32_t fence; /* no step moves to a launch before this */
    bool failed;
} fuser;

static int64_t small_work(const device_limits *limits)
{
    return limits->gpu_form ? GPU_SMALL_WORK : CPU_SMALL_WORK;
}

/* Beside large kernels the launches cost nothing, and composites would only add size classes. */
static bool launches_matter(const plan *made, const device_limits *limits)
{
    double work = 0;
    size_t candidates = 0;
    for (size_t i = 0; i < made->steps.count; i++) {
        work += (double)made->steps.items[i].work;
        candidates += step_suits_composite(&made->steps.items[i]);
    }
    return candidates > 1 && work <= (double)made->steps.count * 2 * (double)small_work(limits);
}

static uint64_t outputs_bytes(const plan *made, const plan_step *step)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < step->output_count; i++)
        bytes += made->slots.items[step->slots.items[i]].bytes;
    return bytes;
}

/* A team above the usual size would leave the other members too few registers. */
static bool step_may_share(const fuser *f, const plan_step *step)
{
    return step_suits_composite(step) && step->base == PLAN_NONE &&
           step->description->local_size <= GROUP && step->work <= small_work(f->limits);
}

/* By what they do, less the addresses at the start of a description, which differ between runs. */
static bool member_precedes(const plan_step *a, const plan_step *b)
{
    const kernel *left = a->description, *right = b->description;
    if (left->size != right->size)
        return left->size > right->size;
    return memcmp(&left->math, &right->math, left->size - offsetof(kernel, math)) < 0;
}

/* The order of the steps follows sizes, and each order would be another program. */
static composite members_sorted(const composite *c)
{
    const plan_step *steps[KERNEL_MAX_MEMBERS];
    for (int i = 0; i < c->count; i++) {
        int place = i;
        for (; place > 0 && member_precedes(c->members[i].step, steps[place - 1]); place--)
            steps[place] = steps[place - 1];
        steps[place] = c->members[i].step;
    }
    composite sorted = {.how = c->how, .limits = c->limits};
    for (int i = 0; i < c->count; i++)
        composite_add(&sorted, steps[i]);
    return sorted;
}

/* The joint step takes the place of its first member. */
static void launch_close(fuser *f, open_launch *launch)
{
    const composite *c = &launch->members;
    if (c->count > 1 && !f->failed) {
        composite sorted = members_sorted(c);
        f->failed = !composite_install(&sorted, (plan_step *)c->members[0].step);
    }
    launch->members.count = 0;
}

static bool launch_join(open_launch *launch, const plan_step *step, uint64_t bytes)
{
    if (launch->bytes + bytes > SHARED_BYTES || !composite_add(&launch->members, step))
        return false;
    launch->bytes += bytes;
    return true;
}

/* Returns its launch. */
static uint32_t step_place(fuser *f, const plan_step *step)
{
    bool shares = step_may_share(f, step);
    uint64_t bytes = outputs_bytes(f->made, step);
    int64_t earliest = greatest(f->fence, (int64_t)f->launch_count - WINDOW);
    for (size_t i = step->output_count; i < step->slots.count; i++)
        earliest = greatest(earliest, f->ready_at[step->slots.items[i]]);
    for (uint32_t number = (uint32_t)earliest; shares && number < f->launch_count; number++) {
        open_launch *launch = &f->open[number % WINDOW];
        if (launch->members.count > 0 && launch_join(launch, step, bytes))
            return number;
    }
    open_launch *own = &f->open[f->launch_count % WINDOW];
    if (f->launch_count >= WINDOW)
        launch_close(f, own);
    *own = (open_launch){.members = {.how = SIDE_BY_SIDE, .limits = f->limits}};
    if (shares)
        launch_join(own, step, bytes);
    /* What is no kernel may be a foreign call, which can end the run of the plan. */
    if (!step->description)
        f->fence = f->launch_count + 1;
    return f->launch_count++;
}

static void steps_place(fuser *f)
{
    for (size_t i = 0; i < f->made->steps.count; i++) {
        const plan_step *step = &f->made->steps.items[i];
        f->numbers[i] = step_place(f, step);
        for (size_t k = 0; k < step->output_count; k++)
            f->ready_at[step->slots.items[k]] = f->numbers[i] + 1;
    }
    for (uint32_t i = 0; i < WINDOW && i < f->launch_count; i++)
        launch_close(f, &f->open[i]);
}

bool plan_fuse_horizontally(plan *made, const device_limits *limits)
{
    if (!launches_matter(made, limits))
        return true;
    fuser *f = malloc(sizeof *f);
    uint32_t *numbers = calloc(made->steps.count + made->slots.count, sizeof *numbers);
    bool sound = f && numbers;
    if (sound) {
        f->made = made;
        f->limits = limits;
        f->numbers = numbers;
        f->ready_at = numbers + made->steps.count;
        f->launch_count = f->fence = 0;
        f->failed = false;
        steps_place(f);
        sound = !f->failed && plan_renumber(made, numbers);
    }
    free(numbers);
    free(f);
    return sound;
}
