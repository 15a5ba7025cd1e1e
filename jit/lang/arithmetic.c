/* Operators and casts: Python's between plain numbers, and NumPy's once there is an array. */
#include "jit/graph/masked.h"
#include "jit/lang/convert.h"
#include "jit/lang/operators.h"
#include "jit/lang/registered.h"
#include "jit/lang/types.h"
#include "jit/lang/varying.h"
#include "jit/ops/elementwise.h"

#include <math.h>

enum {
    /* Tuples are joined and repeated to make shapes; the bound keeps a run's memory linear. */
    MAX_JOINED_ITEMS = 256
};

static value number_outcome(machine *m, const char *complaint, const lz_operand *result)
{
    return complaint ? machine_fail(m, LZ_ERROR_PROGRAM, "%s", complaint)
                     : value_of_operand(*result);
}

value machine_operation(machine *m, op_id op, const value *operands)
{
    lz_operand converted[OP_MAX_ARITY] = {0};
    bool varies = false;
    for (int i = 0; i < op_table[op].arity; i++)
        if (operands[i].kind == VALUE_VARYING)
            varies = true;
        else
            converted[i] = as_operand(m, &operands[i], "an operand");
    if (varies)
        varying_promote(m, op, operands, converted);
    return machine_array(m, elementwise_apply(machine_site(m), op, converted));
}

value machine_unary(machine *m, op_id op, const value *a)
{
    lz_operand result = {0};
    if (a->kind == VALUE_NUMBER)
        return number_outcome(m, number_unary(op, a->operand, &result), &result);
    if (a->kind == VALUE_VARYING)
        return varying_unary(m, op, a);
    return a->kind == VALUE_ARRAY ? machine_operation(m, op, a)
                                  : convert_refuse(m, a, "an operand", "an array or a number");
}

/* `times` copies of `head`, then the items of `tail`, if there is one. */
static value sequence_join(machine *m, const value *head, int64_t times, const value *tail)
{
    size_t copies = times > 0 && head->count > 0 ? (size_t)times : 0;
    size_t extra = tail ? tail->count : 0;
    if (copies > MAX_JOINED_ITEMS || copies * head->count + extra > MAX_JOINED_ITEMS)
        return machine_fail(m, LZ_ERROR_LIMIT,
                            "'+' and '*' make tuples and lists of at most %d items: use an array",
                            MAX_JOINED_ITEMS);
    size_t repeated = copies * head->count;
    value *items = machine_allocate(m, repeated + extra, sizeof *items);
    if (!items)
        return NO_VALUE;
    for (size_t i = 0; i < repeated + extra; i++)
        items[i] = i < repeated ? head->items[i % head->count] : tail->items[i - repeated];
    return (value){head->kind, .object = head->kind == VALUE_LIST ? ++m->objects : 0,
                   .items = items, .count = repeated + extra};
}

static bool is_repetition(const value *sequence, const value *times)
{
    return value_is_sequence(sequence) && value_is_whole(times);
}

/* Python's ==, between values that are not both numbers. Tuples, such as shapes, hold
 * only numbers. */
static bool values_match(machine *m, const value *a, const value *b)
{
    if (!value_is_sequence(a) || a->kind != b->kind)
        return value_equal(a, b);
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) {
        lz_operand x = as_number(m, &a->items[i], "each item that is compared"), equal;
        number_binary(OP_EQUAL, x, as_number(m, &b->items[i], "each item that is compared"),
                      &equal);
        same = equal.as.integer;
    }
    return same;
}

static bool is_type(const value *v)
{
    return v->kind == VALUE_DTYPE || v->kind == VALUE_PLAIN_TYPE;
}

static value machine_compare(machine *m, op_id op, const value *a, const value *b)
{
    bool types = (is_type(a) || is_type(b)) && a->kind != VALUE_NONE && b->kind != VALUE_NONE;
    if (a->kind >= VALUE_RANGE || b->kind >= VALUE_RANGE)
        convert_refuse(m, a->kind >= VALUE_RANGE ? a : b, "what is compared", "a simpler value");
    bool same =
        types ? as_dtype(m, a, LZ_NO_DTYPE) == as_dtype(m, b, LZ_NO_DTYPE) : values_match(m, a, b);
    return value_of_operand(lz_operand_bool(same == (op == OP_EQUAL)));
}

value machine_binary(machine *m, op_id op, const value *a, const value *b)
{
    lz_operand result = {0};
    if (op == OP_MATMUL)
        return machine_matmul(m, a, b);
    if (a->kind == VALUE_ARRAY || b->kind == VALUE_ARRAY)
        return machine_operation(m, op, (const value[]){*a, *b});
    if (a->kind == VALUE_NUMBER && b->kind == VALUE_NUMBER)
        return number_outcome(m, number_binary(op, a->operand, b->operand, &result), &result);
    if (value_is_plain(a) && value_is_plain(b))
        return varying_binary(m, op, a, b);
    if (op == OP_EQUAL || op == OP_NOT_EQUAL)
        return machine_compare(m, op, a, b);
    if (op == OP_ADD && value_is_sequence(a) && a->kind == b->kind)
        return sequence_join(m, a, 1, b);
    if (op == OP_MULTIPLY && is_repetition(a, b))
        return sequence_join(m, a, as_integer(m, b, "the count"), NULL);
    if (op == OP_MULTIPLY && is_repetition(b, a))
        return sequence_join(m, b, as_integer(m, a, "the count"), NULL);
    return machine_fail(m, LZ_ERROR_PROGRAM, "this operator does not take %s and %s",
                        value_describe(a), value_describe(b));
}

value machine_augment(machine *m, op_id op, const value *a, const value *b)
{
    return machine_fit(m, a, machine_binary(m, op, a, b));
}

value machine_fit(machine *m, const value *a, value result)
{
    if (a->kind != VALUE_ARRAY || result.kind != VALUE_ARRAY || !machine_is_fine(m))
        return result;
    /* To ask for the shape of what a mask selects would be to wait for its count. */
    bool alike = masked_shapes_match(a->operand.as.array, result.operand.as.array);
    lz_shape before = alike ? (lz_shape){.rank = 1} : machine_shape(m, a->operand.as.array);
    lz_shape after = alike ? before : machine_shape(m, result.operand.as.array);
    /* NumPy's reductions give scalars, which this rebinds instead of updating. */
    if (before.rank == 0)
        return result;
    if (!shape_equal(&before, &after))
        return machine_fail(m, LZ_ERROR_SHAPE, "an update in place cannot change shape %s to %s",
                            shape_spell(before).text, shape_spell(after).text);
    lz_dtype kept = lz_dtype_of(a->operand.as.array);
    lz_dtype computed = lz_dtype_of(result.operand.as.array);
    if (!cast_keeps_kind(computed, kept))
        return machine_fail(m, LZ_ERROR_TYPE,
                            "an update in place cannot store %s in an array of %s: write the "
                            "assignment in full to change its type",
                            lz_dtype_name(computed), lz_dtype_name(kept));
    return computed == kept ? result
                            : machine_array(m, lz_astype_at(machine_site(m), result.operand, kept));
}

/* Python's int(x), float(x) and complex(x). */
static value plain_cast(machine *m, lz_dtype dtype, const value *x)
{
    static const char *const words[] = {"inf", "-inf", "nan", NULL};
    static const double named[] = {HUGE_VAL, -HUGE_VAL, (double)NAN};
    if (dtype == LZ_FLOAT64 && x->kind == VALUE_STRING)
        return value_of_operand(
            lz_operand_float(named[as_choice(m, x, "a string for float()", words)]));
    value unread = varying_plain_cast(m, dtype, x);
    if (unread.kind != VALUE_UNSET)
        return unread;
    if (dtype == LZ_FLOAT64)
        return value_of_operand(lz_operand_float(as_real(m, x, "the argument of float()")));
    lz_operand number = as_number(m, x, "the argument of int() or complex()");
    if (dtype == LZ_INT64)
        return number_outcome(m, number_truncate(number, &number), &number);
    bool ready = number.kind == LZ_OPERAND_COMPLEX;
    return value_of_operand(ready ? number : lz_operand_complex(number_real(number), 0));
}

value machine_cast(machine *m, const value *type, size_t count, const value *arguments)
{
    bool plain = type->kind == VALUE_PLAIN_TYPE;
    if (plain && type->dtype == LZ_COMPLEX128 && count == 2) {
        if (!value_is_plain(&arguments[0]) || !value_is_plain(&arguments[1]))
            return machine_operation(m, OP_COMPLEX, arguments);
        double real = as_real(m, &arguments[0], "each part");
        return value_of_operand(lz_operand_complex(real, as_real(m, &arguments[1], "each part")));
    }
    if (count != 1)
        return machine_fail(m, LZ_ERROR_PROGRAM, "a cast takes one argument, without a name");
    return plain ? plain_cast(m, type->dtype, arguments)
                 : machine_array(m, as_array_of(m, arguments, type->dtype, "a value to cast"));
}
