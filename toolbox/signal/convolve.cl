/* Direct convolution of a batch of volumes. A work-item keeps a tile of ROWS by LANES results in
 * registers, and loads each row that the tile reads once, for all the rows that it adds to.
 *
 * REAL is the type, and BITS the integer of its size. FOLD is 0 for a sum of products; 1 and 2 take
 * the least or greatest pixel under a weight that is not zero.
 *
 * A small window defines TAPS_DOWN, TAPS_ACROSS, LEFT, BORDER and DIRECTION as the arguments of
 * those names, FLAT as whether it has one layer, and ALIGNED as whether the pixels under a tile are
 * one vector in each row. Left as arguments, the last four cost a GPU a third of its speed. */
#pragma OPENCL FP_CONTRACT OFF

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#if LZ_GPU_FORM
#define LANES 4
#else
#define LANES 16
#endif
#define VECTOR JOIN(REAL, LANES)
#if LZ_GPU_FORM && defined(TAPS_DOWN)
#define UNROLLED
#endif
#define NOTHING ((REAL)(FOLD == 0 ? 0 : FOLD == 1 ? INFINITY : -INFINITY))
#define RUN 256
#define INLINE static inline __attribute__((always_inline))

enum { CONSTANT, EDGE, SYMMETRIC, REFLECT, WRAP };

/* One layer of the input with one of the weights, as a tile sees them. */
typedef struct tile {
    int height, width, border;
    int row, column; /* of the first pixel that it reads */
    int taps_down, taps_across, direction;
} tile;

/* Where a position is read from; negative if it counts as NOTHING. */
INLINE int position_fold(int at, int extent, int border)
{
    const int slope = (border == WRAP) - (border == SYMMETRIC) - (border == REFLECT);
    const int low = select(-((border == CONSTANT) | (border == SYMMETRIC)), extent, border == WRAP);
    const int high = (border == EDGE) * extent - slope * extent * (1 + (slope < 0)) -
                     (border != WRAP) - (border == REFLECT);
    const int folded = min(select(high, low, at < 0) + slope * at, extent - 1);
    return select(folded, at, (uint)at < (uint)extent);
}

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

INLINE REAL pixel_load(global const REAL *line, int row, int column, int width, int border)
{
    const int at = position_fold(column, width, border);
    return pixel_keep(line[max(at, 0)], at | row);
}

#ifdef UNROLLED

INLINE void tile_add(VECTOR *sums, global const REAL *image, global const REAL *weights, tile t)
{
    int columns[TAPS_ACROSS + LANES - 1];
#pragma unroll
    for (int k = 0; k < TAPS_ACROSS + LANES - 1; k++)
        columns[k] = position_fold(t.column + k, t.width, t.border);
#pragma unroll
    for (int down = 0; down < ROWS + TAPS_DOWN - 1; down++) {
        const int row = position_fold(t.row + down, t.height, t.border);
        global const REAL *line = image + (long)max(row, 0) * t.width;
        REAL span[TAPS_ACROSS + LANES - 1];
#pragma unroll
        for (int k = 0; k < TAPS_ACROSS + LANES - 1; k++)
            if (!ALIGNED || k < LEFT || k >= LEFT + LANES)
                span[k] = pixel_keep(line[max(columns[k], 0)], columns[k] | row);
        if (ALIGNED) {
            const VECTOR middle = *(global const VECTOR *)(line + t.column + LEFT);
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
                        tap_fold(sums[own], weights[t.direction * ((down - own) * TAPS_ACROSS + k)],
                                 (VECTOR)(span[k], span[k + 1], span[k + 2], span[k + 3]));
    }
}

#else

#if !LZ_GPU_FORM
__attribute__((noinline)) VECTOR border_load(global const REAL *line, int row, int column,
                                             int width, int border)
{
    REAL pixels[LANES];
    for (int lane = 0; lane < LANES; lane++)
        pixels[lane] = pixel_load(line, row, column + lane, width, border);
    return vload16(0, pixels);
}
#endif

/* Adds the taps from `first` to `stop` of the row that is `down` rows into the tile's window. */
INLINE void run_add(VECTOR *sums, global const REAL *image, global const REAL *weights, tile t,
                    int down, int first, int stop)
{
    const int row = position_fold(t.row + down, t.height, t.border);
    global const REAL *line = image + (long)max(row, 0) * t.width;
#if LZ_GPU_FORM
    VECTOR pixels = (VECTOR)((REAL)0, pixel_load(line, row, t.column + first, t.width, t.border),
                             pixel_load(line, row, t.column + first + 1, t.width, t.border),
                             pixel_load(line, row, t.column + first + 2, t.width, t.border));
#pragma unroll 4
#endif
    for (int across = first; across < stop; across++) {
        const int start = t.column + across;
#if LZ_GPU_FORM
        pixels = (VECTOR)(pixels.s123, pixel_load(line, row, start + 3, t.width, t.border));
#else
        const VECTOR pixels = (start | row) >= 0 && start + LANES <= t.width
                                  ? vload16(0, line + start)
                                  : border_load(line, row, start, t.width, t.border);
#endif
#pragma unroll
        for (int own = 0; own < ROWS; own++)
            if (ROWS == 1 || (uint)(down - own) < (uint)t.taps_down)
                sums[own] = tap_fold(
                    sums[own], weights[t.direction * ((down - own) * t.taps_across + across)],
                    pixels);
    }
}

INLINE void tile_add(VECTOR *sums, global const REAL *image, global const REAL *weights, tile t)
{
    for (int down = 0; down < ROWS + t.taps_down - 1; down++) {
#if FOLD != 0 || defined(TAPS_DOWN)
        run_add(sums, image, weights, t, down, 0, t.taps_across);
#else
        /* One long sum would round away its later terms. */
        for (int first = 0; first < t.taps_across; first += RUN) {
            VECTOR parts[ROWS] = {0};
            run_add(parts, image, weights, t, down, first, min(first + RUN, t.taps_across));
#pragma unroll
            for (int own = 0; own < ROWS; own++)
                sums[own] += parts[own];
        }
#endif
    }
}

#endif

INLINE void lanes_store(global REAL *line, int column, int width, VECTOR values)
{
#if LZ_GPU_FORM
    if (width % LANES == 0) {
        *(global VECTOR *)(line + column) = values;
        return;
    }
    line[column] = values.x;
    if (column + 1 < width)
        line[column + 1] = values.y;
    if (column + 2 < width)
        line[column + 2] = values.z;
    if (column + 3 < width)
        line[column + 3] = values.w;
#else
    if (column + LANES <= width) {
        vstore16(values, 0, line + column);
        return;
    }
    REAL lanes[LANES];
    vstore16(values, 0, lanes);
    for (int lane = 0; column + lane < width; lane++)
        line[column + lane] = lanes[lane];
#endif
}

/* A tile multiplies the zeros past a constant border like any pixel, which makes a NaN of a weight
 * that is not finite. This sums one result again, without them. */
__attribute__((noinline)) REAL inside_sum(global const REAL *x, global const REAL *weights, tile t,
                                          int layer, int depth, int taps_deep)
{
    REAL sum = 0;
    for (int deep = max(-layer, 0); deep < min(taps_deep, depth - layer); deep++)
        for (int down = max(-t.row, 0); down < min(t.taps_down, t.height - t.row); down++) {
            global const REAL *line =
                x + ((long)(layer + deep) * t.height + t.row + down) * t.width;
            const int first = (deep * t.taps_down + down) * t.taps_across;
            for (int k = max(-t.column, 0); k < min(t.taps_across, t.width - t.column); k++) {
                sum = fma(weights[t.direction * (first + k)], line[t.column + k], sum);
                if (isnan(sum))
                    return sum;
            }
        }
    return sum;
}

/* `direction` is 1 to correlate and -1 to convolve. */
kernel void convolve(global REAL *restrict out, global const REAL *restrict x,
                     global const REAL *restrict weights, uint batch, long x_step, long weight_step,
                     int depth, int height, int width, int out_depth, int out_height, int out_width,
                     int taps_deep, int taps_down, int taps_across, int front, int top, int left,
                     int border, int direction)
{
#ifdef UNROLLED
    border = BORDER;
    direction = DIRECTION;
    taps_deep = FLAT ? 1 : taps_deep;
#endif
    const uint tiles_across = (out_width + LANES - 1) / LANES;
    const uint tiles_down = (out_height + ROWS - 1) / ROWS;
    const uint item = get_global_id(0), strip = item / tiles_across, plane = strip / tiles_down;
    const uint member = plane / out_depth;
    if (member >= batch)
        return;
    const int column = (item - strip * tiles_across) * LANES;
    const int row = (strip - plane * tiles_down) * ROWS, layer = plane - member * out_depth;
    const tile t = {height,        width,     border,      row - top,
                    column - left, taps_down, taps_across, direction};
    x += member * x_step;
    weights += member * weight_step + (direction < 0 ? taps_deep * taps_down * taps_across - 1 : 0);

    VECTOR sums[ROWS];
#pragma unroll
    for (int own = 0; own < ROWS; own++)
        sums[own] = NOTHING;
#pragma unroll 1
    for (int deep = 0; deep < taps_deep; deep++) {
        const int source_layer = position_fold(layer + deep - front, depth, border);
        if (source_layer < 0)
            continue;
        global const REAL *image = x + (long)source_layer * height * width;
        tile_add(sums, image, weights + deep * direction * taps_down * taps_across, t);
    }
    out += ((long)plane * out_height + row) * out_width;
#pragma unroll
    for (int own = 0; own < ROWS; own++)
        if (row + own < out_height)
            lanes_store(out + (long)own * out_width, column, out_width, sums[own]);

    if (FOLD != 0 || border != CONSTANT ||
        (t.row >= 0 && t.row + ROWS + taps_down - 1 <= height && t.column >= 0 &&
         t.column + LANES + taps_across - 1 <= width))
        return;
    JOIN(BITS, LANES) spoiled = 0;
#pragma unroll
    for (int own = 0; own < ROWS; own++)
        spoiled |= sums[own] != sums[own];
    if (!any(spoiled))
        return;
#pragma unroll 1
    for (int k = 0; k < ROWS * LANES; k++) {
        tile one = t;
        one.row += k / LANES;
        one.column += k % LANES;
        const long at = (long)(k / LANES) * out_width + column + k % LANES;
        if (one.row + top < out_height && one.column + left < out_width && isnan(out[at]))
            out[at] = inside_sum(x, weights, one, layer - front, depth, taps_deep);
    }
}
