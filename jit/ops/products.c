/* NumPy's products of two arrays: its rules for types, vectors and axes, around a contraction. */
#include "lazuli/products.h"

#include "jit/base/numbers.h"
#include "jit/ops/axes.h"
#include "jit/ops/network.h"
#include "lazuli/elementwise.h"

/* ---- Stacks of matrices ---- */

static bool factors_check(call *c, const lz_shape *a, const lz_shape *b)
{
    misfit found = factors_misfit(*a, *b);
    return !found.text[0] || call_fail(c, LZ_ERROR_SHAPE, "%s", found.text);
}

/* A vector gives the product no axis. */
static bool product_shape(call *c, const lz_shape *a, const lz_shape *b, lz_shape *shape)
{
    lz_shape left = shape_stack(a), right = shape_stack(b);
    *shape = left;
    if (!shape_broadcast(shape, &right))
        return call_fail(c, LZ_ERROR_SHAPE, "the stacks %s and %s do not broadcast",
                         shape_spell(left).text, shape_spell(right).text);
    if (a->rank > 1)
        shape->extents[shape->rank++] = a->extents[a->rank - 2];
    if (b->rank > 1)
        shape->extents[shape->rank++] = b->extents[b->rank - 1];
    return call_check_shape(c, shape);
}

static node *node_matmul(call *c, node *a, node *b)
{
    lz_shape shape;
    if (!a || !b || !factors_check(c, &a->shape, &b->shape) ||
        !product_shape(c, &a->shape, &b->shape, &shape))
        return NULL;
    lz_dtype dtype = lz_promote_types((lz_dtype)a->dtype, (lz_dtype)b->dtype);
    if (shape_size(&a->shape) == 0 || shape_size(&b->shape) == 0)
        return node_broadcast(c, node_constant(c, dtype, 0), &shape);
    node *factors[] = {
        a->shape.rank > 1 ? a : node_reshape(c, a, &(lz_shape){2, {1, a->shape.extents[0]}}),
        b->shape.rank > 1 ? b : node_reshape(c, b, &(lz_shape){2, {b->shape.extents[0], 1}})};
    for (int i = 0; i < 2; i++)
        factors[i] = node_cast(c, factors[i], dtype);
    node *product = node_make(c, (ir_instruction){.kind = IR_CONTRACT}, 2, factors);
    return node_cast(c, node_reshape(c, product, &shape), dtype);
}

lz_array lz_matmul_at(lz_site site, lz_array a, lz_array b)
{
    call c;
    node *left = call_begin_on(&c, site, "matmul", a);
    return call_finish(&c, node_matmul(&c, left, call_node(&c, b)));
}

/* ---- Over any axes ---- */

/* Sums over pairs of axes, which are counted from the front. The others of a come first. */
static node *node_tensordot(call *c, node *a, node *b, const lz_axes *left, const lz_axes *right)
{
    network net = {.count = 2,
                   .factors = {{a, {.count = a->shape.rank}}, {b, {.count = b->shape.rank}}}};
    if (!rank_check(c, a->shape.rank + b->shape.rank - 2 * left->count))
        return NULL;
    for (int label = 0; label < 2 * LZ_MAX_RANK; label++) {
        factor *f = &net.factors[label / LZ_MAX_RANK];
        f->labels.items[label % LZ_MAX_RANK] = (uint8_t)label;
        net.extents[label] = f->value->shape.extents[label % LZ_MAX_RANK];
    }
    unsigned summed = 0;
    for (int i = 0; i < left->count; i++) {
        int own = left->items[i], other = right->items[i];
        if (a->shape.extents[own] != b->shape.extents[other])
            return call_fail(c, LZ_ERROR_SHAPE,
                             "the shapes %s and %s do not fit: axis %d of the first has another "
                             "extent than axis %d of the second",
                             shape_spell(a->shape).text, shape_spell(b->shape).text, own, other);
        net.factors[1].labels.items[other] = (uint8_t)own;
        summed |= 1U << own;
    }
    for (const factor *f = net.factors; f < net.factors + 2; f++)
        for (int axis = 0; axis < f->labels.count; axis++)
            if (!mask_has_axis(summed, f->labels.items[axis]))
                net.result.items[net.result.count++] = f->labels.items[axis];
    return node_network(c, &net);
}

lz_array lz_tensordot_at(lz_site site, lz_array a, lz_array b, lz_axes a_axes, lz_axes b_axes)
{
    call c;
    node *left = call_begin_on(&c, site, "tensordot", a), *right = call_node(&c, b);
    if (!left || !right || !axes_resolve_distinct(&c, &a_axes, left->shape.rank, &(unsigned){0}) ||
        !axes_resolve_distinct(&c, &b_axes, right->shape.rank, &(unsigned){0}))
        return call_finish(&c, NULL);
    if (a_axes.count != b_axes.count)
        return call_finish(&c, call_fail(&c, LZ_ERROR_SHAPE, "it cannot pair %d axes with %d",
                                         a_axes.count, b_axes.count));
    return call_finish(&c, node_tensordot(&c, left, right, &a_axes, &b_axes));
}

/* Along the last axis of a, and the axis of b that has up to `behind` after it. */
static node *node_dot(call *c, node *a, node *b, int behind)
{
    if (!a || !b)
        return NULL;
    if (behind == 1 && a->shape.rank == 2 && b->shape.rank == 2 &&
        a->shape.extents[1] == b->shape.extents[0])
        return node_matmul(c, a, b); /* the same, with less work for the host */
    int count = a->shape.rank > 0 && b->shape.rank > 0;
    lz_axes left = {true, count, {a->shape.rank - 1}};
    lz_axes right = {true, count, {(int)greatest(b->shape.rank - 1 - behind, 0)}};
    return node_tensordot(c, a, b, &left, &right);
}

lz_array lz_dot_at(lz_site site, lz_array a, lz_array b)
{
    call c;
    node *left = call_begin_on(&c, site, "dot", a);
    return call_finish(&c, node_dot(&c, left, call_node(&c, b), 1));
}

lz_array lz_inner_at(lz_site site, lz_array a, lz_array b)
{
    call c;
    node *left = call_begin_on(&c, site, "inner", a);
    return call_finish(&c, node_dot(&c, left, call_node(&c, b), 0));
}
