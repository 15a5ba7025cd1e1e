#include "jit/lang/nearest.h"

#include <stdio.h>

/* A slip of case is cheaper than any other, and is the only one allowed in a one-letter name. */
enum {
    CASE_COST = 1,
    EDIT_COST = 4
};

nearest nearest_to(span wanted)
{
    size_t edits = wanted.length < 2 ? 0 : wanted.length < 6 ? 1 : wanted.length < 12 ? 2 : 3;
    return (nearest){wanted, (edits + 1) * EDIT_COST, ""};
}

static size_t change_cost(char a, char b)
{
    bool same_letter = (a ^ b) == 0x20 && (a | 0x20) >= 'a' && (a | 0x20) <= 'z';
    return a == b ? 0 : same_letter ? CASE_COST : EDIT_COST;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The cheapest way from one to the other by inserting, deleting, changing and swapping letters. */
static size_t edit_distance(span a, span b)
{
    size_t rows[3][NEAREST_MAX_LENGTH + 1] = {{0}};
    for (size_t i = 0; i <= a.length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        for (size_t k = 0; k <= b.length; k++) {
            row[k] = (i + k) * EDIT_COST;
            if (i == 0 || k == 0)
                continue;
            row[k] = smaller(smaller(above[k], row[k - 1]) + EDIT_COST,
                             above[k - 1] + change_cost(a.bytes[i - 1], b.bytes[k - 1]));
            if (i > 1 && k > 1 && a.bytes[i - 1] == b.bytes[k - 2] &&
                a.bytes[i - 2] == b.bytes[k - 1])
                row[k] = smaller(row[k], two_above[k - 2] + EDIT_COST);
        }
    }
    return rows[a.length % 3][b.length];
}

void nearest_consider(void *search, span candidate)
{
    nearest *best = search;
    if (candidate.length > NEAREST_MAX_LENGTH || best->wanted.length > NEAREST_MAX_LENGTH)
        return;
    size_t distance = edit_distance(best->wanted, candidate);
    if (distance > 0 && distance < best->distance) {
        best->distance = distance;
        (void)snprintf(best->advice, sizeof best->advice, "; did you mean '%.*s'?",
                       SPAN_PARTS(candidate));
    }
}
