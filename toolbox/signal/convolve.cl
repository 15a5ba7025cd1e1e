/* Direct convolution of a batch of volumes. A work-item keeps a tile of ROWS by LANES results in
 * registers, and loads each row that the tile reads once, for all the rows that it adds to.
 *
 * REAL is the type. TAPS_DOWN and TAPS_ACROSS are the size of a small window, or 0. */

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#if LZ_GPU_FORM
#define LANES 4
#else
#define LANES 16
#endif
#define LANES_OF JOIN(REAL, LANES)
#define UNROLLED (LZ_GPU_FORM && TAPS_DOWN > 0)

enum { CONSTANT, EDGE, SYMMETRIC, REFLECT, WRAP };

/* Where a position is read from; negative if it counts as zero. It has no branch, so that the
 * compiler can share it between rows. */
int position_fold(int at, int extent, int border)
{
    const int slope = border == WRAP ? 1 : border <= EDGE ? 0 : -1;
    const int low = border == WRAP ? extent : border == CONSTANT || border == SYMMETRIC ? -1 : 0;
    const int high = border == WRAP       ? -extent
                     : border == CONSTANT ? -1
                     : border == EDGE     ? extent - 1
                                          : 2 * extent - 1 - (border == REFLECT);
    const int folded = (at < 0 ? low : high) + slope * at;
    return (uint)at < (uint)extent ? at : min(folded, extent - 1);
}

/* A negative `row` says that the line counts as zeros. */
REAL pixel_load(global const REAL *line, int row, int column, int width, int border)
{
    const int at = position_fold(column, width, border);
    const REAL value = line[max(at, 0)];
    return (at | row) < 0 ? 0 : value;
}

#if !LZ_GPU_FORM
__attribute__((noinline)) LANES_OF border_load(global const REAL *line, int row, int column,
                                               int width, int border)
{
    REAL pixels[LANES];
    for (int lane = 0; lane < LANES; lane++)
        pixels[lane] = pixel_load(line, row, column + lane, width, border);
    return vload16(0, pixels);
}
#endif

void lanes_store(global REAL *line, int column, int width, LANES_OF values)
{
#if LZ_GPU_FORM
    if (width % LANES == 0) {
        *(global LANES_OF *)(line + column) = values;
        return;
    }
#else
    if (column + LANES <= width) {
        vstore16(values, 0, line + column);
        return;
    }
#endif
    REAL lanes[LANES];
    JOIN(vstore, LANES)(values, 0, lanes);
#if LZ_GPU_FORM
#pragma unroll
#endif
    for (int lane = 0; lane < LANES; lane++)
        if (column + lane < width)
            line[column + lane] = lanes[lane];
}

/* `direction` is 1 to correlate and -1 to convolve. */
kernel void convolve(global REAL *restrict out, global const REAL *restrict x,
                     global const REAL *restrict weights, uint batch, long x_step, long weight_step,
                     int depth, int height, int width, int out_depth, int out_height, int out_width,
                     int taps_deep, int taps_down, int taps_across, int front, int top, int left,
                     int border, int direction)
{
#if UNROLLED
    taps_down = TAPS_DOWN;
    taps_across = TAPS_ACROSS;
#endif
    const uint tiles_across = (out_width + LANES - 1) / LANES;
    const uint tiles_down = (out_height + ROWS - 1) / ROWS;
    const uint item = get_global_id(0), strip = item / tiles_across, plane = strip / tiles_down;
    const uint member = plane / out_depth;
    if (member >= batch)
        return;
    const int column = (item - strip * tiles_across) * LANES;
    const int first_row = (strip - plane * tiles_down) * ROWS, layer = plane - member * out_depth;
    x += member * x_step;
    weights += member * weight_step + (direction < 0 ? taps_deep * taps_down * taps_across - 1 : 0);

    LANES_OF sums[ROWS];
#pragma unroll
    for (int own = 0; own < ROWS; own++)
        sums[own] = 0;
    for (int deep = 0; deep < taps_deep; deep++, weights += direction * taps_down * taps_across) {
        const int source_layer = position_fold(layer + deep - front, depth, border);
        if (source_layer < 0)
            continue;
        global const REAL *image = x + (long)source_layer * height * width;
#if UNROLLED
#pragma unroll
#endif
        for (int down = 0; down < ROWS + taps_down - 1; down++) {
            const int row = position_fold(first_row + down - top, height, border);
            global const REAL *line = image + (long)max(row, 0) * width;
#if LZ_GPU_FORM
            LANES_OF pixels = (LANES_OF)((REAL)0, pixel_load(line, row, column - left, width, border),
                                         pixel_load(line, row, column - left + 1, width, border),
                                         pixel_load(line, row, column - left + 2, width, border));
#endif
#if UNROLLED
#pragma unroll
#endif
            for (int across = 0; across < taps_across; across++) {
                const int start = column - left + across;
#if LZ_GPU_FORM
                pixels = (LANES_OF)(pixels.s123, pixel_load(line, row, start + 3, width, border));
#else
                const LANES_OF pixels = (start | row) >= 0 && start + LANES <= width
                                            ? vload16(0, line + start)
                                            : border_load(line, row, start, width, border);
#endif
#pragma unroll
                for (int own = 0; own < ROWS; own++)
                    if ((uint)(down - own) < (uint)taps_down)
                        sums[own] +=
                            weights[direction * ((down - own) * taps_across + across)] * pixels;
            }
        }
    }
    out += ((long)plane * out_height + first_row) * out_width;
#pragma unroll
    for (int own = 0; own < ROWS; own++)
        if (first_row + own < out_height)
            lanes_store(out + (long)own * out_width, column, out_width, sums[own]);
}
