#include "runtime/evaluation/whole.h"

#include "jit/ir/routine.h"
#include "runtime/memory/loan.h"
#include "runtime/memory/transfer.h"

cl_int whole_arguments_set(cl_kernel entry, const plan_step *step, buffer *const *slots)
{
    const user_kernel *whole = step->description->whole;
    size_t next[] = {[PASS_OUTPUT] = 0, [PASS_INPUT] = step->output_count, [PASS_NUMBER] = 0};
    cl_int code = CL_SUCCESS;
    for (cl_uint i = 0; i < (cl_uint)whole->parameter_count && code == CL_SUCCESS; i++) {
        size_t place = next[whole->parameters[i].passing]++;
        if (whole->parameters[i].passing == PASS_NUMBER) {
            const plan_patch *patch = &step->patches.items[place];
            code = clSetKernelArg(entry, i, patch->size, step->parameters + patch->offset);
        } else {
            const buffer *memory = slots[step->slots.items[place]];
            code = clSetKernelArg(entry, i, sizeof(cl_mem), memory ? &memory->memory : NULL);
        }
    }
    return code;
}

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
