#include "runtime/evaluation/tiers.h"

#include "codegen/emit.h"
#include "interpreter/machine.h"
#include "jit/base/numbers.h"
#include "jit/ir/routine.h"
#include "runtime/caching/recipe.h"
#include "runtime/context/log.h"
#include "runtime/system/clock.h"

#include <math.h>
#include <string.h>

enum {
    START_SHARE = 40,   /* a build starts once one part in so many of its time has been spent */
    EAGER_SHARE = 1000, /* or so many, in a context that has other kernels compiled */
    WAIT_SHARE = 2,     /* and is waited for from here on */
    QUEUE_SHARE = 8,    /* the host keeps about that far ahead of the interpreter */
    WHOLE_REUSE = 64,   /* operations for each byte of a whole kernel, such as a filter */
    INPUT_WORK = 96,    /* and for each input element of a fixed kernel, besides computing that */
    PATIENT_BUILDS = 8,
    MACHINE_PATIENCE = 3,          /* the most builds' time to wait for the interpreter's own */
    LONGEST_LAUNCH_NS = 400000000, /* in a loop, which can be interrupted only between two */
    PORTABLE_PARAMETER_BYTES = 1024,
    MOST_WORKING_BYTES = 128 << 20
};

void tiers_open(runtime *cx)
{
    const char *asked = cx->options.tier ? cx->options.tier : "auto";
    bool may_choose =
        !cx->options.no_compile && cx->options.math != LZ_MATH_FAST && cx->device.rounds_correctly;
    cx->interpreter.tier = strcmp(asked, "interpreted") == 0          ? TIER_INTERPRETED
                           : strcmp(asked, "auto") == 0 && may_choose ? TIER_AUTO
                                                                      : TIER_COMPILED;
    /* With no compiler to fall back on, nothing may be planned that the machine lacks. */
    if (cx->interpreter.tier == TIER_INTERPRETED && cx->options.no_compile) {
        cx->graph.limits.tensor_cores = 0;
        cx->graph.limits.parameter_bytes =
            (int)least(cx->graph.limits.parameter_bytes, PORTABLE_PARAMETER_BYTES);
    }
}

/* ---- Estimates ---- */

/* In nanoseconds, as measured on a server's CPU and on an H200. */
typedef struct tier_costs {
    double build, machine_build, launch;
    /* For one work-item of the machine: an operation on an element as the plan counts them, one in
     * a tiled frame, and one of the bytecode. */
    double element, tiled_element, operation;
} tier_costs;

static bool device_is_gpu(const runtime *cx)
{
    return cx->device.type & CL_DEVICE_TYPE_GPU;
}

static const tier_costs *costs_of(const runtime *cx)
{
    static const tier_costs on_cpu = {400e6, 1000e6, 30e3, 4, 5, 8},
                            on_gpu = {120e6, 3200e6, 60e3, 800, 9000, 1000};
    return device_is_gpu(cx) ? &on_gpu : &on_cpu;
}

/* Of one round. The planner does not know the work of a whole kernel, but that is at least its
 * bytes. Nor does it count indices and exchanges, for which each operation is taken to run once. */
static double work_cost(const runtime *cx, const plan *made, const plan_step *step)
{
    const kernel *k = step->description;
    const tier_costs *costs = costs_of(cx);
    const bytecode *code = step->program ? ((const program *)step->program)->code : NULL;
    double work = (double)step->work + 1 + step->inputs * (INPUT_WORK + k->instruction_count);
    for (size_t i = 0; k->whole && i < step->slots.count; i++)
        work += (double)made->slots.items[step->slots.items[i]].bytes * WHOLE_REUSE;
    work *= kernel_is_tiled(k) ? costs->tiled_element : costs->element;
    work_range range = step_range(step);
    double items = 1;
    for (unsigned axis = 0; axis < range.dimensions; axis++)
        items *= (double)range.global[axis];
    /* Most of a loop's code is outside its rounds. */
    if (code && !kernel_choice(k, CHOICE_COARSEN, 0))
        work += costs->operation * (double)code->operation_count * items;
    double workers = cx->graph.limits.compute_units * (device_is_gpu(cx) ? MACHINE_GPU_GROUP : 1);
    double crowding = fmax((double)k->local_size / MACHINE_GPU_GROUP, 1);
    return work / fmin(fmax(items / crowding, 1), workers);
}

/* Of all its launches in one run. A loop with a condition may end at once, and so may any if
 * the arguments are not known. */
static double step_cost(const runtime *cx, const plan *made, const plan_step *step,
                        const ir_argument *arguments)
{
    size_t number = (size_t)(step - made->steps.items);
    double rounds = 1, launches = 1;
    for (size_t i = 0; i < made->loops.count; i++) {
        const plan_loop *loop = &made->loops.items[i];
        if (loop->opening > number || loop->closing < number || loop->has_condition || !arguments)
            continue;
        int64_t count = greatest(loop_count(made, loop, arguments), 1);
        rounds *= (double)least(count, loop->stride);
        launches *= (double)count / (double)least(count, loop->stride);
    }
    return launches * (costs_of(cx)->launch + rounds * work_cost(cx, made, step));
}

static bool cost_is_bearable(const runtime *cx, double ns)
{
    return ns < costs_of(cx)->build / WAIT_SHARE;
}

/* ---- What the interpreter can take ---- */

/* Only the compiler can tell whether the user's code is right, and what it means to the driver. */
static bool kernel_has_user_code(const kernel *k)
{
    bool found = k->whole || k->functions[0];
    for (int i = 0; i < k->member_count; i++)
        found |= !member_copies(k, i) && kernel_has_user_code(member_description(k, i));
    return found;
}

static const char *plan_obstacle(const runtime *cx, const plan *made, const plan_step *step,
                                 const ir_argument *arguments, double spent_ns)
{
    if (cx->interpreter.tier == TIER_INTERPRETED)
        return NULL;
    if (kernel_has_user_code(step->description) &&
        !(step->launch && step->launch->flags & LZ_INTERPRETABLE))
        return "it has OpenCL C that is not the compiler's own";
    if (!cost_is_bearable(cx, spent_ns + step_cost(cx, made, step, arguments)))
        return "it has enough work to repay a build";
    return NULL;
}

static const char *code_obstacle(const runtime *cx, const plan_step *step, const bytecode *code)
{
    if (!code)
        return "it has instructions that the interpreter lacks";
    if (cx->interpreter.tier == TIER_INTERPRETED)
        return NULL;
    machine_launch launch = machine_launch_of(code, step_range(step), &cx->graph.limits);
    if (launch.groups * launch.group_bytes > MOST_WORKING_BYTES)
        return "the interpreter would need too much memory";
    return code->is_exact ? NULL : "the interpreter might round a built-in otherwise";
}

/* The program's recipe has the source already, if there is one. */
static bytecode *kernel_translate(const runtime *cx, const kernel *k, const cache_entry *recipe,
                                  error **failure)
{
    text source = {0};
    if (!recipe)
        kernel_emit(k, &source);
    *failure = source.failed ? error_out_of_memory() : NULL;
    bytecode *code = *failure
                         ? NULL
                         : bytecode_translate(recipe ? recipe->is.source : text_string(&source),
                                              kernel_name(k), &cx->graph.limits, failure);
    text_free(&source);
    return code;
}

static bool kernel_is_built(runtime *cx, const kernel *k)
{
    program *known = (program *)table_find(&cx->programs, k, k->size);
    if (known && program_is_ready(cx, known))
        return true;
    cache_entry *recipe = cx->interpreter.tier == TIER_AUTO ? recipe_of(cx, k) : NULL;
    cache_entry *stored = recipe ? levels_find_any(cx, recipe) : NULL;
    bool found = stored != NULL;
    entry_release(stored);
    entry_release(recipe);
    return found;
}

void tier_describe(text *out, runtime *cx, const plan *made, const plan_step *step,
                   const ir_argument *arguments)
{
    if (cx->interpreter.tier == TIER_COMPILED)
        return;
    const char *obstacle = kernel_is_built(cx, step->description)
                               ? "it is built already"
                               : plan_obstacle(cx, made, step, arguments, 0);
    error *failure = NULL;
    bytecode *code = obstacle ? NULL : kernel_translate(cx, step->description, NULL, &failure);
    obstacle = obstacle ? obstacle : code_obstacle(cx, step, code);
    if (obstacle)
        text_print(out, "compiled: %s", failure ? error_message(failure) : obstacle);
    else
        text_put(out, cx->interpreter.tier == TIER_AUTO ? "interpreted, until it repays a build"
                                                        : "interpreted");
    error_release(failure);
    free(code);
}

/* ---- Before a run ---- */

static void program_translate(call *c, program *made)
{
    runtime *cx = runtime_of(c->graph);
    const kernel *k = program_description(made);
    error *failure = NULL;
    made->code = kernel_translate(cx, k, made->recipe, &failure);
    made->translated = !failure || error_status(failure) != LZ_ERROR_MEMORY;
    if (!made->translated)
        call_fail_for(c, error_retain(failure));
    else if (failure)
        log_later(cx, LZ_LOG_INFO, "kernel '%s' is left to the compiler: %s", kernel_name(k),
                  error_message(failure));
    error_release(failure);
}

static void machine_failure_report(call *c, error *cause)
{
    if (error_status(cause) == LZ_ERROR_FORBIDDEN)
        call_fail(c, LZ_ERROR_FORBIDDEN,
                  "the interpreter must be built first, as by lazuli warm --interpreter: %s",
                  error_message(cause));
    else
        call_fail_with(c, error_retain(cause));
}

static bool cache_is_writable(const runtime *cx)
{
    error *failure = levels_check(cx, true);
    error_release(failure);
    return !failure;
}

/* It is built once for a device. That is worth a short wait, if it spares the caller every other
 * and the next process will find it. Otherwise it is left to an heir, until builds have cost twice
 * as much. */
static bool machine_seek(call *quiet, program *machine, bool spares_all)
{
    runtime *cx = runtime_of(quiet->graph);
    double builds = costs_of(cx)->machine_build / costs_of(cx)->build;
    bool paused = program_seek(quiet, machine);
    if (spares_all && !machine->settled && builds <= MACHINE_PATIENCE && cache_is_writable(cx))
        paused |= program_await(quiet, machine);
    else if ((double)cx->counters[LZ_SOURCE_BUILDS] > 2 * builds)
        program_start(cx, machine);
    program_bequeath(cx, machine);
    return paused;
}

static bool machine_obtain(call *c, bool spares_all)
{
    runtime *cx = runtime_of(c->graph);
    interpreter_state *state = &cx->interpreter;
    if (state->tier == TIER_INTERPRETED && state->machine && state->machine->settled &&
        state->machine->failure) {
        program_release(state->machine);
        state->machine = NULL;
    }
    if (!state->machine) {
        machine_kernel described;
        machine_describe(&cx->graph.limits, &described);
        state->machine = program_request(c, &described.head, false);
    }
    program *machine = state->machine;
    if (!machine || machine->settled)
        return false;
    call quiet = {.graph = c->graph, .name = c->name};
    bool is_needed = state->tier == TIER_INTERPRETED;
    bool paused =
        is_needed ? program_await(&quiet, machine) : machine_seek(&quiet, machine, spares_all);
    if (is_needed && quiet.failure)
        machine_failure_report(c, quiet.failure);
    error_release(quiet.failure);
    return paused;
}

static bool machine_is_ready(runtime *cx)
{
    return cx->interpreter.machine && program_is_ready(cx, cx->interpreter.machine);
}

static bool step_suits(const runtime *cx, const plan *made, const plan_step *step,
                       const ir_argument *arguments)
{
    const program *own = step->program;
    return own && !own->settled && !plan_obstacle(cx, made, step, arguments, own->interpreted_ns);
}

/* Whether the interpreter can stand in for its program. Once the context has been unlocked, the
 * capture may be another evaluation's, and the caller will ask again. */
static bool step_can_wait(call *c, const plan *made, const plan_step *step, bool *paused)
{
    runtime *cx = runtime_of(c->graph);
    if (!step_suits(cx, made, step, *paused ? NULL : cx->capture.arguments.items))
        return false;
    if (cx->interpreter.tier == TIER_AUTO)
        *paused |= program_seek(c, step->program);
    program *own = step->program;
    if (own && !own->settled && !own->translated)
        program_translate(c, own);
    return step_suits(cx, made, step, *paused ? NULL : cx->capture.arguments.items) &&
           !code_obstacle(cx, step, own->code);
}

bool tiers_choose(call *c, plan *made)
{
    runtime *cx = runtime_of(c->graph);
    bool paused = false, any = false, all = true;
    if (cx->interpreter.tier == TIER_COMPILED)
        return false;
    for (size_t i = 0; i < made->steps.count && !c->failure; i++) {
        plan_step *step = &made->steps.items[i];
        step->interpreted = step->program && step_can_wait(c, made, step, &paused);
        any |= step->interpreted;
        /* To build the interpreter would be no quicker than a kernel that is under way. */
        const program *own = step->program;
        all &= !own || own->settled || (step->interpreted && program_is_deferred(own));
    }
    if (any && !c->failure)
        paused |= machine_obtain(c, all);
    for (size_t i = 0; any && !machine_is_ready(cx) && i < made->steps.count; i++)
        made->steps.items[i].interpreted = false;
    return paused;
}

void tiers_start_beside(runtime *cx, const plan *made)
{
    for (size_t i = 0; cx->interpreter.tier == TIER_AUTO && i < made->steps.count; i++) {
        const plan_step *step = &made->steps.items[i];
        if (step->interpreted && step->program &&
            step_cost(cx, made, step, NULL) >= costs_of(cx)->build / EAGER_SHARE)
            program_start(cx, step->program);
    }
}

/* ---- During a run ---- */

static bool step_awaits_program(runtime *cx, const plan_step *step)
{
    return step->program && !program_is_ready(cx, step->program);
}

int64_t tier_stride(const execution *e, const plan_loop *loop)
{
    runtime *cx = e->cx;
    bool may_change = cx->interpreter.tier == TIER_AUTO && loop->has_condition;
    double longest = may_change ? costs_of(cx)->build / QUEUE_SHARE : LONGEST_LAUNCH_NS;
    double rounds = (double)loop->stride;
    for (size_t i = loop->opening; loop->stride > 1 && i < loop->closing; i++) {
        const plan_step *step = &e->made->steps.items[i];
        if (step_awaits_program(cx, step))
            rounds = fmin(rounds, longest / work_cost(cx, e->made, step));
    }
    return rounds < (double)loop->stride ? greatest((int64_t)rounds, 1) : loop->stride;
}

/* Leaves the processor to the build. The context stays locked during a run, and the build may call
 * a log function that needs it, so this must not wait for ever. */
static void program_give_way(runtime *cx, program *made)
{
    uint64_t end = clock_now() + (uint64_t)costs_of(cx)->build * PATIENT_BUILDS;
    clFlush(cx->queue);
    while (!program_is_ready(cx, made) && made->goal != GOAL_NONE && clock_now() < end)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

/* A program with enough work to have compiled something is likely to run on, and its later calls
 * should not share the processor with builds. */
static void program_charge(runtime *cx, program *made, double cost)
{
    double before = made->interpreted_ns;
    bool compiles = cx->counters[LZ_SOURCE_BUILDS] + cx->counters[LZ_BINARY_LOADS] > 0;
    made->interpreted_ns += cost;
    if (made->interpreted_ns >= costs_of(cx)->build / (compiles ? EAGER_SHARE : START_SHARE))
        program_start(cx, made);
    if (cost_is_bearable(cx, before) && !cost_is_bearable(cx, made->interpreted_ns))
        program_give_way(cx, made);
}

bool tier_interprets(execution *e, const plan_step *step)
{
    runtime *cx = e->cx;
    program *own = step->program;
    if (!step_awaits_program(cx, step))
        return false;
    double rounds = e->open_loops > 0 ? (double)e->rounds : 1, build = costs_of(cx)->build;
    double cost = costs_of(cx)->launch + rounds * work_cost(cx, e->made, step);
    if (cx->interpreter.tier == TIER_AUTO)
        program_charge(cx, own, cost);
    if (!step_awaits_program(cx, step))
        return false;
    execution_count_share(e, fmin(cost / (build / QUEUE_SHARE), 1));
    return true;
}
