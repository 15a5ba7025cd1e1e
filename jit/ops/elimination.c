/* The calls of lazuli/elimination.h. */
#include "jit/ir/elimination.h"
#include "jit/ops/elementwise.h"
#include "jit/ops/view.h"

#include <string.h>

/* Zeros, and a fault for the first member with a flaw. */
static node *flaws_check(call *c, node *flaws)
{
    int64_t count = shape_size(&flaws->shape);
    node *places = node_reshape(c, node_iota(c, LZ_INT64, count), &flaws->shape);
    places = node_binary(c, OP_ADD, places, node_whole(c, LZ_INT64, count > 1));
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
    int behind = x->shape.rank - flaws->shape.rank;
    if (behind < 0 || memcmp(x->shape.extents, flaws->shape.extents,
                             (size_t)flaws->shape.rank * sizeof(int64_t)) != 0)
        return call_fail(c, LZ_ERROR_SHAPE, "the shape %s does not start with the flaws' %s",
                         shape_spell(x->shape).text, shape_spell(flaws->shape).text);
    node *fault = node_align(c, flaws_check(c, flaws), 0, behind);
    return node_where(c, fault, node_constant(c, x->dtype, 0), x);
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
