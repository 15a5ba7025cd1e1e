/* The language's functions, for bindings: list them, and call them on values made at run time.
 *
 *     lz_value arguments[] = {{LZ_VALUE_OPERAND, NULL, {lz_operand_array(x)}},
 *                             {LZ_VALUE_OPERAND, "axis", {lz_operand_int(-1)}}};
 *     lz_value *result = lz_invoke(cx, &sum, 2, arguments);    // sum came from lz_visit_builtins
 *     ...
 *     lz_value_free(result);
 *
 * A binding that is written over these has every function, with its keywords and its messages. */
#ifndef LAZULI_BUILTINS_H
#define LAZULI_BUILTINS_H

#include "context.h"

LZ_BEGIN_DECLARATIONS_

/* ---- Listing ---- */

#define LZ_MAX_BUILTIN_NAME 127

/* A function. Copy it freely: it belongs to no context. One that was added to a context stands for
 * whatever has its name at the time of a call. */
typedef struct lz_builtin {
    char name[LZ_MAX_BUILTIN_NAME + 1]; /* such as "sum", "add.at" or "np.linalg.solve" */
    int arity;                          /* of an elementwise function; otherwise 0 */
    bool is_function;                   /* name(x) calls it */
    bool is_method;                     /* x.name() does */
    bool is_property;                   /* x.name does */
    bool is_added;                      /* by lz_register_function or lz_define */
    bool updates;                       /* its result is the new value of its first argument */

    /* Private. */
    int operation_;
    const void *row_;
} lz_builtin;

/* `parameters` is the signature from its "(" on, as lz_register_function takes it; or NULL for an
 * elementwise function. Neither argument outlasts the visit, which must not use the context. */
typedef void lz_builtin_visitor(const lz_builtin *function, const char *parameters, void *data);

/* Visits the built-in functions, once for each of their names, and then those added to the context,
 * which may be NULL. */
LZ_API void lz_visit_builtins(lz_context *context, lz_builtin_visitor *visitor, void *data);

/* ---- Calling ---- */

typedef enum lz_value_kind {
    LZ_VALUE_NONE = 0,
    LZ_VALUE_ELLIPSIS = 1,
    LZ_VALUE_OPERAND = 2,
    LZ_VALUE_STRING = 3,
    LZ_VALUE_DTYPE = 4,
    LZ_VALUE_TUPLE = 5,
    LZ_VALUE_LIST = 6,
    LZ_VALUE_SLICE = 7 /* three items */
} lz_value_kind;

#define LZ_MAX_VALUE_DEPTH 32

/* An argument or a result. */
typedef struct lz_value {
    lz_value_kind kind;
    const char *keyword; /* of an argument, or NULL; those that have one come last */
    union {
        lz_operand operand;
        const char *string;
        lz_dtype dtype;
        struct {
            struct lz_value *items;
            size_t count;
        } sequence;
    } as;
} lz_value;

/* Calls the function as a program would, with the array first for a method or a property. The
 * result's arrays are in the innermost scope. Returns NULL on failure: see lz_last_error. */
LZ_API lz_value *lz_invoke_at(lz_site site, lz_context *context, const lz_builtin *function,
                              size_t count, const lz_value *arguments);
#define lz_invoke(...) lz_invoke_at(LZ_HERE, __VA_ARGS__)

/* Frees a result of lz_invoke, but not its arrays. NULL is ignored. */
LZ_API void lz_value_free(lz_value *result);

/* An elementwise function of `arity` operands, at the cost of its own C call. */
LZ_API lz_array lz_operate_at(lz_site site, const lz_builtin *function, const lz_operand *operands);
#define lz_operate(function, operands) lz_operate_at(LZ_HERE, function, operands)

/* What `a += b` and its kin give a: the result of an elementwise function of two operands, which
 * must have a's shape and is converted to its type. A 0-d array is simply replaced. */
LZ_API lz_array lz_augment_at(lz_site site, const lz_builtin *function, lz_array a, lz_operand b);
#define lz_augment(function, a, b) lz_augment_at(LZ_HERE, function, a, LZ_OPERAND(b))

LZ_END_DECLARATIONS_

#endif
