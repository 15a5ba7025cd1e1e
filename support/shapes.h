/* What the core and the libraries around it all need of types and shapes. */
#ifndef SUPPORT_SHAPES_H
#define SUPPORT_SHAPES_H

#include <lazuli/types.h>

#include <inttypes.h>
#include <stdio.h>

static inline bool dtype_is_complex(lz_dtype dtype)
{
    return dtype == LZ_COMPLEX64 || dtype == LZ_COMPLEX128;
}

/* Real or complex. */
static inline bool dtype_is_inexact(lz_dtype dtype)
{
    return dtype >= LZ_FLOAT16;
}

/* The floats of two bytes, which are stored as such and computed as float32. */
static inline bool dtype_is_short_float(lz_dtype dtype)
{
    return dtype == LZ_FLOAT16 || dtype == LZ_BFLOAT16;
}

/* The type that holds a value inside a kernel. */
static inline lz_dtype dtype_computed(lz_dtype dtype)
{
    return dtype_is_short_float(dtype) ? LZ_FLOAT32 : dtype;
}

/* The type of a number's real part. */
static inline lz_dtype dtype_real(lz_dtype dtype)
{
    return dtype == LZ_COMPLEX64 ? LZ_FLOAT32 : dtype == LZ_COMPLEX128 ? LZ_FLOAT64 : dtype;
}

/* Of a float type, with the leading one. */
static inline int dtype_significant_bits(lz_dtype dtype)
{
    return dtype == LZ_BFLOAT16 ? 8 : dtype == LZ_FLOAT16 ? 11 : dtype == LZ_FLOAT32 ? 24 : 53;
}

/* The narrower of int32 and int64 that can count so many. */
static inline lz_dtype position_dtype(int64_t count)
{
    return count <= INT32_MAX ? LZ_INT32 : LZ_INT64;
}

/* For messages: shape_spell(shape).text is "[3, 4]". */
typedef struct shape_text {
    char text[8 + 22 * LZ_MAX_RANK];
} shape_text;

static inline shape_text shape_spell(lz_shape shape)
{
    shape_text spelt = {"["};
    size_t used = 1;
    for (int axis = 0; axis < shape.rank && axis < LZ_MAX_RANK; axis++)
        used += (size_t)snprintf(spelt.text + used, sizeof spelt.text - used, "%s%" PRId64,
                                 axis > 0 ? ", " : "", shape.extents[axis]);
    spelt.text[used] = ']';
    return spelt;
}

/* Why arrays of these shapes have no matrix product, their stacks aside; or "". */
typedef struct misfit {
    char text[2 * sizeof(shape_text) + 96];
} misfit;

static inline misfit factors_misfit(lz_shape a, lz_shape b)
{
    if (a.rank == 0 || b.rank == 0)
        return (misfit){"it takes vectors and matrices, not 0-d arrays"};
    misfit found;
    found.text[0] = '\0';
    int64_t columns = a.extents[a.rank - 1], rows = b.extents[b.rank > 1 ? b.rank - 2 : 0];
    if (columns != rows)
        (void)snprintf(found.text, sizeof found.text,
                       "the shapes %s and %s do not fit: %" PRId64 " columns, and %" PRId64 " rows",
                       shape_spell(a).text, shape_spell(b).text, columns, rows);
    return found;
}

#endif
