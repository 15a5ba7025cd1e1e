/* Sorting, and what is built on it.
 *
 *     lz_array rows = lz_sort(x);                          // along the last axis
 *     lz_array order = lz_argsort(x, 0, LZ_DESCENDING);
 *     lz_array best = lz_arg_top_k(scores, 5);
 *
 * The order is NumPy's: -0.0 equals 0.0, NaN comes after infinity, and complex numbers go by their
 * real part and then their imaginary part. Sorts are stable in both directions, and positions are
 * int64. Asking for both the values and the positions of one sort does the work once. */
#ifndef LAZULI_SORTING_H
#define LAZULI_SORTING_H

#include "reductions.h"

LZ_BEGIN_DECLARATIONS_

typedef enum lz_order {
    LZ_ASCENDING = 0,
    LZ_DESCENDING = 1 /* NaN, as the greatest value, comes first */
} lz_order;

/* lz_sort(x [, axis = -1 [, order = LZ_ASCENDING]]) */
LZ_API lz_array lz_sort_at(lz_site site, lz_array x, int axis, lz_order order);
#define lz_sort(...) LZ_BY_COUNT_(LZ_SORT, __VA_ARGS__)(lz_sort_at, __VA_ARGS__)

/* lz_argsort(x [, axis [, order]]): the positions along the axis that lz_sort takes from. */
LZ_API lz_array lz_argsort_at(lz_site site, lz_array x, int axis, lz_order order);
#define lz_argsort(...) LZ_BY_COUNT_(LZ_SORT, __VA_ARGS__)(lz_argsort_at, __VA_ARGS__)

#define LZ_SORT1_(function, x) function(LZ_HERE, x, -1, LZ_ASCENDING)
#define LZ_SORT2_(function, x, axis) function(LZ_HERE, x, axis, LZ_ASCENDING)
#define LZ_SORT3_(function, x, axis, order) function(LZ_HERE, x, axis, order)

/* lz_top_k(x, k [, axis = -1 [, order = LZ_DESCENDING]]): the first k elements of the sort, so the
 * k largest, or with LZ_ASCENDING the k smallest. */
LZ_API lz_array lz_top_k_at(lz_site site, lz_array x, int64_t k, int axis, lz_order order);
#define lz_top_k(...) LZ_BY_COUNT_(LZ_TOP, __VA_ARGS__)(lz_top_k_at, __VA_ARGS__)

/* lz_arg_top_k(x, k [, axis [, order]]): their positions along the axis. */
LZ_API lz_array lz_arg_top_k_at(lz_site site, lz_array x, int64_t k, int axis, lz_order order);
#define lz_arg_top_k(...) LZ_BY_COUNT_(LZ_TOP, __VA_ARGS__)(lz_arg_top_k_at, __VA_ARGS__)

#define LZ_TOP2_(function, x, k) function(LZ_HERE, x, k, -1, LZ_DESCENDING)
#define LZ_TOP3_(function, x, k, axis) function(LZ_HERE, x, k, axis, LZ_DESCENDING)
#define LZ_TOP4_(function, x, k, axis, order) function(LZ_HERE, x, k, axis, order)

/* lz_median(x [, axes] [, LZ_KEEPDIMS]), written as the reductions are: the middle element, or the
 * mean of the middle two. Bool and integers give float64. Any NaN, or no elements, gives NaN, but
 * lz_nanmedian skips NaNs. */
LZ_API lz_array lz_median_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_nanmedian_at(lz_site site, lz_array x, lz_reduction how);
#define lz_median(...) LZ_REDUCE_(lz_median_at, __VA_ARGS__)
#define lz_nanmedian(...) LZ_REDUCE_(lz_nanmedian_at, __VA_ARGS__)

/* lz_unique(x [, &indices, &inverse, &counts]): the distinct elements, sorted, with all NaNs as
 * one. It evaluates x and waits for their number. Each pointer that is not NULL receives an array:
 * the flat position where each first occurs; the position in the result of each element of x, in
 * x's shape; and how often each occurs. */
LZ_API lz_array lz_unique_at(lz_site site, lz_array x, lz_array *indices, lz_array *inverse,
                             lz_array *counts);
#define lz_unique(...) LZ_BY_COUNT_(LZ_UNIQUE, __VA_ARGS__)(__VA_ARGS__)
#define LZ_UNIQUE1_(x) lz_unique_at(LZ_HERE, x, NULL, NULL, NULL)
#define LZ_UNIQUE4_(x, indices, inverse, counts) lz_unique_at(LZ_HERE, x, indices, inverse, counts)

typedef enum lz_side {
    LZ_LEFT = 0, /* before equal elements */
    LZ_RIGHT = 1 /* after them */
} lz_side;

/* lz_searchsorted(sorted, values [, side = LZ_LEFT]): where each value would go in an ascending
 * 1-D array to keep it in order. */
LZ_API lz_array lz_searchsorted_at(lz_site site, lz_array sorted, lz_operand values, lz_side side);
#define lz_searchsorted(...) LZ_BY_COUNT_(LZ_SEARCH, __VA_ARGS__)(__VA_ARGS__)
#define LZ_SEARCH2_(sorted, values) LZ_SEARCH3_(sorted, values, LZ_LEFT)
#define LZ_SEARCH3_(sorted, values, side) \
    lz_searchsorted_at(LZ_HERE, sorted, LZ_OPERAND(values), side)

LZ_END_DECLARATIONS_

#endif
