/* A set of entries in memory, and its bytes as docs/cache.md lays them out. */
#ifndef CACHE_BUNDLE_H
#define CACHE_BUNDLE_H

#include "cache/entry.h"
#include "lazuli/cache.h"

#define BUNDLE_FORMAT_VERSION 1
#define BUNDLE_MAX_SIZE ((uint64_t)1 << 32)

/* Entries with distinct keys, in the order they came. Zero is the empty set. */
typedef struct entry_set {
    cache_entry **items;
    size_t count, capacity;
    uint32_t *index; /* open addressing over twice the capacity: a position plus one, or 0 */
} entry_set;

/* The entry with the probe's key, borrowed; or NULL. */
cache_entry *set_find(const entry_set *set, const cache_entry *probe);

/* Takes a reference. It replaces an entry with its key, unless only that one is warmed. Like all
 * below, it returns false if memory runs out. */
bool set_put(entry_set *set, cache_entry *e);
bool set_put_all(entry_set *set, const entry_set *others);
void set_free(entry_set *set);

struct lz_bundle {
    entry_set recipes;    /* one for each kernel */
    entry_set binaries;   /* of kernels, and blobs */
    unsigned char *bytes; /* the last that lz_bundle_bytes gave */
    size_t size;
};

/* Adds a recipe, a binary and with it its recipe, or a blob. */
bool bundle_put(lz_bundle *bundle, cache_entry *e);
bool bundle_put_all(lz_bundle *bundle, const lz_bundle *other);
void bundle_clear(lz_bundle *bundle);

/* To be freed by the caller; NULL if memory runs out. */
unsigned char *bundle_encode(const lz_bundle *bundle, size_t *size);

/* Why a file of this size, which starts with these bytes, cannot be a bundle; or NULL. */
enum {
    BUNDLE_START_SIZE = 2 * NUMBER_SIZE
};
const char *bundle_start_damage(const unsigned char *start, uint64_t size);

/* Adds the entries in the bytes. On failure *damage says what is wrong with them, or is NULL if
 * memory ran out. */
bool bundle_decode(lz_bundle *bundle, const unsigned char *bytes, size_t size, const char **damage);

#endif
