/* What kernels are made for. */
#ifndef JIT_IR_TARGET_H
#define JIT_IR_TARGET_H

#include "jit/base/limits.h"
#include "lazuli/context.h"

typedef struct ir_target {
    const device_limits *limits;
    lz_math math;
    struct tuning *tuning; /* or NULL, for the default schedules */
} ir_target;

#endif
