#include "jit/graph/checkpoints.h"

#include "jit/graph/graph.h"

enum {
    /* None is revoked while they are this few, or have no more than this many bytes. */
    FIRST_COUNT = 4,
    SPARE_BYTES = 16 << 20,
    MOST_DOUBLINGS = 24
};

/* Whether only scopes have handles to it, so that its one pin is the planner's. */
static bool node_is_unasked(const node *n)
{
    return n->promoted && n->pins == 1 && n->holds == 0 && n->handles > 0;
}

/* Leaves a node that holds nothing, for its operands and detail now belong to another. */
static void node_empty_out(node *n)
{
    n->kind = IR_EMPTY;
    n->operand_count = 0;
}

void checkpoint_settle(graph *g, node *n, buffer *memory)
{
    /* Launches and loops know their results by their addresses, so those cannot move. */
    bool revocable = !history_is_kept(&g->nodes.history) && node_is_unasked(n) && !n->revoked &&
                     n->kind != IR_OUTPUT && n->kind != IR_FINAL;
    node *form = revocable ? node_allocate(&g->nodes) : NULL;
    if (form) {
        *form = *n;
        form->references = 1;
        form->handles = form->pins = 0;
        form->shared = form->promoted = false;
        node_empty_out(n);
    }
    node_settle(g, n, memory);
    if (!form)
        return;
    checkpoint_list *list = &g->nodes.checkpoints;
    n->operands[CHECKPOINT_FORM] = form;
    n->operands[CHECKPOINT_OLDER] = list->newest;
    *(list->newest ? &list->newest->operands[CHECKPOINT_NEWER] : &list->oldest) = n;
    list->newest = n;
    list->count++;
    list->bytes += shape_bytes(&n->shape, n->dtype);
}

__attribute__((noinline, cold)) node *checkpoint_unlist(checkpoint_list *list, node *n)
{
    node *form = n->operands[CHECKPOINT_FORM];
    node *older = n->operands[CHECKPOINT_OLDER], *newer = n->operands[CHECKPOINT_NEWER];
    *(older ? &older->operands[CHECKPOINT_NEWER] : &list->oldest) = newer;
    *(newer ? &newer->operands[CHECKPOINT_OLDER] : &list->newest) = older;
    n->operands[CHECKPOINT_FORM] = NULL;
    list->bytes -= shape_bytes(&n->shape, n->dtype);
    if (--list->count == 0)
        list->doublings = 0;
    return form;
}

__attribute__((noinline)) void checkpoint_confirm(graph *g, node *n)
{
    if (node_is_checkpoint(n))
        node_release(g, checkpoint_unlist(&g->nodes.checkpoints, n));
}

static void checkpoint_revoke(graph *g, node *n)
{
    node *form = checkpoint_unlist(&g->nodes.checkpoints, n);
    uint32_t references = n->references, handles = n->handles;
    g->backend.release(g, n->as.buffer);
    form->ancestry = n->ancestry;
    *n = *form;
    n->references = references;
    n->handles = handles;
    n->revoked = true;
    node_empty_out(form);
    node_release(g, form);
}

void checkpoints_trim(graph *g, bool missed)
{
    checkpoint_list *list = &g->nodes.checkpoints;
    if (missed && list->count > 0 && list->doublings < MOST_DOUBLINGS)
        list->doublings++;
    while (list->count > (uint64_t)FIRST_COUNT << list->doublings &&
           list->bytes > (uint64_t)SPARE_BYTES << list->doublings) {
        if (node_is_unasked(list->oldest))
            checkpoint_revoke(g, list->oldest);
        else
            checkpoint_confirm(g, list->oldest);
    }
}
