/* Colour spaces. Channels are dimension 2. */
#include "compat/toolbox/images.h"

static lz_array channel_of(lz_array x, int channel)
{
    return lz_index(x, LZ_ALL, LZ_SLICE(channel, channel + 1));
}

/* Whether there are pixels to convert. An empty array has none, and is its own result. */
static bool channels_check(frame *f, lz_array x, dim_t count)
{
    return check_real(f, x) && lz_size(x) != 0 &&
           frame_require(f, dimensions_of(x).n[2] == count, AF_ERR_SIZE,
                         "dimension 2 of %s must be %d", dimensions_spell(dimensions_of(x)).text,
                         (int)count);
}

af_err af_rgb2gray(af_array *out, af_array in, float rPercent, float gPercent, float bPercent)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = floats_of(array_in(&f, in));
    if (dimensions_of(x).n[2] == 1 || !channels_check(&f, x, 3))
        return frame_return(&f, out, x);
    lz_array rest = lz_add(lz_mul(channel_of(x, 1), gPercent), lz_mul(channel_of(x, 2), bPercent));
    return frame_return(&f, out, lz_add(lz_mul(channel_of(x, 0), rPercent), rest));
}

af_err af_gray2rgb(af_array *out, af_array in, float rFactor, float gFactor, float bFactor)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = array_in(&f, in), gray = floats_of(x);
    if (!channels_check(&f, x, 1))
        return frame_return(&f, out, x);
    if (rFactor == 1 && gFactor == 1 && bFactor == 1)
        return frame_return(&f, out, lz_tile(x, LZ_SHAPE(3, 1, 1)));
    return frame_return(&f, out,
                        lz_concatenate(axis_of(2), lz_mul(gray, rFactor), lz_mul(gray, gFactor),
                                       lz_mul(gray, bFactor)));
}

/* ArrayFire's YCbCr has the levels of 8-bit video, for RGB from 0 to 1. */
static lz_array levels_convert(lz_array x, bool to_video)
{
    lz_array channels[3];
    for (int k = 0; k < 3; k++) {
        double range = k == 0 ? 219 : 224;
        channels[k] = to_video ? lz_add(lz_mul(channel_of(x, k), range), 16)
                               : lz_div(lz_sub(channel_of(x, k), 16), range);
    }
    return lz_concatenate_all(axis_of(2), 3, channels);
}

static af_err space_convert(frame *f, af_array *out, af_array in, lz_color_space from,
                            lz_color_space to)
{
    lz_array x = array_in(f, in);
    if (!channels_check(f, x, from == LZ_COLOR_GRAY ? 1 : 3) || from == to)
        return frame_return(f, out, x);
    if (from == LZ_COLOR_GRAY && to == LZ_COLOR_RGB)
        return frame_return(f, out, lz_tile(x, LZ_SHAPE(3, 1, 1)));
    x = floats_of(x);
    x = from == LZ_COLOR_GRAY    ? lz_squeeze(x, axis_of(2))
        : from >= LZ_COLOR_YCBCR ? levels_convert(x, false)
                                 : x;
    x = lz_convert_color(x, from, to, axis_of(2));
    x = to == LZ_COLOR_GRAY    ? lz_expand_dims(x, axis_of(2))
        : to >= LZ_COLOR_YCBCR ? levels_convert(x, true)
                               : x;
    return frame_return(f, out, x);
}

af_err af_rgb2hsv(af_array *out, af_array in)
{
    frame f;
    frame_begin(&f, __func__);
    return space_convert(&f, out, in, LZ_COLOR_RGB, LZ_COLOR_HSV);
}

af_err af_hsv2rgb(af_array *out, af_array in)
{
    frame f;
    frame_begin(&f, __func__);
    return space_convert(&f, out, in, LZ_COLOR_HSV, LZ_COLOR_RGB);
}

static lz_color_space standard_in(frame *f, af_ycc_std standard)
{
    if (standard == AF_YCC_709 || standard == AF_YCC_2020)
        return standard == AF_YCC_709 ? LZ_COLOR_YCBCR_709 : LZ_COLOR_YCBCR_2020;
    if (standard != AF_YCC_601)
        frame_fail(f, AF_ERR_ARG, "%d is not an af_ycc_std", (int)standard);
    return LZ_COLOR_YCBCR;
}

af_err af_rgb2ycbcr(af_array *out, af_array in, af_ycc_std standard)
{
    frame f;
    frame_begin(&f, __func__);
    return space_convert(&f, out, in, LZ_COLOR_RGB, standard_in(&f, standard));
}

af_err af_ycbcr2rgb(af_array *out, af_array in, af_ycc_std standard)
{
    frame f;
    frame_begin(&f, __func__);
    return space_convert(&f, out, in, standard_in(&f, standard), LZ_COLOR_RGB);
}

af_err af_color_space(af_array *out, af_array image, af_cspace_t to, af_cspace_t from)
{
    static const lz_color_space spaces[] = {[AF_GRAY] = LZ_COLOR_GRAY,
                                            [AF_RGB] = LZ_COLOR_RGB,
                                            [AF_HSV] = LZ_COLOR_HSV,
                                            [AF_YCbCr] = LZ_COLOR_YCBCR};
    frame f;
    frame_begin(&f, __func__);
    if (!frame_require(&f, (unsigned)to <= AF_YCbCr && (unsigned)from <= AF_YCbCr, AF_ERR_ARG,
                       "%d and %d are not both an af_cspace_t", (int)to, (int)from))
        return frame_finish(&f);
    return space_convert(&f, out, image, spaces[from], spaces[to]);
}

_Static_assert((int)AF_COLORMAP_BLUE == (int)LZ_COLORMAP_BLUE, "the two enums are in one order");

af_err aflz_colormap(af_array *out, af_array in, af_colormap map, double low, double high)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = array_in(&f, in);
    if (!frame_require(&f, (unsigned)map <= AF_COLORMAP_BLUE, AF_ERR_ARG,
                       "there is no colormap %d; they end with AF_COLORMAP_BLUE", (int)map) ||
        !channels_check(&f, x, 1))
        return frame_return(&f, out, x);
    lz_array colors = lz_colormap(lz_squeeze(x, axis_of(2)), (lz_color_ramp)map, low, high);
    return frame_return(&f, out, lz_moveaxis(colors, -1, axis_of(2)));
}
