/* Sorts, sets, the places of what is not zero, and histograms. */
#include "compat/creation.h"

#include <float.h>
#include <math.h>

/* ---- Sorts ---- */

static lz_order order_in(const abi_bool *ascending)
{
    return flag_in(ascending) ? LZ_ASCENDING : LZ_DESCENDING;
}

/* Begins a sort, and gives its keys. */
static lz_array sort_begin(frame *f, const char *name, af_array keys, unsigned dim, int *axis)
{
    frame_begin(f, name);
    lz_array x = array_in(f, keys);
    *axis = check_dim(f, dim) ? axis_of(dim) : 0;
    return x;
}

af_err af_sort(af_array *out, af_array in, unsigned dim, abi_bool isAscending)
{
    frame f;
    int axis;
    lz_array x = sort_begin(&f, __func__, in, dim, &axis);
    return frame_return(&f, out, lz_sort(x, axis, order_in(&isAscending)));
}

af_err af_sort_index(af_array *out, af_array *indices, af_array in, unsigned dim,
                     abi_bool isAscending)
{
    frame f;
    int axis;
    lz_array x = sort_begin(&f, __func__, in, dim, &axis);
    lz_array places = lz_argsort(x, axis, order_in(&isAscending));
    array_out(&f, out, lz_sort(x, axis, order_in(&isAscending)));
    return frame_return(&f, indices, positions_out(&f, places, lz_extent(x, axis)));
}

af_err af_sort_by_key(af_array *out_keys, af_array *out_values, af_array keys, af_array values,
                      unsigned dim, abi_bool isAscending)
{
    frame f;
    int axis;
    lz_array x = sort_begin(&f, __func__, keys, dim, &axis);
    array_record carried = array_in_record(&f, values);
    check_same_dims(&f, x, carried.value);
    lz_array places = lz_argsort(x, axis, order_in(&isAscending));
    array_out(&f, out_keys, lz_sort(x, axis, order_in(&isAscending)));
    f.int8_name = record_type(&carried);
    return frame_return(&f, out_values, lz_take_along_axis(carried.value, places, axis));
}

/* Every order is stable. */
af_err af_topk(af_array *values, af_array *indices, af_array in, int k, int dim,
               af_topk_function order)
{
    frame f;
    frame_begin(&f, __func__);
    array_record a = array_in_record(&f, in);
    dim = (int)dimensions_choose(a.dims, dim);
    unsigned end = (unsigned)order & ~(unsigned)AF_TOPK_STABLE;
    if (!check_dim(&f, dim) ||
        !frame_require(&f, end <= AF_TOPK_MAX, AF_ERR_ARG, "%d is not an order", (int)order) ||
        !frame_require(&f, k > 0 && k <= a.dims.n[dim], AF_ERR_ARG,
                       "k is %d, for a dimension of %lld", k, a.dims.n[dim]))
        return frame_finish(&f);
    lz_order way = end == AF_TOPK_MIN ? LZ_ASCENDING : LZ_DESCENDING;
    lz_array places = lz_arg_top_k(a.value, k, axis_of(dim), way);
    array_out(&f, values, lz_top_k(a.value, k, axis_of(dim), way));
    return frame_return(&f, indices, positions_out(&f, places, a.dims.n[dim]));
}

/* ---- Sets ---- */

/* The elements of a vector that equal their predecessor, or those that do not. */
static lz_array neighbours_select(frame *f, lz_array line, bool repeats)
{
    lz_array same = lz_logical_and(lz_equal(line, lz_roll(line, 1)),
                                   lz_greater(lz_arange(f->cx, LZ_INT64, lz_size(line)), 0));
    return lz_extract(repeats ? same : lz_logical_not(same), line);
}

af_err af_set_unique(af_array *out, af_array in, abi_bool is_sorted)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = lz_ravel(array_in(&f, in));
    return frame_return(&f, out,
                        flag_in(&is_sorted) ? neighbours_select(&f, x, false) : lz_unique(x));
}

/* The elements of both in one vector; with `distinct`, each once for each set that has it. */
static lz_array sets_join(frame *f, const char *name, af_array first, af_array second,
                          bool distinct)
{
    frame_begin(f, name);
    lz_array a = lz_ravel(array_in(f, first)), b = lz_ravel(array_in(f, second));
    if (lz_size(a) == 0)
        a = lz_astype(a, lz_dtype_of(b));
    if (lz_size(b) == 0)
        b = lz_astype(b, lz_dtype_of(a));
    if (!check_same_type(f, a, b))
        return (lz_array){0};
    return distinct ? lz_concatenate(0, lz_unique(a), lz_unique(b)) : lz_concatenate(0, a, b);
}

af_err af_set_union(af_array *out, af_array first, af_array second, abi_bool is_unique)
{
    (void)is_unique;
    frame f;
    lz_array both = sets_join(&f, __func__, first, second, false);
    return frame_return(&f, out, lz_unique(both));
}

af_err af_set_intersect(af_array *out, af_array first, af_array second, abi_bool is_unique)
{
    frame f;
    lz_array both = sets_join(&f, __func__, first, second, !flag_in(&is_unique));
    return frame_return(&f, out, neighbours_select(&f, lz_sort(both), true));
}

/* ---- Counting ---- */

af_err af_where(af_array *idx, af_array in)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = array_in(&f, in);
    return frame_return(&f, idx, positions_out(&f, lz_flatnonzero(x), lz_size(x)));
}

/* How many bins each value lies above the start of the range, as a float. */
static lz_array bins_find(lz_array x, unsigned count, double low, double high)
{
    lz_dtype given = lz_dtype_of(x), dtype = type_promote(given, LZ_FLOAT32);
    /* An f32 cannot tell large integers apart, but it can their distances from the start. */
    if (!dtype_is_inexact(given) && lz_dtype_size(given) >= 4 && fabs(low) > 0x1p23) {
        bool is_signed = type_is_signed_integer(given);
        double end = ldexp(1, 8 * (int)lz_dtype_size(given) - is_signed), start = floor(low);
        if (start < end && start >= (is_signed ? -end : 0)) {
            lz_operand first = number_for(given, lz_operand_float(start));
            x = lz_sub(lz_maximum(x, first), first);
            x = lz_astype(x, lz_dtype_size(given) == 4 ? LZ_UINT32 : LZ_UINT64);
            low -= start;
            high -= start;
        }
    }
    x = lz_astype(x, dtype);
    /* Halves are exact, and their differences do not overflow. */
    if (high - low > (dtype == LZ_FLOAT64 ? DBL_MAX : FLT_MAX))
        return lz_div(lz_sub(lz_mul(x, 0.5), low / 2), (high / 2 - low / 2) / count);
    return lz_div(lz_sub(x, low), (high - low) / count);
}

/* Each matrix has a histogram of its own. Values beyond the range count in the nearest bin. */
af_err af_histogram(af_array *out, af_array in, unsigned nbins, double minval, double maxval)
{
    frame f;
    frame_begin(&f, __func__);
    array_record a = array_in_record(&f, in);
    if (!check_real(&f, a.value) ||
        !frame_require(&f, nbins > 0, AF_ERR_ARG, "there are no bins") ||
        !frame_require(&f, minval <= maxval, AF_ERR_ARG, "the range ends before it starts"))
        return frame_finish(&f);
    if (dimensions_elements(a.dims) == 0)
        return frame_return(&f, out, array_empty(&f, LZ_UINT32));
    dim_t matrices = a.dims.n[2] * a.dims.n[3];
    lz_array counts = lz_zeros(f.cx, LZ_UINT32, LZ_SHAPE(a.dims.n[3], a.dims.n[2], 1, nbins));
    lz_dtype index = position_dtype(lz_size(counts));
    lz_array bins =
        lz_clip(lz_astype(bins_find(a.value, nbins, minval, maxval), index), 0, nbins - 1);
    if (matrices > 1) {
        lz_shape each = LZ_SHAPE(a.dims.n[3], a.dims.n[2], 1, 1);
        bins = lz_add(bins, lz_mul(lz_reshape(lz_arange(f.cx, index, matrices), each), nbins));
    }
    lz_array filled = lz_scatter_add(lz_ravel(counts), lz_ravel(bins), 1);
    return frame_return(&f, out, lz_reshape(filled, lz_extents(counts)));
}
