/* A context's options: the caller's, then the environment's, then the defaults. */
#ifndef RUNTIME_SYSTEM_OPTIONS_H
#define RUNTIME_SYSTEM_OPTIONS_H

#include "jit/base/error.h"
#include "lazuli/context.h"

/* Fills in `options`, with strings of its own; a text that is not set is NULL, and a limit that is
 * not set is UINT64_MAX. Returns NULL, or what is wrong. Either way they must be freed. */
error *options_resolve(const lz_options *given, lz_options *options);
void options_free(lz_options *options);

#endif
