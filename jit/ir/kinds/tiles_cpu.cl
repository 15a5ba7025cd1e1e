/* A contraction on a CPU, after panels.cl. One work-item keeps the totals of up to TILE_ROWS by
 * TILE_COLUMNS results, and a right panel, in the second cache. Left panels of PANEL_ROWS pass
 * through the first. */

#define PANEL_ROWS STAGE_LEFT
#define CACHE_LINE (64 / TERM_BYTES)

/* ---- Prefetching ----
 *
 * A block's lines are too short for the hardware to follow, and packing has no arithmetic to hide
 * its waits behind. So the next block is asked for while this one is multiplied: a few lines before
 * each tile, since more at once would stall the core just the same. */

typedef struct {
    INDEX layer;
    span lines, along;
    int quota; /* of lines for each tile */
} lookahead;

/* For the block of axes 1 and 2, over so many tiles. */
INLINE lookahead lookahead_of(enum operand x, INDEX layer, span i, span j, int tiles)
{
    lookahead made = {layer, lane_axis_of(x) == 2 ? i : j, lane_axis_of(x) == 2 ? j : i};
    made.quota = i.count > 0 && j.count > 0 ? (made.lines.count + tiles - 1) / tiles : 0;
    return made;
}

INLINE void lookahead_advance(PARAMETERS, enum operand x, lookahead *ahead)
{
#ifdef PREFETCH
    span lines = ahead->lines, along = ahead->along;
    int taken = min(ahead->quota, lines.count);
#pragma unroll 1
    for (INDEX line = lines.first; line < lines.first + taken; line++)
#pragma unroll 1
        for (int place = 0; place < along.count + CACHE_LINE - 1; place += CACHE_LINE) {
            INDEX on_lanes = along.first + min(place, along.count - 1);
            INDEX i = lane_axis_of(x) == 2 ? line : on_lanes;
            INDEX j = lane_axis_of(x) == 2 ? on_lanes : line;
            if (x == OPERAND_A)
                k_a_prefetch(ARGUMENTS, ahead->layer, i, j);
            else if (x == OPERAND_B)
                k_b_prefetch(ARGUMENTS, ahead->layer, i, j);
            else
                k_finish_prefetch(ARGUMENTS, ahead->layer, i, j);
        }
    ahead->lines = (span){lines.first + taken, lines.count - taken};
#endif
}

/* ---- The walk ---- */

/* Where a work-item is on the summed axis. */
typedef struct {
    INDEX batch;
    span steps, next_steps; /* the latter has none after the last block */
    bool earlier;           /* it is not the first */
    lookahead left, right, results;
} walk;

INLINE span rows_from(share own, int top, int most)
{
    return (span){own.rows.first + top, min(own.rows.count - top, most)};
}

INLINE int tiles_in(span rows, span columns)
{
    int vectors = VECTORS(rounded_up(columns.count, STEP_WIDTH));
    return (rows.count + BAND - 1) / BAND * (vectors / STRIP + vectors % STRIP);
}

/* Takes the panel of rows from `top` through one block of steps, and after the last block finishes
 * each band while it is in the first cache. */
INLINE void panel_multiply(PARAMETERS, share own, walk *at, int top, const STEPS *right,
                           STEPS (*totals)[VECTORS(TILE_COLUMNS)])
{
    STEPS room[VECTORS(LEFT_SIZE(PANEL_ROWS, TILE_DEPTH))];
    left_panel left = {(TERM *)room, LEFT_ROW_STRIDE(PANEL_ROWS, TILE_DEPTH),
                       LEFT_STEP_STRIDE(PANEL_ROWS, TILE_DEPTH)};
    span rows = rows_from(own, top, PANEL_ROWS);
    left_pack(ARGUMENTS, left, at->batch, rows, at->steps);
    bool wraps = top + PANEL_ROWS >= own.rows.count, last = at->next_steps.count == 0;
    int tiles = tiles_in(rows, own.columns);
    at->left = lookahead_of(OPERAND_A, at->batch,
                            rows_from(own, wraps ? 0 : top + PANEL_ROWS, PANEL_ROWS),
                            wraps ? at->next_steps : at->steps, tiles);
    for (int row = 0; row < rows.count; row += BAND) {
        STEPS *band = totals[last && !at->earlier ? 0 : top + row];
        for (int v = 0; v * STEP_WIDTH < own.columns.count;) {
            lookahead_advance(ARGUMENTS, OPERAND_A, &at->left);
            lookahead_advance(ARGUMENTS, OPERAND_B, &at->right);
            lookahead_advance(ARGUMENTS, EPILOGUE, &at->results);
            v = strip_multiply(band, VECTORS(TILE_COLUMNS), left_from(left, row, 0), right,
                               at->steps.count, own.columns.count, at->earlier, v);
        }
        for (int i = 0; last && i < min(rows.count - row, BAND); i++)
            row_finish(ARGUMENTS, band + i * VECTORS(TILE_COLUMNS), own, top + row + i);
    }
}

VECTORISED kernel void contract(PARAMETERS)
{
    if (ROWS == 0)
        return;
    STEPS totals[TILE_ROWS][VECTORS(TILE_COLUMNS)], right[VECTORS(TILE_DEPTH * TILE_COLUMNS)];
    share own = share_of(ARGUMENTS, GROUP_ID);
    INDEX start = SPLIT ? own.layer / BATCHES * DEPTH_SPAN : 0;
    INDEX end = SPLIT ? start + min(DEPTH_SPAN, DEPTH - start) : DEPTH;
    int tiles = tiles_in(own.rows, own.columns);
    walk at = {own.layer % BATCHES, span_within(start, TILE_DEPTH, end)};
    for (; at.steps.count > 0; at.steps = at.next_steps, at.earlier = true) {
        at.next_steps = span_within(at.steps.first + at.steps.count, TILE_DEPTH, end);
        right_pack(ARGUMENTS, OPERAND_B, right, at.batch, at.steps, own.columns);
        at.right = lookahead_of(OPERAND_B, at.batch, at.next_steps, own.columns, tiles);
        if (at.next_steps.count == 0)
            at.results = lookahead_of(EPILOGUE, own.layer, own.rows, own.columns, tiles);
        for (int top = 0; top < own.rows.count; top += PANEL_ROWS)
            panel_multiply(ARGUMENTS, own, &at, top, right, totals);
    }
}
