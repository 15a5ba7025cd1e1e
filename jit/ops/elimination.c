/* The calls of lazuli/elimination.h. */
#include "jit/ir/elimination.h"
#include "jit/ops/elementwise.h"
#include "jit/ops/reduction.h"
#include "jit/ops/view.h"

#include <string.h>

/* Zeros, and a fault for the first of 1-D flaws. */
static node *flaws_check(call *c, node *flaws)
{
    int64_t count = flaws ? flaws->shape.extents[0] : 0;
    node *places =
        node_binary(c, OP_ADD, node_iota(c, LZ_INT64, count), node_whole(c, LZ_INT64, count > 1));
    node *codes = node_binary(c, OP_MULTIPLY, places, node_constant(c, LZ_INT64, FLAW_KINDS));
    /* A number that is no flaw, a negative one too, must not change the place. */
    node *known = node_binary(c, OP_MINIMUM, node_cast(c, flaws, LZ_UINT64),
                              node_constant(c, LZ_UINT64, FLAW_KINDS - 1));
    codes = node_binary(c, OP_ADD, codes, node_cast(c, known, LZ_INT64));
    return node_check_by(c, node_where(c, flaws, codes, node_constant(c, LZ_INT64, 0)), 1,
                         CHECK_MATRIX);
}

static node *matrices_check(call *c, node *x, node *flaws)
{
    if (!x || !flaws)
        return NULL;
    if (!dtype_is_integer(flaws->dtype))
        return call_fail(c, LZ_ERROR_TYPE, "flaws are integers, not %s",
                         lz_dtype_name(flaws->dtype));
    if (x->shape.rank < flaws->shape.rank ||
        memcmp(x->shape.extents, flaws->shape.extents,
               (size_t)flaws->shape.rank * sizeof(int64_t)) != 0)
        return call_fail(c, LZ_ERROR_SHAPE, "the shape %s does not start with the flaws' %s",
                         shape_spell(x->shape).text, shape_spell(flaws->shape).text);
    if (shape_size(&x->shape) == 0)
        return x;
    /* So that every element of x depends on every member's check. */
    node *fault = node_combine(c, COMBINE_MAX, 1U, flaws_check(c, node_ravel(c, flaws)));
    return node_where(c, node_reshape(c, fault, &(lz_shape){0}), node_constant(c, x->dtype, 0), x);
}

lz_array lz_check_matrices_at(lz_site site, const char *operation, lz_array x, lz_array flaws)
{
    call c;
    node *source = call_begin_on(&c, site, operation ? operation : "check_matrices", x);
    return call_finish(&c, matrices_check(&c, source, call_node(&c, flaws)));
}

lz_array lz_eliminate_at(lz_site site, const char *operation, lz_elimination wanted, lz_array a,
                         lz_array b)
{
    call c;
    node *matrices = call_begin_on(&c, site, operation ? operation : "eliminate", a);
    if ((unsigned)wanted > LZ_ELIMINATE_DET_LOG)
        call_fail(&c, LZ_ERROR_ARGUMENT, "%d is not an lz_elimination", (int)wanted);
    bool solves = elimination_solves(wanted);
    node *operands[] = {node_constant(&c, LZ_BOOL, 1), matrices, solves ? call_node(&c, b) : NULL};
    ir_instruction model = {IR_ELIMINATE, .op = (uint8_t)wanted};
    return call_finish(&c, node_make(&c, model, 2 + solves, operands));
}
