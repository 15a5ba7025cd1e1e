#include "jit/graph/history.h"

#include "jit/graph/build.h"
#include "jit/graph/graph.h"

#include <stdatomic.h>
#include <string.h>

node *node_with_derivative(call *c, node *y, size_t count, node *const *inputs, lz_vjp_rule *rule,
                           const void *parameters, size_t parameter_bytes)
{
    node *n = node_alias(c, y);
    if (!n || n->kind == IR_EMPTY)
        return n;
    size_t words = (parameter_bytes + sizeof(max_align_t) - 1) / sizeof(max_align_t);
    given_derivative *given =
        malloc(sizeof *given + words * sizeof(max_align_t) + count * sizeof(node *));
    if (!given)
        return call_fail_with(c, error_out_of_memory());
    *given =
        (given_derivative){1, count, parameter_bytes, rule, (node **)(given->parameters + words)};
    if (parameter_bytes > 0)
        memcpy(given->parameters, parameters, parameter_bytes);
    for (size_t i = 0; i < count; i++) {
        given->inputs[i] = inputs[i];
        inputs[i]->references++;
        n->loops |= inputs[i]->loops;
    }
    n->as.given = given;
    return n;
}

static void form_assign(node *n, const node *form)
{
    n->kind = form->kind;
    n->op = form->op;
    n->operand_count = form->operand_count;
    memcpy(n->operands, form->operands, sizeof n->operands);
    n->as = form->as;
}

/* It changes forms with an alias of the other, which then stands for it as it was. */
void final_redirect(call *c, node *final, node *equal)
{
    node *inputs[] = {final, node_constant(c, final->dtype, 1)};
    node *old = node_with_derivative(c, equal, 2, inputs, NULL, NULL, 0);
    if (!old)
        return;
    node_unshare(&c->graph->nodes, final);
    final->operands[1]->as.final = NULL;
    const node alias = *old;
    form_assign(old, final);
    form_assign(final, &alias);
    final->as.given->inputs[0] = old;
    old->references++;
    final->references--;
}

node *node_history_keeper(call *c)
{
    node *keeper = node_empty(c, LZ_BOOL, &(lz_shape){1, {0}});
    if (keeper) {
        keeper->keeps_history = true;
        c->graph->nodes.history.keepers++;
    }
    return keeper;
}

__attribute__((noinline, cold)) node *history_copy(graph *g, const node *n)
{
    node_store *store = &g->nodes;
    if (n->operand_count == 0 || !dtype_is_inexact(n->dtype) ||
        !list_reserve(&store->history.owners, store->history.owners.count + 1))
        return NULL;
    node *form = node_allocate(store);
    node_detail *detail = form && node_has_detail(n) ? node_detail_allocate(store) : NULL;
    if (!form)
        return NULL;
    if (node_has_detail(n) && !detail) {
        form->kind = IR_EMPTY;
        node_release(g, form);
        return NULL;
    }
    *form = *n;
    form->references = 1;
    form->shared = false;
    for (int i = 0; i < n->operand_count; i++)
        n->operands[i]->references++;
    if (detail) {
        *detail = *n->as.detail;
        form->as.detail = detail;
    } else if (ir_kind_checks(n->kind)) {
        error_retain(n->as.check.site);
    } else if (node_given(n)) {
        n->as.given->references++;
    }
    return form;
}

/* A form is in no table, so its hash is free to be its place in the list. */
__attribute__((noinline, cold)) void history_list(history_store *h, node *owner, node *form)
{
    owner->operands[HISTORY_FORM] = form;
    form->hash = (uint32_t)h->owners.count;
    h->owners.items[h->owners.count++] = owner;
}

__attribute__((noinline, cold)) node *history_unlist(history_store *h, node *owner)
{
    node *form = owner->operands[HISTORY_FORM], *moved = h->owners.items[--h->owners.count];
    h->owners.items[form->hash] = moved;
    moved->operands[HISTORY_FORM]->hash = form->hash;
    owner->operands[HISTORY_FORM] = NULL;
    return form;
}

void history_erase(graph *g, node *n)
{
    n->ancestry = (ancestry){0};
    if (n->operands[HISTORY_FORM])
        node_release(g, history_unlist(&g->nodes.history, n));
}

void history_restart(graph *g)
{
    history_store *h = &g->nodes.history;
    while (h->keepers == 1 && h->owners.count > 0)
        node_release(g, history_unlist(h, list_last(&h->owners)));
}

/* ---- Ancestry ---- */

static bool ancestry_is_due(const node *n)
{
    return n->operand_count > 0 && n->ancestry.newest == 0;
}

/* What a derivative would go on to. */
static size_t sources_of(const node *n, node *const **sources)
{
    const given_derivative *given = node_given(n);
    *sources = given ? given->inputs : n->operands;
    return given ? given_source_count(given) : n->operand_count;
}

/* No derivative passes through integers, so their range is empty. A range that is not starts
 * before its own node is first read. */
static void ancestry_stamp(node *n, uint64_t now, size_t count, node *const *sources)
{
    uint64_t oldest = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        ancestry *read = &sources[i]->ancestry;
        if (read->first_read == 0)
            read->first_read = now;
        uint64_t since = read->oldest != 0 ? read->oldest : read->first_read;
        if (since < oldest && node_conducts(sources[i]))
            oldest = since;
    }
    n->ancestry.oldest = oldest != UINT64_MAX && node_conducts(n) ? oldest : 0;
    n->ancestry.newest = now;
}

/* The inputs of a given derivative need not be in the capture. */
__attribute__((noinline, cold)) static bool ancestry_stamp_beneath(history_store *h, node *top)
{
    LIST(node *) stack = {0};
    bool listed = list_push(&stack, top);
    while (listed && stack.count > 0) {
        node *n = list_last(&stack), *const * sources;
        size_t height = stack.count, count = sources_of(n, &sources);
        for (size_t i = count; listed && i-- > 0;)
            listed = !ancestry_is_due(sources[i]) || list_push(&stack, sources[i]);
        if (!listed || stack.count > height)
            continue;
        if (ancestry_is_due(n))
            ancestry_stamp(n, ++h->clock, count, sources);
        stack.count--;
    }
    list_free(&stack);
    return listed;
}

__attribute__((flatten)) bool ancestry_note(history_store *h, const capture *t)
{
    for (size_t i = 0; i < t->items.count; i++) {
        node *n = t->items.items[i].source;
        if (!ancestry_is_due(n))
            continue;
        if (!node_given(n))
            ancestry_stamp(n, ++h->clock, n->operand_count, n->operands);
        else if (!ancestry_stamp_beneath(h, n))
            return false;
    }
    return true;
}

ancestry ancestry_bequeath(history_store *h, node *source)
{
    static atomic_uint families;
    if (source->ancestry.first_read == 0)
        source->ancestry.first_read = ++h->clock;
    if (source->ancestry.family == 0)
        source->ancestry.family = atomic_fetch_add(&families, 1) + 1;
    return source->ancestry;
}

void ancestry_inherit(history_store *h, node *copy, ancestry inherited)
{
    copy->ancestry = inherited;
    if (h->clock < inherited.first_read)
        h->clock = inherited.first_read;
}
