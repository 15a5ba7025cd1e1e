/* Building index maps, and the small views that other operations are made of. Functions that take
 * a node pass NULL on. Axes are counted from the front, and are for the caller to check. */
#ifndef JIT_OPS_VIEW_H
#define JIT_OPS_VIEW_H

#include "jit/graph/build.h"

/* Zero is the 0-d view of a source's first element. */
typedef struct view {
    lz_shape shape;
    index_map map;
} view;

/* The view of all of an array of that shape. */
view view_whole(const lz_shape *shape);

/* Appends an axis that moves the source axes with a bit in `moves`, `step` places at a time. */
void view_append(view *v, int64_t extent, unsigned moves, int64_t step);

/* Appends an axis of the source as it is. */
void view_append_whole(view *v, const lz_shape *source, int axis);

/* Whether the view is view_whole(source). */
bool view_is_whole(const view *v, const lz_shape *source);

/* Makes one axis of a whole view longer, with `outside` for the positions past the source's. */
void view_extend(view *v, int axis, int64_t before, int64_t extent, boundary outside);

/* The source must broadcast to the shape. */
view view_broadcast(const lz_shape *source, const lz_shape *shape);

/* Whether the node is this very view of its operand. */
bool view_matches(const view *v, const node *n);

node *node_through(call *c, node *source, const view *v);

/* `count` elements of one axis, from `start`. */
node *node_narrow(call *c, node *source, int axis, int64_t start, int64_t count);

node *node_ravel(call *c, node *source);

/* The source with `before` axes of extent 1 in front, and `after` behind, to line it up for
 * broadcasting. */
node *node_align(call *c, node *source, int before, int after);

/* The source as [before, middle, after], where the middle is `count` axes from `first`. */
node *node_fold(call *c, node *source, int first, int count);

/* The faster type that holds positions and sums of them up to `limit`. */
static inline lz_dtype position_dtype(int64_t limit)
{
    return limit <= INT32_MAX ? LZ_INT32 : LZ_INT64;
}

/* Each element's position on one axis, in a form that broadcasts to the shape. */
node *node_positions(call *c, lz_dtype dtype, const lz_shape *shape, int axis);

/* *extent += more and *extent *= times, for numbers that are not negative. If that is too large
 * for an extent, they fail the call and return false. */
bool extent_add(call *c, int64_t *extent, int64_t more);
bool extent_multiply(call *c, int64_t *extent, int64_t times);

#endif
