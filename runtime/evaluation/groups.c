/* A kernel's own limit is asked for only after a refusal, since a driver may state a lower one than
 * it enforces. */
#include "runtime/evaluation/groups.h"

#include "jit/base/numbers.h"
#include "jit/ir/routine.h"
#include "jit/ir/work_range.h"
#include "runtime/caching/plans.h"
#include "runtime/caching/program.h"

enum {
    LINKED_TEAM = 512 /* that linked groups may have, whatever the limit */
};

bool groups_narrow(call *c, const plan_step *step, int code)
{
    runtime *cx = runtime_of(c->graph);
    const kernel *k = step->description;
    size_t most = 0;
    if (code == CL_INVALID_WORK_GROUP_SIZE || code == CL_OUT_OF_RESOURCES)
        clGetKernelWorkGroupInfo(((program *)step->program)->entry, cx->device.id,
                                 CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
    if (most == 0 || most >= k->local_size)
        return false;
    if (k->whole && kernel_sees_groups(k->whole) &&
        !(k->gpu_form && launch_has_both_forms(step->launch)))
        return call_fail(c, LZ_ERROR_LIMIT,
                         "the driver allows kernel '%s' work-groups of %zu items, not %d",
                         k->fixed_name, most, k->local_size);
    device_limits *limits = &cx->graph.limits;
    limits->stated_local_size = (int)greatest(limits->stated_local_size, limits->max_local_size);
    limits->max_local_size = (int)least(limits->max_local_size, (int64_t)most);
    limits->inline_ptx &= limits->max_local_size >= LINKED_TEAM;
    plans_free(cx);
    return true;
}
