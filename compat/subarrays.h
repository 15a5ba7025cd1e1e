/* Views that remember what they were taken from, so that a write to one reaches that array.
 *
 * In ArrayFire a view shares its source's buffer. Here values never change, so the write gives the
 * view, its source and that one's sources a new value each. No other handle sees it. */
#ifndef COMPAT_SUBARRAYS_H
#define COMPAT_SUBARRAYS_H

#include "compat/frame.h"

/* How a view comes from its source: a reshape, and then ranges or another order of the axes. */
typedef struct view_step {
    enum {
        VIEW_RESHAPE,
        VIEW_RANGES,
        VIEW_REORDER
    } kind;
    dimensions reshaped;
    lz_subscript ranges[AF_MAX_DIMS]; /* by axis */
    lz_axes order;
} view_step;

/* frame_return for the step's view of x, which is the value of `source`. */
af_err frame_return_view(frame *f, af_array *out, af_array source, lz_array x,
                         const view_step *step);

/* What a handle is a view of, with a reference for the caller, or NULL. */
struct subarray *subarray_of(af_array handle);

/* These take NULL. */
struct subarray *subarray_retain(struct subarray *view);
void subarray_release(struct subarray *view);

/* A result as it is before it is rounded to its type, and the multiple of the old values to add. */
typedef struct accumulation {
    lz_array unrounded;
    lz_operand kept;
} accumulation;

/* frame_return for the calls that write into `*out` unless it is NULL. It must then have the type
 * and dimensions of the result. If `sum` is not NULL, that is written in the result's place. */
af_err frame_return_into(frame *f, af_array *out, lz_array result, const accumulation *sum);

/* For the transforms and factorisations in place. These reach a source only where ArrayFire's view
 * is no copy, since its programs rely on the others staying as they are. */
bool array_overwrite(frame *f, af_array handle, lz_array result);

#endif
