/* One entry of the cache or of a bundle, as docs/cache.md lays it out: a head that spells out the
 * key, what else is known of it, its binary, and a checksum of all that. */
#ifndef CACHE_ENTRY_H
#define CACHE_ENTRY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ENTRY_FORMAT_VERSION 1
#define ENTRY_MAX_SIZE ((size_t)1 << 28)

enum {
    KEY_DIGITS = 32,
    NUMBER_SIZE = 8,
    CHECKSUM_SIZE = 16
};

typedef enum entry_kind {
    ENTRY_KERNEL = 0,
    ENTRY_BLOB = 1
} entry_kind;

/* Given to entry_create, a text may be NULL for an empty one. */
typedef struct entry_fields {
    /* The key. A recipe, which is a kernel for no device yet, has no platform, device, driver or
     * options. The source of a blob is its key, and may hold any bytes. */
    uint64_t kind, math;
    const char *platform, *device, *driver, *options, *name, *launch, *source;
    size_t source_size;

    uint64_t warmed;
    const char *target;  /* the kind of device that the source was generated for */
    const char *version; /* Lazuli's */
    const void *binary;
    size_t binary_size;
} entry_fields;

/* Immutable, and shared by any threads. One without a binary serves to look for one with. */
typedef struct cache_entry {
    atomic_uint references;
    entry_fields is; /* these point into `bytes` */
    char key[KEY_DIGITS + 1];
    size_t head_size, size;
    unsigned char bytes[];
} cache_entry;

/* NULL if memory runs out, or it would pass ENTRY_MAX_SIZE. */
cache_entry *entry_create(const entry_fields *fields);

/* A copy of the bytes if they are an intact entry. Otherwise NULL, and *damage says what is wrong
 * with them, or is NULL if memory ran out. */
cache_entry *entry_parse(const unsigned char *bytes, size_t size, const char **damage);

/* The same kernel for no device. NULL if memory runs out. */
cache_entry *entry_recipe(const cache_entry *kernel);

cache_entry *entry_retain(cache_entry *e);
void entry_release(cache_entry *e); /* accepts NULL */

/* Compares whole keys, so that neither a renamed file nor a hash collision can mislead. */
bool entries_match(const cache_entry *a, const cache_entry *b);

/* ---- What bundles write the same way ---- */

unsigned char *number_put(unsigned char *at, uint64_t number);
uint64_t number_get(const unsigned char *at);

/* The last CHECKSUM_SIZE of the bytes are the checksum of the rest. */
void checksum_put(unsigned char *bytes, size_t size);
bool checksum_holds(const unsigned char *bytes, size_t size);

#endif
