/* What derivatives need to know of values that have been evaluated.
 *
 * While a *history* is kept, a node that is settled keeps a copy of its pending *form*, which holds
 * its operands. All forms go when the last keeper does.
 *
 * Otherwise only an *ancestry* remains. A clock ticks for each node that is computed, and each node
 * notes when it was first read. A buffer can have come from x only if that time of x is in the
 * buffer's range. So a derivative never takes a lost way for no way, though it may suspect one.
 * A copy in another context inherits the ancestry, and that context's clock catches up. */
#ifndef JIT_GRAPH_HISTORY_H
#define JIT_GRAPH_HISTORY_H

#include "jit/graph/call.h"
#include "jit/graph/capture.h"
#include "lazuli/gradients.h"

/* Zero is empty. */
typedef struct history_store {
    LIST(node *) owners; /* of forms; not held */
    uint32_t keepers;
    uint32_t sweeps; /* derivatives under way; a rule of the user's can begin another */
    uint64_t clock;
} history_store;

/* The place among a buffer's operands that checkpoints leave free. */
enum {
    HISTORY_FORM = 3
};

/* What a reshape stands for in derivatives, in place of its operand: a function of these inputs.
 * Without a rule, the second half of them are the slopes by the first. Without any, it is a
 * constant. */
typedef struct given_derivative {
    size_t references, count, parameter_bytes;
    lz_vjp_rule *rule;
    node **inputs; /* they follow the parameters */
    max_align_t parameters[];
} given_derivative;

/* How many of the inputs it is a function of. */
static inline size_t given_source_count(const given_derivative *given)
{
    return given->rule ? given->count : given->count / 2;
}

static inline given_derivative *node_given(const node *n)
{
    return n->kind == IR_RESHAPE ? n->as.given : NULL;
}

/* Whether a derivative can pass through it. */
static inline bool node_conducts(const node *n)
{
    return dtype_is_inexact(n->dtype) || n->kind == IR_NEXT || n->kind == IR_LOOP ||
           n->kind == IR_LAUNCH || n->kind == NODE_LIST;
}

static inline bool history_is_kept(const history_store *h)
{
    return h->keepers > 0;
}

/* How the value is made: the node itself, or a buffer's form; NULL if it has none. An evaluation
 * may change the answer. */
static inline const node *node_form(const node *n)
{
    return n->kind == NODE_BUFFER ? n->operands[HISTORY_FORM] : n;
}

/* The value of y, with a given derivative. */
node *node_with_derivative(call *c, node *y, size_t count, node *const *inputs, lz_vjp_rule *rule,
                           const void *parameters, size_t parameter_bytes);

/* Makes a pending IR_FINAL take its value from an equal one. Derivatives still go the old way. */
void final_redirect(call *c, node *final, node *equal);

/* A node without elements, for whose life the history is kept. */
node *node_history_keeper(call *c);

/* A form for a node that is about to be settled, with room to list it; or NULL. */
node *history_copy(graph *g, const node *n);
void history_list(history_store *h, node *owner, node *form);

/* Returns the reference to the form. */
node *history_unlist(history_store *h, node *owner);

/* Makes a buffer one that was computed from nothing. */
void history_erase(graph *g, node *n);

/* Drops every form, unless there are more keepers than one. */
void history_restart(graph *g);

/* Notes that an evaluation of the capture begins. False when memory runs out. */
bool ancestry_note(history_store *h, const capture *t);

/* For the two sides of a copy between contexts. The first counts as a read. */
ancestry ancestry_bequeath(history_store *h, node *source);
void ancestry_inherit(history_store *h, node *copy, ancestry inherited);

static inline bool node_may_come_from(const node *stored, const node *x)
{
    uint64_t read = x->ancestry.first_read;
    if (stored->ancestry.family != 0 && stored->ancestry.family == x->ancestry.family)
        return true;
    return stored->ancestry.oldest != 0 && stored->ancestry.oldest <= read &&
           read <= stored->ancestry.newest;
}

#endif
