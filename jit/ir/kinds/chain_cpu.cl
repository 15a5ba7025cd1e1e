/* Two chained contractions on a CPU, after panels.cl: see jit/ir/chain.h. One work-item has up to
 * TILE_ROWS whole rows of the result. It walks the summed axis TILE_DEPTH steps at a time, and only
 * one band of their scores ever exists. */

#define MOST_INNER TILE_COLUMNS
#define SCORE_VECTORS VECTORS(PITCH(TILE_DEPTH))

/* What a row remembers of the weights so far. */
typedef struct {
    STEPS total;
    TERM peak;
} weighing;

/* Applies the generated function to a row of scores, and fills the last vector with what weighs
 * nothing. */
INLINE void scores_map(PARAMETERS, TERM *scores, INDEX batch, INDEX row, span steps)
{
    for (int step = 0; step < steps.count; step += LANE_COUNT) {
        LANES *some = (LANES *)(scores + step);
        *some = k_c(ARGUMENTS, *some, batch, row, steps.first + step,
                    min(steps.count - step, LANE_COUNT));
    }
    for (int step = steps.count; step % STEP_WIDTH != 0; step++)
        scores[step] = SHIFTED ? -INFINITY : 0;
}

#if SHIFTED
/* It passes over NaN, which spoils the row through its own weight. */
INLINE TERM peak_of(const STEPS *scores, int vectors, TERM peak)
{
    STEPS peaks = peak;
    for (int v = 0; v < vectors; v++)
        peaks = scores[v] > peaks ? scores[v] : peaks;
#pragma unroll
    for (int lane = 0; lane < STEP_WIDTH; lane++)
        peak = ((TERM *)&peaks)[lane] > peak ? ((TERM *)&peaks)[lane] : peak;
    return peak;
}

/* Makes what the row has summed relative to a higher peak. */
INLINE void peak_raise(weighing *row, STEPS *totals, int vectors, TERM peak)
{
    TERM scale = k_exp(row->peak - peak);
    row->peak = peak;
    row->total *= scale;
    for (int v = 0; v < vectors; v++)
        totals[v] *= scale;
}
#endif

/* Turns a row of scores into weights. `totals` are its `summed` vectors of results so far. */
INLINE void scores_weigh(STEPS *scores, int steps, weighing *row, STEPS *totals, int summed)
{
    int vectors = VECTORS(rounded_up(steps, STEP_WIDTH));
#if SHIFTED
    TERM peak = peak_of(scores, vectors, row->peak);
    if (peak > row->peak)
        peak_raise(row, totals, summed, peak);
    /* Scores of -inf weigh nothing, though they may be all that the row has had yet. */
    TERM shift = peak == -INFINITY ? 0 : peak;
    for (int v = 0; v < vectors; v++)
        scores[v] = k_exps(scores[v] - shift);
#endif
    STEPS total = 0;
    for (int v = 0; NORMALISED && v < vectors; v++)
        total += scores[v];
    row->total += total;
}

/* What a row's totals are to be divided by. Without a peak its weights are exp(-inf - -inf). */
INLINE TERM divisor_of(weighing row)
{
    TERM total = NORMALISED ? 0 : 1;
    for (int lane = 0; NORMALISED && lane < STEP_WIDTH; lane++)
        total += ((TERM *)&row.total)[lane];
    return SHIFTED && row.peak == -INFINITY ? NAN : total;
}

INLINE void band_multiply(STEPS *totals, int pitch, left_panel left, const STEPS *right, int steps,
                          int columns, bool earlier)
{
    for (int v = 0; v * STEP_WIDTH < columns;)
        v = strip_multiply(totals, pitch, left, right, steps, columns, earlier, v);
}

/* The operands of one stretch of the summed axis. B has a panel for each TILE_DEPTH of INNER. */
typedef struct {
    STEPS b[MOST_INNER / TILE_DEPTH][VECTORS(TILE_DEPTH * TILE_DEPTH)];
    STEPS d[VECTORS(TILE_DEPTH * TILE_COLUMNS)];
} stretch;

INLINE void band_advance(PARAMETERS, share own, int top, left_panel a, const stretch *panels,
                         span steps, weighing *rows, STEPS *totals)
{
    STEPS scores[BAND][SCORE_VECTORS];
    for (int t = 0; t < INNER; t += TILE_DEPTH)
        band_multiply(scores[0], SCORE_VECTORS, left_from(a, top, t), panels->b[t / TILE_DEPTH],
                      min((int)INNER - t, TILE_DEPTH), steps.count, t > 0);
    int height = min(own.rows.count - top, BAND);
    int summed = steps.first > 0 ? VECTORS(rounded_up(COLUMNS, STEP_WIDTH)) : 0;
    for (int i = 0; i < height; i++)
        scores_map(ARGUMENTS, (TERM *)scores[i], own.layer, own.rows.first + top + i, steps);
    for (int i = 0; i < height; i++)
        scores_weigh(scores[i], steps.count, &rows[i], totals + i * VECTORS(TILE_COLUMNS), summed);
    left_panel weights = {(TERM *)scores, PITCH(TILE_DEPTH), 1};
    band_multiply(totals, VECTORS(TILE_COLUMNS), weights, panels->d, steps.count, COLUMNS,
                  steps.first > 0);
}

VECTORISED kernel void chain(PARAMETERS)
{
    if (ROWS == 0)
        return;
    STEPS totals[TILE_ROWS][VECTORS(TILE_COLUMNS)];
    STEPS a_room[VECTORS(LEFT_SIZE(TILE_ROWS, MOST_INNER))];
    left_panel a = {(TERM *)a_room, LEFT_ROW_STRIDE(TILE_ROWS, MOST_INNER),
                    LEFT_STEP_STRIDE(TILE_ROWS, MOST_INNER)};
    stretch panels;
    weighing rows[TILE_ROWS];
    share own = share_of(ARGUMENTS, GROUP_ID);
    left_pack(ARGUMENTS, a, own.layer, own.rows, span_within(0, INNER, INNER));
    for (int row = 0; row < own.rows.count; row++)
        rows[row] = (weighing){(STEPS)(0), -INFINITY};
    for (INDEX done = 0; done < DEPTH; done += TILE_DEPTH) {
        span steps = span_within(done, TILE_DEPTH, DEPTH);
        for (int t = 0; t < INNER; t += TILE_DEPTH)
            right_pack(ARGUMENTS, OPERAND_B, panels.b[t / TILE_DEPTH], own.layer,
                       span_within(t, TILE_DEPTH, INNER), steps);
        right_pack(ARGUMENTS, OPERAND_D, panels.d, own.layer, steps, own.columns);
        for (int top = 0; top < own.rows.count; top += BAND)
            band_advance(ARGUMENTS, own, top, a, &panels, steps, &rows[top], totals[top]);
    }
    for (int row = 0; row < own.rows.count; row++) {
        TERM divisor = divisor_of(rows[row]);
        for (int v = 0; (SHIFTED || NORMALISED) && v * STEP_WIDTH < COLUMNS; v++)
            totals[row][v] /= divisor;
        row_finish(ARGUMENTS, totals[row], own, row);
    }
}
