/* Where a context finds stored entries: its bundles, then the disk cache. These levels have a lock
 * of their own, so any thread may use them without the context's. */
#ifndef RUNTIME_CACHING_LEVELS_H
#define RUNTIME_CACHING_LEVELS_H

#include "cache/bundle.h"
#include "cache/store.h"
#include "runtime/context/context.h"

typedef enum cache_level {
    LEVEL_BUNDLE,
    LEVEL_DISK,
    LEVEL_COMPILER
} cache_level;

/* Opens the cache and the bundles that the options name. Returns NULL, or what is wrong; either way
 * they must be closed. */
error *levels_open(runtime *cx);
void levels_close(runtime *cx);

/* NULL if the context has no disk cache. */
store *levels_store(const runtime *cx);

/* A reference to the entry with the probe's key in the bundles, or on disk; or NULL. */
cache_entry *levels_find(const runtime *cx, const cache_entry *probe, cache_level where);

/* The same from the first of them that has it. */
cache_entry *levels_find_any(const runtime *cx, const cache_entry *probe);

/* Writes to the disk cache. The first failure of a context goes to its log. */
bool levels_save(const runtime *cx, const cache_entry *e);

/* Why the disk cache cannot be used, as lz_cache_check has it; or NULL. */
error *levels_check(const runtime *cx, bool writing);

/* These return false if memory runs out. */
bool levels_add_bundle(const runtime *cx, const lz_bundle *bundle);
bool levels_copy_bundles(const runtime *cx, lz_bundle *copy);

/* If not, no function need be printed to look for one. */
bool levels_have_tunings(const runtime *cx);

/* The blobs that the context has loaded or saved, which it keeps. */
bool levels_keep_blob(const runtime *cx, cache_entry *blob);
cache_entry *levels_recall_blob(const runtime *cx, const cache_entry *probe);
bool levels_copy_blobs(const runtime *cx, lz_bundle *copy);

/* For a kernel that no bundle gave: warns, once, if they were warmed by another version. */
void levels_note_miss(const runtime *cx, const cache_entry *wanted);

#endif
