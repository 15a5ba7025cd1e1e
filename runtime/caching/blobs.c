/* What other libraries keep in the cache. */
#include "runtime/caching/program.h"
#include "runtime/caching/recipe.h"
#include "runtime/system/process.h"

#include <string.h>

static entry_fields blob_fields(const runtime *cx, lz_blob_kind kind, const char *name,
                                const void *key, size_t key_size)
{
    entry_fields is = {.kind = ENTRY_BLOB,
                       .name = name,
                       .source = key,
                       .source_size = key_size,
                       .warmed = true,
                       .version = lz_version()};
    if (kind == LZ_BLOB_DEVICE)
        fields_name_device(cx, &is);
    return is;
}

static cache_entry *blob_find(const runtime *cx, const entry_fields *is)
{
    cache_entry *probe = entry_create(is);
    cache_entry *found = probe ? levels_recall_blob(cx, probe) : NULL;
    if (probe && !found)
        found = levels_find_any(cx, probe);
    entry_release(probe);
    return found;
}

void *lz_blob_load(lz_context *context, lz_blob_kind kind, const char *name, const void *key,
                   size_t key_size, size_t *size)
{
    if (size)
        *size = 0;
    bool sound = size && name && (key || key_size == 0) && (unsigned)kind <= LZ_BLOB_DEVICE;
    graph *g = sound ? graph_lock(token_of(context)) : NULL;
    if (!g)
        return NULL;
    runtime *cx = runtime_of(g);
    entry_fields is = blob_fields(cx, kind, name, key, key_size);
    bool allowed = kind == LZ_BLOB_PORTABLE || (cx->queue && !cx->frozen);
    graph_pause(g);
    cache_entry *found = allowed ? blob_find(cx, &is) : NULL;
    void *copy = found && levels_keep_blob(cx, found) ? malloc(found->is.binary_size) : NULL;
    if (copy) {
        *size = found->is.binary_size;
        memcpy(copy, found->is.binary, *size);
    }
    entry_release(found);
    graph_resume(g);
    cx->counters[LZ_BINARY_LOADS] += copy && kind == LZ_BLOB_DEVICE;
    graph_unlock(g);
    return copy;
}

static void blob_save(call *c, const entry_fields *is)
{
    const runtime *cx = runtime_of(c->graph);
    graph_pause(c->graph);
    cache_entry *blob = entry_create(is);
    bool kept = blob && levels_keep_blob(cx, blob);
    if (kept)
        levels_save(cx, blob);
    entry_release(blob);
    graph_resume(c->graph);
    if (!kept)
        call_fail_with(c, error_out_of_memory());
}

lz_status lz_blob_save_at(lz_site site, lz_context *context, lz_blob_kind kind, const char *name,
                          const void *key, size_t key_size, const void *data, size_t size)
{
    const size_t most = ENTRY_MAX_SIZE / 4;
    call c;
    if (!call_begin(&c, site, "blob_save", context))
        return call_finish_status(&c);
    if ((unsigned)kind > LZ_BLOB_DEVICE)
        call_fail(&c, LZ_ERROR_ARGUMENT, "%d is not a kind of blob", (int)kind);
    else if (!name || (!key && key_size > 0) || !data || size == 0)
        call_fail(&c, LZ_ERROR_ARGUMENT, "a blob needs a name, a key and at least one byte");
    else if (key_size > most || size > 2 * most)
        call_fail(&c, LZ_ERROR_LIMIT, "a blob has at most 128 MiB, and its key 64 MiB");
    else if (kind == LZ_BLOB_PORTABLE || call_check_device(&c)) {
        entry_fields is = blob_fields(runtime_of(c.graph), kind, name, key, key_size);
        is.binary = data;
        is.binary_size = size;
        blob_save(&c, &is);
    }
    return call_finish_status(&c);
}

lz_status lz_permit_build_at(lz_site site, lz_context *context, const char *what)
{
    call c;
    if (!call_begin(&c, site, "build", context))
        return call_finish_status(&c);
    runtime *cx = runtime_of(c.graph);
    what = what ? what : "a program";
    if (cx->frozen)
        call_fail(&c, LZ_ERROR_FORBIDDEN, "the context is frozen, and cannot load or build %s",
                  what);
    else if (cx->options.no_compile)
        call_fail(&c, LZ_ERROR_FORBIDDEN,
                  "LAZULI_NO_COMPILE forbids building %s, which no bundle or cache holds for this "
                  "device and driver; warm it again",
                  what);
    else
        call_fail_for(&c, process_claim_compilers());
    cx->counters[LZ_SOURCE_BUILDS] += !c.failure;
    return call_finish_status(&c);
}
