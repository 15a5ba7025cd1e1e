/* Values held by lz_hold: which of them an evaluation stores.
 *
 * A binding cannot tell its user's state from a temporary. Storing every held value would undo
 * fusion, and storing none would compute a loop's state anew, from the start, for each look at it.
 * So a held value is promoted to a pin only when that is nearly free, or once work is repeated. */
#ifndef JIT_PLAN_HOLDS_H
#define JIT_PLAN_HOLDS_H

#include "jit/plan/tape.h"

/* Fills the tape's `beneath`, which must have room, and promotes. Returns whether any node changed.
 */
bool holds_review(tape *t);

/* Whether the value is far larger than what it is made from, as all pairs of points are. */
bool holds_is_inflated(const node *n, const beneath *entry);

/* Notes that an evaluation of the tape begins. */
void holds_count_pass(const tape *t);

#endif
