/* A window that slides over the last one to three axes of an array, as a graph.
 *
 * An operation gives the term that one tap of the window contributes. For a small window the terms
 * are written out, one slice each; for a larger one there is a single term, with axes for the
 * window, and a reduction. The tap_... functions hide which. */
#ifndef TOOLBOX_WINDOW_H
#define TOOLBOX_WINDOW_H

#include "toolbox/task.h"

enum {
    WINDOW_MAX_RANK = 3,
    FEW_TAPS = 9 /* the most that are written out */
};

typedef struct tap {
    lz_shape size;
    bool all;
    int64_t at[WINDOW_MAX_RANK];
} tap;

/* One tap, counted in row-major order. */
tap tap_numbered(lz_shape size, int number);

/* What the tap sees of an array, at each position where the whole window fits. */
lz_array tap_pixels(task *t, const tap *k, lz_array padded);

/* The tap's element of an array whose last axes are the window's. */
lz_array tap_weight(task *t, const tap *k, lz_array weights);

/* An array with a value for each position, the same for every tap. */
lz_array tap_constant(task *t, const tap *k, lz_array values);

typedef enum fold {
    FOLD_SUM,
    FOLD_MINIMUM,
    FOLD_MAXIMUM
} fold;

lz_array fold_pair(task *t, fold how, lz_array a, lz_array b);

typedef lz_array tap_term(task *t, const tap *k, const void *data);
lz_array window_fold(task *t, lz_shape size, fold how, tap_term *term, const void *data);

/* The number of taps; a double, since it may be absurd. */
double window_taps(lz_shape size);

/* Whether the window has one to three extents, all positive. */
bool window_check(task *t, lz_shape size);

/* Refuses work that would seem to stall: visiting every tap `visits` times, on x. */
bool window_cost_check(task *t, lz_shape size, lz_array x, double visits);

/* How far x is extended on each side of its last axes. */
typedef struct margins {
    int count;
    int64_t before[WINDOW_MAX_RANK], after[WINDOW_MAX_RANK];
} margins;

/* Those that leave one position for each element, which is then tap size / 2. */
margins margins_centred(lz_shape size);

lz_array margins_pad(task *t, lz_array x, margins around, lz_pad_mode border, lz_operand fill);

/* An array padded for a window. A constant is filled in by each tap: done once beforehand, it would
 * be work that many taps share, which the planner stores. */
typedef struct bordered {
    lz_array pixels, inside;
    lz_operand fill;
    bool filled;
} bordered;

bordered bordered_of(task *t, lz_array x, margins around, lz_pad_mode border, lz_operand fill);
lz_array tap_bordered(task *t, const tap *k, const bordered *image);

/* For a stencil on the last two axes, which reaches so far to each side. */
typedef struct neighborhood {
    lz_array padded;
    int reach;
} neighborhood;

neighborhood neighborhood_of(task *t, lz_array x, int reach, lz_pad_mode border);

/* For each pixel, the one that lies so many rows and columns on. */
lz_array neighbor(task *t, const neighborhood *around, int down, int across);

/* Whether each pixel of the last two axes has at least `margin` others to every side. */
lz_array interior_of(task *t, lz_array x, int64_t margin);

/* ---- Whole kernels ---- */

/* One to three numbers as depth, height and width; those left out in front are `otherwise`. */
typedef struct volume {
    int64_t extents[WINDOW_MAX_RANK];
} volume;

volume volume_of(const int64_t *extents, int count, int64_t otherwise);

/* A kernel with one dimension of work-items, which it counts in 32 bits. */
bool kernel_prepare(task *t, lz_kernel *kernel, const char *name, const char *source,
                    int64_t items);

/* For one whose results each take so many steps. With many, its arrays' sizes would mislead the
 * automatic tier, so it is then always compiled. */
void kernel_weigh(lz_kernel *kernel, double steps);

/* Whether the last `count` extents suit a kernel that adds them in 32 bits. */
bool extents_are_modest(lz_array x, int count);

#endif
