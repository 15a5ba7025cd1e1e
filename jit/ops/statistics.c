/* Means, variances and standard deviations. */
#include "jit/ops/elementwise.h"
#include "jit/ops/reduction.h"
#include "jit/ops/view.h"

#include <math.h>

static lz_dtype statistic_dtype(const reduction *r)
{
    if (r->dtype != LZ_NO_DTYPE)
        return r->dtype;
    return dtype_is_inexact(r->source->dtype) ? r->source->dtype : LZ_FLOAT64;
}

static node *node_present(call *c, node *source)
{
    return node_unary(c, OP_LOGICAL_NOT, node_unary(c, OP_ISNAN, source));
}

static node *reduce_mean(call *c, const reduction *r)
{
    lz_dtype dtype = statistic_dtype(r);
    node *source = r->skips_nan ? node_without_nan(c, COMBINE_SUM, r->source) : r->source;
    node *total = node_combine(c, COMBINE_SUM, r->axes, node_terms(c, source, dtype));
    lz_dtype divisor = dtype_is_inexact(dtype) ? dtype_computed(dtype) : LZ_FLOAT64;
    node *count = r->skips_nan ? node_count_true(c, r->axes, node_present(c, r->source))
                               : node_scalar(c, divisor, lz_operand_int(r->count));
    return node_cast(c, node_binary(c, OP_DIVIDE, total, node_cast(c, count, divisor)), dtype);
}

/* A finite value near the samples. The first costs no pass, but any may be missing, so the forms
 * that skip NaN take the mean of the others. */
static node *samples_origin(call *c, const reduction *r, node *samples, node *present)
{
    node *zero = node_constant(c, samples->dtype, 0), *origin;
    if (present) {
        node *total = node_combine(c, COMBINE_SUM, r->axes, node_where(c, present, samples, zero));
        node *count = node_cast(c, node_count_true(c, r->axes, present), samples->dtype);
        origin = node_binary(c, OP_DIVIDE, total, count);
    } else {
        view first = view_whole(&samples->shape);
        first.shape = shape_reduced(&samples->shape, r->axes);
        origin = node_through(c, samples, &first);
    }
    return node_where(c, node_unary(c, OP_ISFINITE, origin), origin, zero);
}

/* The sum of squared deviations from the mean of real samples, of those that are `present` if that
 * is not NULL. Subtracting a nearby origin is exact when they are close together, which is just
 * when a running mean would lose the digits that matter. */
static node *squares_about_mean(call *c, const reduction *r, node *samples, node *present)
{
    if (!samples)
        return NULL;
    lz_dtype dtype = samples->dtype;
    node *zero = node_constant(c, dtype, 0);
    if (r->count == 0)
        return node_combine(c, COMBINE_SUM, r->axes, samples);
    if (r->count == 1)
        return node_binary(c, OP_SUBTRACT, samples, samples);
    node *shifted = node_binary(c, OP_SUBTRACT, samples, samples_origin(c, r, samples, present));
    node *operands[] = {present ? node_cast(c, present, dtype)
                                : node_broadcast(c, node_constant(c, dtype, 1), &samples->shape),
                        present ? node_where(c, present, shifted, zero) : shifted};
    node *mean = node_reduce(c, COMBINE_MOMENTS, r->axes, 1, 2, operands);
    node *squares = node_reduce(c, COMBINE_MOMENTS, r->axes, 2, 2, operands);
    /* An infinite sample must give NaN wherever it falls; mean - mean is otherwise 0. */
    return node_binary(c, OP_ADD, squares, node_binary(c, OP_SUBTRACT, mean, mean));
}

/* What the squares are divided by. Too few samples give 0, or NaN in the forms that skip it. */
static node *degrees_of_freedom(call *c, const reduction *r, lz_dtype dtype, node *present)
{
    if (!present) {
        double freedom = (double)r->count - r->ddof;
        return node_scalar(c, dtype, lz_operand_float(freedom < 0 ? 0 : freedom));
    }
    node *count = node_cast(c, node_count_true(c, r->axes, present), dtype);
    node *ddof = node_scalar(c, dtype, lz_operand_float(r->ddof));
    node *missing = node_scalar(c, dtype, lz_operand_float((double)NAN));
    return node_where(c, node_binary(c, OP_GREATER, count, ddof),
                      node_binary(c, OP_SUBTRACT, count, ddof), missing);
}

/* The variance, in the type that it is computed in. */
static node *variance_unrounded(call *c, const reduction *r)
{
    lz_dtype dtype = dtype_real(dtype_computed(statistic_dtype(r)));
    if (!dtype_is_inexact(dtype))
        return call_fail(c, LZ_ERROR_TYPE, "the dtype must be a float type, not %s",
                         lz_dtype_name(dtype));
    node *present = r->skips_nan ? node_present(c, r->source) : NULL;
    bool pairs = dtype_is_complex(r->source->dtype);
    node *real = pairs ? node_unary(c, OP_REAL, r->source) : r->source;
    node *squares = squares_about_mean(c, r, node_cast(c, real, dtype), present);
    if (pairs) {
        node *imaginary = node_cast(c, node_unary(c, OP_IMAG, r->source), dtype);
        squares = node_binary(c, OP_ADD, squares, squares_about_mean(c, r, imaginary, present));
    }
    return node_binary(c, OP_DIVIDE, squares, degrees_of_freedom(c, r, dtype, present));
}

static node *reduce_variance(call *c, const reduction *r)
{
    return node_cast(c, variance_unrounded(c, r), dtype_real(statistic_dtype(r)));
}

static node *reduce_deviation(call *c, const reduction *r)
{
    node *deviation = node_unary(c, OP_SQRT, variance_unrounded(c, r));
    return node_cast(c, deviation, dtype_real(statistic_dtype(r)));
}

REDUCTION_DEFINE(mean, reduce_mean, COMBINE_SUM, TAKES_DTYPE)
REDUCTION_DEFINE(var, reduce_variance, COMBINE_MOMENTS, TAKES_DTYPE | TAKES_DDOF)
REDUCTION_DEFINE(std, reduce_deviation, COMBINE_MOMENTS, TAKES_DTYPE | TAKES_DDOF)
REDUCTION_DEFINE(nanmean, reduce_mean, COMBINE_SUM, TAKES_DTYPE | SKIPS_NAN)
REDUCTION_DEFINE(nanvar, reduce_variance, COMBINE_MOMENTS, TAKES_DTYPE | TAKES_DDOF | SKIPS_NAN)
REDUCTION_DEFINE(nanstd, reduce_deviation, COMBINE_MOMENTS, TAKES_DTYPE | TAKES_DDOF | SKIPS_NAN)
