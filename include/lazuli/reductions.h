/* Reductions and scans. All are written alike: the array, then the axes, then options in any order.
 *
 *     lz_sum(x)                                of all the elements
 *     lz_sum(x, 0)                             along one axis
 *     lz_sum(x, LZ_AXES(0, 2))                 along several
 *     lz_max(x, -1, LZ_KEEPDIMS)               the axis stays, with extent 1, ready to broadcast
 *     lz_sum(x, LZ_DTYPE(LZ_FLOAT64))          in another type
 *     lz_std(x, 0, LZ_DDOF(1), LZ_KEEPDIMS)    of a sample
 *
 * What feeds a reduction and what follows it fuse into its kernel, and reductions over the same
 * axes that are evaluated together share one pass. Sums are as accurate as pairwise summation,
 * and every result has the same bits on every run on one device. */
#ifndef LAZULI_REDUCTIONS_H
#define LAZULI_REDUCTIONS_H

#include "axes.h"

LZ_BEGIN_DECLARATIONS_

/* The axes and the options as one value, which the macros also take in their place. All zeros is
 * the default. An option that a function has no use for is an error. */
typedef struct lz_reduction {
    lz_axes axes;
    bool keepdims;
    lz_dtype dtype; /* to compute and return: sums, products, means, variances and scans */
    double ddof;    /* variances divide by the count less this */
} lz_reduction;

#define LZ_KEEPDIMS lz_reduction_of_(LZ_ALL_AXES, true, LZ_NO_DTYPE, 0)
#define LZ_DTYPE(dtype) lz_reduction_of_(LZ_ALL_AXES, false, dtype, 0)
#define LZ_DDOF(ddof) lz_reduction_of_(LZ_ALL_AXES, false, LZ_NO_DTYPE, ddof)

/* ---- Reductions ---- */

/* Bool and signed integers give int64, and unsigned ones uint64. No elements give 0, or 1. */
LZ_API lz_array lz_sum_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_prod_at(lz_site site, lz_array x, lz_reduction how);
#define lz_sum(...) LZ_REDUCE_(lz_sum_at, __VA_ARGS__)
#define lz_prod(...) LZ_REDUCE_(lz_prod_at, __VA_ARGS__)

/* NaN wins. Complex numbers are ordered by real part, then imaginary. No elements are an error. */
LZ_API lz_array lz_min_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_max_at(lz_site site, lz_array x, lz_reduction how);
#define lz_min(...) LZ_REDUCE_(lz_min_at, __VA_ARGS__)
#define lz_max(...) LZ_REDUCE_(lz_max_at, __VA_ARGS__)

/* The position, as int64, of the first extreme or the first NaN. Along several axes, or all, it
 * counts through them in row-major order. */
LZ_API lz_array lz_argmin_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_argmax_at(lz_site site, lz_array x, lz_reduction how);
#define lz_argmin(...) LZ_REDUCE_(lz_argmin_at, __VA_ARGS__)
#define lz_argmax(...) LZ_REDUCE_(lz_argmax_at, __VA_ARGS__)

/* Whether any element, or every one, is not zero; and how many are, as int64. */
LZ_API lz_array lz_any_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_all_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_count_nonzero_at(lz_site site, lz_array x, lz_reduction how);
#define lz_any(...) LZ_REDUCE_(lz_any_at, __VA_ARGS__)
#define lz_all(...) LZ_REDUCE_(lz_all_at, __VA_ARGS__)
#define lz_count_nonzero(...) LZ_REDUCE_(lz_count_nonzero_at, __VA_ARGS__)

/* Bool and integers give float64, and no elements NaN. The variance and the standard deviation
 * take one pass, stay accurate when the mean dwarfs the spread, and are real for complex input
 * unless a complex type is asked for. */
LZ_API lz_array lz_mean_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_var_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_std_at(lz_site site, lz_array x, lz_reduction how);
#define lz_mean(...) LZ_REDUCE_(lz_mean_at, __VA_ARGS__)
#define lz_var(...) LZ_REDUCE_(lz_var_at, __VA_ARGS__)
#define lz_std(...) LZ_REDUCE_(lz_std_at, __VA_ARGS__)

/* ---- Reductions that skip NaN ----
 *
 * Where every element is NaN, the sum is 0, the product 1, the position an error at the next read,
 * and the others NaN. */

LZ_API lz_array lz_nansum_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_nanprod_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_nanmin_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_nanmax_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_nanargmin_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_nanargmax_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_nanmean_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_nanvar_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_nanstd_at(lz_site site, lz_array x, lz_reduction how);
#define lz_nansum(...) LZ_REDUCE_(lz_nansum_at, __VA_ARGS__)
#define lz_nanprod(...) LZ_REDUCE_(lz_nanprod_at, __VA_ARGS__)
#define lz_nanmin(...) LZ_REDUCE_(lz_nanmin_at, __VA_ARGS__)
#define lz_nanmax(...) LZ_REDUCE_(lz_nanmax_at, __VA_ARGS__)
#define lz_nanargmin(...) LZ_REDUCE_(lz_nanargmin_at, __VA_ARGS__)
#define lz_nanargmax(...) LZ_REDUCE_(lz_nanargmax_at, __VA_ARGS__)
#define lz_nanmean(...) LZ_REDUCE_(lz_nanmean_at, __VA_ARGS__)
#define lz_nanvar(...) LZ_REDUCE_(lz_nanvar_at, __VA_ARGS__)
#define lz_nanstd(...) LZ_REDUCE_(lz_nanstd_at, __VA_ARGS__)

/* ---- Scans ----
 *
 * The running result along one axis, each element included; without an axis, x is flattened. Types
 * are those of the reductions. lz_cummax is NumPy's maximum.accumulate. */

LZ_API lz_array lz_cumsum_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_cumprod_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_cummin_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_cummax_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_nancumsum_at(lz_site site, lz_array x, lz_reduction how);
LZ_API lz_array lz_nancumprod_at(lz_site site, lz_array x, lz_reduction how);
#define lz_cumsum(...) LZ_REDUCE_(lz_cumsum_at, __VA_ARGS__)
#define lz_cumprod(...) LZ_REDUCE_(lz_cumprod_at, __VA_ARGS__)
#define lz_cummin(...) LZ_REDUCE_(lz_cummin_at, __VA_ARGS__)
#define lz_cummax(...) LZ_REDUCE_(lz_cummax_at, __VA_ARGS__)
#define lz_nancumsum(...) LZ_REDUCE_(lz_nancumsum_at, __VA_ARGS__)
#define lz_nancumprod(...) LZ_REDUCE_(lz_nancumprod_at, __VA_ARGS__)

LZ_END_DECLARATIONS_

/* ---- Private: gathering the arguments into one lz_reduction ---- */

static inline lz_reduction lz_reduction_of_(lz_axes axes, bool keepdims, lz_dtype dtype,
                                            double ddof)
{
    lz_reduction how = {axes, keepdims, dtype, ddof};
    return how;
}

static inline lz_reduction lz_reduction_with_(lz_reduction how, lz_reduction option)
{
    return lz_reduction_of_(
        option.axes.listed ? option.axes : how.axes, how.keepdims || option.keepdims,
        option.dtype != LZ_NO_DTYPE ? option.dtype : how.dtype, how.ddof + option.ddof);
}

static inline lz_reduction lz_reduction_over_(lz_axes axes)
{
    return lz_reduction_of_(axes, false, LZ_NO_DTYPE, 0);
}

#define LZ_REDUCE_(f, ...) LZ_BY_COUNT_(LZ_REDUCE, __VA_ARGS__)(f, __VA_ARGS__)
#define LZ_REDUCE1_(f, x) f(LZ_HERE, x, lz_reduction_over_(LZ_ALL_AXES))
#define LZ_REDUCE2_(f, x, a) f(LZ_HERE, x, LZ_AS_REDUCTION_(a))
#define LZ_REDUCE3_(f, x, a, b) f(LZ_HERE, x, lz_reduction_with_(LZ_AS_REDUCTION_(a), b))
#define LZ_REDUCE4_(f, x, a, b, c) LZ_REDUCE3_(f, x, a, lz_reduction_with_(b, c))
#define LZ_REDUCE5_(f, x, a, b, c, d) LZ_REDUCE4_(f, x, a, b, lz_reduction_with_(c, d))

#ifdef __cplusplus
inline lz_reduction lz_as_reduction_(lz_reduction how)
{
    return how;
}
inline lz_reduction lz_as_reduction_(lz_axes axes)
{
    return lz_reduction_over_(axes);
}
inline lz_reduction lz_as_reduction_(int axis)
{
    return lz_reduction_over_(lz_axes_one_(axis));
}
#define LZ_AS_REDUCTION_(x) lz_as_reduction_(x)
#else
static inline lz_reduction lz_reduction_same_(lz_reduction how)
{
    return how;
}
static inline lz_reduction lz_reduction_along_(int axis)
{
    return lz_reduction_over_(lz_axes_one_(axis));
}
/* clang-format off */
#define LZ_CHOOSE_REDUCTION_(x)                                                  \
    _Generic((x), lz_reduction: lz_reduction_same_, lz_axes: lz_reduction_over_, \
             default: lz_reduction_along_)
/* clang-format on */
#define LZ_AS_REDUCTION_(x) LZ_DISPATCH_(LZ_CHOOSE_REDUCTION_, x)
#endif

#endif
