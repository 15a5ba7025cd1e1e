#include "jit/lang/convert.h"

#include "jit/lang/control.h"
#include "jit/lang/iterable.h"
#include "jit/lang/operators.h"
#include "jit/lang/types.h"
#include "jit/lang/varying.h"

#include <limits.h>

value convert_refuse(machine *m, const value *v, const char *what, const char *wanted)
{
    return machine_fail(m, LZ_ERROR_PROGRAM, "%s must be %s, not %s", what, wanted,
                        value_describe(v));
}

lz_operand as_operand(machine *m, const value *v, const char *what)
{
    if (v->kind == VALUE_VARYING)
        return as_number(m, v, what);
    bool ready = v->kind == VALUE_NUMBER || v->kind == VALUE_ARRAY;
    return ready ? v->operand : lz_operand_array(as_array(m, v, what));
}

lz_array as_indices(machine *m, const value *v, const char *what)
{
    const value *first = v;
    for (int axis = 0; axis < LZ_MAX_RANK && value_is_sequence(first) && first->count > 0; axis++)
        first = first->items;
    return as_array_of(m, v, value_is_sequence(first) ? LZ_INT64 : LZ_NO_DTYPE, what);
}

static bool is_scalar_array(const value *v)
{
    return v->kind == VALUE_ARRAY && lz_rank(v->operand.as.array) == 0;
}

lz_operand as_number(machine *m, const value *v, const char *what)
{
    if (v->kind == VALUE_NUMBER)
        return v->operand;
    if (!is_scalar_array(v) && v->kind != VALUE_VARYING)
        convert_refuse(m, v, what, "a single number");
    if (!machine_is_fine(m))
        return lz_operand_int(0);
    lz_array array = v->kind == VALUE_VARYING ? v->varying.array : v->operand.as.array;
    lz_dtype dtype = lz_dtype_of(array);
    if (control_must_guess(m))
        return control_guess_number(m, array);
    /* A short float has no C type, so it is read by way of a double. */
    bool is_short = dtype_is_short_float(dtype);
    double element[2] = {0};
    lz_site site = machine_site(m);
    machine_check(m, is_short
                         ? lz_item_double_at(site, array, element)
                         : lz_read_at(site, array, element, lz_dtype_size(dtype), LZ_NO_DTYPE));
    return number_from_element(element, is_short ? LZ_FLOAT64 : dtype);
}

typed_number as_typed_number(machine *m, const value *v, const char *what)
{
    lz_operand number = as_number(m, v, what);
    return (typed_number){number,
                          is_scalar_array(v) ? lz_dtype_of(v->operand.as.array) : LZ_NO_DTYPE};
}

int64_t as_integer(machine *m, const value *v, const char *what)
{
    value known = machine_settle(m, v);
    v = &known;
    bool whole = v->kind == VALUE_NUMBER
                     ? number_is_whole(v->operand)
                     : is_scalar_array(v) && dtype_is_integer(lz_dtype_of(v->operand.as.array));
    if (!whole)
        convert_refuse(m, v, what, "an integer");
    lz_operand number = as_number(m, v, what);
    if (number.kind == LZ_OPERAND_UINT && number.as.natural > INT64_MAX)
        machine_fail(m, LZ_ERROR_ARGUMENT, "%s must be less than 2 ** 63", what);
    return machine_is_fine(m) ? number.as.integer : 0;
}

static int int_from(machine *m, int64_t integer, const char *what)
{
    if (integer >= INT_MIN && integer <= INT_MAX)
        return (int)integer;
    machine_fail(m, LZ_ERROR_ARGUMENT, "%s is out of range: %lld", what, (long long)integer);
    return 0;
}

int as_int(machine *m, const value *v, const char *what)
{
    return int_from(m, as_integer(m, v, what), what);
}

double as_real(machine *m, const value *v, const char *what)
{
    value number = value_of_operand(as_number(m, v, what));
    if (number.operand.kind == LZ_OPERAND_COMPLEX)
        convert_refuse(m, &number, what, "real");
    return number_real(number.operand);
}

bool as_flag(machine *m, const value *v, const char *what)
{
    value known = machine_settle(m, v);
    v = &known;
    if (v->kind == VALUE_NUMBER && number_is_whole(v->operand))
        return v->operand.as.integer != 0;
    convert_refuse(m, v, what, "True or False");
    return false;
}

int64_t as_length(machine *m, const value *v)
{
    if (value_is_sequence(v))
        return (int64_t)v->count;
    if (v->kind == VALUE_RANGE) {
        value count = iterable_count(m, v);
        return as_integer(m, &count, "the length of a range");
    }
    if (v->kind == VALUE_ARRAY && !is_scalar_array(v))
        return machine_shape(m, v->operand.as.array).extents[0];
    if (v->kind == VALUE_ARRAY)
        machine_fail(m, LZ_ERROR_SHAPE, "a 0-d array has no length");
    else
        machine_fail(m, LZ_ERROR_PROGRAM, "%s has no length", value_describe(v));
    return 0;
}

int as_integers(machine *m, const value *v, const char *what, int room, int64_t *integers)
{
    if (!value_is_sequence(v) && v->kind != VALUE_RANGE &&
        (v->kind != VALUE_ARRAY || is_scalar_array(v))) {
        integers[0] = as_integer(m, v, what);
        return 1;
    }
    int64_t count = as_length(m, v);
    if (count > room) {
        machine_fail(m, LZ_ERROR_SHAPE, "%s has %lld entries, and the limit is %d", what,
                     (long long)count, room);
        return 0;
    }
    for (int i = 0; i < count; i++) {
        value position = value_of_integer(i);
        value item = machine_index(m, v, &position);
        integers[i] = as_integer(m, &item, what);
    }
    return (int)count;
}

lz_shape as_shape(machine *m, const value *v, const char *what)
{
    lz_shape shape = {0};
    shape.rank = as_integers(m, v, what, LZ_MAX_RANK, shape.extents);
    return shape;
}

lz_axes as_axes(machine *m, const value *v, const char *what)
{
    if (v->kind == VALUE_NONE)
        return LZ_ALL_AXES;
    lz_shape listed = as_shape(m, v, what);
    lz_axes axes = {.listed = true, .count = listed.rank};
    for (int i = 0; i < listed.rank; i++)
        axes.items[i] = int_from(m, listed.extents[i], what);
    return axes;
}

lz_dtype as_dtype(machine *m, const value *v, lz_dtype otherwise)
{
    if (v->kind == VALUE_NONE)
        return otherwise;
    if (v->kind == VALUE_DTYPE || v->kind == VALUE_PLAIN_TYPE)
        return v->dtype;
    lz_dtype spelt = v->kind == VALUE_STRING ? dtype_of_string(v->string) : LZ_NO_DTYPE;
    if (spelt != LZ_NO_DTYPE)
        return spelt;
    if (v->kind == VALUE_STRING)
        machine_fail(m, LZ_ERROR_PROGRAM,
                     "that string is not the name of a type, as 'float32' and '<f4' are");
    else
        convert_refuse(m, v, "dtype", "a type such as float32");
    return LZ_BOOL;
}

int as_choice(machine *m, const value *v, const char *what, const char *const *choices)
{
    for (int i = 0; v->kind == VALUE_STRING && choices[i]; i++)
        if (span_is(v->string, choices[i]))
            return i;
    text listing = {0};
    for (int i = 0; choices[i]; i++)
        text_print(&listing, "%s'%s'", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    machine_fail(m, LZ_ERROR_PROGRAM, "%s must be %s", what, text_string(&listing));
    text_free(&listing);
    return 0;
}
