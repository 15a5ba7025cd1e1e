/* Scans and differences, and what works on runs of equal keys. */
#include "compat/combining.h"
#include "compat/creation.h"

/* Each element's predecessor along the axis; the first is its own. */
static lz_array predecessors(lz_array x, int axis)
{
    lz_widths widths = {.count = 2 * AF_MAX_DIMS};
    lz_subscript kept[AF_MAX_DIMS] = {LZ_ALL, LZ_ALL, LZ_ALL, LZ_ALL};
    widths.items[2 * axis] = 1;
    kept[axis] = LZ_TO(-1);
    return lz_size(x) == 0 ? x : lz_index_all(lz_pad(x, widths, LZ_PAD_EDGE), AF_MAX_DIMS, kept);
}

static lz_array first_along(frame *f, dimensions dims, int dim)
{
    return lz_equal(positions_along(f, dims, dim, position_dtype(dims.n[dim])), 0);
}

/* Where a run of equal keys starts. */
static lz_array heads_of(frame *f, lz_array keys, int dim)
{
    return lz_logical_or(first_along(f, dimensions_of(keys), dim),
                         lz_not_equal(keys, predecessors(keys, axis_of(dim))));
}

/* Empty keys pass whatever their type, and clients make theirs of f32. */
static bool check_keys(frame *f, lz_array keys)
{
    return lz_size(keys) == 0 ? !f->code : check_integer(f, keys, "the keys");
}

/* ---- Scans ---- */

static lz_array terms_scan(frame *f, combining how, lz_array terms, lz_array heads, int axis)
{
    lz_dtype dtype = lz_dtype_of(terms);
    if (how == COMBINE_SUM)
        return lz_cumsum(terms, axis, LZ_DTYPE(dtype));
    if (how == COMBINE_PRODUCT)
        return lz_cumprod(terms, axis, LZ_DTYPE(dtype));
    if (dtype_is_complex(dtype))
        return terms_scan_runs(f, how, terms, heads, axis);
    return how == COMBINE_MIN ? lz_cummin(terms, axis) : lz_cummax(terms, axis);
}

/* `key` is NULL for a plain scan. Every kind of scan has the type of a sum. */
static af_err scan_along(const char *name, af_array *out, const af_array *key, af_array in, int dim,
                         af_binary_op op, bool inclusive)
{
    frame f;
    frame_begin(&f, name);
    array_record a = array_in_truths(&f, in);
    lz_array keys = key ? array_in(&f, *key) : a.value;
    if (key && check_keys(&f, keys))
        check_same_dims(&f, keys, a.value);
    if (!check_dim(&f, dim) || !frame_require(&f, (unsigned)op <= AF_BINARY_MAX, AF_ERR_ARG,
                                              "%d is not an operation", (int)op))
        return frame_finish(&f);
    if (inclusive && dim >= dimensions_rank(a.dims))
        return frame_return(&f, out, a.value);
    combining how = (combining)op;
    int axis = axis_of(dim);
    lz_dtype dtype = type_summed(a.dtype);
    lz_array terms = terms_of(&f, how, lz_astype(a.value, dtype), NULL);
    lz_array heads = key ? heads_of(&f, keys, dim) : first_along(&f, a.dims, dim);
    if (!inclusive)
        terms = lz_where(heads, term_neutral(&f, how, dtype), predecessors(terms, axis));
    return frame_return(&f, out, (key ? terms_scan_runs : terms_scan)(&f, how, terms, heads, axis));
}

af_err af_accum(af_array *out, af_array in, int dim)
{
    return scan_along(__func__, out, NULL, in, dim, AF_BINARY_ADD, true);
}

af_err af_scan(af_array *out, af_array in, int dim, af_binary_op op, abi_bool inclusive_scan)
{
    return scan_along(__func__, out, NULL, in, dim, op, flag_in(&inclusive_scan));
}

af_err af_scan_by_key(af_array *out, af_array key, af_array in, int dim, af_binary_op op,
                      abi_bool inclusive_scan)
{
    return scan_along(__func__, out, &key, in, dim, op, flag_in(&inclusive_scan));
}

static af_err differences(const char *name, af_array *out, af_array in, int dim, int order)
{
    frame f;
    frame_begin_deferred(&f, name);
    lz_array x = array_in(&f, in);
    x = lz_astype(x, type_widen(&f, lz_dtype_of(x)));
    return check_dim(&f, dim) ? frame_return(&f, out, lz_diff(x, order, axis_of(dim)))
                              : frame_finish(&f);
}

af_err af_diff1(af_array *out, af_array in, int dim)
{
    return differences(__func__, out, in, dim, 1);
}

af_err af_diff2(af_array *out, af_array in, int dim)
{
    return differences(__func__, out, in, dim, 2);
}

/* ---- Reductions of runs ---- */

static af_err reduce_runs(const char *name, af_array *keys_out, af_array *vals_out, af_array keys,
                          af_array vals, int dim, combining how, const double *nan)
{
    frame f;
    frame_begin(&f, name);
    array_record k = array_in_truths(&f, keys), v = array_in_truths(&f, vals);
    if (!check_dim(&f, dim) || !check_keys(&f, k.value) ||
        !frame_require(&f, dimensions_elements(k.dims) == v.dims.n[dim], AF_ERR_SIZE,
                       "there are %lld keys for a dimension of %lld", dimensions_elements(k.dims),
                       v.dims.n[dim]))
        return frame_finish(&f);
    dimensions line = {{1, 1, 1, 1}};
    line.n[dim] = v.dims.n[dim];
    lz_array heads = heads_of(&f, lz_reshape(k.value, dimensions_shape(line)), dim);
    lz_array ends = lz_flatnonzero(lz_roll(lz_ravel(heads), -1));
    lz_array running =
        terms_scan_runs(&f, how, terms_of(&f, how, v.value, nan), heads, axis_of(dim));
    array_out(&f, keys_out, lz_take(k.value, ends));
    return frame_return(&f, vals_out, lz_take(running, ends, axis_of(dim)));
}

#define BY_KEY(name, how)                                                                      \
    af_err name(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals, int dim) \
    {                                                                                          \
        return reduce_runs(__func__, keys_out, vals_out, keys, vals, dim, how, NULL);          \
    }

BY_KEY(af_sum_by_key, COMBINE_SUM)
BY_KEY(af_product_by_key, COMBINE_PRODUCT)
BY_KEY(af_min_by_key, COMBINE_MIN)
BY_KEY(af_max_by_key, COMBINE_MAX)
BY_KEY(af_count_by_key, COMBINE_COUNT)
BY_KEY(af_any_true_by_key, COMBINE_ANY)
BY_KEY(af_all_true_by_key, COMBINE_ALL)

af_err af_sum_by_key_nan(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals,
                         int dim, double nanval)
{
    return reduce_runs(__func__, keys_out, vals_out, keys, vals, dim, COMBINE_SUM, &nanval);
}

af_err af_product_by_key_nan(af_array *keys_out, af_array *vals_out, af_array keys, af_array vals,
                             int dim, double nanval)
{
    return reduce_runs(__func__, keys_out, vals_out, keys, vals, dim, COMBINE_PRODUCT, &nanval);
}
