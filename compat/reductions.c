/* Reductions along a dimension or of a whole array, and the places of extremes. */
#include "compat/combining.h"
#include "compat/creation.h"

#include <lazuli/numpy.h>
#include <math.h>

static af_err reduce_along(const char *name, af_array *out, af_array in, int dim, combining how,
                           const double *nan)
{
    frame f;
    frame_begin(&f, name);
    array_record a = array_in_truths(&f, in);
    if (!check_dim(&f, dim) || dim >= dimensions_rank(a.dims))
        return frame_return(&f, out, a.value);
    return frame_return(&f, out, terms_reduce(how, terms_of(&f, how, a.value, nan), axis_of(dim)));
}

/* Without elements, the one term that changes nothing. */
static lz_array whole_in(frame *f, af_array in, combining how)
{
    lz_array x = array_in_truths(f, in).value;
    return lz_size(x) == 0 ? lz_reshape(term_neutral(f, how, lz_dtype_of(x)), LZ_SHAPE(1)) : x;
}

static lz_array whole_reduced(frame *f, af_array in, combining how, const double *nan)
{
    lz_array terms = terms_of(f, how, whole_in(f, in, how), nan);
    return terms_reduce(how, terms, EVERY_AXIS);
}

static af_err reduce_to_array(const char *name, af_array *out, af_array in, combining how,
                              const double *nan)
{
    frame f;
    frame_begin(&f, name);
    return frame_return(&f, out, whole_reduced(&f, in, how, nan));
}

/* A count that goes to a double need not stop at 32 bits. */
static af_err reduce_to_number(const char *name, double *real, double *imag, af_array in,
                               combining how, const double *nan)
{
    frame f;
    frame_begin(&f, name);
    lz_array result =
        how == COMBINE_COUNT ? lz_count_nonzero(array_in(&f, in)) : whole_reduced(&f, in, how, nan);
    return frame_return_number(&f, real, imag, result);
}

#define REDUCTION(along, to_number, to_array, how)                    \
    af_err along(af_array *out, af_array in, int dim)                 \
    {                                                                 \
        return reduce_along(__func__, out, in, dim, how, NULL);       \
    }                                                                 \
    af_err to_number(double *real, double *imag, af_array in)         \
    {                                                                 \
        return reduce_to_number(__func__, real, imag, in, how, NULL); \
    }                                                                 \
    af_err to_array(af_array *out, af_array in)                       \
    {                                                                 \
        return reduce_to_array(__func__, out, in, how, NULL);         \
    }
#define REDUCTION_WITH_NAN(along, to_number, to_array, how)                  \
    af_err along(af_array *out, af_array in, int dim, double nanval)         \
    {                                                                        \
        return reduce_along(__func__, out, in, dim, how, &nanval);           \
    }                                                                        \
    af_err to_number(double *real, double *imag, af_array in, double nanval) \
    {                                                                        \
        return reduce_to_number(__func__, real, imag, in, how, &nanval);     \
    }                                                                        \
    af_err to_array(af_array *out, af_array in, double nanval)               \
    {                                                                        \
        return reduce_to_array(__func__, out, in, how, &nanval);             \
    }

REDUCTION(af_sum, af_sum_all, af_sum_all_array, COMBINE_SUM)
REDUCTION(af_product, af_product_all, af_product_all_array, COMBINE_PRODUCT)
REDUCTION(af_min, af_min_all, af_min_all_array, COMBINE_MIN)
REDUCTION(af_max, af_max_all, af_max_all_array, COMBINE_MAX)
REDUCTION(af_count, af_count_all, af_count_all_array, COMBINE_COUNT)
REDUCTION(af_any_true, af_any_true_all, af_any_true_all_array, COMBINE_ANY)
REDUCTION(af_all_true, af_all_true_all, af_all_true_all_array, COMBINE_ALL)
REDUCTION_WITH_NAN(af_sum_nan, af_sum_nan_all, af_sum_nan_all_array, COMBINE_SUM)
REDUCTION_WITH_NAN(af_product_nan, af_product_nan_all, af_product_nan_all_array, COMBINE_PRODUCT)

/* ---- Extremes and their places ---- */

typedef struct extremes {
    lz_array values, places;
} extremes;

/* Integers in the order of the numbers, or of their magnitudes if they are complex. A NaN loses
 * even to an infinity, and the two zeros tie. */
static lz_array keys_of(combining how, lz_array x)
{
    lz_array reals = dtype_is_complex(lz_dtype_of(x)) ? lz_abs(x) : x;
    bool is_wide = lz_dtype_of(reals) == LZ_FLOAT64;
    int64_t least = is_wide ? INT64_MIN : INT32_MIN;
    lz_array bits = lz_view(is_wide ? reals : lz_astype(reals, LZ_FLOAT32),
                            LZ_TYPE(is_wide ? LZ_INT64 : LZ_INT32));
    lz_array keys = lz_where(lz_less(bits, 0), lz_sub(least, bits), bits);
    return lz_where(lz_isnan(x), how == COMBINE_MIN ? ~least : least, keys);
}

/* Of equals, a minimum is the last and a maximum the first. */
static extremes extremes_of(frame *f, combining how, lz_array x, int axis)
{
    bool backwards = how == COMBINE_MIN;
    if (backwards)
        x = axis == EVERY_AXIS ? lz_flip(x) : lz_flip(x, axis);
    lz_array terms = terms_of(f, how, x, NULL);
    lz_array keys = dtype_is_inexact(lz_dtype_of(x)) ? keys_of(how, x) : terms;
    lz_array places = terms_locate(how, keys, axis), values = terms_pick(terms, places, axis);
    int64_t count = terms_count(terms, axis);
    return (extremes){values,
                      positions_out(f, backwards ? lz_sub(count - 1, places) : places, count)};
}

static af_err extremes_return(frame *f, af_array *values, af_array *places, extremes found)
{
    array_out(f, values, found.values);
    return frame_return(f, places, found.places);
}

static af_err locate_along(const char *name, af_array *out, af_array *idx, af_array in, int dim,
                           combining how)
{
    frame f;
    frame_begin(&f, name);
    array_record a = array_in_truths(&f, in);
    if (!check_dim(&f, dim) || dim >= dimensions_rank(a.dims))
        return extremes_return(
            &f, out, idx, (extremes){a.value, lz_zeros(f.cx, LZ_UINT32, dimensions_shape(a.dims))});
    return extremes_return(&f, out, idx, extremes_of(&f, how, a.value, axis_of(dim)));
}

static af_err locate_in_whole(const char *name, double *real, double *imag, unsigned *idx,
                              af_array in, combining how)
{
    frame f;
    frame_begin(&f, name);
    extremes found = extremes_of(&f, how, whole_in(&f, in, how), EVERY_AXIS);
    if (check_pointer(&f, idx, "the index") && frame_check(&f, lz_eval(found.values, found.places)))
        frame_check(&f, lz_read(found.places, idx, sizeof *idx));
    return frame_return_number(&f, real, imag, found.values);
}

af_err af_imin(af_array *out, af_array *idx, af_array in, int dim)
{
    return locate_along(__func__, out, idx, in, dim, COMBINE_MIN);
}

af_err af_imax(af_array *out, af_array *idx, af_array in, int dim)
{
    return locate_along(__func__, out, idx, in, dim, COMBINE_MAX);
}

af_err af_imin_all(double *real, double *imag, unsigned *idx, af_array in)
{
    return locate_in_whole(__func__, real, imag, idx, in, COMBINE_MIN);
}

af_err af_imax_all(double *real, double *imag, unsigned *idx, af_array in)
{
    return locate_in_whole(__func__, real, imag, idx, in, COMBINE_MAX);
}

/* Each line counts only up to its own length. */
af_err af_max_ragged(af_array *val, af_array *idx, af_array in, af_array ragged_len, int dim)
{
    frame f;
    frame_begin(&f, __func__);
    array_record a = array_in_truths(&f, in), lengths = array_in_truths(&f, ragged_len);
    if (!check_dim(&f, dim) ||
        !frame_require(&f, dimensions_elements(a.dims) > 0, AF_ERR_ARG, "the array is empty") ||
        !check_integer(&f, lengths.value, "the lengths"))
        return frame_finish(&f);
    dimensions wanted = a.dims;
    wanted.n[dim] = 1;
    if (!dimensions_equal(wanted, lengths.dims))
        frame_fail(&f, AF_ERR_SIZE, "the lengths are %s, not %s",
                   dimensions_spell(lengths.dims).text, dimensions_spell(wanted).text);
    lz_array counts =
        lz_less(positions_along(&f, a.dims, dim, position_dtype(a.dims.n[dim])), lengths.value);
    lz_array skipped = dtype_is_inexact(a.dtype) ? lz_scalar(f.cx, a.dtype, NAN)
                                                 : term_neutral(&f, COMBINE_MAX, a.dtype);
    lz_array x = lz_where(counts, a.value, skipped);
    return extremes_return(&f, val, idx, extremes_of(&f, COMBINE_MAX, x, axis_of(dim)));
}
