#include "jit/plan/work.h"

#include "jit/ir/loops.h"
#include "jit/plan/summary.h"

#include <inttypes.h>

enum {
    ROUND_WORK = 1 /* so that even a loop that does nothing comes to the limit */
};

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

/* A kernel with rounds stores only after the last, but each round at least passes its state on. */
static uint64_t step_work(const step_summary *step, bool has_rounds)
{
    uint64_t stores = accesses_count(step->writes.items, step->writes.count);
    if (has_rounds)
        return step->operations > stores ? step->operations : stores;
    return saturating_add(saturating_add(step->operations, stores),
                          step->opaque ? accesses_count(step->reads.items, step->reads.count) : 0);
}

/* Each loop gets the work of one of its rounds, to be counted as it runs. Returns the rest. */
static uint64_t plan_work(plan *made)
{
    uint64_t totals[IR_MAX_LOOP_DEPTH + 1] = {0};
    size_t depth = 0;
    bool in_rounds = false;
    for (size_t i = 0; i < made->steps.count; i++) {
        const plan_step *step = &made->steps.items[i];
        if (step->loop == PLAN_NONE) {
            totals[depth] =
                saturating_add(totals[depth], step_work(&made->summaries[i], in_rounds));
        } else if (step->counter != PLAN_NONE) {
            totals[++depth] = ROUND_WORK;
            in_rounds = made->loops.items[step->loop].is_fused;
        } else if (depth > 0) {
            made->loops.items[step->loop].work = totals[depth--];
            in_rounds = false;
        }
    }
    return made->work = totals[0];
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
