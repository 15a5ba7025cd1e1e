/* Loops in a plan. The fusion pass meets a loop's end first, and gives it and then its counter a
 * cluster each, which become the steps that close and open the loop. The body's clusters lie
 * between them, and store nothing that belongs outside. */
#ifndef JIT_PLAN_LOOPS_H
#define JIT_PLAN_LOOPS_H

#include "jit/ir/loops.h"
#include "jit/plan/planner.h"

static inline uint32_t entry_index(const planner *p, const ir_instruction *in)
{
    return p->entries.places[in->position];
}

/* For the fusion pass, when it comes to an IR_LOOP and to its IR_COUNTER. */
void loop_end_fuse(planner *p, uint32_t index);
void loop_start_fuse(planner *p, uint32_t index);

/* Adds the loop that the last step closes to the plan, and makes its slots last. `slots` is by
 * entry, and `ready_at` by slot. False when memory runs out. */
bool loop_assemble(const planner *p, plan *made, uint32_t end, const uint32_t *slots,
                   uint32_t *ready_at);

#endif
