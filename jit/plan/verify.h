/* The verifier of schedules: each choice's condition must hold in the kernel that it was
 * made for. */
#ifndef JIT_PLAN_VERIFY_H
#define JIT_PLAN_VERIFY_H

#include "jit/plan/plan.h"

/* Fills in what conditions know of each space. */
void spaces_facts(const schedule *s, const kernel_space *spaces, int count, loop_facts *facts);

/* NULL if the kernel and any members are sound. */
error *kernel_verify(const kernel *k, const device_limits *limits);

#endif
