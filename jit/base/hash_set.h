/* A set of 64-bit hashes. Zero is the empty set. */
#ifndef JIT_BASE_HASH_SET_H
#define JIT_BASE_HASH_SET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct hash_set {
    uint64_t *cells;
    size_t count, capacity;
} hash_set;

bool hash_set_has(const hash_set *set, uint64_t hash);

/* False when memory runs out. */
bool hash_set_add(hash_set *set, uint64_t hash);

/* Leaves the empty set. */
void hash_set_free(hash_set *set);

#endif
