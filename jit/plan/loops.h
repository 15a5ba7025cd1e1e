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

/* Whether a cluster inside a loop had better compute a value that the loop does not change. */
bool invariant_fuses(const planner *p, const cluster *d, const entry *e, const location *place);

/* Notes that the entry's loop does not fit in one kernel, so that planning starts again. */
void loop_refuse(planner *p, const entry *e);

/* Adds the loop that the last step closes to the plan, and makes its slots last. `slots` is by
 * entry, and `ready_at` by slot. False when memory runs out. */
bool loop_assemble(const planner *p, plan *made, uint32_t end, const uint32_t *slots,
                   uint32_t *ready_at);

/* ---- carry.c: a cluster with rounds ---- */

/* Whether the first launch finds a part of the state in a buffer. */
static inline bool state_starts_stored(const rounds_layout *layout, uint32_t state)
{
    return !layout || layout->local_size > 0 || state_spliced_axes(&layout->loop, state) != 0;
}

/* Gives it its axes and stores, and demands the nexts. */
void rounds_lower(planner *p, uint32_t cluster_id);

value_id carried_lower(planner *p, uint32_t cluster_id, const entry *e, const location *place);

#endif
