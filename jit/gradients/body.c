#include "jit/gradients/body.h"

#include "jit/graph/build.h"
#include "jit/graph/nodes.h"
#include "jit/graph/outputs.h"
#include "jit/ir/loops.h"

#include <string.h>

/* In `places`, where the counter is 0, the state follows it, and then come the inner values. */
#define OUTSIDE (NODE_MAP_NONE - 1)

/* The operands, and then the inputs of a given derivative. */
static void needs_list(call *c, node_list *list, const node *n)
{
    list->count = 0;
    node_list_add_operands(c, list, n);
    for (size_t i = 0; node_given(n) && i < n->as.given->count; i++)
        node_list_add(c, list, n->as.given->inputs[i]);
}

static void inner_list(call *c, loop_body *body)
{
    node_list stack = {0}, needs = {0};
    for (size_t i = 0; i < body->nexts.count; i++)
        node_list_add(c, &stack, body->nexts.items[i]->operands[1]);
    while (stack.count > 0 && !c->failure) {
        size_t height = stack.count;
        node *n = list_last(&stack);
        if (node_map_find(&body->places, n) != NODE_MAP_NONE) {
            stack.count--;
        } else if (n->loops >> body->counter->op == 0) {
            node_map_add(c, &body->places, n, OUTSIDE);
            node_list_add(c, &body->sources, n);
        } else {
            needs_list(c, &needs, n);
            for (size_t i = 0; i < needs.count; i++)
                if (node_map_find(&body->places, needs.items[i]) == NODE_MAP_NONE)
                    node_list_add(c, &stack, needs.items[i]);
            if (stack.count == height && node_list_add(c, &body->inner, n))
                node_map_add(c, &body->places, n, body->nexts.count + body->inner.count);
        }
    }
    list_free(&stack);
    list_free(&needs);
}

bool body_read(call *c, const node *loop, loop_body *body)
{
    body->counter = loop->operands[0];
    node_map_add(c, &body->places, body->counter, 0);
    for (node *next = loop->operands[1]; next && !c->failure; next = next->operands[2]) {
        if (body->counter->kind != IR_COUNTER || next->kind != IR_NEXT ||
            next->operands[0]->kind != IR_CARRIED ||
            node_map_find(&body->places, next->operands[0]) != NODE_MAP_NONE)
            return call_fail(c, LZ_ERROR_ARGUMENT, "the parts of a loop do not belong together");
        body->has_condition |= next->op;
        node_list_add(c, &body->nexts, next);
        node_list_add(c, &body->sources, next->operands[0]->operands[1]);
        node_map_add(c, &body->places, next->operands[0], body->nexts.count);
    }
    inner_list(c, body);
    return !c->failure;
}

void body_free(loop_body *body)
{
    list_free(&body->nexts);
    list_free(&body->sources);
    list_free(&body->inner);
    node_map_free(&body->places);
}

void body_list_sources(call *c, const node *loop, node_list *list)
{
    loop_body body = {0};
    body_read(c, loop, &body);
    for (size_t i = 0; i < body.sources.count; i++)
        node_list_add(c, list, body.sources.items[i]);
    body_free(&body);
}

/* ---- Building it again ---- */

static node *launch_copy(call *c, const node *n, const node_list *operands)
{
    const user_launch *launch = n->as.launch;
    user_launch *copy = calloc(1, launch->size + launch->output_count * sizeof(node *));
    if (!copy)
        return call_fail_with(c, error_out_of_memory());
    return node_launch(c, memcpy(copy, launch, launch->size), (int)operands->count,
                       operands->items);
}

/* The same instruction on other needs. Any loop that it counts is `deeper` by that much. */
static node *node_copy(call *c, const node *n, const node_list *needs, int deeper)
{
    node *const *x = needs->items;
    const given_derivative *given = node_given(n);
    if (given)
        return node_with_derivative(c, x[0], given->count, x + 1, given->rule, given->parameters,
                                    given->parameter_bytes);
    if (n->kind == IR_APPLY)
        return node_apply(c, n->op, n->dtype, n->operand_count, x);
    if (n->kind == IR_CALL)
        return node_call(c, n->as.function, n->component, x);
    if (n->kind == IR_LAUNCH)
        return launch_copy(c, n, needs);
    if (n->kind == IR_OUTPUT)
        return node_output(c, x[0], n->component);
    ir_instruction model = {n->kind,          n->dtype,     n->op,
                            n->axes,          n->component, .in_place = n->in_place,
                            .shape = n->shape};
    if (n->kind == IR_COUNTER)
        model.op = (uint8_t)(n->op + deeper);
    if (node_has_detail(n))
        model.as.map = &n->as.detail->map;
    else
        model.as.number = (int64_t)node_word(n);
    node *copy = node_make(c, model, n->operand_count, x);
    if (copy && ir_kind_checks(copy->kind)) {
        error *site = error_retain(n->as.check.site);
        error_release(copy->as.check.site);
        copy->as.check.site = site;
    }
    return copy;
}

static node *counterpart(const loop_body *body, node *const *made, node *n)
{
    size_t place = node_map_find(&body->places, n);
    return place == OUTSIDE ? n : made[place];
}

void body_replay(call *c, const loop_body *body, int depth, node *round, node **state)
{
    size_t first = 1 + body->nexts.count;
    node **made = calloc(first + body->inner.count, sizeof(node *));
    if (!made) {
        call_fail_with(c, error_out_of_memory());
        return;
    }
    made[0] = round;
    memcpy(made + 1, state, body->nexts.count * sizeof(node *));
    node_list needs = {0};
    for (size_t i = 0; i < body->inner.count && !c->failure; i++) {
        const node *n = body->inner.items[i];
        needs_list(c, &needs, n);
        for (size_t k = 0; k < needs.count; k++)
            needs.items[k] = counterpart(body, made, needs.items[k]);
        node *copy = c->failure ? NULL : node_copy(c, n, &needs, depth - body->counter->op);
        if (copy)
            copy->origin = n->origin;
        made[first + i] = copy;
    }
    for (size_t i = 0; i < body->nexts.count; i++)
        state[i] = counterpart(body, made, body->nexts.items[i]->operands[1]);
    list_free(&needs);
    free(made);
}
