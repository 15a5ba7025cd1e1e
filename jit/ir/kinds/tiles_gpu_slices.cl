/* A tiled frame for a GPU is this text, which fetches the operands; an engine, which accumulates;
 * and tiles_gpu.cl, which hands the totals to the epilogue.
 *
 * A group has a tile of TILE_ROWS by TILE_COLUMNS results. It takes its operands through local
 * memory in slices of TILE_DEPTH steps of the summed axis. An operand's other axis is "free". */

/* Private arrays must become registers, so loops over them are unrolled. */
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define LARGER(a, b) ((a) > (b) ? (a) : (b))

/* The sides. A chain's second product has its left operand at hand, and LATER on the right. */
#define LEFT 0
#define RIGHT 1
#define LATER 2
#ifdef D_WIDTH
#define CHAINED 1
#else
#define CHAINED 0
#define D_LANE_AXIS B_LANE_AXIS
#define k_d k_b
#endif
#define OF_SIDE(side, left, right) ((side) == LEFT ? (left) : (right))
#define SPAN(side) OF_SIDE(side, TILE_ROWS, TILE_COLUMNS)
#define ALONG_DEPTH(side) \
    OF_SIDE(side, A_LANE_AXIS == 2, ((side) == RIGHT ? B_LANE_AXIS : D_LANE_AXIS) == 1)

/* A slice has lines of vectors, in the direction of the operand's lanes. */
#define LANES A_WIDTH
#define LINES(side) (ALONG_DEPTH(side) ? SPAN(side) : TILE_DEPTH)
#define LINE_LENGTH(side) (ALONG_DEPTH(side) ? TILE_DEPTH : SPAN(side))
#define LINES_APART(side) (LOCAL_SIZE * LANES / LINE_LENGTH(side)) /* an item's vectors */
#define VECTORS(side) (SPAN(side) * TILE_DEPTH / LANES)
#define FETCHES(side) ((VECTORS(side) + LOCAL_SIZE - 1) / LOCAL_SIZE)
#define MOST_FETCHES LARGER(FETCHES(LEFT), FETCHES(RIGHT))

#define EACH_FETCH(t, side, n)                            \
    UNROLLED for (int side = LEFT; side <= LATER; side++) \
        UNROLLED for (int n = 0; n < MOST_FETCHES; n++)   \
            if (n < FETCHES(side) && (t).later == (side == LATER))

#define EACH_TOTAL(i, j) \
    UNROLLED for (int i = 0; i < ITEM_ROWS; i++) UNROLLED for (int j = 0; j < ITEM_COLUMNS; j++)

/* Vectors are taken apart by name: NVIDIA's compiler may leave a union in memory. */
INLINE void vector_split(A_VECTOR vector, TERM lanes[LANES])
{
    lanes[0] = vector.s0, lanes[1] = vector.s1;
#if LANES > 2
    lanes[2] = vector.s2, lanes[3] = vector.s3;
#endif
#if LANES > 4
    lanes[4] = vector.s4, lanes[5] = vector.s5, lanes[6] = vector.s6, lanes[7] = vector.s7;
#endif
}

typedef struct tile {
    INDEX batch, part, row, column;
    INDEX columns;    /* of the whole product */
    INDEX first, end; /* on the summed axis */
    bool later;       /* it is of a chain's second product; a constant */
} tile;

typedef struct place {
    INDEX free, depth;
} place;

/* Where in a slice this item's nth vector is. Items that a small slice leaves idle repeat others'
 * work, since a branch would make them all wait for their loads. */
INLINE place place_in_slice(int side, int n)
{
    uint item = (uint)get_local_id(0) % VECTORS(side), across = LINE_LENGTH(side) / LANES;
    int line = item / across + n * LINES_APART(side), offset = item % across * LANES;
    return ALONG_DEPTH(side) ? (place){line, offset} : (place){offset, line};
}

INLINE bool item_stores(int side)
{
    return VECTORS(side) >= LOCAL_SIZE || get_local_id(0) < VECTORS(side);
}

INLINE INDEX last_start(INDEX extent, bool of_lanes)
{
    return of_lanes ? (extent - 1) & -LANES : extent - 1;
}

/* That vector of the slice at k. Past an edge it is the last one inside. */
INLINE A_VECTOR vector_fetch(PARAMETERS, tile t, int side, int n, INDEX k)
{
    place at = place_in_slice(side, n);
    INDEX extent = OF_SIDE(side, ROWS, t.columns), start = OF_SIDE(side, t.row, t.column);
    INDEX free = min(start + at.free, last_start(extent, !ALONG_DEPTH(side)));
    INDEX depth = min(k + at.depth, last_start(t.end, ALONG_DEPTH(side)));
    int live = min(ALONG_DEPTH(side) ? t.end - depth : extent - free, (INDEX)LANES);
    return side == LEFT    ? k_a(ARGUMENTS, t.batch, free, depth, live)
           : side == RIGHT ? k_b(ARGUMENTS, t.batch, depth, free, live)
                           : k_d(ARGUMENTS, t.batch, depth, free, live);
}
