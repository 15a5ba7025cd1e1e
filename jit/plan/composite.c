#include "jit/plan/composite.h"

#include "jit/base/numbers.h"
#include "jit/ir/routine.h"
#include "jit/plan/summary.h"

#include <string.h>

enum {
    SIZE_BUDGET = 640, /* as for one cluster */
    SPACE_SIZE = 24,   /* what the code around a loop's instructions counts for */
    ARGUMENT_BYTES = 8,
    ARGUMENT_RESERVE = 64 /* for the table of faults, the turns, the skew and padding */
};

/* ---- Parameters ---- */

static parameter_layout own_layout(const kernel *k)
{
    parameter_layout layout = {.alignment = 1};
    for (size_t i = 0; i < k->parameter_count; i++) {
        size_t size = lz_dtype_size(kernel_parameters(k)[i].dtype);
        layout.bytes += size;
        layout.alignment = size > layout.alignment ? size : layout.alignment;
    }
    return layout;
}

static size_t size_align(size_t bytes, size_t alignment)
{
    return (size_t)round_up((int64_t)bytes, (int64_t)alignment);
}

parameter_layout parameters_layout(const kernel *k)
{
    parameter_layout layout = own_layout(k);
    for (int i = 0; i < k->member_count; i++) {
        if (member_copies(k, i))
            continue;
        parameter_layout inner = own_layout(member_description(k, i));
        layout.members[i] = size_align(layout.bytes, inner.alignment);
        layout.bytes = layout.members[i] + size_align(inner.bytes, inner.alignment);
        layout.alignment = inner.alignment > layout.alignment ? inner.alignment : layout.alignment;
    }
    layout.bytes = size_align(layout.bytes, layout.alignment);
    return layout;
}

/* ---- Choosing members ---- */

/* A GPU's tiles have local memory of their own. */
bool step_suits_composite(const plan_step *step)
{
    const kernel *k = step->description;
    return k && !k->fixed_name && !k->framing.name && k->member_count == 0 &&
           !kernel_choice(k, CHOICE_COARSEN, 0) && !kernel_is_linked(k) && !k->wide &&
           !(k->gpu_form && kernel_choice(k, CHOICE_TRANSPOSE, 0)) &&
           k->buffer_count <= MEMBER_MAX_BUFFERS && step->groups > 0;
}

static int64_t kernel_build_size(const kernel *k)
{
    int64_t size = (int64_t)SPACE_SIZE * k->space_count;
    for (int id = 0; id < k->instruction_count; id++) {
        const instruction *in = &kernel_instructions(k)[id];
        if (in->kind == INSTRUCTION_APPLY)
            size += 1 + op_table[in->op].cost / 16;
        else if (in->kind == INSTRUCTION_CALL)
            size += 4 + least(k->functions[in->slot]->cost / 4, 32);
        else if (in->kind == INSTRUCTION_REDUCE || in->kind == INSTRUCTION_SCAN ||
                 in->kind == INSTRUCTION_CHECK)
            size += 8;
        else if (in->kind == INSTRUCTION_LOAD || in->kind == INSTRUCTION_STORE)
            size += 2;
    }
    return size;
}

/* Its place, or the first free one. */
static int slot_place(const composite *c, uint32_t slot)
{
    int place = 0;
    while (place < c->slot_count && c->slots[place] != slot)
        place++;
    return place;
}

static int function_place(const composite *c, const user_function *function)
{
    int place = 0;
    while (place < KERNEL_MAX_FUNCTIONS && c->functions[place] && c->functions[place] != function)
        place++;
    return place;
}

static uint32_t slot_home(const composite *c, uint32_t slot)
{
    return c->rounds.homes ? c->rounds.homes[slot] : slot;
}

static bool slot_add(composite *c, uint32_t slot, lz_dtype dtype, bool written)
{
    int place = slot_place(c, slot);
    if (place == COMPOSITE_MAX_BUFFERS)
        return false;
    c->slot_count += place == c->slot_count;
    c->slots[place] = slot;
    c->dtypes[place] = (uint8_t)dtype;
    c->written[place] |= written;
    return true;
}

static bool composite_grow(composite *c, const composite *grown)
{
    size_t arguments = grown->parameter_bytes + (size_t)grown->count * sizeof(int32_t) +
                       ARGUMENT_BYTES * (size_t)grown->slot_count + ARGUMENT_RESERVE;
    bool slow = grown->size > SIZE_BUDGET && grown->size > c->size && c->size > 0;
    if (slow || arguments > (size_t)c->limits->parameter_bytes)
        return false;
    *c = *grown;
    return true;
}

bool composite_add(composite *c, const plan_step *step)
{
    const kernel *k = step->description;
    if (c->count == KERNEL_MAX_MEMBERS)
        return false;
    composite grown = *c;
    for (size_t i = 0; i < step->slots.count; i++)
        if (!slot_add(&grown, slot_home(c, step->slots.items[i]), kernel_buffer_types(k)[i],
                      i < step->output_count))
            return false;
    for (int i = 0; i < KERNEL_MAX_FUNCTIONS && k->functions[i]; i++) {
        int place = function_place(&grown, k->functions[i]);
        if (place == KERNEL_MAX_FUNCTIONS)
            return false;
        grown.functions[place] = k->functions[i];
    }
    grown.members[grown.count++] = (composite_member){.step = step};
    grown.local_size = (int)greatest(c->local_size, k->local_size);
    grown.size += kernel_build_size(k);
    grown.parameter_bytes += step->parameter_bytes + own_layout(k).alignment;
    return composite_grow(c, &grown);
}

bool composite_add_copy(composite *c, slot_pair copied, lz_dtype dtype, int32_t elements)
{
    composite grown = *c;
    if (c->count == KERNEL_MAX_MEMBERS || !slot_add(&grown, copied.first, dtype, true) ||
        !slot_add(&grown, copied.second, dtype, false))
        return false;
    grown.members[grown.count++] = (composite_member){NULL, copied, elements};
    return composite_grow(c, &grown);
}

bool composite_add_slot(composite *c, uint32_t slot, lz_dtype dtype)
{
    composite grown = *c;
    return slot_add(&grown, slot, dtype, true) && composite_grow(c, &grown);
}

/* ---- The description ---- */

/* A slot's place among the arguments, where those that are written come first. */
static uint8_t buffer_place(const composite *c, uint32_t slot)
{
    int own = slot_place(c, slot), place = 0;
    for (int i = 0; i < c->slot_count; i++)
        place += c->written[i] == c->written[own] ? i < own : c->written[i];
    return (uint8_t)place;
}

/* The composite's own parameters are its turns, if it has any, then 32-bit numbers: any of the
 * skew, and each member's groups. */
static int numbers_before_groups(const composite *c)
{
    return c->how == SIDE_BY_SIDE ? 0 : c->how == IN_TURN ? 1 : 1 + SKEW_NUMBERS;
}

static kernel_parameter own_parameter(const composite *c, int number)
{
    if (number >= numbers_before_groups(c))
        return (kernel_parameter){LZ_INT32, ROLE_GROUPS};
    if (number == 0)
        return (kernel_parameter){LZ_INT64, ROLE_ROUNDS};
    return (kernel_parameter){LZ_INT32, number == 1 + SKEW_WEDGES ? ROLE_PHASE : ROLE_EXTENT};
}

static uint16_t parameter_offset(const kernel *k, size_t number)
{
    size_t offset = 0, size = lz_dtype_size(kernel_parameters(k)[number].dtype);
    for (size_t i = 0; i < k->parameter_count; i++) {
        size_t other = lz_dtype_size(kernel_parameters(k)[i].dtype);
        offset += other > size || (other == size && i < number) ? other : 0;
    }
    return (uint16_t)offset;
}

/* Marks the parameters that count the composite's rounds, and not those of a loop around it. */
static void rounds_claim(const plan_loop *loop, const plan_step *step, kernel *own)
{
    for (size_t i = 0; i < own->parameter_count; i++) {
        kernel_parameter *parameter = (kernel_parameter *)&kernel_parameters(own)[i];
        for (size_t k = 0; k < step->patches.count && parameter->role == ROLE_ROUND; k++)
            if (step->patches.items[k].position == loop->counter &&
                step->patches.items[k].offset == parameter_offset(own, i))
                parameter->role = ROLE_OWN_ROUND;
    }
}

static void member_adapt(const composite *c, const plan_step *step, kernel *own)
{
    own->local_size = (uint16_t)c->local_size;
    if (own->gpu_form)
        schedule_set(&own->schedule,
                     (choice){CHOICE_GROUP, .on = ON_SPACE, .amounts = {own->local_size}});
    for (int id = 0; id < own->instruction_count; id++) {
        instruction *in = (instruction *)&kernel_instructions(own)[id];
        if (in->kind == INSTRUCTION_CALL)
            in->slot = (uint16_t)function_place(c, own->functions[in->slot]);
        /* Skewed rounds are there to keep the arrays in the cache. */
        in->streamed &= c->how != SKEWED;
    }
    if (c->how == SKEWED)
        schedule_drop(&own->schedule, CHOICE_STREAM, ON_SPACE);
    memcpy(own->functions, c->functions, sizeof own->functions);
    if (c->rounds.loop)
        rounds_claim(c->rounds.loop, step, own);
}

/* Appends a step's description, unless an earlier member has the same, and returns its place. */
static uint32_t description_append(const composite *c, kernel *k, int number)
{
    const plan_step *step = c->members[number].step;
    kernel *own = memcpy((char *)k + k->size, step->description, step->description->size);
    member_adapt(c, step, own);
    k->checks |= own->checks;
    for (int i = 0; i < number; i++) {
        if (!member_copies(k, i) && member_description(k, i)->size == own->size &&
            memcmp(member_description(k, i), own, own->size) == 0) {
            memset(own, 0, own->size);
            return kernel_members(k)[i].description;
        }
    }
    size_t place = k->size;
    k->size += size_align(own->size, _Alignof(kernel));
    return (uint32_t)place;
}

static void member_describe(const composite *c, kernel *k, int number)
{
    const composite_member *own = &c->members[number];
    kernel_member *member = (kernel_member *)&kernel_members(k)[number];
    member->groups.parameter = (uint16_t)(numbers_before_groups(c) + number + 1);
    if (!own->step) {
        member->buffers[0] = buffer_place(c, own->copied.first);
        member->buffers[1] = buffer_place(c, own->copied.second);
        return;
    }
    member->description = description_append(c, k, number);
    for (size_t i = 0; i < own->step->slots.count; i++)
        member->buffers[i] = buffer_place(c, slot_home(c, own->step->slots.items[i]));
}

static void turnover_describe(const composite *c, kernel_turnover *turnover)
{
    const plan_loop *loop = c->rounds.loop;
    for (size_t i = 0; i < loop->swaps.count; i++) {
        turnover->swaps[i][0] = buffer_place(c, loop->swaps.items[i].first);
        turnover->swaps[i][1] = buffer_place(c, loop->swaps.items[i].second);
    }
    turnover->swap_count = (uint8_t)loop->swaps.count;
    turnover->period = (uint8_t)loop->period;
    if (loop->has_condition)
        turnover->condition = buffer_place(c, loop->states.items[0].carried) + 1;
}

static kernel head_compose(const composite *c, const kernel *model)
{
    kernel k;
    memset(&k, 0, sizeof k);
    k.math = model->math;
    k.gpu_form = model->gpu_form;
    k.inline_ptx = model->inline_ptx;
    k.doubles = model->doubles;
    k.long_atomics = model->long_atomics;
    memcpy(k.functions, c->functions, sizeof k.functions);
    k.local_size = (uint16_t)c->local_size;
    k.composition = (uint8_t)c->how;
    k.member_count = (uint8_t)c->count;
    k.parameter_count = (uint16_t)(numbers_before_groups(c) + c->count);
    k.buffer_count = (uint16_t)c->slot_count;
    for (int i = 0; i < c->slot_count; i++)
        k.output_count += c->written[i];
    k.members = (uint32_t)size_align(
        sizeof k + k.parameter_count * sizeof(kernel_parameter) + k.buffer_count, _Alignof(kernel));
    k.size =
        size_align(k.members + k.member_count * sizeof(kernel_member) + sizeof(kernel_turnover),
                   _Alignof(kernel));
    return k;
}

static kernel *description_compose(const composite *c, const kernel *model)
{
    kernel head = head_compose(c, model);
    size_t room = head.size;
    for (int i = 0; i < c->count; i++)
        if (c->members[i].step)
            room += size_align(c->members[i].step->description->size, _Alignof(kernel));
    kernel *k = calloc(1, room);
    if (!k)
        return NULL;
    memcpy(k, &head, sizeof head);
    for (int i = 0; i < k->parameter_count; i++)
        ((kernel_parameter *)kernel_parameters(k))[i] = own_parameter(c, i);
    for (int i = 0; i < c->slot_count; i++)
        ((uint8_t *)kernel_buffer_types(k))[buffer_place(c, c->slots[i])] = c->dtypes[i];
    for (int i = 0; i < c->count; i++)
        member_describe(c, k, i);
    if (c->rounds.loop)
        turnover_describe(c, (kernel_turnover *)kernel_turnover_of(k));
    return k;
}

/* ---- The step ---- */

/* A larger group holds more teams, or more items that work alone. */
static int32_t member_groups(const composite *c, int number)
{
    const plan_step *step = c->members[number].step;
    if (!step)
        return c->members[number].elements;
    return (int32_t)divide_up((int64_t)step->groups * step->description->local_size, c->local_size);
}

static bool own_parameters_pack(const composite *c, plan_step *step)
{
    const kernel *k = step->description;
    for (int i = 0; i < k->parameter_count; i++) {
        kernel_parameter form = kernel_parameters(k)[i];
        uint16_t offset = parameter_offset(k, (size_t)i);
        if (form.role >= ROLE_SCALAR) {
            plan_patch patch = {c->rounds.loop->counter, offset, (uint8_t)lz_dtype_size(form.dtype),
                                form.role};
            if (!list_push(&step->patches, patch))
                return false;
            continue;
        }
        int32_t number = form.role == ROLE_GROUPS ? member_groups(c, i - numbers_before_groups(c))
                                                  : c->rounds.skew[i - 1];
        memcpy(step->parameters + offset, &number, sizeof number);
    }
    return true;
}

static bool member_parameters_pack(const plan_step *own, size_t offset, plan_step *step)
{
    memcpy(step->parameters + offset, own->parameters, own->parameter_bytes);
    for (size_t i = 0; i < own->patches.count; i++) {
        plan_patch patch = own->patches.items[i];
        patch.offset += (uint16_t)offset;
        if (!list_push(&step->patches, patch))
            return false;
    }
    return true;
}

/* A temporary's reason tells more than that the shapes differ, which parts no small kernels. */
static void reason_choose(plan_step *step, const plan_step *member)
{
    if (step->apart == CUT_NONE ||
        (step->apart >= CUT_SHAPES && member->apart != CUT_NONE && member->apart < CUT_SHAPES)) {
        step->apart = member->apart;
        step->seed = member->seed;
    }
}

/* A loop has buffers for all its slots already, so its step has no outputs to allocate. */
static bool step_compose(const composite *c, plan_step *step)
{
    parameter_layout layout = parameters_layout(step->description);
    step->parameter_bytes = layout.bytes;
    step->parameters = calloc(1, layout.bytes);
    if (!step->parameters || !list_reserve(&step->slots, (size_t)c->slot_count))
        return false;
    step->slots.count = (size_t)c->slot_count;
    for (int i = 0; i < c->slot_count; i++)
        step->slots.items[buffer_place(c, c->slots[i])] = c->slots[i];
    step->output_count = c->rounds.loop ? 0 : step->description->output_count;
    step->groups = c->how == SKEWED ? (size_t)c->rounds.skew[SKEW_PIECES] : c->how == IN_TURN;
    for (int i = 0; i < c->count; i++) {
        const plan_step *own = c->members[i].step;
        if (!own)
            continue;
        step->work += own->work;
        step->groups += c->how == SIDE_BY_SIDE ? (size_t)member_groups(c, i) : 0;
        reason_choose(step, own);
        if (!member_parameters_pack(own, layout.members[i], step))
            return false;
    }
    return own_parameters_pack(c, step);
}

bool composite_install(const composite *c, plan_step *place)
{
    plan_step joint = {.description = description_compose(c, place->description),
                       .base = PLAN_NONE,
                       .loop = PLAN_NONE,
                       .counter = PLAN_NONE};
    bool made = joint.description && step_compose(c, &joint);
    for (int i = 0; i < c->count; i++) {
        plan_step *own = (plan_step *)c->members[i].step;
        if (own) {
            step_free(own);
            *own = (plan_step){0};
        }
    }
    *place = joint;
    return made;
}

/* ---- The plan ---- */

static void slot_extend(plan *made, uint32_t slot, uint32_t step)
{
    if (made->slots.items[slot].last_step < step)
        made->slots.items[slot].last_step = step;
}

static bool steps_close_up(plan *made, const uint32_t *numbers)
{
    size_t count = 0;
    bool room = true;
    for (size_t i = 0; i < made->steps.count; i++) {
        if (made->summaries && numbers[i] != i)
            room &= summary_absorb(&made->summaries[numbers[i]], &made->summaries[i]);
        if (numbers[i] == count)
            made->steps.items[count++] = made->steps.items[i];
    }
    made->steps.count = count;
    return room;
}

bool plan_renumber(plan *made, const uint32_t *numbers)
{
    bool room = steps_close_up(made, numbers);
    for (size_t i = 0; i < made->slots.count; i++)
        made->slots.items[i].last_step = numbers[made->slots.items[i].last_step];
    for (uint32_t number = 0; number < made->steps.count; number++) {
        const plan_step *step = &made->steps.items[number];
        for (size_t i = 0; i < step->slots.count; i++)
            slot_extend(made, step->slots.items[i], number);
        if (step->base != PLAN_NONE)
            slot_extend(made, step->base, number);
    }
    for (size_t i = 0; i < made->results.count; i++) {
        plan_result *result = &made->results.items[i];
        result->steps = result->steps > 0 ? numbers[result->steps - 1] + 1 : 0;
    }
    for (size_t i = 0; i < made->loops.count; i++) {
        plan_loop *loop = &made->loops.items[i];
        loop->opening = numbers[loop->opening];
        loop->closing = numbers[loop->closing];
    }
    results_sort(made);
    return room;
}
