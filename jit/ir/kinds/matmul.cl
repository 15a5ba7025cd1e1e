/* c = a @ b in tiles, for matrices of any size. Complex matrices are taken as real ones twice as
 * wide, in which each row of b is followed by that row times i. */
#pragma OPENCL FP_CONTRACT OFF

/* The sizes of a tile, in real numbers. These are also in matmul.c. */
#define GPU_TILE 128
#define CPU_ROWS 192 /* a multiple of BAND */
#define CPU_BYTES 256

#define PARTS (IN0_KIND == 4 ? 2 : 1)
#if IN0_BYTES / PARTS == 8
typedef double real;
typedef double4 quad;
typedef double8 strip;
#define strip_load vload8
#define strip_store vstore8
#else
typedef float real;
typedef float4 quad;
typedef float16 strip;
#define strip_load vload16
#define strip_store vstore16
#endif

real right_element(global const real *b, long k, long column, long columns)
{
    if (PARTS == 1 || k % 2 == 0)
        return b[k / PARTS * columns + column];
    real other = b[k / 2 * columns + (column ^ 1)];
    return column & 1 ? other : -other;
}

#if LOCAL_SIZE > 1

#define TILE_ROWS GPU_TILE
#define TILE_COLUMNS GPU_TILE
#define DEPTH 8
#define LOADS (GPU_TILE * DEPTH / LOCAL_SIZE)
#define HALF (GPU_TILE / 2)
#define LEFT_QUADS (GPU_TILE / 4 + 1) /* the spare one spreads the transposing stores over banks */
#define RIGHT_QUADS (GPU_TILE / 4)

/* The group takes slices of a and b through local memory, and fetches the next while it works. An
 * item has 8 by 8 results, as four blocks half a tile apart. */
void tile_multiply(global real *c, global const real *a, global const real *b, long top, long start,
                   long rows, long depth, long columns, local quad *left, local quad *right)
{
    int item = get_local_id(0), across = item % 16, down = item / 16;
    int a_k = item % DEPTH, a_row = item / DEPTH;
    int b_column = item % GPU_TILE, b_k = item / GPU_TILE;
    quad sums[8][2];
    real next_a[LOADS], next_b[LOADS];
#pragma unroll
    for (int i = 0; i < 8; i++)
        sums[i][0] = sums[i][1] = (real)0;
    for (long k = 0; k < depth + DEPTH; k += DEPTH) {
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            long row = min(top + a_row + i * (GPU_TILE / LOADS), rows - 1);
            long at = k + b_k + i * (DEPTH / LOADS), column = min(start + b_column, columns - 1);
            next_a[i] = k + a_k < depth ? a[row * depth + k + a_k] : (real)0;
            next_b[i] = at < depth ? right_element(b, at, column, columns) : (real)0;
        }
        if (k > 0) {
#pragma unroll
            for (int s = 0; s < DEPTH; s++) {
                quad near = right[s * RIGHT_QUADS + across];
                quad far = right[s * RIGHT_QUADS + across + HALF / 4];
#pragma unroll
                for (int h = 0; h < 2; h++) {
                    quad four = left[s * LEFT_QUADS + down + h * HALF / 4];
                    real factors[4] = {four.x, four.y, four.z, four.w};
#pragma unroll
                    for (int i = 0; i < 4; i++) {
                        sums[4 * h + i][0] = fma((quad)factors[i], near, sums[4 * h + i][0]);
                        sums[4 * h + i][1] = fma((quad)factors[i], far, sums[4 * h + i][1]);
                    }
                }
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            ((local real *)left)[a_k * 4 * LEFT_QUADS + a_row + i * (GPU_TILE / LOADS)] = next_a[i];
            ((local real *)right)[(b_k + i * (DEPTH / LOADS)) * GPU_TILE + b_column] = next_b[i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (int i = 0; i < 16; i++) {
        long row = top + 4 * down + i / 2 % 4 + i / 8 * HALF;
        long column = start + 4 * across + i % 2 * HALF;
        quad four = sums[i / 2][i % 2];
        real values[4] = {four.x, four.y, four.z, four.w};
#pragma unroll
        for (int j = 0; j < 4; j++)
            if (row < rows && column + j < columns)
                c[row * columns + column + j] = values[j];
    }
}

#else

#define LANES ((int)(sizeof(strip) / sizeof(real)))
#define TILE_ROWS CPU_ROWS
#define TILE_COLUMNS (CPU_BYTES / (int)sizeof(real))
#define STRIPS (TILE_COLUMNS / LANES)
#define DEPTH 128
#define BAND 6

/* Rows that are far apart in b would evict each other from the cache. */
void panel_fill(strip *panel, global const real *b, long k, int steps, long start, long columns)
{
    for (int s = 0; s < steps; s++)
        for (int v = 0; v < STRIPS; v++) {
            long first = start + v * LANES;
            if (PARTS == 1 && first + LANES <= columns) {
                panel[v * DEPTH + s] = strip_load(0, b + (k + s) * columns + first);
                continue;
            }
            real lanes[LANES];
            for (int j = 0; j < LANES; j++)
                lanes[j] = right_element(b, k + s, min(first + j, columns - 1), columns);
            panel[v * DEPTH + s] = strip_load(0, lanes);
        }
}

void strip_add(global real *c, strip sum, long room, bool first)
{
    if (room >= LANES) {
        strip_store(first ? sum : sum + strip_load(0, c), 0, c);
        return;
    }
    real lanes[LANES];
    strip_store(sum, 0, lanes);
    for (int j = 0; j < room; j++)
        c[j] = first ? lanes[j] : lanes[j] + c[j];
}

/* One item has the tile, and keeps a band of rows of one strip in registers. */
void tile_multiply(global real *c, global const real *a, global const real *b, long top, long start,
                   long rows, long depth, long columns)
{
    strip panel[STRIPS * DEPTH];
    for (long k = 0; k < depth; k += DEPTH) {
        int steps = min(depth - k, (long)DEPTH);
        panel_fill(panel, b, k, steps, start, columns);
        for (long row = top; row < min(top + TILE_ROWS, rows); row += BAND)
            for (int v = 0; v < STRIPS && start + v * LANES < columns; v++) {
                strip sums[BAND];
                global const real *lines[BAND];
#pragma unroll
                for (int i = 0; i < BAND; i++) {
                    sums[i] = (real)0;
                    lines[i] = a + min(row + i, rows - 1) * depth + k;
                }
                for (int s = 0; s < steps; s++)
#pragma unroll
                    for (int i = 0; i < BAND; i++)
                        sums[i] = fma((strip)lines[i][s], panel[v * DEPTH + s], sums[i]);
                long column = start + v * LANES;
#pragma unroll
                for (int i = 0; i < BAND; i++)
                    if (row + i < rows)
                        strip_add(c + (row + i) * columns + column, sums[i], columns - column,
                                  k == 0);
            }
    }
}

#endif

/* The steps are 1, or 0 for a matrix that stands for the whole stack. */
kernel void multiply(global OUT_T *c, global const IN0_T *a, global const IN1_T *b, long rows,
                     long depth, long columns, long a_step, long b_step)
{
#if LOCAL_SIZE > 1
    local quad left[DEPTH * LEFT_QUADS], right[DEPTH * RIGHT_QUADS];
#define LOCALS , left, right
#else
#define LOCALS
#endif
    long across = (PARTS * columns + TILE_COLUMNS - 1) / TILE_COLUMNS;
    long down = (rows + TILE_ROWS - 1) / TILE_ROWS;
    long tile = GROUP_ID, matrix = tile / across / down;
    tile_multiply((global real *)(c + matrix * rows * columns),
                  (global const real *)(a + matrix * a_step * rows * depth),
                  (global const real *)(b + matrix * b_step * depth * columns),
                  tile / across % down * TILE_ROWS, tile % across * TILE_COLUMNS, rows,
                  PARTS * depth, PARTS * columns LOCALS);
}
