/* Which values an evaluation stores unasked, by promoting them to pins.
 *
 * A binding cannot tell its user's state from a temporary. Storing every value of lz_hold would
 * undo fusion, and storing none would compute a loop's state anew, from the start, for each look at
 * it. So a held value is promoted only when that is nearly free, or once work is repeated.
 *
 * Any other value is promoted only as a dear invariant (see invariants.h), or as the end of a
 * growing chain: one evaluation computed some work and threw it away, a second added a layer to it,
 * and now a third adds another. */
#ifndef JIT_GRAPH_HOLDS_H
#define JIT_GRAPH_HOLDS_H

#include "jit/graph/capture.h"

enum {
    CHAIN_LAYERS = 2,
    SMALL_ELEMENTS = 1 << 16,
    HUGE_BYTES = 256 << 20,
    SUMMARY_RATIO = 8 /* a reduction that shrinks its input this much is cheap to store */
};

/* Fills the capture's `beneath`, which must have room, and promotes. Returns whether any node
 * changed. */
bool holds_review(capture *t);

void node_promote(node *n);

/* Whether the value is far larger than what it is made from, as all pairs of points are. */
bool holds_is_inflated(const node *n, const beneath *entry);

/* Notes that an evaluation of the capture begins. */
void holds_count_pass(const capture *t);

#endif
