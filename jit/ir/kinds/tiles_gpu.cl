/* The kernel of the GPU's tiled frames. It follows tiles_gpu_slices.cl and an engine, which says
 * where an item's ITEM_ROWS by ITEM_COLUMNS totals are in the tile. */

/* Groups go down a band of so many tiles first, so that those running together share operands. */
#define BAND 8
/* The most instructions that an item's epilogue is unrolled to. */
#define UNROLLED_COST 6400

#if REDUCES
/* Items leave the states of PASS_ROWS of their rows at a time in local memory, word by word. */
#define STATES_PITCH (ITEMS_ACROSS + 1)
#define STATES_BYTES(rows) ((rows) * ITEMS_DOWN * STATES_PITCH * ROW_WORDS * 4)
#define FITS(rows) ((rows) <= ITEM_ROWS && STATES_BYTES(rows) <= ENGINE_BYTES)
#define PASS_ROWS (FITS(8) ? 8 : FITS(4) ? 4 : FITS(2) ? 2 : 1)
#define LOCAL_BYTES LARGER(ENGINE_BYTES, STATES_BYTES(PASS_ROWS))
#define STATE_WORD(states, row, across, word) \
    (states)[((word) * PASS_ROWS * ITEMS_DOWN + (row)) * STATES_PITCH + (across)]
#else
#define PASS_ROWS ITEM_ROWS
#define LOCAL_BYTES ENGINE_BYTES
#endif

INLINE tile tile_locate(PARAMETERS)
{
    INDEX down = (ROWS - 1) / TILE_ROWS + 1, across = (COLUMNS - 1) / TILE_COLUMNS + 1;
    /* This is GROUP_ID, in a form that a compiler can see is the same for the whole group. */
    INDEX group = get_global_offset(0) / LOCAL_SIZE + get_group_id(0);
    INDEX matrix = group / (down * across), number = group % (down * across);
    INDEX top = number / (BAND * across) * BAND, height = min(down - top, (INDEX)BAND);
    number -= top * across;
    tile t = {.batch = matrix,
              .row = (top + number % height) * TILE_ROWS,
              .column = number / height * TILE_COLUMNS,
              .columns = COLUMNS,
              .end = DEPTH};
    if (SPLIT) {
        t.batch = matrix % BATCHES;
        t.part = matrix / BATCHES;
        t.first = t.part * DEPTH_SPAN;
        t.end = t.first + min(DEPTH - t.first, DEPTH_SPAN);
    }
    return t;
}

/* Gives the item's ith row to the epilogue. A tile that is `inside` touches no edge. */
INLINE void row_finish(PARAMETERS, tile t, const TERM totals[ITEM_COLUMNS], int i, bool inside,
                       local uint *states)
{
    INDEX batch = t.part * BATCHES + t.batch, row = t.row + row_in_tile(item_down(), i);
#if REDUCES
    ROW_LANES lanes = k_row_start();
#endif
    UNROLLED for (int j = 0; j < ITEM_COLUMNS; j += RESULT_WIDTH) {
        INDEX column = t.column + column_in_tile(item_across(), j);
        int live = inside ? RESULT_WIDTH : min(COLUMNS - column, (INDEX)RESULT_WIDTH);
#if RESULT_WIDTH == 2
        RESULT_VECTOR vector = {totals[j], totals[j + 1]};
#else
        RESULT_VECTOR vector = {totals[j], totals[j + 1], totals[j + 2], totals[j + 3]};
#endif
        if (inside || (row < ROWS && column < COLUMNS))
#if REDUCES
            k_finish(ARGUMENTS, &lanes, vector, batch, row, column, live);
#else
            k_finish(ARGUMENTS, vector, batch, row, column, live);
#endif
    }
#if REDUCES
    ROW state = k_row_fold(lanes);
    UNROLLED for (int word = 0; word < ROW_WORDS; word++)
        STATE_WORD(states, i % PASS_ROWS * ITEMS_DOWN + item_down(), item_across(), word) =
            state.words[word];
#endif
}

/* Without a test of the edges, the epilogue's loads are in flight together. Tiles at an edge, and
 * epilogues that would take long to build so many times, get a loop. Its rows move up, since
 * registers cannot be indexed. */
INLINE void rows_finish(PARAMETERS, tile t, TERM totals[PASS_ROWS][ITEM_COLUMNS], int first,
                        local uint *states)
{
    bool is_short = RESULT_COST * ITEM_ROWS * ITEM_COLUMNS <= UNROLLED_COST;
    if (is_short && ROWS - t.row >= TILE_ROWS && COLUMNS - t.column >= TILE_COLUMNS) {
        UNROLLED for (int i = 0; i < PASS_ROWS; i++)
            row_finish(ARGUMENTS, t, totals[i], first + i, true, states);
        return;
    }
    ROLLED for (int done = 0; done < PASS_ROWS; done++) {
        row_finish(ARGUMENTS, t, totals[0], first + done, false, states);
        EACH_TOTAL (i, j)
            if (i + 1 < PASS_ROWS)
                totals[i][j] = totals[i + 1][j];
    }
}

#if REDUCES
INLINE ROW state_read(local const uint *states, int row, int across)
{
    ROW state;
    UNROLLED for (int word = 0; word < ROW_WORDS; word++)
        state.words[word] = STATE_WORD(states, row, across, word);
    return state;
}

INLINE void states_merge(PARAMETERS, tile t, int first, local const uint *states)
{
    for (int n = get_local_id(0); n < PASS_ROWS * ITEMS_DOWN; n += LOCAL_SIZE) {
        ROW state = state_read(states, n, 0);
        for (int across = 1; across < ITEMS_ACROSS; across++)
            state = k_row_merge(state, state_read(states, n, across));
        INDEX row = t.row + row_in_tile(n % ITEMS_DOWN, first + n / ITEMS_DOWN);
        if (row < ROWS)
            k_row_finish(ARGUMENTS, state, t.batch, row, t.column / TILE_COLUMNS);
    }
}
#endif

kernel void contract(PARAMETERS)
{
    local TERM4 memory[(LOCAL_BYTES - 1) / sizeof(TERM4) + 1]
        __attribute__((aligned(ENGINE_ALIGNMENT)));
    tile t = tile_locate(ARGUMENTS);
    TERM totals[ITEM_ROWS][ITEM_COLUMNS];
    EACH_TOTAL (i, j)
        totals[i][j] = IDENTITY;
#if CHAINED
    chain_accumulate(ARGUMENTS, t, (local TERM *)memory, totals);
#else
    tile_accumulate(ARGUMENTS, t, memory, totals);
#endif
#if !TENSOR_CORES
    /* This changes nothing, but ptxas need not then keep the totals in the registers of the stored
     * vectors, whose banks clash with the factors'. */
    EACH_TOTAL (i, j)
        totals[i][j] = k_combine(totals[i][j], IDENTITY);
#endif
#if REDUCES
    UNROLLED for (int first = 0; first < ITEM_ROWS; first += PASS_ROWS) {
        barrier(CLK_LOCAL_MEM_FENCE);
        rows_finish(ARGUMENTS, t, totals + first, first, (local uint *)memory);
        barrier(CLK_LOCAL_MEM_FENCE);
        states_merge(ARGUMENTS, t, first, (local uint *)memory);
    }
#else
    rows_finish(ARGUMENTS, t, totals, 0, 0);
#endif
}
