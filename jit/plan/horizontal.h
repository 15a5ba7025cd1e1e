/* Horizontal fusion: small steps that do not depend on each other share a launch. */
#ifndef JIT_PLAN_HORIZONTAL_H
#define JIT_PLAN_HORIZONTAL_H

#include "jit/plan/plan.h"

/* False when memory runs out, and then the plan is fit only to be destroyed. */
bool plan_fuse_horizontally(plan *made, const device_limits *limits);

#endif
