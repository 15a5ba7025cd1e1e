#include "jit/base/shape.h"

lz_shape lz_shape_of(int rank, const int64_t *extents)
{
    lz_shape shape = {.rank = rank > 0 && !extents ? -1 : rank};
    for (int axis = 0; axis < shape.rank && axis < LZ_MAX_RANK; axis++)
        shape.extents[axis] = extents[axis];
    return shape;
}

int64_t shape_size(const lz_shape *shape)
{
    int64_t size = 1;
    bool empty = false;
    for (int axis = 0; axis < shape->rank; axis++) {
        if (shape->extents[axis] == 0)
            empty = true;
        else if (__builtin_mul_overflow(size, shape->extents[axis], &size) || size > SHAPE_MAX_SIZE)
            return -1;
    }
    return empty ? 0 : size;
}

uint64_t shape_bytes(const lz_shape *shape, lz_dtype dtype)
{
    return (uint64_t)shape_size(shape) * lz_dtype_size(dtype);
}

int64_t shape_span(const lz_shape *shape, int first, int count)
{
    int64_t product = 1;
    for (int axis = first; axis < first + count; axis++)
        product *= shape->extents[axis];
    return product;
}

lz_shape shape_reduced(const lz_shape *shape, unsigned axes)
{
    lz_shape reduced = *shape;
    for (int axis = 0; axis < shape->rank; axis++)
        if (axes >> axis & 1)
            reduced.extents[axis] = 1;
    return reduced;
}

lz_shape shape_without(const lz_shape *shape, unsigned axes)
{
    lz_shape rest = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        if (!(axes >> axis & 1))
            rest.extents[rest.rank++] = shape->extents[axis];
    return rest;
}

lz_shape shape_splice(const lz_shape *shape, int first, int count, const lz_shape *middle)
{
    lz_shape result = lz_shape_of(first, shape->extents);
    for (int axis = 0; axis < middle->rank; axis++)
        result.extents[result.rank++] = middle->extents[axis];
    for (int axis = first + count; axis < shape->rank; axis++)
        result.extents[result.rank++] = shape->extents[axis];
    return result;
}

bool shape_equal(const lz_shape *a, const lz_shape *b)
{
    if (a->rank != b->rank)
        return false;
    for (int axis = 0; axis < a->rank; axis++)
        if (a->extents[axis] != b->extents[axis])
            return false;
    return true;
}

bool shape_broadcast(lz_shape *shape, const lz_shape *other)
{
    if (other->rank == 0 || shape_equal(shape, other))
        return true;
    const lz_shape *shorter = other->rank < shape->rank ? other : shape;
    lz_shape result = shorter == other ? *shape : *other;
    int64_t *extents = result.extents + (result.rank - shorter->rank);
    for (int axis = 0; axis < shorter->rank; axis++) {
        if (extents[axis] == 1)
            extents[axis] = shorter->extents[axis];
        else if (shorter->extents[axis] != 1 && shorter->extents[axis] != extents[axis])
            return false;
    }
    *shape = result;
    return true;
}
