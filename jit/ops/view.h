/* The small views that other operations are made of. Functions that take
 * a node pass NULL on. Axes are counted from the front, and are for the caller to check. */
#ifndef JIT_OPS_VIEW_H
#define JIT_OPS_VIEW_H

#include "jit/graph/build.h"
#include "lazuli/axes.h"

node *node_through(call *c, node *source, const view *v);

node *node_swap_with_last(call *c, node *source, int axis);

/* `count` elements of one axis, from `start`. */
node *node_narrow(call *c, node *source, int axis, int64_t start, int64_t count);

node *node_ravel(call *c, node *source);

/* The source with `before` axes of extent 1 in front, and `after` behind, to line it up for
 * broadcasting. */
node *node_align(call *c, node *source, int before, int after);

/* The source as [before, middle, after], where the middle is `count` axes from `first`. */
node *node_fold(call *c, node *source, int first, int count);

/* Each element's position on one axis, in a form that broadcasts to the shape. */
node *node_positions(call *c, lz_dtype dtype, const lz_shape *shape, int axis);

/* *extent += more and *extent *= times, for numbers that are not negative. If that is too large
 * for an extent, they fail the call and return false. */
bool extent_add(call *c, int64_t *extent, int64_t more);
bool extent_multiply(call *c, int64_t *extent, int64_t times);

node *node_flip(call *c, node *source, lz_axes axes);

/* `count` elements of a 1-D array from `start`; positions past an end give that end's element. */
node *node_window(call *c, node *source, int64_t start, int64_t count);

#endif
