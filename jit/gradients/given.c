/* The user's code, which has the derivative that it is given and no other. */
#include "jit/gradients/rules.h"
#include "jit/graph/graph.h"
#include "jit/ir/routine.h"

static void routine_refuse(pull *p, const char *name)
{
    call_fail(p->c, LZ_ERROR_UNSUPPORTED,
              "the way leads through %s, which has no derivative; give its result one with "
              "with_slope or lz_with_vjp, or make that a constant with stop_gradient",
              name);
}

void call_pull(pull *p)
{
    routine_refuse(p, p->form->as.function->name);
}

void output_pull(pull *p)
{
    routine_refuse(p, launch_name(pull_operand(p, 0)->as.launch));
}

/* The context is unlocked meanwhile. The history, which the call keeps, holds the rule's parameters
 * whatever is evaluated. */
static node *rule_ask(pull *p, const given_derivative *given, size_t wanted)
{
    call *c = p->c;
    graph_pause(c->graph);
    lz_scope scope = lz_enter_at(c->site, token_context(c->graph->token));
    graph_resume(c->graph);
    if (scope.serial_ == 0)
        return call_fail(c, LZ_ERROR_HANDLE, "the context is closing, or memory has run out");
    lz_array inputs[LZ_MAX_RULE_INPUTS], answer = {0};
    for (size_t i = 0; i < given->count; i++)
        inputs[i] = call_handle(c, given->inputs[i]);
    lz_pullback asked = {c->site, call_handle(c, p->y), call_handle(c, p->g), inputs, given->count,
                         wanted,  given->parameters};
    graph_pause(c->graph);
    if (!c->failure)
        answer = given->rule(&asked);
    graph_resume(c->graph);
    node *part = call_node(c, answer);
    graph_pause(c->graph);
    lz_leave_at(c->site, scope);
    graph_resume(c->graph);
    return part;
}

void given_pull(pull *p)
{
    const given_derivative *given = node_given(p->form);
    size_t count = given_source_count(given);
    for (size_t i = 0; i < count; i++)
        if (pull_wants(p, i))
            pull_add(p, i,
                     given->rule ? rule_ask(p, given, i)
                                 : pull_scaled(p, p->g, pull_operand(p, count + i)));
}

/* ---- The public calls ---- */

lz_array lz_stop_gradient_at(lz_site site, lz_array x)
{
    call c;
    node *value = call_begin_on(&c, site, "stop_gradient", x);
    return call_finish(&c, node_with_derivative(&c, value, 0, NULL, NULL, NULL, 0));
}

static bool inputs_find(call *c, size_t count, size_t most, const lz_array *arrays, node **found)
{
    if (count > most)
        call_fail(c, LZ_ERROR_LIMIT, "it takes at most %zu inputs, not %zu", most, count);
    else if (count > 0 && !arrays)
        call_fail(c, LZ_ERROR_ARGUMENT, "a list is NULL");
    for (size_t i = 0; arrays && i < count && !c->failure; i++)
        found[i] = call_node(c, arrays[i]);
    return !c->failure;
}

lz_array lz_with_slopes_at(lz_site site, lz_array y, size_t count, const lz_array *inputs,
                           const lz_array *slopes)
{
    call c;
    node *value = call_begin_on(&c, site, "with_slope", y), *found[LZ_MAX_RULE_INPUTS] = {NULL};
    if (inputs_find(&c, count, LZ_MAX_RULE_INPUTS / 2, inputs, found))
        inputs_find(&c, count, count, slopes, found + count);
    for (size_t i = 0; i < 2 * count && !c.failure; i++)
        node_broadcast(&c, found[i], &value->shape);
    return call_finish(&c, node_with_derivative(&c, value, 2 * count, found, NULL, NULL, 0));
}

lz_array lz_with_vjp_at(lz_site site, lz_array y, size_t count, const lz_array *inputs,
                        lz_vjp_rule *rule, const void *parameters, size_t parameter_bytes)
{
    call c;
    node *value = call_begin_on(&c, site, "with_vjp", y), *found[LZ_MAX_RULE_INPUTS] = {NULL};
    if (!rule || (parameter_bytes > 0 && !parameters))
        call_fail(&c, LZ_ERROR_ARGUMENT, "the rule or its parameters are NULL");
    if (parameter_bytes > UINT16_MAX)
        call_fail(&c, LZ_ERROR_LIMIT, "the parameters have more than %d bytes; pass data as arrays",
                  UINT16_MAX);
    inputs_find(&c, count, LZ_MAX_RULE_INPUTS, inputs, found);
    return call_finish(
        &c, node_with_derivative(&c, value, count, found, rule, parameters, parameter_bytes));
}
