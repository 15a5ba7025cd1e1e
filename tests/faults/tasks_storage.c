/* All that reads and writes files, and builds in the background. */
#include "tests/faults/task.h"

#include <stdlib.h>
#include <string.h>

static void add_run(void)
{
    holds(lz_add(ints(1, 2, 3), 1), 2, 3, 4);
}

static bool entry_check(const lz_cache_entry *entry, void *data)
{
    (void)data;
    require(strlen(entry->key) == 32 && (!entry->damage[0] || fault_victim()));
    return true;
}

static void upkeep_run(void)
{
    size_t size = 0;
    passes(lz_blob_save(cx, LZ_BLOB_DEVICE, "name", "key", 3, "data", 4));
    char *data = lz_blob_load(cx, LZ_BLOB_DEVICE, "name", "key", 3, &size);
    require(data ? size == 4 && memcmp(data, "data", 4) == 0 : fault_victim() != NULL);
    free(data);
    passes(lz_cache_check(cx, true));
    passes(lz_cache_visit(cx, entry_check, NULL));
    passes(lz_cache_prune(cx, 0));
}

static void bundle_write(void)
{
    lz_bundle *bundle = lz_bundle_new();
    if (exists(bundle) && passes(lz_blob_save(cx, LZ_BLOB_PORTABLE, "name", "", 0, "x", 1)) &&
        passes(lz_bundle_add_arrays(bundle, lz_add(ints(1, 2, 3), 1))) &&
        passes(lz_bundle_fill(bundle, cx)) && passes(lz_bundle_add_used(bundle, cx)))
        passes(lz_bundle_update(bundle, "app.lzb"));
    lz_bundle_free(bundle);
}

static void bundle_import(void)
{
    size_t size = 0;
    lz_bundle *read = lz_bundle_load("app.lzb"), *copy = NULL;
    const void *bytes = exists(read) ? lz_bundle_bytes(read, &size) : NULL;
    if (read && exists(bytes) && exists(copy = lz_bundle_from_memory(bytes, size))) {
        require(lz_bundle_count(copy) == 1);
        passes(lz_use_bundle(cx, copy));
        passes(lz_cache_import(cx, copy));
        passes(lz_bundle_update(copy, "app.lzb"));
    }
    lz_bundle_free(copy);
    lz_bundle_free(read);
}

static void miss_run(void)
{
    lz_status status = lz_eval(lz_negative(ints(1, 2, 3)));
    require(status == LZ_ERROR_FORBIDDEN || !passes(status));
}

/* The last is still building when the context closes, or the task starts again. */
static void background_run(void)
{
    (void)lz_precompile_wait(cx);
    lz_array x = ints(1, 2, 3), y = lz_add(x, 1), z = lz_mul(x, x);
    passes(lz_precompile(y));
    passes(lz_precompile(z));
    holds(y, 2, 3, 4);
    passes(lz_precompile_wait(cx));
    holds(z, 1, 4, 9);
    passes(lz_precompile(lz_negative(x)));
}

static void recording_run(void)
{
    lz_array x = ints(3, 1, 2);
    holds(lz_add(x, 1), 4, 2, 3);
    holds(lz_take(x, ints(2, 0), 0), 2, 3);
}

static void profiling_run(void)
{
    passes(lz_profile_label(cx, "lane"));
    recording_run();
    lz_profile *records = lz_profile_take(cx);
    const char *json = exists(records) ? lz_profile_json(records) : NULL;
    if (records && exists(json))
        require(json[0] == '{' && strstr(json, "tasks_storage.c"));
    lz_profile_free(records);
}

static void npy_write(void)
{
    passes(lz_npy_save(ints(7, 8, 9), "x.npy"));
}

/* The file has the old array or the new one, whatever became of the save. */
static void npy_run(void)
{
    lz_array x = ints(7, 8, 9);
    passes(lz_npy_save(x, "x.npy"));
    holds(lz_npy_load(cx, "x.npy"), 7, 8, 9);
    char *text = lz_format(x);
    if (exists(text))
        require(strcmp(text, "[7 8 9]") == 0);
    free(text);
}

const task storage_tasks[] = {
    {.name = "cache-cold", .run = add_run, .options.cache_dir = "deep/cache"},
    {.name = "cache-warm", .run = add_run, .options.cache_dir = "cache", .prepare = add_run},
    {.name = "cache-upkeep", .run = upkeep_run, .options.cache_dir = HERE "cache"},
    {.name = "bundle-write", .run = bundle_write, .options.cache_dir = "cache"},
    {.name = "bundle-import",
     .run = bundle_import,
     .options.cache_dir = HERE "other",
     .prepare = bundle_write},
    {.name = "bundle-load",
     .run = add_run,
     .options = {.bundles = "app.lzb", .no_compile = true},
     .prepare = bundle_write,
     .also = LZ_ERROR_FORBIDDEN},
    {.name = "no-compile",
     .run = miss_run,
     .options = {.cache_dir = "cache", .no_compile = true},
     .prepare = add_run},
    {.name = "background", .run = background_run, .options.cache_dir = "cache"},
    {.name = "recording", .run = recording_run, .options.record = "graphs.lz"},
    {.name = "profiling", .run = profiling_run, .options.profile = "profile.json"},
    {.name = "npy", .run = npy_run, .prepare = npy_write},
    {0},
};
