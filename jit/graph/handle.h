/* Handles: checked references to nodes, each with an owner that releases it. */
#ifndef JIT_GRAPH_HANDLE_H
#define JIT_GRAPH_HANDLE_H

#include "jit/base/list.h"
#include "jit/graph/periods.h"
#include "jit/graph/variables.h"

/* The handles of one owner form a ring through a slot without a node, whose index names the owner.
 * Slot 0 owns the kept handles. */
enum {
    OWNER_KEPT = 0
};

typedef struct handle_slot {
    node *target;
    variable_state *variable; /* the one that lz_set made it for, which it owns; or NULL */
    buffer *leased; /* held: the caller's memory, which is theirs again when this handle goes */
    uint32_t generation;
    uint32_t owner, previous, next;
    uint32_t serial;     /* counts handles, and wraps */
    bool began_variable; /* lz_set has found it in a variable that it was not made for */
    bool follows;        /* it is dropped with the one before it in the ring */
} handle_slot;

enum {
    RECENT_HOLDS = 32
};

/* What lz_hold remembers between calls. */
typedef struct hold_state {
    uint32_t owner;       /* of the held handles; OWNER_KEPT before the first */
    uint32_t count;       /* of pending values held since the last cut */
    uint32_t heavy_depth; /* of a value that was found heavy, or 0 */
    uint64_t likeness;    /* of the value at the last cut */
    uint64_t first_node;  /* in a steady loop: no more nodes are pending than were made since */
    uint32_t grace;       /* values that a finished loop still waits for another to follow */
    bool has_joined;      /* the latest loop did, and shares its batch */
    uint32_t unmeasured;  /* values to go before the next measurement, until the first cut */
    bool has_cut;         /* since the user last asked for an evaluation */
    bool was_asked;       /* for an evaluation, since the latest value */
    value_history history;
    size_t due_count;
    node *due[RECENT_HOLDS]; /* held: the values of a cut that has yet to be started */
} hold_state;

typedef struct handle_table {
    hold_state holds;
    variable_table variables;
    LIST(handle_slot) slots;
    uint32_t serials;
    uint32_t taken;      /* slots in use */
    uint32_t first_free; /* 0 if there is none */
} handle_table;

/* These return false when memory runs out. */
bool owner_create(graph *g, uint32_t *owner);
bool handle_create(graph *g, uint32_t owner, node *target, lz_array *handle);

/* A handle with the given owner to the node, or else to the call's failure. */
lz_array call_handle_for(call *c, uint32_t owner, node *target);

/* NULL if the handle is stale. Valid until the next handle or owner is made. Only the first counts
 * as a use of a variable. */
handle_slot *handle_find(graph *g, lz_array handle);
handle_slot *handle_peek(graph *g, lz_array handle);

/* Gives the handle to a variable, or for NULL takes it from one, which is not freed. */
void handle_set_variable(graph *g, uint32_t slot, variable_state *v);

/* Makes a handle last as long as another. False unless that is a scope's, and has no follower. */
bool handle_follow(graph *g, uint32_t slot, uint32_t leader);

/* Makes a handle a held one. False unless it is a scope's, and is tied to no other. */
bool handle_adopt(graph *g, uint32_t slot);

/* Makes the handle stand for another node. */
void handle_retarget(graph *g, handle_slot *slot, node *target);

/* The second also releases its follower. */
void handle_release(graph *g, uint32_t slot);
void handle_drop(graph *g, uint32_t slot);

/* Comes before each evaluation, and may do it, together with held values that share its work. */
void holds_note_request(call *c, size_t count, node *const *nodes);

/* Lets go of the values that were due, and leaves them pending. */
void holds_forget_cut(graph *g);

void owner_release(graph *g, uint32_t owner);
void handles_free(graph *g);

#endif
