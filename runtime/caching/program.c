#include "runtime/caching/program.h"

#include "interpreter/machine.h"
#include "runtime/caching/crew.h"
#include "runtime/caching/cuda.h"
#include "runtime/caching/making.h"
#include "runtime/caching/recipe.h"

#include <string.h>

/* ---- The table ---- */

void program_release(program *made)
{
    if (!made || --made->references > 0)
        return;
    if (made->entry)
        clReleaseKernel(made->entry);
    if (made->built)
        clReleaseProgram(made->built);
    entry_release(made->recipe);
    entry_release(made->emitted);
    entry_release(made->unsaved);
    error_release(made->failure);
    free(made->code);
    free(made);
}

static void program_forget(runtime *cx, program *made)
{
    table_remove(&cx->programs, &made->link);
    program_release(made);
}

bool program_forget_unused(runtime *cx)
{
    table_link *link = cx->programs.oldest;
    while (link && ((program *)link)->references > 1)
        link = link->newer;
    if (link)
        program_forget(cx, (program *)link);
    return link != NULL;
}

static void program_defer(program *made)
{
    error_release(made->failure);
    made->failure = NULL;
    if (!made->recipe && made->emitted)
        made->recipe = entry_retain(made->emitted);
}

/* One that failed leaves the table, so that the next request tries again. */
static void program_settle(runtime *cx, program *made)
{
    made->settled = true;
    entry_release(made->recipe);
    entry_release(made->emitted);
    made->recipe = made->emitted = NULL;
    if (!made->failure) {
        bool built = made->level == LEVEL_COMPILER;
        if (kernel_is_machine(program_description(made)))
            cx->counters[LZ_INTERPRETER_BUILDS] += built;
        else
            cx->counters[built ? LZ_SOURCE_BUILDS : LZ_BINARY_LOADS]++;
        return;
    }
    if (made->ahead && !cx->precompile_failure)
        cx->precompile_failure = error_retain(made->failure);
    table_remove(&cx->programs, &made->link);
    made->references--;
}

static void attempt_end(runtime *cx, program *made)
{
    bool is_heard = made->goal != GOAL_LATER || made->ahead;
    made->goal = GOAL_NONE;
    if (made->entry || (made->failure && is_heard))
        program_settle(cx, made);
    else
        program_defer(made);
    program_release(made);
}

void programs_settle(runtime *cx)
{
    for (program **place = &cx->unsettled; *place;) {
        program *made = *place;
        if (job_is_done(&made->making)) {
            *place = made->next_unsettled;
            attempt_end(cx, made);
        } else {
            place = &made->next_unsettled;
        }
    }
}

static const char frozen_need[] = "this needs a kernel that it would have to load or build";

bool call_check_thawed(call *c, const char *what)
{
    if (runtime_of(c->graph)->frozen)
        call_fail(c, LZ_ERROR_FORBIDDEN, "the context is frozen, and %s", what);
    return !c->failure;
}

program *program_request(call *c, const kernel *description, bool ahead)
{
    runtime *cx = runtime_of(c->graph);
    program *made = (program *)table_find(&cx->programs, description, description->size);
    if (made) {
        made->references++;
        made->ahead |= ahead;
        return made;
    }
    if (!call_check_thawed(c, frozen_need))
        return NULL;
    made = malloc(sizeof *made + description->size);
    if (!made) {
        call_fail_with(c, error_out_of_memory());
        return NULL;
    }
    *made = (program){.making.run = program_make, .cx = cx, .ahead = ahead, .references = 2};
    table_add(&cx->programs, &made->link, memcpy(made + 1, description, description->size),
              description->size);
    return made;
}

/* ---- Attempts ---- */

/* Someone must then finish it, or give its job to the workers. */
static void attempt_begin(runtime *cx, program *made, program_goal goal)
{
    job_renew(&made->making);
    made->goal = goal;
    made->references++;
    made->next_unsettled = cx->unsettled;
    cx->unsettled = made;
}

/* The caller holds a reference. */
static void attempt_finish(runtime *cx, program *made)
{
    unsigned round = made->making.round;
    graph_pause(&cx->graph);
    workers_complete(cx->workers, &made->making, round);
    graph_resume(&cx->graph);
    programs_settle(cx);
}

void programs_await_all(call *c)
{
    runtime *cx = runtime_of(c->graph);
    for (program *made; (made = cx->unsettled); program_release(made)) {
        made->references++;
        attempt_finish(cx, made);
    }
}

/* An attempt that no thread will take is withdrawn. */
static bool attempt_queue(runtime *cx, program *made, program_goal goal)
{
    if (cx->frozen)
        return false;
    attempt_begin(cx, made, goal);
    if (workers_add(cx->workers, &made->making))
        return true;
    cx->unsettled = made->next_unsettled;
    made->goal = GOAL_NONE;
    made->references--;
    return false;
}

bool program_seek(call *c, program *made)
{
    runtime *cx = runtime_of(c->graph);
    if (program_is_deferred(made) && !made->recipe && !cx->frozen)
        attempt_begin(cx, made, GOAL_FIND);
    bool pauses = made->goal == GOAL_FIND;
    made->references++;
    if (pauses)
        attempt_finish(cx, made);
    if (made->settled)
        call_fail_for(c, error_retain(made->failure));
    else if (!made->recipe && !(made->recipe = recipe_of(cx, program_description(made))))
        call_fail_with(c, error_out_of_memory());
    program_release(made);
    return pauses;
}

void program_start(runtime *cx, program *made)
{
    if (!program_is_deferred(made) || made->started)
        return;
    program_bequeath(cx, made);
    made->started = attempt_queue(cx, made, GOAL_LATER);
}

void programs_complete_all(call *c)
{
    runtime *cx = runtime_of(c->graph);
    for (table_link *link = cx->programs.oldest; link; link = link->newer)
        if (cx->interpreter.tier == TIER_AUTO && ((program *)link)->code)
            program_start(cx, (program *)link);
    programs_await_all(c);
}

bool program_queue(runtime *cx, program *made)
{
    if (program_is_deferred(made))
        return attempt_queue(cx, made, made->ahead ? GOAL_SOON : GOAL_NOW);
    return made->goal != GOAL_FIND;
}

bool program_is_ready(runtime *cx, program *made)
{
    if (made->goal != GOAL_NONE && job_is_done(&made->making))
        programs_settle(cx);
    return made->settled && !made->failure;
}

bool program_await(call *c, program *made)
{
    runtime *cx = runtime_of(c->graph);
    bool paused = false;
    made->references++; /* another thread may take one that fails from its plan */
    for (; !made->settled; paused = true) {
        if (program_is_deferred(made) && cx->frozen) {
            call_check_thawed(c, frozen_need);
            break;
        }
        if (program_is_deferred(made))
            attempt_begin(cx, made, GOAL_NOW);
        attempt_finish(cx, made);
    }
    call_fail_for(c, error_retain(made->failure));
    program_release(made);
    return paused;
}

void program_bequeath(runtime *cx, program *made)
{
    if (!program_is_deferred(made) || !made->recipe || made->bequeathed)
        return;
    made->bequeathed = true;
    crew_bequeath(cx, made->recipe);
}

/* ---- Opening and closing ---- */

error *programs_open(runtime *cx, bool is_guest)
{
    /* Oclgrind, a simulator, is not known to be safe with two builds at once. */
    bool is_simulated = strstr(cx->device.platform_name, "Oclgrind") != NULL;
    cx->workers = workers_open(is_simulated);
    error *failure = cx->workers ? levels_open(cx) : error_out_of_memory();
    cx->assembler = assembler_open(&cx->device);
    if (!failure && cx->queue && !is_guest && !cx->device.owned && !is_simulated)
        crew_open(cx);
    return failure;
}

void programs_stop(runtime *cx)
{
    workers_close(cx->workers);
    cx->workers = NULL;
    crew_close(cx);
}

void programs_free(runtime *cx)
{
    while (cx->unsettled) {
        program *made = cx->unsettled;
        cx->unsettled = made->next_unsettled;
        program_release(made);
    }
    while (cx->programs.oldest)
        program_forget(cx, (program *)cx->programs.oldest);
    error_release(cx->precompile_failure);
    assembler_close(cx->assembler);
    levels_close(cx);
}
