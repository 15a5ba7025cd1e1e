/* Filters of images, and regions. */
#include "compat/toolbox/images.h"

#include <math.h>

/* ---- Ranks ---- */

typedef lz_array rank_filter(lz_site, lz_array, lz_shape, lz_pad_mode, lz_axes);

static af_err window_filter(const char *name, rank_filter *filter, af_array *out, af_array in,
                            dim_t length, dim_t width, af_border_type edge_pad)
{
    /* Unlike af_pad, these mirror about the outermost pixel. */
    static const lz_pad_mode borders[] = {[AF_PAD_ZERO] = LZ_PAD_CONSTANT,
                                          [AF_PAD_SYM] = LZ_PAD_REFLECT,
                                          [AF_PAD_CLAMP_TO_EDGE] = LZ_PAD_EDGE,
                                          [AF_PAD_PERIODIC] = LZ_PAD_WRAP};
    frame f;
    frame_begin(&f, name);
    lz_array x = array_in(&f, in);
    if (!frame_require(&f, (unsigned)edge_pad <= AF_PAD_PERIODIC, AF_ERR_ARG,
                       "%d is not an af_border_type", (int)edge_pad) ||
        !frame_require(&f, length > 0 && width > 0, AF_ERR_ARG, "the window must not be empty"))
        return frame_finish(&f);
    return frame_return(&f, out,
                        filter(LZ_HERE, x, LZ_SHAPE(width, length), borders[edge_pad], PLANE));
}

af_err af_medfilt(af_array *out, af_array in, dim_t wind_length, dim_t wind_width,
                  af_border_type edge_pad)
{
    return window_filter(__func__, lz_median_filter_at, out, in, wind_length, wind_width, edge_pad);
}

af_err af_medfilt1(af_array *out, af_array in, dim_t wind_width, af_border_type edge_pad)
{
    return window_filter(__func__, lz_median_filter_at, out, in, wind_width, 1, edge_pad);
}

af_err af_medfilt2(af_array *out, af_array in, dim_t wind_length, dim_t wind_width,
                   af_border_type edge_pad)
{
    return window_filter(__func__, lz_median_filter_at, out, in, wind_length, wind_width, edge_pad);
}

af_err af_minfilt(af_array *out, af_array in, dim_t wind_length, dim_t wind_width,
                  af_border_type edge_pad)
{
    return window_filter(__func__, lz_minimum_filter_at, out, in, wind_length, wind_width,
                         edge_pad);
}

af_err af_maxfilt(af_array *out, af_array in, dim_t wind_length, dim_t wind_width,
                  af_border_type edge_pad)
{
    return window_filter(__func__, lz_maximum_filter_at, out, in, wind_length, wind_width,
                         edge_pad);
}

/* ArrayFire dilates by the mask itself, not by its mirror image. */
static af_err morph(const char *name, af_array *out, af_array in, af_array mask, int count,
                    bool dilates)
{
    frame f;
    frame_begin(&f, name);
    lz_array x = array_in(&f, in), shape = array_with_rank(&f, array_in(&f, mask), count);
    if (!check_least_rank(&f, x, 2, AF_ERR_SIZE) || lz_size(x) == 0)
        return frame_return(&f, out, x);
    if (!dilates)
        return frame_return(&f, out, lz_erode(x, shape, axes_of_first(count)));
    lz_widths to_odd = {.count = 2 * count};
    for (int axis = 0; axis < count; axis++)
        to_odd.items[2 * axis + 1] = lz_extent(shape, axis) > 0 && lz_extent(shape, axis) % 2 == 0;
    return frame_return(&f, out,
                        lz_dilate(x, lz_flip(lz_pad(shape, to_odd)), axes_of_first(count)));
}

af_err af_erode(af_array *out, af_array in, af_array mask)
{
    return morph(__func__, out, in, mask, 2, false);
}

af_err af_erode3(af_array *out, af_array in, af_array mask)
{
    return morph(__func__, out, in, mask, 3, false);
}

af_err af_dilate(af_array *out, af_array in, af_array mask)
{
    return morph(__func__, out, in, mask, 2, true);
}

af_err af_dilate3(af_array *out, af_array in, af_array mask)
{
    return morph(__func__, out, in, mask, 3, true);
}

/* ---- Smoothing ---- */

static int64_t radius_in(frame *f, float spatial_sigma)
{
    bool sound = frame_require(f, spatial_sigma >= 0 && spatial_sigma < 1e9F, AF_ERR_ARG,
                               "spatial_sigma must be from 0 to 1e9");
    return sound ? (int64_t)fmaxf(1, 1.5F * spatial_sigma) : 1;
}

/* ArrayFire takes 0, which here means no smoothing. */
static double spread_in(float sigma)
{
    return sigma == 0 ? 1e-30 : sigma;
}

af_err af_bilateral(af_array *out, af_array in, float spatial_sigma, float chromatic_sigma,
                    abi_bool isColor)
{
    (void)isColor; /* ArrayFire too filters each channel by itself */
    frame f;
    frame_begin(&f, __func__);
    lz_array x = floats_of(array_in(&f, in));
    check_least_rank(&f, x, 2, AF_ERR_SIZE);
    int64_t radius = radius_in(&f, spatial_sigma);
    return frame_return(&f, out,
                        lz_bilateral_filter(x, spread_in(spatial_sigma), spread_in(chromatic_sigma),
                                            radius, LZ_PAD_EDGE, PLANE));
}

af_err af_mean_shift(af_array *out, af_array in, float spatial_sigma, float chromatic_sigma,
                     unsigned iter, abi_bool is_color)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = array_in(&f, in);
    check_least_rank(&f, x, 2, AF_ERR_SIZE);
    int64_t radius = radius_in(&f, spatial_sigma);
    lz_axes axes = flag_in(&is_color) ? LZ_AXES(axis_of(1), axis_of(0), axis_of(2)) : PLANE;
    return frame_return(&f, out, lz_mean_shift(x, radius, spread_in(chromatic_sigma), iter, axes));
}

static lz_array gaussian_of(frame *f, int64_t rows, int64_t columns, double down, double across)
{
    lz_array first = lz_gaussian_kernel(f->cx, LZ_FLOAT32, LZ_SHAPE(1, rows),
                                        down <= 0 ? 0.25 * (double)rows : down);
    return lz_mul(first, lz_gaussian_kernel(f->cx, LZ_FLOAT32, LZ_SHAPE(columns, 1),
                                            across <= 0 ? 0.25 * (double)columns : across));
}

af_err af_gaussian_kernel(af_array *out, int rows, int cols, double sigma_r, double sigma_c)
{
    frame f;
    frame_begin(&f, __func__);
    return frame_return(&f, out, gaussian_of(&f, rows, cols, sigma_r, sigma_c));
}

af_err af_dog(af_array *out, af_array in, int radius1, int radius2)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = floats_of(array_in(&f, in)), blurred[2];
    check_least_rank(&f, x, 2, AF_ERR_ARG);
    for (int k = 0; k < 2; k++) {
        int64_t width = 2 * (int64_t)(k == 0 ? radius1 : radius2) + 1;
        blurred[k] = lz_convolve(x, gaussian_of(&f, width, width, 0, 0), LZ_CONVOLVE_SAME,
                                 LZ_PAD_CONSTANT, PLANE);
    }
    return frame_return(&f, out, lz_sub(blurred[0], blurred[1]));
}

/* ---- Slopes ---- */

af_err af_gradient(af_array *dx, af_array *dy, af_array in)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = floats_of(array_in(&f, in));
    array_out(&f, dx, lz_gradient(x, axis_of(0)));
    return frame_return(&f, dy, lz_gradient(x, axis_of(1)));
}

af_err af_sobel_operator(af_array *dx, af_array *dy, af_array img, unsigned ker_size)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = array_in(&f, img);
    lz_dtype dtype = dtype_is_inexact(lz_dtype_of(x)) ? lz_dtype_of(x) : LZ_INT32;
    int size = ker_size > INT16_MAX ? INT16_MAX : (int)ker_size;
    for (int dim = 0; dim < 2; dim++)
        array_out(&f, dim == 0 ? dx : dy,
                  lz_astype(lz_sobel(x, axis_of(dim), size, LZ_PAD_REFLECT, PLANE), dtype));
    return frame_finish(&f);
}

/* ---- Whole images ---- */

/* The caller brings the counts, and the first bin is taken away even if it is empty, so this is not
 * lz_equalize_histogram. */
af_err af_hist_equal(af_array *out, af_array in, af_array hist)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = array_in(&f, in), counts = lz_ravel(array_in(&f, hist));
    if (lz_size(x) == 0)
        return frame_return(&f, out, x);
    if (!check_real(&f, x) || !check_real(&f, counts) ||
        !frame_require(&f, lz_size(counts) > 0, AF_ERR_SIZE, "the histogram is empty"))
        return frame_finish(&f);
    lz_array running = lz_cumsum(lz_astype(counts, LZ_FLOAT32));
    lz_array above = lz_sub(running, lz_index(running, 0));
    lz_array table =
        lz_mul(above, lz_div(lz_size(counts) - 1, lz_fmax(lz_index(above, -1), 1e-30)));
    lz_array levels = lz_gather(table, lz_ravel(lz_astype(x, LZ_INT32)), 0);
    return frame_return(&f, out, floats_back(lz_reshape(levels, lz_extents(x)), x));
}

af_err af_sat(af_array *out, af_array in)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = array_in(&f, in);
    lz_reduction in_type = LZ_DTYPE(type_summed(lz_dtype_of(x)));
    return frame_return(&f, out, lz_cumsum(lz_cumsum(x, axis_of(0), in_type), axis_of(1), in_type));
}

af_err af_regions(af_array *out, af_array in, af_connectivity connectivity, af_dtype ty)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = array_in_truths(&f, in).value;
    lz_dtype dtype = type_in(&f, ty);
    return frame_return(&f, out, lz_astype(lz_label(x, (int)connectivity, PLANE), dtype));
}
