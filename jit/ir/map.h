/* Index maps, which are all that a view is. Axes are counted from the front. */
#ifndef JIT_IR_MAP_H
#define JIT_IR_MAP_H

#include "jit/base/shape.h"

/* What a view does with a position outside its source's axis. */
typedef enum boundary {
    BOUNDARY_NONE,      /* there is none */
    BOUNDARY_EDGE,      /* a a | a b c | c c */
    BOUNDARY_WRAP,      /* b c | a b c | a b */
    BOUNDARY_SYMMETRIC, /* b a | a b c | c b */
    BOUNDARY_REFLECT    /* c b | a b c | b a */
} boundary;

/* By boundary, and then NULL. */
extern const char *const boundary_names[];

/* The position on source axis s is offset[s], plus step[k] times the position on each axis k of
 * the view whose moves[k] has bit s; then boundary[s] applies. A broadcast axis moves nothing, a
 * diagonal moves two source axes, and a sliding window is two axes that move the same one. Maps
 * are compared as bytes, so start from zero. */
typedef struct index_map {
    int64_t offset[LZ_MAX_RANK];   /* by source axis */
    int64_t step[LZ_MAX_RANK];     /* by axis of the view */
    uint8_t moves[LZ_MAX_RANK];    /* by axis of the view */
    uint8_t boundary[LZ_MAX_RANK]; /* by source axis */
} index_map;

bool map_is_identity(const lz_shape *shape, const index_map *map);

/* Whether a view with that shape only adds and drops axes of extent 1, as a reshape would. */
bool map_keeps_order(const index_map *map, const lz_shape *shape, const lz_shape *source);

/* Whether every position of a view with that shape lies in the source, or meets a boundary. */
bool map_is_in_range(const index_map *map, const lz_shape *shape, const lz_shape *source);

/* Inclusive. */
typedef struct place_range {
    int64_t low, high;
} place_range;

/* The positions that a view with that shape takes on an axis of its source, before any boundary. */
place_range map_span(const index_map *map, const lz_shape *shape, int source_axis);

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

#endif
