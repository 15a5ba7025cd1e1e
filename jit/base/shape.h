/* Arithmetic on shapes. */
#ifndef JIT_BASE_SHAPE_H
#define JIT_BASE_SHAPE_H

#include "lazuli/types.h"
#include "support/shapes.h"

/* The most elements in one array, chosen so that sizes in bytes and index sums cannot overflow. */
#define SHAPE_MAX_SIZE ((int64_t)1 << 56)

/* The number of elements; -1 if the extents other than 0 multiply to more than SHAPE_MAX_SIZE. */
int64_t shape_size(const lz_shape *shape);

/* The bytes of an array with this shape, which must be within the limit. */
uint64_t shape_bytes(const lz_shape *shape, lz_dtype dtype);

/* The product of `count` extents from `first`, of a shape that some array has. */
int64_t shape_span(const lz_shape *shape, int first, int count);

static inline bool mask_has_axis(unsigned mask, int axis)
{
    return (mask >> axis & 1U) != 0;
}

/* The shape with extent 1 on the axes that have a bit in `axes`, and the shape without them. */
lz_shape shape_reduced(const lz_shape *shape, unsigned axes);
lz_shape shape_without(const lz_shape *shape, unsigned axes);

/* The shape with `count` axes from `first` replaced by those of `middle`, which must fit. */
lz_shape shape_splice(const lz_shape *shape, int first, int count, const lz_shape *middle);

bool shape_equal(const lz_shape *a, const lz_shape *b);

/* Broadcasts *shape with `other`. If they do not fit, returns false and leaves it alone. */
bool shape_broadcast(lz_shape *shape, const lz_shape *other);

/* The axes before a matrix's two; none for a vector. */
static inline lz_shape shape_stack(const lz_shape *shape)
{
    return shape->rank < 2 ? (lz_shape){0}
                           : shape_splice(shape, shape->rank - 2, 2, &(lz_shape){0});
}

#endif
