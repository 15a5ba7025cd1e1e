/* Which variables a round of a loop assigns, what they were before, and whether it needs that. A
 * call can assign more than the text of the body shows, so this is noted as the round runs. */
#ifndef JIT_LANG_JOURNAL_H
#define JIT_LANG_JOURNAL_H

#include "jit/lang/control.h"

/* Serials of journals. */
typedef struct variable_marks {
    uint64_t written; /* the innermost one that has the variable */
    uint64_t exposed; /* the latest to begin before it was read, by a round that had not set it */
    uint64_t scanned; /* for trace.c */
} variable_marks;

typedef struct journal_entry {
    uint32_t variable;
    value before;
    variable_marks marks; /* likewise */
} journal_entry;

typedef struct journal {
    struct journal *outer;
    uint64_t serial;
    LIST(journal_entry) entries;
} journal;

/* Every assignment goes through this. */
void machine_store(machine *m, uint32_t variable, value stored);

static inline void journal_note_read(const machine *m, uint32_t variable)
{
    const control *c = m->control;
    if (c && c->journal && c->marks[variable].written != c->journal->serial)
        c->marks[variable].exposed = c->journals;
}

/* It starts as zero, may be begun again after its end, and needs its entries freed. */
void journal_begin(machine *m, journal *self);

/* These end it. The first passes its entries on to the one around it, and the second puts the
 * variables back. */
void journal_commit(machine *m, journal *self);
void journal_undo(machine *m, journal *self);

#endif
