#include "jit/lang/value.h"

#include <string.h>

span span_of(const char *string)
{
    return (span){string, strlen(string)};
}

bool span_is(span characters, const char *string)
{
    return strncmp(characters.bytes, string, characters.length) == 0 &&
           string[characters.length] == '\0';
}

bool span_equal(span a, span b)
{
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

bool value_has_items(const value *v)
{
    return value_is_sequence(v) || v->kind == VALUE_SLICE ||
           (v->kind >= VALUE_RANGE && v->kind <= VALUE_PROVISIONAL);
}

lz_array *value_handle(value *v)
{
    return v->kind == VALUE_ARRAY     ? &v->operand.as.array
           : v->kind == VALUE_VARYING ? &v->varying.array
                                      : NULL;
}

bool value_equal(const value *a, const value *b)
{
    if (a->kind != b->kind)
        return false;
    switch (a->kind) {
    case VALUE_STRING:
    case VALUE_MODULE:
        return span_equal(a->string, b->string);
    case VALUE_DTYPE:
    case VALUE_PLAIN_TYPE:
        return a->dtype == b->dtype;
    case VALUE_OPERATION:
        return a->op == b->op;
    case VALUE_FUNCTION:
        return a->function == b->function && a->receiver == b->receiver;
    default:
        return a->kind == VALUE_NONE || a->kind == VALUE_ELLIPSIS;
    }
}

const char *value_describe(const value *v)
{
    static const char *const numbers[] = {
        [LZ_OPERAND_BOOL] = "a bool",
        [LZ_OPERAND_INT] = "an integer",
        [LZ_OPERAND_UINT] = "an integer",
        [LZ_OPERAND_FLOAT] = "a float",
        [LZ_OPERAND_COMPLEX] = "a complex number",
    };
    static const char *const others[] = {
        [VALUE_UNSET] = "nothing",
        [VALUE_NONE] = "None",
        [VALUE_ELLIPSIS] = "'...'",
        [VALUE_ARRAY] = "an array",
        [VALUE_STRING] = "a string",
        [VALUE_TUPLE] = "a tuple",
        [VALUE_LIST] = "a list",
        [VALUE_SLICE] = "a slice",
        [VALUE_DTYPE] = "a type",
        [VALUE_PLAIN_TYPE] = "a type",
        [VALUE_OPERATION] = "a function",
        [VALUE_FUNCTION] = "a function",
        [VALUE_MODULE] = "a module",
        [VALUE_KEYWORD] = "a keyword",
        [VALUE_VARYING] = "a number",
        [VALUE_RANGE] = "a range",
        [VALUE_ENUMERATE] = "an enumerate",
        [VALUE_ZIP] = "a zip",
        [VALUE_REVERSED] = "a reversed",
        [VALUE_CLOSURE] = "a function",
        [VALUE_PROVISIONAL] = "nothing",
        [VALUE_STALE] = "nothing",
    };
    return v->kind == VALUE_NUMBER ? numbers[v->operand.kind] : others[v->kind];
}
