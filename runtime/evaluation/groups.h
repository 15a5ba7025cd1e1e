/* Work-groups that the device allows, but the driver refuses to one kernel. */
#ifndef RUNTIME_EVALUATION_GROUPS_H
#define RUNTIME_EVALUATION_GROUPS_H

#include "jit/graph/call.h"
#include "jit/plan/plan.h"

/* Call when a launch has failed. If its groups were too large for its kernel, this lowers the
 * context's limit, forgets every plan and returns true; or, for a kernel of the user's that depends
 * on their size and has no other form, fails the call. */
bool groups_narrow(call *c, const plan_step *step, int code);

#endif
