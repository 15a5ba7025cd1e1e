/* Tunings in bundles. Each is a blob for one device, whose key is a printed function and whose
 * value is the lines of jit/ir/tuning.h. So it reaches just the plan that was measured, for which
 * the bundle has every kernel. */
#ifndef RUNTIME_CACHING_TUNINGS_H
#define RUNTIME_CACHING_TUNINGS_H

#include "cache/entry.h"
#include "jit/ir/tuning.h"
#include "runtime/context/context.h"

/* NULL if memory runs out. */
cache_entry *tuning_entry_create(const runtime *cx, const ir_function *f, lz_math math,
                                 const char *winners);

bool entry_is_tuning(const cache_entry *e);

/* A reference to the function's tuning in the context's bundles; or NULL, perhaps with the call
 * failed. */
cache_entry *tuning_find(call *c, const ir_function *f);

/* The call's target, with the schedules of a stored tuning, if that is not NULL. `room` must last
 * as long as the target. */
ir_target target_tuned(const call *c, const cache_entry *stored, tuning *room);

#endif
