/* What reductions, statistics and scans share: their options, and their rules for types and NaN. */
#ifndef JIT_OPS_REDUCTION_H
#define JIT_OPS_REDUCTION_H

#include "jit/graph/build.h"
#include "lazuli/reductions.h"

/* What sets one public function apart from the others that share its code. */
enum {
    TAKES_DTYPE = 1,
    TAKES_DDOF = 2,
    SKIPS_NAN = 4,
    AVERAGES = 8, /* an element that is left out must not be counted */
    SORTS = 16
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
    node *mask;     /* of the elements that an average takes, in the source's shape; or NULL */
    node *mean;     /* what a variance is taken about, or NULL */
} reduction;

/* Builds the result, in which the reduced axes have extent 1. */
typedef node *reducer(call *c, const reduction *r);

/* One public function. */
typedef struct reduction_kind {
    const char *name;
    reducer *build;
    combiner how;
    unsigned traits;
} reduction_kind;

/* NumPy's options that only the language has. Each may be NULL. */
typedef struct reduction_extras {
    const lz_operand *where, *initial, *mean;
} reduction_extras;

/* One whole call of the public API. */
lz_array reduction_call(lz_site site, const reduction_kind *kind, lz_array x,
                        const lz_reduction *options, const reduction_extras *extras);

#define REDUCTION_DEFINE(name, build, combining, traits)                                 \
    const reduction_kind name##_reduction = {#name, build, combining, traits};           \
    lz_array lz_##name##_at(lz_site site, lz_array x, lz_reduction how)                  \
    {                                                                                    \
        return reduction_call(site, &name##_reduction, x, &how, &(reduction_extras){0}); \
    }

extern const reduction_kind sum_reduction, prod_reduction, min_reduction, max_reduction,
    argmin_reduction, argmax_reduction, any_reduction, all_reduction, count_nonzero_reduction,
    mean_reduction, var_reduction, std_reduction, median_reduction, nansum_reduction,
    nanprod_reduction, nanmin_reduction, nanmax_reduction, nanargmin_reduction, nanargmax_reduction,
    nanmean_reduction, nanvar_reduction, nanstd_reduction, nanmedian_reduction;

/* Refuses the options that the traits leave out. */
bool reduction_check_options(call *c, const lz_reduction *options, unsigned traits);

/* node_reduce for a combiner with one component, over any number of elements. With none, a sum is
 * 0, a product 1, and the others fail the call. */
node *node_combine(call *c, combiner how, unsigned axes, node *source);

/* The number of true elements along the axes, in a type that position_dtype gives. */
node *node_count_true(call *c, unsigned axes, node *mask);

/* The source with each NaN replaced by the value that changes no result of the combiner. */
node *node_without_nan(call *c, combiner how, node *source);

/* The source as terms of a sum or a product of that type: short floats accumulate in float32. */
node *node_terms(call *c, node *source, lz_dtype dtype);

#endif
