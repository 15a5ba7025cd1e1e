/* Writing to places that the data chooses: scatter, counting, and selection by a mask.
 *
 *     lz_array totals = lz_scatter_add(zeros, shop, price);   // totals[shop[i]] += price[i]
 *     lz_array counts = lz_histogram(price, 20, 0.0, 100.0);
 *     lz_array dear = lz_extract(lz_greater(price, 90), price);
 *
 * Where the size of a result depends on the data, the call evaluates its arguments and waits for
 * that size. Those calls say so; the others stay lazy. */
#ifndef LAZULI_SCATTER_H
#define LAZULI_SCATTER_H

#include "types.h"

LZ_BEGIN_DECLARATIONS_

/* ---- Scatter ----
 *
 * These give a new array and leave `base` as it was, though they reuse its memory when nothing else
 * holds it. Indices are integers of any shape, and negative ones count from the end. One out of
 * range is an error when the result is read. The values broadcast to the base's shape with the
 * axis replaced by the shape of the indices. The result has the base's type: a value is converted
 * to it when it is written, and a sum after each addition. */

/* lz_scatter(base, indices, values [, axis = 0]): base[indices] = values. Of equal indices, the
 * last wins. */
LZ_API lz_array lz_scatter_at(lz_site site, lz_array base, lz_array indices, lz_operand values,
                              int axis);
#define lz_scatter(...) LZ_BY_COUNT_(LZ_SCATTER, __VA_ARGS__)(lz_scatter_at, __VA_ARGS__)

/* lz_scatter_add(base, indices, values [, axis = 0]): NumPy's add.at, in which equal indices all
 * count. Floats are added in the order of the indices, or in fast mode in any. */
LZ_API lz_array lz_scatter_add_at(lz_site site, lz_array base, lz_array indices, lz_operand values,
                                  int axis);
#define lz_scatter_add(...) LZ_BY_COUNT_(LZ_SCATTER, __VA_ARGS__)(lz_scatter_add_at, __VA_ARGS__)

#define LZ_SCATTER3_(function, base, indices, values) \
    LZ_SCATTER4_(function, base, indices, values, 0)
#define LZ_SCATTER4_(function, base, indices, values, axis) \
    function(LZ_HERE, base, indices, LZ_OPERAND(values), axis)

/* ---- Counting ----
 *
 * Counts are int64. With weights, which have the shape of x, each bin has the sum of its weights
 * instead. In the functions, `weights` and `range` (low, then high) may be NULL. */

/* lz_bincount(x [, min_length]) and lz_bincount_weighted(x, weights [, min_length]): how often each
 * of 0, 1, 2, ... occurs in a 1-D array of integers. A negative one is an error. Sums of weights
 * are float64 (float32 on a device without it). It waits for the largest element. */
LZ_API lz_array lz_bincount_at(lz_site site, lz_array x, const lz_array *weights,
                               int64_t min_length);
#define lz_bincount(...) LZ_BY_COUNT_(LZ_BINCOUNT, __VA_ARGS__)(NULL, __VA_ARGS__)
#define lz_bincount_weighted(x, ...) LZ_BY_COUNT_(LZ_BINCOUNT_WITH, __VA_ARGS__)(x, __VA_ARGS__)
#define LZ_BINCOUNT1_(weights, x) lz_bincount_at(LZ_HERE, x, weights, 0)
#define LZ_BINCOUNT2_(weights, x, min_length) lz_bincount_at(LZ_HERE, x, weights, min_length)
#define LZ_BINCOUNT_WITH1_(x, weights) LZ_BINCOUNT1_(LZ_LIST_(lz_array, weights), x)
#define LZ_BINCOUNT_WITH2_(x, weights, min_length) \
    LZ_BINCOUNT2_(LZ_LIST_(lz_array, weights), x, min_length)

/* lz_histogram(x, bins [, low, high]) and lz_histogram_weighted(x, weights, bins [, low, high]):
 * the counts of all of x's elements. `bins` is a number of equal bins from low to high, or a 1-D
 * array of edges that do not decrease. A bin holds its left edge, and the last also its right one;
 * elements outside all bins are left out. Without a range it waits for x's least and greatest
 * element, which must be finite; given edges, it waits to check their order. */
LZ_API lz_array lz_histogram_at(lz_site site, lz_array x, const lz_array *weights, lz_operand bins,
                                const double *range);
#define lz_histogram(x, ...) lz_histogram_at(LZ_HERE, x, NULL, LZ_BINS_(__VA_ARGS__))
#define lz_histogram_weighted(x, weights, ...) \
    lz_histogram_at(LZ_HERE, x, LZ_LIST_(lz_array, weights), LZ_BINS_(__VA_ARGS__))

/* lz_histogram_bin_edges(x, bins [, low, high]): the edges that lz_histogram uses. */
LZ_API lz_array lz_histogram_bin_edges_at(lz_site site, lz_array x, lz_operand bins,
                                          const double *range);
#define lz_histogram_bin_edges(x, ...) lz_histogram_bin_edges_at(LZ_HERE, x, LZ_BINS_(__VA_ARGS__))

#define LZ_BINS_(...) LZ_BY_COUNT_(LZ_BINS, __VA_ARGS__)(__VA_ARGS__)
#define LZ_BINS1_(bins) LZ_OPERAND(bins), NULL
#define LZ_BINS3_(bins, low, high) \
    LZ_OPERAND(bins), LZ_LIST_(double, LZ_CAST_(double, low), LZ_CAST_(double, high))

/* ---- Selection ----
 *
 * All of these wait for the number of elements that are not zero. Positions are int64, in
 * row-major order. */

/* Flat positions. */
LZ_API lz_array lz_flatnonzero_at(lz_site site, lz_array x);
#define lz_flatnonzero(x) lz_flatnonzero_at(LZ_HERE, x)

/* Positions as rows: the shape is [count, rank of x]. */
LZ_API lz_array lz_argwhere_at(lz_site site, lz_array x);
#define lz_argwhere(x) lz_argwhere_at(LZ_HERE, x)

/* Positions as one array for each axis of x. `count` is the room in `positions`, at least x's rank.
 * On failure all of them carry the error. */
LZ_API lz_status lz_nonzero_at(lz_site site, lz_array x, size_t count, lz_array *positions);
#define lz_nonzero(x, count, positions) lz_nonzero_at(LZ_HERE, x, count, positions)

/* The elements of x where a mask of the same shape is not zero, as a 1-D array. */
LZ_API lz_array lz_extract_at(lz_site site, lz_array mask, lz_array x);
#define lz_extract(mask, x) lz_extract_at(LZ_HERE, mask, x)

/* The slices of x along an axis where a 1-D mask, no longer than that axis, is not zero. */
LZ_API lz_array lz_compress_at(lz_site site, lz_array mask, lz_array x, int axis);
#define lz_compress(mask, x, axis) lz_compress_at(LZ_HERE, mask, x, axis)

LZ_END_DECLARATIONS_

#endif
