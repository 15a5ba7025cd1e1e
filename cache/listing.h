/* The cache's own files in its folder, by their last use, and the eviction of the oldest. Anything
 * else there is not listed, and so is never deleted. */
#ifndef CACHE_LISTING_H
#define CACHE_LISTING_H

#include "cache/entry.h"

#include <time.h>

#define ENTRY_SUFFIX ".lzk"
#define KEY_ALPHABET "0123456789abcdef"

typedef struct listed_file {
    char name[80];
    uint64_t bytes;
    struct timespec used;
    bool unfinished; /* its writer is still at work, or died */
} listed_file;

typedef struct listing {
    listed_file *items; /* the newest first; to be freed by the caller, even after a failure */
    size_t count;
    uint64_t bytes; /* of the finished ones */
} listing;

bool listing_make(int folder, listing *files);

/* As lz_cache_prune; `files->bytes` is what remains. False if something could not be deleted. */
bool listing_prune(int folder, listing *files, uint64_t bytes);

#endif
