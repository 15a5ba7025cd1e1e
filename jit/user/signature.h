/* Reads the parameter list of a whole kernel from its source, without libclang. */
#ifndef JIT_USER_SIGNATURE_H
#define JIT_USER_SIGNATURE_H

#include "jit/graph/call.h"
#include "jit/ir/routine.h"

/* Fills in the kernel from its name and source, or fails the call. */
bool signature_read(call *c, user_kernel *whole);

#endif
