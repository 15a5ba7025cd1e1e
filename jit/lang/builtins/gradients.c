/* Derivatives. Each takes one array to differentiate by, or a tuple or a list of them. */
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"

static size_t item_count(const value *v)
{
    return value_is_sequence(v) ? v->count : 1;
}

static const value *item_at(const value *v, size_t i)
{
    return value_is_sequence(v) ? &v->items[i] : v;
}

/* With as much room again after them. A plain number leaves no trace in what is made from it. */
static lz_array *inputs_of(machine *m, const value *v)
{
    lz_array *arrays = machine_allocate(m, 2 * item_count(v) + 1, sizeof *arrays);
    for (size_t i = 0; arrays && i < item_count(v); i++) {
        if (item_at(v, i)->kind != VALUE_ARRAY)
            convert_refuse(m, item_at(v, i), "x",
                           "an array, such as float64(1.5), or a tuple of them");
        arrays[i] = as_array(m, item_at(v, i), "x");
    }
    return machine_is_fine(m) ? arrays : NULL;
}

static bool items_match(machine *m, const value *x, const value *given, const char *what)
{
    if (value_is_sequence(x) && (!value_is_sequence(given) || given->count != x->count))
        machine_fail(m, LZ_ERROR_ARGUMENT, "there must be a %s for each of the %zu arrays", what,
                     x->count);
    return machine_is_fine(m);
}

static value call_pull_back(machine *m, const value *a)
{
    bool is_loss = m->function->fill != 0;
    size_t count = item_count(&a[1]);
    lz_array y = as_array(m, &a[0], is_loss ? "loss" : "y"), *x = inputs_of(m, &a[1]);
    value *results = machine_allocate(m, count + 1, sizeof *results);
    if (!x || !results)
        return NO_VALUE;
    m->derivatives++;
    lz_operand cotangent = is_loss ? lz_operand_int(1) : as_operand(m, &a[2], "cotangent");
    if (!machine_check(m, is_loss ? lz_grads_at(machine_site(m), y, count, x, x + count)
                                  : lz_vjps_at(machine_site(m), y, count, x, cotangent, x + count)))
        return NO_VALUE;
    for (size_t i = 0; i < count; i++)
        results[i] = machine_new_array(m, x[count + i]);
    return value_is_sequence(&a[1]) ? machine_sequence(m, a[1].kind, count, results) : results[0];
}

static value call_jvp(machine *m, const value *a)
{
    size_t count = item_count(&a[1]);
    lz_array y = as_array(m, &a[0], "y"), *x = inputs_of(m, &a[1]);
    lz_operand *tangents = machine_allocate(m, count + 1, sizeof *tangents);
    if (!x || !tangents || !items_match(m, &a[1], &a[2], "tangent"))
        return NO_VALUE;
    for (size_t i = 0; i < count; i++)
        tangents[i] = as_operand(m, value_is_sequence(&a[1]) ? &a[2].items[i] : &a[2], "tangent");
    m->derivatives++;
    return machine_new_array(m, lz_jvps_at(machine_site(m), y, count, x, tangents));
}

static value call_with_slope(machine *m, const value *a)
{
    size_t count = item_count(&a[1]);
    lz_array y = as_array(m, &a[0], "y"), *x = inputs_of(m, &a[1]);
    if (!x || !items_match(m, &a[1], &a[2], "slope"))
        return NO_VALUE;
    for (size_t i = 0; i < count; i++) {
        const value *slope = value_is_sequence(&a[1]) ? &a[2].items[i] : &a[2];
        x[count + i] =
            as_array_of(m, slope, value_is_plain(slope) ? lz_dtype_of(y) : LZ_NO_DTYPE, "slope");
    }
    return machine_new_array(m, lz_with_slopes_at(machine_site(m), y, count, x, x + count));
}

static value call_depends_on(machine *m, const value *a)
{
    lz_array y = as_array(m, &a[0], "y"), *x = inputs_of(m, &a[1]);
    if (!x)
        return NO_VALUE;
    bool depends = false;
    lz_status status = lz_depends_on_at(machine_site(m), y, item_count(&a[1]), x, &depends);
    return machine_check(m, status) ? value_of_operand(lz_operand_bool(depends)) : NO_VALUE;
}

static value call_stop_gradient(machine *m, const value *a)
{
    return machine_new_array(m, lz_stop_gradient_at(machine_site(m), as_array(m, &a[0], "x")));
}

const builtin gradient_builtins[] = {
    {"grad(loss, x)", call_pull_back, .fill = 1},
    {"vjp(y, x, cotangent)", call_pull_back, .fill = 0},
    {"jvp(y, x, tangent)", .call = call_jvp},
    {"depends_on(y, x)", .call = call_depends_on},
    {"stop_gradient(x)", .call = call_stop_gradient},
    {"with_slope(y, x, slope)", .call = call_with_slope},
    {0},
};

bool program_takes_derivatives(const lz_program *program)
{
    for (size_t i = 0; i < program->symbols.count; i++) {
        const value *meaning = &program->symbols.items[i].builtin;
        if (meaning->kind == VALUE_FUNCTION &&
            (meaning->function->call == call_pull_back || meaning->function->call == call_jvp))
            return true;
    }
    return false;
}
