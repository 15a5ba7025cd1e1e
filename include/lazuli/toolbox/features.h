/* Finding the same points in two pictures, and the map between them.
 *
 *     lz_array here, there;
 *     lz_array from = lz_orb(first, &here), to = lz_orb(second, &there);
 *     lz_array nearest = lz_ravel(lz_nearest_neighbors(here, there, 1, LZ_MATCH_SHD));
 *     lz_array map = lz_homography(lz_index(from, LZ_ALL, LZ_TO(2)), lz_index(to, nearest,
 * LZ_TO(2)));
 *
 * A detector takes one gray image, and waits for the number of its keypoints. It gives them as
 * float32 [n, 5], the highest score first, and no more than `limit` unless that is 0. Defaults suit
 * values from 0 to 255. */
#ifndef LAZULI_TOOLBOX_FEATURES_H
#define LAZULI_TOOLBOX_FEATURES_H

#include "defaults.h"

LZ_BEGIN_DECLARATIONS_

/* The columns of a table of keypoints. */
typedef enum lz_keypoint_field {
    LZ_KEYPOINT_ROW = 0,
    LZ_KEYPOINT_COLUMN = 1,
    LZ_KEYPOINT_SCORE = 2,
    LZ_KEYPOINT_ANGLE = 3, /* -pi to pi, from rightwards towards downwards; 0 for a plain corner */
    LZ_KEYPOINT_SIZE = 4   /* a diameter in pixels; 1 for a plain corner */
} lz_keypoint_field;

/* ---- Corners ---- */

/* lz_fast_corners(x [, threshold [, arc [, suppress [, margin [, limit]]]]]), after Rosten and
 * Drummond: of the 16 pixels on a circle around a corner, `arc` in a row, from 9 to 16, are all
 * brighter or all darker by more than the threshold. The score is the greater of the sums by which
 * the brighter and the darker pass it. With `suppress`, it must exceed those of the 8 neighbours.
 * No corner is nearer to an edge than the margin, or than 3. The defaults are 20, 9, true and 3. */
LZ_API lz_array lz_fast_corners_at(lz_site site, lz_array x, double threshold, int arc,
                                   bool suppress, int64_t margin, int64_t limit);
#define lz_fast_corners(...) \
    LZ_DEFAULTS_(LZ_SIX_, (LZ_NEEDED_, 20, 9, true, 3, 0, lz_fast_corners_at), __VA_ARGS__)

/* lz_harris_corners(x [, limit [, threshold [, sigma [, window [, k]]]]]), after Harris and
 * Stephens: the peaks above the threshold of det(M) - k * trace(M) ** 2. M is the mean outer
 * product of the gradient in a square window, with Gaussian weights unless sigma is 0. A window of
 * 0 reaches 3 sigma. The defaults are 500, 0, 1, 0 and 0.04. */
LZ_API lz_array lz_harris_corners_at(lz_site site, lz_array x, int64_t limit, double threshold,
                                     double sigma, int64_t window, double k);
#define lz_harris_corners(...) \
    LZ_DEFAULTS_(LZ_SIX_, (LZ_NEEDED_, 500, 0, 1, 0, 0.04, lz_harris_corners_at), __VA_ARGS__)

/* lz_susan_corners(x [, radius [, threshold [, area [, margin [, limit]]]]]), after Smith and
 * Brady: each pixel nearer than the radius counts exp(-(difference / threshold) ** 6), and corners
 * are the peaks of how far that count falls short of the area. The defaults are 3.4, which takes in
 * 37 pixels, 32, 18.5 and 3. */
LZ_API lz_array lz_susan_corners_at(lz_site site, lz_array x, double radius, double threshold,
                                    double area, int64_t margin, int64_t limit);
#define lz_susan_corners(...) \
    LZ_DEFAULTS_(LZ_SIX_, (LZ_NEEDED_, 3.4, 32, 18.5, 3, 0, lz_susan_corners_at), __VA_ARGS__)

/* ---- Keypoints with descriptors ----
 *
 * `descriptors`, unless it is NULL, receives a row for each keypoint. Rows are alike for the same
 * point of a scene, however the picture is turned or scaled. */

/* lz_orb(x, &descriptors [, limit [, threshold [, scale [, levels [, smooth]]]]]), after Rublee,
 * Rabaud, Konolige and Bradski: FAST's corners with Harris's scores, in a pyramid whose levels each
 * shrink by `scale`. A descriptor is uint32 [8], for LZ_MATCH_SHD: 256 comparisons of pixels, which
 * with `smooth` are blurred first. The pairs are Lazuli's own, so other libraries' descriptors do
 * not match. The defaults are 500, 20, 1.2, 8 and true. */
LZ_API lz_array lz_orb_at(lz_site site, lz_array x, lz_array *descriptors, int64_t limit,
                          double threshold, double scale, int levels, bool smooth);
#define lz_orb(...) \
    LZ_DEFAULTS_(LZ_SEVEN_, (LZ_NEEDED_, LZ_NEEDED_, 500, 20, 1.2, 8, true, lz_orb_at), __VA_ARGS__)

/* Start from LZ_SIFT_OPTIONS_INIT. */
typedef struct lz_sift_options {
    size_t size;       /* sizeof(lz_sift_options), so that the struct can grow */
    int64_t limit;     /* 0 */
    double contrast;   /* 0.04: the least score, times the layers */
    double edge_ratio; /* 10: the greatest ratio of a keypoint's two curvatures */
    double sigma;      /* 1.6: the blur of each octave's first layer */
    double white;      /* 255: the value that x is divided by */
    int layers;        /* 3: in each octave */
    bool upsample;     /* true: begin at twice the size, which finds more */
} lz_sift_options;

#define LZ_SIFT_OPTIONS_INIT                                    \
    {                                                           \
        sizeof(lz_sift_options), 0, 0.04, 10, 1.6, 255, 3, true \
    }

/* lz_sift(x, &descriptors [, &options]), after Lowe: the extremes of differences of Gaussians, once
 * for each leading direction of the gradient there. A descriptor is float32 [128] of length 1: 8
 * directions in each of 4 by 4 cells. lz_gloh, after Mikolajczyk and Schmid, has the same
 * keypoints, and 16 directions in each of 17 polar cells, without their reduction to fewer numbers.
 */
LZ_API lz_array lz_sift_at(lz_site site, lz_array x, lz_array *descriptors,
                           const lz_sift_options *options);
LZ_API lz_array lz_gloh_at(lz_site site, lz_array x, lz_array *descriptors,
                           const lz_sift_options *options);
#define lz_sift(...) \
    LZ_DEFAULTS_(LZ_THREE_, (LZ_NEEDED_, LZ_NEEDED_, NULL, lz_sift_at), __VA_ARGS__)
#define lz_gloh(...) \
    LZ_DEFAULTS_(LZ_THREE_, (LZ_NEEDED_, LZ_NEEDED_, NULL, lz_gloh_at), __VA_ARGS__)

/* ---- The map between matches ---- */

typedef enum lz_consensus {
    LZ_RANSAC = 0,      /* the most pairs within the threshold */
    LZ_LEAST_MEDIAN = 1 /* the least median error, which sets the threshold; half must be right */
} lz_consensus;

/* lz_homography(source, target [, &inliers [, threshold [, method [, iterations]]]]): the 3 by 3
 * matrix, ending in 1, with which lz_transform_points takes the source to the target. Both are
 * [n, 2] finite points, at least 4, and some pairs may be wrong. It tries `iterations` samples of
 * four, the same ones each time, and fits the best one's inliers by least squares. `inliers`,
 * unless it is NULL, receives bool [n]. If no sample gives a map, as with points on a line, the
 * matrix is NaN and none is an inlier. It does not wait. The defaults are 3, LZ_RANSAC and 1000. */
LZ_API lz_array lz_homography_at(lz_site site, lz_array source, lz_array target, lz_array *inliers,
                                 double threshold, lz_consensus method, int64_t iterations);
#define lz_homography(...)                                                                      \
    LZ_DEFAULTS_(LZ_SIX_, (LZ_NEEDED_, LZ_NEEDED_, NULL, 3, LZ_RANSAC, 1000, lz_homography_at), \
                 __VA_ARGS__)

LZ_END_DECLARATIONS_

/* ---- Private: optional arguments ---- */

#define LZ_THREE_(a, b, c, call) call(LZ_HERE, a, b, c)
#define LZ_SIX_(a, b, c, d, e, f, call) call(LZ_HERE, a, b, c, d, e, f)
#define LZ_SEVEN_(a, b, c, d, e, f, g, call) call(LZ_HERE, a, b, c, d, e, f, g)

#endif
