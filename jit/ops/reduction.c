#include "jit/ops/reduction.h"

#include "jit/ops/axes.h"
#include "jit/ops/elementwise.h"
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

lz_array reduction_call(lz_site site, const char *name, lz_array x, const lz_reduction *options,
                        reducer *build, combiner how, unsigned traits)
{
    call c;
    reduction r = {.how = how, .dtype = options->dtype, .ddof = options->ddof};
    r.source = call_begin_on(&c, site, name, x);
    lz_axes axes = options->axes;
    if (!r.source || !reduction_check_options(&c, options, traits) ||
        !axes_resolve_distinct(&c, &axes, r.source->shape.rank, &r.axes))
        return call_finish(&c, NULL);
    r.count = shape_count_along(&r.source->shape, r.axes);
    r.skips_nan = (traits & SKIPS_NAN) && dtype_is_inexact(r.source->dtype);
    node *result = build(&c, &r);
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
    if (how != COMBINE_SUM && how != COMBINE_PRODUCT)
        return call_fail(c, LZ_ERROR_SHAPE, "there are no elements along the axes of %s",
                         shape_spell(&source->shape).text);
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
    if (how == COMBINE_SUM || how == COMBINE_PRODUCT) {
        neutral = node_constant(c, source->dtype, how == COMBINE_PRODUCT);
    } else {
        double far = how == COMBINE_MIN || how == COMBINE_ARGMIN ? HUGE_VAL : -HUGE_VAL;
        neutral = node_scalar(c, source->dtype, lz_operand_complex(far, far));
    }
    return node_where(c, node_unary(c, OP_ISNAN, source), neutral, source);
}

lz_dtype dtype_accumulated(lz_dtype source, lz_dtype asked)
{
    if (asked != LZ_NO_DTYPE)
        return asked;
    if (dtype_is_inexact(source))
        return source;
    return dtype_kind_of(source) == KIND_UNSIGNED ? LZ_UINT64 : LZ_INT64;
}

node *node_terms(call *c, node *source, lz_dtype dtype)
{
    return node_cast(c, node_cast(c, source, dtype), dtype_computed(dtype));
}
