#include "jit/graph/masked.h"

#include "jit/graph/graph.h"

#include <string.h>

enum {
    MOST_COMPARED = 256 /* pairs of nodes, before two masks count as different */
};

static node *node_blank(call *c, unsigned kind, lz_dtype dtype)
{
    node *n = node_allocate(&c->graph->nodes);
    if (n) {
        n->kind = (uint8_t)kind;
        n->dtype = (uint8_t)dtype;
    }
    return call_hold(c, n);
}

node *node_mask(call *c, node *flags, node *(*gather)(call *c, node *masked))
{
    node *n = flags && !c->failure ? node_blank(c, NODE_MASK, LZ_BOOL) : NULL;
    if (n) {
        node_attach(n, flags);
        n->as.mask.gather = gather;
    }
    return n;
}

node *node_masked(call *c, node *values, node *mask, int axis)
{
    node *n = values && mask && !c->failure ? node_blank(c, NODE_MASKED, values->dtype) : NULL;
    if (!n)
        return NULL;
    int width = mask->operands[MASK_FLAGS]->shape.rank;
    n->shape = shape_splice(&values->shape, axis, width, &(lz_shape){1, {1}});
    n->component = (uint8_t)axis;
    n->loops = values->loops | mask->loops;
    n->operands[MASKED_VALUES] = values;
    n->operands[MASKED_MASK] = mask;
    values->references++;
    mask->references++;
    return n;
}

node *masked_mask(const node *masked)
{
    node *mask = masked->operands[MASKED_MASK];
    return mask && !mask->operands[MASK_POSITIONS] ? mask : NULL;
}

/* ---- Compaction ---- */

/* The context is unlocked meanwhile, so another thread may get there first. */
static void masked_settle(call *c, node *masked)
{
    node *values = call_share(c, masked->operands[MASKED_VALUES]);
    node *mask = call_share(c, masked->operands[MASKED_MASK]);
    if (mask && mask->loops != 0)
        call_fail(c, LZ_ERROR_FORBIDDEN,
                  "this needs the number of elements that a mask selects, which in the body of a "
                  "loop may differ from round to round; reduce them, assign them under the same "
                  "mask, or use where");
    node *own = node_masked(c, values, mask, masked_axis(masked));
    node *elements = own ? mask->as.mask.gather(c, own) : NULL;
    if (!elements || !masked->operands[MASKED_MASK])
        return;
    elements->references++;
    elements->is_compacted |= elements != values;
    masked->operands[MASKED_VALUES] = elements;
    masked->operands[MASKED_MASK] = NULL;
    node_release(c->graph, values);
    node_release(c->graph, mask);
}

node *node_compact(call *c, node *n)
{
    if (!node_is_masked(n))
        return n;
    if (n->operands[MASKED_MASK] && !c->failure) {
        call aside;
        call_begin_aside(&aside, c);
        masked_settle(&aside, n);
        call_fail_with(c, call_finish_aside(&aside));
    }
    return c->failure ? NULL : call_share(c, n->operands[MASKED_VALUES]);
}

node *handle_compact(call *c, lz_array array, node *masked)
{
    masked->references++;
    node *elements = node_compact(c, masked);
    handle_slot *slot = handle_peek(c->graph, array);
    if (elements && slot && slot->target == masked)
        handle_retarget(c->graph, slot, elements);
    node_release(c->graph, masked);
    return elements;
}

void handles_compact(const call *c)
{
    const handle_table *table = &c->graph->handles;
    for (uint32_t i = 0; i < table->slots.count; i++) {
        const handle_slot *slot = &table->slots.items[i];
        if (!node_is_masked(slot->target) || slot->target->loops != 0)
            continue;
        call aside;
        call_begin_aside(&aside, c);
        handle_compact(&aside, (lz_array){c->graph->token, i, slot->generation}, slot->target);
        error_release(call_finish_aside(&aside));
    }
}

/* ---- Equal masks ---- */

/* Whether the two would be one node if their operands were the same. */
static bool nodes_match(const node *a, const node *b)
{
    if (a->kind == IR_SCALAR && b->kind == IR_SCALAR)
        return a->dtype == b->dtype && memcmp(&a->as.value, &b->as.value, sizeof(scalar)) == 0;
    return (a->kind == IR_APPLY || (a->shared && b->shared)) && nodes_alike(a, b);
}

bool masks_match(const node *a, const node *b)
{
    const node *pairs[MOST_COMPARED][2];
    size_t count = a != b;
    pairs[0][0] = a;
    pairs[0][1] = b;
    for (size_t next = 0; next < count; next++) {
        a = pairs[next][0];
        b = pairs[next][1];
        if (!nodes_match(a, b) || a->operand_count != b->operand_count)
            return false;
        for (int i = 0; i < a->operand_count; i++) {
            if (a->operands[i] == b->operands[i])
                continue;
            if (count == MOST_COMPARED)
                return false;
            pairs[count][0] = a->operands[i];
            pairs[count++][1] = b->operands[i];
        }
    }
    return true;
}

static const node *handle_flags(const handle_slot *slot)
{
    const node *mask = slot && node_is_masked(slot->target) ? masked_mask(slot->target) : NULL;
    return mask ? mask->operands[MASK_FLAGS] : NULL;
}

bool masked_shapes_match(lz_array a, lz_array b)
{
    graph *g = graph_lock(a.context_);
    if (!g)
        return false;
    const handle_slot *first = handle_peek(g, a), *second = handle_peek(g, b);
    bool match = handle_flags(first) && handle_flags(second) &&
                 masks_match(handle_flags(first), handle_flags(second)) &&
                 masked_axis(first->target) == masked_axis(second->target) &&
                 shape_equal(&first->target->shape, &second->target->shape);
    graph_unlock(g);
    return match;
}
