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
    phrase parts[MAX_COMPONENTS];
} state;

/* The variables `prefix`_0 and so on, for a reduction or a scan. */
state state_named(const writer *w, int id, int width, const char *prefix);

/* The same kind of state, in other variables. */
state state_renamed(const state *s, int width, const char *prefix);

/* What changes nothing when combined, for one component. */
phrase state_identity(const state *s, int component);

void state_declare(writer *w, const state *s);
void state_reset(writer *w, const state *s);

/* Combines `from` into `into`. */
void state_merge(writer *w, const state *into, const state *from);

/* Combines the next step of a loop into `into`. */
void state_advance(writer *w, const state *into, const state *next);

/* Welford's update of moments with a count of 0 or 1 and a sample. If every lane has the same
 * counts, they share one division. */
void state_add_sample(writer *w, const state *into, const char *count, const char *sample,
                      bool same_counts);

/* ---- join.c ---- */

/* One component of the state of the work-item with that local id. */
phrase member_value(writer *w, const state *s, int component, const char *item);

/* This and the next two leave every work-item that takes part with the joined state. */
void team_join(writer *w, const state *s);

/* Of all the linked groups of a row, or only of those before this one; from that plane of the mail.
 */
void groups_join(writer *w, const state *s, int plane);
void groups_join_before(writer *w, const state *s, int plane);

#endif
