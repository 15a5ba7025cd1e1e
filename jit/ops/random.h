/* Random numbers, in forms that only the language has. */
#ifndef JIT_OPS_RANDOM_H
#define JIT_OPS_RANDOM_H

#include "lazuli/random.h"

/* lz_random_integers, from low to high itself. */
lz_array random_integers_through(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape,
                                 uint64_t key, lz_operand low, lz_operand high);

#endif
