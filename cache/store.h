/* The disk cache: one file for each entry, and no index or lock that a process could leave behind.
 *
 * An entry that is missing, damaged or foreign is a miss, and one that cannot be written is
 * dropped. Any thread may use a store. A failure leaves its cause in errno. */
#ifndef CACHE_STORE_H
#define CACHE_STORE_H

#include "cache/entry.h"

typedef struct store store;

/* `folder` may be NULL for LAZULI_CACHE_DIR, then the default. Returns NULL if there is nowhere to
 * keep a cache; the other functions accept that. */
store *store_open(const char *folder, uint64_t limit);
void store_close(store *cache);

/* "" for no store. */
const char *store_path(const store *cache);

/* Whether the folder can be read, or is missing; with `writing`, whether it can be made and
 * written. *refusal is NULL unless the folder is not trusted. */
bool store_check(const store *cache, bool writing, const char **refusal);

/* A descriptor for the folder, which is made if it is missing; or -1. */
int store_open_folder(const store *cache);

/* The verified entry with the probe's key, which is then the most recently used. Otherwise NULL,
 * and *damage says what is wrong with its file, if it has one. */
cache_entry *store_load(const store *cache, const cache_entry *probe, const char **damage);

/* Adds or replaces an entry, atomically, and evicts others if the cache has outgrown its limit. */
bool store_save(store *cache, const cache_entry *e);

/* A file that is named like an entry. */
typedef struct stored_file {
    const char *key;
    uint64_t bytes;
    int64_t last_used;
    const cache_entry *contents; /* NULL if there is damage */
    const char *damage;
} stored_file;

/* Reads the entries from the most recently used on, until the visitor returns false. */
bool store_visit(const store *cache, bool (*visitor)(const stored_file *file, void *data),
                 void *data);

/* Whether the text is a key as entries spell it. */
bool key_is_valid(const char *key);

/* As lz_cache_remove and lz_cache_prune. */
bool store_remove(const store *cache, const char *key);
bool store_prune(const store *cache, uint64_t bytes);

#endif
