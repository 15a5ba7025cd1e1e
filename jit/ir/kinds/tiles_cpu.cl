/* A contraction in which one work-item has a whole tile. */

/* Fills `panel` with a block of an operand. The positions past its ends get `pad`. */
#define PANEL_FILL(panel, X, read, top, bottom, height, left, right, width, pad)              \
    for (int i = 0; i < height; i += X##_LANE_AXIS == 1 ? 8 : 1)                              \
        for (int j = 0; j < width; j += X##_LANE_AXIS == 1 ? 1 : 8) {                         \
            TERM lanes[8];                                                                    \
            const INDEX room = X##_LANE_AXIS == 1 ? bottom - top - i : right - left - j;      \
            const int live = top + i < bottom && left + j < right ? min(room, (INDEX)8) : 0;  \
            if (live > 0)                                                                     \
                vstore8(read(ARGUMENTS, batch, top + i, left + j, live), 0, lanes);           \
            for (int l = 0; l < 8; l++)                                                       \
                panel[X##_LANE_AXIS == 1 ? (i + l) * width + j : i * width + j + l] =         \
                    l < live ? lanes[l] : pad;                                                \
        }

kernel void contract(PARAMETERS)
{
    if (ROWS == 0)
        return;
    const INDEX across = (COLUMNS - 1) / TILE_COLUMNS + 1, down = (ROWS - 1) / TILE_ROWS + 1;
    const INDEX group = GROUP_ID, matrix = group / across / down, batch = matrix % BATCHES;
    const INDEX top = group / across % down * TILE_ROWS, left = group % across * TILE_COLUMNS;
    const INDEX first = matrix / BATCHES * DEPTH_SPAN, last = min(first + DEPTH_SPAN, DEPTH);
    STEPS totals[TILE_ROWS][TILE_COLUMNS / 8];
    TERM a[TILE_ROWS * TILE_DEPTH], b[TILE_DEPTH * TILE_COLUMNS];
    for (int i = 0; i < TILE_ROWS; i++)
        for (int j = 0; j < TILE_COLUMNS / 8; j++)
            totals[i][j] = IDENTITY;
    for (INDEX k = first; k < last; k += TILE_DEPTH) {
        PANEL_FILL(a, A, k_a, top, ROWS, TILE_ROWS, k, last, TILE_DEPTH, A_PAD)
        PANEL_FILL(b, B, k_b, k, last, TILE_DEPTH, left, COLUMNS, TILE_COLUMNS, B_PAD)
        for (int i = 0; i < TILE_ROWS; i += TILE_ROWS_ITEM)
            for (int j = 0; j < TILE_COLUMNS / 8; j++) {
                STEPS band[TILE_ROWS_ITEM];
#pragma unroll
                for (int r = 0; r < TILE_ROWS_ITEM; r++)
                    band[r] = IDENTITY;
                for (int s = 0; s < TILE_DEPTH; s++)
#pragma unroll
                    for (int r = 0; r < TILE_ROWS_ITEM; r++)
                        band[r] = k_steps(band[r], (STEPS)a[(i + r) * TILE_DEPTH + s],
                                          vload8(j, b + s * TILE_COLUMNS));
#pragma unroll
                for (int r = 0; r < TILE_ROWS_ITEM; r++)
                    totals[i + r][j] = k_combines(totals[i + r][j], band[r]);
            }
    }
    for (int i = 0; i < TILE_ROWS && top + i < ROWS; i++) {
#if REDUCES
        ROW_LANES lanes = k_row_start();
#endif
        for (int j = 0; j < TILE_COLUMNS && left + j < COLUMNS; j += 8)
            k_finish(ARGUMENTS,
#if REDUCES
                     &lanes,
#endif
                     totals[i][j / 8], matrix, top + i, left + j,
                     min(COLUMNS - left - j, (INDEX)8));
#if REDUCES
        k_row_finish(ARGUMENTS, k_row_fold(lanes), matrix, top + i, left / TILE_COLUMNS);
#endif
    }
}
