#include "jit/graph/capture.h"

#include "jit/graph/graph.h"
#include "jit/graph/holds.h"
#include "jit/graph/invariants.h"
#include "jit/graph/orders.h"
#include "jit/graph/outputs.h"
#include "jit/ir/builder.h"

#include <string.h>

enum {
    DETAIL_WORDS = sizeof(node_detail) / sizeof(uint64_t),
    MOST_WORDS = 4 + LZ_MAX_RANK + DETAIL_WORDS
};

bool node_is_pending(const node *n)
{
    return n->kind != NODE_BUFFER && (n->kind != IR_EMPTY || shape_size(&n->shape) > 0);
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

static bool capture_append(capture *t, node *n)
{
    if (!list_reserve(&t->items, t->items.count + 1) ||
        !list_reserve(&t->arguments, t->items.count + 1) ||
        !list_reserve(&t->key, t->key.count + MOST_WORDS) || t->items.count >= INT32_MAX)
        return false;
    captured *item = &t->items.items[t->items.count++];
    *item = (captured){.source = n, .fresh = n->layer == 0 && n->operand_count > 0};
    n->position = (uint32_t)t->items.count;
    uint32_t depth = 0;
    for (int i = 0; i < n->operand_count; i++) {
        item->operands[i] = n->operands[i]->position - 1;
        depth = (uint32_t)greatest(depth, least(n->operands[i]->depth + 1, MAX_WEIGHT));
    }
    t->depths_changed |= n->depth != depth;
    n->depth = depth;
    t->layered |= n->layer >= CHAIN_LAYERS;
    t->repeats |= n->layer > 0 && node_repeats_dearly(n);
    t->held_count += n->holds > 0 && n->operand_count > 0;

    uint64_t *word = t->key.items + t->key.count;
    *word++ = node_header(n);
    for (int i = 0; i < n->operand_count; i += 2)
        *word++ = item->operands[i] | (uint64_t)item->operands[i + 1] << 32;
    for (int axis = 0; n->kind != IR_APPLY && axis < n->shape.rank; axis++)
        *word++ = (uint64_t)n->shape.extents[axis];
    ir_argument *argument = &t->arguments.items[t->items.count - 1];
    if (n->kind == NODE_BUFFER) {
        argument->array = n->as.buffer;
    } else if (n->kind == IR_SCALAR) {
        argument->value = n->as.value;
    } else if (node_has_detail(n)) {
        memcpy(word, n->as.detail, sizeof(node_detail));
        word += DETAIL_WORDS;
    } else if (n->kind != IR_APPLY) {
        *word++ = node_word(n);
        argument->site = ir_kind_checks(n->kind) ? n->as.check.site : NULL;
        if (t->first_order == 0 && node_needs_order(n))
            t->first_order = t->items.count;
    }
    t->key.count = (size_t)(word - t->key.items);
    return true;
}

/* The outputs that are alive follow their launch, so that one run serves them all. */
__attribute__((noinline)) static bool launch_append(capture *t, user_launch *launch)
{
    if (!list_reserve(&t->key, t->key.count + launch->size / sizeof(uint64_t)))
        return false;
    memcpy(t->key.items + t->key.count, launch, launch->size);
    t->key.count += launch->size / sizeof(uint64_t);
    for (size_t i = 0; i < launch->output_count; i++)
        if (launch_nodes(launch)[i] && !capture_append(t, launch_nodes(launch)[i]))
            return false;
    return true;
}

/* So does the state that a handle reaches. What merely passes out waits until it is asked for. */
__attribute__((noinline)) static bool finals_append(capture *t, const node *loop)
{
    for (const node *next = loop->operands[1]; next && next->kind == IR_NEXT;
         next = next->operands[2]) {
        node *final = next->operands[0]->kind == IR_CARRIED ? next->operands[0]->as.final : NULL;
        if (!final || final->handles == 0 || final->loops != 0 || final->operands[0] != loop)
            continue;
        if (!capture_append(t, final) || !list_push(&t->key, IR_FINAL))
            return false;
        list_last(&t->items).kept = true;
    }
    return true;
}

static bool capture_place(capture *t, node *n)
{
    return n->position > 0 ||
           (capture_append(t, n) && (n->kind != IR_LAUNCH || launch_append(t, n->as.launch)) &&
            (n->kind != IR_LOOP || finals_append(t, n)));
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

__attribute__((flatten)) static bool capture_walk(capture *t, node *output)
{
    t->stack.count = 0;
    if (output->position == 0 && !list_push(&t->stack, output))
        return false;
    while (t->stack.count > 0) {
        node *n = list_last(&t->stack), *operand = operand_to_visit(n);
        if (!operand)
            t->stack.count--;
        bool placed = !operand                      ? capture_place(t, n)
                      : operand->operand_count == 0 ? capture_place(t, operand)
                                                    : list_push(&t->stack, operand);
        if (!placed)
            return false;
    }
    captured *item = &t->items.items[output->position - 1];
    t->held_results += !item->requested && output->holds > 0 && output->operand_count > 0;
    item->requested = true;
    return list_push(&t->results, output->position - 1) &&
           list_push(&t->key, (uint64_t)output->position << 8 | UINT8_MAX);
}

static bool capture_fill(capture *t, size_t count, node *const *outputs)
{
    t->serial++;
    t->depths_changed = t->layered = t->repeats = false;
    t->items.count = t->key.count = t->results.count = t->held_count = t->held_results =
        t->first_order = 0;
    /* The planner starts from the end of the capture. The largest outputs go first, because they
     * can be stored from inside the loop of a reduction, and not the other way round. */
    int64_t largest = 0;
    for (size_t i = 0; count > 1 && i < count; i++)
        if (node_is_pending(outputs[i]) && shape_size(&outputs[i]->shape) > largest)
            largest = shape_size(&outputs[i]->shape);
    bool recorded = true;
    for (int round = count > 1 ? 0 : 1; round < 2; round++)
        for (size_t i = 0; i < count && recorded; i++)
            if (node_is_pending(outputs[i]) &&
                (shape_size(&outputs[i]->shape) == largest) == (round == 0))
                recorded = capture_walk(t, outputs[i]);
    for (size_t i = 0; i < t->items.count; i++)
        t->items.items[i].source->position = 0;
    return recorded;
}

/* Evaluating a node makes those above it shallower. The first walk corrects their depths, so that
 * the order comes from the graph as it is, and not from its past. */
bool capture_record(capture *t, size_t count, node *const *outputs)
{
    if (!capture_fill(t, count, outputs) || (t->depths_changed && !capture_fill(t, count, outputs)))
        return false;
    if ((t->held_count > t->held_results || t->layered || t->repeats) &&
        (!list_reserve(&t->beneath, t->items.count) ||
         (holds_review(t) && !capture_fill(t, count, outputs))))
        return false;
    return t->first_order == 0 || orders_choose(t);
}

bool call_capture(call *c, capture *t, size_t count, node *const *outputs)
{
    t->keeps_history = history_is_kept(&c->graph->nodes.history);
    return capture_record(t, count, outputs) || call_fail_with(c, error_out_of_memory());
}

/* ---- As a function ---- */

/* `made` has the instruction of each earlier item. */
static uint8_t operands_list(const capture *t, const captured *item,
                             const ir_instruction *const *made, const ir_instruction **operands)
{
    uint8_t count = 0;
    while (item) {
        const captured *rest = NULL;
        for (int i = 0; i < item->source->operand_count; i++) {
            if (item->source->operands[i]->kind == NODE_LIST)
                rest = &t->items.items[item->operands[i]];
            else
                operands[count++] = made[item->operands[i]];
        }
        item = rest;
    }
    return count;
}

static ir_instruction instruction_of(const captured *item)
{
    const node *n = item->source;
    ir_instruction in = {n->kind,
                         n->dtype,
                         n->op,
                         n->axes,
                         n->component,
                         .in_place = n->in_place,
                         .serial = item->serial,
                         .is_kept = (n->pins > 0 && node_is_storable(n)) || item->kept,
                         .is_donated = n->handles == 0 && n->kind == NODE_BUFFER,
                         .shape = n->shape};
    if (node_has_detail(n))
        in.as.map = &n->as.detail->map;
    else if (ir_kind_carries(n->kind, PAYLOAD_LAUNCH))
        in.as.launch = n->as.launch;
    else if (ir_kind_carries(n->kind, PAYLOAD_FUNCTION))
        in.as.function = n->as.function;
    else
        in.as.number = (int64_t)node_word(n);
    return in;
}

const ir_function *capture_function(const capture *t, error **failure)
{
    const ir_instruction **made = calloc(t->items.count, sizeof(void *)),
                         *operands[MAX_LISTED_OPERANDS];
    if (!made) {
        *failure = error_out_of_memory();
        return NULL;
    }
    ir_builder b = ir_begin(t->items.count);
    for (uint32_t i = 0; i < t->items.count && !b.failure; i++) {
        const captured *item = &t->items.items[i];
        if (item->source->kind == NODE_LIST)
            continue;
        ir_instruction in = instruction_of(item);
        in.source = i;
        in.operand_count = operands_list(t, item, made, operands);
        in.operands = operands;
        made[i] = ir_append(&b, &in);
    }
    for (size_t i = 0; i < t->results.count; i++)
        ir_return(&b, made[t->results.items[i]]);
    free(made);
    return ir_finish(&b, failure);
}

void capture_free(capture *t)
{
    list_free(&t->arguments);
    list_free(&t->results);
    list_free(&t->items);
    list_free(&t->key);
    list_free(&t->stack);
    list_free(&t->beneath);
}
