/* The operands of tensor cores, on their way through STAGES stages of local memory.
 *
 * A stage has a slice of each operand, line by line as it was fetched. What a warp reads at once
 * must lie in different banks. So lines of wide elements are padded. Those of short floats are cut
 * into panels as wide as the banks, and each of eight lines permutes its vectors differently. */

#define SHORT_FLOATS (OPERANDS_FLOAT16 || OPERANDS_BFLOAT16)
#if SHORT_FLOATS
typedef ushort element;
#else
typedef TERM element;
#endif

#define STAGES PIPELINE_DEPTH
#define PANEL 64
#define PADDING(side) (SHORT_FLOATS ? 0 : TERM_BYTES == 4 && !ALONG_DEPTH(side) ? 8 : 4)
#define PITCH(side) (LINE_LENGTH(side) + PADDING(side))
#define SLICE_SIZE(side) (LINES(side) * PITCH(side))
#define STAGE_SIZE (SLICE_SIZE(LEFT) + SLICE_SIZE(RIGHT))
#define ENGINE_ALIGNMENT 1024 /* of eight lines of a panel */
#define ENGINE_BYTES (STAGES * STAGE_SIZE * sizeof(element))

/* The element so many lines and elements after a place. Those are constants, and for short floats
 * the lines are a multiple of eight. */
INLINE local element *element_in(local element *stage, int side, place at, int lines, int further)
{
    uint line = ALONG_DEPTH(side) ? at.free : at.depth;
    uint along = (ALONG_DEPTH(side) ? at.depth : at.free) + further;
    stage += OF_SIDE(side, 0, SLICE_SIZE(LEFT));
    if (!SHORT_FLOATS)
        return stage + (line * PITCH(side) + along) + lines * PITCH(side);
    uint permuted = along % PANEL ^ line % 8 * LANES;
    return stage + ((along / PANEL * LINES(side) + line) * PANEL + permuted) + lines * PANEL;
}

/* Of the item's nth vector. */
INLINE local element *vector_in(local element *stage, int side, int n)
{
    int lines = n * LINES_APART(side);
    place at = place_in_slice(side, 0);
    at.free += ALONG_DEPTH(side) ? lines % 8 : 0;
    at.depth += ALONG_DEPTH(side) ? 0 : lines % 8;
    return element_in(stage, side, at, lines - lines % 8, 0);
}

/* ---- Copying ---- */

/* An operand that is a plain array goes past the registers: by vectors, or else by elements if
 * those have the 4 bytes that a copy needs. */
#if !A_PLAIN
#define A_ALIGNED 0
#define k_a_address(arguments, batch, i, j) 0
#endif
#if !B_PLAIN
#define B_ALIGNED 0
#define k_b_address(arguments, batch, i, j) 0
#endif
#define BY_VECTORS(side) OF_SIDE(side, A_ALIGNED && A_EXACT, B_ALIGNED && B_EXACT)
#define COPIED(side) (BY_VECTORS(side) || (OF_SIDE(side, A_PLAIN, B_PLAIN) && !SHORT_FLOATS))

/* If it is not inside, it reads nothing and writes zeros. */
#define COPY(caching, bytes, to, from, inside)                                         \
    __asm__ volatile("{ .reg .pred outside; setp.eq.s32 outside, %2, 0;"               \
                     "  cp.async." caching ".shared.global [%0], [%1], %3, outside; }" \
                     :                                                                 \
                     : "r"(to), "l"(from), "r"(inside), "n"(bytes)                     \
                     : "memory")

INLINE ulong address_of(PARAMETERS, tile t, int side, INDEX free, INDEX depth)
{
    return side == LEFT ? (ulong)k_a_address(ARGUMENTS, t.batch, free, depth)
                        : (ulong)k_b_address(ARGUMENTS, t.batch, depth, free);
}

INLINE void vector_copy(PARAMETERS, tile t, int side, int n, INDEX k, local element *stage)
{
    place first = place_in_slice(side, 0), at = place_in_slice(side, n);
    INDEX start = OF_SIDE(side, t.row, t.column);
    ulong stride = address_of(ARGUMENTS, t, side, ALONG_DEPTH(side), !ALONG_DEPTH(side)) -
                   address_of(ARGUMENTS, t, side, 0, 0);
    ulong from = address_of(ARGUMENTS, t, side, start + first.free, k + first.depth) +
                 n * LINES_APART(side) * stride;
    uint to = (size_t)vector_in(stage, side, n);
    UNROLLED for (int lane = 0; lane < LANES; lane++) {
        int inside = (at.free + lane * !ALONG_DEPTH(side) < OF_SIDE(side, ROWS, COLUMNS) - start) &
                     (at.depth + lane * ALONG_DEPTH(side) < t.end - k);
        if (item_stores(side) && !BY_VECTORS(side))
            COPY("ca", TERM_BYTES, to + lane * TERM_BYTES, from + lane * TERM_BYTES, inside);
        else if (item_stores(side) && lane == 0)
            COPY("cg", 16, to, from, inside);
    }
}

/* ---- Filling a stage ---- */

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

INLINE void stages_fill(PARAMETERS, tile t, int count, local element *stages)
{
    ROLLED for (int s = 0; s < count; s++) {
        in_flight next;
        local element *stage = stages + s * STAGE_SIZE;
        slices_request(ARGUMENTS, t, t.first + s * TILE_DEPTH, 0, 1, &next, stage);
        slices_commit(t, &next, stage);
    }
}

INLINE int stage_after(int start)
{
    return start == (STAGES - 1) * STAGE_SIZE ? 0 : start + STAGE_SIZE;
}
