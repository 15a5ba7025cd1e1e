#include "runtime/caching/levels.h"

#include "runtime/caching/bundle_file.h"
#include "runtime/caching/tunings.h"
#include "runtime/context/log.h"
#include "runtime/system/file_error.h"
#include "support/path.h"

#include <errno.h>
#include <string.h>

typedef struct cache_levels {
    store *cache;
    atomic_bool has_warned, has_missed, has_tunings;
    pthread_mutex_t lock; /* of what follows */
    lz_bundle bundles;
    entry_set blobs;
} cache_levels;

static void tunings_note(cache_levels *s, const lz_bundle *added)
{
    for (size_t i = 0; i < added->binaries.count; i++)
        if (entry_is_tuning(added->binaries.items[i]))
            s->has_tunings = true;
}

static error *bundles_read(cache_levels *s, const char *paths)
{
    error *failure = NULL;
    for (char *path; !failure && (path = path_list_take(&paths)) != NULL; free(path))
        failure = bundle_read(&s->bundles, path, false);
    if (!failure && paths)
        failure = error_out_of_memory();
    tunings_note(s, &s->bundles);
    return error_of_opening(failure);
}

/* Takes over the reference. */
static void levels_warn(const runtime *cx, error *trouble)
{
    if (trouble && !atomic_exchange(&cx->levels->has_warned, true))
        log_now(cx, LZ_LOG_WARNING, "%s", error_message(trouble));
    error_release(trouble);
}

error *levels_open(runtime *cx)
{
    cache_levels *s = calloc(1, sizeof *s);
    if (!s)
        return error_out_of_memory();
    pthread_mutex_init(&s->lock, NULL);
    cx->levels = s;
    errno = 0;
    if (!cx->options.no_disk_cache)
        s->cache = store_open(cx->options.cache_dir, cx->options.cache_max);
    if (!s->cache && errno == ENOMEM)
        return error_out_of_memory();
    if (cx->options.log && cx->queue)
        levels_warn(cx, levels_check(cx, false));
    return bundles_read(s, cx->options.bundles);
}

void levels_close(runtime *cx)
{
    cache_levels *s = cx->levels;
    if (!s)
        return;
    store_close(s->cache);
    bundle_clear(&s->bundles);
    set_free(&s->blobs);
    pthread_mutex_destroy(&s->lock);
    free(s);
}

store *levels_store(const runtime *cx)
{
    return cx->levels->cache;
}

static cache_entry *levels_search(cache_levels *s, const entry_set *set, const cache_entry *probe)
{
    pthread_mutex_lock(&s->lock);
    cache_entry *found = set_find(set, probe);
    if (found)
        entry_retain(found);
    pthread_mutex_unlock(&s->lock);
    return found;
}

cache_entry *levels_find(const runtime *cx, const cache_entry *probe, cache_level where)
{
    cache_levels *s = cx->levels;
    if (where == LEVEL_BUNDLE)
        return levels_search(s, &s->bundles.binaries, probe);
    const char *damage = NULL;
    cache_entry *found = store_load(s->cache, probe, &damage);
    if (damage)
        log_now(cx, LZ_LOG_WARNING, "ignoring entry %s of the cache in %s: %s", probe->key,
                store_path(s->cache), damage);
    return found;
}

cache_entry *levels_find_any(const runtime *cx, const cache_entry *probe)
{
    cache_entry *found = levels_find(cx, probe, LEVEL_BUNDLE);
    return found ? found : levels_find(cx, probe, LEVEL_DISK);
}

error *levels_check(const runtime *cx, bool writing)
{
    const store *cache = cx->levels->cache;
    const char *refusal = NULL;
    if (store_check(cache, writing, &refusal))
        return NULL;
    if (!cache)
        return error_new(LZ_ERROR_FILE, "there is no disk cache: %s",
                         cx->options.no_disk_cache ? "it is turned off (LAZULI_NO_DISK_CACHE)"
                                                   : "set LAZULI_CACHE_DIR or HOME");
    if (refusal)
        return error_new(LZ_ERROR_FORBIDDEN,
                         "the cache folder %s is refused: %s, and its entries would run as code; "
                         "use a folder of your own with mode 700",
                         store_path(cache), refusal);
    return error_of_file(writing ? "write the cache folder" : "open the cache folder",
                         store_path(cache), errno);
}

bool levels_save(const runtime *cx, const cache_entry *e)
{
    store *cache = cx->levels->cache;
    if (!cache || store_save(cache, e))
        return cache != NULL;
    int cause = errno;
    error *trouble = levels_check(cx, true);
    if (!trouble && e->size > cx->options.cache_max)
        trouble = error_new(LZ_ERROR_LIMIT, "an entry of %zu bytes is over LAZULI_CACHE_MAX alone",
                            e->size);
    if (!trouble)
        trouble = error_of_file("write to the cache folder", store_path(cache), cause);
    levels_warn(cx, trouble);
    errno = cause;
    return false;
}

/* Those of another version stay in a bundle that is warmed again, and are then no reason
 * to warn. */
static const char *bundles_outdated_version(const lz_bundle *bundles)
{
    const char *version = NULL;
    for (size_t i = 0; i < bundles->recipes.count; i++) {
        version = bundles->recipes.items[i]->is.version;
        if (strcmp(version, lz_version()) == 0)
            return NULL;
    }
    return version;
}

void levels_note_miss(const runtime *cx, const cache_entry *wanted)
{
    cache_levels *s = cx->levels;
    if (!cx->options.log)
        return;
    pthread_mutex_lock(&s->lock);
    const char *version = bundles_outdated_version(&s->bundles); /* a recipe is never replaced */
    pthread_mutex_unlock(&s->lock);
    if (version && !atomic_exchange(&s->has_missed, true))
        log_now(cx, LZ_LOG_WARNING,
                "the bundle lacks kernel '%s': it was warmed by Lazuli %s, and this is %s; warm it "
                "again",
                wanted->is.name, version, lz_version());
}

static bool bundle_copy_locked(cache_levels *s, lz_bundle *to, const lz_bundle *from)
{
    pthread_mutex_lock(&s->lock);
    bool copied = bundle_put_all(to, from);
    pthread_mutex_unlock(&s->lock);
    return copied;
}

bool levels_add_bundle(const runtime *cx, const lz_bundle *bundle)
{
    tunings_note(cx->levels, bundle);
    return bundle_copy_locked(cx->levels, &cx->levels->bundles, bundle);
}

bool levels_have_tunings(const runtime *cx)
{
    return cx->levels->has_tunings;
}

bool levels_copy_bundles(const runtime *cx, lz_bundle *copy)
{
    return bundle_copy_locked(cx->levels, copy, &cx->levels->bundles);
}

bool levels_keep_blob(const runtime *cx, cache_entry *blob)
{
    pthread_mutex_lock(&cx->levels->lock);
    bool kept = set_put(&cx->levels->blobs, blob);
    pthread_mutex_unlock(&cx->levels->lock);
    return kept;
}

cache_entry *levels_recall_blob(const runtime *cx, const cache_entry *probe)
{
    return levels_search(cx->levels, &cx->levels->blobs, probe);
}

bool levels_copy_blobs(const runtime *cx, lz_bundle *copy)
{
    pthread_mutex_lock(&cx->levels->lock);
    bool copied = set_put_all(&copy->binaries, &cx->levels->blobs);
    pthread_mutex_unlock(&cx->levels->lock);
    return copied;
}
