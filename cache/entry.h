/* The bytes of one cache entry, as docs/cache.md lays them out: a head that spells out the key,
 * the binary's length, the binary, and a checksum of all that. */
#ifndef CACHE_ENTRY_H
#define CACHE_ENTRY_H

#include "cache/store.h"

#define ENTRY_FORMAT_VERSION 1
#define ENTRY_MAX_SIZE ((size_t)1 << 28)
#define ENTRY_NAME_SIZE sizeof "0123456789abcdef0123456789abcdef.lzk"

typedef struct entry_head {
    unsigned char *bytes; /* to be freed by the caller */
    size_t size;
    char file_name[ENTRY_NAME_SIZE]; /* the hash of the bytes */
} entry_head;

/* Fails if memory runs out, or if no entry could hold so large a key. */
bool entry_make_head(const store_key *key, entry_head *head);

/* A whole entry, to be freed by the caller. NULL for an empty or oversized binary. */
unsigned char *entry_encode(const entry_head *head, const unsigned char *binary, size_t binary_size,
                            size_t *size);

/* Where the binary lies in `bytes`; NULL unless they are an intact entry with this head. */
const unsigned char *entry_find_binary(const entry_head *head, const unsigned char *bytes,
                                       size_t size, size_t *binary_size);

#endif
