#include "jit/lang/varying.h"

#include "jit/lang/control.h"
#include "jit/lang/convert.h"
#include "jit/ops/elementwise.h"

#include <math.h>

lz_dtype plain_dtype(const value *v)
{
    return v->kind == VALUE_VARYING ? lz_dtype_of(v->varying.array)
                                    : number_default_dtype(v->operand);
}

bool value_is_whole(const value *v)
{
    return value_is_plain(v) && !dtype_is_inexact(plain_dtype(v));
}

value varying_of(machine *m, lz_array array, const facts *known)
{
    facts *copy = known ? machine_allocate(m, 1, sizeof *copy) : NULL;
    if (copy)
        *copy = *known;
    return machine_check(m, lz_status_of(array)) ? (value){VALUE_VARYING, .varying = {array, copy}}
                                                 : NO_VALUE;
}

value machine_settle(machine *m, const value *v)
{
    return v->kind == VALUE_VARYING ? value_of_operand(as_number(m, v, "a number")) : *v;
}

/* ---- Among plain numbers ---- */

/* The type that Python works in, or LZ_NO_DTYPE if the device is not to try. */
static lz_dtype operator_dtype(op_id op, lz_dtype a, lz_dtype b)
{
    lz_dtype common = dtype_promote(a, b);
    bool logical = op == OP_BITWISE_AND || op == OP_BITWISE_OR || op == OP_BITWISE_XOR;
    bool on_bits = logical || op == OP_BITWISE_LEFT_SHIFT || op == OP_BITWISE_RIGHT_SHIFT;
    if (a == LZ_UINT64 || b == LZ_UINT64 || (on_bits && dtype_is_inexact(common)))
        return LZ_NO_DTYPE;
    if (common == LZ_COMPLEX128)
        return op == OP_ADD || op == OP_SUBTRACT || op == OP_MULTIPLY ? common : LZ_NO_DTYPE;
    if (op == OP_DIVIDE)
        return LZ_FLOAT64;
    return common == LZ_BOOL && !logical ? LZ_INT64 : common;
}

static lz_operand plain_operand(machine *m, const value *v, lz_dtype dtype)
{
    return v->kind == VALUE_NUMBER ? v->operand : lz_operand_array(varying_cast(m, v, dtype));
}

static bool is_integer(const value *v, int64_t integer)
{
    return v->kind == VALUE_NUMBER && v->operand.kind == LZ_OPERAND_INT &&
           v->operand.as.integer == integer;
}

value varying_binary(machine *m, op_id op, const value *a, const value *b)
{
    lz_dtype dtype = operator_dtype(op, plain_dtype(a), plain_dtype(b));
    facts first = facts_of(a), second = facts_of(b), known;
    if (dtype == LZ_INT64 && op == OP_POW && second.bounds.high < 0)
        dtype = LZ_FLOAT64;
    if (dtype == LZ_INT64 && plain_dtype(a) == dtype &&
        (op == OP_ADD ? is_integer(b, 0) : op == OP_MULTIPLY && is_integer(b, 1)))
        return *a;
    bool needs_none =
        dtype == LZ_BOOL || dtype == LZ_COMPLEX128 || op_table[op].rule == RULE_COMPARE;
    if (dtype == LZ_NO_DTYPE ||
        (!needs_none && !facts_combine(m, op, dtype, &first, &second, &known))) {
        value settled[] = {machine_settle(m, a), machine_settle(m, b)};
        return machine_binary(m, op, &settled[0], &settled[1]);
    }
    if (dtype == LZ_INT64 && !needs_none && known.term_count == 0)
        return value_of_integer(known.offset);
    lz_operand operands[] = {plain_operand(m, a, dtype), plain_operand(m, b, dtype)};
    return varying_of(m, elementwise_apply(machine_site(m), op, operands),
                      needs_none ? NULL : &known);
}

value varying_unary(machine *m, op_id op, const value *a)
{
    value factor = value_of_integer(op == OP_POSITIVE ? 1 : -1);
    if (op == OP_BITWISE_INVERT && value_is_whole(a))
        return varying_binary(m, OP_SUBTRACT, &factor, a);
    if (op != OP_BITWISE_INVERT && plain_dtype(a) != LZ_COMPLEX128)
        return varying_binary(m, OP_MULTIPLY, a, &factor);
    value settled = machine_settle(m, a);
    return machine_unary(m, op, &settled);
}

static bool bounds_fit(const value *v, lz_dtype dtype)
{
    interval bounds = facts_of(v).bounds;
    int bits = 8 * (int)lz_dtype_size(dtype);
    bool is_signed = dtype_kind_of(dtype) == KIND_SIGNED;
    return bounds.low >= (is_signed ? -ldexp(1, bits - 1) : 0) &&
           bounds.high < ldexp(1, bits - is_signed);
}

/* Whether NumPy would convert the number without complaint. */
static bool cast_is_safe(const value *v, lz_dtype dtype)
{
    lz_dtype own = plain_dtype(v);
    if (dtype_is_complex(own))
        return dtype_is_complex(dtype);
    return own == dtype || !dtype_is_integer(dtype) || bounds_fit(v, dtype);
}

lz_array varying_cast(machine *m, const value *v, lz_dtype dtype)
{
    if (dtype == LZ_NO_DTYPE || dtype == plain_dtype(v))
        return v->varying.array;
    if (cast_is_safe(v, dtype))
        return lz_astype_at(machine_site(m), lz_operand_array(v->varying.array), dtype);
    value settled = machine_settle(m, v);
    return as_array_of(m, &settled, dtype, "a number");
}

value varying_plain_cast(machine *m, lz_dtype dtype, const value *x)
{
    if (x->kind == VALUE_ARRAY && dtype == LZ_FLOAT64 && control_is_tracing(m)) {
        lz_array array = x->operand.as.array;
        bool is_wrong = lz_rank(array) != 0 || dtype_is_complex(lz_dtype_of(array));
        return is_wrong ? NO_VALUE : varying_of(m, as_array_of(m, x, dtype, "x"), NULL);
    }
    if (x->kind != VALUE_VARYING || !cast_is_safe(x, dtype))
        return NO_VALUE;
    if (plain_dtype(x) == dtype)
        return *x;
    interval bounds = facts_of(x).bounds;
    if (dtype == LZ_INT64)
        bounds = (interval){trunc(bounds.low), trunc(bounds.high)};
    facts known = facts_within(m, bounds);
    return varying_of(m, varying_cast(m, x, dtype), &known);
}

value varying_before(machine *m, value v, const value *limit, bool is_below)
{
    if (v.kind != VALUE_VARYING)
        return v;
    facts known = facts_of(&v);
    interval stop = facts_of(limit).bounds;
    if (is_below)
        known.bounds.high = fmax(known.bounds.low, fmin(known.bounds.high, stop.high - 1));
    else
        known.bounds.low = fmin(known.bounds.high, fmax(known.bounds.low, stop.low + 1));
    return varying_of(m, v.varying.array, &known);
}

/* ---- With arrays ---- */

void varying_promote(machine *m, op_id op, const value *operands, lz_operand *converted)
{
    const op_row *row = &op_table[op];
    operand_type given[OP_MAX_ARITY] = {0};
    for (int i = 0; i < row->arity && machine_is_fine(m); i++) {
        bool weak = value_is_plain(&operands[i]);
        given[i] = (operand_type){
            weak ? plain_dtype(&operands[i]) : lz_dtype_of(converted[i].as.array), weak};
    }
    lz_dtype computed = machine_is_fine(m) ? promotion_resolve(op, given).computed : LZ_NO_DTYPE;
    /* Integers compare exactly, whatever their types. */
    if (row->rule == RULE_COMPARE && !dtype_is_inexact(computed))
        computed = LZ_NO_DTYPE;
    for (int i = 0; i < row->arity; i++) {
        lz_dtype wanted = row->rule == RULE_CONDITION && i == 0 ? LZ_NO_DTYPE : computed;
        if (operands[i].kind == VALUE_VARYING)
            converted[i] = wanted == LZ_NO_DTYPE || cast_is_safe(&operands[i], wanted)
                               ? lz_operand_array(varying_cast(m, &operands[i], wanted))
                               : as_number(m, &operands[i], "an operand");
    }
}
