/* lz_matmul: NumPy's rules for types and vectors, around one IR_CONTRACT. */
#include "lazuli/products.h"

#include "jit/graph/build.h"
#include "lazuli/elementwise.h"

#include <inttypes.h>

static bool factors_check(call *c, const lz_shape *a, const lz_shape *b)
{
    if (a->rank == 0 || b->rank == 0)
        return call_fail(c, LZ_ERROR_SHAPE, "it takes vectors and matrices, not 0-d arrays");
    int64_t left = a->extents[a->rank - 1], right = b->extents[b->rank > 1 ? b->rank - 2 : 0];
    return left == right ||
           call_fail(c, LZ_ERROR_SHAPE,
                     "the shapes %s and %s do not fit: %" PRId64 " columns, and %" PRId64 " rows",
                     shape_spell(*a).text, shape_spell(*b).text, left, right);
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
