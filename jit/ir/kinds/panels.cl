/* What the CPU's frames for contractions share: packed panels, and tiles in registers.
 *
 * A panel is a block of an operand, computed once into private memory. A left panel lies as the
 * operand does in memory, since its elements are read one at a time. A right panel is a series of
 * strips, each STRIP vectors wide and stored step after step, so that it is read as one stream.
 * A tile in registers is BAND rows of one strip. */

/* Or Intel's runtime would vectorise across work-items, with the panels of five on the stack. */
#define VECTORISED __attribute__((vec_type_hint(STEPS)))

/* Every generated function has as many lanes. A vector of STEPS may have twice that. */
#define LANES A_VECTOR
#define LANE_COUNT A_WIDTH

#define BAND TILE_ROWS_ITEM
#define STRIP_COLUMNS TILE_COLUMNS_ITEM
#define STRIP (STRIP_COLUMNS / STEP_WIDTH)

/* Lines whose distance is a power of two would evict each other from the cache. */
#define PITCH(length) ((length) + STEP_WIDTH)

/* The length of an array of STEPS with room for that many elements. */
#define VECTORS(count) ((count) / STEP_WIDTH)

/* The part of an operand's axis that a panel has. */
typedef struct {
    INDEX first;
    int count;
} span;

INLINE span span_within(INDEX first, INDEX length, INDEX extent)
{
    span made = {first, (int)min(length, extent - first)};
    return made;
}

INLINE int rounded_up(int count, int unit)
{
    return (count + unit - 1) / unit * unit;
}

/* ---- Packing ---- */

enum operand {
    OPERAND_A,
    OPERAND_B,
    OPERAND_D,
    EPILOGUE
};

INLINE int lane_axis_of(enum operand x)
{
#ifdef D_WIDTH
    if (x == OPERAND_D)
        return D_LANE_AXIS;
#endif
    return x == OPERAND_A ? A_LANE_AXIS : x == OPERAND_B ? B_LANE_AXIS : 2;
}

/* A vector of a block whose lanes run `along` its `lines`. Outside the block it is some vector from
 * inside: what a tile computes there is dropped, but stray subnormals would slow it down. */
INLINE LANES block_lanes(PARAMETERS, enum operand x, INDEX batch, span lines, span along, int line,
                         int place)
{
    place = min(place, (along.count - 1) & -LANE_COUNT);
    int live = min(along.count - place, LANE_COUNT);
    INDEX on_lines = lines.first + min(line, lines.count - 1), on_lanes = along.first + place;
    INDEX i = lane_axis_of(x) == 2 ? on_lines : on_lanes;
    INDEX j = lane_axis_of(x) == 2 ? on_lanes : on_lines;
#ifdef D_WIDTH
    if (x == OPERAND_D)
        return k_d(ARGUMENTS, batch, i, j, live);
#endif
    return x == OPERAND_A ? k_a(ARGUMENTS, batch, i, j, live) : k_b(ARGUMENTS, batch, i, j, live);
}

/* The strides and the size of a left panel with room for that many rows and steps. */
#define LEFT_ROW_STRIDE(rows, steps) (A_LANE_AXIS == 2 ? PITCH(steps) : 1)
#define LEFT_STEP_STRIDE(rows, steps) (A_LANE_AXIS == 2 ? 1 : PITCH(rows))
#define LEFT_SIZE(rows, steps) (A_LANE_AXIS == 2 ? (rows) * PITCH(steps) : (steps) * PITCH(rows))

typedef struct {
    TERM *start;
    int row_stride, step_stride;
} left_panel;

INLINE left_panel left_from(left_panel panel, int row, int step)
{
    panel.start += row * panel.row_stride + step * panel.step_stride;
    return panel;
}

INLINE void left_pack(PARAMETERS, left_panel panel, INDEX batch, span rows, span steps)
{
    bool by_rows = A_LANE_AXIS == 2;
    int height = rounded_up(rows.count, BAND);
    int pitch = by_rows ? panel.row_stride : panel.step_stride;
    for (int line = 0; line < (by_rows ? height : steps.count); line++)
        for (int place = 0; place < (by_rows ? steps.count : height); place += LANE_COUNT)
            *(LANES *)(panel.start + line * pitch + place) =
                block_lanes(ARGUMENTS, OPERAND_A, batch, by_rows ? rows : steps,
                            by_rows ? steps : rows, line, place);
}

/* Each round moves one bit of an element's lane to its vector's number. */
INLINE void square_transpose(LANES *square)
{
#pragma unroll
    for (int bit = 1; bit < LANE_COUNT; bit *= 2) {
        LANES next[LANE_COUNT];
#pragma unroll
        for (int i = 0; i < LANE_COUNT / 2; i++) {
            next[i] = (LANES)(square[2 * i].even, square[2 * i + 1].even);
            next[i + LANE_COUNT / 2] = (LANES)(square[2 * i].odd, square[2 * i + 1].odd);
        }
#pragma unroll
        for (int i = 0; i < LANE_COUNT; i++)
            square[i] = next[i];
    }
}

/* A right panel has room for TILE_DEPTH steps. */
INLINE LANES *right_at(STEPS *panel, uint step, uint column)
{
    STEPS *line = panel + (column / STRIP_COLUMNS * TILE_DEPTH + step) * STRIP;
    return (LANES *)((TERM *)line + column % STRIP_COLUMNS);
}

INLINE void right_pack(PARAMETERS, enum operand x, STEPS *panel, INDEX batch, span steps,
                       span columns)
{
    int width = rounded_up(columns.count, STEP_WIDTH);
    if (lane_axis_of(x) == 2) {
        for (int step = 0; step < steps.count; step++)
            for (int column = 0; column < width; column += LANE_COUNT)
                *right_at(panel, step, column) =
                    block_lanes(ARGUMENTS, x, batch, steps, columns, step, column);
        return;
    }
    for (int column = 0; column < width; column += LANE_COUNT)
        for (int step = 0; step < steps.count; step += LANE_COUNT) {
            LANES square[LANE_COUNT];
#pragma unroll 1
            for (int i = 0; i < LANE_COUNT; i++)
                square[i] = block_lanes(ARGUMENTS, x, batch, columns, steps, column + i, step);
            square_transpose(square);
#pragma unroll
            for (int i = 0; i < LANE_COUNT; i++)
                right_at(panel, step, column)[i * STRIP_COLUMNS / LANE_COUNT] = square[i];
        }
}

/* ---- Multiplying ---- */

/* The first `vectors` of a strip, which is a constant. The steps get a total of their own, which
 * then joins that of any `earlier` ones: so a long sum is added in blocks, and loses less. */
INLINE void tile_multiply(STEPS *totals, int pitch, left_panel left, const STEPS *right, int steps,
                          int vectors, bool earlier)
{
    STEPS tile[BAND * STRIP];
#pragma unroll
    for (int i = 0; i < BAND * STRIP; i++)
        tile[i] = (STEPS)(IDENTITY);
#pragma unroll 2
    for (long step = 0; step < steps; step++) {
        const TERM *factors = left.start + step * left.step_stride;
#pragma unroll
        for (int i = 0; i < BAND * STRIP; i++)
            if (i % STRIP < vectors)
                tile[i] = k_steps(tile[i], (STEPS)(factors[i / STRIP * left.row_stride]),
                                  right[step * STRIP + i % STRIP]);
    }
    if (earlier) {
#pragma unroll
        for (int i = 0; i < BAND * STRIP; i++)
            if (i % STRIP < vectors)
                tile[i] = k_combines(totals[i / STRIP * pitch + i % STRIP], tile[i]);
    }
#pragma unroll
    for (int i = 0; i < BAND * STRIP; i++)
        if (i % STRIP < vectors)
            totals[i / STRIP * pitch + i % STRIP] = tile[i];
}

/* The tile that starts at vector `v` of a band's columns; returns where the next one starts. A last
 * strip that is not full goes a vector at a time, so narrow results need no other kernel. */
INLINE int strip_multiply(STEPS *totals, int pitch, left_panel left, const STEPS *right, int steps,
                          int columns, bool earlier, uint v)
{
    right += v / STRIP * STRIP * TILE_DEPTH + v % STRIP;
    if ((int)(v + STRIP - 1) * STEP_WIDTH < columns) {
        tile_multiply(totals + v, pitch, left, right, steps, STRIP, earlier);
        return v + STRIP;
    }
    tile_multiply(totals + v, pitch, left, right, steps, 1, earlier);
    return v + 1;
}

/* ---- A work-item's share of the result ---- */

typedef struct {
    INDEX layer; /* counts the batches of each part in turn */
    span rows, columns;
} share;

INLINE share share_of(PARAMETERS, INDEX group)
{
    INDEX across = (COLUMNS - 1) / COLUMN_SPAN + 1, down = (ROWS - 1) / ROW_SPAN + 1;
    share made = {group / across / down,
                  span_within(group / across % down * ROW_SPAN, ROW_SPAN, ROWS),
                  span_within(group % across * COLUMN_SPAN, COLUMN_SPAN, COLUMNS)};
    return made;
}

/* Takes a row of totals through the epilogue. */
INLINE void row_finish(PARAMETERS, const STEPS *totals, share own, int row)
{
    INDEX i = own.rows.first + row;
#if REDUCES
    ROW_LANES lanes = k_row_start();
#endif
    for (int column = 0; column < own.columns.count; column += LANE_COUNT) {
        LANES some = *(const LANES *)((const TERM *)totals + column);
        int live = min(own.columns.count - column, LANE_COUNT);
#if REDUCES
        k_finish(ARGUMENTS, &lanes, some, own.layer, i, own.columns.first + column, live);
#else
        k_finish(ARGUMENTS, some, own.layer, i, own.columns.first + column, live);
#endif
    }
#if REDUCES
    k_row_finish(ARGUMENTS, k_row_fold(lanes), own.layer, i, own.columns.first / COLUMN_SPAN);
#endif
}
