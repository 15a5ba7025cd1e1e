#include "jit/ops/shortcut.h"

#include "jit/graph/graph.h"
#include "jit/graph/thread.h"

/* Whether the row on floats gives a node of their type, with no rewrite. */
static bool op_keeps_floats(op_id op)
{
    const op_row *row = &op_table[op];
    const char *spelling = row->spellings[KIND_FLOAT];
    bool keeps = row->rule == RULE_COMMON || row->rule == RULE_NUMERIC ||
                 row->rule == RULE_INEXACT || row->rule == RULE_DIVIDE;
    return keeps && row->arity <= 2 && op != OP_POW && spelling && spelling[1] != '\0';
}

/* Finds the arrays, leaving NULL for numbers, and returns the first if they are all alike. */
static const node *arrays_find(graph *g, int count, const lz_operand *operands, node **found)
{
    const node *first = NULL;
    for (int i = 0; i < count; i++) {
        if (operands[i].kind == LZ_OPERAND_FLOAT || operands[i].kind == LZ_OPERAND_INT)
            continue;
        const handle_slot *slot =
            operands[i].kind == LZ_OPERAND_ARRAY ? handle_find(g, operands[i].as.array) : NULL;
        if (!slot)
            return NULL;
        node *n = found[i] = slot->target;
        if ((n->dtype != LZ_FLOAT32 && n->dtype != LZ_FLOAT64) || n->kind == IR_EMPTY ||
            n->kind == NODE_MASKED ||
            (first && (n->dtype != first->dtype || !shape_equal(&n->shape, &first->shape))))
            return NULL;
        first = n;
    }
    return first;
}

static node *apply_create(graph *g, op_id op, const lz_operand *operands)
{
    int count = op_table[op].arity == 1 ? 1 : 2;
    node *found[2] = {NULL, NULL};
    const node *model = arrays_find(g, count, operands, found);
    node *n = model ? node_allocate(&g->nodes) : NULL;
    if (!n)
        return NULL;
    n->kind = IR_APPLY;
    n->dtype = model->dtype;
    n->op = (uint8_t)op;
    n->shape = model->shape;
    n->weight = 1;
    bool unique = false; /* nothing can equal an operation on a new scalar */
    for (int i = 0; i < count; i++) {
        node *operand = found[i] ? found[i] : node_allocate(&g->nodes);
        if (!operand) {
            node_release(g, n);
            return NULL;
        }
        if (!found[i]) {
            operand->kind = IR_SCALAR;
            operand->dtype = n->dtype;
            operand->references = 0;
            operand->weight = 1;
            operand->as.value = scalar_from_number(operands[i], n->dtype);
            unique = true;
        }
        node_attach(n, operand);
    }
    return unique ? n : node_share(g, n);
}

__attribute__((flatten)) bool shortcut_apply(op_id op, const lz_operand *operands, lz_array *result)
{
    const thread_state *thread = thread_current();
    if (thread->scopes.count == 0 || !op_keeps_floats(op))
        return false;
    const open_scope *scope = &list_last(&thread->scopes);
    graph *g = graph_lock(scope->name.context_);
    if (!g)
        return false;
    node *n = g->origins ? NULL : apply_create(g, op, operands);
    bool made = n && handle_create(g, scope->owner, n, result);
    if (made)
        n->references--;
    else if (n)
        node_release(g, n);
    graph_unlock(g);
    return made;
}
