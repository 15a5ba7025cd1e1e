/* Planning without data, to find the kernels that a program will need. See docs/warming.md. */
#ifndef LAZULI_WARM_H
#define LAZULI_WARM_H

#include "types.h"

LZ_BEGIN_DECLARATIONS_

/* An array with a type and a shape, of any size, that takes no memory and has no values. What is
 * built on it can be explained and compiled. Evaluating that is an error, except on a context with
 * the option `plan_only`, where it gives more placeholders. */
LZ_API lz_array lz_placeholder_at(lz_site site, lz_context *context, lz_dtype dtype,
                                  lz_shape shape);
#define lz_placeholder(context, dtype, shape) lz_placeholder_at(LZ_HERE, context, dtype, shape)

LZ_END_DECLARATIONS_

#endif
