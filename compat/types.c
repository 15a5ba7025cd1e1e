#include "compat/types.h"
#include "support/elements.h"

#include <lazuli/array.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* In the order of promotion, lowest first. */
static const struct {
    af_dtype type;
    lz_dtype dtype;
    const char *name;
} types[] = {
    {b8, LZ_BOOL, "b8"},        {s8, LZ_INT8, "s8"},         {u8, LZ_UINT8, "u8"},
    {s16, LZ_INT16, "s16"},     {u16, LZ_UINT16, "u16"},     {s32, LZ_INT32, "s32"},
    {u32, LZ_UINT32, "u32"},    {s64, LZ_INT64, "s64"},      {u64, LZ_UINT64, "u64"},
    {f16, LZ_FLOAT16, "f16"},   {f32, LZ_FLOAT32, "f32"},    {f64, LZ_FLOAT64, "f64"},
    {c32, LZ_COMPLEX64, "c32"}, {c64, LZ_COMPLEX128, "c64"},
};

enum {
    TYPE_COUNT = sizeof types / sizeof *types
};

static int type_place(lz_dtype dtype)
{
    int place = TYPE_COUNT - 1;
    while (place > 0 && types[place].dtype != dtype)
        place--;
    return place;
}

lz_dtype type_to_lazuli(af_dtype type)
{
    for (int place = 0; place < TYPE_COUNT; place++)
        if (types[place].type == type)
            return types[place].dtype;
    return LZ_NO_DTYPE;
}

af_dtype type_from_lazuli(lz_dtype dtype)
{
    return types[type_place(dtype)].type;
}

double float_read(const void *data, size_t bytes)
{
    union {
        uint16_t half;
        float single;
        double twice;
    } part = {0};
    memcpy(&part, data, bytes);
    return bytes == 2 ? half_value(part.half) : bytes == 4 ? (double)part.single : part.twice;
}

const char *type_name(lz_dtype dtype)
{
    return types[type_place(dtype)].name;
}

bool type_is_double(lz_dtype dtype)
{
    return dtype == LZ_FLOAT64 || dtype == LZ_COMPLEX128;
}

bool type_is_signed_integer(lz_dtype dtype)
{
    return dtype >= LZ_INT8 && dtype <= LZ_INT64;
}

lz_dtype type_promote(lz_dtype a, lz_dtype b)
{
    lz_dtype higher = type_place(a) > type_place(b) ? a : b;
    return higher == LZ_COMPLEX64 && (a == LZ_FLOAT64 || b == LZ_FLOAT64) ? LZ_COMPLEX128 : higher;
}

lz_dtype type_floating(lz_dtype dtype)
{
    return dtype_is_inexact(dtype) ? dtype : LZ_FLOAT32;
}

lz_dtype type_summed(lz_dtype dtype)
{
    if (dtype == LZ_FLOAT16)
        return LZ_FLOAT32;
    if (lz_dtype_size(dtype) >= 4)
        return dtype;
    return type_is_signed_integer(dtype) ? LZ_INT32 : LZ_UINT32;
}

dimensions dimensions_of(lz_array x)
{
    dimensions dims = {{1, 1, 1, 1}};
    lz_shape shape = lz_extents(x);
    for (int dim = 0; dim < shape.rank && dim < AF_MAX_DIMS; dim++)
        dims.n[dim] = shape.extents[shape.rank - 1 - dim];
    return dims;
}

lz_shape dimensions_shape(dimensions dims)
{
    return (lz_shape){AF_MAX_DIMS, {dims.n[3], dims.n[2], dims.n[1], dims.n[0]}};
}

/* Unsigned, since the other extents of an array without elements may be of any size. */
dim_t dimensions_elements(dimensions dims)
{
    return (dim_t)((uintl)dims.n[0] * (uintl)dims.n[1] * (uintl)dims.n[2] * (uintl)dims.n[3]);
}

bool dimensions_equal(dimensions a, dimensions b)
{
    return memcmp(a.n, b.n, sizeof a.n) == 0;
}

int dimensions_rank(dimensions dims)
{
    int rank = AF_MAX_DIMS;
    while (rank > 1 && dims.n[rank - 1] == 1)
        rank--;
    return dimensions_elements(dims) == 0 ? 0 : rank;
}

dim_t dimensions_choose(dimensions dims, dim_t dim)
{
    for (int first = 0; dim == -1 && first < AF_MAX_DIMS; first++)
        if (dims.n[first] > 1)
            return first;
    return dim == -1 ? 0 : dim;
}

dimensions_text dimensions_spell(dimensions dims)
{
    dimensions_text spelt;
    snprintf(spelt.text, sizeof spelt.text, "[%lld %lld %lld %lld]", dims.n[0], dims.n[1],
             dims.n[2], dims.n[3]);
    return spelt;
}
