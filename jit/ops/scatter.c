#include "jit/ops/scatter.h"

#include "jit/ops/elementwise.h"
#include "jit/ops/view.h"
#include "lazuli/scatter.h"

node *node_scatter_on(call *c, node *base, node *positions, node *values, int axis, bool add)
{
    ir_instruction model = {IR_SCATTER, .op = add, .axes = (uint8_t)(1U << axis)};
    return node_make(c, model, 3, (node *[]){base, positions, values});
}

static node *scatter_apply(call *c, node *base, node *positions, node *values, int axis, bool add)
{
    if (!base || !positions || !values || c->failure)
        return NULL;
    if (shape_size(&positions->shape) == 0 || shape_size(&base->shape) == 0)
        return base;
    /* One value that has been broadcast need not be stored many times over. But the caller may
     * take a derivative by floats that it holds. */
    if (values->kind == IR_VIEW && (values->handles == 0 || !dtype_is_inexact(values->dtype)) &&
        shape_size(&values->operands[0]->shape) == 1)
        values = values->operands[0];
    return node_scatter_on(c, base, positions, values, axis, add);
}

node *node_scatter(call *c, node *base, node *positions, node *values, bool add)
{
    if (positions && positions->dtype == LZ_BOOL)
        positions = node_cast(c, positions, LZ_UINT8);
    return scatter_apply(c, base, positions, values, 1, add);
}

lz_dtype addend_dtype(const call *c, lz_dtype base, lz_dtype given)
{
    given = dtype_is_complex(base) || base == LZ_BOOL ? given : dtype_real(given);
    lz_dtype common = dtype_promote(base, given);
    /* Converting first changes no sum that wraps around, and only rounding in one of floats. */
    bool converts = dtype_is_inexact(base) ? call_math(c) == LZ_MATH_FAST
                    : base == LZ_BOOL      ? dtype_is_complex(given)
                                           : !dtype_is_inexact(given);
    return converts || common == base ? base : dtype_computed(common);
}

node *node_of_addend(call *c, lz_operand values, lz_dtype base)
{
    if (values.kind == LZ_OPERAND_ARRAY) {
        node *given = call_node(c, values.as.array);
        return given ? node_cast(c, given, addend_dtype(c, base, given->dtype)) : NULL;
    }
    lz_dtype own = number_default_dtype(values);
    bool is_taken = own == LZ_NO_DTYPE || dtype_is_complex(own) || dtype_takes_kind(base, own);
    return node_of_operand(c, values, is_taken ? base : own);
}

/* ---- The public calls ---- */

static node *scatter_along(call *c, node *base, node *indices, node *values, int axis, bool add)
{
    const lz_shape *whole = &base->shape;
    if (!dtype_is_integer((lz_dtype)indices->dtype))
        return call_fail(c, LZ_ERROR_TYPE, "the indices must be integers, not %s",
                         lz_dtype_name((lz_dtype)indices->dtype));
    if (whole->rank - 1 + indices->shape.rank > LZ_MAX_RANK)
        return call_fail(c, LZ_ERROR_LIMIT, "the values would have more than %d axes", LZ_MAX_RANK);

    lz_shape shape = shape_splice(whole, axis, 1, &indices->shape);
    values = node_broadcast(c, values, &shape);
    node *positions = node_check(c, node_ravel(c, indices), whole->extents[axis]);
    return scatter_apply(c, base, positions, values, axis, add);
}

static lz_array scatter_call(lz_site site, lz_array base, lz_array indices, lz_operand values,
                             int axis, bool add)
{
    call c;
    node *target = call_begin_on(&c, site, add ? "scatter_add" : "scatter", base);
    node *places = call_node(&c, indices);
    if (!target || !places || !call_check_axis(&c, &axis, target->shape.rank))
        return call_finish(&c, NULL);
    node *given = (add ? node_of_addend : node_of_operand)(&c, values, (lz_dtype)target->dtype);
    return call_finish(&c, scatter_along(&c, target, places, given, axis, add));
}

lz_array lz_scatter_at(lz_site site, lz_array base, lz_array indices, lz_operand values, int axis)
{
    return scatter_call(site, base, indices, values, axis, false);
}

lz_array lz_scatter_add_at(lz_site site, lz_array base, lz_array indices, lz_operand values,
                           int axis)
{
    return scatter_call(site, base, indices, values, axis, true);
}
