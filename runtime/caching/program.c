#include "runtime/caching/program.h"

#include "runtime/caching/compile.h"
#include "runtime/caching/recipe.h"
#include "runtime/context/log.h"
#include "runtime/system/clock.h"
#include "runtime/system/process.h"

#include <string.h>

/* ---- Saving ---- */

typedef struct save_job {
    job chore;
    const runtime *cx;
    cache_entry *recipe;
    cl_program built;
} save_job;

static void save_run(job *chore)
{
    save_job *save = (save_job *)chore;
    cache_entry *stored = NULL;
    binary_fetch(save->cx, save->recipe, save->built, false, &stored);
    if (stored)
        levels_save(save->cx, stored);
    entry_release(stored);
    entry_release(save->recipe);
    clReleaseProgram(save->built);
    free(save);
}

void program_save(const runtime *cx, program *made)
{
    cache_entry *recipe = made->unsaved;
    save_job *save = malloc(sizeof *save);
    made->unsaved = NULL;
    if (!save || clRetainProgram(made->built) != CL_SUCCESS) {
        free(save);
        entry_release(recipe);
        return;
    }
    *save = (save_job){{.run = save_run, .is_chore = true}, cx, recipe, made->built};
    if (!workers_add(cx->workers, &save->chore))
        save_run(&save->chore);
}

/* ---- Making, without the lock ---- */

static bool program_load(program *made, const cache_entry *recipe, cache_level where)
{
    cache_entry *stored = levels_find(made->cx, recipe, where);
    made->built = stored ? binary_load(made->cx, stored) : NULL;
    made->entry = made->built ? clCreateKernel(made->built, recipe->is.name, NULL) : NULL;
    if (stored && !made->entry)
        log_now(made->cx, LZ_LOG_WARNING, "the driver refused the stored binary %s", stored->key);
    entry_release(stored);
    made->level = where;
    if (made->built && !made->entry) {
        clReleaseProgram(made->built);
        made->built = NULL;
    }
    return made->entry != NULL;
}

static error *program_compile(program *made, cache_entry *recipe)
{
    const runtime *cx = made->cx;
    made->level = LEVEL_COMPILER;
    error *failure = source_build(cx, recipe, &made->built);
    if (failure)
        return failure;
    cl_int code = CL_SUCCESS;
    made->entry = clCreateKernel(made->built, recipe->is.name, &code);
    if (code != CL_SUCCESS) {
        clReleaseProgram(made->built);
        made->built = NULL;
        return error_new(opencl_status(code), "the driver failed to create kernel '%s': %s (%d)",
                         recipe->is.name, opencl_code_name(code), code);
    }
    bool complete = !driver_compiles_at_launch(cx);
    bool later = made->goal == GOAL_LATER;
    if (later && recipe_can_warm(cx, recipe))
        complete = program_warm(cx, recipe, made->built, false) == CL_SUCCESS;
    if (levels_store(cx))
        made->unsaved = entry_retain(recipe);
    if (made->unsaved && later && complete)
        program_save(cx, made);
    return NULL;
}

static void program_make(job *making)
{
    static const char *const verbs[] = {"loaded bundled", "loaded cached", "built"};
    program *made = (program *)((char *)making - offsetof(program, making));
    made->failure = process_claim_compilers();
    if (made->failure)
        return;
    uint64_t start = clock_now();
    if (!made->emitted)
        made->emitted = recipe_of(made->cx, program_description(made));
    cache_entry *recipe = made->emitted;
    uint64_t emitted = clock_now();
    made->emit_ns += emitted - start;
    if (!recipe) {
        made->failure = error_out_of_memory();
        return;
    }
    bool loaded = program_load(made, recipe, LEVEL_BUNDLE);
    if (!loaded)
        levels_note_miss(made->cx, recipe);
    loaded = loaded || program_load(made, recipe, LEVEL_DISK);
    uint64_t sought = clock_now();
    made->load_ns += sought - emitted;
    if (!loaded && made->goal != GOAL_FIND) {
        made->failure = program_compile(made, recipe);
        made->build_ns += clock_now() - sought;
    }
    if (made->entry)
        log_now(made->cx, LZ_LOG_INFO, "%s kernel '%s' (%s) in %u ms", verbs[made->level],
                recipe->is.name, recipe->key, (unsigned)((clock_now() - start) / 1000000));
}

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
        cx->counters[made->level == LEVEL_COMPILER ? LZ_SOURCE_BUILDS : LZ_BINARY_LOADS]++;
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

void program_finish_attempt(runtime *cx, program *made)
{
    unsigned round = made->making.round;
    made->references++;
    graph_pause(&cx->graph);
    workers_complete(cx->workers, &made->making, round);
    graph_resume(&cx->graph);
    programs_settle(cx);
    program_release(made);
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
        program_finish_attempt(cx, made);
    if (made->settled)
        call_fail_for(c, error_retain(made->failure));
    else if (!made->recipe && !(made->recipe = recipe_of(cx, program_description(made))))
        call_fail_with(c, error_out_of_memory());
    program_release(made);
    return pauses;
}

void program_start(runtime *cx, program *made)
{
    if (program_is_deferred(made) && !made->started)
        made->started = attempt_queue(cx, made, GOAL_LATER);
}

bool program_queue(runtime *cx, program *made)
{
    if (program_is_deferred(made))
        return attempt_queue(cx, made, made->ahead ? GOAL_LATER : GOAL_NOW);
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
    made->references++;
    for (; !made->settled; paused = true) {
        if (program_is_deferred(made) && cx->frozen) {
            call_check_thawed(c, frozen_need);
            break;
        }
        if (program_is_deferred(made))
            attempt_begin(cx, made, GOAL_NOW);
        program_finish_attempt(cx, made);
    }
    call_fail_for(c, error_retain(made->failure));
    program_release(made);
    return paused;
}

void program_bequeath(runtime *cx, program *made)
{
    /* There is no builder yet. */
    (void)cx;
    (void)made;
}

/* ---- Opening and closing ---- */

error *programs_open(runtime *cx)
{
    /* Oclgrind, a simulator, is not known to be safe with two builds at once. */
    cx->workers = workers_open(strstr(cx->device.platform_name, "Oclgrind") != NULL);
    return cx->workers ? levels_open(cx) : error_out_of_memory();
}

void programs_stop(runtime *cx)
{
    workers_close(cx->workers);
    cx->workers = NULL;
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
    levels_close(cx);
}
