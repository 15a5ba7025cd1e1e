#include "cache/bundle.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define MAGIC "LZBUNDLE"

enum {
    MAGIC_SIZE = sizeof MAGIC - 1
};

/* ---- Sets ---- */

/* Where the key is, or would go. */
static uint32_t *set_slot(const entry_set *set, const cache_entry *probe)
{
    size_t mask = 2 * set->capacity - 1, at = (size_t)XXH3_64bits(probe->key, KEY_DIGITS) & mask;
    while (set->index[at] != 0 && !entries_match(set->items[set->index[at] - 1], probe))
        at = (at + 1) & mask;
    return &set->index[at];
}

cache_entry *set_find(const entry_set *set, const cache_entry *probe)
{
    uint32_t found = set->count > 0 ? *set_slot(set, probe) : 0;
    return found ? set->items[found - 1] : NULL;
}

static bool set_grow(entry_set *set)
{
    size_t capacity = set->capacity ? 2 * set->capacity : 16;
    uint32_t *index = calloc(2 * capacity, sizeof *index);
    cache_entry **items = index ? realloc(set->items, capacity * sizeof(cache_entry *)) : NULL;
    if (!items) {
        free(index);
        return false;
    }
    free(set->index);
    *set = (entry_set){items, set->count, capacity, index};
    for (uint32_t i = 0; i < set->count; i++)
        *set_slot(set, items[i]) = i + 1;
    return true;
}

bool set_put(entry_set *set, cache_entry *e)
{
    if (set->count == set->capacity && !set_grow(set))
        return false;
    uint32_t *slot = set_slot(set, e);
    if (*slot == 0) {
        set->items[set->count++] = entry_retain(e);
        *slot = (uint32_t)set->count;
        return true;
    }
    cache_entry *old = set->items[*slot - 1];
    if (e->is.binary_size > 0 && (e->is.warmed || !old->is.warmed)) {
        set->items[*slot - 1] = entry_retain(e);
        entry_release(old);
    }
    return true;
}

bool set_put_all(entry_set *set, const entry_set *others)
{
    for (size_t i = 0; i < others->count; i++)
        if (!set_put(set, others->items[i]))
            return false;
    return true;
}

void set_free(entry_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        entry_release(set->items[i]);
    free(set->items);
    free(set->index);
    *set = (entry_set){0};
}

/* ---- Bundles ---- */

bool bundle_put(lz_bundle *bundle, cache_entry *e)
{
    if (e->is.kind == ENTRY_KERNEL) {
        cache_entry *recipe = entry_recipe(e);
        bool added = recipe && set_put(&bundle->recipes, recipe);
        entry_release(recipe);
        if (!added)
            return false;
    }
    return e->is.binary_size == 0 || set_put(&bundle->binaries, e);
}

bool bundle_put_all(lz_bundle *bundle, const lz_bundle *other)
{
    return set_put_all(&bundle->recipes, &other->recipes) &&
           set_put_all(&bundle->binaries, &other->binaries);
}

void bundle_clear(lz_bundle *bundle)
{
    set_free(&bundle->recipes);
    set_free(&bundle->binaries);
    free(bundle->bytes);
    bundle->bytes = NULL;
}

static size_t set_size(const entry_set *set)
{
    size_t size = 0;
    for (size_t i = 0; i < set->count; i++)
        size += NUMBER_SIZE + set->items[i]->size;
    return size;
}

static unsigned char *set_encode(const entry_set *set, unsigned char *at)
{
    for (size_t i = 0; i < set->count; i++) {
        const cache_entry *e = set->items[i];
        at = number_put(at, e->size);
        memcpy(at, e->bytes, e->size);
        at += e->size;
    }
    return at;
}

unsigned char *bundle_encode(const lz_bundle *bundle, size_t *size)
{
    *size = BUNDLE_START_SIZE + set_size(&bundle->recipes) + set_size(&bundle->binaries) +
            CHECKSUM_SIZE;
    unsigned char *bytes = malloc(*size);
    if (!bytes)
        return NULL;
    memcpy(bytes, MAGIC, MAGIC_SIZE);
    unsigned char *at = number_put(bytes + MAGIC_SIZE, BUNDLE_FORMAT_VERSION);
    set_encode(&bundle->binaries, set_encode(&bundle->recipes, at));
    checksum_put(bytes, *size);
    return bytes;
}

const char *bundle_start_damage(const unsigned char *start, uint64_t size)
{
    if (size < MAGIC_SIZE || memcmp(start, MAGIC, MAGIC_SIZE) != 0)
        return "it is not a Lazuli bundle";
    if (size < BUNDLE_START_SIZE + CHECKSUM_SIZE)
        return "it is damaged: it is cut short";
    if (number_get(start + MAGIC_SIZE) != BUNDLE_FORMAT_VERSION)
        return "it is in a format that this version of Lazuli does not know";
    return size > BUNDLE_MAX_SIZE ? "it is larger than the limit, 4 GiB" : NULL;
}

bool bundle_decode(lz_bundle *bundle, const unsigned char *bytes, size_t size, const char **damage)
{
    *damage = bundle_start_damage(bytes, size);
    if (!*damage && !checksum_holds(bytes, size))
        *damage = "it is damaged: its checksum is wrong";
    if (*damage)
        return false;
    for (size_t at = BUNDLE_START_SIZE, end = size - CHECKSUM_SIZE; at < end;) {
        /* The checksum follows, so the number can be read even where it is not whole. */
        uint64_t length = number_get(bytes + at);
        at += NUMBER_SIZE;
        bool fits = at <= end && length <= end - at;
        cache_entry *e = fits ? entry_parse(bytes + at, (size_t)length, damage) : NULL;
        if (!fits || *damage)
            *damage = "it is damaged: an entry is malformed";
        bool added = e && bundle_put(bundle, e);
        entry_release(e);
        if (!added)
            return false;
        at += (size_t)length;
    }
    return true;
}
