#include "jit/base/table.h"

#include <string.h>
#include <xxhash.h>

static void order_remove(table *t, table_link *link)
{
    *(link->newer ? &link->newer->older : &t->newest) = link->older;
    *(link->older ? &link->older->newer : &t->oldest) = link->newer;
}

static void order_add(table *t, table_link *link)
{
    link->newer = NULL;
    link->older = t->newest;
    *(t->newest ? &t->newest->newer : &t->oldest) = link;
    t->newest = link;
}

static bool link_has_key(const table_link *link, const void *key, size_t key_size)
{
    return link->key_size == key_size && memcmp(link->key, key, key_size) == 0;
}

table_link *table_find(table *t, const void *key, size_t key_size)
{
    /* A hot loop asks for the same thing again, which takes no hashing. */
    if (t->newest && link_has_key(t->newest, key, key_size))
        return t->newest;
    uint64_t hash = XXH3_64bits(key, key_size);
    table_link *link = t->buckets[hash % TABLE_BUCKETS];
    while (link && (link->hash != hash || !link_has_key(link, key, key_size)))
        link = link->chain;
    if (link) {
        order_remove(t, link);
        order_add(t, link);
    }
    return link;
}

void table_add(table *t, table_link *link, const void *key, size_t key_size)
{
    *link = (table_link){.key = key, .key_size = key_size, .hash = XXH3_64bits(key, key_size)};
    link->chain = t->buckets[link->hash % TABLE_BUCKETS];
    t->buckets[link->hash % TABLE_BUCKETS] = link;
    order_add(t, link);
    t->count++;
}

void table_remove(table *t, table_link *link)
{
    table_link **place = &t->buckets[link->hash % TABLE_BUCKETS];
    while (*place != link)
        place = &(*place)->chain;
    *place = link->chain;
    order_remove(t, link);
    t->count--;
}
