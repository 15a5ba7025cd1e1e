/* A hash table from bytes to things, which also knows the one used longest ago. That of hsearch
 * takes only strings as keys, and cannot remove one. */
#ifndef JIT_BASE_TABLE_H
#define JIT_BASE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first member of whatever a table holds. The key belongs to the thing. */
typedef struct table_link {
    const void *key;
    size_t key_size;
    uint64_t hash;
    struct table_link *chain, *newer, *older;
} table_link;

enum {
    TABLE_BUCKETS = 1024
};

/* Zero is the empty table. It never allocates: its users bound how much they keep. */
typedef struct table {
    table_link *buckets[TABLE_BUCKETS];
    table_link *newest, *oldest;
    size_t count;
} table;

/* Finding a thing makes it the newest. */
table_link *table_find(table *t, const void *key, size_t key_size);
void table_add(table *t, table_link *link, const void *key, size_t key_size);
void table_remove(table *t, table_link *link);

#endif
