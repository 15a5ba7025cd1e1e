/* Random numbers: the methods of NumPy's Generator, with a key in place of its state. */
#include "jit/ops/random.h"
#include "jit/base/shape.h"
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"
#include "jit/lang/operators.h"

static uint64_t as_key(machine *m, const value *v, const char *what)
{
    value number = value_of_operand(as_number(m, v, what));
    if (!number_is_whole(number.operand))
        convert_refuse(m, &number, what, "an integer");
    return number.operand.as.natural;
}

/* Without a size, the shape is that of the parameters. Those that do not fit are refused later. */
static lz_shape as_size(machine *m, const value *size, size_t count, const lz_operand *parameters)
{
    if (size->kind != VALUE_NONE)
        return as_shape(m, size, "size");
    lz_shape shape = {0};
    for (size_t i = 0; i < count && machine_is_fine(m); i++) {
        if (parameters[i].kind == LZ_OPERAND_ARRAY) {
            lz_shape own = machine_shape(m, parameters[i].as.array);
            shape_broadcast(&shape, &own);
        }
    }
    return shape;
}

/* `rest` is the size, the type and the key. */
static value draw(machine *m, const lz_operand *parameters, const value *rest)
{
    lz_shape shape = as_size(m, &rest[0], 2, parameters);
    lz_dtype dtype = as_dtype(m, &rest[1], LZ_FLOAT64);
    uint64_t key = as_key(m, &rest[2], "key");
    return machine_array(m, m->function->draw(machine_site(m), m->context, dtype, shape, key,
                                              parameters[0], parameters[1]));
}

static value call_scaled(machine *m, const value *a)
{
    lz_operand parameters[] = {as_operand(m, &a[0], "the first argument"),
                               as_operand(m, &a[1], "the second argument")};
    return draw(m, parameters, a + 2);
}

static value call_standard(machine *m, const value *a)
{
    return draw(m, (const lz_operand[]){lz_operand_int(0), lz_operand_int(1)}, a);
}

static value call_integers(machine *m, const value *a)
{
    bool only_high = a[1].kind == VALUE_NONE;
    lz_operand bounds[] = {only_high ? lz_operand_int(0) : as_number(m, &a[0], "low"),
                           as_number(m, &a[only_high ? 0 : 1], "high")};
    lz_shape shape = as_size(m, &a[2], 0, NULL);
    lz_dtype dtype = as_dtype(m, &a[3], LZ_INT64);
    bool endpoint = as_flag(m, &a[4], "endpoint");
    uint64_t key = as_key(m, &a[5], "key");
    return machine_array(m,
                         (endpoint ? random_integers_through : lz_random_integers_at)(
                             machine_site(m), m->context, dtype, shape, key, bounds[0], bounds[1]));
}

static value call_bits(machine *m, const value *a)
{
    lz_shape shape = as_size(m, &a[0], 0, NULL);
    lz_dtype dtype = as_dtype(m, &a[1], LZ_UINT32);
    uint64_t key = as_key(m, &a[2], "key");
    return machine_array(m, lz_random_bits_at(machine_site(m), m->context, dtype, shape, key));
}

static value call_subkey(machine *m, const value *a)
{
    uint64_t key = as_key(m, &a[0], "key");
    return value_of_operand(lz_operand_uint(lz_subkey(key, as_key(m, &a[1], "index"))));
}

#define REST "size=None, dtype=None, *, key)"

const builtin random_builtins[] = {
    {"random.random(" REST, call_standard, .draw = lz_random_uniform_at},
    {"random.uniform(low=0, high=1, " REST, call_scaled, .draw = lz_random_uniform_at},
    {"random.standard_normal(" REST, call_standard, .draw = lz_random_normal_at},
    {"random.normal(loc=0, scale=1, " REST, call_scaled, .draw = lz_random_normal_at},
    {"random.integers(low, high=None, size=None, dtype=None, endpoint=False, *, key)",
     .call = call_integers},
    {"random.bits(" REST, .call = call_bits},
    {"random.subkey(key, index)", .call = call_subkey},
    {0},
};
