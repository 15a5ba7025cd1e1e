#include "jit/ir/work_range.h"

#include "jit/base/numbers.h"

#include <string.h>

static unsigned work_dimensions(const lz_work *work)
{
    unsigned dimensions = 3;
    while (dimensions > 0 && work->size[dimensions - 1] == 0 && work->group[dimensions - 1] == 0)
        dimensions--;
    return dimensions;
}

bool launch_has_both_forms(const user_launch *launch)
{
    return work_dimensions(&launch->cpu_work) > 0;
}

const lz_work *launch_work(const user_launch *launch, bool gpu_form)
{
    return gpu_form || !launch_has_both_forms(launch) ? &launch->work : &launch->cpu_work;
}

work_range work_range_of(const lz_work *work)
{
    work_range range = {.dimensions = (unsigned)greatest(work_dimensions(work), 1)};
    bool grouped = work->group[0] > 0 || work->group[1] > 0 || work->group[2] > 0;
    for (unsigned i = 0; i < range.dimensions; i++) {
        int64_t group = greatest(work->group[i], 1);
        range.global[i] = (size_t)round_up(work->size[i], group);
        range.local[i] = grouped ? (size_t)group : 0;
    }
    return range;
}

int64_t work_group_items(const lz_work *work)
{
    work_range range = work_range_of(work);
    int64_t items = 1;
    for (unsigned i = 0; i < range.dimensions; i++)
        items *= (int64_t)range.local[i];
    return items;
}

bool kernel_sees_groups(const user_kernel *whole)
{
    static const char *const signs[] = {"local", "group", "GROUP", "barrier", "asm", "#include"};
    bool sees = false;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        sees |= strstr(whole->source, signs[i]) || strstr(whole->preamble, signs[i]);
    return sees;
}

bool launch_takes_gpu_form(const user_launch *launch, const device_limits *limits)
{
    bool cramped = work_group_items(&launch->work) > limits->max_local_size ||
                   limits->local_bytes < AMPLE_LOCAL_BYTES;
    return limits->gpu_form &&
           !(cramped && launch_has_both_forms(launch) && kernel_sees_groups(launch->kernel));
}

void launch_fit_groups(user_launch *launch, bool gpu_form, int most)
{
    lz_work *work = (lz_work *)launch_work(launch, gpu_form);
    work_range range = work_range_of(work);
    if (work_group_items(work) <= most || kernel_sees_groups(launch->kernel))
        return;
    int64_t room = most;
    for (unsigned i = 0; i < range.dimensions; i++) {
        int64_t group = greatest(1, least((int64_t)range.local[i], room));
        while (group > 1 && (int64_t)range.local[i] % group != 0)
            group--;
        work->size[i] = (int64_t)range.global[i];
        work->group[i] = group;
        room /= group;
    }
}
