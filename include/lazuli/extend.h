/* For libraries and tools built on Lazuli: calls into other OpenCL libraries as nodes, new
 * functions for the language, and reading source code. See docs/extending.md. */
#ifndef LAZULI_EXTEND_H
#define LAZULI_EXTEND_H

#include "define.h"

LZ_BEGIN_DECLARATIONS_

/* An array that carries the error "site: operation: message", which also becomes the thread's last
 * error: what an operation returns for an argument that it refuses. The context may be NULL. */
LZ_API lz_array lz_failure_at(lz_site site, lz_context *context, const char *operation,
                              lz_status status, const char *message);
#define lz_failure(...) lz_failure_at(LZ_HERE, __VA_ARGS__)

/* ---- Foreign calls ----
 *
 * A node whose work is queued by a callback, such as an FFT from another library. It is lazy, and
 * runs in order with the kernels around it. */

typedef struct lz_foreign_array {
    void *memory; /* a cl_mem, in row-major order; NULL without elements, and when preparing */
    lz_dtype dtype;
    lz_shape shape;
} lz_foreign_array;

/* What a callback is given. Nothing in it outlasts the callback. */
typedef struct lz_foreign_job {
    size_t size; /* sizeof(lz_foreign_job) */
    lz_context *context;
    void *opencl_context, *device, *queue; /* cl_context, cl_device_id, cl_command_queue */
    void *data;                            /* as it was registered */
    const void *parameters;                /* the call's copy, aligned for any type */
    size_t parameter_bytes;
    size_t input_count, output_count;
    const lz_foreign_array *inputs, *outputs;
    char message[256]; /* for the callback to say why it failed */
    /* When preparing: the shapes are only what a search over sizes happened to try, and may be
     * huge, so build no more than what serves every size. */
    bool any_size;
} lz_foreign_job;

/* Start from LZ_FOREIGN_INIT. The callbacks run with none of Lazuli's locks held, so they may
 * compile and use the cache, and several threads may be in them at once. They must not close the
 * context. */
typedef struct lz_foreign {
    size_t size;      /* sizeof(lz_foreign), so that the struct can grow */
    const char *name; /* copied; it stands for the callback in recordings and profiles */
    /* Queues work that fills the outputs and leaves the inputs alone; it need not wait. Any status
     * but LZ_OK fails the evaluation, and leaves the graph as it was. */
    lz_status (*run)(lz_foreign_job *job);
    /* NULL, or what warming calls in place of `run`, to build and store what that will need. */
    lz_status (*prepare)(lz_foreign_job *job);
    void *data;
    void (*release)(void *data); /* NULL, or called by lz_close once the device is idle */
    uint64_t flags;              /* 0 or LZ_WRITES_ALL */
    /* NULL, or for callbacks that keep buffers between calls: releases what it can spare until at
     * most `bytes` remain, and returns how many do. Those count against the memory_limit. It alone
     * runs with the context locked, so it must not call Lazuli, nor wait for a callback that does.
     */
    uint64_t (*trim)(void *data, uint64_t bytes);
} lz_foreign;

#define LZ_FOREIGN_INIT                                           \
    {                                                             \
        sizeof(lz_foreign), NULL, NULL, NULL, NULL, NULL, 0, NULL \
    }

/* If the context has one of that name already, that one stays, and this succeeds. Data that is not
 * taken, for that reason or any other, is released at once. */
LZ_API lz_status lz_register_foreign_at(lz_site site, lz_context *context,
                                        const lz_foreign *foreign);
#define lz_register_foreign(context, foreign) lz_register_foreign_at(LZ_HERE, context, foreign)

LZ_API bool lz_has_foreign(lz_context *context, const char *name);

/* The data that was registered under that name, or NULL. */
LZ_API void *lz_foreign_data(lz_context *context, const char *name);

/* Ask before a callback makes a buffer of its own. It fails if the context is frozen, or if that
 * much would not fit beside the arrays. Afterwards it counts only if `trim` reports it. */
LZ_API lz_status lz_permit_allocation_at(lz_site site, lz_context *context, uint64_t bytes);
#define lz_permit_allocation(context, bytes) lz_permit_allocation_at(LZ_HERE, context, bytes)

/* Whether the context's graphs must do without code that cannot be warmed, as from a library that
 * compiles for itself: if it may not compile, or if it records or plans for runs that may not. */
LZ_API bool lz_needs_warmable_code(lz_context *context);

/* Whether its kernels are shaped for a GPU, because of the device or of the option kernel_form. */
LZ_API bool lz_has_gpu_form(lz_context *context);

/* Like lz_launch_all, for the callback of that name. The parameters are copied, compared as bytes
 * and written into recordings: they must hold no pointer and no unset padding, and since a
 * recording is a file that anyone may edit, the callback should check them. */
LZ_API lz_status lz_call_foreign_at(lz_site site, lz_context *context, const char *name,
                                    const void *parameters, size_t parameter_bytes,
                                    size_t input_count, const lz_array *inputs, size_t output_count,
                                    const lz_output *outputs, lz_array *results);
#define lz_call_foreign(...) lz_call_foreign_at(LZ_HERE, __VA_ARGS__)

/* ---- Functions for the language ----
 *
 *     static void blend(lz_invocation *call, void *data)
 *     {
 *         lz_array a = lz_argument_array(call, 0), b = lz_argument_array(call, 1);
 *         double weight = lz_argument_real(call, 2);
 *         if (lz_invocation_status(call) == LZ_OK)
 *             lz_return(call, lz_add(a, lz_mul(weight, lz_sub(b, a))));
 *     }
 *
 *     lz_register_function(cx, "image.blend(a, b, weight=0.5)", blend, NULL);
 */

/* One call from a program, valid until the function returns. */
typedef struct lz_invocation lz_invocation;
typedef void lz_function(lz_invocation *call, void *data);

/* The signature is as Python writes it, with ", " between at most 31 parameters. A default is None,
 * True, False, a number or a 'string'; "*" ends the positional parameters, and so does "*rest",
 * which gets any further arguments as a tuple; "a|b" is one parameter
 * with two names. The name may have dots, and replaces any earlier meaning, but not that of
 * np.name: only a name that starts with "np." is found there. `a @ b` calls the function named
 * matmul. */
LZ_API lz_status lz_register_function_at(lz_site site, lz_context *context, const char *signature,
                                         lz_function *function, void *data);
#define lz_register_function(...) lz_register_function_at(LZ_HERE, __VA_ARGS__)

/* Whether lz_register_function or lz_define has given the context this name. */
LZ_API bool lz_has_function(lz_context *context, const char *name);

LZ_API lz_context *lz_invocation_context(const lz_invocation *call);

/* The place in the program, to pass to the lz_..._at functions so that their errors point there. */
LZ_API lz_site lz_invocation_site(lz_invocation *call);

/* The first failure sticks. After it, the readers below give zeros, "" and failed arrays. */
LZ_API lz_status lz_invocation_status(const lz_invocation *call);
LZ_API void lz_invocation_fail(lz_invocation *call, lz_status status, const char *message);

typedef enum lz_argument_kind {
    LZ_ARGUMENT_NONE = 0,
    LZ_ARGUMENT_NUMBER = 1,
    LZ_ARGUMENT_ARRAY = 2,
    LZ_ARGUMENT_STRING = 3,
    LZ_ARGUMENT_SEQUENCE = 4, /* a tuple or a list */
    LZ_ARGUMENT_DTYPE = 5,
    LZ_ARGUMENT_OTHER = 6
} lz_argument_kind;

/* Arguments are numbered from 0 in the order of the signature. Reading one as something that it is
 * not fails the call, with a message that names the parameter. */
LZ_API lz_argument_kind lz_argument_kind_of(lz_invocation *call, int argument);
LZ_API lz_array lz_argument_array(lz_invocation *call, int argument); /* also of numbers, lists */
LZ_API lz_operand lz_argument_operand(lz_invocation *call, int argument); /* a number stays one */
LZ_API bool lz_argument_bool(lz_invocation *call, int argument);
LZ_API int64_t lz_argument_integer(lz_invocation *call, int argument);
LZ_API double lz_argument_real(lz_invocation *call, int argument);
LZ_API lz_shape lz_argument_integers(lz_invocation *call, int argument); /* one, or a sequence */
LZ_API lz_dtype lz_argument_dtype(lz_invocation *call, int argument);    /* None is LZ_NO_DTYPE */
LZ_API const char *lz_argument_string(lz_invocation *call, int argument);

/* The place of a string among the choices, which end with NULL. */
LZ_API int lz_argument_choice(lz_invocation *call, int argument, const char *const *choices);

/* The length of a sequence, and a number by which the readers above find one of its items. */
LZ_API size_t lz_argument_length(lz_invocation *call, int argument);
LZ_API int lz_argument_item(lz_invocation *call, int argument, size_t item);

/* The function's value: an array, or a tuple of them. One that carries an error fails the call. */
LZ_API void lz_return(lz_invocation *call, lz_array result);
LZ_API void lz_return_tuple(lz_invocation *call, size_t count, const lz_array *results);

/* ---- Reading source code ----
 *
 * These need no context. They open libclang at first use: the library that LAZULI_LIBCLANG names,
 * else the newest installed. Without it they fail with LZ_ERROR_UNSUPPORTED. */

typedef enum lz_found_kind {
    LZ_FOUND_EXPR = 0,  /* lz_expr */
    LZ_FOUND_PARSE = 1, /* lz_parse */
    LZ_FOUND_DEFINE = 2 /* lz_define */
} lz_found_kind;

/* An input of lz_expr. Numbers are weak, so the kind of its C type is all that a kernel sees. */
typedef struct lz_found_input {
    const char *name; /* NULL if it is not known before the program runs */
    lz_operand_kind kind;
    bool kind_is_known; /* false for an lz_operand or an lz_binding that was made elsewhere */
} lz_found_input;

/* A call in a C source. Nothing in it outlasts the visit. */
typedef struct lz_found {
    size_t size; /* sizeof(lz_found) */
    lz_found_kind kind;
    const char *text; /* NULL if it is not a constant */
    const char *file;
    size_t line, column;
    size_t input_count;
    const lz_found_input *inputs;
} lz_found;

typedef void lz_found_visitor(const lz_found *found, void *data);

/* Visits the calls in a C file and the headers that it includes, in order, through macros, joined
 * literals and constant variables. The compiler's flags come from a compile_commands.json: the one
 * in the folder `database`, or if that is NULL the nearest, in the file's folder, one above it, or
 * a folder named build in one of those. `flags` are added to them: NULL, or a list that ends with
 * NULL. A file that does not compile is LZ_ERROR_PROGRAM, with the compiler's messages. */
LZ_API lz_status lz_find_programs_at(lz_site site, const char *path, const char *database,
                                     const char *const *flags, lz_found_visitor *visitor,
                                     void *data);
#define lz_find_programs(...) lz_find_programs_at(LZ_HERE, __VA_ARGS__)

/* Parses OpenCL C 1.2, such as a generated kernel. A mistake is LZ_ERROR_PROGRAM, with a message
 * that starts with "name:line:column". `name` and `diagnostic` may be NULL. */
LZ_API lz_status lz_check_opencl_at(lz_site site, const char *name, const char *code,
                                    lz_diagnostic *diagnostic);
#define lz_check_opencl(...) lz_check_opencl_at(LZ_HERE, __VA_ARGS__)

LZ_END_DECLARATIONS_

#endif
