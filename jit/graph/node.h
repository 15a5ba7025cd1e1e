/* The nodes of the graph: instructions of the IR that are alive, and that point at each other.
 *
 * A node's value never changes. Its form does: evaluation turns a pending node into a NODE_BUFFER
 * and lets go of its operands. Equal pending nodes are one node, except run-time scalars: merging
 * two that happen to be equal would change the kernel. */
#ifndef JIT_GRAPH_NODE_H
#define JIT_GRAPH_NODE_H

#include "jit/ir/function.h"

enum {
    NODE_MAX_OPERANDS = 4
};

/* A node has an ir_kind, or one of these. */
enum {
    NODE_BUFFER = IR_ARRAY,     /* it has its data, and is a parameter to whatever reads it */
    NODE_ERROR = IR_KIND_COUNT, /* a failure, held by a handle; never an operand */
    NODE_MASKED,                /* what a mask selects, not yet counted: see masked.h */
    NODE_MASK,                  /* no value: what such nodes share */
    NODE_LIST                   /* no value: further operands of the node that has it as its last */
};

_Static_assert(NODE_LIST < 64, "a set of kinds has 64 bits");

/* What does not fit in a node. */
typedef union node_detail {
    index_map map;
    union node_detail *next_free;
} node_detail;

/* Device memory, which only the runtime looks into. */
typedef struct buffer buffer;

struct call;

/* What lets a derivative tell that an evaluation may have cut its way: see history.h. */
typedef struct ancestry {
    uint64_t first_read; /* when a value was first computed from this one, or 0 */
    /* Those times of all that it was computed from lie between these. An empty range starts at 0.
     */
    uint64_t oldest, newest;
    uint32_t family; /* the same in an array and its copies in other contexts; or 0 */
} ancestry;

typedef struct node {
    uint8_t kind, dtype, operand_count, op, axes, component; /* as in an ir_instruction */
    bool in_place;
    bool shared;         /* it is in the table of equal nodes */
    bool serial;         /* an evaluation has taken its terms in turn: see jit/graph/orders.h */
    bool replayed;       /* a recording says whether it is kept or serial */
    bool stays_pending;  /* the evaluation under way delivers it elsewhere */
    uint8_t loops;       /* a bit for the depth of each loop whose body it is in */
    uint32_t references; /* from nodes, handles and calls */
    uint32_t handles;
    uint32_t pins;      /* handles made by lz_keep or lz_set */
    uint32_t holds;     /* handles made by lz_hold */
    bool promoted;      /* one of the pins is the planner's own: see jit/graph/holds.h */
    uint8_t passes;     /* evaluations that have computed it without storing it; saturates */
    uint8_t layer;      /* 0 until one has; then how many built up the work beneath it; saturates */
    bool revoked;       /* it was stored, and is pending again: see checkpoints.h */
    bool stranded;      /* a buffer without a handle */
    bool keeps_history; /* evaluations do, for as long as this lives: see history.h */
    bool is_derivative; /* so it may rightly not depend on what it was taken by */
    bool is_compacted;  /* from a masked value, whose earlier uses went round it */
    uint32_t depth;     /* the longest path to a leaf when it was made */
    uint32_t weight;    /* its pending work when it was made, counted as a tree; saturates */
    uint32_t hash;
    uint32_t position; /* in the capture being recorded, plus one; otherwise 0 */
    /* Only while profiling: where a pending node was made (see origins.h), or a serial number that
     * tells a buffer's contents from any other's. */
    uint32_t origin;
    ancestry ancestry;
    struct node *next; /* in the table of equal nodes, or in a list of free or dying ones */
    struct node *operands[NODE_MAX_OPERANDS];
    union {
        scalar value;   /* IR_SCALAR */
        int64_t number; /* of a kind that carries one */
        struct {        /* NODE_BUFFER */
            buffer *buffer;
            int64_t set_count; /* of a mask that has been counted, plus one; else 0 */
        };
        error *failure;     /* NODE_ERROR */
        struct node *final; /* IR_CARRIED, if the body reads it; not held */
        node_detail *detail;
        struct given_derivative *given;       /* IR_RESHAPE, which owns it; usually NULL */
        const struct user_function *function; /* IR_CALL: see jit/ir/routine.h */
        struct user_launch *launch;           /* IR_LAUNCH, which owns it: see launch_nodes */
        struct {
            int64_t extent; /* its number */
            error *site;    /* its message is "file:line: operation" */
        } check;            /* of a kind that checks */
        struct {
            struct node *(*gather)(struct call *c, struct node *masked);
            double work; /* that has been put under it: see jit/ops/masking.h */
        } mask;          /* NODE_MASK */
    } as;
    lz_shape shape;
} node;

/* Whether it is pending, and has one value that an evaluation could give it. */
static inline bool node_is_storable(const node *n)
{
    return n->kind != NODE_BUFFER && n->kind != NODE_LIST && n->kind != IR_LAUNCH &&
           n->kind != IR_LOOP && n->loops == 0;
}

#endif
