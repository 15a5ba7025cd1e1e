/* The user's code, as instructions and kernel descriptions point to it. It is interned by content,
 * never changes and lasts until the context closes, so its address can stand in a key. */
#ifndef JIT_IR_ROUTINE_H
#define JIT_IR_ROUTINE_H

#include "jit/base/hash_set.h"
#include "jit/base/list.h"
#include "jit/base/table.h"
#include "lazuli/extend.h"

/* ---- Functions that fuse ---- */

typedef struct user_function {
    const struct definition *owner;
    const char *name;
    const char *signature;             /* for the language: "smooth(x, k)" */
    int cost;                          /* in the units of the op table */
    int parameter_count, result_count; /* a pointer is a result, and no parameter */
    uint8_t parameters[LZ_MAX_PARAMETERS], results[LZ_MAX_RESULTS]; /* lz_dtype */

    /* The first results are returned, and the rest go through pointers. */
    int returned_count;
    uint32_t pointers;           /* a bit for each place in the prototype that has one */
    const char *record, *fields; /* NULL, or the struct that it returns; a space after each field */
    bool is_tagged;              /* `record` is a tag, and not a typedef */
    bool is_helper;              /* it has a struct or pointers, and another function calls it */
} user_function;

/* Whether it only returns one number. */
static inline bool function_is_plain(const user_function *function)
{
    return !function->record && function->pointers == 0;
}

/* The one that most limits the width of vectors: a complex result, else the largest. */
static inline uint8_t function_widest_result(const user_function *function)
{
    uint8_t widest = function->results[0];
    for (int i = 1; i < function->result_count; i++)
        if (function->results[i] >= LZ_COMPLEX64
                ? function->results[i] > widest
                : lz_dtype_size(function->results[i]) > lz_dtype_size(widest))
            widest = function->results[i];
    return widest;
}

/* One text given to lz_define. */
typedef struct definition {
    table_link link; /* its key is the source */
    const char *source;
    const char *outline; /* all that libclang found, as text: see jit/user/outline.h */
    /* Words between single spaces: what it declares outside functions, and its macros. */
    const char *names, *macros;
    hash_set words; /* those and the members of its structs: see jit/base/c_tokens.h */
    bool doubles;
    LIST(user_function) functions;
    LIST(char *) strings; /* that all these point to */
} definition;

/* ---- Whole kernels ---- */

typedef enum passing {
    PASS_OUTPUT,
    PASS_INPUT,
    PASS_NUMBER
} passing;

typedef struct user_parameter {
    uint8_t passing;
    /* Of a number, or of the lanes that a pointer points to. LZ_NO_DTYPE for a pointer to anything
     * else, and for a number with the type of an array, which the next two name. */
    uint8_t dtype;
    bool like_output;
    uint8_t like;
    const char *name; /* in the source, not terminated */
    size_t name_length;
} user_parameter;

typedef struct user_kernel {
    table_link link; /* its key is the three strings */
    const char *name, *preamble, *source;
    size_t body; /* the place in the source after the kernel's opening brace */
    int parameter_count, output_count;
    user_parameter parameters[LZ_MAX_LAUNCH_OPERANDS];
} user_kernel;

/* ---- Launches ---- */

typedef struct launch_output {
    int32_t dtype;
    int32_t initialised; /* non-zero if it starts as a copy of an operand */
    lz_shape shape;
} launch_output;

/* What an IR_LAUNCH does. Its operands are the arguments in order, numbers as IR_SCALAR, and
 * then the initial values of the outputs that have one. The first `size` bytes, which end with a
 * foreign call's parameters, are compared as bytes. */
typedef struct user_launch {
    size_t size;
    const user_kernel *kernel; /* one of these two is NULL */
    const lz_foreign *foreign;
    lz_work work, cpu_work; /* as they were given */
    uint64_t numbers;       /* a bit for each argument that is passed by value */
    uint64_t flags;         /* of the kernel or the foreign call */
    size_t argument_count, output_count, parameter_bytes;
    launch_output outputs[]; /* and then the types and shapes of a foreign call's inputs */
} user_launch;

static inline size_t launch_aligned(size_t bytes)
{
    return (bytes + _Alignof(max_align_t) - 1) / _Alignof(max_align_t) * _Alignof(max_align_t);
}

static inline const void *launch_parameters(const user_launch *launch)
{
    return (const char *)launch + launch->size - launch_aligned(launch->parameter_bytes);
}

static inline bool launch_passes_number(const user_launch *launch, size_t operand)
{
    return operand < launch->argument_count && (launch->numbers >> operand & 1);
}

static inline const char *launch_name(const user_launch *launch)
{
    return launch->kernel ? launch->kernel->name : launch->foreign->name;
}

/* Of an IR_CALL or an IR_LAUNCH. */
enum {
    MAX_LISTED_OPERANDS = 2 * LZ_MAX_LAUNCH_OPERANDS
};

#endif
