#include "jit/plan/composite.h"

#include "jit/base/numbers.h"
#include "jit/ir/routine.h"
#include "jit/plan/scheduler.h"
#include "jit/plan/summary.h"

#include <string.h>

enum {
    SIZE_BUDGET = 640, /* as for one cluster */
    SPACE_SIZE = 24,   /* what the code around a loop's instructions counts for */
    ARGUMENT_BYTES = 8,
    ARGUMENT_RESERVE = 64 /* for the table of faults, and the composite's own parameters */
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
        parameter_layout inner = own_layout(member_description(k, i));
        layout.members[i] = size_align(layout.bytes, inner.alignment);
        layout.bytes = layout.members[i] + size_align(inner.bytes, inner.alignment);
        layout.alignment = inner.alignment > layout.alignment ? inner.alignment : layout.alignment;
    }
    layout.bytes = size_align(layout.bytes, layout.alignment);
    return layout;
}

/* ---- Choosing members ---- */

/* A GPU's tiles have local memory of their own, and a team above the usual size would leave the
 * other members too few registers. */
bool step_suits_composite(const plan_step *step)
{
    const kernel *k = step->description;
    return k && !k->fixed_name && !k->framing.name && k->member_count == 0 &&
           k->rounds.slots == 0 && !k->linked && !k->wide &&
           !(k->gpu_form && k->spaces[0].tile_axis > 0) && k->local_size <= GROUP &&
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

static bool slot_add(composite *c, uint32_t slot, bool written)
{
    int place = slot_place(c, slot);
    if (place == COMPOSITE_MAX_BUFFERS)
        return false;
    c->slot_count += place == c->slot_count;
    c->slots[place] = slot;
    c->written[place] |= written;
    return true;
}

bool composite_add(composite *c, const plan_step *step)
{
    const kernel *k = step->description;
    if (c->count == KERNEL_MAX_MEMBERS)
        return false;
    composite grown = *c;
    for (size_t i = 0; i < step->slots.count; i++)
        if (!slot_add(&grown, step->slots.items[i], i < step->output_count))
            return false;
    for (int i = 0; i < KERNEL_MAX_FUNCTIONS && k->functions[i]; i++) {
        int place = function_place(&grown, k->functions[i]);
        if (place == KERNEL_MAX_FUNCTIONS)
            return false;
        grown.functions[place] = k->functions[i];
    }
    grown.steps[grown.count++] = step;
    grown.local_size = (int)greatest(c->local_size, k->local_size);
    grown.size += kernel_build_size(k);
    grown.parameter_bytes += step->parameter_bytes + own_layout(k).alignment + sizeof(int32_t);
    size_t arguments =
        grown.parameter_bytes + ARGUMENT_BYTES * (size_t)grown.slot_count + ARGUMENT_RESERVE;
    if (grown.size > SIZE_BUDGET || arguments > (size_t)c->limits->parameter_bytes)
        return false;
    *c = grown;
    return true;
}

/* ---- The description ---- */

/* A slot's place among the arguments, where those that are written come first. */
static int buffer_place(const composite *c, uint32_t slot)
{
    int own = slot_place(c, slot), place = 0;
    for (int i = 0; i < c->slot_count; i++)
        place += c->written[i] == c->written[own] ? i < own : c->written[i];
    return place;
}

/* A larger group holds more teams, or more items that work alone. */
static int32_t member_groups(const composite *c, const plan_step *step)
{
    return (int32_t)divide_up((int64_t)step->groups * step->description->local_size, c->local_size);
}

static void member_adapt(const composite *c, kernel *own)
{
    own->local_size = (uint16_t)c->local_size;
    for (int id = 0; id < own->instruction_count; id++) {
        instruction *in = (instruction *)&kernel_instructions(own)[id];
        if (in->kind == INSTRUCTION_CALL)
            in->slot = (uint16_t)function_place(c, own->functions[in->slot]);
    }
    memcpy(own->functions, c->functions, sizeof own->functions);
}

/* Appends its description, unless an earlier member has the same. */
static void member_describe(const composite *c, kernel *k, int number)
{
    const plan_step *step = c->steps[number];
    kernel_member *member = (kernel_member *)&kernel_members(k)[number];
    kernel *own = memcpy((char *)k + k->size, step->description, step->description->size);
    member_adapt(c, own);
    k->checks |= own->checks;
    member->description = (uint32_t)k->size;
    for (int i = 0; i < number; i++)
        if (member_description(k, i)->size == own->size &&
            memcmp(member_description(k, i), own, own->size) == 0)
            member->description = kernel_members(k)[i].description;
    for (size_t i = 0; i < step->slots.count; i++) {
        member->buffers[i] = (uint8_t)buffer_place(c, step->slots.items[i]);
        ((uint8_t *)kernel_buffer_types(k))[member->buffers[i]] = kernel_buffer_types(own)[i];
    }
    ((kernel_parameter *)kernel_parameters(k))[number] = (kernel_parameter){LZ_INT32, ROLE_GROUPS};
    member->groups.parameter = (uint16_t)(number + 1);
    if (member->description == k->size)
        k->size += size_align(own->size, _Alignof(kernel));
    else
        memset(own, 0, own->size);
}

static kernel *description_compose(const composite *c)
{
    size_t members = size_align(sizeof(kernel) + (size_t)c->count * sizeof(kernel_parameter) +
                                    (size_t)c->slot_count,
                                _Alignof(kernel));
    size_t size = size_align(members + (size_t)c->count * sizeof(kernel_member), _Alignof(kernel));
    size_t room = size;
    for (int i = 0; i < c->count; i++)
        room += size_align(c->steps[i]->description->size, _Alignof(kernel));
    kernel *k = calloc(1, room);
    if (!k)
        return NULL;
    const kernel *first = c->steps[0]->description;
    k->size = size;
    k->math = first->math;
    k->gpu_form = first->gpu_form;
    k->inline_ptx = first->inline_ptx;
    k->doubles = first->doubles;
    k->long_atomics = first->long_atomics;
    memcpy(k->functions, c->functions, sizeof k->functions);
    k->local_size = (uint16_t)c->local_size;
    k->composition = (uint8_t)c->how;
    k->parameter_count = k->member_count = (uint8_t)c->count;
    k->members = (uint32_t)members;
    k->buffer_count = (uint16_t)c->slot_count;
    for (int i = 0; i < c->slot_count; i++)
        k->output_count += c->written[i];
    for (int i = 0; i < c->count; i++)
        member_describe(c, k, i);
    return k;
}

static bool parameters_compose(const composite *c, plan_step *step)
{
    parameter_layout layout = parameters_layout(step->description);
    step->parameter_bytes = layout.bytes;
    step->parameters = calloc(1, layout.bytes);
    if (!step->parameters)
        return false;
    for (int i = 0; i < c->count; i++) {
        const plan_step *own = c->steps[i];
        int32_t groups = member_groups(c, own);
        step->groups += (size_t)groups;
        memcpy(step->parameters + (size_t)i * sizeof groups, &groups, sizeof groups);
        memcpy(step->parameters + layout.members[i], own->parameters, own->parameter_bytes);
        for (size_t k = 0; k < own->patches.count; k++) {
            plan_patch patch = own->patches.items[k];
            patch.offset += (uint16_t)layout.members[i];
            if (!list_push(&step->patches, patch))
                return false;
        }
    }
    return true;
}

bool composite_describe(const composite *c, plan_step *step)
{
    *step = (plan_step){.description = description_compose(c),
                        .base = PLAN_NONE,
                        .loop = PLAN_NONE,
                        .counter = PLAN_NONE};
    if (!step->description || !list_reserve(&step->slots, (size_t)c->slot_count))
        return false;
    step->slots.count = (size_t)c->slot_count;
    step->output_count = step->description->output_count;
    for (int i = 0; i < c->slot_count; i++)
        step->slots.items[buffer_place(c, c->slots[i])] = c->slots[i];
    for (int i = 0; i < c->count; i++)
        step->work += c->steps[i]->work;
    return parameters_compose(c, step);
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
