/* From the work size that the user gave to the one that the driver gets. */
#ifndef JIT_IR_WORK_RANGE_H
#define JIT_IR_WORK_RANGE_H

#include "jit/base/limits.h"
#include "jit/ir/routine.h"

/* A work size as OpenCL takes it. `local` is all zero if the driver is to choose. */
typedef struct work_range {
    unsigned dimensions;
    size_t global[3], local[3];
} work_range;

static inline bool work_range_exceeds(const work_range *range, uint64_t items)
{
    return range->global[0] > items || range->global[1] > items || range->global[2] > items;
}

const lz_work *launch_work(const user_launch *launch, bool gpu_form);
work_range work_range_of(const lz_work *work);

/* The items in a group; 0 if the driver is to choose. */
int64_t work_group_items(const lz_work *work);

/* Whether anything in the kernel's text could tell one size of work-group from another. */
bool kernel_sees_groups(const user_kernel *whole);

/* Whether it has a CPU form of its own. */
bool launch_has_both_forms(const user_launch *launch);

/* Whether to run the GPU form: not if that may need more than the device has, and there
 * is another. */
bool launch_takes_gpu_form(const user_launch *launch, const device_limits *limits);

/* Divides the groups of a kernel that cannot tell, until they have at most `most` items. The same
 * work-items run. */
void launch_fit_groups(user_launch *launch, bool gpu_form, int most);

#endif
