/* Functions that make arrays. */
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"

static value call_asarray(machine *m, const value *a)
{
    return machine_array(m, as_array_of(m, &a[0], as_dtype(m, &a[1], LZ_NO_DTYPE), "the argument"));
}

static value call_full(machine *m, const value *a)
{
    lz_shape shape = as_shape(m, &a[0], "shape");
    lz_operand fill = as_operand(m, &a[1], "fill_value");
    lz_dtype dtype = as_dtype(m, &a[2], LZ_NO_DTYPE);
    return machine_array(m, lz_full_at(machine_site(m), m->context, dtype, shape, fill));
}

static value call_filled(machine *m, const value *a)
{
    value dtype = {VALUE_DTYPE, .dtype = as_dtype(m, &a[1], LZ_FLOAT64)};
    return call_full(m, (const value[]){a[0], value_of_integer(m->function->fill), dtype});
}

static value call_full_like(machine *m, const value *a)
{
    lz_array model = as_array(m, &a[0], "a");
    lz_operand fill = as_operand(m, &a[1], "fill_value");
    lz_dtype dtype = as_dtype(m, &a[2], lz_dtype_of(model));
    lz_shape shape = a[3].kind == VALUE_NONE ? lz_extents(model) : as_shape(m, &a[3], "shape");
    return machine_array(m, lz_full_at(machine_site(m), m->context, dtype, shape, fill));
}

static value call_filled_like(machine *m, const value *a)
{
    return call_full_like(m,
                          (const value[]){a[0], value_of_integer(m->function->fill), a[1], a[2]});
}

static value call_arange(machine *m, const value *a)
{
    bool only_stop = a[1].kind == VALUE_NONE;
    if (only_stop && a[0].kind == VALUE_NONE)
        return machine_fail(m, LZ_ERROR_PROGRAM, "'stop' is missing");
    bool from_zero = only_stop || a[0].kind == VALUE_NONE;
    lz_operand start = from_zero ? lz_operand_int(0) : as_number(m, &a[0], "start");
    lz_operand stop = as_number(m, &a[only_stop ? 0 : 1], "stop");
    lz_operand stride = as_number(m, &a[2], "step");
    lz_dtype dtype = as_dtype(m, &a[3], LZ_NO_DTYPE);
    return machine_array(m, lz_arange_at(machine_site(m), m->context, dtype, start, stop, stride));
}

static value call_linspace(machine *m, const value *a)
{
    lz_operand start = as_number(m, &a[0], "start");
    lz_operand stop = as_number(m, &a[1], "stop");
    int64_t count = as_integer(m, &a[2], "num");
    bool endpoint = as_flag(m, &a[3], "endpoint");
    lz_dtype dtype = as_dtype(m, &a[4], LZ_NO_DTYPE);
    /* Bounds that are arrays are not weak: NumPy gives float32 for linspace(min(x), max(x)). */
    if (dtype == LZ_NO_DTYPE && (a[0].kind == VALUE_ARRAY || a[1].kind == VALUE_ARRAY)) {
        value sum = machine_operation(m, OP_ADD, a);
        dtype = lz_dtype_of(as_array(m, &sum, "start"));
        dtype = dtype_is_inexact(dtype) ? dtype : LZ_NO_DTYPE;
    }
    return machine_array(
        m, lz_linspace_at(machine_site(m), m->context, dtype, start, stop, count, endpoint));
}

static value call_eye(machine *m, const value *a)
{
    int64_t rows = as_integer(m, &a[0], "N");
    int64_t columns = a[1].kind == VALUE_NONE ? rows : as_integer(m, &a[1], "M");
    int64_t diagonal = as_integer(m, &a[2], "k");
    lz_dtype dtype = as_dtype(m, &a[3], LZ_NO_DTYPE);
    return machine_array(m, lz_eye_at(machine_site(m), m->context, dtype, rows, columns, diagonal));
}

static value call_identity(machine *m, const value *a)
{
    return call_eye(m, (const value[]){a[0], a[0], value_of_integer(0), a[1]});
}

const builtin creation_builtins[] = {
    {"array(object, dtype=None)", .call = call_asarray},
    {"asarray(a, dtype=None)", .call = call_asarray},
    {"full(shape, fill_value, dtype=None)", .call = call_full},
    {"zeros(shape, dtype=None)", call_filled, .fill = 0},
    {"ones(shape, dtype=None)", call_filled, .fill = 1},
    {"empty(shape, dtype=None)", call_filled, .fill = 0},
    {"full_like(a, fill_value, dtype=None, *, shape=None)", .call = call_full_like},
    {"zeros_like(a, dtype=None, *, shape=None)", call_filled_like, .fill = 0},
    {"ones_like(a, dtype=None, *, shape=None)", call_filled_like, .fill = 1},
    {"empty_like(a, dtype=None, *, shape=None)", call_filled_like, .fill = 0},
    {"arange(start=None, stop=None, step=1, dtype=None)", .call = call_arange},
    {"linspace(start, stop, num=50, endpoint=True, *, dtype=None)", .call = call_linspace},
    {"eye(N, M=None, k=0, dtype=None)", .call = call_eye},
    {"identity(n, dtype=None)", .call = call_identity},
    {0},
};
