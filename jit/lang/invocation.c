/* What a registered function sees of its call. */
#include "jit/lang/convert.h"
#include "jit/lang/registered.h"

#include <stdio.h>
#include <string.h>

typedef struct named_value {
    value given;
    char what[72]; /* for messages */
} named_value;

struct lz_invocation {
    machine *m;
    const builtin *row;
    const value *arguments;
    int count;
    LIST(named_value) items; /* of sequences; their numbers follow the arguments' */
    value result;
};

value invocation_run(machine *m, const value *arguments)
{
    const registered_row *own = (const registered_row *)m->function;
    lz_invocation call = {.m = m, .row = &own->row, .arguments = arguments};
    call.count = (int)builtin_parameter_count(call.row);
    own->function(&call, own->data);
    list_free(&call.items);
    if (call.result.kind == VALUE_UNSET)
        machine_fail(m, LZ_ERROR_ARGUMENT, "the function returned nothing");
    return machine_is_fine(m) ? call.result : NO_VALUE;
}

size_t invocation_argument_count(const lz_invocation *call)
{
    return (size_t)call->count;
}

lz_context *lz_invocation_context(const lz_invocation *call)
{
    return call->m->context;
}

lz_site lz_invocation_site(lz_invocation *call)
{
    return machine_site(call->m);
}

lz_status lz_invocation_status(const lz_invocation *call)
{
    return machine_is_fine(call->m) ? LZ_OK : error_status(call->m->report.failure);
}

void lz_invocation_fail(lz_invocation *call, lz_status status, const char *message)
{
    machine_fail(call->m, status_as_failure(status), "%s", message ? message : "it failed");
}

/* ---- Arguments ---- */

/* After a failure it is nothing, which every conversion refuses in silence. */
static named_value argument_find(lz_invocation *call, int argument)
{
    named_value found = {NO_VALUE, ""};
    if (argument < 0 || (size_t)argument >= (size_t)call->count + call->items.count)
        machine_fail(call->m, LZ_ERROR_ARGUMENT, "there is no argument number %d", argument);
    if (!machine_is_fine(call->m))
        return found;
    if (argument >= call->count)
        return call->items.items[argument - call->count];
    span name = builtin_parameter_name(call->row, (size_t)argument);
    found.given = call->arguments[argument];
    memcpy(found.what, name.bytes,
           name.length < sizeof found.what ? name.length : sizeof found.what - 1);
    return found;
}

lz_argument_kind lz_argument_kind_of(lz_invocation *call, int argument)
{
    switch (argument_find(call, argument).given.kind) {
    case VALUE_UNSET:
    case VALUE_NONE:
        return LZ_ARGUMENT_NONE;
    case VALUE_NUMBER:
    case VALUE_VARYING:
        return LZ_ARGUMENT_NUMBER;
    case VALUE_ARRAY:
        return LZ_ARGUMENT_ARRAY;
    case VALUE_STRING:
        return LZ_ARGUMENT_STRING;
    case VALUE_TUPLE:
    case VALUE_LIST:
        return LZ_ARGUMENT_SEQUENCE;
    case VALUE_DTYPE:
    case VALUE_PLAIN_TYPE:
        return LZ_ARGUMENT_DTYPE;
    default:
        return LZ_ARGUMENT_OTHER;
    }
}

lz_array lz_argument_array(lz_invocation *call, int argument)
{
    named_value found = argument_find(call, argument);
    lz_array array = as_array(call->m, &found.given, found.what);
    machine_shape(call->m, array); /* so that the function can rely on having one */
    return array;
}

lz_operand lz_argument_operand(lz_invocation *call, int argument)
{
    named_value found = argument_find(call, argument);
    return as_operand(call->m, &found.given, found.what);
}

bool lz_argument_bool(lz_invocation *call, int argument)
{
    named_value found = argument_find(call, argument);
    return as_flag(call->m, &found.given, found.what);
}

int64_t lz_argument_integer(lz_invocation *call, int argument)
{
    named_value found = argument_find(call, argument);
    return as_integer(call->m, &found.given, found.what);
}

double lz_argument_real(lz_invocation *call, int argument)
{
    named_value found = argument_find(call, argument);
    return as_real(call->m, &found.given, found.what);
}

lz_shape lz_argument_integers(lz_invocation *call, int argument)
{
    named_value found = argument_find(call, argument);
    return as_shape(call->m, &found.given, found.what);
}

lz_dtype lz_argument_dtype(lz_invocation *call, int argument)
{
    named_value found = argument_find(call, argument);
    lz_dtype dtype = as_dtype(call->m, &found.given, LZ_NO_DTYPE);
    return machine_is_fine(call->m) ? dtype : LZ_NO_DTYPE;
}

const char *lz_argument_string(lz_invocation *call, int argument)
{
    named_value found = argument_find(call, argument);
    if (found.given.kind != VALUE_STRING) {
        convert_refuse(call->m, &found.given, found.what, "a string");
        return "";
    }
    return machine_string(call->m, found.given.string);
}

int lz_argument_choice(lz_invocation *call, int argument, const char *const *choices)
{
    named_value found = argument_find(call, argument);
    return as_choice(call->m, &found.given, found.what, choices);
}

size_t lz_argument_length(lz_invocation *call, int argument)
{
    named_value found = argument_find(call, argument);
    if (value_is_sequence(&found.given))
        return found.given.count;
    convert_refuse(call->m, &found.given, found.what, "a tuple or a list");
    return 0;
}

int lz_argument_item(lz_invocation *call, int argument, size_t item)
{
    named_value found = argument_find(call, argument), inside;
    if (item >= lz_argument_length(call, argument)) {
        machine_fail(call->m, LZ_ERROR_PROGRAM, "%s must have at least %zu items", found.what,
                     item + 1);
        return 0;
    }
    inside.given = found.given.items[item];
    (void)snprintf(inside.what, sizeof inside.what, "%.48s[%zu]", found.what, item);
    if (!list_push(&call->items, inside))
        report_memory(&call->m->report);
    return call->count + (int)call->items.count - 1;
}

/* ---- Results ---- */

void lz_return(lz_invocation *call, lz_array result)
{
    call->result = machine_array(call->m, result);
}

void lz_return_tuple(lz_invocation *call, size_t count, const lz_array *results)
{
    if (count > 0 && !results)
        machine_fail(call->m, LZ_ERROR_ARGUMENT, "the list of results is NULL");
    value *items = machine_allocate(call->m, count, sizeof *items);
    for (size_t i = 0; items && results && i < count; i++)
        items[i] = machine_array(call->m, results[i]);
    call->result = (value){VALUE_TUPLE, .items = items, .count = count};
}
