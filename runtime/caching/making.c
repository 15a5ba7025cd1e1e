#include "runtime/caching/making.h"

#include "runtime/caching/compile.h"
#include "runtime/caching/crew.h"
#include "runtime/caching/cubin.h"
#include "runtime/caching/program.h"
#include "runtime/caching/recipe.h"
#include "runtime/context/log.h"
#include "runtime/system/clock.h"

enum {
    /* A process that exits sooner saves for itself, which is cheaper than to start a builder. */
    SAVE_DELAY_NS = 200000000
};

/* ---- Saving ---- */

typedef struct save_job {
    job chore;
    const runtime *cx;
    cache_entry *recipe;
    cl_program built;
    warming grids;
} save_job;

/* A builder finds the code in the driver's own cache. Once someone waits, it is done here. */
static void save_run(job *chore)
{
    save_job *save = (save_job *)chore;
    const runtime *cx = save->cx;
    cache_entry *stored = NULL;
    if (chore->due > 0 && !job_is_awaited(cx->workers, chore))
        stored = crew_build(cx, chore, save->recipe, URGENCY_SAVE, save->grids, &(bool){false});
    if (!stored) {
        binary_fetch(cx, save->recipe, save->built, false, &stored);
        /* The heir adds the cubin. */
        if (stored && levels_save(cx, stored) && cx->assembler)
            crew_bequeath(cx, save->recipe);
    }
    entry_release(stored);
    entry_release(save->recipe);
    clReleaseProgram(save->built);
    free(save);
}

static void save_queue(const runtime *cx, program *made, warming grids)
{
    cache_entry *recipe = made->unsaved;
    save_job *save = malloc(sizeof *save);
    made->unsaved = NULL;
    if (!save || clRetainProgram(made->built) != CL_SUCCESS) {
        free(save);
        entry_release(recipe);
        return;
    }
    uint64_t due = crew_takes_work(cx) ? clock_now() + SAVE_DELAY_NS : 0;
    *save =
        (save_job){{.run = save_run, .is_chore = true, .due = due}, cx, recipe, made->built, grids};
    if (workers_add(cx->workers, &save->chore))
        return;
    save->chore.due = 0;
    save_run(&save->chore);
}

void program_save(const runtime *cx, program *made)
{
    if (made->has_small_saved && !made->varies) {
        entry_release(made->unsaved);
        made->unsaved = NULL;
    } else if (made->unsaved) {
        save_queue(cx, made, made->varies ? WARM_NONE : WARM_SMALL);
    }
}

/* ---- Loading ---- */

static bool program_load(program *made, const cache_entry *recipe, cache_level where)
{
    const runtime *cx = made->cx;
    cache_entry *stored = levels_find(cx, recipe, where);
    if (!stored)
        return false;
    made->level = where;
    made->built = cubin_load(cx, stored, &made->entry);
    if (!made->built)
        made->built = kernel_load(cx, stored, &made->entry);
    if (!made->built)
        log_now(cx, LZ_LOG_WARNING, "the driver refused the stored binary %s", stored->key);
    entry_release(stored);
    return made->built != NULL;
}

/* ---- Building ---- */

static urgency urgency_of(const program *made)
{
    return made->making.is_callers   ? URGENCY_CALLER
           : made->goal == GOAL_NOW  ? URGENCY_SIDE
           : made->goal == GOAL_SOON ? URGENCY_SOON
                                     : URGENCY_LATER;
}

/* Whether a builder has made it, or nobody needs it any more. */
static bool program_delegate(program *made, cache_entry *recipe)
{
    const runtime *cx = made->cx;
    urgency need = urgency_of(made);
    bool warms = recipe_can_warm(cx, recipe), dropped = false;
    if (!warms && need <= URGENCY_SIDE)
        return false;
    warming grids = made->goal == GOAL_LATER ? WARM_ALL : WARM_SMALL;
    cache_entry *stored = crew_build(cx, &made->making, recipe, need, grids, &dropped);
    made->built = stored ? kernel_load(cx, stored, &made->entry) : NULL;
    if (made->built && !stored->is.warmed && levels_store(cx)) {
        made->unsaved = entry_retain(recipe);
        made->has_small_saved = warms;
    }
    entry_release(stored);
    return made->built || dropped;
}

static error *program_compile(program *made, cache_entry *recipe)
{
    const runtime *cx = made->cx;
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
    bool complete = !driver_compiles_at_launch(cx), is_early = made->goal != GOAL_NOW;
    if (is_early && recipe_can_warm(cx, recipe))
        complete = program_warm(cx, recipe, made->built, false) == CL_SUCCESS;
    if (levels_store(cx))
        made->unsaved = entry_retain(recipe);
    crew_revoke(cx, recipe);
    if (made->unsaved && is_early && complete)
        save_queue(cx, made, WARM_SMALL);
    return NULL;
}

void program_make(job *making)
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
    if (loaded) {
        crew_revoke(made->cx, recipe);
    } else if (made->goal != GOAL_FIND) {
        made->level = LEVEL_COMPILER;
        if (!program_delegate(made, recipe))
            made->failure = program_compile(made, recipe);
        made->build_ns += clock_now() - sought;
    }
    if (made->entry)
        log_now(made->cx, LZ_LOG_INFO, "%s kernel '%s' (%s) in %u ms", verbs[made->level],
                recipe->is.name, recipe->key, (unsigned)((clock_now() - start) / 1000000));
}
