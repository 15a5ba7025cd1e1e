/* Means, variances, medians and correlations. */
#include "compat/frame.h"

/* Stands for all dimensions. */
static const dim_t *const whole = NULL;

typedef struct sample {
    lz_array values, weights;
    bool weighted;
    lz_reduction along;
    dim_t count; /* of the values behind each result */
} sample;

/* 64-bit integers become f64, and the others f32. Weights, which may be NULL, broadcast. */
static sample sample_in(frame *f, af_array in, const af_array *weights, const dim_t *dim)
{
    array_record a = array_in_record(f, in);
    bool wide = a.dtype == LZ_INT64 || a.dtype == LZ_UINT64;
    lz_dtype dtype = wide ? LZ_FLOAT64 : type_floating(a.dtype);
    sample s = {.values = lz_astype(a.value, dtype),
                .along = LZ_KEEPDIMS,
                .count = dimensions_elements(a.dims)};
    if (dim && check_dim(f, *dim)) {
        s.along.axes = LZ_AXES(axis_of(*dim));
        s.count = a.dims.n[*dim];
    }
    if (!weights)
        return s;
    array_record w = array_in_record(f, *weights);
    check_real(f, w.value);
    for (int i = 0; i < AF_MAX_DIMS; i++)
        if (w.dims.n[i] != 1 && w.dims.n[i] != a.dims.n[i])
            frame_fail(f, AF_ERR_SIZE, "weights of %s do not broadcast to %s",
                       dimensions_spell(w.dims).text, dimensions_spell(a.dims).text);
    s.weighted = true;
    s.weights = lz_broadcast_to(lz_astype(w.value, type_is_double(dtype) ? LZ_FLOAT64 : LZ_FLOAT32),
                                dimensions_shape(a.dims));
    return s;
}

/* The degrees of freedom that a variance gives up. What the default is depends on the function. */
static int bias_in(frame *f, af_var_bias bias, af_var_bias by_default)
{
    if ((unsigned)bias > AF_VARIANCE_POPULATION)
        frame_fail(f, AF_ERR_ARG, "%d is not a kind of variance", (int)bias);
    return (bias == AF_VARIANCE_DEFAULT ? by_default : bias) == AF_VARIANCE_SAMPLE;
}

/* This is how ArrayFire 3.10 reads the flag, whatever its name suggests. */
static af_var_bias bias_of_flag(const abi_bool *isbiased)
{
    return flag_in(isbiased) ? AF_VARIANCE_SAMPLE : AF_VARIANCE_POPULATION;
}

static lz_array sample_typed(const sample *s, lz_array result)
{
    return lz_astype(result, lz_dtype_of(s->values));
}

static lz_array weighted_mean(const sample *s, lz_array values, int ddof)
{
    lz_array total = lz_sum(s->weights, s->along);
    return lz_div(lz_sum(lz_mul(values, s->weights), s->along), ddof ? lz_sub(total, ddof) : total);
}

static lz_array sample_mean(const sample *s)
{
    return s->weighted ? sample_typed(s, weighted_mean(s, s->values, 0))
                       : lz_mean(s->values, s->along);
}

static lz_array sample_variance(const sample *s, int ddof)
{
    if (!s->weighted)
        return sample_typed(s, lz_var(s->values, s->along, LZ_DDOF(ddof)));
    lz_array deviations = lz_abs(lz_sub(s->values, weighted_mean(s, s->values, 0)));
    return sample_typed(s, weighted_mean(s, lz_square(deviations), ddof));
}

/* ---- One statistic, to an array or to a number ---- */

typedef enum statistic {
    MEAN,
    VARIANCE,
    DEVIATION,
    MEDIAN
} statistic;

typedef struct request {
    statistic kind;
    af_array in;
    const af_array *weights;
    af_var_bias bias;
} request;

static lz_array request_result(frame *f, const char *name, request r, const dim_t *dim)
{
    frame_begin(f, name);
    sample s = sample_in(f, r.in, r.weights, dim);
    bool of_sample = r.kind == VARIANCE && dim && !r.weights;
    int ddof = bias_in(f, r.bias, of_sample ? AF_VARIANCE_SAMPLE : AF_VARIANCE_POPULATION);
    switch (r.kind) {
    case MEAN:
        return sample_mean(&s);
    case VARIANCE:
        return sample_variance(&s, ddof);
    case DEVIATION:
        check_real(f, s.values);
        return sample_typed(&s, lz_std(s.values, s.along, LZ_DDOF(ddof)));
    default:
        return lz_median(s.values, s.along);
    }
}

static af_err along(const char *name, af_array *out, request r, dim_t dim)
{
    frame f;
    lz_array result = request_result(&f, name, r, &dim);
    return frame_return(&f, out, result);
}

static af_err of_all(const char *name, double *real, double *imag, request r)
{
    frame f;
    lz_array result = request_result(&f, name, r, whole);
    return frame_return_number(&f, real, imag, result);
}

af_err af_mean(af_array *out, af_array in, dim_t dim)
{
    return along(__func__, out, (request){MEAN, .in = in}, dim);
}

af_err af_mean_weighted(af_array *out, af_array in, af_array weights, dim_t dim)
{
    return along(__func__, out, (request){MEAN, in, .weights = &weights}, dim);
}

af_err af_var(af_array *out, af_array in, abi_bool isbiased, dim_t dim)
{
    return along(__func__, out, (request){VARIANCE, in, .bias = bias_of_flag(&isbiased)}, dim);
}

af_err af_var_v2(af_array *out, af_array in, af_var_bias bias, dim_t dim)
{
    return along(__func__, out, (request){VARIANCE, in, .bias = bias}, dim);
}

af_err af_var_weighted(af_array *out, af_array in, af_array weights, dim_t dim)
{
    return along(__func__, out, (request){VARIANCE, in, .weights = &weights}, dim);
}

af_err af_stdev(af_array *out, af_array in, dim_t dim)
{
    return along(__func__, out, (request){DEVIATION, .in = in}, dim);
}

af_err af_stdev_v2(af_array *out, af_array in, af_var_bias bias, dim_t dim)
{
    return along(__func__, out, (request){DEVIATION, in, .bias = bias}, dim);
}

af_err af_median(af_array *out, af_array in, dim_t dim)
{
    return along(__func__, out, (request){MEDIAN, .in = in}, dim);
}

af_err af_mean_all(double *real, double *imag, af_array in)
{
    return of_all(__func__, real, imag, (request){MEAN, .in = in});
}

af_err af_mean_all_weighted(double *real, double *imag, af_array in, af_array weights)
{
    return of_all(__func__, real, imag, (request){MEAN, in, .weights = &weights});
}

af_err af_var_all(double *realVal, double *imagVal, af_array in, abi_bool isbiased)
{
    return of_all(__func__, realVal, imagVal,
                  (request){VARIANCE, in, .bias = bias_of_flag(&isbiased)});
}

af_err af_var_all_v2(double *realVal, double *imagVal, af_array in, af_var_bias bias)
{
    return of_all(__func__, realVal, imagVal, (request){VARIANCE, in, .bias = bias});
}

af_err af_var_all_weighted(double *realVal, double *imagVal, af_array in, af_array weights)
{
    return of_all(__func__, realVal, imagVal, (request){VARIANCE, in, .weights = &weights});
}

af_err af_stdev_all(double *real, double *imag, af_array in)
{
    return of_all(__func__, real, imag, (request){DEVIATION, .in = in});
}

af_err af_stdev_all_v2(double *real, double *imag, af_array in, af_var_bias bias)
{
    return of_all(__func__, real, imag, (request){DEVIATION, in, .bias = bias});
}

af_err af_median_all(double *realVal, double *imagVal, af_array in)
{
    return of_all(__func__, realVal, imagVal, (request){MEDIAN, .in = in});
}

/* ---- Two results, or two samples ---- */

/* Weights that are NULL or empty are none. */
af_err af_meanvar(af_array *mean, af_array *var, af_array in, af_array weights, af_var_bias bias,
                  dim_t dim)
{
    frame f;
    frame_begin(&f, __func__);
    bool weighted = weights && lz_size(array_in(&f, weights)) > 0;
    dim = dimensions_choose(dimensions_of(array_in(&f, in)), dim);
    sample s = sample_in(&f, in, weighted ? &weights : NULL, &dim);
    int ddof = bias_in(&f, bias, weighted ? AF_VARIANCE_POPULATION : AF_VARIANCE_SAMPLE);
    array_out(&f, mean, sample_mean(&s));
    return frame_return(&f, var, sample_variance(&s, ddof));
}

static lz_array sample_centred(const sample *s)
{
    lz_array x = lz_astype(s->values, type_promote(lz_dtype_of(s->values), LZ_FLOAT32));
    return lz_sub(x, lz_mean(x, s->along));
}

/* The sum of the products of two samples' deviations. */
static lz_array comoment(const sample *x, const sample *y)
{
    return lz_sum(lz_mul(sample_centred(x), lz_conj(sample_centred(y))), x->along);
}

static void samples_in(frame *f, af_array first, af_array second, const dim_t *dim, sample *pair)
{
    lz_array x = array_in(f, first), y = array_in(f, second);
    check_same_dims(f, x, y);
    check_same_type(f, x, y);
    pair[0] = sample_in(f, first, NULL, dim);
    pair[1] = sample_in(f, second, NULL, dim);
}

/* Of each column of X with the same column of Y. */
static af_err covariance(const char *name, af_array *out, af_array first, af_array second,
                         af_var_bias bias)
{
    frame f;
    frame_begin(&f, name);
    sample pair[2];
    samples_in(&f, first, second, &(dim_t){0}, pair);
    check_real(&f, pair[0].values);
    dim_t freedom = pair[0].count - bias_in(&f, bias, AF_VARIANCE_POPULATION);
    return frame_return(&f, out, sample_typed(pair, lz_div(comoment(&pair[0], &pair[1]), freedom)));
}

af_err af_cov(af_array *out, af_array X, af_array Y, abi_bool isbiased)
{
    return covariance(__func__, out, X, Y, bias_of_flag(&isbiased));
}

af_err af_cov_v2(af_array *out, af_array X, af_array Y, af_var_bias bias)
{
    return covariance(__func__, out, X, Y, bias);
}

af_err af_corrcoef(double *realVal, double *imagVal, af_array X, af_array Y)
{
    frame f;
    frame_begin(&f, __func__);
    sample pair[2];
    samples_in(&f, X, Y, whole, pair);
    lz_array spread = lz_mul(lz_sqrt(lz_real(comoment(&pair[0], &pair[0]))),
                             lz_sqrt(lz_real(comoment(&pair[1], &pair[1]))));
    return frame_return_number(&f, realVal, imagVal, lz_div(comoment(&pair[0], &pair[1]), spread));
}
