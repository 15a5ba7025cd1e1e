/* Counting into bins: a bin for each element, then a scatter-add. */
#include "jit/ops/elementwise.h"
#include "jit/ops/fixed.h"
#include "jit/ops/scatter.h"
#include "jit/ops/sort.h"
#include "lazuli/scatter.h"

#include <float.h>
#include <math.h>

static lz_dtype widest_float(const call *c)
{
    return call_limits(c)->doubles ? LZ_FLOAT64 : LZ_FLOAT32;
}

/* The int64 count of each of `bins` positions, or the sum of its weights in their type. */
static node *bins_fill(call *c, node *positions, node *weights, int64_t bins)
{
    if (!positions || c->failure)
        return NULL;
    int64_t size = positions->shape.extents[0];
    lz_dtype counter = size <= UINT32_MAX ? LZ_UINT32 : LZ_INT64;
    lz_dtype dtype = weights ? (lz_dtype)weights->dtype : counter;
    node *values = weights ? node_reshape(c, weights, &(lz_shape){3, {1, size, 1}})
                           : node_constant(c, dtype, 1);
    node *zeros = node_broadcast(c, node_constant(c, dtype, 0), &(lz_shape){3, {1, bins, 1}});
    node *sums = node_ravel(c, node_scatter(c, zeros, positions, values, true));
    return weights ? sums : node_cast(c, sums, LZ_INT64);
}

static node *weights_of(call *c, const lz_array *weights, const node *x)
{
    node *given = weights && x ? call_node(c, *weights) : NULL;
    if (given && !shape_equal(&given->shape, &x->shape))
        return call_fail(c, LZ_ERROR_SHAPE, "the weights are %s, but the array is %s",
                         shape_spell(&given->shape).text, shape_spell(&x->shape).text);
    return given;
}

/* One more than the largest element. */
static bool bincount_length(call *c, node *x, int64_t *length)
{
    /* Without a sign, a negative element is larger than any other: one pass finds both. */
    node *wrapped = node_cast(c, x, LZ_UINT64);
    node *top = node_reduce(c, COMBINE_MAX, 1, 0, 1, &wrapped);
    int64_t bits = 0;
    if (!top || !call_evaluate(c, 2, (node *[]){x, top}) ||
        !call_read_size(c, top, &bits, SHAPE_MAX_SIZE - 1))
        return false;
    uint64_t largest = (uint64_t)bits;
    if (largest > INT64_MAX && x->dtype != LZ_UINT64)
        call_fail(c, LZ_ERROR_ARGUMENT, "the array has a negative element, -%llu",
                  (unsigned long long)(0 - largest));
    else if (largest >= (uint64_t)SHAPE_MAX_SIZE)
        call_fail(c, LZ_ERROR_LIMIT, "the element %llu needs more than 2^56 bins",
                  (unsigned long long)largest);
    else
        *length = (int64_t)largest + 1;
    return !c->failure;
}

lz_array lz_bincount_at(lz_site site, lz_array x, const lz_array *weights, int64_t min_length)
{
    call c;
    node *source = call_begin_on(&c, site, "bincount", x), *given = weights_of(&c, weights, source);
    int64_t length = 0;
    if (!source || c.failure)
        return call_finish(&c, NULL);
    if (source->shape.rank != 1)
        call_fail(&c, LZ_ERROR_SHAPE, "the array must be 1-D, not %s",
                  shape_spell(&source->shape).text);
    else if (dtype_is_inexact((lz_dtype)source->dtype))
        call_fail(&c, LZ_ERROR_TYPE, "the array must be of integers, not %s",
                  lz_dtype_name((lz_dtype)source->dtype));
    else if (given && dtype_is_complex((lz_dtype)given->dtype))
        call_fail(&c, LZ_ERROR_TYPE, "the weights must be real, not %s",
                  lz_dtype_name((lz_dtype)given->dtype));
    else if (min_length < 0)
        call_fail(&c, LZ_ERROR_ARGUMENT, "the least length is negative: %lld",
                  (long long)min_length);
    else if (source->shape.extents[0] == 0 || bincount_length(&c, source, &length))
        given = node_cast(&c, given, widest_float(&c));
    return call_finish(&c, bins_fill(&c, source, given, greatest(length, min_length)));
}

/* ---- Histograms ---- */

typedef struct binning {
    node *edges;
    int64_t count;
    /* Bins in a unit of x if they are equal, and so much wider than rounding that arithmetic finds
     * an element's bin to within one. Otherwise 0. */
    double density;
} binning;

static bool range_of_data(call *c, node *x, double range[2])
{
    range[0] = 0;
    range[1] = 1;
    if (x->shape.extents[0] == 0)
        return true;
    node *ends[2] = {node_reduce(c, COMBINE_MIN, 1, 0, 1, &x),
                     node_reduce(c, COMBINE_MAX, 1, 0, 1, &x)};
    /* x is stored: computed again, its extremes might round to just outside the range. */
    if (!ends[0] || !ends[1] || !call_evaluate(c, 3, (node *[]){x, ends[0], ends[1]}))
        return false;
    for (int i = 0; i < 2; i++) {
        uint64_t element = 0;
        if (!call_read_fact(c, ends[i], &element))
            return false;
        range[i] = number_real(number_from_element(&element, (lz_dtype)x->dtype));
    }
    return true;
}

/* NumPy's linspace in `dtype`, to the last bit: elements that lie on an edge depend on it. */
static node *edges_equal(call *c, lz_dtype dtype, double low, double high, int64_t count)
{
    size_t size = lz_dtype_size(dtype);
    double step = float_round(float_round(high - low, size) / (double)count, size);
    node *index = node_iota(c, LZ_INT64, count + 1);
    node *offset = node_binary(c, OP_MULTIPLY, node_cast(c, index, dtype),
                               node_scalar(c, dtype, lz_operand_float(step)));
    /* The casts round float16. The maximum changes nothing, but keeps multiply and add apart. */
    offset = node_cast(c, node_cast(c, offset, dtype_computed(dtype)), dtype);
    offset = node_binary(c, OP_MAXIMUM, offset, node_scalar(c, dtype, lz_operand_float(0)));
    node *edges = node_binary(c, OP_ADD, offset, node_scalar(c, dtype, lz_operand_float(low)));
    return node_where(c, node_binary(c, OP_EQUAL, index, node_whole(c, LZ_INT64, count)),
                      node_scalar(c, dtype, lz_operand_float(high)), edges);
}

static binning binning_equal(call *c, node *x, int64_t count, const double *given)
{
    binning bins = {.count = count};
    double range[2] = {given ? given[0] : 0, given ? given[1] : 0};
    if (!given && !range_of_data(c, x, range))
        return bins;
    lz_dtype dtype = dtype_is_inexact((lz_dtype)x->dtype) ? (lz_dtype)x->dtype : widest_float(c);
    /* NumPy spaces the edges in the type of the range: the data's own, or a Python float. */
    lz_dtype spaced = given || x->shape.extents[0] == 0 ? widest_float(c) : dtype;
    double margin = range[0] == range[1] ? 0.5 : 0;
    size_t size = lz_dtype_size(spaced);
    double low = float_round(range[0] - margin, size), high = float_round(range[1] + margin, size);
    if (!isfinite(float_round(high - low, size)))
        call_fail(c, LZ_ERROR_ARGUMENT, "the range%s is not finite", given ? "" : " of the data");
    else if (low > high)
        call_fail(c, LZ_ERROR_ARGUMENT, "the low end of the range is above the high end");
    else
        bins.edges = node_cast(c, edges_equal(c, spaced, low, high, count), dtype);

    double width = (high - low) / (double)count, reach = fmax(fabs(low), fabs(high));
    double epsilon = dtype == LZ_FLOAT64 ? DBL_EPSILON : (double)FLT_EPSILON;
    if (dtype != LZ_FLOAT16 && width > 16 * epsilon * reach && width > 1e-30 && reach < 1e30)
        bins.density = 1 / width;
    return bins;
}

static binning binning_given(call *c, node *edges)
{
    binning bins = {.count = edges->shape.rank == 1 ? edges->shape.extents[0] - 1 : 0};
    bool ordered = true;
    if (bins.count < 1 || dtype_is_complex((lz_dtype)edges->dtype)) {
        call_fail(c, bins.count < 1 ? LZ_ERROR_SHAPE : LZ_ERROR_TYPE,
                  "the edges must be a 1-D array of two or more real numbers, not %s%s",
                  lz_dtype_name((lz_dtype)edges->dtype), shape_spell(&edges->shape).text);
        return bins;
    }
    if (!call_evaluate(c, 1, &edges))
        return bins;
    node *rising = node_binary(c, OP_LESS_EQUAL, node_window(c, edges, 0, bins.count),
                               node_window(c, edges, 1, bins.count));
    node *all = node_reduce(c, COMBINE_PRODUCT, 1, 0, 1, &rising);
    if (all && call_read_fact(c, all, &ordered) && !ordered)
        call_fail(c, LZ_ERROR_ARGUMENT, "the edges must not decrease, or be NaN");
    bins.edges = !c->failure ? edges : NULL;
    return bins;
}

/* x is 1-D. On failure there are no edges. */
static binning binning_of(call *c, node *x, lz_operand bins, const double *range)
{
    binning none = {0};
    if (!x || c->failure)
        return none;
    if (dtype_is_complex((lz_dtype)x->dtype)) {
        call_fail(c, LZ_ERROR_TYPE, "the array must be real, not %s",
                  lz_dtype_name((lz_dtype)x->dtype));
        return none;
    }
    if (bins.kind == LZ_OPERAND_ARRAY) {
        node *edges = call_node(c, bins.as.array);
        return edges ? binning_given(c, edges) : none;
    }
    bool whole = bins.kind == LZ_OPERAND_INT || bins.kind == LZ_OPERAND_UINT;
    if (whole && bins.as.integer >= 1 && bins.as.integer < SHAPE_MAX_SIZE)
        return binning_equal(c, x, bins.as.integer, range);
    call_fail(c, LZ_ERROR_ARGUMENT,
              "the bins must be a positive whole number or an array of edges");
    return none;
}

/* An estimate, corrected against the edges on either side. x is within the first and last. */
static node *bins_by_arithmetic(call *c, const binning *bins, node *x, node *edges, lz_dtype index)
{
    node *scaled =
        node_binary(c, OP_MULTIPLY, node_binary(c, OP_SUBTRACT, x, node_window(c, edges, 0, 1)),
                    node_scalar(c, (lz_dtype)x->dtype, lz_operand_float(bins->density)));
    node *guess = node_cast(c, scaled, index);
    node *next = node_binary(c, OP_ADD, guess, node_constant(c, index, 1));
    node *too_high = node_binary(c, OP_LESS, x, node_gather(c, edges, 0, guess));
    node *too_low = node_binary(c, OP_GREATER_EQUAL, x, node_gather(c, edges, 0, next));
    return node_binary(c, OP_SUBTRACT, node_where(c, too_low, next, guess),
                       node_cast(c, too_high, index));
}

/* Each element's bin, or one past the last if it has none. */
static node *bins_find(call *c, const binning *bins, node *x)
{
    lz_dtype common = dtype_promote((lz_dtype)x->dtype, (lz_dtype)bins->edges->dtype);
    lz_dtype index = position_dtype(bins->count + 2);
    common = common == LZ_FLOAT64 ? widest_float(c) : common;
    node *edges = node_cast(c, bins->edges, common);
    x = node_cast(c, x, common);
    if (!x || !edges)
        return NULL;
    node *inside = node_binary(
        c, OP_LOGICAL_AND, node_binary(c, OP_GREATER_EQUAL, x, node_window(c, edges, 0, 1)),
        node_binary(c, OP_LESS_EQUAL, x, node_window(c, edges, bins->count, 1)));
    node *found =
        bins->density > 0
            ? bins_by_arithmetic(c, bins, x, edges, index)
            : node_binary(c, OP_SUBTRACT, node_cast(c, node_searchsorted(c, edges, x, true), index),
                          node_constant(c, index, 1));
    found = node_binary(c, OP_MINIMUM, found, node_whole(c, index, bins->count - 1));
    /* A stray position would be a stray write, so this does not rest on rounding alone. */
    found = node_binary(c, OP_MAXIMUM, found, node_constant(c, index, 0));
    return node_where(c, inside, found, node_whole(c, index, bins->count));
}

lz_array lz_histogram_at(lz_site site, lz_array x, const lz_array *weights, lz_operand bins,
                         const double *range)
{
    call c;
    node *source = call_begin_on(&c, site, "histogram", x),
         *given = weights_of(&c, weights, source);
    node *flat = node_ravel(&c, source);
    binning chosen = binning_of(&c, flat, bins, range);
    if (!chosen.edges)
        return call_finish(&c, NULL);
    lz_dtype result = given ? (lz_dtype)given->dtype : LZ_INT64;
    if (dtype_is_inexact(result))
        given = node_cast(&c, given, dtype_promote(result, widest_float(&c)));
    node *sums = bins_fill(&c, bins_find(&c, &chosen, flat), given, chosen.count + 1);
    return call_finish(&c, node_cast(&c, node_window(&c, sums, 0, chosen.count), result));
}

lz_array lz_histogram_bin_edges_at(lz_site site, lz_array x, lz_operand bins, const double *range)
{
    call c;
    node *flat = node_ravel(&c, call_begin_on(&c, site, "histogram_bin_edges", x));
    return call_finish(&c, binning_of(&c, flat, bins, range).edges);
}
