/* lz.constant, lz.gather and their kin: exactly one node each, for what a recording cannot say in
 * NumPy's words. Anyone may write them, so they check all that jit/graph/build.h leaves to its
 * callers. */
#include "jit/graph/graph.h"
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"
#include "jit/lang/primitive.h"
#include "jit/lang/recording.h"
#include "jit/ops/axes.h"
#include "jit/ops/fixed.h"
#include "jit/ops/scatter.h"

/* ---- Leaves ---- */

static value call_constant(machine *m, const value *a)
{
    int number = as_int(m, &a[0], "value");
    lz_dtype dtype = as_dtype(m, &a[1], LZ_FLOAT64);
    call c;
    if (!primitive_begin(&c, m, "lz.constant", 0, NULL, NULL))
        return primitive_finish(&c, m, NULL);
    bool fits =
        dtype == LZ_BOOL ? number == 0 || number == 1 : number_fits(lz_operand_int(number), dtype);
    if (!fits || number < INT8_MIN || number > INT8_MAX)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the value must be from -128 to 127, and fit the type");
    return primitive_finish(&c, m, node_constant(&c, dtype, number));
}

static value call_iota(machine *m, const value *a)
{
    int64_t count = as_integer(m, &a[0], "count");
    lz_dtype dtype = as_dtype(m, &a[1], LZ_INT64);
    call c;
    if (primitive_begin(&c, m, "lz.iota", 0, NULL, NULL) && dtype != LZ_INT64 &&
        (dtype != LZ_INT32 || count - 1 > INT32_MAX))
        call_fail(&c, LZ_ERROR_TYPE, "the type must be int64, or int32 if that holds the count");
    return primitive_finish(&c, m, node_iota(&c, dtype, count));
}

static value call_empty(machine *m, const value *a)
{
    lz_shape shape = as_shape(m, &a[0], "shape");
    lz_dtype dtype = as_dtype(m, &a[1], LZ_FLOAT64);
    call c;
    primitive_begin(&c, m, "lz.empty", 0, NULL, NULL);
    return primitive_finish(&c, m, node_cleared(&c, dtype, &shape));
}

/* ---- Elementwise ---- */

static value call_internal_row(machine *m, const value *a)
{
    op_id op = m->function->op;
    int count = op_table[op].arity;
    bool words = op != OP_ROUNDED_PRODUCT;
    node *operands[OP_MAX_ARITY];
    call c;
    if (!primitive_begin(&c, m, op_table[op].name, count, a, operands))
        return primitive_finish(&c, m, NULL);
    lz_dtype dtype = (lz_dtype)operands[0]->dtype;
    bool suits = words ? dtype == LZ_UINT64 : dtype_kind_of(dtype) == KIND_FLOAT;
    for (int i = 1; i < count; i++)
        suits &= operands[i]->dtype == dtype;
    if (!suits)
        call_fail(&c, LZ_ERROR_TYPE, "the operands must all be %s",
                  words ? "uint64" : "of one real float type");
    return primitive_finish(&c, m, node_apply(&c, op, dtype, count, operands));
}

/* ---- Positions ---- */

static bool positions_check(call *c, const node *positions, int rank)
{
    if (positions->dtype != LZ_INT32 && positions->dtype != LZ_INT64)
        call_fail(c, LZ_ERROR_TYPE, "the positions must be int32 or int64");
    if (positions->shape.rank != rank)
        call_fail(c, LZ_ERROR_SHAPE, "the positions must be %d-D, not %s", rank,
                  shape_spell(&positions->shape).text);
    return !c->failure;
}

static value call_check(machine *m, const value *a)
{
    int64_t extent = as_integer(m, &a[1], "extent");
    node *indices = NULL;
    call c;
    if (primitive_begin(&c, m, "lz.check", 1, a, &indices) &&
        call_check_shape(&c, &(lz_shape){1, {extent}}) &&
        !dtype_is_integer((lz_dtype)indices->dtype))
        call_fail(&c, LZ_ERROR_TYPE, "the indices must be integers");
    return primitive_finish(&c, m, node_check(&c, indices, extent));
}

static value call_gather(machine *m, const value *a)
{
    int axis = as_int(m, &a[2], "axis");
    node *given[2];
    call c;
    bool sound = primitive_begin(&c, m, "lz.gather", 2, a, given) &&
                 call_check_axis(&c, &axis, given[0]->shape.rank) &&
                 positions_check(&c, given[1], given[0]->shape.rank);
    return primitive_finish(&c, m, sound ? node_gather(&c, given[0], axis, given[1]) : NULL);
}

static node *scatter_exactly(call *c, node *base, node *positions, node *values, int axis, bool add)
{
    int64_t extent = base->shape.extents[axis], size = shape_size(&values->shape);
    lz_shape picked = base->shape;
    picked.extents[axis] = positions->shape.extents[0];
    if (values->dtype != (add ? addend_dtype(c, base->dtype, values->dtype) : base->dtype))
        return call_fail(c, LZ_ERROR_TYPE, "the values must have the base's type");
    if (shape_size(&base->shape) == 0 || size == 0 || shape_size(&picked) <= 0 ||
        (size != 1 && size != shape_size(&picked)))
        return call_fail(c, LZ_ERROR_SHAPE,
                         "there must be one value, or one for each of %s, and no empty array",
                         shape_spell(&picked).text);
    /* The kernels trust the positions, so only a context that runs nothing may. */
    if (!c->graph->plan_only)
        positions = node_check(c, positions, extent);
    return node_scatter_as_requested(c, base, positions, values, axis, add);
}

static value call_scatter(machine *m, const value *a)
{
    int axis = as_int(m, &a[3], "axis");
    bool add = m->function->fill != 0;
    node *given[3];
    call c;
    if (!primitive_begin(&c, m, add ? "lz.scatter_add" : "lz.scatter", 3, a, given) ||
        !call_check_axis(&c, &axis, given[0]->shape.rank))
        return primitive_finish(&c, m, NULL);
    if (!dtype_is_integer((lz_dtype)given[1]->dtype) || given[1]->shape.rank != 1)
        return primitive_finish(&c, m,
                                call_fail(&c, LZ_ERROR_TYPE, "the positions must be 1-D integers"));
    return primitive_finish(&c, m, scatter_exactly(&c, given[0], given[1], given[2], axis, add));
}

/* ---- Masks ---- */

static bool tally_begin(call *c, machine *m, const char *name, const value *given, node **parts)
{
    if (!primitive_begin(c, m, name, 1, given, parts))
        return false;
    if (parts[0]->dtype != LZ_BOOL || shape_size(&parts[0]->shape) == 0)
        return call_fail(c, LZ_ERROR_TYPE, "the mask must be bool, and have elements");
    return mask_tally(c, parts[0], &parts[1], &parts[2]);
}

static value call_tally(machine *m, const value *a)
{
    node *parts[3] = {NULL};
    call c;
    tally_begin(&c, m, "lz.tally", a, parts);
    lz_array ends = call_handle(&c, parts[1]);
    value total = primitive_finish(&c, m, parts[2]);
    return machine_sequence(m, VALUE_TUPLE, 2, (value[]){machine_array(m, ends), total});
}

/* Real data may have any number of set elements, so its positions are cut or extended. */
static node *positions_exactly(call *c, node *const *parts, int64_t count)
{
    int64_t found = count;
    if (count < 1 || count > shape_size(&parts[0]->shape))
        return call_fail(c, LZ_ERROR_ARGUMENT, "the count must be from 1 to the mask's size");
    if (!call_evaluate(c, 3, parts) || !call_read_fact(c, parts[2], &found))
        return NULL;
    if (found == 0)
        return node_broadcast(c, node_constant(c, LZ_INT64, 0), &(lz_shape){1, {count}});
    return node_window(c, node_set_positions(c, parts[0], parts[1], found), 0, count);
}

static value call_positions(machine *m, const value *a)
{
    int64_t count = as_integer(m, &a[1], "count");
    node *parts[3] = {NULL};
    call c;
    bool sound = tally_begin(&c, m, "lz.positions", a, parts);
    return primitive_finish(&c, m, sound ? positions_exactly(&c, parts, count) : NULL);
}

/* ---- Reductions ---- */

static bool reduced_check(call *c, combiner how, int count, node *const *given)
{
    lz_dtype dtype = (lz_dtype)given[0]->dtype;
    if (shape_size(&given[0]->shape) == 0 ||
        !shape_equal(&given[0]->shape, &given[count - 1]->shape))
        return call_fail(c, LZ_ERROR_SHAPE, "the arrays must have one shape, with elements");
    if (how == COMBINE_ARGMIN || how == COMBINE_ARGMAX)
        return positions_check(c, given[1], given[0]->shape.rank);
    if (how == COMBINE_MOMENTS &&
        (given[1]->dtype != dtype || (dtype != LZ_FLOAT32 && dtype != LZ_FLOAT64)))
        return call_fail(c, LZ_ERROR_TYPE, "counts and samples must both be float32 or float64");
    if (how <= COMBINE_PRODUCT && dtype == LZ_FLOAT16)
        return call_fail(c, LZ_ERROR_TYPE, "float16 must be cast to float32 first");
    return true;
}

static value call_reduce(machine *m, const value *a)
{
    combiner how = (combiner)as_choice(m, &a[0], "how", combiner_names);
    lz_axes axes = as_axes(m, &a[2], "axis");
    int part = as_int(m, &a[3], "part"), count = how >= COMBINE_ARGMIN ? 2 : 1;
    int parts = how == COMBINE_MOMENTS ? 3 : count;
    if (!value_is_sequence(&a[1]) || a[1].count != (size_t)count)
        return machine_fail(m, LZ_ERROR_PROGRAM, "'%s' takes a list of %s", combiner_names[how],
                            count == 1 ? "one array" : "two arrays");
    if (part < 0 || part >= parts)
        return machine_fail(m, LZ_ERROR_ARGUMENT, "part must be from 0 to %d", parts - 1);
    node *given[2];
    unsigned mask = 0;
    call c;
    bool sound = primitive_begin(&c, m, "lz.reduce", count, a[1].items, given) &&
                 reduced_check(&c, how, count, given) &&
                 axes_resolve_distinct(&c, &axes, given[0]->shape.rank, &mask);
    return primitive_finish(&c, m, sound ? node_reduce(&c, how, mask, part, count, given) : NULL);
}

const builtin primitive_builtins[] = {
    {"lz.constant(value, dtype)", .call = call_constant},
    {"lz.iota(count, dtype)", .call = call_iota},
    {"lz.empty(shape, dtype)", .call = call_empty},
    {"lz.rounded_product(a, b)", call_internal_row, .op = OP_ROUNDED_PRODUCT},
    {"lz.philox(low, high, key)", call_internal_row, .op = OP_PHILOX},
    {"lz.philox_pair(low, pair, key)", call_internal_row, .op = OP_PHILOX_PAIR},
    {"lz.check(indices, extent)", .call = call_check},
    {"lz.gather(a, positions, axis)", .call = call_gather},
    {"lz.scatter(base, positions, values, axis)", call_scatter, .fill = 0},
    {"lz.scatter_add(base, positions, values, axis)", call_scatter, .fill = 1},
    {"lz.tally(mask)", .call = call_tally},
    {"lz.positions(mask, count)", .call = call_positions},
    {"lz.reduce(how, arrays, axis=None, part=0)", .call = call_reduce},
    {0},
};
