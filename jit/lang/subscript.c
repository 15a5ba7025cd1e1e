/* x[index], for arrays and for tuples and lists. */
#include "jit/lang/builtin.h"
#include "jit/lang/control.h"
#include "jit/lang/convert.h"
#include "jit/lang/iterable.h"
#include "jit/lang/sharing.h"
#include "jit/lang/varying.h"
#include "jit/ops/selection.h"

enum {
    /* Each uses up an axis of the array or adds one to the result, apart from one ellipsis. */
    MAX_SUBSCRIPTS = 2 * LZ_MAX_RANK + 1,
    MAX_ASSIGNED_LIST = 1024 /* an assignment to an item copies them all */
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
    if (v->kind != VALUE_ARRAY && v->kind != VALUE_RANGE && !value_is_sequence(v) && !is_mask)
        return (lz_subscript){LZ_SUBSCRIPT_INTEGER, .start = as_integer(m, v, "an index")};
    control_note_hazard(m);
    return (lz_subscript){LZ_SUBSCRIPT_ARRAY, .array = as_indices(m, v, "an index")};
}

/* The number of axes that it names. */
static int subscript_width(const lz_subscript *subscript)
{
    if (subscript->kind == LZ_SUBSCRIPT_ARRAY && lz_dtype_of(subscript->array) == LZ_BOOL)
        return lz_rank(subscript->array);
    return subscript->kind != LZ_SUBSCRIPT_NEWAXIS && subscript->kind != LZ_SUBSCRIPT_ELLIPSIS;
}

/* Fills in those that vary, which need the extents of their axes. */
static void subscripts_move(machine *m, lz_array x, size_t count, const value *items,
                            lz_subscript *subscripts)
{
    int spare = lz_rank(x), axis = 0;
    for (size_t i = 0; i < count; i++)
        spare -= subscript_width(&subscripts[i]);
    for (size_t i = 0; i < count && spare >= 0; i++) {
        int width = subscript_width(&subscripts[i]);
        if (subscripts[i].kind == LZ_SUBSCRIPT_ELLIPSIS) {
            width = spare;
            spare = 0;
        } else if (subscript_varies(&items[i])) {
            int64_t extent = lz_extent(x, axis);
            if (extent < 0)
                machine_check(m, lz_last_status());
            else if (!subscript_move(m, &items[i], extent, &subscripts[i]))
                subscripts[i] = as_subscript(m, &items[i]);
        }
        axis += width;
    }
}

static size_t as_subscripts(machine *m, lz_array x, const value *index, lz_subscript *subscripts)
{
    bool several = index->kind == VALUE_TUPLE;
    size_t count = several ? index->count : 1;
    if (count > MAX_SUBSCRIPTS) {
        machine_fail(m, LZ_ERROR_SHAPE, "%zu subscripts are too many for any array", count);
        return 0;
    }
    const value *items = several ? index->items : index;
    bool any_varies = false;
    for (size_t i = 0; i < count; i++) {
        bool varies = subscript_varies(&items[i]);
        subscripts[i] = varies ? LZ_ALL : as_subscript(m, &items[i]);
        any_varies = any_varies || varies;
    }
    if (any_varies && machine_is_fine(m))
        subscripts_move(m, x, count, items, subscripts);
    return count;
}

static value sequence_slice(machine *m, const value *sequence, lz_subscript slice)
{
    if (slice.step == 0)
        return machine_fail(m, LZ_ERROR_ARGUMENT, "the step of a slice must not be 0");
    int64_t count = slice_resolve(&slice, (int64_t)sequence->count);
    value part = {sequence->kind, .object = sequence->kind == VALUE_LIST ? ++m->objects : 0,
                  .items = sequence->items + slice.start, .count = (size_t)count};
    if (slice.step == 1)
        return part;
    value *items = machine_allocate(m, (size_t)count, sizeof *items);
    for (int64_t i = 0; items && i < count; i++)
        items[i] = sequence->items[slice.start + i * slice.step];
    part.items = items;
    return items ? part : NO_VALUE;
}

/* -1 after a failure. */
static int64_t item_position(machine *m, const value *sequence, const value *index)
{
    int64_t length = as_length(m, sequence);
    int64_t position = as_integer(m, index, "an index into a tuple or a list");
    if (position < -length || position >= length)
        machine_fail(m, LZ_ERROR_INDEX, "index %lld is out of range for %s of length %lld",
                     (long long)position, value_describe(sequence), (long long)length);
    return !machine_is_fine(m) ? -1 : position < 0 ? position + length : position;
}

static value sequence_index(machine *m, const value *sequence, const value *index)
{
    if (index->kind == VALUE_SLICE && sequence->kind != VALUE_RANGE)
        return sequence_slice(m, sequence, as_slice(m, index));
    value position = value_of_integer(item_position(m, sequence, index));
    if (!machine_is_fine(m))
        return NO_VALUE;
    if (sequence->kind == VALUE_RANGE)
        return iterable_item(m, sequence, &position);
    value item = sequence->items[position.operand.as.integer];
    item.is_new = false;
    item.variable = 0;
    return item;
}

static bool subscripts_give_view(size_t count, const lz_subscript *subscripts)
{
    for (size_t i = 0; i < count; i++)
        if (subscripts[i].kind == LZ_SUBSCRIPT_ARRAY && lz_rank(subscripts[i].array) > 0)
            return false;
    return true;
}

value machine_index(machine *m, const value *x, const value *index)
{
    if (value_is_sequence(x) || x->kind == VALUE_RANGE)
        return sequence_index(m, x, index);
    if (x->kind == VALUE_FUNCTION && x->function->use == USE_SUBSCRIPT)
        return machine_call(m, x, 1, index, false);
    if (x->kind != VALUE_ARRAY)
        return machine_fail(m, LZ_ERROR_PROGRAM, "%s cannot be indexed", value_describe(x));
    lz_array whole = x->operand.as.array;
    lz_subscript subscripts[MAX_SUBSCRIPTS];
    size_t count = as_subscripts(m, whole, index, subscripts);
    value part = machine_array(m, lz_index_at(machine_site(m), whole, count, subscripts));
    return m->control && subscripts_give_view(count, subscripts) ? value_as_view(part, x) : part;
}

static value list_assign(machine *m, const value *list, const value *index, const value *item)
{
    if (list->count > MAX_ASSIGNED_LIST)
        return machine_fail(m, LZ_ERROR_LIMIT,
                            "a list whose items are assigned has at most %d: use an array",
                            MAX_ASSIGNED_LIST);
    int64_t position = item_position(m, list, index);
    value changed = machine_sequence(m, VALUE_LIST, list->count, list->items);
    if (machine_is_fine(m))
        ((value *)changed.items)[position] = *item;
    return changed;
}

value machine_assign(machine *m, assignment *how, const value *x, const value *index,
                     const value *update)
{
    if (x->kind == VALUE_LIST && how == lz_assign_at)
        return list_assign(m, x, index, update);
    if (x->kind != VALUE_ARRAY)
        return machine_fail(m, LZ_ERROR_PROGRAM,
                            "only an array's elements can be assigned, not %s's",
                            value_describe(x));
    lz_array base = x->operand.as.array;
    lz_subscript subscripts[MAX_SUBSCRIPTS];
    size_t count = as_subscripts(m, base, index, subscripts);
    const char *what = "the value to assign";
    /* add.at promotes a plain number by its own rules. */
    bool converts = value_is_sequence(update) ||
                    (update->kind == VALUE_VARYING &&
                     (how == lz_assign_at ||
                      dtype_takes_kind(lz_dtype_of(base), lz_dtype_of(update->varying.array))));
    lz_operand operand = converts
                             ? lz_operand_array(as_array_of(m, update, lz_dtype_of(base), what))
                             : as_operand(m, update, what);
    return machine_array(m, how(machine_site(m), base, operand, count, subscripts));
}
