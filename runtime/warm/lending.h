/* How warming and tuning take a context that only plans, to rehearse a program on it. */
#ifndef RUNTIME_WARM_LENDING_H
#define RUNTIME_WARM_LENDING_H

#include "lazuli/warm.h"
#include "runtime/context/context.h"

/* Begins the call and checks its arguments. Returns the sizes, or their default. */
lz_sizes call_begin_warming(call *c, lz_site site, const char *name, lz_context *context,
                            const lz_bundle *bundle, const lz_program *program,
                            const lz_sizes *sizes);

/* Sets the context's observer and math mode, and returns the earlier mode. */
lz_math context_lend(lz_context *context, plan_observer *listener, lz_math math);

#endif
