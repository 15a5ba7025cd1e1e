/* Tuning: measurement picks among schedules that give the same bits.
 *
 * Whatever schedules a kernel may offer rivals to its default. Planning is deterministic, so the
 * offers in one function's plan are known by their number. A tuning is a text with a line for each
 * offer that a rival won, such as "2: groups of 64; vectorise outer by 4". A line that matches no
 * rival is ignored, so no text can bring in a schedule that was not offered. */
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
    int offer_count;
} tuning;

/* One of `count` schedules, of which the first is the default and the others are legal. They are
 * worth listing only if `t` is not NULL. */
schedule tuning_pick(tuning *t, const schedule *rivals, int count);

#endif
