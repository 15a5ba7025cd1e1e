/* Shades an elevation map into a colour relief picture.
 *
 *     relief [ELEVATION [PICTURE]]
 *
 * The elevation is a 2-D .npy file of any real type, or a gray PNG; without one, some hills are
 * made up. The picture is relief.png unless it is named. Two launches find the lowest and highest
 * points, and one more does everything else: slopes, light, colours and rounding to bytes. */
#include <lazuli/toolbox.h>

#include <math.h>
#include <stdio.h>

/* Each round doubles the map and adds smaller bumps. */
static lz_array hills_invent(lz_context *cx)
{
    lz_array land = lz_zeros(cx, LZ_FLOAT32, LZ_SHAPE(2, 3));
    for (int round = 0; round < 7; round++) {
        lz_array bumps = lz_random_uniform(cx, LZ_FLOAT32, lz_extents(land), (uint64_t)round);
        land = lz_add(land, lz_mul(bumps, pow(0.55, round)));
        lz_eval(land);
        land = lz_scale(land, 2, 2, LZ_CUBIC);
    }
    lz_eval(land);
    return land;
}

static lz_array relief_shade(lz_array elevation)
{
    lz_array z = lz_astype(elevation, LZ_FLOAT32), low = lz_nanmin(z), high = lz_nanmax(z);

    /* The units are unknown, so the land is drawn a twentieth as high as it is wide. */
    double width = sqrt(fmax(1, (double)lz_size(z)));
    lz_array stretch = lz_div(width / 20, lz_maximum(lz_sub(high, low), 1e-30));
    lz_array south = lz_mul(lz_gradient(z, 0), stretch), east = lz_mul(lz_gradient(z, 1), stretch);

    /* The sun stands in the north-west, half-way up the sky. */
    lz_array light = lz_expr("sun = (0.5 * south + 0.5 * east + 0.5 ** 0.5)"
                             " / sqrt(1 + south ** 2 + east ** 2)\n"
                             "(0.35 + 0.8 * maximum(sun, 0))[..., None]",
                             south, east);
    return lz_mul(lz_colormap(z, LZ_COLORMAP_TERRAIN, low, high), light);
}

int main(int argc, char **argv)
{
    const char *input = argc > 1 ? argv[1] : NULL, *output = argc > 2 ? argv[2] : "relief.png";
    lz_context *cx = lz_open(NULL);
    if (!cx) {
        fprintf(stderr, "%s\n", lz_last_error());
        return 1;
    }
    lz_enter(cx);
    lz_array elevation = !input                      ? hills_invent(cx)
                         : lz_image_format_of(input) ? lz_image_load(cx, input)
                                                     : lz_npy_load(cx, input);

    uint64_t launches = lz_counter_value(cx, LZ_KERNEL_LAUNCHES);
    bool saved = lz_image_save(relief_shade(elevation), output) == LZ_OK;
    launches = lz_counter_value(cx, LZ_KERNEL_LAUNCHES) - launches;
    if (saved)
        printf("%s: %d by %d pixels in %d launches\n", output, (int)lz_extent(elevation, 1),
               (int)lz_extent(elevation, 0), (int)launches);
    else
        fprintf(stderr, "%s\n", lz_last_error());
    lz_close(cx);
    return saved && launches <= 3 ? 0 : 1;
}
