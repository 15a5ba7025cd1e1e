/* Colour spaces, and colours for values.
 *
 *     lz_array gray = lz_convert_color(photo, LZ_COLOR_RGB, LZ_COLOR_GRAY);
 *     lz_array picture = lz_colormap(temperature, LZ_COLORMAP_HEAT, -10, 40);
 *
 * Both fuse with the work around them. */
#ifndef LAZULI_TOOLBOX_COLOR_H
#define LAZULI_TOOLBOX_COLOR_H

#include "defaults.h"

LZ_BEGIN_DECLARATIONS_

/* Every channel runs from 0 to 1 in floats, and over the whole type in uint8 and uint16. */
typedef enum lz_color_space {
    LZ_COLOR_GRAY = 0, /* without an axis for channels: 0.2126 R + 0.7152 G + 0.0722 B */
    LZ_COLOR_RGB = 1,
    LZ_COLOR_HSV = 2,       /* the hue is a fraction of a turn, from red */
    LZ_COLOR_YCBCR = 3,     /* by ITU-R BT.601, as in JPEG: Cb and Cr are in mid-range for gray */
    LZ_COLOR_YCBCR_709 = 4, /* by BT.709 */
    LZ_COLOR_YCBCR_2020 = 5 /* by BT.2020 */
} lz_color_space;

/* lz_convert_color(x, from, to [, axis]) keeps x's type. The channels lie along the axis, by
 * default the last. A fourth, alpha, is kept as it is, unless the result is gray. */
LZ_API lz_array lz_convert_color_at(lz_site site, lz_array x, lz_color_space from,
                                    lz_color_space to, int axis);
#define lz_convert_color(...) \
    LZ_DEFAULTS_(LZ_CONVERT_COLOR_, (LZ_NEEDED_, LZ_NEEDED_, LZ_NEEDED_, -1, 0), __VA_ARGS__)

typedef enum lz_color_ramp {
    LZ_COLORMAP_GRAY = 0,     /* black to white */
    LZ_COLORMAP_SPECTRUM = 1, /* violet, blue, green, yellow, red */
    LZ_COLORMAP_COLORS = 2,   /* hues far apart, for telling labels apart */
    LZ_COLORMAP_RED = 3,      /* nearly white to deep red */
    LZ_COLORMAP_MOOD = 4,     /* night blue, plum, rose, sand */
    LZ_COLORMAP_HEAT = 5,     /* black, red, yellow, white */
    LZ_COLORMAP_BLUE = 6,     /* nearly white to deep blue */
    LZ_COLORMAP_TERRAIN = 7   /* green lowland, brown hills, snow */
} lz_color_ramp;

/* lz_colormap(x, ramp [, low, high]) gives float32 RGB, along a new last axis. The ramp runs from
 * `low` to `high`, numbers or arrays, by default 0 and 1. Values beyond take the colour of that
 * end, and NaN that of `low`. */
LZ_API lz_array lz_colormap_at(lz_site site, lz_array x, lz_color_ramp ramp, lz_operand low,
                               lz_operand high);
#define lz_colormap(...) LZ_DEFAULTS_(LZ_COLORMAP_, (LZ_NEEDED_, LZ_NEEDED_, 0, 1, 0), __VA_ARGS__)

LZ_END_DECLARATIONS_

/* ---- Private: optional arguments ---- */

#define LZ_CONVERT_COLOR_(x, from, to, axis, spare) lz_convert_color_at(LZ_HERE, x, from, to, axis)
#define LZ_COLORMAP_(x, ramp, low, high, spare) \
    lz_colormap_at(LZ_HERE, x, ramp, LZ_OPERAND(low), LZ_OPERAND(high))

#endif
