/* The kernels that a context leaves for an heir to build, once it has no use for them itself. Its
 * owner locks it. Zero is empty. */
#ifndef RUNTIME_CACHING_WILL_H
#define RUNTIME_CACHING_WILL_H

#include "cache/entry.h"
#include "jit/base/list.h"

typedef LIST(cache_entry *) will;

/* When the will is full, or memory runs out, the kernel is left to whoever next needs it. */
void will_add(will *w, cache_entry *recipe);
void will_strike(will *w, const cache_entry *recipe);

/* Empties the will into a file in memory, as orders, and returns its descriptor. -1 if there are
 * none, or that fails. */
int will_write_out(will *w);

#endif
