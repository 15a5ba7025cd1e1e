/* Between SIFT's detector and its descriptors. */
#ifndef TOOLBOX_FEATURES_SIFT_H
#define TOOLBOX_FEATURES_SIFT_H

#include "toolbox/features/keypoints.h"

/* Keypoints of one octave, in its pixels, each with the layer that it is nearest to. */
typedef struct blobs {
    lz_array layers;                                  /* the octave: [layers, rows, columns] */
    lz_array layer, row, column, score, sigma, angle; /* each [n] */
} blobs;

/* Repeats each once for each of its leading directions, and sets the angles. It waits. */
bool blobs_orient(task *t, blobs *b);

typedef struct descriptor_layout {
    int cells, directions;
    /* How much each point of a grid belongs to each cell: [cells, rows, columns]. The grid is given
     * in units of the patch's radius. */
    lz_array (*membership)(task *t, lz_array down, lz_array across);
} descriptor_layout;

extern const descriptor_layout square_layout, polar_layout;

lz_array blobs_describe(task *t, const blobs *b, const descriptor_layout *layout);

#endif
