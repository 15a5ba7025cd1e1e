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
        [VALUE_UNSET] = "nothing",        [VALUE_NONE] = "None",
        [VALUE_ELLIPSIS] = "'...'",       [VALUE_ARRAY] = "an array",
        [VALUE_STRING] = "a string",      [VALUE_TUPLE] = "a tuple",
        [VALUE_LIST] = "a list",          [VALUE_SLICE] = "a slice",
        [VALUE_DTYPE] = "a type",         [VALUE_PLAIN_TYPE] = "a type",
        [VALUE_OPERATION] = "a function", [VALUE_FUNCTION] = "a function",
        [VALUE_MODULE] = "a module",      [VALUE_KEYWORD] = "a keyword",
    };
    return v->kind == VALUE_NUMBER ? numbers[v->operand.kind] : others[v->kind];
}
