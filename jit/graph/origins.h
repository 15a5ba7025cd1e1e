/* Where nodes were made. While a context profiles, each node has the number of its call's site and
 * operation, whose text is copied here, since the caller may be unloaded. */
#ifndef JIT_GRAPH_ORIGINS_H
#define JIT_GRAPH_ORIGINS_H

#include "jit/base/list.h"
#include "jit/base/table.h"
#include "jit/base/text.h"
#include "lazuli/types.h"

typedef struct origin {
    table_link link;       /* its key is the two strings, which follow it */
    const char *site;      /* "" if the call gave none */
    const char *operation; /* such as "add" */
    uint32_t number;
} origin;

/* Zero is empty. */
typedef struct origin_table {
    table known;
    LIST(origin *) numbered; /* from number 1 */
    size_t bytes;
    text key;
} origin_table;

/* 0, for an unknown origin, if memory runs out or the table has reached its limit. */
uint32_t origin_number(origin_table *origins, lz_site site, const char *operation);

/* Both strings of origin 0 are empty. They last as long as the table. */
const origin *origin_at(const origin_table *origins, uint32_t number);

void origins_free(origin_table *origins);

#endif
