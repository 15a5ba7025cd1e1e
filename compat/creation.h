/* Numbers and positions, as other operations need them. */
#ifndef COMPAT_CREATION_H
#define COMPAT_CREATION_H

#include "compat/frame.h"

/* A real number as a type holds it. Integers lose their fraction, and wrap around. */
lz_operand number_for(lz_dtype dtype, lz_operand number);

/* The type itself, or a wide b8 for a number that needs one. */
lz_dtype type_holding(frame *f, lz_dtype dtype, lz_operand number);

/* 0, 1, 2, ... along one of the dimensions, with extent 1 in the others. */
lz_array positions_along(frame *f, dimensions dims, int dim, lz_dtype dtype);

/* Positions among `count` elements as u32, the type that ArrayFire gives them in. */
lz_array positions_out(frame *f, lz_array positions, dim_t count);

#endif
