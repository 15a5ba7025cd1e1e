/* From the work size that the user gave to the one that the driver gets. */
#include "jit/base/numbers.h"
#include "jit/user/routine.h"

static unsigned work_dimensions(const lz_work *work)
{
    unsigned dimensions = 3;
    while (dimensions > 0 && work->size[dimensions - 1] == 0 && work->group[dimensions - 1] == 0)
        dimensions--;
    return dimensions;
}

const lz_work *launch_work(const user_launch *launch, bool gpu_form)
{
    return gpu_form || work_dimensions(&launch->cpu_work) == 0 ? &launch->work : &launch->cpu_work;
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
