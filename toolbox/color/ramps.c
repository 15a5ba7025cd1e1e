/* Colormaps. The stops of a ramp reach the kernel as numbers, so there is no table to upload, and
 * every ramp shares one program. */
#include "toolbox/task.h"

enum {
    STOPS = 9
};

/* Evenly spaced, as 0xRRGGBB. */
static const int32_t ramps[][STOPS] = {
    [LZ_COLORMAP_GRAY] = {0x000000, 0x202020, 0x404040, 0x606060, 0x808080, 0x9f9f9f, 0xbfbfbf,
                          0xdfdfdf, 0xffffff},
    [LZ_COLORMAP_SPECTRUM] = {0x4b1a8f, 0x3148d0, 0x1f8fe0, 0x1cc2b8, 0x43cf52, 0xb5dc2c, 0xf7c425,
                              0xf2761c, 0xc81e1e},
    [LZ_COLORMAP_COLORS] = {0x1b2a49, 0xe8452c, 0x2fa84f, 0xf5c518, 0x2f7fe0, 0xf08a24, 0x9348c8,
                            0x25c4c4, 0xf27fb8},
    [LZ_COLORMAP_RED] = {0xfff4ee, 0xfdd9c8, 0xfab69c, 0xf58f73, 0xea6650, 0xd63f35, 0xb42424,
                         0x8a141a, 0x570a12},
    [LZ_COLORMAP_MOOD] = {0x0d1330, 0x262459, 0x4a3076, 0x743d84, 0x9f4e87, 0xc66885, 0xe18b87,
                          0xf0b598, 0xf9e3bd},
    [LZ_COLORMAP_HEAT] = {0x000000, 0x3f0607, 0x7f0f0b, 0xb9250d, 0xe24f10, 0xf6851a, 0xfcba35,
                          0xfee586, 0xffffff},
    [LZ_COLORMAP_BLUE] = {0xf2f8ff, 0xd2e5f8, 0xaacfef, 0x7cb3e3, 0x5094d4, 0x2f73be, 0x1b549f,
                          0x113978, 0x0a2049},
    [LZ_COLORMAP_TERRAIN] = {0x2f6b4a, 0x558c53, 0x8bab61, 0xc4c47a, 0xd3b070, 0xb78a5a, 0x97705a,
                             0xbfb0a6, 0xfafafa}};

/* The channels, along a new last axis, of stops[step]. */
static lz_array stop_color(task *t, const int32_t *stops, lz_array step)
{
    lz_array packed = lz_scalar(t->context, LZ_INT32, stops[0]);
    for (int k = 1; k < STOPS - 1; k++)
        packed = lz_where(lz_greater_equal(step, k), stops[k], packed);
    lz_array shifts = lz_arange(t->context, LZ_INT32, 16, -8, -8);
    return lz_astype(lz_bitwise_and(lz_bitwise_right_shift(packed, shifts), 0xff), LZ_FLOAT32);
}

static lz_operand bound_convert(task *t, lz_operand bound, lz_dtype dtype)
{
    return bound.kind == LZ_OPERAND_ARRAY ? LZ_OPERAND(lz_astype(bound, dtype))
                                          : LZ_OPERAND(lz_scalar(t->context, dtype, bound));
}

static lz_array colormap(task *t, lz_array x, const int32_t *stops, lz_operand low, lz_operand high)
{
    x = working_copy(t, x);
    low = bound_convert(t, low, lz_dtype_of(x));
    high = bound_convert(t, high, lz_dtype_of(x));
    lz_array share = lz_astype(lz_div(lz_sub(x, low), lz_sub(high, low)), LZ_FLOAT32);
    lz_array position = lz_expand_dims(lz_mul(lz_fmin(lz_fmax(share, 0), 1), STOPS - 1), -1);
    lz_array step = lz_fmin(lz_floor(position), STOPS - 2);
    lz_array from = stop_color(t, stops, step), to = stop_color(t, stops + 1, step);
    return lz_div(lz_add(from, lz_mul(lz_sub(position, step), lz_sub(to, from))), 255);
}

lz_array lz_colormap_at(lz_site site, lz_array x, lz_color_ramp ramp, lz_operand low,
                        lz_operand high)
{
    task t[1];
    bool ready = task_begin(t, site, "colormap", x) && real_check(t, x) &&
                 choice_check(t, "lz_color_ramp", (int)ramp, LZ_COLORMAP_TERRAIN);
    return task_finish(t, ready ? colormap(t, x, ramps[ramp], low, high) : t->failure);
}
