/* How patches lie on an image. */
#ifndef TOOLBOX_LAYERS_PATCHES_H
#define TOOLBOX_LAYERS_PATCHES_H

#include "toolbox/task.h"

/* Each is a pair: down, and across. */
typedef struct tiling {
    int64_t image[2], window[2], stride[2], padding[2], dilation[2];
    int64_t span[2];  /* from a patch's first pixel to its last */
    int64_t count[2]; /* of patches */
} tiling;

bool tiling_make(task *t, tiling *made, lz_shape image, lz_shape window, lz_shape stride,
                 lz_shape padding, lz_shape dilation);

/* Whether it has these numbers of patches. */
bool tiling_count_check(task *t, const tiling *g, int64_t down, int64_t across);

/* lz_unfold and lz_fold. */
lz_array patches_cut(task *t, const tiling *g, lz_array x);
lz_array patches_add(task *t, const tiling *g, lz_array patches);

#endif
