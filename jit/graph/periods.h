/* The rounds of a loop that shows only as a stream of values, as a binding's does.
 *
 * Each value has a signature, of the nodes that were made for it. While those repeat with some
 * *period*, the loop is steady. A round begins where the fewest handles are alive. */
#ifndef JIT_GRAPH_PERIODS_H
#define JIT_GRAPH_PERIODS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    REMEMBERED_VALUES = 2048
};

/* Zero is empty. */
typedef struct value_history {
    struct {
        uint32_t signature, handles;
    } ring[REMEMBERED_VALUES];
    uint64_t count, odometer;
    uint64_t start;  /* the number of a value that began a round */
    uint32_t period; /* 0 unless the loop is steady */
    uint64_t first;  /* the number of the value at which it became so */
    uint64_t rounds; /* of the latest loop that has ended */
} value_history;

/* Adds a value, given the graph's odometer and its number of handles. One that does not repeat the
 * round before clears the period. So does a handle left behind, as of a sum for later: that value
 * would redo all the rounds up to its own. */
void history_add(value_history *h, uint64_t odometer, uint32_t handles);

/* Sets the period that explains the most of the latest values, if that is `least` or more. */
bool history_find_period(value_history *h, uint32_t least);

static inline bool history_begins_round(const value_history *h)
{
    return (h->count - 1 - h->start) % h->period == 0;
}

#endif
