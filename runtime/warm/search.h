/* Finds the sizes at which a program's kernels change, by planning it at many of them.
 *
 * The planner's choices turn on thresholds, on divisibility and on extents being equal. So from
 * every size that gives a new plan, the search walks each variable through its whole range and
 * bisects wherever the plan changes; between walks it tries sizes that are near multiples of, or
 * equal to, the others. It ends once it has gone several times as long without a new kernel as it
 * took to find the last one, by the count of tries or by their length. A space of few
 * points is tried whole. It is deterministic. */
#ifndef RUNTIME_WARM_SEARCH_H
#define RUNTIME_WARM_SEARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SEARCH_VARIABLES = 64
};

typedef struct search_variable {
    int64_t least, most, typical;
    bool is_extent; /* or else a number, which often changes nothing and is then left alone */
} search_variable;

/* Signatures of points that give no plan. */
enum {
    SIGNATURE_INVALID,
    SIGNATURE_TOO_LARGE
};

typedef struct search_finding {
    uint64_t signature; /* of the set of kernels at a point */
    uint64_t effort;    /* the instructions that were planned */
    bool news;          /* one of them had not been seen */
    bool stop;
} search_finding;

typedef struct search_space {
    search_variable variables[SEARCH_VARIABLES];
    size_t count;
    const int64_t *landmarks; /* whole numbers that the program mentions */
    size_t landmark_count;
    search_finding (*probe)(void *data, const int64_t *point);
    void *data;
} search_space;

/* False when memory runs out. */
bool search_run(const search_space *space);

#endif
