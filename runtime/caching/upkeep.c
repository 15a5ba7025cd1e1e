/* The public calls that list and delete what is stored. */
#include "runtime/caching/bundle_file.h"
#include "runtime/caching/levels.h"
#include "runtime/caching/workers.h"
#include "runtime/system/file_error.h"

#include <errno.h>

const char *lz_cache_dir(lz_context *context)
{
    graph *g = graph_lock(token_of(context));
    if (!g)
        return "";
    const char *path = store_path(levels_store(runtime_of(g)));
    graph_unlock(g);
    return path;
}

uint64_t lz_cache_max(lz_context *context)
{
    graph *g = graph_lock(token_of(context));
    if (!g)
        return 0;
    uint64_t limit = runtime_of(g)->options.cache_max;
    graph_unlock(g);
    return limit;
}

lz_status lz_cache_check_at(lz_site site, lz_context *context, bool writing)
{
    call c;
    if (call_begin(&c, site, "cache", context))
        call_fail_for(&c, levels_check(runtime_of(c.graph), writing));
    return call_finish_status(&c);
}

/* Unlocks the context, lets it finish its saves, and gives its store. NULL if it has none, or with
 * the call failed; otherwise upkeep_end must follow. */
static const store *upkeep_begin(call *c)
{
    runtime *cx = c->failure ? NULL : runtime_of(c->graph);
    if (cx)
        call_fail_for(c, levels_check(cx, false));
    if (!cx || c->failure || !levels_store(cx))
        return NULL;
    graph_pause(c->graph);
    workers_finish_chores(cx->workers);
    return levels_store(cx);
}

static void upkeep_end(call *c, const store *cache, const char *action, bool succeeded)
{
    int cause = errno;
    graph_resume(c->graph);
    if (!succeeded)
        call_fail_for(c, error_of_file(action, store_path(cache), cause));
}

lz_status lz_cache_remove_at(lz_site site, lz_context *context, const char *key)
{
    call c;
    if (call_begin(&c, site, "cache_remove", context) && (!key || !key_is_valid(key)))
        call_fail(&c, LZ_ERROR_ARGUMENT, "a key is 32 hexadecimal digits, not \"%s\"",
                  key ? key : "");
    const store *cache = upkeep_begin(&c);
    if (cache)
        upkeep_end(&c, cache, "delete from", store_remove(cache, key));
    return call_finish_status(&c);
}

lz_status lz_cache_prune_at(lz_site site, lz_context *context, uint64_t bytes)
{
    call c;
    call_begin(&c, site, "cache_prune", context);
    const store *cache = upkeep_begin(&c);
    if (cache)
        upkeep_end(&c, cache, "delete from", store_prune(cache, bytes));
    return call_finish_status(&c);
}

/* ---- Visiting ---- */

typedef struct visit {
    lz_cache_visitor *visitor;
    void *data;
} visit;

static bool file_show(const stored_file *file, void *data)
{
    static const entry_fields unknown = {.platform = "",
                                         .device = "",
                                         .driver = "",
                                         .options = "",
                                         .name = "",
                                         .source = "",
                                         .version = ""};
    const visit *asked = data;
    const entry_fields *is = file->contents ? &file->contents->is : &unknown;
    lz_cache_entry shown = {.key = file->key,
                            .damage = file->damage ? file->damage : "",
                            .bytes = file->bytes,
                            .last_used = file->last_used,
                            .name = is->name,
                            .source = is->kind == ENTRY_BLOB ? "" : is->source,
                            .options = is->options,
                            .platform = is->platform,
                            .device = is->device,
                            .driver = is->driver,
                            .version = is->version,
                            .binary_bytes = is->binary_size,
                            .math = is->math <= LZ_MATH_FAST ? (lz_math)is->math : LZ_MATH_DEFAULT,
                            .is_blob = is->kind == ENTRY_BLOB,
                            .is_warmed = is->kind == ENTRY_KERNEL && is->warmed};
    return asked->visitor(&shown, asked->data);
}

lz_status lz_cache_visit_at(lz_site site, lz_context *context, lz_cache_visitor *visitor,
                            void *data)
{
    call c;
    if (call_begin(&c, site, "cache_visit", context) && !visitor)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the visitor is NULL");
    const store *cache = upkeep_begin(&c);
    if (cache)
        upkeep_end(&c, cache, "list", store_visit(cache, file_show, &(visit){visitor, data}));
    return call_finish_status(&c);
}

static bool entry_show(const cache_entry *e, visit *asked)
{
    return file_show(&(stored_file){.key = e->key, .bytes = e->size, .contents = e}, asked);
}

/* Collects the recipes of the kernels that have a binary. */
static bool bundle_list_built(const lz_bundle *bundle, lz_bundle *built)
{
    for (size_t i = 0; i < bundle->binaries.count; i++)
        if (!bundle_put(built, bundle->binaries.items[i]))
            return false;
    return true;
}

lz_status lz_bundle_visit_at(lz_site site, const lz_bundle *bundle, lz_cache_visitor *visitor,
                             void *data)
{
    if (!bundle || !visitor)
        return bundle_report(
            site, "bundle_visit",
            error_new(LZ_ERROR_ARGUMENT, "the %s is NULL", bundle ? "visitor" : "bundle"));
    visit asked = {visitor, data};
    lz_bundle built = {0};
    bool listed = bundle_list_built(bundle, &built), more = listed;
    for (size_t i = 0; more && i < bundle->binaries.count; i++)
        more = entry_show(bundle->binaries.items[i], &asked);
    for (size_t i = 0; more && i < bundle->recipes.count; i++)
        if (!set_find(&built.recipes, bundle->recipes.items[i]))
            more = entry_show(bundle->recipes.items[i], &asked);
    bundle_clear(&built);
    return listed ? LZ_OK : bundle_report(site, "bundle_visit", error_out_of_memory());
}
