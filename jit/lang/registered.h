/* Functions that were added to the context, as a run of a program sees them. */
#ifndef JIT_LANG_REGISTERED_H
#define JIT_LANG_REGISTERED_H

#include "jit/lang/builtin.h"
#include "jit/lang/machine.h"
#include "lazuli/extend.h"

/* The run's own copy, since another thread may replace the name. */
typedef struct registered_row {
    builtin row;
    lz_function *function;
    void *data;
} registered_row;

/* What a name means in the run's context: a registered function, else `built_in`, else the module
 * of registered functions. VALUE_UNSET if nothing. */
value machine_resolve(machine *m, span name, value built_in);

/* Visits every registered name, and then every built-in one. */
void machine_each_name(const machine *m, name_visitor *visit, void *state);

/* a @ b */
value machine_matmul(machine *m, const value *a, const value *b);

/* The `call` of every registered_row. */
value invocation_run(machine *m, const value *arguments);
size_t invocation_argument_count(const lz_invocation *call);

#endif
