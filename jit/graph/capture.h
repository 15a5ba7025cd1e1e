/* The capture: the pending part of a graph as a list, operands first. It gives the key under which
 * a plan is remembered, the arguments of a run, and, if there is no such plan, the function to make
 * one from.
 *
 * Nodes are numbered by a walk from the outputs, never by the order in which they were made, which
 * differs between C compilers for one nested call. The key holds everything that a plan depends on:
 * structure, types and shapes, but no buffer and no scalar value. */
#ifndef JIT_GRAPH_CAPTURE_H
#define JIT_GRAPH_CAPTURE_H

#include "jit/base/list.h"
#include "jit/graph/node.h"

typedef struct captured {
    node *source;
    uint32_t operands[NODE_MAX_OPERANDS];
    bool requested;
    bool fresh; /* pending work that no evaluation has done yet */
    /* See orders.h, which sets these from the capture's `first_order` on. A loop's state is kept
     * too. */
    bool kept, serial, read_whole;
    uint16_t lost_references; /* from nodes that will be stored or freed; wraps to the safe side */
} captured;

/* What lies beneath an item, down to the values that are or will be stored: see holds.h. */
typedef struct beneath {
    int64_t reach;  /* the most elements in any buffer, sequence or opaque result */
    int64_t costly; /* the elements of a result that is dear to repeat and cheap to store, or 0 */
    uint8_t passes; /* the most evaluations that have computed any part and thrown it away */
    int64_t dear;   /* the most elements in any work that repeats: see invariants.h */
    bool reread;    /* new work reads it */
} beneath;

/* Zero is empty. Recording again reuses the memory. */
typedef struct capture {
    LIST(captured) items;
    LIST(ir_argument) arguments; /* for each item; its number is the `source` of its instruction */
    LIST(uint32_t) results;
    LIST(uint64_t) key;
    LIST(node *) stack;
    LIST(beneath) beneath; /* for each item, if any is held or layered */
    size_t held_count;     /* of pending nodes with a handle from lz_hold */
    size_t held_results;   /* those of them that are requested */
    size_t first_order;    /* the position of the first node that needs an order, plus one, or 0 */
    uint64_t serial;       /* counts recordings */
    bool depths_changed;
    bool layered;       /* some of its work was built up by several evaluations */
    bool repeats;       /* some is dear, and has been done before */
    bool keeps_history; /* so results will still hold their operands */
} capture;

/* Whether evaluating the node has anything to do. */
bool node_is_pending(const node *n);

/* False when memory runs out. The capture holds no references. */
bool capture_record(capture *t, size_t count, node *const *outputs);

/* The same for an evaluation, whose plan depends on whether a history is kept. */
bool call_capture(struct call *c, capture *t, size_t count, node *const *outputs);

/* The function that the capture computes, while its nodes are as they were recorded; or NULL, with
 * the reason in *failure. */
const ir_function *capture_function(const capture *t, error **failure);

/* The node of an instruction, or the one that it is a stage of. */
static inline node *capture_node(const capture *t, const ir_instruction *in)
{
    return t->items.items[in->source].source;
}

void capture_free(capture *t);

#endif
