/* Means, variances and standard deviations. */
#include "jit/ops/elementwise.h"
#include "jit/ops/reduction.h"
#include "jit/ops/view.h"

#include <math.h>

/* The type of a variance. */
static lz_dtype spread_dtype(const reduction *r)
{
    if (r->dtype != LZ_NO_DTYPE)
        return r->dtype;
    lz_dtype own = dtype_is_inexact(r->source->dtype) ? r->source->dtype : LZ_FLOAT64;
    return dtype_real(r->mean ? dtype_promote(own, r->mean->dtype) : own);
}

/* Which samples count, or NULL if all do. */
static node *samples_present(call *c, const reduction *r)
{
    if (!r->skips_nan)
        return r->mask;
    node *is_number = node_unary(c, OP_LOGICAL_NOT, node_unary(c, OP_ISNAN, r->source));
    return r->mask ? node_binary(c, OP_LOGICAL_AND, r->mask, is_number) : is_number;
}

static node *reduce_mean(call *c, const reduction *r)
{
    lz_dtype own = r->source->dtype, dtype = r->dtype;
    if (dtype == LZ_NO_DTYPE)
        dtype = dtype_is_inexact(own) ? own : LZ_FLOAT64;
    node *present = samples_present(c, r);
    node *source =
        present ? node_where(c, present, r->source, node_constant(c, own, 0)) : r->source;
    node *total = node_combine(c, COMBINE_SUM, r->axes, node_terms(c, source, dtype));
    lz_dtype divisor = dtype_is_inexact(dtype) ? dtype_computed(dtype) : LZ_FLOAT64;
    node *count = present ? node_count_true(c, r->axes, present)
                          : node_scalar(c, divisor, lz_operand_int(r->count));
    return node_cast(c, node_binary(c, OP_DIVIDE, total, node_cast(c, count, divisor)), dtype);
}

/* A finite value near the samples. The first costs no pass, but any may be missing, so the forms
 * that skip some take the mean of the others. */
static node *samples_shift(call *c, const reduction *r, node *samples, node *present)
{
    node *zero = node_constant(c, samples->dtype, 0), *shift;
    if (present) {
        node *total = node_combine(c, COMBINE_SUM, r->axes, node_where(c, present, samples, zero));
        node *count = node_cast(c, node_count_true(c, r->axes, present), samples->dtype);
        shift = node_binary(c, OP_DIVIDE, total, count);
    } else {
        view first = view_whole(&samples->shape);
        first.shape = shape_reduced(&samples->shape, r->axes);
        shift = node_through(c, samples, &first);
    }
    return node_where(c, node_unary(c, OP_ISFINITE, shift), shift, zero);
}

/* The sum of squared deviations from the mean of real samples, of those that are `present` if that
 * is not NULL. Subtracting a nearby shift is exact when they are close together, which is just
 * when a running mean would lose the digits that matter. */
static node *squares_about_mean(call *c, const reduction *r, node *samples, node *present)
{
    if (!samples)
        return NULL;
    lz_dtype dtype = samples->dtype;
    node *zero = node_constant(c, dtype, 0);
    if (r->count == 0)
        return node_combine(c, COMBINE_SUM, r->axes, samples);
    if (r->count == 1) {
        node *square = node_binary(c, OP_SUBTRACT, samples, samples);
        return present ? node_where(c, present, square, zero) : square;
    }
    node *shifted = node_binary(c, OP_SUBTRACT, samples, samples_shift(c, r, samples, present));
    node *operands[] = {present ? node_cast(c, present, dtype)
                                : node_broadcast(c, node_constant(c, dtype, 1), &samples->shape),
                        present ? node_where(c, present, shifted, zero) : shifted};
    node *mean = node_reduce(c, COMBINE_MOMENTS, r->axes, 1, 2, operands);
    node *squares = node_reduce(c, COMBINE_MOMENTS, r->axes, 2, 2, operands);
    /* An infinite sample must give NaN wherever it falls; mean - mean is otherwise 0. */
    return node_binary(c, OP_ADD, squares, node_binary(c, OP_SUBTRACT, mean, mean));
}

/* The squared deviations of the samples' OP_REAL or OP_IMAG parts, summed. */
static node *squares_of_part(call *c, const reduction *r, op_id part, lz_dtype dtype, node *present)
{
    node *samples = node_cast(c, node_unary(c, part, r->source), dtype);
    if (!r->mean)
        return squares_about_mean(c, r, samples, present);
    node *mean = node_cast(c, node_unary(c, part, r->mean), dtype);
    node *squares = node_unary(c, OP_SQUARE, node_binary(c, OP_SUBTRACT, samples, mean));
    if (present)
        squares = node_where(c, present, squares, node_constant(c, dtype, 0));
    return node_combine(c, COMBINE_SUM, r->axes, squares);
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
    node *missing = node_scalar(c, dtype, lz_operand_float(r->skips_nan ? (double)NAN : 0));
    return node_where(c, node_binary(c, OP_GREATER, count, ddof),
                      node_binary(c, OP_SUBTRACT, count, ddof), missing);
}

/* The variance, in the type that it is computed in. */
static node *variance_unrounded(call *c, const reduction *r)
{
    lz_dtype dtype = dtype_real(dtype_computed(spread_dtype(r)));
    if (!dtype_is_inexact(dtype))
        return call_fail(c, LZ_ERROR_TYPE, "the dtype must be a float type, not %s",
                         lz_dtype_name(dtype));
    node *present = samples_present(c, r);
    node *squares = squares_of_part(c, r, OP_REAL, dtype, present);
    if (dtype_is_complex(r->source->dtype) || (r->mean && dtype_is_complex(r->mean->dtype)))
        squares = node_binary(c, OP_ADD, squares, squares_of_part(c, r, OP_IMAG, dtype, present));
    return node_binary(c, OP_DIVIDE, squares, degrees_of_freedom(c, r, dtype, present));
}

static node *reduce_variance(call *c, const reduction *r)
{
    return node_cast(c, variance_unrounded(c, r), spread_dtype(r));
}

static node *reduce_deviation(call *c, const reduction *r)
{
    node *deviation = node_unary(c, OP_SQRT, variance_unrounded(c, r));
    return node_cast(c, deviation, spread_dtype(r));
}

REDUCTION_DEFINE(mean, reduce_mean, COMBINE_SUM, AVERAGES | TAKES_DTYPE)
REDUCTION_DEFINE(var, reduce_variance, COMBINE_MOMENTS, AVERAGES | TAKES_DTYPE | TAKES_DDOF)
REDUCTION_DEFINE(std, reduce_deviation, COMBINE_MOMENTS, AVERAGES | TAKES_DTYPE | TAKES_DDOF)
REDUCTION_DEFINE(nanmean, reduce_mean, COMBINE_SUM, AVERAGES | TAKES_DTYPE | SKIPS_NAN)
REDUCTION_DEFINE(nanvar, reduce_variance, COMBINE_MOMENTS,
                 AVERAGES | TAKES_DTYPE | TAKES_DDOF | SKIPS_NAN)
REDUCTION_DEFINE(nanstd, reduce_deviation, COMBINE_MOMENTS,
                 AVERAGES | TAKES_DTYPE | TAKES_DDOF | SKIPS_NAN)
