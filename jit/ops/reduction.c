#include "jit/ops/reduction.h"

#include "jit/ops/axes.h"
#include "jit/ops/elementwise.h"
#include "jit/ops/masking.h"
#include "jit/ops/view.h"

#include <math.h>

bool reduction_check_options(call *c, const lz_reduction *options, unsigned traits)
{
    if (options->dtype != LZ_NO_DTYPE && !(traits & TAKES_DTYPE))
        return call_fail(c, LZ_ERROR_ARGUMENT, "it takes no dtype");
    if (options->ddof != 0 && !(traits & TAKES_DDOF))
        return call_fail(c, LZ_ERROR_ARGUMENT, "it takes no ddof");
    return options->dtype == LZ_NO_DTYPE || call_check_dtype(c, options->dtype);
}

static int64_t shape_count_along(const lz_shape *shape, unsigned axes)
{
    int64_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        if (mask_has_axis(axes, axis))
            count *= shape->extents[axis];
    return count;
}

static node *node_drop_axes(call *c, node *source, unsigned axes)
{
    if (!source)
        return NULL;
    lz_shape shape = shape_without(&source->shape, axes);
    return node_reshape(c, source, &shape);
}

static bool combiner_is_total(combiner how)
{
    return how == COMBINE_SUM || how == COMBINE_PRODUCT;
}

static bool kind_is_extreme(const reduction_kind *kind)
{
    return !combiner_is_total(kind->how) && !(kind->traits & AVERAGES);
}

static node *where_check(call *c, const reduction_kind *kind, lz_operand where, const node *initial)
{
    node *mask = node_of_operand(c, where, LZ_NO_DTYPE);
    if (mask && mask->dtype != LZ_BOOL && where.kind == LZ_OPERAND_ARRAY)
        return call_fail(c, LZ_ERROR_TYPE, "where must be bool, not %s",
                         lz_dtype_name(mask->dtype));
    if (!initial && kind_is_extreme(kind))
        return call_fail(c, LZ_ERROR_ARGUMENT,
                         "where needs initial, the result if it picks nothing");
    return mask;
}

/* Leaves out the elements that the mask does not pick. Unless they must not be counted, they become
 * a value that changes no result, which for an extreme is the initial one. */
static void reduction_mask(call *c, reduction *r, unsigned traits, node *mask, node *initial)
{
    mask = node_broadcast(c, node_cast(c, mask, LZ_BOOL), &r->source->shape);
    if (traits & AVERAGES)
        r->mask = mask;
    else if (combiner_is_total(r->how))
        r->source = node_where(c, mask, r->source,
                               node_constant(c, r->source->dtype, r->how == COMBINE_PRODUCT));
    else
        r->source = node_where(c, mask, r->source, initial);
}

/* A product starts with its initial factor: one of 0 must not meet the others' overflow. */
static node *product_from(call *c, const reduction_kind *kind, reduction r, node *initial)
{
    lz_shape along = shape_reduced(&r.source->shape, ~r.axes);
    node *positions = node_reshape(c, node_iota(c, position_dtype(r.count), r.count), &along);
    node *factors = r.skips_nan ? node_without_nan(c, r.how, r.source) : r.source;
    factors = node_cast(c, factors, initial->dtype);
    r.source = node_where(c, node_cast(c, positions, LZ_BOOL), factors,
                          node_binary(c, OP_MULTIPLY, initial, factors));
    r.skips_nan = false;
    r.dtype = initial->dtype;
    return r.source ? kind->build(c, &r) : NULL;
}

static node *reduction_from(call *c, const reduction_kind *kind, const reduction *r, node *initial)
{
    lz_shape shape = shape_reduced(&r->source->shape, r->axes);
    if (r->count == 0)
        return node_broadcast(c, initial, &shape);
    if (r->how == COMBINE_PRODUCT)
        return product_from(c, kind, *r, initial);
    op_id op = r->how == COMBINE_SUM   ? OP_ADD
               : r->how == COMBINE_MIN ? (r->skips_nan ? OP_FMIN : OP_MINIMUM)
                                       : (r->skips_nan ? OP_FMAX : OP_MAXIMUM);
    return node_binary(c, op, initial, kind->build(c, r));
}

/* The value that changes no minimum, or no maximum. */
static node *extreme_neutral(call *c, const reduction *r)
{
    lz_dtype dtype = r->source->dtype;
    bool high = r->how == COMBINE_MIN;
    double far = r->skips_nan ? (double)NAN : high ? HUGE_VAL : -HUGE_VAL;
    if (dtype_is_inexact(dtype))
        return node_scalar(c, dtype, lz_operand_complex(far, far));
    int64_t top = INT64_MAX >> (64 - 8 * lz_dtype_size(dtype));
    if (dtype_kind_of(dtype) == KIND_SIGNED)
        return node_whole(c, dtype, high ? top : -top - 1);
    return node_scalar(c, dtype, lz_operand_uint(high ? 2 * (uint64_t)top + 1 : 0));
}

/* That nothing is selected, and so there is no extreme, is found only by the kernel. */
static node *extreme_selected(call *c, const reduction_kind *kind, reduction *r, node *flags)
{
    node *neutral = extreme_neutral(c, r);
    flags = node_broadcast(c, flags, &r->source->shape);
    reduction_mask(c, r, kind->traits, flags, neutral);
    node *none = node_unary(c, OP_LOGICAL_NOT, node_combine(c, COMBINE_SUM, r->axes, flags));
    node *fault = node_check_selected(c, none);
    return fault ? node_where(c, fault, neutral, kind->build(c, r)) : NULL;
}

/* `flags`, if not NULL, picks among the dense values of a masked source. */
static node *reduction_build(call *c, const reduction_kind *kind, reduction *r,
                             const reduction_extras *extras, node *flags)
{
    lz_dtype own = r->source->dtype;
    node *initial = NULL;
    r->count = shape_count_along(&r->source->shape, r->axes);
    if (flags && !extras->initial && kind_is_extreme(kind))
        return extreme_selected(c, kind, r, flags);
    if (extras->initial)
        initial =
            node_of_operand(c, *extras->initial,
                            combiner_is_total(r->how) ? dtype_accumulated(own, r->dtype) : own);
    if (initial && initial->shape.rank > 0)
        return call_fail(c, LZ_ERROR_SHAPE, "initial must be a single number");
    if (extras->mean) {
        lz_operand mean = *extras->mean;
        bool is_weak = dtype_is_inexact(own) && dtype_takes_kind(own, number_default_dtype(mean));
        r->mean =
            node_of_operand(c, mean, mean.kind != LZ_OPERAND_ARRAY && is_weak ? own : LZ_NO_DTYPE);
        r->mean = node_broadcast(c, r->mean, &r->source->shape);
    }
    if (extras->where)
        flags = where_check(c, kind, *extras->where, initial);
    if (flags)
        reduction_mask(c, r, kind->traits, flags, initial);
    if (c->failure)
        return NULL;
    return initial ? reduction_from(c, kind, r, initial) : kind->build(c, r);
}

/* Positions and medians need the selected elements side by side, and the options with a shape of
 * their own need the count. The position of a number among NaNs can fault on any row. */
static bool reduction_takes_masked(const reduction_kind *kind, const reduction *r,
                                   const reduction_extras *extras)
{
    if (combiner_locates(r->how) &&
        (r->skips_nan || mask_has_axis(r->axes, masked_axis(r->source))))
        return false;
    return !(kind->traits & SORTS) && !extras->where && !extras->mean;
}

/* Over the picked axis the result is an ordinary array, and otherwise it is masked. NULL if the
 * source has been compacted after all. */
static node *reduction_of_masked(call *c, const reduction_kind *kind, reduction r,
                                 const reduction_extras *extras, bool keepdims)
{
    const node *masked = r.source;
    unsigned axes = r.axes;
    masking m = masking_open(c, 1, &r.source, masked_reduction_cost(masked));
    if (!m.mask || !r.source)
        return NULL;
    r.axes = masking_axes(&m, r.source, axes);
    if (mask_has_axis(axes, masked_axis(masked))) {
        lz_shape shape = (keepdims ? shape_reduced : shape_without)(&masked->shape, axes);
        return node_reshape(c, reduction_build(c, kind, &r, extras, masking_flags(c, &m)), &shape);
    }
    node *result = reduction_build(c, kind, &r, extras, NULL);
    if (!keepdims) {
        result = node_drop_axes(c, result, r.axes);
        m.trailing -= __builtin_popcount(axes >> masked_axis(masked));
    }
    return masking_close(c, &m, result);
}

lz_array reduction_call(lz_site site, const reduction_kind *kind, lz_array x,
                        const lz_reduction *options, const reduction_extras *extras)
{
    call c;
    reduction r = {.how = kind->how, .dtype = options->dtype, .ddof = options->ddof};
    r.source = call_begin_on_masked(&c, site, kind->name, x);
    if (!r.source || !reduction_check_options(&c, options, kind->traits))
        return call_finish(&c, NULL);
    r.skips_nan = (kind->traits & SKIPS_NAN) && dtype_is_inexact(r.source->dtype);
    lz_axes axes = options->axes;
    if (axes_name_scalar(&axes, r.source->shape.rank) &&
        (r.skips_nan || !(kind->traits & AVERAGES)))
        axes = LZ_ALL_AXES;
    if (!axes_resolve_distinct(&c, &axes, r.source->shape.rank, &r.axes))
        return call_finish(&c, NULL);
    if (node_is_masked(r.source) && reduction_takes_masked(kind, &r, extras)) {
        node *result = reduction_of_masked(&c, kind, r, extras, options->keepdims);
        if (result)
            return call_finish(&c, result);
    }
    r.source = node_compact(&c, r.source);
    node *result = r.source ? reduction_build(&c, kind, &r, extras, NULL) : NULL;
    return call_finish(&c, options->keepdims ? result : node_drop_axes(&c, result, r.axes));
}

node *node_combine(call *c, combiner how, unsigned axes, node *source)
{
    if (!source)
        return NULL;
    int64_t count = shape_count_along(&source->shape, axes);
    /* A sum starts from 0, so even that of one -0 is 0. */
    if (count == 1 && how == COMBINE_SUM && dtype_is_inexact(source->dtype))
        return node_binary(c, OP_ADD, source, node_constant(c, source->dtype, 0));
    if (count > 0)
        return count == 1 ? source : node_reduce(c, how, axes, 0, 1, &source);
    if (!combiner_is_total(how))
        return call_fail(c, LZ_ERROR_SHAPE, "there are no elements along the axes of %s",
                         shape_spell(source->shape).text);
    lz_shape shape = shape_reduced(&source->shape, axes);
    return node_broadcast(c, node_constant(c, source->dtype, how == COMBINE_PRODUCT), &shape);
}

node *node_count_true(call *c, unsigned axes, node *mask)
{
    if (!mask)
        return NULL;
    lz_dtype dtype = position_dtype(shape_count_along(&mask->shape, axes));
    return node_combine(c, COMBINE_SUM, axes, node_cast(c, mask, dtype));
}

node *node_without_nan(call *c, combiner how, node *source)
{
    node *neutral;
    if (combiner_is_total(how)) {
        neutral = node_constant(c, source->dtype, how == COMBINE_PRODUCT);
    } else {
        double far = how == COMBINE_MIN || how == COMBINE_ARGMIN ? HUGE_VAL : -HUGE_VAL;
        neutral = node_scalar(c, source->dtype, lz_operand_complex(far, far));
    }
    return node_where(c, node_unary(c, OP_ISNAN, source), neutral, source);
}

node *node_terms(call *c, node *source, lz_dtype dtype)
{
    return node_cast(c, node_cast(c, source, dtype), dtype_computed(dtype));
}
