/* What reductions, statistics and scans share: their options, and their rules for types and NaN. */
#ifndef JIT_OPS_REDUCTION_H
#define JIT_OPS_REDUCTION_H

#include "jit/graph/build.h"
#include "lazuli/reductions.h"

/* What sets one public function apart from the others that share its code. */
enum {
    TAKES_DTYPE = 1,
    TAKES_DDOF = 2,
    SKIPS_NAN = 4
};

/* A checked request. */
typedef struct reduction {
    node *source;
    combiner how;
    unsigned axes;  /* one bit for each */
    int64_t count;  /* of the elements that make one result */
    lz_dtype dtype; /* as asked for, or LZ_NO_DTYPE */
    double ddof;
    bool skips_nan; /* never for a type that has none */
} reduction;

/* Builds the result, in which the reduced axes have extent 1. */
typedef node *reducer(call *c, const reduction *r);

/* One whole call of the public API. */
lz_array reduction_call(lz_site site, const char *name, lz_array x, const lz_reduction *options,
                        reducer *build, combiner how, unsigned traits);

#define REDUCTION_DEFINE(name, build, combining, traits)                       \
    lz_array lz_##name##_at(lz_site site, lz_array x, lz_reduction how)        \
    {                                                                          \
        return reduction_call(site, #name, x, &how, build, combining, traits); \
    }

/* Refuses the options that the traits leave out. */
bool reduction_check_options(call *c, const lz_reduction *options, unsigned traits);

/* node_reduce for a combiner with one component, over any number of elements. With none, a sum is
 * 0, a product 1, and the others fail the call. */
node *node_combine(call *c, combiner how, unsigned axes, node *source);

/* The number of true elements along the axes, in a type that position_dtype gives. */
node *node_count_true(call *c, unsigned axes, node *mask);

/* The source with each NaN replaced by the value that changes no result of the combiner. */
node *node_without_nan(call *c, combiner how, node *source);

/* The type of a sum or a product: `asked`, or by default the source's with integers widened. */
lz_dtype dtype_accumulated(lz_dtype source, lz_dtype asked);

/* The source as terms of a sum or a product of that type: float16 accumulates in float32. */
node *node_terms(call *c, node *source, lz_dtype dtype);

#endif
