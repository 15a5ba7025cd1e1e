/* The step for a whole kernel or a foreign call, whose cluster holds nothing but its entry. */
#include "jit/base/numbers.h"
#include "jit/ir/work_range.h"
#include "jit/plan/describe.h"

#include <string.h>

static bool number_add(plan_step *step, const entry *number)
{
    plan_patch patch = {number->position, (uint16_t)(step->patches.count * sizeof(scalar)),
                        (uint8_t)lz_dtype_size(number->dtype), ROLE_SCALAR};
    return list_push(&step->patches, patch);
}

/* `buffer_count` leaves out the initial values, which the kernel never sees. */
static describe_result whole_describe(const planner *p, plan_step *step, size_t buffer_count)
{
    size_t bytes = POINTER_BYTES * buffer_count;
    for (size_t i = 0; i < step->patches.count; i++)
        bytes += step->patches.items[i].size;
    if (bytes > (size_t)p->limits->parameter_bytes)
        return DESCRIBE_TOO_LARGE;
    size_t size = sizeof(kernel) + step->patches.count * sizeof(kernel_parameter) + buffer_count;
    kernel *k = step->description = calloc(1, size);
    step->parameters = calloc(step->patches.count + 1, lz_dtype_size(LZ_COMPLEX128));
    if (!k || !step->parameters)
        return DESCRIBE_NO_MEMORY;
    k->size = size;
    k->whole = step->launch->kernel;
    k->fixed_name = k->whole->name;
    k->fixed_source = k->whole->source;
    k->math = (uint8_t)p->math;
    k->gpu_form = launch_takes_gpu_form(step->launch, p->limits);
    k->doubles = p->limits->doubles;
    k->parameter_count = (uint16_t)step->patches.count;
    k->output_count = (uint16_t)step->output_count;
    k->buffer_count = (uint16_t)buffer_count;
    launch_fit_groups(step->launch, k->gpu_form, p->limits->max_local_size);
    work_range range = work_range_of(launch_work(step->launch, k->gpu_form));
    step->groups = 1;
    for (unsigned i = 0; i < range.dimensions; i++) {
        k->group[i] = (uint32_t)range.local[i];
        k->sliced_range[i] = work_range_exceeds(&range, SLICE_ITEMS) ? range.global[i] : 0;
        step->groups *= range.global[i] / (range.local[i] > 0 ? range.local[i] : 1);
    }
    k->local_size =
        (uint16_t)(greatest(k->group[0], 1) * greatest(k->group[1], 1) * greatest(k->group[2], 1));
    for (size_t i = 0; i < buffer_count; i++)
        ((uint8_t *)kernel_buffer_types(k))[i] = p->entries.items[step->slots.items[i]].dtype;
    return DESCRIBED;
}

describe_result launch_step_describe(const planner *p, uint32_t index, plan_step *step)
{
    const entry *entries = p->entries.items;
    const user_launch *launch = entries[index].instruction->as.launch;
    uint32_t operands[MAX_LISTED_OPERANDS];
    size_t count = (size_t)entry_operands(&p->entries, &entries[index], operands);
    step->launch = malloc(launch->size);
    if (!step->launch || !list_reserve(&step->slots, launch->output_count + count))
        return DESCRIBE_NO_MEMORY;
    memcpy(step->launch, launch, launch->size);
    step->output_count = launch->output_count;
    for (uint32_t i = 1; i <= launch->output_count; i++)
        step->slots.items[step->slots.count++] = index + i;
    kernel_parameter numbers[LZ_MAX_LAUNCH_OPERANDS];
    for (size_t i = 0; i < count; i++) {
        if (!launch_passes_number(launch, i)) {
            step->slots.items[step->slots.count++] = operands[i];
            continue;
        }
        numbers[step->patches.count] = (kernel_parameter){entries[operands[i]].dtype, ROLE_SCALAR};
        if (!number_add(step, &entries[operands[i]]))
            return DESCRIBE_NO_MEMORY;
    }
    if (!launch->kernel)
        return DESCRIBED;
    describe_result result =
        whole_describe(p, step, step->slots.count - (count - launch->argument_count));
    for (size_t i = 0; result == DESCRIBED && i < step->patches.count; i++)
        ((kernel_parameter *)kernel_parameters(step->description))[i] = numbers[i];
    return result;
}
