#include "jit/plan/work.h"

#include "jit/plan/summary.h"

#include <inttypes.h>

static uint64_t saturating_add(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

static uint64_t accesses_count(const step_access *accesses, size_t count)
{
    uint64_t elements = 0;
    for (size_t i = 0; i < count; i++)
        elements += accesses[i].bytes / lz_dtype_size(accesses[i].dtype);
    return elements;
}

static uint64_t plan_work(const plan *made)
{
    uint64_t work = 0;
    for (size_t i = 0; i < made->steps.count; i++) {
        const step_summary *step = &made->summaries[i];
        work = saturating_add(work, step->operations);
        work = saturating_add(work, accesses_count(step->writes.items, step->writes.count));
        if (step->opaque)
            work = saturating_add(work, accesses_count(step->reads.items, step->reads.count));
    }
    return work;
}

plan *plan_create_within(const ir_function *f, const ir_target *target, uint64_t most,
                         error **failure)
{
    if (most == UINT64_MAX)
        return plan_create(f, target, failure);
    plan *made = plan_create_summarised(f, target, failure);
    uint64_t work = made ? plan_work(made) : 0;
    if (work <= most)
        return made;
    plan_destroy(made);
    *failure = error_new(LZ_ERROR_LIMIT,
                         "this takes %" PRIu64 " operations on elements, and the work_limit for "
                         "one evaluation is %" PRIu64,
                         work, most);
    return NULL;
}
