/* The small operations that rules are made of. All pass NULL on. */
#ifndef JIT_GRADIENTS_ARRAYS_H
#define JIT_GRADIENTS_ARRAYS_H

#include "jit/ops/elementwise.h"
#include "jit/ops/reduction.h"
#include "jit/ops/view.h"

node *node_zeros(call *c, lz_dtype dtype, const lz_shape *shape);

static inline node *node_zeros_like(call *c, const node *model)
{
    return model ? node_zeros(c, model->dtype, &model->shape) : NULL;
}

/* The node itself, if it is real. */
node *node_conjugate(call *c, node *x);

node *node_adjoint(call *c, node *matrices);
node *node_matrix_product(call *c, node *a, node *b);

/* Over the axes, which keep extent 1. Short floats give float32. */
node *node_total(call *c, node *x, unsigned axes);

/* The adjoint of broadcasting and of a cast: x in the type and shape of the model. */
node *node_conform(call *c, node *x, const node *model);

/* Each element's row-major position in an array of that shape. */
node *node_places(call *c, const lz_shape *shape);

/* The base, with each value added at its row-major position. */
node *node_add_at(call *c, node *base, node *places, node *values);

/* The adjoint of node_gather, added to a base with the shape of its source. */
node *node_add_along(call *c, node *base, int axis, node *positions, node *values);

#endif
