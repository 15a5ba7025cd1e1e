/* Segmented reductions, for every operation that the language gives a reduceat. */
#ifndef JIT_OPS_SEGMENTS_H
#define JIT_OPS_SEGMENTS_H

#include "jit/graph/build.h"
#include "lazuli/segments.h"

typedef struct segmented {
    const char *name;
    segment_op how;
    bool logical; /* it works on the elements' truth */
    bool by_offsets;
} segmented;

/* One whole call of the public API. */
lz_array segmented_call(lz_site site, const segmented *kind, lz_array x, lz_array bounds,
                        const lz_reduction *options);

#endif
