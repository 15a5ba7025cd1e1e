/* What an expression can be worth. Values are immutable and own nothing: what they point to lasts
 * as long as the program, or as the run, or as the round of a loop on the host (see carry.h). */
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
    VALUE_MODULE,    /* its string is its members' prefix, without the dot */
    VALUE_VARYING,   /* a plain number that only the device knows: see varying.h */
    VALUE_RANGE,     /* three items */
    VALUE_ENUMERATE, /* the iterable and the start */
    VALUE_ZIP,
    VALUE_REVERSED,
    VALUE_CLOSURE, /* made by def: the items are those of `closure_item`, then the defaults */
    /* Only variables have the next two. */
    VALUE_PROVISIONAL, /* two items: a value, and whether the loop that assigns it had a round */
    VALUE_STALE,       /* reading it is refused, for the reason in its string */
    VALUE_KEYWORD      /* on the stack, just below a keyword argument; its string is the name */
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
    unsigned variable : 28; /* the symbol that it was just loaded from, plus one; else 0 */
    unsigned is_view : 1;   /* it would be only a view of its object */
    unsigned has_room : 1;  /* a list whose items follow a `list_room` */
    uint64_t object;        /* which array or list it would be in Python, or 0: see sharing.h */
    union {
        lz_operand operand; /* VALUE_NUMBER, VALUE_ARRAY */
        span string;
        struct {
            const struct value *items;
            size_t count;
            const char *fields; /* of a tuple whose items have names: "a, b"; else NULL */
        };
        struct {
            lz_array array;            /* 0-d: bool, int64, float64 or complex128 */
            const struct facts *facts; /* or NULL */
        } varying;
        lz_dtype dtype;
        op_id op;
        struct {
            const struct builtin *function;
            const struct value *receiver; /* of a method, or NULL */
        };
    };
} value;

#define NO_VALUE ((value){.kind = VALUE_UNSET})

/* Lets `append` lengthen a list in place, which no shorter list of the same items can see. */
typedef struct list_room {
    size_t used, capacity;
} list_room;

span span_of(const char *string);
bool span_equal(span a, span b);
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

static inline bool value_is_plain(const value *v)
{
    return v->kind == VALUE_NUMBER || v->kind == VALUE_VARYING;
}

/* Whether `items` and `count` are its parts. */
bool value_has_items(const value *v);

/* Its handle, or NULL. */
lz_array *value_handle(value *v);

/* Whether both are the same string, type, built-in or constant. False for all other kinds. */
bool value_equal(const value *a, const value *b);

/* For messages: "a float", "an array", "None". */
const char *value_describe(const value *v);

#endif
