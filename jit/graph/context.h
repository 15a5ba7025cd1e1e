/* What the language needs of a context outside any call. */
#ifndef JIT_GRAPH_CONTEXT_H
#define JIT_GRAPH_CONTEXT_H

#include "lazuli/types.h"

/* The context's one attachment, made on first use and destroyed by lz_close. NULL if the context
 * is stale or `create` fails. Otherwise lz_close waits until context_attachment_return. */
void *context_attachment(lz_context *context, void *(*create)(void), void (*destroy)(void *));
void context_attachment_return(lz_context *context);

/* False for a stale context, so that the operation which follows says what is wrong. */
bool context_lacks_doubles(lz_context *context);

/* Forgets how evaluated arrays were made, unless more keepers than one want to know. */
void context_restart_history(lz_context *context);

/* The context of this thread's innermost scope, or NULL. */
lz_context *scope_innermost_context(void);

#endif
