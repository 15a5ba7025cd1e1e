/* The names that every program starts with. Elementwise functions come from the op table; the
 * others are rows of the tables declared here, or of the prelude. */
#ifndef JIT_LANG_BUILTIN_H
#define JIT_LANG_BUILTIN_H

#include "jit/lang/value.h"

enum {
    MAX_PARAMETERS = LZ_MAX_PARAMETERS
};

typedef enum builtin_use {
    USE_FUNCTION,
    USE_METHOD,        /* also x.name(...) */
    USE_SPREAD_METHOD, /* likewise, and x.name(2, 3) is name(x, (2, 3)) */
    USE_PROPERTY,      /* also x.name */
    USE_UPDATE,        /* only as a statement, which assigns to its first argument */
    USE_SUBSCRIPT      /* name[key] is the call name(key) */
} builtin_use;

struct machine;
struct reduction_kind;
struct segmented;

typedef struct builtin {
    /* As Python writes it, with ", " between parameters. A default is None, True, False, a
     * number or a string; "*" ends the positional parameters; "a|b" is one with two names. A name
     * that starts with '.' is only a method or a property. A parameter "*a" is the tuple of
     * the remaining positional arguments. `out`, `like` and `device` can only keep
     * their defaults. A last part " -> a, b" names the items of a tuple that it gives. */
    const char *signature;
    /* It gets a value for each parameter, and finds this row in the machine. */
    value (*call)(struct machine *m, const value *arguments);
    builtin_use use;
    bool stores; /* it takes an array for `out` after all */
    /* For a `call` that serves several rows. */
    union {
        lz_array (*of_array)(lz_site, lz_array);
        lz_array (*of_arrays)(lz_site, lz_array, lz_array);
        lz_array (*of_axes)(lz_site, lz_array, lz_axes);
        lz_array (*of_counts)(lz_site, lz_array, lz_shape, lz_axes);
        lz_array (*of_offset)(lz_site, lz_array, int64_t);
        const struct reduction_kind *reduction;
        const struct segmented *segmented;
        lz_array (*scan)(lz_site, lz_array, lz_reduction);
        lz_array (*sort)(lz_site, lz_array, int, lz_order);
        lz_array (*scatter)(lz_site, lz_array, lz_array, lz_operand, int);
        lz_array (*draw)(lz_site, lz_context *, lz_dtype, lz_shape, uint64_t, lz_operand,
                         lz_operand);
        op_id op;
        int fill;
    };
} builtin;

/* Each ends with a row of zeros. */
extern const builtin code_builtins[];
extern const builtin counting_builtins[];
extern const builtin creation_builtins[];
extern const builtin element_builtins[];
extern const builtin evaluation_builtins[];
extern const builtin gradient_builtins[];
extern const builtin intrinsic_builtins[];
extern const builtin joining_builtins[];
extern const builtin map_builtins[];
extern const builtin primitive_builtins[];
extern const builtin product_builtins[];
extern const builtin random_builtins[];
extern const builtin reduction_builtins[];
extern const builtin segment_builtins[];
extern const builtin sorting_builtins[];
extern const builtin view_builtins[];

/* Whether the program names a built-in that takes derivatives. */
bool program_takes_derivatives(const lz_program *program);

/* Calls the row's `of_array` on the one argument. */
value builtin_call_of_array(struct machine *m, const value *arguments);

/* Among the arguments of the current call, that of a parameter; NULL if the function lacks it. */
const value *builtin_argument(const struct machine *m, const value *arguments, const char *name);

span builtin_name(const builtin *row);
size_t builtin_parameter_count(const builtin *row);
span builtin_parameter_name(const builtin *row, size_t number);

/* Reads a default that is a number, up to the next ',' or ')'. */
bool builtin_default_number(const char *spelling, lz_operand *number);

/* What a name, which may have dots, means; VALUE_UNSET if nothing. */
value builtin_named(span name);

/* The method or property of arrays with this name, or NULL. */
const builtin *builtin_method(span name);

/* Whether a program that reads the name, other than to call it, takes it for an input. That is so
 * for the prelude's functions, whose names are such as `indices` and `trace`. */
bool builtin_yields_to_input(const value *meaning);

/* "np" or "numpy". */
bool builtin_is_numpy(span name);

/* Visit every name that builtin_named knows, and every one that builtin_method does. */
typedef void name_visitor(void *state, span name);
void builtin_each_name(name_visitor *visit, void *state);
void builtin_each_method(name_visitor *visit, void *state);

#endif
