/* What a list of subscripts selects from an array, for reading and for assignment alike. */
#ifndef JIT_OPS_SELECTION_H
#define JIT_OPS_SELECTION_H

#include "jit/ops/view.h"
#include "lazuli/indexing.h"

enum {
    SELECTION_MAX_ARRAYS = 2 * LZ_MAX_RANK /* 0-d masks use no axis, so rank is no bound */
};

/* An array among the subscripts. */
typedef struct selector {
    node *array;    /* integers, which may be masked; or a mask */
    int64_t extent; /* of the axis that it indexes; for a mask, of its axes as one */
} selector;

typedef struct selection {
    /* The source with slices and integers applied and no new axes, as [before..., indexed...,
     * after...]: the axes that arrays index are whole, and stand where the result has `picked`. */
    view region;
    int first_indexed, indexed_count;
    selector selectors[SELECTION_MAX_ARRAYS];
    int selector_count;
    lz_shape frame;   /* the result's shape without `picked` */
    int first_picked; /* where in the frame that goes */
} selection;

/* The number of positions that a slice, whose step is not 0, takes from an axis. It leaves the
 * first of them, or 0, in `start`, and fills in `step`. */
int64_t slice_resolve(lz_subscript *slice, int64_t extent);

/* Checks the subscripts against the source. It evaluates only a mask that is itself masked. */
bool selection_resolve(call *c, selection *s, const node *source, size_t count,
                       const lz_subscript *subscripts);

/* The positions that the arrays pick among the indexed axes, counted through those in row-major
 * order. Its shape is what `picked` means here. This evaluates masks. */
node *selection_locate(call *c, const selection *s);

/* The result's shape. Fails the call if that has too many axes or elements. */
bool selection_shape(call *c, const selection *s, const lz_shape *picked, lz_shape *shape);

/* The selected elements. `positions` is from selection_locate, or unused if there is no array. */
node *selection_read(call *c, const selection *s, node *source, node *positions);

#endif
