#include "runtime/evaluation/arguments.h"

#include "jit/ir/routine.h"

#include <string.h>

static void memory_give(argument_sink *sink, const cl_mem *memory)
{
    if (sink->status == CL_SUCCESS)
        sink->status = clSetKernelArg(sink->entry, sink->next++, sizeof(cl_mem), memory);
    sink->given++;
}

static void slot_give(argument_sink *sink, const buffer *memory)
{
    memory_give(sink, memory ? &memory->memory : NULL);
}

static void number_give(argument_sink *sink, const void *number, size_t size)
{
    const bytecode *code = sink->code;
    size_t place = sink->given++;
    if (sink->status != CL_SUCCESS)
        return;
    if (!code)
        sink->status = clSetKernelArg(sink->entry, sink->next++, size, number);
    else if (place < code->argument_count && code->arguments[place].bytes == size)
        memcpy((char *)sink->message + code->arguments[place].offset, number, size);
    else
        sink->status = CL_INVALID_ARG_SIZE;
}

static const void *patch_source(const execution *e, const plan_patch *patch)
{
    if (patch->role == ROLE_EPOCH)
        return &e->cx->exchange.epoch;
    if (patch->role == ROLE_STALL)
        return &e->cx->faults.stall_record;
    if (patch->role == ROLE_ROUND)
        return &e->loops[ir_at(e->made->function, patch->position)->op].round;
    if (patch->role == ROLE_ROUNDS)
        return &e->loops[ir_at(e->made->function, patch->position)->op].rounds;
    if (patch->role == ROLE_PHASE)
        return &e->loops[ir_at(e->made->function, patch->position)->op].phase;
    if (patch->role == ROLE_FAULT)
        return &e->cx->faults.by_value.items[patch->position].record;
    return &execution_argument(e, patch->position)->value;
}

/* In the order of the user's own parameter list. */
static void whole_arguments_give(const execution *e, const plan_step *step, argument_sink *sink)
{
    const user_kernel *whole = step->description->whole;
    size_t next[] = {[PASS_OUTPUT] = 0, [PASS_INPUT] = step->output_count, [PASS_NUMBER] = 0};
    for (int i = 0; i < whole->parameter_count; i++) {
        size_t place = next[whole->parameters[i].passing]++;
        if (whole->parameters[i].passing == PASS_NUMBER) {
            const plan_patch *patch = &step->patches.items[place];
            number_give(sink, step->parameters + patch->offset, patch->size);
        } else {
            slot_give(sink, e->slots[step->slots.items[place]]);
        }
    }
}

cl_int arguments_give(const execution *e, const plan_step *step, argument_sink *sink)
{
    const kernel *k = step->description;
    for (size_t i = 0; i < step->patches.count; i++) {
        const plan_patch *patch = &step->patches.items[i];
        memcpy(step->parameters + patch->offset, patch_source(e, patch), patch->size);
    }
    if (k->whole) {
        whole_arguments_give(e, step, sink);
        return sink->status;
    }
    for (size_t i = 0; i < step->slots.count; i++)
        slot_give(sink, e->slots[step->slots.items[i]]);
    if (k->checks)
        memory_give(sink, &e->cx->faults.memory);
    if (kernel_is_linked(k))
        memory_give(sink, &e->cx->exchange.memory);
    size_t each = k->fixed_name ? sizeof(cl_long) : step->parameter_bytes;
    for (size_t offset = 0; offset < step->parameter_bytes; offset += each)
        number_give(sink, step->parameters + offset, each);
    return sink->status;
}
