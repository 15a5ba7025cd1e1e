#include "jit/gradients/arrays.h"

#include "jit/ops/scatter.h"

node *node_zeros(call *c, lz_dtype dtype, const lz_shape *shape)
{
    return node_broadcast(c, node_constant(c, dtype, 0), shape);
}

node *node_conjugate(call *c, node *x)
{
    return x && dtype_is_complex(x->dtype) ? node_unary(c, OP_CONJ, x) : x;
}

node *node_adjoint(call *c, node *matrices)
{
    return matrices ? node_conjugate(c, node_swap_with_last(c, matrices, matrices->shape.rank - 2))
                    : NULL;
}

node *node_matrix_product(call *c, node *a, node *b)
{
    return node_make(c, (ir_instruction){.kind = IR_CONTRACT}, 2, (node *[]){a, b});
}

node *node_total(call *c, node *x, unsigned axes)
{
    return x && axes ? node_combine(c, COMBINE_SUM, axes, node_terms(c, x, x->dtype)) : x;
}

node *node_conform(call *c, node *x, const node *model)
{
    if (!x)
        return NULL;
    if (dtype_is_complex(x->dtype) && !dtype_is_complex(model->dtype))
        x = node_unary(c, OP_REAL, x);
    lz_shape common = model->shape;
    if (x && !shape_broadcast(&common, &x->shape))
        return call_fail(c, LZ_ERROR_SHAPE, "a derivative has the shape %s, and its array %s",
                         shape_spell(x->shape).text, shape_spell(model->shape).text);
    unsigned spread = 0;
    for (int axis = 0, extra = common.rank - model->shape.rank; axis < common.rank; axis++)
        if (common.extents[axis] != (axis < extra ? 1 : model->shape.extents[axis - extra]))
            spread |= 1U << axis;
    x = node_total(c, node_broadcast(c, x, &common), spread);
    return node_cast(c, node_reshape(c, x, &model->shape), model->dtype);
}

node *node_places(call *c, const lz_shape *shape)
{
    int64_t size = shape_size(shape);
    return node_reshape(c, node_iota(c, position_dtype(size), size), shape);
}

/* Positions may repeat, and a short float's sum would soon stop growing. */
static node *scatter_add(call *c, node *base, node *positions, node *values, int axis)
{
    if (!base || !positions || shape_size(&positions->shape) == 1)
        return node_scatter_on(c, base, positions, values, axis, true);
    node *sums =
        node_scatter_on(c, node_widen(c, base), positions, node_widen(c, values), axis, true);
    return node_cast(c, sums, base->dtype);
}

node *node_add_at(call *c, node *base, node *places, node *values)
{
    if (!base)
        return NULL;
    node *flat =
        scatter_add(c, node_ravel(c, base), node_ravel(c, places), node_ravel(c, values), 0);
    return node_reshape(c, flat, &base->shape);
}

node *node_add_along(call *c, node *base, int axis, node *positions, node *values)
{
    if (!base || !positions)
        return NULL;
    if (shape_size(&positions->shape) != positions->shape.extents[axis])
        return node_add_at(c, base, node_gather(c, node_places(c, &base->shape), axis, positions),
                           values);
    node *last = node_whole(c, positions->dtype, base->shape.extents[axis] - 1);
    node *clamped = node_binary(c, OP_MAXIMUM, node_binary(c, OP_MINIMUM, positions, last),
                                node_constant(c, positions->dtype, 0));
    return scatter_add(c, base, node_ravel(c, clamped), values, axis);
}
