/* Convolution, and filters of signals. */
#include "compat/toolbox/images.h"

/* Where a filter's extent is even, ArrayFire's result starts one element later than SciPy's, and so
 * has to be cut from the full one. */
static lz_array dimensions_convolve(lz_array signal, lz_array filter, int count, af_conv_mode mode,
                                    lz_convolution_method method)
{
    dimensions taps = dimensions_of(filter), extents = dimensions_of(signal);
    lz_subscript middle[AF_MAX_DIMS] = {LZ_ALL, LZ_ALL, LZ_ALL, LZ_ALL};
    bool cut = false;
    for (int dim = 0; dim < count && mode == AF_CONV_DEFAULT; dim++) {
        cut |= taps.n[dim] % 2 == 0;
        middle[axis_of(dim)] = LZ_SLICE(taps.n[dim] / 2, taps.n[dim] / 2 + extents.n[dim]);
    }
    lz_array result = lz_convolve(
        signal, filter, cut || mode == AF_CONV_EXPAND ? LZ_CONVOLVE_FULL : LZ_CONVOLVE_SAME,
        LZ_PAD_CONSTANT, axes_of_first(count), method);
    return cut ? lz_index_all(result, AF_MAX_DIMS, middle) : result;
}

static bool mode_check(frame *f, af_conv_mode mode)
{
    return frame_require(f, (unsigned)mode <= AF_CONV_EXPAND, AF_ERR_ARG,
                         "%d is not an af_conv_mode", (int)mode);
}

static af_err convolve(const char *name, af_array *out, af_array signal, af_array filter, int count,
                       af_conv_mode mode, af_conv_domain domain)
{
    static const lz_convolution_method methods[] = {[AF_CONV_AUTO] = LZ_CONVOLVE_AUTO,
                                                    [AF_CONV_SPATIAL] = LZ_CONVOLVE_DIRECT,
                                                    [AF_CONV_FREQ] = LZ_CONVOLVE_FFT};
    frame f;
    frame_begin(&f, name);
    lz_array x = array_in(&f, signal), weights = array_in(&f, filter);
    if (!mode_check(&f, mode) || !frame_require(&f, (unsigned)domain <= AF_CONV_FREQ, AF_ERR_ARG,
                                                "%d is not an af_conv_domain", (int)domain))
        return frame_finish(&f);
    if (lz_size(x) == 0 || lz_size(weights) == 0)
        return frame_return(&f, out, x);
    lz_array result = dimensions_convolve(floats_of(x), weights, count, mode, methods[domain]);
    return frame_return(&f, out,
                        dtype_is_complex(lz_dtype_of(weights)) ? result : floats_back(result, x));
}

af_err af_convolve1(af_array *out, af_array signal, af_array filter, af_conv_mode mode,
                    af_conv_domain domain)
{
    return convolve(__func__, out, signal, filter, 1, mode, domain);
}

af_err af_convolve2(af_array *out, af_array signal, af_array filter, af_conv_mode mode,
                    af_conv_domain domain)
{
    return convolve(__func__, out, signal, filter, 2, mode, domain);
}

af_err af_convolve3(af_array *out, af_array signal, af_array filter, af_conv_mode mode,
                    af_conv_domain domain)
{
    return convolve(__func__, out, signal, filter, 3, mode, domain);
}

af_err af_fft_convolve1(af_array *out, af_array signal, af_array filter, af_conv_mode mode)
{
    return convolve(__func__, out, signal, filter, 1, mode, AF_CONV_FREQ);
}

af_err af_fft_convolve2(af_array *out, af_array signal, af_array filter, af_conv_mode mode)
{
    return convolve(__func__, out, signal, filter, 2, mode, AF_CONV_FREQ);
}

af_err af_fft_convolve3(af_array *out, af_array signal, af_array filter, af_conv_mode mode)
{
    return convolve(__func__, out, signal, filter, 3, mode, AF_CONV_FREQ);
}

static lz_array line_in(frame *f, af_array filter, int dim)
{
    lz_array weights = array_in(f, filter);
    dimensions dims = dimensions_of(weights), line = {{1, 1, 1, 1}};
    line.n[dim] = dimensions_elements(dims);
    (void)frame_require(f, dims.n[0] == line.n[dim] || dims.n[1] == line.n[dim], AF_ERR_SIZE,
                        "a filter must be a row or a column, not %s", dimensions_spell(dims).text);
    return lz_reshape(weights, dimensions_shape(line));
}

af_err af_convolve2_sep(af_array *out, af_array col_filter, af_array row_filter, af_array signal,
                        af_conv_mode mode)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = array_in(&f, signal), result = floats_of(x);
    lz_array lines[] = {line_in(&f, col_filter, 0), line_in(&f, row_filter, 1)};
    if (!mode_check(&f, mode) || !check_least_rank(&f, x, 2, AF_ERR_ARG) || lz_size(x) == 0 ||
        lz_size(lines[0]) == 0 || lz_size(lines[1]) == 0)
        return frame_return(&f, out, x);
    for (int k = 0; k < 2; k++)
        result = dimensions_convolve(result, lines[k], 2, mode, LZ_CONVOLVE_AUTO);
    return frame_return(&f, out, floats_back(result, x));
}

af_err af_fir(af_array *y, af_array b, af_array x)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array signal = array_in(&f, x), forward = array_in(&f, b);
    if (lz_size(signal) == 0 || lz_size(forward) == 0)
        return frame_return(&f, y, signal);
    return frame_return(&f, y, floats_back(lz_fir(floats_of(signal), forward), signal));
}

af_err af_iir(af_array *y, af_array b, af_array a, af_array x)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array signal = array_in(&f, x), forward = array_in(&f, b), back = array_in(&f, a);
    if (lz_size(signal) == 0 || !check_floating(&f, signal))
        return frame_return(&f, y, signal);
    return frame_return(&f, y, lz_iir(signal, forward, back));
}
