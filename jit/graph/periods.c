#include "jit/graph/periods.h"

enum {
    CONVINCING_MATCH = 64 /* values, of a round that has not yet repeated in full */
};

/* The value so many before the latest. */
#define BEFORE(h, distance) ((h)->ring[((h)->count - 1 - (distance)) % REMEMBERED_VALUES])

void history_add(value_history *h, uint64_t odometer, uint32_t handles)
{
    h->count++;
    BEFORE(h, 0).signature = (uint32_t)((odometer - h->odometer) >> 16);
    BEFORE(h, 0).handles = handles;
    h->odometer = odometer;
    if (h->period == 0 || (BEFORE(h, 0).signature == BEFORE(h, h->period).signature &&
                           handles <= BEFORE(h, h->period).handles))
        return;
    h->rounds = (h->count - h->first) / h->period;
    h->period = 0;
}

/* Of the places in a round with the fewest handles, the first since the loop became steady. */
static void start_choose(value_history *h, uint32_t steady)
{
    uint32_t best = (steady - 1) % h->period;
    for (uint32_t i = 1; i < h->period; i++) {
        uint32_t distance = (steady - 1 - i) % h->period;
        if (BEFORE(h, distance).handles < BEFORE(h, best).handles)
            best = distance;
    }
    h->start = h->count - 1 - best;
}

/* The Z algorithm, going back in time: matches[p] values each equal the one p before them. */
bool history_find_period(value_history *h, uint32_t least)
{
    uint16_t matches[REMEMBERED_VALUES];
    uint32_t known = h->count < REMEMBERED_VALUES ? (uint32_t)h->count : REMEMBERED_VALUES;
    uint32_t period = 0, steady = 0;
    matches[0] = 0;
    for (uint32_t p = 1, left = 0, right = 0; p < known; p++) {
        uint32_t n = p >= right ? 0 : right - p < matches[p - left] ? right - p : matches[p - left];
        while (p + n < known && BEFORE(h, n).signature == BEFORE(h, p + n).signature)
            n++;
        matches[p] = (uint16_t)n;
        if (p + n > right) {
            left = p;
            right = p + n;
        }
        /* An earlier run of the loop matches too, but no further back than the loop goes. */
        bool leaves_handles = BEFORE(h, 0).handles > BEFORE(h, p).handles;
        if ((n >= p || n >= CONVINCING_MATCH) && n > steady && !leaves_handles) {
            period = p;
            steady = p + n;
        }
    }
    if (period == 0 || steady < least)
        return false;
    h->period = period;
    h->first = h->count - steady;
    start_choose(h, steady);
    return true;
}
