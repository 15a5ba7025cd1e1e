#include "jit/lang/iterable.h"

#include "jit/lang/builtin.h"
#include "jit/lang/control.h"
#include "jit/lang/convert.h"
#include "jit/lang/leaves.h"
#include "jit/lang/varying.h"

#include <string.h>

enum {
    MAX_ITERABLE_PARTS = 64, /* of a zip and all that is in it; this bounds the recursions below */
    MAX_GATHERED_ITEMS = 1 << 16,
    MAX_APPENDED_ITEMS = 1 << 20
};

enum {
    START,
    STOP,
    STEP
};

static value plain_offset(machine *m, const value *v, int64_t offset)
{
    value amount = value_of_integer(offset);
    return machine_binary(m, OP_ADD, v, &amount);
}

/* ---- Counts and items ---- */

static value range_count(machine *m, const value *range)
{
    int64_t stride = range->items[STEP].operand.as.integer;
    value size =
        value_of_operand(lz_operand_uint(stride < 0 ? -(uint64_t)stride : (uint64_t)stride));
    const value *low = &range->items[stride < 0 ? STOP : START];
    const value *high = &range->items[stride < 0 ? START : STOP];
    if (low->kind == VALUE_NUMBER && high->kind == VALUE_NUMBER &&
        high->operand.as.integer <= low->operand.as.integer)
        return value_of_integer(0);
    value count = machine_binary(m, OP_SUBTRACT, high, low);
    if (size.operand.as.natural > 1) {
        count = plain_offset(m, &count, -1);
        count = machine_binary(m, OP_FLOOR_DIVIDE, &count, &size);
        count = plain_offset(m, &count, 1);
    }
    if (count.kind == VALUE_NUMBER && count.operand.kind == LZ_OPERAND_UINT)
        return value_of_integer(INT64_MAX);
    return count;
}

static value zip_count(machine *m, const value *zip)
{
    int64_t fewest = zip->count > 0 ? INT64_MAX : 0;
    for (size_t i = 0; i < zip->count; i++) {
        value count = iterable_count(m, &zip->items[i]);
        int64_t own = as_integer(m, &count, "a length");
        fewest = own < fewest ? own : fewest;
    }
    return value_of_integer(fewest);
}

value iterable_count(machine *m, const value *v)
{
    if (v->kind == VALUE_RANGE)
        return range_count(m, v);
    if (v->kind == VALUE_ZIP)
        return zip_count(m, v);
    if (v->kind == VALUE_ENUMERATE || v->kind == VALUE_REVERSED)
        return iterable_count(m, v->items);
    if (value_is_plain(v))
        return machine_fail(m, LZ_ERROR_PROGRAM, "a number has no items: to count, write range(n)");
    if (v->kind != VALUE_ARRAY && !value_is_sequence(v))
        return machine_fail(m, LZ_ERROR_PROGRAM, "%s has no items", value_describe(v));
    return value_of_integer(as_length(m, v));
}

static value range_item(machine *m, const value *range, const value *position)
{
    const value *parts = range->items;
    if (position->kind == VALUE_NUMBER && parts[START].kind == VALUE_NUMBER)
        return value_of_integer(
            (int64_t)(parts[START].operand.as.natural +
                      position->operand.as.natural * parts[STEP].operand.as.natural));
    value item = machine_binary(m, OP_MULTIPLY, position, &parts[STEP]);
    item = machine_binary(m, OP_ADD, &item, &parts[START]);
    return varying_before(m, item, &parts[STOP], parts[STEP].operand.as.integer > 0);
}

static value zip_item(machine *m, const value *zip, const value *position)
{
    value *items = machine_allocate(m, zip->count, sizeof *items);
    for (size_t i = 0; items && i < zip->count; i++)
        items[i] = iterable_item(m, &zip->items[i], position);
    return items ? (value){VALUE_TUPLE, .items = items, .count = zip->count} : NO_VALUE;
}

value iterable_item(machine *m, const value *v, const value *position)
{
    value parts[2];
    switch (v->kind) {
    case VALUE_RANGE:
        return range_item(m, v, position);
    case VALUE_ZIP:
        return zip_item(m, v, position);
    case VALUE_ENUMERATE:
        parts[0] = machine_binary(m, OP_ADD, position, &v->items[1]);
        parts[1] = iterable_item(m, v->items, position);
        return machine_sequence(m, VALUE_TUPLE, 2, parts);
    case VALUE_REVERSED:
        parts[0] = iterable_count(m, v->items);
        parts[0] = plain_offset(m, parts, -1);
        parts[1] = machine_binary(m, OP_SUBTRACT, parts, position);
        return machine_is_fine(m) ? iterable_item(m, v->items, &parts[1]) : NO_VALUE;
    default:
        return machine_index(m, v, position);
    }
}

static bool length_check(machine *m, int64_t length, int most)
{
    if (length > most)
        machine_fail(m, LZ_ERROR_LIMIT, "such a list has at most %d items: use an array", most);
    return machine_is_fine(m);
}

value iterable_gather(machine *m, const value *v, value_kind kind)
{
    value counted = iterable_count(m, v);
    int64_t count = as_integer(m, &counted, "a length");
    count = count > 0 ? count : 0;
    value *items = length_check(m, count, MAX_GATHERED_ITEMS)
                       ? machine_allocate(m, (size_t)count, sizeof *items)
                       : NULL;
    for (int64_t i = 0; items && i < count && (!m->control || control_count(m)); i++) {
        value position = value_of_integer(i);
        items[i] = iterable_item(m, v, &position);
    }
    value all = {kind, .object = kind == VALUE_LIST ? ++m->objects : 0, .items = items,
                 .count = (size_t)count};
    return machine_is_fine(m) ? all : NO_VALUE;
}

lz_array range_array(machine *m, const value *range, lz_dtype dtype)
{
    lz_operand start = as_number(m, &range->items[START], "start");
    lz_operand stop = as_number(m, &range->items[STOP], "stop");
    return lz_arange_at(machine_site(m), m->context, dtype == LZ_NO_DTYPE ? LZ_INT64 : dtype, start,
                        stop, range->items[STEP].operand);
}

value machine_append(machine *m, const value *list, const value *item)
{
    if (list->kind != VALUE_LIST)
        return machine_fail(m, LZ_ERROR_PROGRAM, "only a list has 'append', not %s",
                            value_describe(list));
    if (!length_check(m, (int64_t)list->count + 1, MAX_APPENDED_ITEMS))
        return NO_VALUE;
    value longer = {VALUE_LIST, .has_room = true, .object = ++m->objects, .items = list->items,
                    .count = list->count + 1};
    value *items = (value *)list->items;
    if (list->has_room && room_of(list)->used == list->count &&
        list->count < room_of(list)->capacity)
        room_of(list)->used++;
    else if ((longer.items = items = list_allocate(m, &m->memory, longer.count)))
        memcpy(items, list->items, list->count * sizeof *items);
    else
        return NO_VALUE;
    items[list->count] = *item;
    return longer;
}

/* ---- Python's functions ---- */

/* In a loop of the graph, a bound may go on varying. */
static value as_bound(machine *m, const value *v, const char *what)
{
    bool varies = v->kind == VALUE_VARYING && plain_dtype(v) == LZ_INT64 && control_is_tracing(m);
    if (value_is_plain(v) && plain_dtype(v) == LZ_FLOAT64)
        return machine_fail(m, LZ_ERROR_PROGRAM,
                            "%s must be an integer, not a float: divide with '//', or write int(x)",
                            what);
    return varies ? *v : value_of_integer(as_integer(m, v, what));
}

static value call_range(machine *m, const value *a)
{
    size_t count = a->count;
    if (count < 1 || count > 3)
        return machine_fail(m, LZ_ERROR_PROGRAM, "it takes from 1 to 3 arguments, not %zu", count);
    value parts[] = {
        count > 1 ? as_bound(m, a->items, "the start") : value_of_integer(0),
        as_bound(m, &a->items[count > 1], "the stop"),
        value_of_integer(count > 2 ? as_integer(m, &a->items[STEP], "the step") : 1),
    };
    if (parts[STEP].operand.as.integer == 0)
        return machine_fail(m, LZ_ERROR_ARGUMENT, "the step must not be 0");
    return machine_sequence(m, VALUE_RANGE, 3, parts);
}

static size_t parts_count(const value *v)
{
    size_t count = 1;
    for (size_t i = 0; v->kind >= VALUE_ENUMERATE && v->kind <= VALUE_REVERSED && i < v->count; i++)
        count += parts_count(&v->items[i]);
    return count;
}

static value wrapper_make(machine *m, value_kind kind, size_t count, const value *parts)
{
    value made = machine_sequence(m, kind, count, parts);
    if (parts_count(&made) > MAX_ITERABLE_PARTS)
        return machine_fail(m, LZ_ERROR_LIMIT, "it would have more than %d parts",
                            MAX_ITERABLE_PARTS);
    iterable_count(m, &made);
    return made;
}

static value call_enumerate(machine *m, const value *a)
{
    return wrapper_make(m, VALUE_ENUMERATE, 2, (value[]){a[0], as_bound(m, &a[1], "start")});
}

static value call_zip(machine *m, const value *a)
{
    value made = wrapper_make(m, VALUE_ZIP, a->count, a->items);
    for (size_t i = 0; as_flag(m, &a[1], "strict") && i < a->count && machine_is_fine(m); i++) {
        value own = iterable_count(m, &a->items[i]);
        if (as_integer(m, &own, "a length") != zip_count(m, &made).operand.as.integer)
            machine_fail(m, LZ_ERROR_ARGUMENT, "argument %zu is longer than another", i + 1);
    }
    return made;
}

static value call_reversed(machine *m, const value *a)
{
    return wrapper_make(m, VALUE_REVERSED, 1, a);
}

static value call_gather(machine *m, const value *a)
{
    value_kind kind = (value_kind)m->function->fill;
    return a->kind == VALUE_NONE ? machine_sequence(m, kind, 0, a) : iterable_gather(m, a, kind);
}

value iterable_builtin(const char *name)
{
    static const builtin rows[] = {
        {"range(*bounds)", .call = call_range},
        {"enumerate(iterable, start=0)", .call = call_enumerate},
        {"zip(*iterables, strict=False)", .call = call_zip},
        {"reversed(sequence)", .call = call_reversed},
        {"list(iterable=None)", call_gather, .fill = VALUE_LIST},
        {"tuple(iterable=None)", call_gather, .fill = VALUE_TUPLE},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (span_is(builtin_name(&rows[i]), name))
            return (value){VALUE_FUNCTION, .function = &rows[i]};
    return NO_VALUE;
}
