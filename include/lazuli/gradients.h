/* Derivatives of any array by any other. They are arrays like the rest: lazy, fused, and open to
 * further derivatives.
 *
 *     lz_keep_history(cx);
 *     lz_array loss = lz_sum(lz_square(lz_sub(lz_matmul(x, w), y)));
 *     lz_item_double(loss, &value);
 *     w = lz_sub(w, lz_mul(0.01, lz_grad(loss, w)));
 *
 * The gradient by a complex z is dL/d(real z) + i dL/d(imag z), so a step against it descends. */
#ifndef LAZULI_GRADIENTS_H
#define LAZULI_GRADIENTS_H

#include "context.h"

LZ_BEGIN_DECLARATIONS_

#define LZ_MAX_RULE_INPUTS 64

/* Until the innermost scope is left, evaluations on this context remember how their results were
 * made, and so keep alive what those were made from. Without it, a derivative whose way may lead
 * through an evaluated array is an error. The result has no elements: drop it to stop sooner, or
 * keep it to go on longer. */
LZ_API lz_array lz_keep_history_at(lz_site site, lz_context *context);
#define lz_keep_history(context) lz_keep_history_at(LZ_HERE, context)

/* The derivative of a real loss with one element by x, in the type and shape of x. That is an input
 * or any value on the way, of a float or complex type. It is an error if the loss was not made
 * from it. */
LZ_API lz_array lz_grad_at(lz_site site, lz_array loss, lz_array x);
#define lz_grad(loss, x) lz_grad_at(LZ_HERE, loss, x)

/* The same by several arrays, which share the work. After a failure each result carries it. */
LZ_API lz_status lz_grads_at(lz_site site, lz_array loss, size_t count, const lz_array *x,
                             lz_array *gradients);
#define lz_grads(...) lz_grads_at(LZ_HERE, __VA_ARGS__)

/* The gradient of sum(cotangent * y), for a y of any shape, to which the cotangent broadcasts. */
LZ_API lz_array lz_vjp_at(lz_site site, lz_array y, lz_array x, lz_operand cotangent);
#define lz_vjp(y, x, cotangent) lz_vjp_at(LZ_HERE, y, x, LZ_OPERAND(cotangent))

LZ_API lz_status lz_vjps_at(lz_site site, lz_array y, size_t count, const lz_array *x,
                            lz_operand cotangent, lz_array *gradients);
#define lz_vjps(y, count, x, cotangent, gradients) \
    lz_vjps_at(LZ_HERE, y, count, x, LZ_OPERAND(cotangent), gradients)

/* How fast y changes as x moves along the tangent, which broadcasts to x. */
LZ_API lz_array lz_jvp_at(lz_site site, lz_array y, lz_array x, lz_operand tangent);
#define lz_jvp(y, x, tangent) lz_jvp_at(LZ_HERE, y, x, LZ_OPERAND(tangent))

/* The same as several arrays move at once. */
LZ_API lz_array lz_jvps_at(lz_site site, lz_array y, size_t count, const lz_array *x,
                           const lz_operand *tangents);
#define lz_jvps(...) lz_jvps_at(LZ_HERE, __VA_ARGS__)

/* Whether a way for derivatives leads to y from any of the arrays, as far as the history shows. */
LZ_API lz_status lz_depends_on_at(lz_site site, lz_array y, size_t count, const lz_array *x,
                                  bool *depends);
#define lz_depends_on(...) lz_depends_on_at(LZ_HERE, __VA_ARGS__)

/* The values of x as a new array, which derivatives take for a constant. It copies nothing. */
LZ_API lz_array lz_stop_gradient_at(lz_site site, lz_array x);
#define lz_stop_gradient(x) lz_stop_gradient_at(LZ_HERE, x)

/* The values of y, as an elementwise function of the inputs with these partial derivatives. How y
 * was really made no longer counts. */
LZ_API lz_array lz_with_slopes_at(lz_site site, lz_array y, size_t count, const lz_array *inputs,
                                  const lz_array *slopes);
#define lz_with_slopes(...) lz_with_slopes_at(LZ_HERE, __VA_ARGS__)
#define lz_with_slope(y, x, slope) \
    lz_with_slopes_at(LZ_HERE, y, 1, LZ_LIST_(lz_array, x), LZ_LIST_(lz_array, slope))

/* What a rule is asked: the vjp of the result by one of its inputs. */
typedef struct lz_pullback {
    lz_site site; /* to pass to operations, so that a profile blames the result's line */
    lz_array result, cotangent;
    const lz_array *inputs;
    size_t input_count, wanted;
    const void *parameters;
} lz_pullback;

/* It runs in a scope of its own, inside the call that takes a derivative, and may use the whole
 * API. Its answer is summed over the axes along which the input broadcasts to it. */
typedef lz_array lz_vjp_rule(const lz_pullback *asked);

/* The values of y, as any function of the inputs, whose derivative the rule gives. The parameters
 * are copied. */
LZ_API lz_array lz_with_vjp_at(lz_site site, lz_array y, size_t count, const lz_array *inputs,
                               lz_vjp_rule *rule, const void *parameters, size_t parameter_bytes);
#define lz_with_vjp(...) lz_with_vjp_at(LZ_HERE, __VA_ARGS__)

LZ_END_DECLARATIONS_

#endif
