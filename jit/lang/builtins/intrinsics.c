/* What the prelude needs and the language lacks: asking a value's kind, and failing. */
#include "jit/base/shape.h"
#include "jit/graph/context.h"
#include "jit/lang/builtin.h"
#include "jit/lang/control.h"
#include "jit/lang/convert.h"
#include "jit/lang/types.h"
#include "jit/lang/varying.h"

#include <inttypes.h>
#include <string.h>

static value call_kind(machine *m, const value *a)
{
    (void)m;
    const char *kind = value_is_plain(a)                                       ? "number"
                       : a->kind == VALUE_ARRAY                                ? "array"
                       : a->kind == VALUE_STRING                               ? "string"
                       : a->kind == VALUE_TUPLE                                ? "tuple"
                       : a->kind == VALUE_LIST || a->kind == VALUE_RANGE       ? "list"
                       : a->kind == VALUE_SLICE                                ? "slice"
                       : a->kind == VALUE_DTYPE || a->kind == VALUE_PLAIN_TYPE ? "type"
                                                                               : "other";
    return (value){VALUE_STRING, .string = span_of(kind)};
}

static value call_number_kind(machine *m, const value *a)
{
    return machine_attribute(m, &(value){VALUE_DTYPE, .dtype = plain_dtype(a)},
                             &(symbol){.name = (char[]){"kind"}});
}

static void value_spell(machine *m, const value *v, text *out)
{
    if (v->kind == VALUE_STRING)
        text_append(out, v->string.bytes, v->string.length);
    else if (v->kind == VALUE_DTYPE)
        text_put(out, lz_dtype_name(v->dtype));
    else if (value_is_sequence(v))
        text_put(out, shape_spell(as_shape(m, v, "a shape")).text);
    else
        text_print(out, "%" PRId64, as_integer(m, v, "a count"));
}

/* Each {} of the message stands for the next value: an integer, a shape, a type or a string. */
static value call_require(machine *m, const value *a)
{
    static const char *const names[] = {"argument", "shape", "type", "index", "unsupported", NULL};
    static const lz_status statuses[] = {LZ_ERROR_ARGUMENT, LZ_ERROR_SHAPE, LZ_ERROR_TYPE,
                                         LZ_ERROR_INDEX, LZ_ERROR_UNSUPPORTED};
    bool guess = false;
    bool is_unknown = a->kind == VALUE_ARRAY && control_guess_truth(m, a->operand.as.array, &guess);
    if (is_unknown || machine_truth(m, a))
        return a[0];
    text message = {0};
    const value *next = a[3].items;
    for (const char *at = a[2].string.bytes; at < a[2].string.bytes + a[2].string.length; at++)
        if (*at == '{')
            value_spell(m, next++, &message);
        else if (*at != '}')
            text_append(&message, at, 1);
    machine_fail(m, statuses[as_choice(m, &a[1], "status", names)], "%s", text_string(&message));
    text_free(&message);
    return NO_VALUE;
}

static value call_choice(machine *m, const value *a)
{
    const char *choices[MAX_PARAMETERS + 1] = {NULL};
    for (size_t i = 0; i < a[2].count; i++)
        choices[i] = machine_string(m, a[2].items[i].string);
    return value_of_integer(as_choice(m, &a[0], machine_string(m, a[1].string), choices));
}

static value call_integer(machine *m, const value *a)
{
    return value_of_integer(as_integer(m, &a[0], machine_string(m, a[1].string)));
}

static value call_slice(machine *m, const value *a)
{
    return machine_sequence(m, VALUE_SLICE, 3, a);
}

static value call_bounds(machine *m, const value *a)
{
    return machine_sequence(m, VALUE_TUPLE, 3, a->items);
}

static value call_indices(machine *m, const value *a)
{
    return machine_array(m, as_indices(m, a, "the indices"));
}

static value call_fitted(machine *m, const value *a)
{
    lz_dtype dtype = as_dtype(m, a, LZ_FLOAT64);
    return (value){VALUE_DTYPE,
                   .dtype = context_lacks_doubles(m->context) ? dtype_single(dtype) : dtype};
}

static value call_can_cast(machine *m, const value *a)
{
    lz_dtype from = as_dtype(m, &a[0], LZ_FLOAT64), to = as_dtype(m, &a[1], LZ_FLOAT64);
    return value_of_operand(lz_operand_bool(casting_allows(m, &a[2], from, to)));
}

static value call_named(machine *m, const value *a)
{
    (void)m;
    span name =
        a->kind == VALUE_OPERATION ? span_of(op_table[a->op].name) : builtin_name(a->function);
    return (value){VALUE_STRING, .string = name};
}

static value call_arity(machine *m, const value *a)
{
    (void)m;
    return value_of_integer(a->kind == VALUE_OPERATION ? op_table[a->op].arity : 2);
}

static value call_among(machine *m, const value *a)
{
    const char *words = machine_string(m, a[1].string);
    bool found = a->kind == VALUE_STRING && words_include(words, a->string.bytes, a->string.length);
    return value_of_operand(lz_operand_bool(found));
}

const builtin intrinsic_builtins[] = {
    {"_kind(value)", .call = call_kind},
    {"_number_kind(number)", .call = call_number_kind},
    {"_require(condition, status, message, *values)", .call = call_require},
    {"_choice(value, what, *choices)", .call = call_choice},
    {"_among(word, words)", .call = call_among},
    {"_integer(value, what)", .call = call_integer},
    {"_slice(start, stop, step=None)", .call = call_slice},
    {"_bounds(slice)", .call = call_bounds},
    {"_indices(value)", .call = call_indices},
    {"_fitted(dtype)", .call = call_fitted}, /* the 32-bit form on a device without doubles */
    {"_can_cast(source, target, casting)", .call = call_can_cast},
    {"_name(function)", .call = call_named},
    {"_arity(ufunc)", .call = call_arity},
    {0},
};
