/* Python's truth, and `not`, `and` and `or`. */
#include "jit/base/shape.h"
#include "jit/lang/control.h"
#include "jit/lang/convert.h"
#include "jit/lang/varying.h"

static value value_of_truth(bool truth)
{
    return value_of_operand(lz_operand_bool(truth));
}

/* An array or a varying number, as a 0-d array of bool. */
static lz_array condition_of(machine *m, const value *v)
{
    lz_array x = as_array(m, v, "a condition");
    lz_shape shape = machine_shape(m, x);
    if (machine_is_fine(m) && shape_size(&shape) != 1)
        machine_fail(m, LZ_ERROR_SHAPE,
                     "a condition has one element, not shape %s: use any() or all(), or for each "
                     "element '&', '|', '~' and where(condition, a, b)",
                     shape_spell(shape).text);
    if (!machine_is_fine(m))
        return x;
    if (lz_rank(x) > 0)
        x = lz_reshape_at(machine_site(m), x, lz_shape_of(0, NULL));
    return lz_dtype_of(x) == LZ_BOOL ? x : lz_astype_at(machine_site(m), LZ_OPERAND(x), LZ_BOOL);
}

static bool is_on_device(const value *v)
{
    return v->kind == VALUE_ARRAY || v->kind == VALUE_VARYING;
}

bool machine_truth(machine *m, const value *v)
{
    if (v->kind == VALUE_NUMBER)
        return number_real(v->operand) != 0 || number_imaginary(v->operand) != 0;
    if (value_is_sequence(v) || v->kind == VALUE_RANGE)
        return as_length(m, v) > 0;
    if (!is_on_device(v))
        return v->kind == VALUE_STRING ? v->string.length > 0 : v->kind != VALUE_NONE;
    value condition = machine_array(m, condition_of(m, v));
    bool truth = false;
    if (!machine_is_fine(m) || control_guess_truth(m, condition.operand.as.array, &truth))
        return truth;
    return as_number(m, &condition, "a condition").as.integer != 0;
}

value machine_test(machine *m, const value *v)
{
    return is_on_device(v) ? varying_of(m, condition_of(m, v), NULL)
                           : value_of_truth(machine_truth(m, v));
}

value machine_not(machine *m, const value *v)
{
    value truth = control_is_tracing(m) ? machine_test(m, v) : value_of_truth(machine_truth(m, v));
    value yes = value_of_truth(true);
    return machine_binary(m, OP_BITWISE_XOR, &truth, &yes);
}

static bool is_single_bool(const value *v)
{
    if (v->kind == VALUE_ARRAY)
        return lz_rank(v->operand.as.array) == 0 && lz_dtype_of(v->operand.as.array) == LZ_BOOL;
    return value_is_plain(v) && plain_dtype(v) == LZ_BOOL;
}

/* In a loop of the graph the first cannot be waited for. Between bools, working out both gives the
 * same result, as long as the second cannot fail. */
bool machine_connect(machine *m, uint32_t number, value *top)
{
    const step *connective = &m->program->steps.items[number];
    bool is_and = connective->kind == STEP_AND;
    if (!control_is_tracing(m) || !is_on_device(top) || !is_single_bool(top))
        return machine_truth(m, top) != is_and;
    value first = *top;
    bool speculated = m->control->speculates;
    m->control->speculates = true;
    steps_run(m, number + 1, connective->argument, top - 1);
    m->control->speculates = speculated;
    m->where = connective->where;
    if (!machine_is_fine(m) || !is_single_bool(top))
        control_abandon(m);
    else
        *top = machine_binary(m, is_and ? OP_BITWISE_AND : OP_BITWISE_OR, &first, top);
    return true;
}
