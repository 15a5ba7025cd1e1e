/* Which tier runs a step: the interpreter, or its own compiled kernel. See docs/tiers.md.
 *
 * The automatic tier rents until it could have bought. It interprets a kernel until that has taken
 * a fair part of the time of a build, which it starts in the background long before. Times are
 * estimates from the plan, since a launch must be judged before it runs. */
#ifndef RUNTIME_EVALUATION_TIERS_H
#define RUNTIME_EVALUATION_TIERS_H

#include "runtime/evaluation/execute.h"

/* For a context with a device, before it plans anything. */
void tiers_open(runtime *cx);

/* Marks the steps that need not wait for their programs, which they have, and makes the interpreter
 * ready for them. It may fail the call. Returns whether the context was unlocked meanwhile. */
bool tiers_choose(call *c, plan *made);

/* For a plan that must wait for a build: starts those that its first run would, so that they
 * share the wait. */
void tiers_start_beside(runtime *cx, const plan *made);

/* The most rounds for the next pass through a loop. It is fewer than the plan's only where the
 * interpreter would take too long over those to heed an interrupt, or a build that has ended. */
int64_t tier_stride(const execution *e, const plan_loop *loop);

/* Whether to interpret this launch. If not, the step's program is ready. */
bool tier_interprets(execution *e, const plan_step *step);

/* Says which would run the step now, and why; nothing if the context compiles everything. */
void tier_describe(text *out, runtime *cx, const plan *made, const plan_step *step,
                   const ir_argument *arguments);

#endif
