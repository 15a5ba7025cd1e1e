/* ArrayFire's types and dimensions, in Lazuli's terms.
 *
 * An af_array is a Lazuli array of rank 4 with its axes reversed: dimension d is axis 3 - d, and a
 * matrix of R rows and C columns has the shape [1, 1, C, R]. */
#ifndef COMPAT_TYPES_H
#define COMPAT_TYPES_H

#include "support/shapes.h"

#include <af/defines.h>
#include <lazuli/types.h>

/* LZ_NO_DTYPE for a number that is not a type. */
lz_dtype type_to_lazuli(af_dtype type);
af_dtype type_from_lazuli(lz_dtype dtype);

/* ArrayFire's name for a type, such as "f32". */
const char *type_name(lz_dtype dtype);

/* The f16, f32 or f64 of that size. */
double float_read(const void *data, size_t bytes);

bool type_is_double(lz_dtype dtype); /* f64 or c64 */
bool type_is_signed_integer(lz_dtype dtype);

/* The type of an operation on two: the higher of them, except that c32 with f64 is c64. */
lz_dtype type_promote(lz_dtype a, lz_dtype b);

/* The type of a mathematical function's result: f32 for b8 and the integers. */
lz_dtype type_floating(lz_dtype dtype);

/* The type of a sum: 32 bits for b8 and the small integers, and f32 for f16. */
lz_dtype type_summed(lz_dtype dtype);

typedef struct dimensions {
    dim_t n[AF_MAX_DIMS];
} dimensions;

#define EMPTY_DIMENSIONS ((dimensions){{0, 1, 1, 1}})

static inline int axis_of(dim_t dim)
{
    return AF_MAX_DIMS - 1 - (int)dim;
}

/* All ones for an array that has failed, so that arithmetic on them is safe. */
dimensions dimensions_of(lz_array x);
lz_shape dimensions_shape(dimensions dims);
dim_t dimensions_elements(dimensions dims);
bool dimensions_equal(dimensions a, dimensions b);

/* As af_get_numdims: up to the last extent that is not 1, at least 1, and 0 without elements. */
int dimensions_rank(dimensions dims);

/* The dimension, or for -1 the first that is longer than 1. */
dim_t dimensions_choose(dimensions dims, dim_t dim);

/* For messages: dimensions_spell(dims).text is "[5 4 1 1]". */
typedef struct dimensions_text {
    char text[96];
} dimensions_text;
dimensions_text dimensions_spell(dimensions dims);

#endif
