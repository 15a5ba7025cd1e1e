/* Handles: checked references to nodes, each with an owner that releases it. */
#ifndef JIT_GRAPH_HANDLE_H
#define JIT_GRAPH_HANDLE_H

#include "jit/base/list.h"
#include "jit/graph/call.h"

/* The handles of one owner form a ring through a slot without a node, whose index names the owner.
 * Slot 0 owns the kept handles. */
enum {
    OWNER_KEPT = 0
};

typedef struct handle_slot {
    node *target;
    const lz_array *variable; /* the one that lz_set made it for; never followed */
    uint32_t generation;
    uint32_t owner, previous, next;
} handle_slot;

/* What lz_hold remembers between calls. */
typedef struct hold_state {
    uint32_t owner;                         /* of the held handles; OWNER_KEPT before the first */
    uint32_t count;                         /* of pending values held since the last cut */
    uint32_t heavy_depth;                   /* of a value that was found heavy, or 0 */
    uint64_t likeness;                      /* of the value at the last cut */
    int64_t dropped_bytes;                  /* of buffers lately left to pending values alone */
    int64_t unswept_bytes, unswept_buffers; /* the same, since all held values were looked over */
} hold_state;

typedef struct handle_table {
    hold_state holds;
    LIST(handle_slot) slots;
    uint32_t first_free; /* 0 if there is none */
} handle_table;

/* These return false when memory runs out. */
bool owner_create(graph *g, uint32_t *owner);
bool handle_create(graph *g, uint32_t owner, node *target, const lz_array *variable,
                   lz_array *handle);

/* A handle with the given owner to the node, or else to the call's failure. */
lz_array call_handle_for(call *c, uint32_t owner, node *target, const lz_array *variable);

/* NULL if the handle is stale. Valid until the next handle or owner is made. */
handle_slot *handle_find(graph *g, lz_array handle);

/* Makes the handle stand for another node. */
void handle_retarget(graph *g, handle_slot *slot, node *target);

void handle_release(graph *g, uint32_t slot);
void owner_release(graph *g, uint32_t owner);
void handles_free(graph *g);

#endif
