/* What bundles and lz_freeze share with building in the background. */
#ifndef RUNTIME_CACHING_PRECOMPILE_H
#define RUNTIME_CACHING_PRECOMPILE_H

#include "runtime/caching/plans.h"

/* Begins a call on one array or more, and returns a reference to the plan that would evaluate them.
 * NULL if there is nothing to do, or with the call failed. */
ready_plan *call_begin_planning(call *c, lz_site site, const char *name, size_t count,
                                const lz_array *arrays);

#endif
