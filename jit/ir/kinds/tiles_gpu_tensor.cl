/* The engine for NVIDIA's tensor cores. A warp has WARP_ROWS by WARP_COLUMNS totals, in blocks of 16
 * by 8, of which an item holds two columns of two rows. One mma instruction takes a block through
 * MMA_DEPTH steps. The layouts of its fragments are those of the PTX manual. */

#define SHORT_FLOATS (OPERANDS_FLOAT16 || OPERANDS_BFLOAT16)
#if SHORT_FLOATS
typedef ushort element;
#else
typedef TERM element;
#endif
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

/* STAGES slices of each operand are in local memory, line by line as they were fetched. The parts
 * of a fragment must lie in different banks. So lines of wide elements are padded. Those of short
 * ones are cut into panels as wide as the banks, and each line permutes its vectors differently. */
#define STAGES PIPELINE_DEPTH
#define PANEL 64
#define PADDING(side) (SHORT_FLOATS ? 0 : TERM_BYTES == 4 && !ALONG_DEPTH(side) ? 8 : 4)
#define PITCH(side) (LINE_LENGTH(side) + PADDING(side))
#define SLICE_SIZE(side) (LINES(side) * PITCH(side))
#define STAGE_SIZE (SLICE_SIZE(LEFT) + SLICE_SIZE(RIGHT))
#define ENGINE_BYTES (STAGES * STAGE_SIZE * sizeof(element))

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

/* The element `by` after `at`. In `by`, a constant, lines of short ones come by eights. */
INLINE local element *element_in(local element *stage, int side, place at, place by)
{
    uint line = ALONG_DEPTH(side) ? at.free : at.depth, more = ALONG_DEPTH(side) ? by.free : by.depth;
    uint along = ALONG_DEPTH(side) ? at.depth + by.depth : at.free + by.free;
    stage += OF_SIDE(side, 0, SLICE_SIZE(LEFT));
    if (!SHORT_FLOATS)
        return stage + (line * PITCH(side) + along) + more * PITCH(side);
    return stage + ((along / PANEL * LINES(side) + line) * PANEL + (along % PANEL ^ line % 8 * LANES)) +
           more * PANEL;
}

/* Of the item's nth vector. */
INLINE local element *vector_in(local element *stage, int side, int n)
{
    int lines = n * LINES_APART(side), eights = lines & -8;
    place at = place_in_slice(side, 0);
    return ALONG_DEPTH(side)
               ? element_in(stage, side, (place){at.free + lines - eights, at.depth}, (place){eights, 0})
               : element_in(stage, side, (place){at.free, at.depth + lines - eights}, (place){0, eights});
}

/* ---- From the operands to a stage ---- */

/* An operand that lies in memory as a stage needs it is copied there, past the registers. */
#if A_PLAIN && A_ALIGNED && A_EXACT
#define A_COPIED (sizeof(A_STORED) == sizeof(element))
#else
#define A_COPIED 0
#define k_a_address(arguments, batch, i, j) 0
#endif
#if B_PLAIN && B_ALIGNED && B_EXACT
#define B_COPIED (sizeof(B_STORED) == sizeof(element))
#else
#define B_COPIED 0
#define k_b_address(arguments, batch, i, j) 0
#endif
#define COPIED(side) OF_SIDE(side, A_COPIED, B_COPIED)

INLINE ulong address_of(PARAMETERS, tile t, int side, INDEX free, INDEX depth)
{
    return side == LEFT ? (ulong)k_a_address(ARGUMENTS, t.batch, free, depth)
                        : (ulong)k_b_address(ARGUMENTS, t.batch, depth, free);
}

/* Past an edge it reads no bytes, and writes zeros. */
INLINE void vector_copy(PARAMETERS, tile t, int side, int n, INDEX k, local element *stage)
{
    place first = place_in_slice(side, 0), at = place_in_slice(side, n);
    INDEX start = OF_SIDE(side, t.row, t.column);
    ulong stride = address_of(ARGUMENTS, t, side, ALONG_DEPTH(side), !ALONG_DEPTH(side)) -
                   address_of(ARGUMENTS, t, side, 0, 0);
    ulong from = address_of(ARGUMENTS, t, side, start + first.free, k + first.depth) +
                 n * LINES_APART(side) * stride;
    int inside = (at.free < OF_SIDE(side, ROWS, COLUMNS) - start) & (at.depth < t.end - k);
    if (item_stores(side))
        __asm__ volatile("{ .reg .pred outside; setp.eq.s32 outside, %2, 0;"
                         "  cp.async.cg.shared.global [%0], [%1], 16, outside; }"
                         :
                         : "r"((uint)(size_t)vector_in(stage, side, n)), "l"(from), "r"(inside)
                         : "memory");
}

/* The bits of a vector's elements, with zeros past the depth. */
INLINE uint4 vector_pack(A_VECTOR fetched, int side, INDEX room)
{
    TERM lanes[LANES];
    vector_split(fetched, lanes);
    UNROLLED for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = (ALONG_DEPTH(side) ? lane : 0) < room ? lanes[lane] : 0;
#if SHORT_FLOATS
    uint words[4];
    UNROLLED for (int i = 0; i < 4; i++) {
        float low = lanes[2 * i], high = lanes[2 * i + 1];
        if (OPERANDS_FLOAT16)
            __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(words[i]) : "f"(high), "f"(low));
        else
            words[i] = as_uint(low) >> 16 | (as_uint(high) & 0xffff0000);
    }
    return (uint4)(words[0], words[1], words[2], words[3]);
#elif LANES == 4
    return as_uint4((TERM4)(lanes[0], lanes[1], lanes[2], lanes[3]));
#else
    return as_uint4((TERM2)(lanes[0], lanes[1]));
#endif
}

typedef struct in_flight {
    uint4 of[2][MOST_FETCHES];
} in_flight;

/* Starts one of `shares` of the slices at k on its way. Those that need registers go first. */
INLINE void slices_request(PARAMETERS, tile t, INDEX k, int share, int shares, in_flight *next,
                           local element *stage)
{
    EACH_FETCH (t, side, n) {
        if (COPIED(side) && n % shares == share)
            vector_copy(ARGUMENTS, t, side, n, k, stage);
        if (!COPIED(side) && share == 0)
            next->of[side][n] = vector_pack(vector_fetch(ARGUMENTS, t, side, n, k), side,
                                            t.end - k - place_in_slice(side, n).depth);
    }
}

INLINE void slices_commit(tile t, const in_flight *next, local element *stage)
{
    EACH_FETCH (t, side, n) {
        if (!COPIED(side) && item_stores(side))
            *(local uint4 *)vector_in(stage, side, n) = next->of[side][n];
    }
    __asm__ volatile("cp.async.commit_group;" : : : "memory");
}

INLINE void oldest_slices_await(void)
{
    __asm__ volatile("cp.async.wait_group %0;" : : "n"(STAGES - 2) : "memory");
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* ---- From a stage to the totals ---- */

/* Each has four quarters of 16 by MMA_DEPTH elements: on the left one block's, on the right two. */
typedef struct factors {
    fragment left[WARP_ROWS / 16][4], right[WARP_COLUMNS / 16][4];
} factors;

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
    uint line = (size_t)element_in(stage, side, at, by);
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
        element x = *element_in(stage, side, (place){free + lane / 4, lane % 4},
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
#define MMA(shape, types, total, factor)                                                         \
    __asm__ volatile("mma.sync.aligned." shape ".row.col." types                                 \
                     " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"                    \
                     : total(upper[0]), total(upper[1]), total(lower[0]), total(lower[1])        \
                     : factor(a[0]), factor(a[1]), factor(a[2]), factor(a[3]), factor(b[0]), factor(b[1]))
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

INLINE void factors_combine(const factors *f, TERM totals[ITEM_ROWS][ITEM_COLUMNS])
{
    UNROLLED for (int j = 0; j < ITEM_COLUMNS; j += 2)
        UNROLLED for (int n = 0; n < ITEM_ROWS; n += 2) {
            int i = j % 4 ? ITEM_ROWS - 2 - n : n; /* to and fro, so each shares a factor with the last */
            block_multiply(&totals[i][j], &totals[i + 1][j], f->left[i / 2], &f->right[j / 4][j % 4]);
        }
}

/* While one stage is read, the others are on their way. Slices past the depth are zeros. */
INLINE void tile_accumulate(PARAMETERS, tile t, local void *memory,
                            TERM totals[ITEM_ROWS][ITEM_COLUMNS])
{
    local element *stages = memory;
    in_flight next;
    factors f[2];
    ROLLED for (int s = 0; s < STAGES - 1; s++) {
        slices_request(ARGUMENTS, t, t.first + s * TILE_DEPTH, 0, 1, &next, stages + s * STAGE_SIZE);
        slices_commit(t, &next, stages + s * STAGE_SIZE);
    }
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
        read = read == (STAGES - 1) * STAGE_SIZE ? 0 : read + STAGE_SIZE;
        factors_read(&f[0], stages + read, 0);
        factors_combine(&f[1], totals);
    }
    __asm__ volatile("cp.async.wait_all;" : : : "memory");
}
