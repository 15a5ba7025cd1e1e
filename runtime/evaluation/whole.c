#include "runtime/evaluation/whole.h"

#include "jit/ir/routine.h"
#include "runtime/memory/loan.h"
#include "runtime/memory/transfer.h"

static buffer *slot_copy(call *c, const plan *made, uint32_t slot, buffer *const *slots)
{
    return buffer_duplicate(c, slots[slot]->memory, 0, made->slots.items[slot].bytes);
}

void launch_inputs_align(call *c, const plan *made, size_t number, buffer **slots)
{
    const plan_step *step = &made->steps.items[number];
    for (size_t i = step->output_count; i < step->slots.count && !c->failure; i++) {
        uint32_t slot = step->slots.items[i];
        if (!slots[slot] || !loan_is_misaligned(slots[slot]))
            continue;
        buffer *copy = slot_copy(c, made, slot, slots);
        buffer_release(runtime_of(c->graph), slots[slot]);
        slots[slot] = copy;
    }
}

buffer *launch_initial_take(call *c, const plan *made, size_t number, size_t output,
                            buffer *const *slots)
{
    const plan_step *step = &made->steps.items[number];
    size_t place = step->slots.count, uses = 0;
    for (size_t i = output; i < step->output_count; i++)
        place -= step->launch->outputs[i].initialised != 0;
    uint32_t slot = step->slots.items[place];
    for (size_t i = step->output_count; i < step->slots.count; i++)
        uses += step->slots.items[i] == slot;
    buffer *initial = slots[slot];
    if (uses == 1 && initial->references == 1 && !initial->loan &&
        made->slots.items[slot].last_step == number) {
        initial->references++;
        return initial;
    }
    return slot_copy(c, made, slot, slots);
}
