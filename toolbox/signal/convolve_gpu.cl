/* A work-item keeps a tile of ROWS by LANES results of one channel in registers, and loads each row
 * that the tile reads once, for all the rows that it adds to.
 *
 * A small window defines TAPS_DOWN, TAPS_ACROSS, LEFT, BORDER and DIRECTION as the arguments of
 * those names, FLAT as whether it has one layer, and ALIGNED as whether the pixels under a tile are
 * one vector in each row. Left as arguments, the last four cost a third of the speed. */
#if LZ_GPU_FORM

#define ROWS GPU_ROWS
#define LANES 4
#define SHARES_ACROSS(width) (((width) + LANES - 1) / LANES * CHANNELS)
#define VECTOR JOIN(REAL, LANES)
#define RESULTS JOIN(RESULT, LANES)
#define RUN 256
#ifdef TAPS_DOWN
#define UNROLLED
#endif

/* NOTHING if `position` is negative. With a condition in place of the mask, compilers branch around
 * the load, and a GPU then waits for each load in turn. */
INLINE REAL pixel_keep(REAL value, int position)
{
    const BITS outside = position >> 31;
    return JOIN(as_, REAL)((JOIN(as_, BITS)(value) & ~outside) |
                           (JOIN(as_, BITS)(NOTHING) & outside));
}

INLINE VECTOR tap_fold(VECTOR sum, REAL weight, VECTOR pixels)
{
#if FOLD == 0
    return fma((VECTOR)weight, pixels, sum);
#else
    const JOIN(BITS, LANES) wins = (FOLD == 1 ? pixels < sum : pixels > sum) | (pixels != pixels);
    return (wins & ((VECTOR)weight != 0)) ? pixels : sum;
#endif
}

#ifdef UNROLLED

/* (top, left) is the first pixel that the tile reads. */
INLINE void tile_add(VECTOR *sums, global const PIXEL *image, global const REAL *weights, problem p,
                     int top, int left)
{
    int columns[TAPS_ACROSS + LANES - 1];
#pragma unroll
    for (int k = 0; k < TAPS_ACROSS + LANES - 1; k++)
        columns[k] = position_fold(left + k, p.width, p.border);
#pragma unroll
    for (int down = 0; down < ROWS + TAPS_DOWN - 1; down++) {
        const int row = position_fold(top + down, p.height, p.border);
        global const PIXEL *line = image + (long)max(row, 0) * (p.width * CHANNELS);
        REAL span[TAPS_ACROSS + LANES - 1];
#pragma unroll
        for (int k = 0; k < TAPS_ACROSS + LANES - 1; k++)
            if (!ALIGNED || k < LEFT || k >= LEFT + LANES)
                span[k] = pixel_keep(line[max(columns[k], 0) * CHANNELS], columns[k] | row);
        if (ALIGNED) {
            const JOIN(PIXEL, LANES) middle =
                *(global const JOIN(PIXEL, LANES) *)(line + left + LEFT);
            span[LEFT] = pixel_keep(middle.x, row);
            span[LEFT + 1] = pixel_keep(middle.y, row);
            span[LEFT + 2] = pixel_keep(middle.z, row);
            span[LEFT + 3] = pixel_keep(middle.w, row);
        }
#pragma unroll
        for (int own = 0; own < ROWS; own++)
#pragma unroll
            for (int k = 0; k < TAPS_ACROSS; k++)
                if (down - own >= 0 && down - own < TAPS_DOWN)
                    sums[own] =
                        tap_fold(sums[own], weights[p.direction * ((down - own) * TAPS_ACROSS + k)],
                                 (VECTOR)(span[k], span[k + 1], span[k + 2], span[k + 3]));
    }
}

#else

INLINE REAL pixel_load(global const PIXEL *line, problem p, int row, int column)
{
    const int at = position_fold(column, p.width, p.border);
    return pixel_keep(line[max(at, 0) * CHANNELS], at | row);
}

/* Adds the taps from `first` to `stop` of the row that is `down` rows into the tile's window. */
INLINE void run_add(VECTOR *sums, global const PIXEL *image, global const REAL *weights, problem p,
                    int top, int left, int down, int first, int stop)
{
    const int row = position_fold(top + down, p.height, p.border);
    global const PIXEL *line = image + (long)max(row, 0) * (p.width * CHANNELS);
    VECTOR pixels = (VECTOR)((REAL)0, pixel_load(line, p, row, left + first),
                             pixel_load(line, p, row, left + first + 1),
                             pixel_load(line, p, row, left + first + 2));
#pragma unroll 4
    for (int across = first; across < stop; across++) {
        pixels = (VECTOR)(pixels.s123, pixel_load(line, p, row, left + across + 3));
#pragma unroll
        for (int own = 0; own < ROWS; own++)
            if (ROWS == 1 || (uint)(down - own) < (uint)p.taps_down)
                sums[own] = tap_fold(
                    sums[own], weights[p.direction * ((down - own) * p.taps_across + across)],
                    pixels);
    }
}

INLINE void tile_add(VECTOR *sums, global const PIXEL *image, global const REAL *weights, problem p,
                     int top, int left)
{
    for (int down = 0; down < ROWS + p.taps_down - 1; down++) {
#if FOLD != 0
        run_add(sums, image, weights, p, top, left, down, 0, p.taps_across);
#else
        /* One long sum would round away its later terms. */
        for (int first = 0; first < p.taps_across; first += RUN) {
            VECTOR parts[ROWS] = {0};
            run_add(parts, image, weights, p, top, left, down, first,
                    min(first + RUN, p.taps_across));
#pragma unroll
            for (int own = 0; own < ROWS; own++)
                sums[own] += parts[own];
        }
#endif
    }
}

#endif

INLINE void lanes_store(global RESULT *line, int column, int width, VECTOR sums)
{
#if OUT0_KIND == 3
    const RESULTS values = sums;
#else
    const RESULTS values = JOIN(JOIN(convert_, RESULTS), _sat)(rint(sums));
#endif
    if (CHANNELS == 1 && width % LANES == 0) {
        *(global RESULTS *)(line + column) = values;
        return;
    }
    line[column * CHANNELS] = values.x;
    if (column + 1 < width)
        line[(column + 1) * CHANNELS] = values.y;
    if (column + 2 < width)
        line[(column + 2) * CHANNELS] = values.z;
    if (column + 3 < width)
        line[(column + 3) * CHANNELS] = values.w;
}

INLINE void share_compute(global RESULT *out, global const PIXEL *x, global const REAL *weights,
                          problem p, int layer, int row, uint share)
{
    const int column = share / CHANNELS * LANES, pitch = p.out_width * CHANNELS;
    x += share % CHANNELS;
    out += (long)row * pitch + share % CHANNELS;
    VECTOR sums[ROWS];
#pragma unroll
    for (int own = 0; own < ROWS; own++)
        sums[own] = NOTHING;
#pragma unroll 1
    for (int deep = 0; deep < p.taps_deep; deep++) {
        const int source = position_fold(layer + deep - p.front, p.depth, p.border);
        if (source >= 0)
            tile_add(sums, x + (long)source * p.height * (p.width * CHANNELS),
                     weights + deep * p.direction * p.taps_down * p.taps_across, p, row - p.top,
                     column - p.left);
    }
#pragma unroll
    for (int own = 0; own < ROWS; own++)
        if (row + own < p.out_height)
            lanes_store(out + (long)own * pitch, column, p.out_width, sums[own]);

    if (!results_meet_zeros(p, row, column, ROWS, LANES))
        return;
    JOIN(BITS, LANES) spoiled = 0;
#pragma unroll
    for (int own = 0; own < ROWS; own++)
        spoiled |= sums[own] != sums[own];
    if (!any(spoiled))
        return;
#pragma unroll 1
    for (int k = 0; k < ROWS * LANES; k++) {
        const int own = k / LANES, across = column + k % LANES;
        const long at = (long)own * pitch + across * CHANNELS;
        if (row + own < p.out_height && across < p.out_width && isnan((REAL)out[at]))
            out[at] = inside_sum(x, weights, p, layer, row + own, across);
    }
}

#endif
