/* The portable engine, for any type and pair of operations. An item keeps ITEM_ROWS by ITEM_COLUMNS
 * totals in registers, as squares of four, and takes each through the summed axis in order. */

#define ITEM_ROWS TILE_ROWS_ITEM
#define ITEM_COLUMNS TILE_COLUMNS_ITEM
#define ITEMS_DOWN (TILE_ROWS / ITEM_ROWS)
#define ITEMS_ACROSS (TILE_COLUMNS / ITEM_COLUMNS)

/* Two stages take turns in local memory, each with a slice of both operands, step by step. The
 * spare vector spreads transposing stores over the banks. */
#define PITCH(side) (SPAN(side) + LANES)
#define SLICE_START(side) OF_SIDE(side, 0, TILE_DEPTH * PITCH(LEFT))
#define STAGE_SIZE (TILE_DEPTH * (PITCH(LEFT) + PITCH(RIGHT)))

/* After them, a chain keeps the whole left operand of its second product. */
#define WEIGHTS_START (2 * STAGE_SIZE)
#define ENGINE_ALIGNMENT 32
#define ENGINE_BYTES ((WEIGHTS_START + CHAINED * TILE_COLUMNS * PITCH(LEFT)) * TERM_BYTES)

/* Local memory serves two vectors for the price of one if neighbouring items share them. So items
 * go in pairs, one above the other. */
INLINE int item_down(void)
{
    uint item = get_local_id(0);
    return item / (2 * ITEMS_ACROSS) * 2 + item % 2;
}

INLINE int item_across(void)
{
    return (uint)get_local_id(0) / 2 % ITEMS_ACROSS;
}

INLINE int row_in_tile(int down, int i)
{
    return (i / LANES * ITEMS_DOWN + down) * LANES + i % LANES;
}

INLINE int column_in_tile(int across, int j)
{
    return (j / LANES * ITEMS_ACROSS + across) * LANES + j % LANES;
}

INLINE TERM4 quad_of(const TERM lanes[4])
{
    return (TERM4){lanes[0], lanes[1], lanes[2], lanes[3]};
}

/* ---- From the operands to a stage ---- */

typedef struct in_flight {
    TERM of[3][MOST_FETCHES][LANES];
} in_flight;

INLINE void slices_fetch(PARAMETERS, tile t, INDEX k, in_flight *next)
{
    EACH_FETCH (t, side, n)
        vector_split(vector_fetch(ARGUMENTS, t, side, n, k), next->of[side][n]);
}

INLINE void slices_store(tile t, const in_flight *next, local TERM *stage)
{
    EACH_FETCH (t, side, n) {
        place at = place_in_slice(side, n);
        local TERM *to = stage + SLICE_START(side) + at.depth * PITCH(side) + at.free;
        if (item_stores(side) && !ALONG_DEPTH(side))
            *(local TERM4 *)to = quad_of(next->of[side][n]);
        UNROLLED for (int lane = 0; lane < LANES; lane++)
            if (item_stores(side) && ALONG_DEPTH(side))
                to[lane * PITCH(side)] = next->of[side][n][lane];
    }
}

/* ---- From a stage to the totals ---- */

/* Reads what a step of the left operand has for the item's rows. */
INLINE void line_read(local const TERM *line, TERM values[ITEM_ROWS])
{
    UNROLLED for (int i = 0; i < ITEM_ROWS; i += LANES)
        vector_split(*(local const TERM4 *)(line + row_in_tile(item_down(), i)), values + i);
}

INLINE void step_accumulate(local const TERM *lefts, local const TERM *rights, int step,
                            TERM totals[ITEM_ROWS][ITEM_COLUMNS])
{
    TERM left[ITEM_ROWS], right[ITEM_COLUMNS];
    line_read(lefts + step * PITCH(LEFT), left);
    rights += step * PITCH(RIGHT);
    UNROLLED for (int j = 0; j < ITEM_COLUMNS; j += LANES)
        vector_split(*(local const TERM4 *)(rights + column_in_tile(item_across(), j)), right + j);
    /* To and fro, so that each operation shares a factor with the one before. */
    UNROLLED for (int j = 0; j < ITEM_COLUMNS; j++)
        UNROLLED for (int n = 0; n < ITEM_ROWS; n++) {
            int i = j % 2 ? ITEM_ROWS - 1 - n : n;
            totals[i][j] = k_step(totals[i][j], left[i], right[j]);
        }
}

/* The next slice is on its way during this one. The last may be short, and has a loop of its own.
 * No barrier is conditional, since PoCL would copy all that follows it. */
INLINE void tile_accumulate(PARAMETERS, tile t, local void *memory,
                            TERM totals[ITEM_ROWS][ITEM_COLUMNS])
{
    local TERM *stages = memory;
    local const TERM *lefts, *rights;
    in_flight next;
    INDEX k = t.first;
    slices_fetch(ARGUMENTS, t, k, &next);
    if (CHAINED)
        barrier(CLK_LOCAL_MEM_FENCE);
    ROLLED for (int stage = 0;; stage = STAGE_SIZE - stage, k += TILE_DEPTH) {
        slices_store(t, &next, stages + stage);
        barrier(CLK_LOCAL_MEM_FENCE);
        lefts = stages + (t.later ? WEIGHTS_START + (int)(k - t.first) * PITCH(LEFT) : stage);
        rights = stages + stage + SLICE_START(RIGHT);
        if (t.end - k <= TILE_DEPTH)
            break;
        slices_fetch(ARGUMENTS, t, k + TILE_DEPTH, &next);
        ROLLED for (int first = 0; first < TILE_DEPTH; first += UNROLL_DEPTH)
            UNROLLED for (int step = 0; step < UNROLL_DEPTH; step++)
                step_accumulate(lefts, rights, first + step, totals);
    }
    ROLLED for (int step = 0; step < t.end - k; step++)
        step_accumulate(lefts, rights, step, totals);
}
