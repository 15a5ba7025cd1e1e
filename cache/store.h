/* The disk cache of built programs: bytes in, bytes out.
 *
 * Nothing here is an error to the caller. An entry that is missing, damaged or foreign is a miss,
 * and one that cannot be written is dropped. Any thread may use a store. */
#ifndef CACHE_STORE_H
#define CACHE_STORE_H

#include <stdbool.h>
#include <stddef.h>

/* Everything that a program's binary depends on, besides the format version. */
typedef struct store_key {
    const char *source;
    const char *options;
    const char *platform;
    const char *device;
    const char *driver;
} store_key;

typedef struct store store;

/* `folder` may be NULL for LAZULI_CACHE_DIR, then the default. Returns NULL if there is nowhere to
 * keep a cache; the other functions accept that. */
store *store_open(const char *folder);
void store_close(store *cache);

/* The verified binary for the key, to be freed by the caller, or NULL. */
unsigned char *store_load(const store *cache, const store_key *key, size_t *size);

/* Adds or replaces an entry, atomically. */
bool store_save(const store *cache, const store_key *key, const unsigned char *binary, size_t size);

#endif
