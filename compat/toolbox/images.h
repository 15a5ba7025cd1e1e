/* What the functions on signals and images share. */
#ifndef COMPAT_TOOLBOX_IMAGES_H
#define COMPAT_TOOLBOX_IMAGES_H

#include "compat/frame.h"

#include <lazuli/toolbox.h>

/* The axes of the first `count` dimensions, in Lazuli's order. */
static inline lz_axes axes_of_first(int count)
{
    return lz_axes_of(count, (const int[]){0, 1, 2, 3} + AF_MAX_DIMS - count);
}

#define PLANE axes_of_first(2)

/* ArrayFire computes in f32 on everything but doubles. */
static inline lz_array floats_of(lz_array x)
{
    lz_dtype dtype = lz_dtype_of(x);
    return dtype_is_inexact(dtype) && dtype != LZ_FLOAT16 ? x : lz_astype(x, LZ_FLOAT32);
}

/* Floats back in the type of the model; integers are rounded. */
static inline lz_array floats_back(lz_array x, lz_array model)
{
    lz_dtype dtype = lz_dtype_of(model);
    return lz_astype(dtype_is_inexact(dtype) ? x : lz_rint(x), dtype);
}

#endif
