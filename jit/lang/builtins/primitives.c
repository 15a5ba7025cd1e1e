/* lz.constant, lz.gather and their kin: exactly one node each, for what a recording cannot say in
 * NumPy's words. Anyone may write them, so they check all that jit/graph/build.h leaves to its
 * callers. */
#include "jit/graph/graph.h"
#include "jit/ir/rules.h"
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"
#include "jit/lang/primitive.h"
#include "jit/lang/recording.h"
#include "jit/ops/axes.h"
#include "jit/ops/scatter.h"
#include "jit/ops/view.h"

/* ---- Leaves ---- */

static value call_constant(machine *m, const value *a)
{
    int number = as_int(m, &a[0], "value");
    lz_dtype dtype = as_dtype(m, &a[1], LZ_FLOAT64);
    call c;
    primitive_begin(&c, m, "lz.constant", 0, NULL, NULL);
    ir_instruction model = {IR_CONSTANT, (uint8_t)dtype, .as.number = number};
    return primitive_finish(&c, m, node_make(&c, model, 0, NULL));
}

static value call_iota(machine *m, const value *a)
{
    int64_t count = as_integer(m, &a[0], "count");
    lz_dtype dtype = as_dtype(m, &a[1], LZ_INT64);
    call c;
    primitive_begin(&c, m, "lz.iota", 0, NULL, NULL);
    ir_instruction model = {IR_IOTA, (uint8_t)dtype, .shape = {1, {count}}};
    return primitive_finish(&c, m, node_make(&c, model, 0, NULL));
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

static value call_bitcast(machine *m, const value *a)
{
    static const lz_dtype twins[] = {[LZ_UINT32] = LZ_FLOAT32,
                                     [LZ_UINT64] = LZ_FLOAT64,
                                     [LZ_FLOAT32] = LZ_UINT32,
                                     [LZ_FLOAT64] = LZ_UINT64};
    node *x = NULL;
    call c;
    if (!primitive_begin(&c, m, "bitcast", 1, a, &x))
        return primitive_finish(&c, m, NULL);
    lz_dtype twin = x->dtype < COUNT_OF(twins) ? twins[x->dtype] : LZ_NO_DTYPE;
    if (twin == LZ_NO_DTYPE)
        return primitive_finish(
            &c, m, call_fail(&c, LZ_ERROR_TYPE, "it takes uint32, uint64, float32 or float64"));
    return primitive_finish(&c, m, node_apply(&c, OP_BITCAST, twin, 1, &x));
}

/* ---- Positions ---- */

static value call_check(machine *m, const value *a)
{
    int64_t extent = as_integer(m, &a[1], "extent");
    check_rule rule = (check_rule)as_choice(m, &a[2], "rule", check_rule_names);
    node *indices = NULL;
    call c;
    if (primitive_begin(&c, m, "lz.check", 1, a, &indices) &&
        call_check_shape(&c, &(lz_shape){1, {extent}}) &&
        !dtype_is_integer((lz_dtype)indices->dtype))
        call_fail(&c, LZ_ERROR_TYPE, "the indices must be integers");
    return primitive_finish(&c, m, node_check_by(&c, indices, extent, rule));
}

static value call_gather(machine *m, const value *a)
{
    int axis = as_int(m, &a[2], "axis");
    node *given[2];
    call c;
    bool sound = primitive_begin(&c, m, "lz.gather", 2, a, given) &&
                 call_check_axis(&c, &axis, given[0]->shape.rank);
    return primitive_finish(&c, m, sound ? node_gather(&c, given[0], axis, given[1]) : NULL);
}

static node *scatter_exactly(call *c, node *base, node *positions, node *values, int axis, bool add)
{
    if (values->dtype != (add ? addend_dtype(c, base->dtype, values->dtype) : base->dtype))
        return call_fail(c, LZ_ERROR_TYPE, "the values must have the base's type");
    /* The kernels trust the positions, so only a context that runs nothing may. */
    if (!c->graph->plan_only)
        positions = node_check(c, positions, base->shape.extents[axis]);
    return node_scatter_on(c, base, positions, values, axis, add);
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
    return primitive_begin(c, m, name, 1, given, parts) &&
           mask_tally(c, parts[0], &parts[1], &parts[2]);
}

static value call_tally(machine *m, const value *a)
{
    node *parts[3] = {NULL};
    call c;
    tally_begin(&c, m, "lz.tally", a, parts);
    lz_array ends = call_handle(&c, parts[1]);
    value tail = primitive_finish(&c, m, parts[2]);
    return machine_sequence(m, VALUE_TUPLE, 2, (value[]){machine_array(m, ends), tail});
}

/* Real data may have any number of set elements, so its positions are cut or extended. */
static node *positions_exactly(call *c, node *const *parts, int64_t count)
{
    int64_t found = count;
    if (count < 1 || count > shape_size(&parts[0]->shape))
        return call_fail(c, LZ_ERROR_ARGUMENT, "the count must be from 1 to the mask's size");
    if (!call_evaluate(c, 3, parts) || !tally_read(c, parts[2], &found))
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
                 axes_resolve_distinct(&c, &axes, given[0]->shape.rank, &mask);
    return primitive_finish(&c, m, sound ? node_reduce(&c, how, mask, part, count, given) : NULL);
}

/* ---- Any kind that is read as a PRIMITIVE ---- */

static uint8_t as_byte(machine *m, const value *v, const char *what)
{
    int number = as_int(m, v, what);
    if (number < 0 || number > UINT8_MAX)
        machine_fail(m, LZ_ERROR_ARGUMENT, "%s must be from 0 to %d", what, UINT8_MAX);
    return (uint8_t)number;
}

/* Reads what print_primitive writes. */
static value call_kind(machine *m, const value *a)
{
    ir_instruction model = {(uint8_t)m->function->fill, .op = as_byte(m, &a[1], "op"),
                            .component = as_byte(m, &a[3], "part")};
    int64_t number = as_integer(m, &a[4], "number");
    if (number != 0 && !ir_kind_carries(model.kind, PAYLOAD_NUMBER))
        machine_fail(m, LZ_ERROR_ARGUMENT, "it takes no number");
    model.as.number = number;
    lz_axes axes = as_axes(m, &a[2], "axis");
    int count = (int)a[0].count;
    if (count < 1 || count > NODE_MAX_OPERANDS)
        return machine_fail(m, LZ_ERROR_PROGRAM, "it takes from 1 to %d arrays", NODE_MAX_OPERANDS);
    node *given[NODE_MAX_OPERANDS];
    unsigned mask = 0;
    call c;
    if (primitive_begin(&c, m, ir_rules_table[model.kind].name, count, a[0].items, given) &&
        a[2].kind != VALUE_NONE)
        axes_resolve_distinct(&c, &axes, given[0]->shape.rank, &mask);
    model.axes = (uint8_t)mask;
    return primitive_finish(&c, m, node_make(&c, model, count, given));
}

#define ROW_SPELLED(id, name)
#define ROW_PRIMITIVE(id, name) \
    {"lz." #name "(*arrays, op=0, axis=None, part=0, number=0)", call_kind, .fill = IR_##id},
#define KIND_ROW(id, name, carried, reading) ROW_##reading(id, name)

const builtin primitive_builtins[] = {
    /* clang-format off */
    IR_KINDS(KIND_ROW, KIND_ROW, KIND_ROW)
    /* clang-format on */
    {"lz.constant(value, dtype)", .call = call_constant},
    {"lz.iota(count, dtype)", .call = call_iota},
    {"lz.empty(shape, dtype)", .call = call_empty},
    {"lz.rounded_product(a, b)", call_internal_row, .op = OP_ROUNDED_PRODUCT},
    {"lz.philox(low, high, key)", call_internal_row, .op = OP_PHILOX},
    {"lz.philox_pair(low, pair, key)", call_internal_row, .op = OP_PHILOX_PAIR},
    {"lz.bitcast(a)", .call = call_bitcast},
    {"lz.check(indices, extent, rule='index')", .call = call_check},
    {"lz.gather(a, positions, axis)", .call = call_gather},
    {"lz.scatter(base, positions, values, axis)", call_scatter, .fill = 0},
    {"lz.scatter_add(base, positions, values, axis)", call_scatter, .fill = 1},
    {"lz.tally(mask)", .call = call_tally},
    {"lz.positions(mask, count)", .call = call_positions},
    {"lz.reduce(how, arrays, axis=None, part=0)", .call = call_reduce},
    {0},
};
