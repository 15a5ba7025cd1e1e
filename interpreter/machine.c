#include "interpreter/machine.h"

#include "jit/base/numbers.h"

#include <string.h>

extern const char cl_encoding[], cl_machine[];

enum {
    WITH_DOUBLES = 1,
    WITH_LONG_ATOMICS = 2,
    WITH_PTX = 4
};

enum {
    GROUPS_PER_UNIT = 2,
    GROUP_ALIGNMENT = 128,   /* so that no two share a line of a cache */
    WORKING_BYTES = 64 << 20 /* that a launch keeps within if it can */
};

void machine_describe(const device_limits *limits, machine_kernel *described)
{
    kernel *k = memset(described, 0, sizeof *described);
    k->size = sizeof *described;
    k->fixed_name = MACHINE_NAME;
    k->fixed_preludes[0] = cl_encoding;
    k->fixed_source = cl_machine;
    k->fixed_variant = limits->doubles * WITH_DOUBLES + limits->long_atomics * WITH_LONG_ATOMICS +
                       limits->inline_ptx * WITH_PTX;
    k->gpu_form = limits->gpu_form;
    k->doubles = limits->doubles;
    k->long_atomics = limits->long_atomics;
    k->local_size =
        (uint16_t)(limits->gpu_form ? least(MACHINE_GPU_GROUP, limits->max_local_size) : 1);
    k->output_count = 1;
    k->buffer_count = sizeof described->buffer_types;
    memset(described->buffer_types, LZ_UINT8, sizeof described->buffer_types);
}

bool kernel_is_machine(const kernel *k)
{
    return k->fixed_source == cl_machine;
}

static work_range range_complete(work_range range, const device_limits *limits)
{
    size_t room = limits->gpu_form ? MACHINE_GPU_GROUP : 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        if (axis >= range.dimensions)
            range.global[axis] = range.local[axis] = 1;
        if (range.local[axis] > 0)
            continue;
        for (range.local[axis] = room; range.global[axis] % range.local[axis] != 0;)
            range.local[axis]--;
        room /= range.local[axis];
    }
    return range;
}

/* Groups that wait for each other were planned to fit the device, one on each of its units. */
machine_launch machine_launch_of(const bytecode *code, work_range range,
                                 const device_limits *limits)
{
    machine_launch launch = {.range = range_complete(range, limits), .items = 1};
    int64_t groups = 1;
    for (int axis = 0; axis < 3; axis++) {
        launch.items *= launch.range.local[axis];
        groups *= (int64_t)(launch.range.global[axis] / launch.range.local[axis]);
    }
    vm_word item_bytes =
        code->words[WORD_REGISTERS] * sizeof(vm_word) + code->words[WORD_PRIVATE_BYTES];
    int64_t bytes = round_up((int64_t)(code->words[WORD_LOCAL_BYTES] + launch.items * item_bytes),
                             GROUP_ALIGNMENT);
    int64_t most = code->polls
                       ? limits->compute_units
                       : clamped(WORKING_BYTES / bytes, 1, limits->compute_units * GROUPS_PER_UNIT);
    launch.groups = (uint64_t)least(groups, most);
    launch.group_bytes = (uint64_t)bytes;
    return launch;
}

void message_write(vm_word *message, const bytecode *code, const machine_launch *launch)
{
    const work_range *range = &launch->range;
    memcpy(message, code->words, code->word_count * sizeof(vm_word));
    message[WORD_DIMENSIONS] = range->dimensions;
    message[WORD_GROUP_BYTES] = launch->group_bytes;
    for (int axis = 0; axis < 3; axis++) {
        message[WORD_GLOBAL_SIZE + axis] = range->global[axis];
        message[WORD_LOCAL_SIZE + axis] = range->local[axis];
        message[WORD_NUM_GROUPS + axis] = range->global[axis] / range->local[axis];
    }
}
