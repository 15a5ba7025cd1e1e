/* What the detectors share. */
#ifndef TOOLBOX_FEATURES_KEYPOINTS_H
#define TOOLBOX_FEATURES_KEYPOINTS_H

#include "toolbox/window.h"

enum {
    KEYPOINT_FIELDS = LZ_KEYPOINT_SIZE + 1,
    MOST_LEVELS = 64 /* of a pyramid */
};

/* Begins a task on one gray image. */
bool detector_begin(task *t, lz_site site, const char *name, lz_array x, int64_t limit);

/* A table from its columns, of which the first is an array and the others broadcast to it. */
lz_array keypoints_of(task *t, const lz_operand fields[KEYPOINT_FIELDS]);
lz_array keypoints_field(task *t, lz_array keypoints, lz_keypoint_field field);

/* -reach to reach as float32, with `behind` axes of extent 1 after it. */
lz_array offsets_within(task *t, int reach, int behind);

/* From the middle of a square of such offsets. */
lz_array distances_squared_within(task *t, int reach);

/* Whether each score exceeds its 8 neighbours. With `ties`, the first of equal ones does. */
lz_array peaks_of(task *t, lz_array scores, bool ties);

/* The chosen pixels as plain corners, the best first. It waits. */
lz_array corners_collect(task *t, lz_array chosen, lz_array scores, int64_t limit);

/* Whether each pixel is one of FAST's corners, and the score that it has. */
lz_array fast_test(task *t, lz_array x, double threshold, int arc, bool suppress, lz_array *scores);

lz_array harris_scores(task *t, lz_array x, double sigma, int64_t window, double k);

/* What the levels of a pyramid have given so far. */
typedef struct harvest {
    bool described;
    size_t count;
    lz_array keypoints[MOST_LEVELS + 1], descriptors[MOST_LEVELS + 1];
} harvest;

void harvest_begin(task *t, harvest *h, bool described, lz_dtype dtype, int64_t width);

/* Computes and keeps what a level found. Its pixel p lies at p * step + shift in the image. */
bool harvest_add(task *t, harvest *h, lz_array keypoints, lz_array descriptors,
                 const double step[2], const double shift[2]);

/* Ends the task with the best of all levels, or unless `sound` with its failure. */
lz_array harvest_finish(task *t, const harvest *h, bool sound, int64_t limit,
                        lz_array *descriptors);

/* ---- Vectors of three, along the last axis ---- */

/* The adjugate of each 3 by 3 matrix, transposed: row i is the cross product of the other two. */
lz_array cofactors_of(task *t, lz_array matrices);

/* Each matrix times its vector. */
lz_array rows_dot(task *t, lz_array matrices, lz_array vectors);

#endif
