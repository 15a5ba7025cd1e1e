/* x[index], for arrays and for tuples and lists. */
#include "jit/lang/convert.h"
#include "jit/ops/selection.h"

enum {
    /* Each uses up an axis of the array or adds one to the result, apart from one ellipsis. */
    MAX_SUBSCRIPTS = 2 * LZ_MAX_RANK + 1
};

static int64_t slice_part(machine *m, const value *part, int64_t absent)
{
    if (part->kind == VALUE_NONE)
        return absent;
    int64_t integer = as_integer(m, part, "each part of a slice");
    return integer == LZ_NONE ? LZ_NONE + 1 : integer;
}

static lz_subscript as_slice(machine *m, const value *slice)
{
    lz_subscript subscript = {.kind = LZ_SUBSCRIPT_SLICE};
    subscript.start = slice_part(m, &slice->items[0], LZ_NONE);
    subscript.stop = slice_part(m, &slice->items[1], LZ_NONE);
    subscript.step = slice_part(m, &slice->items[2], 1);
    return subscript;
}

static lz_subscript as_subscript(machine *m, const value *v)
{
    if (v->kind == VALUE_NONE)
        return LZ_NEWAXIS;
    if (v->kind == VALUE_ELLIPSIS)
        return LZ_ELLIPSIS;
    if (v->kind == VALUE_SLICE)
        return as_slice(m, v);
    bool is_mask = v->kind == VALUE_NUMBER && v->operand.kind == LZ_OPERAND_BOOL;
    if (v->kind != VALUE_ARRAY && !value_is_sequence(v) && !is_mask)
        return (lz_subscript){LZ_SUBSCRIPT_INTEGER, .start = as_integer(m, v, "an index")};
    return (lz_subscript){LZ_SUBSCRIPT_ARRAY, .array = as_indices(m, v, "an index")};
}

static size_t as_subscripts(machine *m, const value *index, lz_subscript *subscripts)
{
    bool several = index->kind == VALUE_TUPLE;
    size_t count = several ? index->count : 1;
    if (count > MAX_SUBSCRIPTS) {
        machine_fail(m, LZ_ERROR_SHAPE, "%zu subscripts are too many for any array", count);
        return 0;
    }
    for (size_t i = 0; i < count; i++)
        subscripts[i] = as_subscript(m, several ? &index->items[i] : index);
    return count;
}

static value sequence_slice(machine *m, const value *sequence, lz_subscript slice)
{
    if (slice.step == 0)
        return machine_fail(m, LZ_ERROR_ARGUMENT, "the step of a slice must not be 0");
    int64_t count = slice_resolve(&slice, (int64_t)sequence->count);
    if (slice.step == 1)
        return (value){sequence->kind, .items = sequence->items + slice.start,
                       .count = (size_t)count};
    value *items = machine_allocate(m, (size_t)count, sizeof *items);
    for (int64_t i = 0; items && i < count; i++)
        items[i] = sequence->items[slice.start + i * slice.step];
    return items ? (value){sequence->kind, .items = items, .count = (size_t)count} : NO_VALUE;
}

static value sequence_index(machine *m, const value *sequence, const value *index)
{
    if (index->kind == VALUE_SLICE)
        return sequence_slice(m, sequence, as_slice(m, index));
    int64_t length = (int64_t)sequence->count;
    int64_t position = as_integer(m, index, "an index into a tuple or a list");
    if (position < -length || position >= length)
        return machine_fail(m, LZ_ERROR_INDEX, "index %lld is out of range for %s of length %lld",
                            (long long)position, value_describe(sequence), (long long)length);
    value item = sequence->items[position < 0 ? position + length : position];
    item.is_new = false;
    item.variable = 0;
    return item;
}

value machine_index(machine *m, const value *x, const value *index)
{
    if (value_is_sequence(x))
        return sequence_index(m, x, index);
    if (x->kind != VALUE_ARRAY)
        return machine_fail(m, LZ_ERROR_PROGRAM, "%s cannot be indexed", value_describe(x));
    lz_subscript subscripts[MAX_SUBSCRIPTS];
    size_t count = as_subscripts(m, index, subscripts);
    return machine_array(m, lz_index_at(machine_site(m), x->operand.as.array, count, subscripts));
}

value machine_assign(machine *m, assignment *how, const value *x, const value *index,
                     const value *update)
{
    if (x->kind != VALUE_ARRAY)
        return machine_fail(m, LZ_ERROR_PROGRAM,
                            "only an array's elements can be assigned, not %s's",
                            value_describe(x));
    lz_array base = x->operand.as.array;
    lz_subscript subscripts[MAX_SUBSCRIPTS];
    size_t count = as_subscripts(m, index, subscripts);
    const char *what = "the value to assign";
    lz_operand operand = value_is_sequence(update)
                             ? lz_operand_array(as_array_of(m, update, lz_dtype_of(base), what))
                             : as_operand(m, update, what);
    return machine_array(m, how(machine_site(m), base, operand, count, subscripts));
}
