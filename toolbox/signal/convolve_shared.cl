/* What the two forms of convolve.cl share.
 *
 * PIXEL is the type of the input, RESULT that of the output, and REAL that of the weights, with BITS
 * the integer of its size. FOLD is 0 for a sum of products; 1 and 2 take the least or greatest pixel
 * under a weight that is not zero. A pixel has CHANNELS elements in a row, which are all treated
 * alike. */
#pragma OPENCL FP_CONTRACT OFF

#define PIXEL IN0_T
#define RESULT OUT0_T
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define NOTHING ((REAL)(FOLD == 0 ? 0 : FOLD == 1 ? INFINITY : -INFINITY))
#define INLINE static inline __attribute__((always_inline))

enum { CONSTANT, EDGE, SYMMETRIC, REFLECT, WRAP };

/* The extents of one member of the batch. `direction` is 1 to correlate and -1 to convolve, when
 * pointers to weights start at the last. */
typedef struct problem {
    int depth, height, width;
    int out_depth, out_height, out_width;
    int taps_deep, taps_down, taps_across;
    int front, top, left;
    int border, direction;
} problem;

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

/* Whether the results from (row, column) on, so many of each, multiply zeros past the border. */
INLINE bool results_meet_zeros(problem p, int row, int column, int rows, int columns)
{
    return FOLD == 0 && p.border == CONSTANT &&
           (row < p.top || row - p.top + rows + p.taps_down - 1 > p.height || column < p.left ||
            column - p.left + columns + p.taps_across - 1 > p.width);
}

/* Such a zero makes a NaN of a weight that is not finite. This sums one result again, without them. */
__attribute__((noinline)) REAL inside_sum(global const PIXEL *x, global const REAL *weights,
                                          problem p, int layer, int row, int column)
{
    layer -= p.front;
    row -= p.top;
    column -= p.left;
    REAL sum = 0;
    for (int deep = max(-layer, 0); deep < min(p.taps_deep, p.depth - layer); deep++)
        for (int down = max(-row, 0); down < min(p.taps_down, p.height - row); down++) {
            global const PIXEL *line =
                x + ((long)(layer + deep) * p.height + row + down) * p.width * CHANNELS;
            const int first = (deep * p.taps_down + down) * p.taps_across;
            for (int k = max(-column, 0); k < min(p.taps_across, p.width - column); k++) {
                sum = fma(weights[p.direction * (first + k)], (REAL)line[(column + k) * CHANNELS],
                          sum);
                if (isnan(sum))
                    return sum;
            }
        }
    return sum;
}
