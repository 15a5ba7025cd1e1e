/* Where nodes were made. While a context profiles, each node has the number of its call's site and
 * operation, whose text is copied here, since the caller may be unloaded. */
#ifndef JIT_GRAPH_ORIGINS_H
#define JIT_GRAPH_ORIGINS_H

#include "jit/base/list.h"
#include "jit/base/table.h"
#include "jit/base/text.h"
#include "jit/graph/node.h"

typedef struct origin {
    table_link link;       /* its key is the two strings, which follow it */
    const char *site;      /* "" if the call gave none */
    const char *operation; /* such as "add" */
    char *excerpt;         /* the line of the latest text that had this site, or NULL */
    uint32_t number;
} origin;

enum {
    NAMED_BUFFERS = 256
};

/* Zero is empty. */
typedef struct origin_table {
    table known;
    LIST(origin *) numbered; /* from number 1 */
    size_t bytes;
    text key;
    uint32_t serials;    /* given to buffers so far */
    uint64_t first_made; /* on the monotonic clock: of the nodes since this was last set to 0 */
    struct {
        uint32_t serial, origin;
    } names[NAMED_BUFFERS];
} origin_table;

/* 0, for an unknown origin, if memory runs out or the table has reached its limit. */
uint32_t origin_number(origin_table *origins, lz_site site, const char *operation);

/* The same for a node that is being made. */
uint32_t origin_of_new_node(origin_table *origins, lz_site site, const char *operation);

/* Until the next such call on this thread, that very pointer stands for a place in a text, whose
 * line its origins then quote. The text may be NULL. */
void origin_point_into(lz_site site, const char *program, size_t offset);

/* Both strings of origin 0 are empty. They last as long as the table. */
const origin *origin_at(const origin_table *origins, uint32_t number);

/* A NODE_BUFFER has no origin, but a number that tells it from all others, given on first use. */
uint32_t origin_serial(origin_table *origins, node *n);

/* The names that texts have lately had for buffers. The first ignores any other node, and the
 * second gives NULL for one without a name. */
void origin_name_buffer(origin_table *origins, node *n, const char *name);
const char *origin_buffer_name(const origin_table *origins, const node *n);

void origins_free(origin_table *origins);

#endif
