/* The engine for NVIDIA's tensor cores, after tiles_gpu_stages.cl. A warp has WARP_ROWS by
 * WARP_COLUMNS totals, in blocks of 16 by 8, of which an item holds two columns of two rows. One
 * instruction takes a block through MMA_DEPTH steps. Its fragments lie as the PTX manual says. */

#if TERM_BYTES == 8
typedef double fragment;
#else
typedef uint fragment;
#endif
#define MMA_DEPTH TENSOR_CORES_DEPTH
#define MMA_STEPS (TILE_DEPTH / MMA_DEPTH)

#define WARP_ROWS TILE_ROWS_WARP
#define WARP_COLUMNS TILE_COLUMNS_WARP
#define WARPS_ACROSS (TILE_COLUMNS / WARP_COLUMNS)
#define ITEM_ROWS (WARP_ROWS / 8)
#define ITEM_COLUMNS (WARP_COLUMNS / 4)
#define ITEMS_DOWN (TILE_ROWS / ITEM_ROWS)
#define ITEMS_ACROSS (TILE_COLUMNS / ITEM_COLUMNS)

INLINE int item_down(void)
{
    uint item = get_local_id(0);
    return item / (32 * WARPS_ACROSS) * 8 + item / 4 % 8;
}

INLINE int item_across(void)
{
    uint item = get_local_id(0);
    return item / 32 % WARPS_ACROSS * 4 + item % 4;
}

INLINE int row_in_tile(uint down, int i)
{
    return down / 8 * WARP_ROWS + i * 8 + down % 8;
}

INLINE int column_in_tile(uint across, int j)
{
    return across / 4 * WARP_COLUMNS + j / 2 * 8 + across % 4 * 2 + j % 2;
}

/* ---- From a stage to the totals ---- */

/* Each has four quarters of 16 by MMA_DEPTH elements: on the left one block's, on the right two. */
typedef struct factors {
    fragment left[WARP_ROWS / 16][4], right[WARP_COLUMNS / 16][4];
} factors;

INLINE local element *element_after(local element *stage, int side, place at, place by)
{
    return ALONG_DEPTH(side) ? element_in(stage, side, at, by.free, by.depth)
                             : element_in(stage, side, at, by.depth, by.free);
}

INLINE place quarter_start(int side, uint quarter)
{
    return (place){OF_SIDE(side, quarter % 2, quarter / 2) * 8,
                   OF_SIDE(side, quarter / 2, quarter % 2) * (MMA_DEPTH / 2)};
}

INLINE void fragments_read(fragment f[4], local element *stage, int side, int free, place by)
{
    uint lane = (uint)get_local_id(0) % 32;
#if SHORT_FLOATS
    place at = quarter_start(side, lane / 8); /* each item names one line of a quarter */
    at.free += free + (ALONG_DEPTH(side) ? lane % 8 : 0);
    at.depth += ALONG_DEPTH(side) ? 0 : lane % 8;
    uint line = (size_t)element_after(stage, side, at, by);
#define MATRICES_LOAD(how)                                                                   \
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0,%1,%2,%3}, [%4];" \
                     : "=r"(f[0]), "=r"(f[1]), "=r"(f[2]), "=r"(f[3])                        \
                     : "r"(line)                                                             \
                     : "memory")
    if (ALONG_DEPTH(side))
        MATRICES_LOAD("");
    else
        MATRICES_LOAD(".trans");
#else
    UNROLLED for (int quarter = 0; quarter < 4; quarter++) {
        place start = quarter_start(side, quarter);
        element x = *element_after(stage, side, (place){free + lane / 4, lane % 4},
                                   (place){by.free + start.free, by.depth + start.depth});
#if TERM_BYTES == 8
        f[quarter] = x;
#else
        __asm__("cvt.rna.tf32.f32 %0, %1;" : "=r"(f[quarter]) : "f"(x));
#endif
    }
#endif
}

INLINE void factors_read(factors *f, local element *stage, int step)
{
    uint warp = (uint)get_local_id(0) / 32;
    int row = warp / WARPS_ACROSS * WARP_ROWS, column = warp % WARPS_ACROSS * WARP_COLUMNS;
    UNROLLED for (int i = 0; i < WARP_ROWS / 16; i++)
        fragments_read(f->left[i], stage, LEFT, row, (place){16 * i, step * MMA_DEPTH});
    UNROLLED for (int j = 0; j < WARP_COLUMNS / 16; j++)
        fragments_read(f->right[j], stage, RIGHT, column, (place){16 * j, step * MMA_DEPTH});
}

INLINE void block_multiply(TERM upper[2], TERM lower[2], const fragment a[4], const fragment b[2])
{
#define MMA(shape, types, total, factor)                                                  \
    __asm__ volatile("mma.sync.aligned." shape ".row.col." types                          \
                     " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"             \
                     : total(upper[0]), total(upper[1]), total(lower[0]), total(lower[1]) \
                     : factor(a[0]), factor(a[1]), factor(a[2]), factor(a[3]),            \
                       factor(b[0]), factor(b[1]))
#if OPERANDS_FLOAT16
    MMA("m16n8k16", "f32.f16.f16.f32", "+f", "r");
#elif OPERANDS_BFLOAT16
    MMA("m16n8k16", "f32.bf16.bf16.f32", "+f", "r");
#elif TERM_BYTES == 4
    MMA("m16n8k8", "f32.tf32.tf32.f32", "+f", "r");
#else
    MMA("m16n8k8", "f64.f64.f64.f64", "+d", "d");
#endif
}

/* To and fro, so that each block shares a factor with the one before. */
INLINE void factors_combine(const factors *f, TERM totals[ITEM_ROWS][ITEM_COLUMNS])
{
    UNROLLED for (int j = 0; j < ITEM_COLUMNS; j += 2)
        UNROLLED for (int n = 0; n < ITEM_ROWS; n += 2) {
            int i = j % 4 ? ITEM_ROWS - 2 - n : n;
            block_multiply(totals[i] + j, totals[i + 1] + j, f->left[i / 2],
                           f->right[j / 4] + j % 4);
        }
}

/* ---- Through the depth, unless tiles_gpu_warpgroups.cl follows ---- */

#if TENSOR_CORES == 16

INLINE void oldest_slices_await(void)
{
    __asm__ volatile("cp.async.wait_group %0;" : : "n"(STAGES - 2) : "memory");
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* While one stage is read, the others are on their way. Slices past the depth are zeros. */
INLINE void tile_accumulate(PARAMETERS, tile t, local void *memory,
                            TERM totals[ITEM_ROWS][ITEM_COLUMNS])
{
    local element *stages = memory;
    in_flight next;
    factors f[2];
    stages_fill(ARGUMENTS, t, STAGES - 1, stages);
    int read = 0, written = (STAGES - 1) * STAGE_SIZE;
    oldest_slices_await();
    factors_read(&f[0], stages, 0);
    ROLLED for (INDEX k = t.first; k < t.end; k += TILE_DEPTH) {
        UNROLLED for (int step = 1; step < MMA_STEPS; step++) {
            factors_read(&f[step % 2], stages + read, step);
            slices_request(ARGUMENTS, t, k + (STAGES - 1) * TILE_DEPTH, step - 1, MMA_STEPS - 1,
                           &next, stages + written);
            factors_combine(&f[1 - step % 2], totals);
        }
        slices_commit(t, &next, stages + written);
        oldest_slices_await();
        written = read;
        read = stage_after(read);
        factors_read(&f[0], stages + read, 0);
        factors_combine(&f[1], totals);
    }
    __asm__ volatile("cp.async.wait_all;" : : : "memory");
}

#endif
