/* The median of each window of padded volumes, with a work-item for each result.
 *
 * It stores nothing, so a window may have any size. Two values of the window enclose the median.
 * A pass counts the values up to their midpoint, and moves one of them to the nearest value on the
 * right side of it. The midpoint is taken among the bit patterns, so passes are never more than
 * bits. */

#if IN0_BYTES == 8
typedef ulong key;
#define SIGN 0x8000000000000000UL
#else
typedef uint key;
#define SIGN 0x80000000U
#endif

/* Keys are in the order of their values. */
#if IN0_KIND != 3
#define KEY_OF(value) ((key)(value) + (IN0_KIND == 1 ? SIGN : 0))
#define VALUE_OF(k) ((IN0_C)((k) - (IN0_KIND == 1 ? SIGN : 0)))
#else
#if IN0_BYTES == 8
#define BITS_OF as_ulong
#define REAL_OF as_double
#else
#define BITS_OF as_uint
#define REAL_OF as_float
#endif
#define KEY_OF(value) (BITS_OF(value) & SIGN ? ~BITS_OF(value) : BITS_OF(value) | SIGN)
#define VALUE_OF(k) REAL_OF((k) & SIGN ? (k) ^ SIGN : ~(k))
#endif

kernel void window_median(global OUT0_T *out, global const IN0_T *x, uint count, uint depth,
                          uint height, uint width, int taps_deep, int taps_down, int taps_across)
{
    const uint item = get_global_id(0);
    if (item >= count)
        return;
    const uint line = item / width, plane = line / height, member = plane / depth;
    const long row_step = (long)width + taps_across - 1;
    const long layer_step = row_step * ((long)height + taps_down - 1);
    const long origin = (plane + (long)member * (taps_deep - 1)) * layer_step +
                        (line - plane * height) * row_step + (item - line * width);
    const int middle = taps_deep * taps_down * taps_across / 2;

    key low = 0, high = ~(key)0;
    for (bool first = true; low < high; first = false) {
        const key guess = low + (high - low) / 2;
        key below = 0, above = ~(key)0, least = ~(key)0, greatest = 0;
        int under = 0;
        for (int deep = 0; deep < taps_deep; deep++) {
            for (int down = 0; down < taps_down; down++) {
                const long start = origin + deep * layer_step + down * row_step;
                for (int across = 0; across < taps_across; across++) {
                    const IN0_C value = IN0_LOAD(x, start + across);
                    const key k = KEY_OF(value);
                    under += k <= guess;
                    below = k <= guess ? max(below, k) : below;
                    above = k <= guess ? above : min(above, k);
                    least = min(least, k);
                    greatest = max(greatest, k);
                }
            }
        }
        low = under > middle ? max(low, least) : above;
        high = under > middle ? below : min(high, greatest);
#if IN0_KIND == 3
        if (first && (isnan(VALUE_OF(least)) || isnan(VALUE_OF(greatest))))
            low = high = isnan(VALUE_OF(least)) ? least : greatest;
#endif
    }
    OUT0_STORE(out, item, VALUE_OF(low));
}
