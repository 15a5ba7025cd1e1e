/* The rule of IR_APPLY, which reads the op table's. */
#include "jit/gradients/rules.h"

/* Whether the result can ignore an operand that is not finite. The extremes can too, but a gate
 * after each rectifier would slow every network. */
static bool op_gates(op_id op)
{
    return op == OP_WHERE || op == OP_CLIP || op == OP_FMAX || op == OP_FMIN;
}

void apply_pull(pull *p)
{
    call *c = p->c;
    const op_row *row = &op_table[p->form->op];
    if (row->lacks_derivative)
        call_fail(c, LZ_ERROR_UNSUPPORTED, "%s has no derivative", row->name);
    node *x[OP_MAX_ARITY] = {NULL};
    for (int i = 0; i < row->arity; i++)
        x[i] = pull_operand(p, (size_t)i);
    p->gated |= op_gates(p->form->op);
    for (size_t i = 0; i < (size_t)row->arity; i++) {
        const char *rule = row->derivatives[i];
        if (!rule || !pull_wants(p, i) ||
            (row->flat_if_real && !dtype_is_complex(pull_operand(p, i)->dtype)))
            continue;
        if (formula_takes_cotangent(rule)) {
            node *part = FORMULA(c, rule, x[0], x[1], x[2], p->y, p->g);
            pull_add(p, i, p->form->op == OP_SIGN ? pull_gated(p, p->g, part) : part);
            continue;
        }
        node *slope = FORMULA(c, rule, node_widen(c, x[0]), node_widen(c, x[1]),
                              node_widen(c, x[2]), .y = node_widen(c, p->y));
        pull_add(p, i, pull_scaled(p, p->g, slope));
    }
}
