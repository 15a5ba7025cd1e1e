/* What an expression can be worth. Values are immutable and own nothing: what they point to lasts
 * as long as the program, or as the run. */
#ifndef JIT_LANG_VALUE_H
#define JIT_LANG_VALUE_H

#include "jit/ir/op_table.h"
#include "lazuli.h"

typedef enum value_kind {
    VALUE_UNSET, /* a variable without a value; also the result of a failure */
    VALUE_NONE,
    VALUE_ELLIPSIS,
    VALUE_NUMBER,
    VALUE_ARRAY,
    VALUE_STRING,
    VALUE_TUPLE,
    VALUE_LIST,
    VALUE_SLICE,      /* three items */
    VALUE_DTYPE,      /* float32 */
    VALUE_PLAIN_TYPE, /* Python's int, float and complex, which convert to plain numbers */
    VALUE_OPERATION,  /* a row of the op table */
    VALUE_FUNCTION,
    VALUE_MODULE, /* its string is its members' prefix, without the dot */
    VALUE_KEYWORD /* on the stack, just below a keyword argument; its string is the name */
} value_kind;

/* Characters that need not be terminated. */
typedef struct span {
    const char *bytes;
    size_t length;
} span;

/* The arguments for "%.*s". */
#define SPAN_PARTS(span) (int)(span).length, (span).bytes

typedef struct value {
    value_kind kind;
    unsigned in_numpy : 1; /* np, or reached through it: added functions do not hide its members */
    /* These two tell `out=` what it may write to. */
    unsigned is_new : 1;    /* an array just made, which nothing else refers to */
    unsigned variable : 30; /* the symbol that it was just loaded from, plus one; else 0 */
    union {
        lz_operand operand; /* VALUE_NUMBER, VALUE_ARRAY */
        span string;
        struct {
            const struct value *items;
            size_t count;
        };
        lz_dtype dtype;
        op_id op;
        struct {
            const struct builtin *function;
            const struct value *receiver; /* of a method, or NULL */
        };
    };
} value;

#define NO_VALUE ((value){.kind = VALUE_UNSET})

span span_of(const char *string);
bool span_is(span characters, const char *string);

static inline value value_of_operand(lz_operand operand)
{
    return (value){operand.kind == LZ_OPERAND_ARRAY ? VALUE_ARRAY : VALUE_NUMBER,
                   .operand = operand};
}

static inline value value_of_integer(int64_t integer)
{
    return value_of_operand(lz_operand_int(integer));
}

static inline bool value_is_sequence(const value *v)
{
    return v->kind == VALUE_TUPLE || v->kind == VALUE_LIST;
}

/* For messages: "a float", "an array", "None". */
const char *value_describe(const value *v);

#endif
