/* Sums, products, extremes and tests of truth: as reductions, and as scans. */
#include "jit/ops/axes.h"
#include "jit/ops/elementwise.h"
#include "jit/ops/reduction.h"
#include "jit/ops/view.h"

#include <math.h>

/* ---- Reductions ---- */

static node *reduce_total(call *c, const reduction *r)
{
    lz_dtype dtype = dtype_accumulated(r->source->dtype, r->dtype);
    if (r->source->dtype == LZ_BOOL && r->how == COMBINE_SUM && dtype == LZ_INT64)
        return node_cast(c, node_count_true(c, r->axes, r->source), dtype);
    node *source = r->skips_nan ? node_without_nan(c, r->how, r->source) : r->source;
    return node_cast(c, node_combine(c, r->how, r->axes, node_terms(c, source, dtype)), dtype);
}

static node *reduce_truth(call *c, const reduction *r)
{
    return node_combine(c, r->how, r->axes, node_cast(c, r->source, LZ_BOOL));
}

static node *reduce_count(call *c, const reduction *r)
{
    return node_cast(c, node_count_true(c, r->axes, node_cast(c, r->source, LZ_BOOL)), LZ_INT64);
}

static node *reduce_all_nan(call *c, const reduction *r)
{
    return node_combine(c, COMBINE_PRODUCT, r->axes, node_unary(c, OP_ISNAN, r->source));
}

static node *reduce_extreme(call *c, const reduction *r)
{
    if (!r->skips_nan)
        return node_combine(c, r->how, r->axes, r->source);
    node *extreme = node_combine(c, r->how, r->axes, node_without_nan(c, r->how, r->source));
    node *missing = node_scalar(c, r->source->dtype, lz_operand_float((double)NAN));
    return node_where(c, reduce_all_nan(c, r), missing, extreme);
}

/* Turns the position in a slice of nothing but NaN into a fault. The only fault that a kernel can
 * report is an index out of range, so the cause goes into the name that the error starts with. */
static node *position_check_found(call *c, const reduction *r, node *position)
{
    node *beyond = node_scalar(c, LZ_INT64, lz_operand_int(r->count));
    position = node_where(c, reduce_all_nan(c, r), beyond, position);
    const char *name = c->name;
    c->name = r->how == COMBINE_ARGMIN ? "nanargmin of a slice that is all NaN"
                                       : "nanargmax of a slice that is all NaN";
    position = node_check(c, position, r->count);
    c->name = name;
    return position;
}

static node *reduce_position(call *c, const reduction *r)
{
    const lz_shape *shape = &r->source->shape;
    if (r->count == 0)
        return node_combine(c, r->how, r->axes, r->source);
    lz_shape along = shape_reduced(shape, ~r->axes);
    node *positions = node_reshape(c, node_iota(c, position_dtype(r->count), r->count), &along);
    node *operands[] = {r->skips_nan ? node_without_nan(c, r->how, r->source) : r->source,
                        node_broadcast(c, positions, shape)};
    node *found = r->count == 1 ? operands[1] : node_reduce(c, r->how, r->axes, 1, 2, operands);
    found = node_cast(c, found, LZ_INT64);
    return r->skips_nan ? position_check_found(c, r, found) : found;
}

REDUCTION_DEFINE(sum, reduce_total, COMBINE_SUM, TAKES_DTYPE)
REDUCTION_DEFINE(prod, reduce_total, COMBINE_PRODUCT, TAKES_DTYPE)
REDUCTION_DEFINE(nansum, reduce_total, COMBINE_SUM, TAKES_DTYPE | SKIPS_NAN)
REDUCTION_DEFINE(nanprod, reduce_total, COMBINE_PRODUCT, TAKES_DTYPE | SKIPS_NAN)
REDUCTION_DEFINE(any, reduce_truth, COMBINE_SUM, 0)
REDUCTION_DEFINE(all, reduce_truth, COMBINE_PRODUCT, 0)
REDUCTION_DEFINE(count_nonzero, reduce_count, COMBINE_SUM, 0)
REDUCTION_DEFINE(min, reduce_extreme, COMBINE_MIN, 0)
REDUCTION_DEFINE(max, reduce_extreme, COMBINE_MAX, 0)
REDUCTION_DEFINE(nanmin, reduce_extreme, COMBINE_MIN, SKIPS_NAN)
REDUCTION_DEFINE(nanmax, reduce_extreme, COMBINE_MAX, SKIPS_NAN)
REDUCTION_DEFINE(argmin, reduce_position, COMBINE_ARGMIN, 0)
REDUCTION_DEFINE(argmax, reduce_position, COMBINE_ARGMAX, 0)
REDUCTION_DEFINE(nanargmin, reduce_position, COMBINE_ARGMIN, SKIPS_NAN)
REDUCTION_DEFINE(nanargmax, reduce_position, COMBINE_ARGMAX, SKIPS_NAN)

/* ---- Scans ---- */

static node *node_running(call *c, node *source, const lz_reduction *options, combiner how,
                          unsigned traits)
{
    if (options->keepdims)
        return call_fail(c, LZ_ERROR_ARGUMENT, "it takes no keepdims");
    int axis;
    source = axes_resolve_one(c, source, options->axes, &axis);
    if (!source || !reduction_check_options(c, options, traits))
        return NULL;
    lz_dtype dtype = source->dtype;
    bool runs = source->shape.extents[axis] > 1;
    if ((traits & SKIPS_NAN) && dtype_is_inexact(dtype))
        source = node_without_nan(c, how, source);
    if (how == COMBINE_SUM || how == COMBINE_PRODUCT) {
        dtype = dtype_accumulated(dtype, options->dtype);
        source = node_terms(c, source, dtype);
    }
    return node_cast(c, runs ? node_scan(c, how, axis, source) : source, dtype);
}

#define SCAN_DEFINE(name, combining, traits)                                       \
    lz_array lz_##name##_at(lz_site site, lz_array x, lz_reduction how)            \
    {                                                                              \
        call c;                                                                    \
        node *source = call_begin_on(&c, site, #name, x);                          \
        return call_finish(&c, node_running(&c, source, &how, combining, traits)); \
    }

SCAN_DEFINE(cumsum, COMBINE_SUM, TAKES_DTYPE)
SCAN_DEFINE(cumprod, COMBINE_PRODUCT, TAKES_DTYPE)
SCAN_DEFINE(nancumsum, COMBINE_SUM, TAKES_DTYPE | SKIPS_NAN)
SCAN_DEFINE(nancumprod, COMBINE_PRODUCT, TAKES_DTYPE | SKIPS_NAN)
SCAN_DEFINE(cummin, COMBINE_MIN, 0)
SCAN_DEFINE(cummax, COMBINE_MAX, 0)
