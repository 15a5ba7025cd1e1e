/* Finding a pattern in an image, and the points nearest to others.
 *
 *     lz_array best = lz_argmax(lz_match_template(gray, patch, LZ_MATCH_ZNCC));
 *     lz_array which = lz_nearest_neighbors(queries, points, 1, LZ_MATCH_SSD, &distances);
 */
#ifndef LAZULI_TOOLBOX_MATCHING_H
#define LAZULI_TOOLBOX_MATCHING_H

#include "defaults.h"

LZ_BEGIN_DECLARATIONS_

/* How a patch p is compared with a pattern q. Results have the floating type of the image or the
 * queries. A ratio whose divisor is zero counts as 0. */
typedef enum lz_match {
    LZ_MATCH_SAD = 0,  /* sum(abs(p - q)) */
    LZ_MATCH_ZSAD = 1, /* the same, after each has lost its mean */
    LZ_MATCH_LSAD = 2, /* the same, after q has been scaled to the mean of p */
    LZ_MATCH_SSD = 3,  /* sum((p - q) ** 2) */
    LZ_MATCH_ZSSD = 4, /* as ZSAD is to SAD */
    LZ_MATCH_LSSD = 5, /* as LSAD is to SAD */
    LZ_MATCH_NCC = 6,  /* sum(p * q) / sqrt(sum(p ** 2) * sum(q ** 2)), where 1 is best */
    LZ_MATCH_ZNCC = 7, /* the same, after each has lost its mean */
    LZ_MATCH_SHD = 8   /* the number of bits that differ, as int64; for integers and bool */
} lz_match;

/* lz_match_template(x, pattern [, match [, axes]]) compares a pattern of one to three axes with the
 * patch that starts at each position where it fits. The default is LZ_MATCH_SSD. */
LZ_API lz_array lz_match_template_at(lz_site site, lz_array x, lz_array pattern, lz_match match,
                                     lz_axes axes);
#define lz_match_template(...)                                                                 \
    LZ_DEFAULTS_(LZ_MATCH_TEMPLATE_, (LZ_NEEDED_, LZ_NEEDED_, LZ_MATCH_SSD, LZ_FIRST_AXES, 0), \
                 __VA_ARGS__)

/* lz_nearest_neighbors(queries, points [, count [, match [, &scores]]]): for queries of shape
 * [..., d] and points of shape [n, d], the int64 rows [..., count] of the best points, the best
 * first; of equals, the earlier. The defaults are 1 and LZ_MATCH_SSD. Hamming matching is
 * LZ_MATCH_SHD. `scores`, unless it is NULL, receives the values of the comparisons. One that is
 * NaN ranks after all others. */
LZ_API lz_array lz_nearest_neighbors_at(lz_site site, lz_array queries, lz_array points,
                                        int64_t count, lz_match match, lz_array *scores);
#define lz_nearest_neighbors(...) \
    LZ_DEFAULTS_(LZ_NEIGHBORS_, (LZ_NEEDED_, LZ_NEEDED_, 1, LZ_MATCH_SSD, NULL, 0), __VA_ARGS__)

LZ_END_DECLARATIONS_

/* ---- Private: optional arguments ---- */

#define LZ_MATCH_TEMPLATE_(x, pattern, match, axes, spare) \
    lz_match_template_at(LZ_HERE, x, pattern, match, LZ_AS_AXES_(axes))
#define LZ_NEIGHBORS_(queries, points, count, match, scores, spare) \
    lz_nearest_neighbors_at(LZ_HERE, queries, points, count, match, scores)

#endif
