/* Showing the entries of the cache or of a bundle. Each function is a visitor, or ends a visit. */
#ifndef CLI_CACHE_ENTRIES_H
#define CLI_CACHE_ENTRIES_H

#include <lazuli.h>

/* What the visitors below count, given one that starts as zeros but for `json`. */
typedef struct tally {
    bool json;
    size_t entries, kernels, warmed, sources, blobs, damaged;
    uint64_t bytes;
} tally;

bool entry_count(const lz_cache_entry *entry, void *counts);

/* A line of a table, or an object of a JSON list. */
bool entry_list(const lz_cache_entry *entry, void *counts);
void list_finish(const tally *counts);

/* A line for a damaged entry. */
bool entry_verify(const lz_cache_entry *entry, void *counts);

/* All that is known of it, with its source. */
void entry_print(const lz_cache_entry *entry, bool json);

/* `limit` is 0 for a bundle. */
void tally_print(const tally *counts, const char *path, uint64_t limit);

#endif
