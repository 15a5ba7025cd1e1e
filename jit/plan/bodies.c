/* Inside the kernel nothing is allocated. Each slot of the body has a *home*: itself, or the slot
 * that it is written over. A round ends with swaps that bring the home of each next value to its
 * carried slot. Where a buffer would have to be in two places, or is not the loop's to change, a
 * copy comes first. */
#include "jit/plan/bodies.h"

#include "jit/base/numbers.h"
#include "jit/ir/loops.h"
#include "jit/plan/scheduler.h"

enum {
    LONGEST_PERIOD = 12,
    WIDEST_GROUP = 512, /* in a wider one, idle teams only get in the way */
    COPY_WORK = 4,      /* for each element */
    /* What one work-group, or on a CPU one core, does in the time of a launch. */
    GPU_LAUNCH_WORK = 3 << 17,
    CPU_LAUNCH_WORK = 1 << 19,
    GPU_LAUNCH_TRIPS = 10, /* each of which waits for its loads */
    /* What it does in 10 to 50 ms, and what a member takes even with nothing to do. */
    TURNS_WORK = 1 << 29,
    GPU_TRIP_WORK = 1 << 16,
    CPU_TRIP_WORK = 1 << 9
};

typedef struct body {
    plan *made;
    const device_limits *limits;
    plan_loop *loop;
    ir_loop form;
    uint32_t *homes; /* by slot */
    composite members;
    uint32_t sources[KERNEL_MAX_SWAPS]; /* by state: the home that it takes after a round */
    size_t slot_count;                  /* of the plan, before any spare was added */
    bool failed;
} body;

/* ---- Homes ---- */

static bool scratch_add(body *b, uint32_t slot)
{
    b->failed |= !list_push(&b->loop->scratch, slot);
    return !b->failed && b->made->slots.items[slot].bytes > 0;
}

static bool copy_add(body *b, slot_pair copied, lz_dtype dtype)
{
    uint64_t elements = b->made->slots.items[copied.first].bytes / lz_dtype_size(dtype);
    return elements < INT32_MAX / 2 &&
           composite_add_copy(&b->members, copied, dtype, (int32_t)elements);
}

/* As at a launch, a write goes in place only if nothing else needs the base. */
static bool base_is_spare(const body *b, const plan_step *step, uint32_t number)
{
    bool spare = b->made->slots.items[step->base].last_step == number;
    for (size_t i = 1; i < step->slots.count; i++)
        spare &= step->slots.items[i] != step->base;
    return spare;
}

static bool step_add(body *b, uint32_t number)
{
    const plan_step *step = &b->made->steps.items[number];
    if (!step_suits_composite(step))
        return false;
    for (size_t i = 0; i < step->output_count; i++) {
        uint32_t slot = step->slots.items[i];
        bool writes_over = i == 0 && step->base != PLAN_NONE;
        if (writes_over && base_is_spare(b, step, number))
            b->homes[slot] = b->homes[step->base];
        else if (!scratch_add(b, slot) ||
                 (writes_over && !copy_add(b, (slot_pair){slot, b->homes[step->base]},
                                           kernel_buffer_types(step->description)[0])))
            return false;
    }
    return composite_add(&b->members, step);
}

/* Whether a state can have the buffer that its next value is in. */
static bool home_is_free(const body *b, size_t state, uint32_t home)
{
    const plan_state *states = b->loop->states.items;
    if (home == states[state].carried)
        return true;
    bool free = !states[state].next_is_invariant;
    for (size_t i = 0; i < b->loop->states.count; i++) {
        free &= i >= state || b->sources[i] != home;
        free &= home != states[i].carried || b->homes[states[i].next] != home;
    }
    return free;
}

static bool state_add(body *b, size_t state)
{
    const plan_state *own = &b->loop->states.items[state];
    lz_dtype dtype = loop_carried(&b->form, (uint32_t)state)->dtype;
    uint32_t home = b->sources[state] = b->homes[own->next];
    uint64_t bytes = b->made->slots.items[own->carried].bytes;
    if (bytes == 0 || !composite_add_slot(&b->members, own->carried, dtype))
        return false;
    if (home_is_free(b, state, home))
        return true;
    uint32_t spare = b->sources[state] = (uint32_t)b->made->slots.count;
    b->failed |= !list_push(&b->made->slots, (plan_slot){.leaf = PLAN_NONE, .bytes = bytes});
    return !b->failed && scratch_add(b, spare) && copy_add(b, (slot_pair){spare, home}, dtype);
}

/* ---- Swaps ---- */

/* Where the swaps so far take the buffer that starts in a slot. */
static uint32_t slot_after_swaps(const plan_loop *loop, uint32_t slot)
{
    for (size_t i = 0; i < loop->swaps.count; i++) {
        slot_pair pair = loop->swaps.items[i];
        slot = slot == pair.first ? pair.second : slot == pair.second ? pair.first : slot;
    }
    return slot;
}

static bool swaps_come_back(const plan_loop *loop, int rounds)
{
    for (size_t i = 0; i < loop->states.count; i++) {
        uint32_t slot = loop->states.items[i].carried;
        for (int round = 0; round < rounds; round++)
            slot = slot_after_swaps(loop, slot);
        if (slot != loop->states.items[i].carried)
            return false;
    }
    return true;
}

static bool swaps_choose(body *b)
{
    plan_loop *loop = b->loop;
    for (size_t i = 0; i < loop->states.count && !b->failed; i++) {
        slot_pair pair = {loop->states.items[i].carried, slot_after_swaps(loop, b->sources[i])};
        b->failed |= pair.first != pair.second && !list_push(&loop->swaps, pair);
    }
    for (loop->period = 1; loop->period <= LONGEST_PERIOD && !b->failed; loop->period++)
        if (swaps_come_back(loop, loop->period))
            return true;
    return false;
}

/* Every work-item reads the condition as a round starts, so that round must not write over it. */
static bool condition_is_safe(const body *b)
{
    const plan_loop *loop = b->loop;
    if (!loop->has_condition)
        return true;
    bool safe = loop->runs_ahead;
    for (uint32_t number = loop->opening + 1; number < loop->closing; number++)
        safe &=
            b->homes[b->made->steps.items[number].slots.items[0]] != loop->states.items[0].carried;
    return safe;
}

static bool body_gather(body *b)
{
    const plan_loop *loop = b->loop;
    if (loop->is_fused || loop->closing == loop->opening + 1 ||
        loop->states.count > KERNEL_MAX_SWAPS)
        return false;
    for (uint32_t number = loop->opening + 1; number < loop->closing; number++)
        if (!step_add(b, number))
            return false;
    for (size_t state = 0; state < loop->states.count; state++)
        if (!state_add(b, state))
            return false;
    return condition_is_safe(b) && swaps_choose(b);
}

/* ---- Whether one work-group is enough ---- */

static int64_t member_items(const composite_member *member)
{
    const plan_step *step = member->step;
    return step ? (int64_t)step->groups * step->description->local_size : member->elements;
}

/* The local memory that each work-item needs, at most, to exchange values with its team. */
static int64_t member_cell_bytes(const composite_member *member)
{
    const kernel *k = member->step ? member->step->description : NULL;
    int64_t bytes = 0;
    for (int id = 0; k && kernel_team(k) > 1 && id < k->instruction_count; id++)
        bytes = greatest(bytes,
                         (int64_t)lz_dtype_size(dtype_computed(kernel_instructions(k)[id].dtype)));
    return k && !kernel_choice(k, CHOICE_ROWS, 0) ? bytes * k->width : bytes;
}

static void group_widen(composite *c)
{
    int64_t items = 0, cell_bytes = 1;
    for (int i = 0; i < c->count; i++) {
        items = greatest(items, member_items(&c->members[i]));
        cell_bytes = greatest(cell_bytes, member_cell_bytes(&c->members[i]));
    }
    int64_t most = least(least(c->limits->max_local_size, WIDEST_GROUP),
                         c->limits->local_bytes / 2 / cell_bytes);
    while (c->local_size < items && 2 * (int64_t)c->local_size <= most)
        c->local_size *= 2;
}

/* The most rounds for a launch; or 0 if a launch for each step, on the whole device, is faster. */
static int64_t turns_choose(body *b)
{
    composite *c = &b->members;
    bool gpu = b->limits->gpu_form;
    int64_t launches = b->loop->closing - b->loop->opening - 1, work = 0, trips = 0;
    if (gpu)
        group_widen(c);
    for (int i = 0; i < c->count; i++) {
        const composite_member *member = &c->members[i];
        work += member->step ? least(member->step->work, TURNS_WORK)
                             : COPY_WORK * (int64_t)member->elements;
        trips += gpu ? divide_up(member_items(member), c->local_size) : 1;
    }
    if (work > launches * (gpu ? GPU_LAUNCH_WORK : CPU_LAUNCH_WORK) ||
        (gpu && trips > launches * GPU_LAUNCH_TRIPS))
        return 0;
    int64_t rounds = TURNS_WORK / (1 + work + trips * (gpu ? GPU_TRIP_WORK : CPU_TRIP_WORK));
    return round_up(rounds, b->loop->period);
}

/* ---- The whole ---- */

static void body_install(body *b, int64_t stride, uint32_t *numbers)
{
    plan_loop *loop = b->loop;
    b->failed = !composite_install(&b->members, &b->made->steps.items[loop->opening + 1]);
    loop->stride = stride;
    for (size_t i = 0; i < loop->states.count; i++)
        b->made->slots.items[loop->states.items[i].carried].last_step = loop->closing;
    for (size_t i = 0; i < loop->scratch.count; i++)
        b->made->slots.items[loop->scratch.items[i]].last_step = loop->closing;
    for (uint32_t number = loop->opening + 2; number < loop->closing; number++)
        numbers[number] = PLAN_NONE;
}

/* Marks the steps that it does away with. */
static void body_fuse(body *b, uint32_t *numbers)
{
    int64_t stride = 0;
    if (body_gather(b)) {
        stride = skew_choose(&b->members, b->made);
        b->members.how = stride > 0 ? SKEWED : IN_TURN;
        stride = stride > 0 ? stride : turns_choose(b);
    }
    if (stride > 0) {
        body_install(b, stride, numbers);
        return;
    }
    b->made->slots.count = b->slot_count;
    b->loop->period = 0;
    list_free(&b->loop->swaps);
    list_free(&b->loop->scratch);
}

static ir_loop loop_form(const ir_function *f, const plan_loop *loop)
{
    return (ir_loop){f, loop->counter, 0, (uint32_t)loop->states.count};
}

bool plan_fuse_bodies(plan *made, const ir_function *f, const device_limits *limits)
{
    if (made->loops.count == 0)
        return true;
    uint32_t *numbers = calloc(made->steps.count + made->slots.count, sizeof *numbers);
    if (!numbers)
        return false;
    uint32_t *homes = numbers + made->steps.count;
    for (uint32_t slot = 0; slot < made->slots.count; slot++)
        homes[slot] = slot;
    bool failed = false;
    for (size_t i = 0; i < made->loops.count && !failed; i++) {
        plan_loop *loop = &made->loops.items[i];
        body b = {made,
                  limits,
                  loop,
                  loop_form(f, loop),
                  homes,
                  .members = {.limits = limits, .rounds = {.loop = loop, .homes = homes}},
                  .slot_count = made->slots.count};
        body_fuse(&b, numbers);
        failed = b.failed;
    }
    for (uint32_t i = 0, count = 0; i < made->steps.count; i++)
        numbers[i] = numbers[i] == PLAN_NONE ? count - 1 : count++;
    failed = failed || !plan_renumber(made, numbers);
    free(numbers);
    return !failed;
}
