/* Where a context finds stored entries: its bundles, then the disk cache. A shelf has a lock of its
 * own, so any thread may use it without the context's. */
#ifndef RUNTIME_CACHING_SHELF_H
#define RUNTIME_CACHING_SHELF_H

#include "cache/bundle.h"
#include "cache/store.h"
#include "runtime/context/context.h"

typedef enum program_origin {
    ORIGIN_BUNDLE,
    ORIGIN_DISK,
    ORIGIN_COMPILER
} program_origin;

/* Opens the cache and the bundles that the options name. Returns NULL, or what is wrong; either way
 * the shelf must be closed. */
error *shelf_open(runtime *cx);
void shelf_close(runtime *cx);

/* NULL if the context has no disk cache. */
store *shelf_store(const runtime *cx);

/* A reference to the entry with the probe's key in the bundles, or on disk; or NULL. */
cache_entry *shelf_find(const runtime *cx, const cache_entry *probe, program_origin where);

/* Writes to the disk cache. The first failure of a context goes to its log. */
bool shelf_save(const runtime *cx, const cache_entry *e);

/* Why the disk cache cannot be used, as lz_cache_check has it; or NULL. */
error *shelf_check(const runtime *cx, bool writing);

/* These return false if memory runs out. */
bool shelf_add_bundle(const runtime *cx, const lz_bundle *bundle);
bool shelf_copy_bundles(const runtime *cx, lz_bundle *copy);

/* The blobs that the context has loaded or saved, which it keeps. */
bool shelf_keep_blob(const runtime *cx, cache_entry *blob);
cache_entry *shelf_recall_blob(const runtime *cx, const cache_entry *probe);
bool shelf_copy_blobs(const runtime *cx, lz_bundle *copy);

/* For a kernel that no bundle gave: warns, once, if they were warmed by another version. */
void shelf_note_miss(const runtime *cx, const cache_entry *wanted);

#endif
