#include "jit/lang/ufunc.h"

#include "jit/lang/convert.h"
#include "jit/lang/sharing.h"
#include "jit/lang/types.h"

#include <stdio.h>
#include <string.h>

enum {
    LONGEST_SIGNATURE = 160
};

static lz_dtype dtype_asked(machine *m, const value *arguments)
{
    return as_dtype(m, builtin_argument(m, arguments, "dtype"), LZ_NO_DTYPE);
}

void ufunc_convert(machine *m, const value *arguments, op_id op, value *operands)
{
    lz_dtype dtype = dtype_asked(m, arguments);
    type_rule rule = op_table[op].rule;
    /* `dtype` is the result's, which says nothing about the operands of a test. */
    if (dtype == LZ_NO_DTYPE || rule == RULE_COMPARE || rule == RULE_TEST || rule == RULE_LOGICAL)
        return;
    for (int i = 0; i < op_table[op].arity; i++) {
        if (operands[i].kind == VALUE_NONE)
            continue;
        lz_operand given = as_operand(m, &operands[i], "an operand");
        bool is_array = given.kind == LZ_OPERAND_ARRAY;
        lz_dtype own = is_array ? lz_dtype_of(given.as.array) : number_default_dtype(given);
        /* Beside the first operand, such a number takes the type anyway. */
        if (i > 0 && !is_array && dtype_takes_kind(dtype, own))
            continue;
        bool has_parts = rule == RULE_PART && dtype_is_complex(own) && dtype_is_inexact(dtype);
        lz_dtype wanted = has_parts ? lz_promote_types(dtype, LZ_COMPLEX64) : dtype;
        value operand = value_of_operand(given);
        operands[i] = machine_array(
            m, as_array_cast(m, &operand, wanted, builtin_argument(m, arguments, "casting")));
    }
}

/* `kept` is what the elements that `where` leaves out get. */
static lz_array result_mask(machine *m, const value *where, lz_array result, lz_array kept)
{
    if (where->kind == VALUE_NUMBER && as_flag(m, where, "where"))
        return result;
    lz_array mask =
        as_array_of(m, where, where->kind == VALUE_ARRAY ? LZ_NO_DTYPE : LZ_BOOL, "where");
    if (machine_is_fine(m) && lz_dtype_of(mask) != LZ_BOOL)
        machine_fail(m, LZ_ERROR_TYPE, "where must be bool, not %s",
                     lz_dtype_name(lz_dtype_of(mask)));
    return lz_where_at(machine_site(m), LZ_OPERAND(mask), LZ_OPERAND(result), LZ_OPERAND(kept));
}

/* Writing to a view would have to change the array under it, which no assignment does. */
static value result_store(machine *m, const value *arguments, const value *result, const value *out)
{
    if (out->kind != VALUE_ARRAY || (!out->is_new && !out->variable))
        return machine_fail(m, LZ_ERROR_PROGRAM,
                            "out must be the name of an array, or a new one such as zeros_like(x)");
    lz_array old = out->operand.as.array;
    lz_array cast =
        as_array_cast(m, result, lz_dtype_of(old), builtin_argument(m, arguments, "casting"));
    lz_array masked = result_mask(m, builtin_argument(m, arguments, "where"), cast, old);
    value stored =
        machine_array(m, lz_broadcast_to_at(machine_site(m), masked, machine_shape(m, old)));
    if (out->variable && machine_is_fine(m))
        return machine_update(m, out->variable - 1, stored);
    return stored;
}

value ufunc_finish(machine *m, const value *arguments, value result)
{
    lz_dtype asked = dtype_asked(m, arguments);
    if (!machine_is_fine(m))
        return NO_VALUE;
    lz_dtype own = lz_dtype_of(result.operand.as.array);
    if (asked != LZ_NO_DTYPE && asked != own)
        return machine_fail(m, LZ_ERROR_TYPE, "it cannot give %s; convert its result with astype",
                            lz_dtype_name(asked));
    const value *out = builtin_argument(m, arguments, "out");
    if (out->kind != VALUE_NONE)
        return result_store(m, arguments, &result, out);
    const value *where = builtin_argument(m, arguments, "where");
    lz_array zero = lz_scalar_at(machine_site(m), m->context, own, lz_operand_int(0));
    return machine_array(m, result_mask(m, where, result.operand.as.array, zero));
}

static value call_ufunc(machine *m, const value *arguments)
{
    op_id op = m->function->op;
    value operands[OP_MAX_ARITY];
    memcpy(operands, arguments, (size_t)op_table[op].arity * sizeof *operands);
    ufunc_convert(m, arguments, op, operands);
    return ufunc_finish(m, arguments, machine_operation(m, op, operands));
}

const builtin *ufunc_row(machine *m, op_id op)
{
    static const char *const operands[] = {"x", "x1, x2", "x1, x2, x3"};
    builtin *row = machine_allocate(m, 1, sizeof *row + LONGEST_SIGNATURE);
    if (!row)
        return NULL;
    char *signature = (char *)(row + 1);
    (void)snprintf(signature, LONGEST_SIGNATURE, "%s(%s, *, out=None, " UFUNC_KEYWORDS,
                   op_table[op].name, operands[op_table[op].arity - 1]);
    *row = (builtin){signature, call_ufunc, .stores = true, .op = op};
    return row;
}
