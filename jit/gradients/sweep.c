/* The sweep back over a tape, and what it does for the rules. */
#include "jit/gradients/rules.h"
#include "jit/graph/graph.h"
#include "jit/graph/origins.h"

#include <stdio.h>

#define PULL_ROW(id, name, ...) [IR_##id] = name##_pull,
static pull_rule *const rules[IR_KIND_COUNT] = {IR_KINDS(PULL_ROW, PULL_ROW, PULL_ROW)};

void tape_add(tape *t, const node *value, tape_sum part)
{
    tape_entry *entry = t->c->failure ? NULL : tape_find(t, value);
    if (!entry || !entry->active || !part.value)
        return;
    node *sum = entry->sum.value;
    entry->sum.value = sum ? node_binary(t->c, OP_ADD, sum, part.value) : part.value;
    entry->sum.gated |= part.gated;
}

void pull_add(pull *p, size_t operand, node *part)
{
    node *x = pull_operand(p, operand);
    if (pull_wants(p, operand))
        tape_add(p->tape, x, (tape_sum){node_conform(p->c, part, x), p->gated});
}

node *pull_take(pull *p, size_t operand)
{
    tape_entry *entry = pull_entry(p, operand);
    node *sum = entry->sum.value;
    entry->sum.value = NULL;
    return sum ? sum : node_zeros_like(p->c, entry->value);
}

/* Only what would spoil a zero is replaced, so a product keeps its derivative by g. */
node *pull_gated(const pull *p, node *g, node *x)
{
    return p->gated
               ? FORMULA(p->c, "where((g == 0) & logical_not(isfinite(y)), 0, y)", .y = x, .g = g)
               : x;
}

node *pull_scaled(const pull *p, node *g, node *slope)
{
    return node_binary(p->c, OP_MULTIPLY, g, pull_gated(p, g, node_conjugate(p->c, slope)));
}

void pull_restated(pull *p, node *(*restate)(const pull *p, node *a, node *b))
{
    node *x[] = {node_alias(p->c, pull_operand(p, 0)), node_alias(p->c, pull_operand(p, 1))};
    node *y = p->c->failure ? NULL : restate(p, x[0], x[1]);
    tape inner = {p->c, .is_closed = true};
    if (y && tape_record(&inner, 1, &y, 2, x)) {
        tape_add(&inner, y, (tape_sum){node_cast(p->c, p->g, y->dtype), p->gated});
        tape_sweep(&inner);
        for (size_t i = 0; i < 2; i++)
            tape_add(p->tape, pull_operand(p, i), tape_cotangent(&inner, x[i]));
    }
    tape_free(&inner);
}

/* While a context profiles, what a rule builds is put down to the line that made the value. */
static void entry_pull(tape *t, const tape_entry *entry)
{
    call *c = t->c;
    pull p = {
        c, t, entry, node_form(entry->value), entry->value, entry->sum.value, entry->sum.gated};
    lz_site site = c->site;
    const char *name = c->name;
    char described[64];
    if (c->graph->origins && p.form->origin != 0) {
        const origin *made = origin_at(c->graph->origins, p.form->origin);
        (void)snprintf(described, sizeof described, "derivative of %s", made->operation);
        c->site = made->site;
        c->name = described;
    }
    (node_given(p.form) ? given_pull : rules[p.form->kind])(&p);
    c->site = site;
    c->name = name;
}

void tape_sweep(tape *t)
{
    for (size_t i = t->entries.count; i-- > 0 && !t->c->failure;) {
        const tape_entry *entry = &t->entries.items[i];
        if (entry->pulls && entry->sum.value)
            entry_pull(t, entry);
    }
}

/* ---- The kinds that no cotangent passes through ---- */

#define NEVER_PULLS(name)                                                                    \
    void name##_pull(pull *p)                                                                \
    {                                                                                        \
        call_fail(p->c, LZ_ERROR_UNSUPPORTED, "an instruction " #name " has no derivative"); \
    }

/* These have no operands, */
NEVER_PULLS(array)
NEVER_PULLS(scalar)
NEVER_PULLS(empty)
NEVER_PULLS(constant)
NEVER_PULLS(iota)
/* these give integers, */
NEVER_PULLS(check)
NEVER_PULLS(search)
NEVER_PULLS(tally)
NEVER_PULLS(positions)
/* these are left to the rule of their loop or their outputs, */
NEVER_PULLS(counter)
NEVER_PULLS(carried)
NEVER_PULLS(next)
NEVER_PULLS(launch)
/* and only passes make these. */
NEVER_PULLS(table)
NEVER_PULLS(kernel)
NEVER_PULLS(tiled)
NEVER_PULLS(hole)
