/* The life of nodes: allocation, sharing of equal ones, and release. */
#ifndef JIT_GRAPH_NODES_H
#define JIT_GRAPH_NODES_H

#include "jit/base/list.h"
#include "jit/base/numbers.h"
#include "jit/graph/checkpoints.h"
#include "jit/graph/history.h"

/* A pending graph keeps its buffers alive, so each counts for more than an operation. An upload
 * also counts by its size, since a loop may bring a new one every round. */
enum {
    BUFFER_WEIGHT = 4,
    UPLOAD_BYTES_PER_WEIGHT = 8 << 20
};

enum {
    MAX_WEIGHT = 1 << 24
};

/* The buffers that only pending values keep alive: see jit/graph/sweep.h. */
typedef struct stranded_tally {
    int64_t buffers, bytes;
    int64_t swept_buffers, swept_bytes; /* the least that those have been since the last sweep */
    int64_t swept_nodes;                /* that it visited */
} stranded_tally;

typedef struct node_store {
    stranded_tally stranded;
    checkpoint_list checkpoints;
    history_store history;
    LIST(void *) slabs;
    node *free_nodes;
    node_detail *free_details;
    node **buckets; /* of equal pending nodes; a power of two of them */
    size_t bucket_count, shared_count;
    /* A sum over the kinds of all nodes so far. It grows alike in rounds that do the same. */
    uint64_t odometer;
    uint64_t made; /* their number */
    /* Views of different eras are never merged. Two loops that shared theirs could not be rolled.
     */
    uint32_t era;
} node_store;

/* A node with one reference, no axes and everything else zero, or NULL. The first must be given a
 * kind before it is released. The second carries a reference to the failure. */
node *node_allocate(node_store *store);
node *node_error(node_store *store, error *failure);
node_detail *node_detail_allocate(node_store *store);

static inline bool node_has_detail(const node *n)
{
    return ir_kind_carries(n->kind, PAYLOAD_MAP);
}

/* Its number, or the address of its function; 0 if it carries neither. */
static inline uint64_t node_word(const node *n)
{
    if (ir_kind_carries(n->kind, PAYLOAD_FUNCTION))
        return (uintptr_t)n->as.function;
    return ir_kind_carries(n->kind, PAYLOAD_NUMBER) ? (uint64_t)n->as.number : 0;
}

/* Adds an operand to a node that is being made. */
static inline void node_attach(node *n, node *operand)
{
    n->operands[n->operand_count++] = operand;
    operand->references++;
    n->loops |= operand->loops;
    n->weight = (uint32_t)least(n->weight + operand->weight, MAX_WEIGHT);
    n->depth = (uint32_t)greatest(n->depth, least(operand->depth + 1, MAX_WEIGHT));
}

/* Whether the two do the same, whatever they do it to. */
bool nodes_alike(const node *a, const node *b);

/* Takes a finished node and returns a reference to it, or to an equal one in its place. */
node *node_share(graph *g, node *fresh);

void node_release(graph *g, node *n);

/* Turns a pending node into a NODE_BUFFER, which takes over the reference to the memory. */
void node_settle(graph *g, node *n, buffer *memory);

/* Makes a pending node one that no other can be merged with, as before a change to its form. */
void node_unshare(node_store *store, node *n);

/* Enters a buffer in the tally, or takes it out. */
void node_strand(node_store *store, node *n, bool stranded);

void nodes_free(node_store *store);

#endif
