/* The state of a combiner as variables of a kernel, and the statements that combine two. */
#ifndef CODEGEN_STATE_H
#define CODEGEN_STATE_H

#include "codegen/writer.h"

enum {
    MAX_COMPONENTS = 3
};

typedef struct state {
    combiner how;
    int count, width;
    /* Positions count up from 0 as a loop goes. Nothing then ties with a later position, and if
     * nothing beats the identity, the answer is 0. */
    bool counts_up;
    bool keeps_negative_zero; /* a scan must; a sum starts from 0, as in NumPy */
    lz_dtype types[MAX_COMPONENTS];
    snippet parts[MAX_COMPONENTS];
} state;

/* The variables `prefix`_0 and so on, for a reduction or a scan. */
state state_named(const writer *w, int id, int width, const char *prefix);

/* The same kind of state, in other variables. */
state state_renamed(const state *s, int width, const char *prefix);

/* What changes nothing when combined, for one component. */
snippet state_identity(const state *s, int component);

void state_declare(writer *w, const state *s);
void state_declare_as(writer *w, const state *s, const state *from);
void state_reset(writer *w, const state *s);
void state_copy(writer *w, const state *into, const state *from);

/* Makes the state that instruction's components, from number `first` on. */
void state_publish(writer *w, const state *s, int id, int first);

/* Declares what one step gives to reduction or scan `id`. If it is masked, the lanes past the end
 * get the identity; guarding does the same for a whole step past the end. */
void terms_declare(writer *w, int id, const state *terms, bool masked);
void terms_guard(writer *w, int id, const state *terms);

/* Combines `from` into `into`. */
void state_merge(writer *w, const state *into, const state *from);

/* Combines the next step of a loop into `into`. */
void state_advance(writer *w, const state *into, const state *next);

/* Welford's update of moments with a count of 0 or 1 and a sample. If every lane has the same
 * counts, they share one division. */
void state_add_sample(writer *w, const state *into, const char *count, const char *sample,
                      bool same_counts);

/* ---- reduce.c ---- */

/* The variables that each step of reduction `id` adds to. */
state reduce_accumulator(const writer *w, int id);

/* ---- scan.c ---- */

/* The total of the steps that scan `id` has taken. */
state scan_carry(const writer *w, int id);

/* ---- join.c ---- */

/* One component of the state of the work-item with that local id. */
snippet member_value(writer *w, const state *s, int component, const char *item);

/* The whole state of that work-item, in new variables. */
state member_state(writer *w, const state *s, const char *item, const char *prefix);

/* With inline PTX: lane n of every warp gets the state that `lane` has in the team's warp n. */
void warps_gather(writer *w, const state *s, int lane);

/* With inline PTX: goes through the states in this warp's first `count` lanes, one after another.
 * `before` gets the total of those in front of lane `own`, and `s` that of them all. */
void lanes_total_in_order(writer *w, const state *s, int count, const char *own,
                          const state *before);

/* These two leave every work-item that takes part with the joined state: of its team, and of all
 * the linked groups of a row, through the exchange buffer from that plane on. */
void team_join(writer *w, const state *s);
void groups_join(writer *w, const state *s, int plane);

/* Publishes, for reduction `id`, the totals of the linked groups before this one: level
 * by level. */
void groups_join_before(writer *w, const state *s, int id);

#endif
