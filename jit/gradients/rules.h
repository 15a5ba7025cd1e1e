/* The derivative of each kind. A rule *pulls* the *cotangent* of a value, which is the derivative
 * of the loss by it, back to the operands. It builds ordinary nodes, so its work fuses like any
 * other and has derivatives of its own. */
#ifndef JIT_GRADIENTS_RULES_H
#define JIT_GRADIENTS_RULES_H

#include "jit/gradients/arrays.h"
#include "jit/gradients/formula.h"
#include "jit/gradients/tape.h"

/* One use of a rule. Its operands are those of tape.h. */
typedef struct pull {
    call *c;
    tape *tape;
    const tape_entry *entry;
    const node *form; /* until the rule evaluates anything */
    node *y, *g;      /* the value and its cotangent */
    bool gated;       /* of g, and of what the rule adds */
} pull;

typedef void pull_rule(pull *p);

#define PULL_DECLARE(id, name, ...) pull_rule name##_pull;
IR_KINDS(PULL_DECLARE, PULL_DECLARE, PULL_DECLARE)

/* That of a reshape that stands for a function of other values. */
pull_rule given_pull;

static inline tape_entry *pull_entry(const pull *p, size_t operand)
{
    return tape_operand(p->tape, p->entry, operand);
}

static inline node *pull_operand(const pull *p, size_t operand)
{
    return pull_entry(p, operand)->value;
}

static inline bool pull_wants(const pull *p, size_t operand)
{
    return pull_entry(p, operand)->active && !p->c->failure;
}

/* Adds to an operand's cotangent, by way of node_conform. */
void pull_add(pull *p, size_t operand, node *part);

/* Removes and gives the operand's cotangent so far, or zeros: for adding to a part of it. */
node *pull_take(pull *p, size_t operand);

/* x, but for zeros where it is not finite and a gate has made g zero. */
node *pull_gated(const pull *p, node *g, node *x);

/* g times the conjugate of a slope. */
node *pull_scaled(const pull *p, node *g, node *slope);

/* For a kind that is easier to state than to derive: `restate` builds the same value of simpler
 * kinds, from stand-ins for the first two operands. */
void pull_restated(pull *p, node *(*restate)(const pull *p, node *a, node *b));

#endif
