/* The public calls that pass kernels between a context and a bundle. */
#include "interpreter/machine.h"
#include "runtime/caching/compile.h"
#include "runtime/caching/cubin.h"
#include "runtime/caching/precompile.h"
#include "runtime/caching/program.h"
#include "runtime/caching/recipe.h"
#include "runtime/system/file_error.h"
#include "runtime/system/process.h"

#include <errno.h>

static bool call_begin_with(call *c, lz_site site, const char *name, lz_context *context,
                            const lz_bundle *bundle)
{
    if (call_begin(c, site, name, context) && !bundle)
        call_fail(c, LZ_ERROR_ARGUMENT, "the bundle is NULL");
    return bundle && !c->failure;
}

static bool call_check_added(call *c, bool added)
{
    if (!added)
        call_fail_with(c, error_out_of_memory());
    return added;
}

lz_status lz_use_bundle_at(lz_site site, lz_context *context, const lz_bundle *bundle)
{
    call c;
    if (call_begin_with(&c, site, "use_bundle", context, bundle))
        call_check_added(&c, levels_add_bundle(runtime_of(c.graph), bundle));
    return call_finish_status(&c);
}

/* ---- Adding kernels ---- */

lz_status lz_bundle_add_arrays_at(lz_site site, lz_bundle *bundle, size_t count,
                                  const lz_array *arrays)
{
    if (count == 0)
        return LZ_OK;
    call c;
    ready_plan *ready = call_begin_planning(&c, site, "bundle_add_arrays", count, arrays);
    if (!bundle)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the bundle is NULL");
    for (size_t i = 0; ready && !c.failure && i < ready->made->steps.count; i++) {
        const kernel *description = ready->made->steps.items[i].description;
        if (description)
            call_check_added(&c, bundle_add_kernel(bundle, runtime_of(c.graph), description));
    }
    if (ready && ready->tuning && !c.failure)
        call_check_added(&c, bundle_put(bundle, ready->tuning));
    plan_release(ready);
    return call_finish_status(&c);
}

lz_status lz_bundle_add_interpreter_at(lz_site site, lz_bundle *bundle, lz_context *context)
{
    call c;
    machine_kernel machine;
    if (call_begin_with(&c, site, "bundle_add_interpreter", context, bundle)) {
        machine_describe(&c.graph->limits, &machine);
        call_check_added(&c, bundle_add_kernel(bundle, runtime_of(c.graph), &machine.head));
    }
    return call_finish_status(&c);
}

/* A stored binary is better than the program's own, which may lack launch-time code. */
static bool bundle_add_resident(lz_bundle *bundle, const runtime *cx, const program *made)
{
    cache_entry *recipe = recipe_of(cx, program_description(made));
    if (!recipe)
        return false;
    cache_entry *stored =
        levels_find(cx, recipe, made->level == LEVEL_BUNDLE ? LEVEL_BUNDLE : LEVEL_DISK);
    cl_int code = stored ? CL_SUCCESS : binary_fetch(cx, recipe, made->built, false, &stored);
    cache_entry *cubin = stored ? cubin_find(cx, stored) : NULL;
    bool added = !opencl_is_exhausted(code) && bundle_put(bundle, stored ? stored : recipe) &&
                 (!cubin || bundle_put(bundle, cubin));
    entry_release(cubin);
    entry_release(stored);
    entry_release(recipe);
    return added;
}

static void bundle_add_residents(call *c, lz_bundle *bundle)
{
    runtime *cx = runtime_of(c->graph);
    programs_complete_all(c);
    LIST(program *) held = {0};
    for (table_link *link = cx->programs.oldest; link && !c->failure; link = link->newer)
        if (!((program *)link)->settled)
            call_check_added(c,
                             bundle_add_kernel(bundle, cx, program_description((program *)link)));
        else if (call_check_added(c, list_push(&held, (program *)link)))
            list_last(&held)->references++;
    bool added = !c->failure;
    graph_pause(c->graph);
    workers_finish_chores(cx->workers);
    for (size_t i = 0; added && i < held.count; i++)
        added = bundle_add_resident(bundle, cx, held.items[i]);
    graph_resume(c->graph);
    call_check_added(c, added && levels_copy_blobs(cx, bundle));
    for (size_t i = 0; i < held.count; i++)
        program_release(held.items[i]);
    list_free(&held);
}

lz_status lz_bundle_add_used_at(lz_site site, lz_bundle *bundle, lz_context *context)
{
    call c;
    if (call_begin_with(&c, site, "bundle_add_used", context, bundle))
        bundle_add_residents(&c, bundle);
    return call_finish_status(&c);
}

/* ---- Finding and building binaries ---- */

static bool binary_is_complete(const runtime *cx, const cache_entry *stored)
{
    return stored && (stored->is.warmed || !recipe_can_warm(cx, stored));
}

/* Keeps the better of two references. */
static cache_entry *binary_choose(const runtime *cx, cache_entry *first, cache_entry *second)
{
    bool keeps_first = !second || binary_is_complete(cx, first);
    entry_release(keeps_first ? second : first);
    return keeps_first ? first : second;
}

/* One kernel's binary for this device. */
typedef struct supply {
    cache_entry *stored, *cubin;
    bool built;
    int unsaved_cause; /* an errno if the disk cache did not take it, or 0 */
} supply;

static error *supply_obtain(const runtime *cx, const lz_bundle *bundle, const cache_entry *recipe,
                            supply *got)
{
    cache_entry *on_disk = levels_find(cx, recipe, LEVEL_DISK);
    cache_entry *own = set_find(&bundle->binaries, recipe);
    cache_entry *best =
        binary_choose(cx, on_disk ? entry_retain(on_disk) : NULL, own ? entry_retain(own) : NULL);
    best = binary_choose(cx, best, levels_find(cx, recipe, LEVEL_BUNDLE));
    error *failure = NULL;
    if (binary_is_complete(cx, best) || (best && cx->options.no_compile)) {
        got->stored = best;
    } else {
        entry_release(best);
        failure = binary_build(cx, recipe, WARM_ALL, &got->stored);
        got->built = !failure;
    }
    if (got->stored && got->stored != on_disk && !levels_save(cx, got->stored))
        got->unsaved_cause = errno;
    if (got->stored)
        got->cubin = cubin_obtain(cx, got->stored, bundle);
    entry_release(on_disk);
    return failure;
}

/* Unlocks the context meanwhile. The entry is NULL if the call failed. */
static supply kernel_supply(call *c, const lz_bundle *bundle, size_t index)
{
    runtime *cx = runtime_of(c->graph);
    supply got = {0};
    call_fail_for(c, process_claim_compilers());
    if (!call_check_device(c) || !call_check_thawed(c, "cannot build"))
        return got;
    graph_pause(c->graph);
    cache_entry *recipe = recipe_for_device(cx, bundle->recipes.items[index]);
    error *failure = recipe ? supply_obtain(cx, bundle, recipe, &got) : error_out_of_memory();
    entry_release(recipe);
    graph_resume(c->graph);
    cx->counters[LZ_SOURCE_BUILDS] += got.built;
    call_fail_for(c, failure);
    return got;
}

static void bundle_build(call *c, lz_bundle *bundle, size_t index)
{
    supply got = kernel_supply(c, bundle, index);
    if (got.stored)
        call_check_added(c, set_put(&bundle->binaries, got.stored) &&
                                (!got.cubin || set_put(&bundle->binaries, got.cubin)));
    entry_release(got.stored);
    entry_release(got.cubin);
}

lz_status lz_bundle_build_at(lz_site site, lz_bundle *bundle, lz_context *context, size_t index)
{
    call c;
    if (!call_begin_with(&c, site, "bundle_build", context, bundle))
        return call_finish_status(&c);
    if (index >= bundle->recipes.count)
        call_fail(&c, LZ_ERROR_INDEX, "the bundle has %zu kernels, and so no kernel %zu",
                  bundle->recipes.count, index);
    else if (!recipe_suits(runtime_of(c.graph), bundle->recipes.items[index]))
        call_fail(&c, LZ_ERROR_UNSUPPORTED, "kernel %zu was generated for another kind of device",
                  index);
    else
        bundle_build(&c, bundle, index);
    return call_finish_status(&c);
}

lz_status lz_bundle_fill_at(lz_site site, lz_bundle *bundle, lz_context *context)
{
    call c;
    if (call_begin_with(&c, site, "bundle_fill", context, bundle))
        for (size_t i = 0; i < bundle->recipes.count && !c.failure; i++)
            if (recipe_suits(runtime_of(c.graph), bundle->recipes.items[i]))
                bundle_build(&c, bundle, i);
    return call_finish_status(&c);
}

bool lz_bundle_suits(const lz_bundle *bundle, lz_context *context, size_t index)
{
    graph *g = index < lz_bundle_count(bundle) ? graph_lock(token_of(context)) : NULL;
    if (!g)
        return false;
    bool suits = recipe_suits(runtime_of(g), bundle->recipes.items[index]);
    graph_unlock(g);
    return suits;
}

bool lz_bundle_is_cached(const lz_bundle *bundle, lz_context *context, size_t index)
{
    graph *g = index < lz_bundle_count(bundle) ? graph_lock(token_of(context)) : NULL;
    if (!g)
        return false;
    const runtime *cx = runtime_of(g);
    graph_pause(g);
    cache_entry *recipe = recipe_for_device(cx, bundle->recipes.items[index]);
    cache_entry *stored = recipe ? levels_find(cx, recipe, LEVEL_DISK) : NULL;
    bool cached = binary_is_complete(cx, stored) && !cubin_is_due(cx, stored);
    entry_release(stored);
    entry_release(recipe);
    graph_resume(g);
    graph_unlock(g);
    return cached;
}

/* ---- Importing ---- */

static void call_check_saved(call *c, int cause)
{
    if (cause != 0)
        call_fail_for(c, error_of_file("write to the cache folder",
                                       store_path(levels_store(runtime_of(c->graph))), cause));
}

static void bundle_import(call *c, const lz_bundle *bundle)
{
    runtime *cx = runtime_of(c->graph);
    call_fail_for(c, levels_check(cx, true));
    for (size_t i = 0; i < bundle->binaries.count && !c->failure; i++) {
        const cache_entry *e = bundle->binaries.items[i];
        if (e->is.kind == ENTRY_BLOB && !store_save(levels_store(cx), e))
            call_check_saved(c, errno);
    }
    for (size_t i = 0; i < bundle->recipes.count && !c->failure; i++) {
        if (!recipe_suits(cx, bundle->recipes.items[i]))
            continue;
        supply got = kernel_supply(c, bundle, i);
        call_check_saved(c, got.unsaved_cause);
        entry_release(got.stored);
        entry_release(got.cubin);
    }
}

lz_status lz_cache_import_at(lz_site site, lz_context *context, const lz_bundle *bundle)
{
    call c;
    if (call_begin_with(&c, site, "cache_import", context, bundle))
        bundle_import(&c, bundle);
    return call_finish_status(&c);
}
