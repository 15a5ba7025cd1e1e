#include "jit/plan/tape.h"

#include "jit/graph/nodes.h"
#include "jit/plan/holds.h"
#include "jit/plan/orders.h"
#include "jit/user/routine.h"

#include <string.h>

enum {
    DETAIL_WORDS = sizeof(node_detail) / sizeof(uint64_t),
    MOST_WORDS = 4 + LZ_MAX_RANK + DETAIL_WORDS
};

bool node_is_pending(const node *n)
{
    return n->kind != NODE_BUFFER && (n->kind != NODE_EMPTY || shape_size(&n->shape) > 0);
}

static uint64_t node_header(const node *n)
{
    bool pending_pin = n->pins > 0 && n->kind != NODE_BUFFER;
    bool unheld_buffer = n->handles == 0 && n->kind == NODE_BUFFER;
    return (uint64_t)n->kind | (uint64_t)n->dtype << 8 | (uint64_t)n->op << 16 |
           (uint64_t)n->axes << 24 | (uint64_t)n->component << 32 |
           (uint64_t)n->operand_count << 40 | (uint64_t)n->shape.rank << 48 |
           (uint64_t)n->in_place << 56 | (uint64_t)pending_pin << 57 |
           (uint64_t)unheld_buffer << 58;
}

static bool tape_append(tape *t, node *n)
{
    if (!list_reserve(&t->items, t->items.count + 1) ||
        !list_reserve(&t->key, t->key.count + MOST_WORDS) || t->items.count >= INT32_MAX)
        return false;
    tape_item *item = &t->items.items[t->items.count++];
    *item = (tape_item){.source = n, .fresh = n->layer == 0 && n->operand_count > 0};
    n->position = (uint32_t)t->items.count;
    uint32_t depth = 0;
    for (int i = 0; i < n->operand_count; i++) {
        item->operands[i] = n->operands[i]->position - 1;
        depth = (uint32_t)greatest(depth, least(n->operands[i]->depth + 1, MAX_WEIGHT));
    }
    t->depths_changed |= n->depth != depth;
    n->depth = depth;
    t->layered |= n->layer >= CHAIN_LAYERS;
    t->held_count += n->holds > 0 && n->operand_count > 0;

    uint64_t *word = t->key.items + t->key.count;
    *word++ = node_header(n);
    for (int i = 0; i < n->operand_count; i += 2)
        *word++ = item->operands[i] | (uint64_t)item->operands[i + 1] << 32;
    for (int axis = 0; n->kind != NODE_APPLY && axis < n->shape.rank; axis++)
        *word++ = (uint64_t)n->shape.extents[axis];
    if (n->kind == NODE_SCALAR) {
        item->value = n->as.value;
    } else if (n->kind == NODE_CONSTANT) {
        *word++ = (uint64_t)n->as.constant;
    } else if (n->kind == NODE_CHECK) {
        *word++ = (uint64_t)n->as.check.extent;
        t->check_count++;
    } else if (n->kind == NODE_CALL) {
        *word++ = (uintptr_t)n->as.function;
    } else if (node_has_detail(n)) {
        memcpy(word, n->as.detail, sizeof(node_detail));
        word += DETAIL_WORDS;
    } else if (node_needs_order(n) && t->first_order == 0) {
        t->first_order = t->items.count;
    }
    t->key.count = (size_t)(word - t->key.items);
    return true;
}

/* The outputs that are alive follow their launch, so that one run serves them all. */
__attribute__((noinline)) static bool launch_append(tape *t, user_launch *launch)
{
    if (!list_reserve(&t->key, t->key.count + launch->size / sizeof(uint64_t)))
        return false;
    memcpy(t->key.items + t->key.count, launch, launch->size);
    t->key.count += launch->size / sizeof(uint64_t);
    for (size_t i = 0; i < launch->output_count; i++)
        if (launch_nodes(launch)[i] && !tape_append(t, launch_nodes(launch)[i]))
            return false;
    return true;
}

static bool tape_place(tape *t, node *n)
{
    return n->position > 0 ||
           (tape_append(t, n) && (n->kind != NODE_LAUNCH || launch_append(t, n->as.launch)));
}

/* Taking the deepest operand first puts each side branch next to its use, so that a long chain can
 * be cut with few values crossing the cut. */
static node *operand_to_visit(const node *n)
{
    node *deepest = NULL;
    for (int i = 0; i < n->operand_count; i++) {
        node *operand = n->operands[i];
        if (operand->position == 0 && (!deepest || operand->depth > deepest->depth))
            deepest = operand;
    }
    return deepest;
}

__attribute__((flatten)) static bool tape_walk(tape *t, node *output)
{
    t->stack.count = 0;
    if (output->position == 0 && !list_push(&t->stack, output))
        return false;
    while (t->stack.count > 0) {
        node *n = list_last(&t->stack), *operand = operand_to_visit(n);
        if (!operand)
            t->stack.count--;
        bool placed = !operand                      ? tape_place(t, n)
                      : operand->operand_count == 0 ? tape_place(t, operand)
                                                    : list_push(&t->stack, operand);
        if (!placed)
            return false;
    }
    t->items.items[output->position - 1].requested = true;
    return list_push(&t->key, (uint64_t)output->position << 8 | UINT8_MAX);
}

static bool tape_fill(tape *t, size_t count, node *const *outputs)
{
    t->serial++;
    t->depths_changed = t->layered = false;
    t->items.count = t->key.count = t->check_count = t->held_count = t->first_order = 0;
    /* The planner starts from the end of the tape. The largest outputs go first, because they can
     * be stored from inside the loop of a reduction, and not the other way round. */
    int64_t largest = 0;
    for (size_t i = 0; count > 1 && i < count; i++)
        if (node_is_pending(outputs[i]) && shape_size(&outputs[i]->shape) > largest)
            largest = shape_size(&outputs[i]->shape);
    bool recorded = true;
    for (int round = count > 1 ? 0 : 1; round < 2; round++)
        for (size_t i = 0; i < count && recorded; i++)
            if (node_is_pending(outputs[i]) &&
                (shape_size(&outputs[i]->shape) == largest) == (round == 0))
                recorded = tape_walk(t, outputs[i]);
    for (size_t i = 0; i < t->items.count; i++)
        t->items.items[i].source->position = 0;
    return recorded;
}

/* Evaluating a node makes those above it shallower. The first walk corrects their depths, so that
 * the order comes from the graph as it is, and not from its past. */
bool tape_record(tape *t, size_t count, node *const *outputs)
{
    if (!tape_fill(t, count, outputs) || (t->depths_changed && !tape_fill(t, count, outputs)))
        return false;
    if ((t->held_count > 0 || t->layered) && (!list_reserve(&t->beneath, t->items.count) ||
                                              (holds_review(t) && !tape_fill(t, count, outputs))))
        return false;
    return t->first_order == 0 || orders_choose(t);
}

void tape_free(tape *t)
{
    list_free(&t->items);
    list_free(&t->key);
    list_free(&t->stack);
    list_free(&t->beneath);
}
