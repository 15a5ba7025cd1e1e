/* Checkpoints: ends of growing chains that were stored unasked (see jit/graph/holds.h), and can go
 * back to being pending.
 *
 * A loop without scopes has a handle to the value of every round, so storing each for good would
 * take a buffer a round. A checkpoint is a NODE_BUFFER that keeps its pending form, and only the
 * latest few stay stored. Their number doubles whenever one that was revoked is needed again. */
#ifndef JIT_GRAPH_CHECKPOINTS_H
#define JIT_GRAPH_CHECKPOINTS_H

#include "jit/graph/call.h"

/* Zero is empty. */
typedef struct checkpoint_list {
    node *oldest, *newest;
    uint64_t count, bytes;
    int doublings;
} checkpoint_list;

/* A buffer has no operands, so a checkpoint uses their places. */
enum {
    CHECKPOINT_FORM,
    CHECKPOINT_OLDER,
    CHECKPOINT_NEWER
};

static inline bool node_is_checkpoint(const node *n)
{
    return n->kind == NODE_BUFFER && n->operands[CHECKPOINT_FORM];
}

/* As node_settle, for a value that nobody asked for and whose operands are intact. */
void checkpoint_settle(graph *g, node *n, buffer *memory);

/* Makes it an ordinary buffer, and returns the reference to its pending form. */
node *checkpoint_unlist(checkpoint_list *list, node *n);

/* Stores it for good. Any other node is ignored. */
void checkpoint_confirm(graph *g, node *n);

/* Revokes the oldest, after an evaluation that did or did not need a revoked one. */
void checkpoints_trim(graph *g, bool missed);

#endif
