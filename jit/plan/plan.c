/* Runs the planner's passes, and gives each stored entry a slot with a lifetime. */
#include "jit/plan/plan.h"

#include "jit/base/numbers.h"
#include "jit/ir/fixed.h"
#include "jit/ir/tuning.h"
#include "jit/passes/passes.h"
#include "jit/plan/bodies.h"
#include "jit/plan/describe.h"
#include "jit/plan/horizontal.h"
#include "jit/plan/loops.h"
#include "jit/plan/summary.h"
#include "jit/plan/verify.h"
#include "jit/plan/waivers.h"

#include <string.h>

enum {
    SIZE_BUDGET = 640,      /* keeps a build to about a second */
    ARGUMENT_BUDGET = 4096, /* even where the device takes more */
    ARGUMENT_RESERVE = 64,
    OPAQUE_WORK = 64, /* a guess, for each element that a fixed kernel writes */
    ATTEMPTS = 6
};

typedef struct assembly {
    const planner *p;
    plan *made;
    uint32_t *slots;    /* by entry */
    uint32_t *ready_at; /* by slot: the steps that have run when it is filled */
} assembly;

static void slots_assign(assembly *a)
{
    for (uint32_t index = 0; index < a->p->entries.count; index++) {
        const entry *e = &a->p->entries.items[index];
        if (e->home != index) {
            a->slots[index] = a->slots[e->home];
        } else if (e->stored) {
            a->slots[index] = (uint32_t)a->made->slots.count;
            a->made->slots.items[a->made->slots.count++] =
                (plan_slot){.leaf = e->kind == IR_ARRAY ? e->position : PLAN_NONE,
                            .bytes = (uint64_t)e->size * lz_dtype_size(e->dtype)};
        }
    }
}

static uint32_t slot_use(const assembly *a, uint32_t index, uint32_t step)
{
    a->made->slots.items[a->slots[index]].last_step = step;
    return a->slots[index];
}

static double fixed_inputs_count(const planner *p, const entry *e)
{
    double count = 0;
    for (int i = 0; e->kind == IR_KERNEL && i < e->operand_count; i++)
        count += (double)fixed_touched(e->instruction->as.kernel, i, operand_of(p, e, i)->size);
    return count;
}

/* False when memory runs out. */
static bool step_connect(const assembly *a, const cluster *d, uint32_t number)
{
    plan_step *step = &a->made->steps.items[number];
    if (cluster_marks_loop(a->p, d)) {
        const entry *e = &a->p->entries.items[d->opaque];
        if (e->kind == IR_COUNTER)
            step->counter = e->position;
        return e->kind == IR_COUNTER ||
               loop_assemble(a->p, a->made, d->opaque, a->slots, a->ready_at);
    }
    if (d->opaque != NO_ENTRY) {
        const entry *e = &a->p->entries.items[d->opaque];
        step->work = OPAQUE_WORK * least(e->size, INT32_MAX);
        step->inputs = fixed_inputs_count(a->p, e);
    }
    a->made->linked |= step->description && kernel_is_linked(step->description);
    step->apart = d->apart;
    step->seed = a->slots[d->seed];
    for (size_t i = 0; i < step->slots.count; i++) {
        step->slots.items[i] = slot_use(a, step->slots.items[i], number);
        if (i < step->output_count)
            a->ready_at[step->slots.items[i]] = number + 1;
    }
    if (d->updated != NO_ENTRY) {
        const entry *writer = &a->p->entries.items[d->updated];
        step->base = slot_use(a, writer->operands[0], number);
        step->writer = writer->position;
        for (int i = 0; i < writer->operand_count; i++) {
            const entry *operand = &a->p->entries.items[writer->operands[i]];
            bool ready = operand->stored && a->ready_at[a->slots[writer->operands[i]]] <= number;
            step->operand_slots[i] = ready ? a->slots[writer->operands[i]] : PLAN_NONE;
        }
    }
    return true;
}

static int result_compare(const void *left, const void *right)
{
    const plan_result *a = left, *b = right;
    if (a->steps != b->steps)
        return a->steps < b->steps ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

void results_sort(plan *made)
{
    if (made->results.count > 1)
        qsort(made->results.items, made->results.count, sizeof(plan_result), result_compare);
}

static bool results_list(const assembly *a)
{
    for (uint32_t index = 0; index < a->p->entries.count; index++) {
        const entry *e = &a->p->entries.items[index];
        plan_result result = {e->position, a->slots[index], a->ready_at[a->slots[index]]};
        if (e->wanted && !list_push(&a->made->results, result))
            return false;
    }
    results_sort(a->made);
    return true;
}

static describe_result plan_assemble(planner *p, plan *made)
{
    size_t stored = 0, count = p->clusters.count;
    for (size_t i = 0; i < p->entries.count; i++)
        stored += p->entries.items[i].stored;
    assembly a = {p, made, calloc(p->entries.count + stored + 1, sizeof(uint32_t)), NULL};
    bool room = a.slots && list_reserve(&made->slots, stored) && list_reserve(&made->steps, count);
    describe_result result = room ? DESCRIBED : DESCRIBE_NO_MEMORY;
    if (room) {
        a.ready_at = a.slots + p->entries.count;
        slots_assign(&a);
        for (size_t i = 0; i < p->cuts.count; i++)
            p->cuts.items[i].slot = a.slots[p->cuts.items[i].slot];
    }
    if (room && p->summarises) {
        made->summaries = summaries_create(p, a.slots);
        made->summary_count = count;
        result = made->summaries ? DESCRIBED : DESCRIBE_NO_MEMORY;
    }
    for (uint32_t number = 0; number < count && result == DESCRIBED; number++) {
        cluster **d = &p->clusters.items[count - 1 - number];
        made->steps.items[made->steps.count++] = (plan_step){
            .cluster = number, .base = PLAN_NONE, .loop = PLAN_NONE, .counter = PLAN_NONE};
        (*d)->waived = (uint8_t)waivers_of(p, number);
        result = cluster_describe(p, *d, &made->steps.items[number]);
        if (result == DESCRIBED)
            result = step_connect(&a, *d, number) ? DESCRIBED : DESCRIBE_NO_MEMORY;
        cluster_destroy(*d);
        *d = NULL;
    }
    if (result == DESCRIBED && !results_list(&a))
        result = DESCRIBE_NO_MEMORY;
    free(a.slots);
    return result;
}

static describe_result plan_attempt(planner *p, const ir_function *f, plan *made)
{
    p->failed = !survey_function(f, p->limits, p->refused, &p->entries);
    size_t refused = p->refused->count;
    planner_fuse(p);
    describe_result result = p->failed                     ? DESCRIBE_NO_MEMORY
                             : p->refused->count > refused ? DESCRIBE_REFUSED
                                                           : plan_assemble(p, made);
    made->cuts.items = p->cuts.items;
    made->cuts.count = p->cuts.count;
    for (size_t i = 0; i < p->clusters.count; i++)
        cluster_destroy(p->clusters.items[i]);
    list_free(&p->clusters);
    list_free(&p->demands);
    list_free(&p->entries);
    list_free(&p->entries.fused);
    free(p->entries.places);
    return result;
}

/* Takes over the plan. */
static plan *plan_verified(plan *made, const device_limits *limits, error **failure)
{
#ifndef NDEBUG
    for (size_t i = 0; i < made->steps.count; i++) {
        const kernel *k = made->steps.items[i].description;
        if (k && (*failure = kernel_verify(k, limits)) != NULL) {
            plan_destroy(made);
            return NULL;
        }
    }
#endif
    (void)limits;
    (void)failure;
    return made;
}

static plan *plan_make(const ir_function *f, const ir_target *target, bool summarises,
                       waivers *waived, error **failure)
{
    tuning_begin(target->tuning, "expansion");
    f = passes_run(f, target, failure);
    if (!f)
        return NULL;
    const device_limits *limits = target->limits;
    /* A cluster only estimates its arguments. If one ends up past the limit, smaller
     * budgets help. */
    describe_result result = DESCRIBE_TOO_LARGE;
    int64_t arguments = least(limits->parameter_bytes, ARGUMENT_BUDGET) - ARGUMENT_RESERVE;
    loop_list refused = {0};
    for (int attempt = 0; attempt < ATTEMPTS && result != DESCRIBE_NO_MEMORY;
         attempt += result == DESCRIBE_TOO_LARGE) {
        planner p = {.function = f,
                     .limits = limits,
                     .math = target->math,
                     .tuning = target->tuning,
                     .waivers = waived,
                     .refused = &refused,
                     .summarises = summarises,
                     .size_budget = SIZE_BUDGET >> attempt,
                     .argument_budget = arguments >> attempt};
        tuning_begin(target->tuning, "kernel");
        plan *made = calloc(1, sizeof *made);
        result = made ? plan_attempt(&p, f, made) : DESCRIBE_NO_MEMORY;
        if (result == DESCRIBED &&
            !(plan_fuse_bodies(made, f, limits) && plan_fuse_horizontally(made, limits)))
            result = DESCRIBE_NO_MEMORY;
        if (result == DESCRIBED) {
            list_free(&refused);
            made->function = f;
            return plan_verified(made, limits, failure);
        }
        plan_destroy(made);
    }
    list_free(&refused);
    ir_release(f);
    *failure = result == DESCRIBE_NO_MEMORY
                   ? error_out_of_memory()
                   : error_new(LZ_ERROR_LIMIT,
                               "one operation needs more than the device's %d bytes of kernel "
                               "arguments; use fewer axes",
                               limits->parameter_bytes);
    return NULL;
}

plan *plan_create(const ir_function *f, const ir_target *target, error **failure)
{
    return plan_make(f, target, false, NULL, failure);
}

plan *plan_create_waived(const ir_function *f, const ir_target *target, waivers *waived,
                         error **failure)
{
    return plan_make(f, target, false, waived, failure);
}

plan *plan_create_summarised(const ir_function *f, const ir_target *target, error **failure)
{
    return plan_make(f, target, true, NULL, failure);
}

void step_free(plan_step *step)
{
    free(step->description);
    free(step->parameters);
    free(step->launch);
    list_free(&step->slots);
    list_free(&step->patches);
}

void plan_destroy(plan *made)
{
    if (!made)
        return;
    for (size_t i = 0; i < made->steps.count; i++)
        step_free(&made->steps.items[i]);
    for (size_t i = 0; i < made->loops.count; i++) {
        list_free(&made->loops.items[i].states);
        list_free(&made->loops.items[i].invariants);
        list_free(&made->loops.items[i].swaps);
        list_free(&made->loops.items[i].scratch);
    }
    list_free(&made->loops);
    list_free(&made->steps);
    list_free(&made->slots);
    list_free(&made->results);
    list_free(&made->cuts);
    ir_release(made->function);
    summaries_destroy(made->summaries, made->summary_count);
    free(made);
}
