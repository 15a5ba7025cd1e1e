/* Functions that make arrays. */
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"
#include "jit/ops/sequences.h"

#include <math.h>

static value call_asarray(machine *m, const value *a)
{
    return machine_array(m, as_array_of(m, &a[0], as_dtype(m, &a[1], LZ_NO_DTYPE), "the argument"));
}

static value call_array(machine *m, const value *a)
{
    value given = call_asarray(m, a);
    lz_array x = as_array(m, &given, "object");
    int least_rank = as_int(m, builtin_argument(m, a, "ndmin"), "ndmin");
    for (int rank = lz_rank(x); rank >= 0 && rank < least_rank; rank = lz_rank(x))
        x = lz_expand_dims_at(machine_site(m), x, LZ_AXES(0));
    return machine_array(m, x);
}

static value call_full(machine *m, const value *a)
{
    lz_shape shape = as_shape(m, &a[0], "shape");
    lz_operand fill = as_operand(m, &a[1], "fill_value");
    lz_dtype dtype = as_dtype(m, &a[2], LZ_NO_DTYPE);
    return machine_new_array(m, lz_full_at(machine_site(m), m->context, dtype, shape, fill));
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
    lz_shape shape =
        a[5].kind == VALUE_NONE ? machine_shape(m, model) : as_shape(m, &a[5], "shape");
    return machine_new_array(m, lz_full_at(machine_site(m), m->context, dtype, shape, fill));
}

static value call_filled_like(machine *m, const value *a)
{
    return call_full_like(
        m, (const value[]){a[0], value_of_integer(m->function->fill), a[1], a[2], a[3], a[4]});
}

static value call_arange(machine *m, const value *a)
{
    bool only_stop = a[1].kind == VALUE_NONE;
    if (only_stop && a[0].kind == VALUE_NONE)
        return machine_fail(m, LZ_ERROR_PROGRAM, "'stop' is missing");
    bool from_zero = only_stop || a[0].kind == VALUE_NONE;
    typed_number start =
        from_zero ? typed_plain(lz_operand_int(0)) : as_typed_number(m, &a[0], "start");
    typed_number stop = as_typed_number(m, &a[only_stop ? 0 : 1], "stop");
    typed_number stride = a[2].kind == VALUE_NONE ? typed_plain(lz_operand_int(1))
                                                  : as_typed_number(m, &a[2], "step");
    lz_dtype dtype = as_dtype(m, &a[3], LZ_NO_DTYPE);
    return machine_array(m, range_make(machine_site(m), m->context, dtype, start, stop, stride));
}

static value linspace_step(machine *m, lz_operand start, lz_operand stop, int64_t intervals)
{
    lz_site site = machine_site(m);
    if (intervals <= 0)
        return value_of_operand(lz_operand_float((double)NAN));
    lz_array first = lz_linspace_at(site, m->context, LZ_NO_DTYPE, start, stop, 1, true);
    lz_array end = lz_astype_at(site, stop, lz_dtype_of(first));
    lz_array width =
        lz_sub_at(site, LZ_OPERAND(end), LZ_OPERAND(lz_astype_at(site, start, lz_dtype_of(first))));
    return machine_array(m, lz_div_at(site, LZ_OPERAND(width), lz_operand_int(intervals)));
}

static value call_linspace(machine *m, const value *a)
{
    lz_operand start = as_operand(m, &a[0], "start");
    lz_operand stop = as_operand(m, &a[1], "stop");
    int64_t count = as_integer(m, &a[2], "num");
    bool endpoint = as_flag(m, &a[3], "endpoint"), gives_step = as_flag(m, &a[4], "retstep");
    lz_dtype dtype = as_dtype(m, &a[5], LZ_NO_DTYPE);
    int axis = as_int(m, &a[6], "axis");
    lz_site site = machine_site(m);
    lz_array spaced = lz_linspace_at(site, m->context, dtype, start, stop, count, endpoint);
    value values = machine_array(m, lz_moveaxis_at(site, spaced, LZ_AXES(0), LZ_AXES(axis)));
    if (!gives_step || !machine_is_fine(m))
        return values;
    value both[] = {values, linspace_step(m, start, stop, count - endpoint)};
    return machine_sequence(m, VALUE_TUPLE, 2, both);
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

/* The order in memory is the planner's choice, so `order` changes nothing. */
#define PLACE "*, device=None, like=None)"
#define FILLED "(shape, dtype=None, order='C', " PLACE
#define LIKE "dtype=None, order='K', subok=True, shape=None, *, device=None)"

const builtin creation_builtins[] = {
    {"array(object, dtype=None, *, copy=True, order='K', subok=False, ndmin=0, like=None)",
     .call = call_array},
    {"asarray(a, dtype=None, order=None, *, device=None, copy=None, like=None)",
     .call = call_asarray},
    {"full(shape, fill_value, dtype=None, order='C', " PLACE, .call = call_full},
    {"zeros" FILLED, call_filled, .fill = 0},
    {"ones" FILLED, call_filled, .fill = 1},
    {"empty" FILLED, call_filled, .fill = 0},
    {"full_like(a, fill_value, " LIKE, .call = call_full_like},
    {"zeros_like(a, " LIKE, call_filled_like, .fill = 0},
    {"ones_like(a, " LIKE, call_filled_like, .fill = 1},
    {"empty_like(a, " LIKE, call_filled_like, .fill = 0},
    {"arange(start=None, stop=None, step=1, dtype=None, " PLACE, .call = call_arange},
    {"linspace(start, stop, num=50, endpoint=True, retstep=False, dtype=None, axis=0, *, "
     "device=None)",
     .call = call_linspace},
    {"eye(N, M=None, k=0, dtype=None, order='C', " PLACE, .call = call_eye},
    {"identity(n, dtype=None, *, like=None)", .call = call_identity},
    {0},
};
