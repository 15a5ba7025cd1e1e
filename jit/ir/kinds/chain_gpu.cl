/* Product, softmax, product, over the portable engine. The group takes TILE_COLUMNS steps of the
 * second product at a time: their scores are a tile of the first, which becomes weights in local
 * memory. Sums so far are rescaled whenever a row's maximum rises. */

/* Stores a value for each of the item's rows in a line of the weights. */
INLINE void line_store(local TERM *weights, int line, const TERM values[ITEM_ROWS])
{
    UNROLLED for (int i = 0; i < ITEM_ROWS; i += LANES)
        *(local TERM4 *)(weights + line * PITCH(LEFT) + row_in_tile(item_down(), i)) =
            quad_of(values + i);
}

/* Gives each item the maxima or the sums over all the items that have its rows. */
INLINE void rows_share(TERM values[ITEM_ROWS], bool maxima, local TERM *weights)
{
    line_store(weights, item_across(), values);
    barrier(CLK_LOCAL_MEM_FENCE);
    line_read(weights, values);
    UNROLLED for (int line = 1; line < ITEMS_ACROSS; line++) {
        TERM others[ITEM_ROWS];
        line_read(weights + line * PITCH(LEFT), others);
        UNROLLED for (int i = 0; i < ITEM_ROWS; i++)
            values[i] = maxima ? fmax(values[i], others[i]) : values[i] + others[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* The scores from k on, after the work between the products. Those past the depth weigh nothing. */
INLINE void scores_compute(PARAMETERS, tile t, INDEX k, local TERM *memory,
                           TERM scores[ITEM_ROWS][ITEM_COLUMNS])
{
    EACH_TOTAL (i, j)
        scores[i][j] = 0;
    tile first = {.batch = t.batch, .row = t.row, .column = k, .columns = DEPTH, .end = INNER};
    tile_accumulate(ARGUMENTS, first, memory, scores);
    UNROLLED for (int i = 0; i < ITEM_ROWS; i++)
        UNROLLED for (int j = 0; j < ITEM_COLUMNS; j += LANES) {
            INDEX row = min(t.row + row_in_tile(item_down(), i), ROWS - 1);
            INDEX column = k + column_in_tile(item_across(), j);
            INDEX inside = min(column, last_start(DEPTH, true));
            TERM *four = &scores[i][j];
            int live = min(DEPTH - inside, (INDEX)LANES);
            vector_split(k_c(ARGUMENTS, quad_of(four), t.batch, row, inside, live), four);
            UNROLLED for (int lane = 0; lane < LANES; lane++)
                four[lane] = column + lane < DEPTH ? four[lane] : SHIFTED ? -INFINITY : 0;
        }
}

typedef struct softmax {
    TERM maxima[ITEM_ROWS];
    TERM sums[ITEM_ROWS]; /* of this item's weights alone, until the end */
} softmax;

#if SHIFTED
INLINE void scores_exponentiate(softmax *s, TERM scores[ITEM_ROWS][ITEM_COLUMNS],
                                TERM totals[ITEM_ROWS][ITEM_COLUMNS], local TERM *weights)
{
    TERM maxima[ITEM_ROWS];
    EACH_TOTAL (i, j)
        maxima[i] = fmax(j == 0 ? s->maxima[i] : maxima[i], scores[i][j]);
    rows_share(maxima, true, weights);
    UNROLLED for (int i = 0; i < ITEM_ROWS; i++) {
        TERM shift = maxima[i] == -INFINITY ? 0 : maxima[i], scale = k_exp(s->maxima[i] - shift);
        s->maxima[i] = maxima[i];
        s->sums[i] *= scale;
        UNROLLED for (int j = 0; j < ITEM_COLUMNS; j++) {
            totals[i][j] *= scale;
            scores[i][j] = k_exp(scores[i][j] - shift);
        }
    }
}
#endif

INLINE void weights_store(softmax *s, TERM scores[ITEM_ROWS][ITEM_COLUMNS], local TERM *weights)
{
    UNROLLED for (int j = 0; j < ITEM_COLUMNS; j++) {
        TERM line[ITEM_ROWS];
        UNROLLED for (int i = 0; i < ITEM_ROWS; i++) {
            line[i] = scores[i][j];
            s->sums[i] += line[i];
        }
        line_store(weights, column_in_tile(item_across(), j), line);
    }
}

INLINE void chain_accumulate(PARAMETERS, tile t, local TERM *memory,
                             TERM totals[ITEM_ROWS][ITEM_COLUMNS])
{
    local TERM *weights = memory + WEIGHTS_START;
    softmax s;
    UNROLLED for (int i = 0; i < ITEM_ROWS; i++) {
        s.maxima[i] = -INFINITY;
        s.sums[i] = 0;
    }
    t.later = true;
    ROLLED do {
        TERM scores[ITEM_ROWS][ITEM_COLUMNS];
        scores_compute(ARGUMENTS, t, t.first, memory, scores);
#if SHIFTED
        scores_exponentiate(&s, scores, totals, weights);
#endif
        weights_store(&s, scores, weights);
        t.end = t.first + min(DEPTH - t.first, (INDEX)TILE_COLUMNS);
        tile_accumulate(ARGUMENTS, t, memory, totals);
        t.first = t.end;
    } while (t.first < DEPTH);
#if NORMALISED
    barrier(CLK_LOCAL_MEM_FENCE);
    rows_share(s.sums, false, weights);
    EACH_TOTAL (i, j)
        totals[i][j] /= s.sums[i];
#elif SHIFTED
    EACH_TOTAL (i, j)
        totals[i][j] = s.maxima[i] == -INFINITY ? NAN : totals[i][j];
#endif
}
