/* Conversions between colour spaces, each by way of RGB. */
#include "toolbox/task.h"

typedef struct color {
    lz_array channels[3];
} color;

/* The shares of red and blue in the luma. */
typedef struct luma {
    double red, blue;
} luma;

static const luma lumas[] = {[LZ_COLOR_GRAY] = {0.2126, 0.0722},
                             [LZ_COLOR_YCBCR] = {0.299, 0.114},
                             [LZ_COLOR_YCBCR_709] = {0.2126, 0.0722},
                             [LZ_COLOR_YCBCR_2020] = {0.2627, 0.0593}};

/* Written from green, so that a gray pixel keeps its value exactly. */
static lz_array luma_of(task *t, const color *rgb, luma shares)
{
    lz_array green = rgb->channels[1];
    return lz_fma(shares.red, lz_sub(rgb->channels[0], green),
                  lz_fma(shares.blue, lz_sub(rgb->channels[2], green), green));
}

static color ycbcr_of_rgb(task *t, const color *rgb, luma shares, double centre)
{
    lz_array y = luma_of(t, rgb, shares);
    return (color){{y, lz_fma(lz_sub(rgb->channels[2], y), 0.5 / (1 - shares.blue), centre),
                    lz_fma(lz_sub(rgb->channels[0], y), 0.5 / (1 - shares.red), centre)}};
}

static color rgb_of_ycbcr(task *t, const color *ycbcr, luma shares, double centre)
{
    lz_array y = ycbcr->channels[0];
    lz_array blue = lz_mul(lz_sub(ycbcr->channels[1], centre), 2 * (1 - shares.blue));
    lz_array red = lz_mul(lz_sub(ycbcr->channels[2], centre), 2 * (1 - shares.red));
    double rest = 1 - shares.red - shares.blue;
    lz_array green = lz_add(lz_mul(red, -shares.red / rest), lz_mul(blue, -shares.blue / rest));
    return (color){{lz_add(y, red), lz_add(y, green), lz_add(y, blue)}};
}

static color hsv_of_rgb(task *t, const color *rgb)
{
    lz_array red = rgb->channels[0], green = rgb->channels[1], blue = rgb->channels[2];
    lz_array value = lz_maximum(lz_maximum(red, green), blue);
    lz_array chroma = lz_sub(value, lz_minimum(lz_minimum(red, green), blue));
    lz_array is_red = lz_equal(value, red), is_green = lz_equal(value, green);
    lz_array past = lz_where(is_red, lz_sub(green, blue),
                             lz_where(is_green, lz_sub(blue, red), lz_sub(red, green)));
    lz_array sixths = lz_div(past, chroma);
    sixths = lz_where(is_red, lz_where(lz_less(sixths, 0), lz_add(sixths, 6), sixths),
                      lz_where(is_green, lz_add(sixths, 2), lz_add(sixths, 4)));
    return (color){{lz_where(lz_equal(chroma, 0), 0, lz_mul(sixths, 1.0 / 6)),
                    lz_where(lz_equal(value, 0), 0, lz_div(chroma, value)), value}};
}

/* A channel is full within a sixth of a turn of its own hue, and empty beyond a third. */
static color rgb_of_hsv(task *t, const color *hsv)
{
    color rgb;
    lz_array value = hsv->channels[2], chroma = lz_mul(hsv->channels[1], value);
    for (int k = 0; k < 3; k++) {
        lz_array turn = lz_sub(hsv->channels[0], k / 3.0);
        lz_array sixths = lz_mul(lz_abs(lz_sub(turn, lz_rint(turn))), 6);
        rgb.channels[k] = lz_sub(value, lz_mul(chroma, lz_clip(lz_sub(sixths, 1), 0, 1)));
    }
    return rgb;
}

static color color_convert(task *t, color given, lz_color_space from, lz_color_space to,
                           double centre)
{
    color rgb = from == LZ_COLOR_HSV     ? rgb_of_hsv(t, &given)
                : from >= LZ_COLOR_YCBCR ? rgb_of_ycbcr(t, &given, lumas[from], centre)
                                         : given;
    if (to == LZ_COLOR_GRAY)
        return (color){{luma_of(t, &rgb, lumas[to])}};
    return to == LZ_COLOR_HSV     ? hsv_of_rgb(t, &rgb)
           : to >= LZ_COLOR_YCBCR ? ycbcr_of_rgb(t, &rgb, lumas[to], centre)
                                  : rgb;
}

static bool channels_check(task *t, lz_array x, int axis)
{
    lz_axes axes = LZ_AXES(axis);
    return axes_choose(t, &axes, 1, x) &&
           (lz_extent(x, axis) == 3 || lz_extent(x, axis) == 4 ||
            task_refuse(t, LZ_ERROR_SHAPE, "axis %d of %s must have 3 channels, or 4 with alpha",
                        axes.items[0], shape_spell(lz_extents(x)).text));
}

static lz_array convert(task *t, lz_array x, lz_color_space from, lz_color_space to, int axis)
{
    lz_dtype dtype = lz_dtype_of(x);
    if (!dtype_is_inexact(dtype) && dtype != LZ_UINT8 && dtype != LZ_UINT16)
        return task_fail(t, LZ_ERROR_TYPE, "colours are floats, uint8 or uint16, not %s",
                         lz_dtype_name(dtype));
    if (from != LZ_COLOR_GRAY && !channels_check(t, x, axis))
        return t->failure;
    if (from == to)
        return x;
    double top = dtype == LZ_UINT8 ? UINT8_MAX : dtype == LZ_UINT16 ? UINT16_MAX : 1;
    /* The other spaces are linear, and so work at any scale. */
    double scale = from == LZ_COLOR_HSV || to == LZ_COLOR_HSV ? top : 1;
    lz_array unit = scale == 1 ? working_copy(t, x) : lz_mul(working_copy(t, x), 1 / scale);
    color given;
    for (int k = 0; k < 3; k++)
        given.channels[k] = from == LZ_COLOR_GRAY ? unit : lz_take(unit, k, axis);
    color made = color_convert(t, given, from, to, top == 1 ? 0.5 : (top + 1) / 2 / scale);

    lz_array channels[4];
    size_t count = to == LZ_COLOR_GRAY ? 1 : 3;
    for (size_t k = 0; k < count; k++)
        channels[k] =
            rounded_to(t, scale == 1 ? made.channels[k] : lz_mul(made.channels[k], scale), dtype);
    if (to == LZ_COLOR_GRAY)
        return channels[0];
    if (from != LZ_COLOR_GRAY && lz_extent(x, axis) == 4)
        channels[count++] = lz_take(x, 3, axis);
    return lz_stack_all(axis, count, channels);
}

lz_array lz_convert_color_at(lz_site site, lz_array x, lz_color_space from, lz_color_space to,
                             int axis)
{
    task t[1];
    bool ready = task_begin(t, site, "convert_color", x) && real_check(t, x) &&
                 choice_check(t, "lz_color_space", (int)from, LZ_COLOR_YCBCR_2020) &&
                 choice_check(t, "lz_color_space", (int)to, LZ_COLOR_YCBCR_2020);
    return task_finish(t, ready ? convert(t, x, from, to, axis) : t->failure);
}
