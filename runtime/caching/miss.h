/* Why nothing stored answers for a kernel, on a context that may not compile. */
#ifndef RUNTIME_CACHING_MISS_H
#define RUNTIME_CACHING_MISS_H

#include "cache/entry.h"
#include "runtime/context/context.h"

/* Reads all of the bundles and the disk cache to find what comes closest. It needs no lock. */
error *miss_explain(const runtime *cx, const cache_entry *wanted);

#endif
