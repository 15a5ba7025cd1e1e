/* A stand-in is a plan in which stored general kernels take the place of missing variants, with the
 * same bits: see jit/plan/waivers.h. It serves until those are built, or for good where building is
 * forbidden. */
#ifndef RUNTIME_EVALUATION_STAND_IN_H
#define RUNTIME_EVALUATION_STAND_IN_H

#include "runtime/caching/plans.h"

/* Looks once for a stand-in for the plan of the context's capture. It may fail the call. Returns
 * whether the context was unlocked meanwhile. */
bool stand_in_seek(call *c, ready_plan *ready);

/* Exchanges a reference to a plan for one to its stand-in, while that is needed. */
ready_plan *stand_in_take(call *c, ready_plan *ready);

#endif
