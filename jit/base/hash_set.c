#include "jit/base/hash_set.h"

#include "jit/base/numbers.h"

#include <stdlib.h>

/* Zero marks an empty cell, so that hash counts as 1. */
static uint64_t hash_stored(uint64_t hash)
{
    return hash + (hash == 0);
}

/* The cell that has the hash, or the empty one where it belongs. */
static uint64_t *cell_find(const hash_set *set, uint64_t hash)
{
    for (size_t at = (size_t)hash_step(0, hash);; at++) {
        uint64_t *cell = &set->cells[at & (set->capacity - 1)];
        if (*cell == 0 || *cell == hash)
            return cell;
    }
}

bool hash_set_has(const hash_set *set, uint64_t hash)
{
    return set->cells && *cell_find(set, hash_stored(hash)) != 0;
}

static bool hash_set_grow(hash_set *set)
{
    hash_set larger = {.count = set->count, .capacity = set->cells ? 2 * set->capacity : 64};
    larger.cells = calloc(larger.capacity, sizeof *larger.cells);
    if (!larger.cells)
        return false;
    for (size_t i = 0; set->cells && i < set->capacity; i++)
        if (set->cells[i] != 0)
            *cell_find(&larger, set->cells[i]) = set->cells[i];
    free(set->cells);
    *set = larger;
    return true;
}

bool hash_set_add(hash_set *set, uint64_t hash)
{
    if (2 * set->count >= set->capacity && !hash_set_grow(set))
        return false;
    uint64_t *cell = cell_find(set, hash_stored(hash));
    set->count += *cell == 0;
    *cell = hash_stored(hash);
    return true;
}

void hash_set_free(hash_set *set)
{
    free(set->cells);
    *set = (hash_set){0};
}
