/* Evenly spaced values, for the language and for composing other operations. */
#ifndef JIT_OPS_SEQUENCES_H
#define JIT_OPS_SEQUENCES_H

#include "jit/graph/build.h"
#include "jit/ops/typed_number.h"

/* lz_arange, for bounds that may have types. This begins and finishes a call. */
lz_array range_make(lz_site site, lz_context *context, lz_dtype dtype, typed_number start,
                    typed_number stop, typed_number step);

/* NumPy's linspace, computed in a real float type that holds the two numbers. */
node *node_spaced(call *c, lz_dtype dtype, double start, double stop, int64_t count);

/* The type itself, or what stands in for it on a device without doubles. */
lz_dtype dtype_available(const call *c, lz_dtype dtype);

#endif
