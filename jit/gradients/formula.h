/* Formulas: the notation in which the rules of derivatives are written.
 *
 * One has the names of `formula_names`, numbers, pi, calls of the op table's public rows, and
 * + - * / @ & == < <= with Python's precedence. Its numbers have the real type of y. These are
 * functions too:
 *
 *     adjoint(a)       the conjugate transpose of each matrix
 *     digamma(a)
 *     share(a, b, y)   the part of an extreme y of a and b that is due to a: 1, 0, or half at a tie
 */
#ifndef JIT_GRADIENTS_FORMULA_H
#define JIT_GRADIENTS_FORMULA_H

#include "jit/graph/build.h"

typedef struct formula_names {
    node *a, *b, *c, *y, *g;
} formula_names;

/* The text must be sound: it is never the user's. */
node *formula_build(call *c, const char *source, const formula_names *names);
#define FORMULA(c, source, ...) formula_build(c, source, &(formula_names){__VA_ARGS__})

/* Whether it names g. */
bool formula_takes_cotangent(const char *source);

#endif
