/* Questions about an array, and the elementwise functions that take more than operands. */
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"
#include "jit/lang/types.h"
#include "jit/lang/ufunc.h"
#include "jit/lang/varying.h"
#include "jit/ops/axes.h"
#include "jit/ops/elementwise.h"

static value call_shape(machine *m, const value *a)
{
    lz_shape shape = machine_shape(m, as_array(m, a, "a"));
    value extents[LZ_MAX_RANK];
    for (int axis = 0; axis < shape.rank; axis++)
        extents[axis] = value_of_integer(shape.extents[axis]);
    return shape.rank < 0 ? NO_VALUE
                          : machine_sequence(m, VALUE_TUPLE, (size_t)shape.rank, extents);
}

static value call_ndim(machine *m, const value *a)
{
    return value_of_integer(lz_rank(as_array(m, a, "a")));
}

static value call_size(machine *m, const value *a)
{
    lz_array x = as_array(m, a, "a");
    lz_axes axes = as_axes(m, &a[1], "axis");
    call c;
    unsigned mask = 0;
    int64_t size = 1;
    const node *n = call_begin_on(&c, machine_site(m), "size", x);
    if (n && axes_resolve_distinct(&c, &axes, n->shape.rank, &mask))
        for (int k = 0; k < axes.count; k++)
            size *= n->shape.extents[axes.items[k]];
    return machine_check(m, call_finish_status(&c)) ? value_of_integer(size) : NO_VALUE;
}

static value call_itemsize(machine *m, const value *a)
{
    return value_of_integer((int64_t)lz_dtype_size(lz_dtype_of(as_array(m, a, "a"))));
}

static value call_nbytes(machine *m, const value *a)
{
    lz_shape shape = machine_shape(m, as_array(m, a, "a"));
    return value_of_integer(shape_size(&shape) * call_itemsize(m, a).operand.as.integer);
}

static value call_len(machine *m, const value *a)
{
    return value_of_integer(as_length(m, a));
}

static value call_dtype(machine *m, const value *a)
{
    return (value){VALUE_DTYPE, .dtype = lz_dtype_of(as_array(m, a, "a"))};
}

static value call_named_dtype(machine *m, const value *a)
{
    return (value){VALUE_DTYPE, .dtype = as_dtype(m, a, LZ_FLOAT64)};
}

static value call_promote_types(machine *m, const value *a)
{
    lz_dtype first = as_dtype(m, &a[0], LZ_FLOAT64);
    return (value){VALUE_DTYPE, .dtype = lz_promote_types(first, as_dtype(m, &a[1], LZ_FLOAT64))};
}

static value call_item(machine *m, const value *a)
{
    lz_array x = as_array(m, a, "a");
    const value *index = a[1].count == 1 ? a[1].items : &a[1];
    lz_shape shape = a[1].count == 0            ? lz_shape_of(0, NULL)
                     : value_is_sequence(index) ? machine_shape(m, x)
                                                : LZ_SHAPE(-1);
    value whole = machine_array(m, lz_reshape_at(machine_site(m), x, shape));
    value single = machine_index(m, &whole, index);
    return value_of_operand(as_number(m, &single, "a"));
}

static value call_astype(machine *m, const value *a)
{
    lz_operand x = as_operand(m, &a[0], "x");
    lz_dtype dtype = as_dtype(m, &a[1], LZ_FLOAT64);
    return machine_array(m, x.kind == LZ_OPERAND_ARRAY ? as_array_cast(m, &a[0], dtype, &a[3])
                                                       : lz_astype_at(machine_site(m), x, dtype));
}

/* Arrays never change, so a copy is the array itself. */
/* Only a derivative can tell a copy from its source. */
static value call_copy(machine *m, const value *a)
{
    lz_array x = as_array(m, a, "a");
    if (!m->takes_derivatives || !dtype_is_inexact(lz_dtype_of(x)))
        return machine_new_array(m, x);
    call c;
    node *original = call_begin_on(&c, machine_site(m), "copy", x);
    return machine_new_array(m, call_finish(&c, node_alias(&c, original)));
}

/* As in Python, the parts of a plain number are plain. */
static value call_part(machine *m, const value *a)
{
    op_id op = m->function->op;
    value known = machine_settle(m, a);
    a = &known;
    if (a->kind != VALUE_NUMBER)
        return machine_operation(m, op, a);
    if (a->operand.kind == LZ_OPERAND_COMPLEX || a->operand.kind == LZ_OPERAND_FLOAT)
        return value_of_operand(lz_operand_float(a->operand.as.parts[op == OP_IMAG]));
    return op == OP_IMAG ? value_of_integer(0) : machine_unary(m, OP_POSITIVE, a);
}

static value call_conj(machine *m, const value *a)
{
    /* The method leaves a real array's type alone, even bool. */
    return dtype_is_complex(lz_dtype_of(as_array(m, a, "a"))) ? machine_operation(m, OP_CONJ, a)
                                                              : *a;
}

static value call_angle(machine *m, const value *a)
{
    value radians = machine_operation(m, OP_ANGLE, a);
    return as_flag(m, &a[1], "deg") ? machine_operation(m, OP_DEGREES, &radians) : radians;
}

static value call_clip(machine *m, const value *arguments)
{
    value a[] = {arguments[0], arguments[1], arguments[2]};
    ufunc_convert(m, arguments, OP_CLIP, a);
    lz_operand x = as_operand(m, &a[0], "a");
    lz_operand bounds[2];
    const lz_operand *given[2] = {NULL, NULL};
    for (int side = 0; side < 2; side++) {
        if (a[1 + side].kind != VALUE_NONE) {
            bounds[side] = as_operand(m, &a[1 + side], "a bound");
            given[side] = &bounds[side];
        }
    }
    value clipped = machine_array(m, elementwise_clip(machine_site(m), x, given[0], given[1]));
    return ufunc_finish(m, arguments, clipped);
}

static value call_round(machine *m, const value *a)
{
    lz_operand x = as_operand(m, &a[0], "a");
    int decimals = as_int(m, &a[1], "decimals");
    return decimals == 0 ? machine_operation(m, OP_ROUND, a)
                         : machine_array(m, lz_round_to_at(machine_site(m), x, decimals));
}

static value call_divmod(machine *m, const value *arguments)
{
    value a[] = {arguments[0], arguments[1]};
    ufunc_convert(m, arguments, OP_REMAINDER, a);
    value parts[] = {machine_operation(m, OP_FLOOR_DIVIDE, a),
                     machine_operation(m, OP_REMAINDER, a)};
    return machine_sequence(m, VALUE_TUPLE, 2, parts);
}

const builtin element_builtins[] = {
    {"shape(a)", call_shape, .use = USE_PROPERTY},
    {"ndim(a)", call_ndim, .use = USE_PROPERTY},
    {"size(a, axis=None)", call_size, .use = USE_PROPERTY},
    {".dtype(a)", call_dtype, .use = USE_PROPERTY},
    {".itemsize(a)", call_itemsize, .use = USE_PROPERTY},
    {".nbytes(a)", call_nbytes, .use = USE_PROPERTY},
    {"dtype(dtype)", .call = call_named_dtype},
    {"len(a)", .call = call_len},
    {"promote_types(type1, type2)", .call = call_promote_types},
    {".item(a, *args)", call_item, .use = USE_METHOD},
    {"astype(x, dtype, order='K', casting='unsafe', subok=True, copy=True, *, device=None)",
     call_astype, .use = USE_METHOD},
    {"copy(a, order='K', subok=False)", call_copy, .use = USE_METHOD},
    {"real(val)", call_part, USE_PROPERTY, .op = OP_REAL},
    {"imag(val)", call_part, USE_PROPERTY, .op = OP_IMAG},
    {".conj(a)", call_conj, .use = USE_METHOD},
    {".conjugate(a)", call_conj, .use = USE_METHOD},
    {"angle(z, deg=False)", .call = call_angle},
    {"clip(a, min|a_min=None, max|a_max=None, out=None, *, " UFUNC_KEYWORDS, call_clip, USE_METHOD,
     .stores = true},
    {"round(a, decimals=0, out=None)", call_round, .use = USE_METHOD},
    {"around(a, decimals=0, out=None)", .call = call_round},
    {"divmod(x1, x2, *, dtype=None, casting='same_kind')", .call = call_divmod},
    {0},
};
