/* A contraction on a CPU, after panels.cl. One work-item keeps the totals of up to TILE_ROWS by
 * TILE_COLUMNS results, and a right panel, in the second cache. Left panels of PANEL_ROWS pass
 * through the first. */

#define PANEL_ROWS STAGE_LEFT

kernel void contract(PARAMETERS)
{
    if (ROWS == 0)
        return;
    STEPS totals[TILE_ROWS][VECTORS(TILE_COLUMNS)], right[VECTORS(TILE_DEPTH * TILE_COLUMNS)];
    STEPS left_room[VECTORS(LEFT_SIZE(PANEL_ROWS, TILE_DEPTH))];
    left_panel left = {(TERM *)left_room, LEFT_ROW_STRIDE(PANEL_ROWS, TILE_DEPTH),
                       LEFT_STEP_STRIDE(PANEL_ROWS, TILE_DEPTH)};
    share own = share_of(ARGUMENTS, GROUP_ID);
    INDEX batch = own.layer % BATCHES, start = SPLIT ? own.layer / BATCHES * DEPTH_SPAN : 0;
    INDEX length = SPLIT ? min(DEPTH_SPAN, DEPTH - start) : DEPTH;
    for (INDEX done = 0; done < length; done += TILE_DEPTH) {
        span steps = span_within(start + done, TILE_DEPTH, start + length);
        right_pack(ARGUMENTS, OPERAND_B, right, batch, steps, own.columns);
        for (int top = 0; top < own.rows.count; top += PANEL_ROWS) {
            span rows = {own.rows.first + top, min(own.rows.count - top, PANEL_ROWS)};
            left_pack(ARGUMENTS, left, batch, rows, steps);
            for (int row = 0; row < rows.count; row += BAND)
                band_multiply(totals[top + row], VECTORS(TILE_COLUMNS), left_from(left, row, 0),
                              right, steps.count, own.columns.count, done > 0);
        }
    }
    for (int row = 0; row < own.rows.count; row++)
        row_finish(ARGUMENTS, totals[row], own, row);
}
