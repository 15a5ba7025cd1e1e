/* Tuning: measurement picks among schedules that give the same bits.
 *
 * Whatever schedules a kernel may offer rivals to its default. Planning is deterministic, so the
 * offers in one function's plan are known by their stage and number. A tuning is a text with a line
 * for each offer that a rival won, such as "kernel 2: groups of 64; vectorise outer by 4". A line
 * that matches no rival is ignored, so no text can bring in a schedule that was not offered. */
#ifndef JIT_IR_TUNING_H
#define JIT_IR_TUNING_H

#include "jit/ir/schedule.h"

enum {
    MOST_RIVALS = 24
};

/* It serves one planning of one function. */
typedef struct tuning {
    const char *winners;
    text *offers; /* if not NULL, it gets the line of every rival */
    const char *stage;
    int offer_count; /* in that stage */
} tuning;

/* Each stage numbers its own offers, so that planning can start again after the passes. */
static inline void tuning_begin(tuning *t, const char *stage)
{
    if (t) {
        t->stage = stage;
        t->offer_count = 0;
    }
}

/* One of `count` schedules, of which the first is the default and the others are legal. They are
 * worth listing only if `t` is not NULL. */
schedule tuning_pick(tuning *t, const schedule *rivals, int count);

#endif
