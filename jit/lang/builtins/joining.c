/* Functions that join arrays. The parts are a tuple, a list, or an array's first axis. */
#include "jit/lang/builtin.h"
#include "jit/lang/convert.h"
#include "jit/lang/types.h"

/* A part, in the type that the call asks for. */
static lz_array part_convert(machine *m, const value *a, const value *part)
{
    lz_dtype dtype = as_dtype(m, builtin_argument(m, a, "dtype"), LZ_NO_DTYPE);
    if (dtype == LZ_NO_DTYPE)
        return as_array(m, part, "each item");
    return as_array_cast(m, part, dtype, builtin_argument(m, a, "casting"));
}

/* The items of a sequence, with leading axes added up to `least_rank`; NULL on failure. */
static lz_array *parts_of_sequence(machine *m, const value *a, int least_rank)
{
    if (!value_is_sequence(a)) {
        convert_refuse(m, a, "the first argument", "a tuple, a list or an array of arrays");
        return NULL;
    }
    lz_array *arrays = machine_allocate(m, a->count, sizeof *arrays);
    for (size_t i = 0; arrays && i < a->count; i++) {
        arrays[i] = part_convert(m, a, &a->items[i]);
        for (int rank = lz_rank(arrays[i]); rank >= 0 && rank < least_rank; rank++)
            arrays[i] = lz_expand_dims_at(machine_site(m), arrays[i], LZ_AXES(0));
    }
    return arrays;
}

/* The same for an array of parts. They are stacked already, so joining them is a view. */
static lz_array parts_of_array(machine *m, const value *a, int least_rank)
{
    if (as_length(m, a) == 0)
        machine_fail(m, LZ_ERROR_ARGUMENT, "it needs at least one array");
    lz_array parts = part_convert(m, a, a);
    for (int rank = lz_rank(parts); rank > 0 && rank <= least_rank; rank++)
        parts = lz_expand_dims_at(machine_site(m), parts, LZ_AXES(1));
    return parts;
}

static value array_join(machine *m, lz_array parts, lz_axes axes)
{
    lz_site site = machine_site(m);
    if (!axes.listed || !machine_is_fine(m))
        return machine_array(m, lz_ravel_at(site, parts));
    lz_array first = lz_take_at(site, parts, lz_operand_int(0), LZ_AXES(0));
    /* One part has the faults of all: no axes, or not that one. */
    if (machine_array(m, lz_concatenate_at(site, axes, 1, &first)).kind == VALUE_UNSET)
        return NO_VALUE;
    lz_shape shape = machine_shape(m, first);
    int axis = axes.items[0] < 0 ? axes.items[0] + shape.rank : axes.items[0];
    shape.extents[axis] *= lz_extent(parts, 0);
    lz_array beside = lz_moveaxis_at(site, parts, LZ_AXES(0), LZ_AXES(axis));
    return machine_array(m, lz_reshape_at(site, beside, shape));
}

static value join(machine *m, const value *a, int least_rank, lz_axes axes)
{
    if (a->kind == VALUE_ARRAY)
        return array_join(m, parts_of_array(m, a, least_rank), axes);
    const lz_array *arrays = parts_of_sequence(m, a, least_rank);
    return arrays ? machine_array(m, lz_concatenate_at(machine_site(m), axes, a->count, arrays))
                  : NO_VALUE;
}

static value call_concatenate(machine *m, const value *a)
{
    return join(m, a, 0, as_axes(m, &a[1], "axis"));
}

static value call_vstack(machine *m, const value *a)
{
    return join(m, a, 2, LZ_AXES(0));
}

static value call_hstack(machine *m, const value *a)
{
    int rank = a->kind == VALUE_ARRAY                 ? lz_rank(a->operand.as.array) - 1
               : value_is_sequence(a) && a->count > 0 ? lz_rank(as_array(m, a->items, "each item"))
                                                      : 0;
    return join(m, a, 1, LZ_AXES(rank > 1));
}

static value call_stack(machine *m, const value *a)
{
    int axis = as_int(m, &a[1], "axis");
    if (a->kind == VALUE_ARRAY) {
        lz_array parts = parts_of_array(m, a, 0);
        return machine_array(m, lz_moveaxis_at(machine_site(m), parts, LZ_AXES(0), LZ_AXES(axis)));
    }
    const lz_array *arrays = parts_of_sequence(m, a, 0);
    return arrays ? machine_array(m, lz_stack_at(machine_site(m), axis, a->count, arrays))
                  : NO_VALUE;
}

/* What diff puts before or after x. A single number becomes one slice across the axis. */
static lz_array margin_of(machine *m, const value *v, lz_array x, int axis)
{
    lz_array margin = as_array(m, v, "what is prepended or appended");
    lz_shape shape = machine_shape(m, x);
    if (lz_rank(margin) != 0 || axis < -shape.rank || axis >= shape.rank)
        return margin;
    shape.extents[axis < 0 ? axis + shape.rank : axis] = 1;
    return lz_broadcast_to_at(machine_site(m), margin, shape);
}

static value call_diff(machine *m, const value *a)
{
    lz_array x = as_array(m, &a[0], "a"), parts[3];
    int order = as_int(m, &a[1], "n"), axis = as_int(m, &a[2], "axis");
    size_t count = 0;
    if (a[3].kind != VALUE_NONE)
        parts[count++] = margin_of(m, &a[3], x, axis);
    parts[count++] = x;
    if (a[4].kind != VALUE_NONE)
        parts[count++] = margin_of(m, &a[4], x, axis);
    if (count > 1 && order != 0)
        x = lz_concatenate_at(machine_site(m), LZ_AXES(axis), count, parts);
    return machine_array(m, lz_diff_at(machine_site(m), x, order, axis));
}

#define CAST "*, dtype=None, casting='same_kind')"

const builtin joining_builtins[] = {
    {"concatenate(arrays, axis=0, out=None, " CAST, .call = call_concatenate},
    {"concat(arrays, axis=0, out=None, " CAST, .call = call_concatenate},
    {"stack(arrays, axis=0, out=None, " CAST, .call = call_stack},
    {"vstack(tup, " CAST, .call = call_vstack},
    {"hstack(tup, " CAST, .call = call_hstack},
    {"diff(a, n=1, axis=-1, prepend=None, append=None)", .call = call_diff},
    {0},
};
