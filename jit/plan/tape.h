/* The tape: the pending part of a graph as a list, operands first, and the key of its plan.
 *
 * Nodes are numbered by a walk from the outputs, never by the order in which they were made, which
 * differs between C compilers for one nested call. The key holds everything that a plan depends on:
 * structure, types and shapes, but no buffer and no scalar value. */
#ifndef JIT_PLAN_TAPE_H
#define JIT_PLAN_TAPE_H

#include "jit/base/list.h"
#include "jit/graph/node.h"

typedef struct tape_item {
    node *source;
    union {
        uint32_t operands[NODE_MAX_OPERANDS];
        scalar value; /* of a scalar, whose node may become a buffer before its last use */
    };
    bool requested;
    bool fresh; /* pending work that no evaluation has done yet */
    /* See orders.h. These are set only from the tape's `first_order` on. */
    bool kept, serial, read_whole;
    uint16_t lost_references; /* from nodes that will be stored or freed; wraps to the safe side */
} tape_item;

/* What lies beneath an item, down to the values that are or will be stored: see holds.h. */
typedef struct beneath {
    int64_t reach;  /* the most elements in any buffer, sequence or opaque result */
    int64_t costly; /* the elements of a result that is dear to repeat and cheap to store, or 0 */
    uint8_t passes; /* the most evaluations that have computed any part and thrown it away */
} beneath;

/* Zero is empty. Recording again reuses the memory. */
typedef struct tape {
    LIST(tape_item) items;
    LIST(uint64_t) key;
    LIST(node *) stack;
    LIST(beneath) beneath; /* for each item, if any is held or layered */
    size_t check_count;
    size_t held_count;  /* of pending nodes with a handle from lz_hold */
    size_t first_order; /* the position of the first node that needs an order, plus one, or 0 */
    uint64_t serial;    /* counts recordings */
    bool depths_changed;
    bool layered; /* some of its work was built up by several evaluations */
} tape;

/* Whether evaluating the node has anything to do. */
bool node_is_pending(const node *n);

/* False when memory runs out. The tape holds no references. */
bool tape_record(tape *t, size_t count, node *const *outputs);

void tape_free(tape *t);

#endif
