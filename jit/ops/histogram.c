/* Counting into bins: a bin for each element, then a scatter-add. */
#include "jit/ops/histogram.h"
#include "jit/base/numbers.h"

#include "jit/ops/elementwise.h"
#include "jit/ops/scatter.h"
#include "jit/ops/sequences.h"
#include "jit/ops/sort.h"
#include "jit/ops/view.h"

#include <float.h>
#include <math.h>
#include <string.h>

static lz_dtype widest_float(const call *c)
{
    return dtype_available(c, LZ_FLOAT64);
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
                         shape_spell(given->shape).text, shape_spell(x->shape).text);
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
                  shape_spell(source->shape).text);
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
    node *ends[2];  /* of what is counted; the outer edges may be these, rounded */
    node *slips[2]; /* zeros that would fall as the least and the greatest element rose; or NULL */
    int64_t count;
    /* Bins in a unit of x if they are equal, and so much wider than rounding that arithmetic finds
     * an element's bin to within one. Otherwise 0. */
    double density;
} binning;

static bool range_of_data(call *c, node *x, typed_number range[2], node *slips[2])
{
    range[0] = typed_plain(lz_operand_int(0));
    range[1] = typed_plain(lz_operand_int(1));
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
        range[i] = (typed_number){number_from_element(&element, x->dtype), x->dtype};
        if (dtype_is_inexact(x->dtype))
            slips[i] =
                node_binary(c, OP_SUBTRACT, node_scalar(c, x->dtype, range[i].number), ends[i]);
    }
    return true;
}

/* An end of the range, in the type that NumPy compares the elements with. */
static node *range_end(call *c, const node *x, typed_number end)
{
    operand_type own = typed_type(end);
    lz_dtype dtype = own.weak && dtype_is_inexact(x->dtype) ? x->dtype : own.dtype;
    return node_scalar(c, dtype_available(c, dtype), end.number);
}

/* NumPy spaces the edges in the type of the range, and then gives them that of the range and the
 * data together. Elements that lie on an edge depend on both roundings. */
static void binning_space(call *c, binning *bins, const node *x, const typed_number range[2])
{
    operand_type types[] = {typed_type(range[0]), typed_type(range[1]), {x->dtype, false}};
    lz_dtype spaced = dtype_available(c, promotion_resolve(OP_DIVIDE, types).result);
    lz_dtype dtype = promotion_resolve(OP_CLIP, types).result;
    dtype = dtype_available(c, dtype_is_inexact(dtype) ? dtype : LZ_FLOAT64);
    double low = float_round(number_real(range[0].number), spaced);
    double high = float_round(number_real(range[1].number), spaced);
    if (!isfinite(float_round(high - low, spaced)))
        call_fail(c, LZ_ERROR_ARGUMENT, "the range is not finite, or is too wide for %s",
                  lz_dtype_name(spaced));
    else if (low > high)
        call_fail(c, LZ_ERROR_ARGUMENT, "the low end of the range is above the high end");
    else
        bins->edges = node_cast(c, node_spaced(c, spaced, low, high, bins->count + 1), dtype);

    double width = (high - low) / (double)bins->count, reach = fmax(fabs(low), fabs(high));
    lz_dtype coarser = dtype_order(spaced) < dtype_order(dtype) ? spaced : dtype;
    double epsilon = coarser == LZ_FLOAT64 ? DBL_EPSILON : (double)FLT_EPSILON;
    if (!dtype_is_short_float(coarser) && width > 16 * epsilon * reach && width > 1e-30 &&
        reach < 1e30)
        bins->density = 1 / width;
}

static binning binning_equal(call *c, node *x, int64_t count, const typed_number *given)
{
    binning bins = {.count = count};
    typed_number range[2];
    if (given)
        memcpy(range, given, sizeof range);
    else if (!range_of_data(c, x, range, bins.slips))
        return bins;
    if (!given &&
        !(isfinite(number_real(range[0].number)) && isfinite(number_real(range[1].number)))) {
        call_fail(c, LZ_ERROR_ARGUMENT, "the range of the data is not finite");
        return bins;
    }
    if (number_real(typed_apply(OP_SUBTRACT, range[1], range[0]).number) == 0) {
        range[0] = typed_apply(OP_SUBTRACT, range[0], typed_plain(lz_operand_float(0.5)));
        range[1] = typed_apply(OP_ADD, range[1], typed_plain(lz_operand_float(0.5)));
    }
    binning_space(c, &bins, x, range);
    for (int side = 0; side < 2; side++)
        bins.ends[side] = range_end(c, x, range[side]);
    return bins;
}

static binning binning_given(call *c, node *edges)
{
    binning bins = {.count = edges->shape.rank == 1 ? edges->shape.extents[0] - 1 : 0};
    bool ordered = true;
    if (bins.count < 1 || dtype_is_complex((lz_dtype)edges->dtype)) {
        call_fail(c, bins.count < 1 ? LZ_ERROR_SHAPE : LZ_ERROR_TYPE,
                  "the edges must be a 1-D array of two or more real numbers, not %s%s",
                  lz_dtype_name((lz_dtype)edges->dtype), shape_spell(edges->shape).text);
        return bins;
    }
    if (!call_evaluate(c, 1, &edges))
        return bins;
    node *rising = node_binary(c, OP_LESS_EQUAL, node_window(c, edges, 0, bins.count),
                               node_window(c, edges, 1, bins.count));
    node *all = node_reduce(c, COMBINE_PRODUCT, 1, 0, 1, &rising);
    if (all && call_read_fact(c, all, &ordered) && !ordered)
        call_fail(c, LZ_ERROR_ARGUMENT, "the edges must not decrease, or be NaN");
    bins.ends[0] = node_window(c, edges, 0, 1);
    bins.ends[1] = node_window(c, edges, bins.count, 1);
    bins.edges = !c->failure ? edges : NULL;
    return bins;
}

/* x is 1-D. On failure there are no edges. */
static binning binning_of(call *c, node *x, lz_operand bins, const typed_number *range)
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

/* Integers compare exactly, and the rest in the widest float that the device has. */
static node *end_compare(call *c, op_id op, node *x, node *end)
{
    if (!x || !end)
        return NULL;
    lz_dtype common = dtype_available(c, dtype_promote(x->dtype, end->dtype));
    if (dtype_is_integer(x->dtype) && dtype_is_integer(end->dtype))
        return node_binary(c, op, x, end);
    return node_binary(c, op, node_cast(c, x, common), node_cast(c, end, common));
}

/* Each element's bin, or one past the last if it has none. */
static node *bins_find(call *c, const binning *bins, node *x)
{
    lz_dtype common = dtype_promote((lz_dtype)x->dtype, (lz_dtype)bins->edges->dtype);
    lz_dtype index = position_dtype(bins->count + 2);
    common = common == LZ_FLOAT64 ? widest_float(c) : common;
    node *inside =
        node_binary(c, OP_LOGICAL_AND, end_compare(c, OP_GREATER_EQUAL, x, bins->ends[0]),
                    end_compare(c, OP_LESS_EQUAL, x, bins->ends[1]));
    node *edges = node_cast(c, bins->edges, common);
    x = node_cast(c, x, common);
    if (!x || !edges)
        return NULL;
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

/* They were spaced from numbers on the host. This changes no bit, but gives them a derivative. */
static node *edges_tied(call *c, const binning *bins)
{
    if (!bins->edges || !bins->slips[1])
        return bins->edges;
    lz_dtype dtype = (lz_dtype)bins->slips[1]->dtype;
    node *edges = bins->edges;
    for (int side = 0; side < 2; side++) {
        node *shares = node_spaced(c, dtype, !side, side, bins->count + 1);
        node *slip = node_binary(c, OP_MULTIPLY, shares, bins->slips[side]);
        edges =
            node_binary(c, OP_SUBTRACT, edges, node_cast(c, slip, (lz_dtype)bins->edges->dtype));
    }
    return edges;
}

lz_array histogram_count(lz_site site, lz_array x, const lz_array *weights, lz_operand bins,
                         const typed_number *range, lz_array *edges)
{
    call c;
    node *source = call_begin_on(&c, site, "histogram", x),
         *given = weights_of(&c, weights, source);
    node *flat = node_ravel(&c, source);
    binning chosen = binning_of(&c, flat, bins, range);
    if (edges)
        *edges = call_handle(&c, edges_tied(&c, &chosen));
    if (!chosen.edges)
        return call_finish(&c, NULL);
    lz_dtype result = given ? (lz_dtype)given->dtype : LZ_INT64;
    if (dtype_is_inexact(result))
        given = node_cast(&c, given, dtype_promote(result, widest_float(&c)));
    node *sums = bins_fill(&c, bins_find(&c, &chosen, flat), given, chosen.count + 1);
    return call_finish(&c, node_cast(&c, node_window(&c, sums, 0, chosen.count), result));
}

lz_array histogram_edges(lz_site site, lz_array x, lz_operand bins, const typed_number *range)
{
    call c;
    node *flat = node_ravel(&c, call_begin_on(&c, site, "histogram_bin_edges", x));
    binning chosen = binning_of(&c, flat, bins, range);
    return call_finish(&c, edges_tied(&c, &chosen));
}

static const typed_number *range_plain(const double *range, typed_number room[2])
{
    for (int side = 0; range && side < 2; side++)
        room[side] = typed_plain(lz_operand_float(range[side]));
    return range ? room : NULL;
}

lz_array lz_histogram_at(lz_site site, lz_array x, const lz_array *weights, lz_operand bins,
                         const double *range)
{
    typed_number room[2];
    return histogram_count(site, x, weights, bins, range_plain(range, room), NULL);
}

lz_array lz_histogram_bin_edges_at(lz_site site, lz_array x, lz_operand bins, const double *range)
{
    typed_number room[2];
    return histogram_edges(site, x, bins, range_plain(range, room));
}
