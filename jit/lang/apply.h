/* What lz_apply and lz_expr share. */
#ifndef JIT_LANG_APPLY_H
#define JIT_LANG_APPLY_H

#include "jit/base/error.h"
#include "jit/lang/value.h"

/* The caller's arguments, as lz_apply describes them. */
typedef struct application {
    lz_site site;
    const char *name; /* of the public call, for messages */
    lz_context *context;
    size_t input_count;
    const lz_binding *inputs;
    size_t result_count;
    const char *const *names;
    lz_array *results;
    struct watcher *watching; /* or NULL */
} application;

lz_status application_run(const application *request, const lz_program *program,
                          lz_diagnostic *diagnostic);

/* Makes every result carry the error, taking over the reference, and reports it. */
lz_status application_fail(const application *request, error *failure);

/* The same for a wrong argument. */
lz_status application_refuse(const application *request, const char *cause);

/* Takes the next of a macro's arguments as they were spelt; empty unless it is an identifier. */
span spelling_take_name(const char **rest);

#endif
