/* Makes one composite kernel of a loop's body, which runs many rounds at a launch: in turn if the
 * body is small, and on a CPU skewed, if it is a stencil. */
#ifndef JIT_PLAN_BODIES_H
#define JIT_PLAN_BODIES_H

#include "jit/plan/composite.h"

/* False when memory runs out, and then the plan is fit only to be destroyed. */
bool plan_fuse_bodies(plan *made, const ir_function *f, const device_limits *limits);

/* ---- skew.c ---- */

/* Fills in the composite's skew, and returns the most rounds for a launch; or 0 if its members
 * cannot be skewed, or would gain nothing. */
int64_t skew_choose(composite *c, const plan *made);

#endif
