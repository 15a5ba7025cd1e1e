/* Reading an array between its elements: gathers of the neighbours, blended along each axis. */
#ifndef TOOLBOX_SAMPLING_SAMPLER_H
#define TOOLBOX_SAMPLING_SAMPLER_H

#include "toolbox/task.h"

typedef struct sampler {
    lz_interpolation method;
    lz_pad_mode border;
    lz_operand fill;
    double margin; /* how far past the outermost elements the fill begins */
} sampler;

bool sampler_check(task *t, const sampler *how);

/* Samples the last `count` axes of x, one or two, at floating positions that broadcast together.
 * The last `own` axes of the positions, at least one, replace them; any before go with x's. The
 * result has x's type if the method only picks elements, and otherwise its working type. */
lz_array sample_at(task *t, lz_array x, int count, const lz_array *positions, int own,
                   const sampler *how);

/* Samples one axis, counted from the end, at positions that have as many axes as lie from it to the
 * end. The edge is repeated, and no axis is moved. `modest` says that x came from integers. */
lz_array sample_along(task *t, lz_array x, int axis, lz_array positions, lz_interpolation method,
                      bool modest);

#endif
