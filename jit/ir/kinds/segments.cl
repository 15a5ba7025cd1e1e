/* Segmented reductions along the middle axis of [before, length, after]. A line is the elements
 * that share their other two positions.
 *
 * Segments and elements together are cut into tiles of equal size, along the merge path of Merrill
 * and Garland, so every tile has the same work whatever the lengths. A tile owns the segments that
 * start in it. Its part of the last is its tail, and its part of an earlier tile's is its head;
 * those go to a scratch array, and segments_join adds them up in a fixed order.
 *
 * Where starts fall, a segment may lie outside its tile. Its owner then reads it all the same. */

/* These are also in segments.c. */
#define BY_OFFSETS (VARIANT & 1)
#define SPLIT (VARIANT & 2)
#define ONE_LINE (VARIANT & 4)
#define METHOD (VARIANT >> 3)
#define CUT 0
#define BY_GROUPS 1
#define BY_ITEMS 2
#define BY_COLUMNS 3
#define JOIN 4

#if METHOD == CUT

/* The first segment of each tile, and then their number. Even if starts fall, a bisection with
 * fixed bounds never gives an earlier segment for a later tile. */
kernel void segments_cut(global OUT_T *cuts, global const IN0_T *starts, long count, long share,
                         long segments, long tile_size, long length)
{
    const long first = GROUP_ID * share, last = min(first + share, count);
    for (long tile = first + get_local_id(0); tile < last; tile += LOCAL_SIZE) {
        long low = 0, high = segments;
        while (low < high) {
            const long middle = (low + high) >> 1;
            if (middle + clamp((long)starts[middle], 0L, length) < tile * tile_size)
                low = middle + 1;
            else
                high = middle;
        }
        cuts[tile] = tile + 1 == count ? segments : low;
    }
}

#else

#define LENGTH ((INDEX)NUMBER0)
#define SEGMENTS ((INDEX)NUMBER1)
#define AFTER (ONE_LINE ? 1 : (INDEX)NUMBER2)
#define TILES (SPLIT ? (INDEX)NUMBER3 : 1)
#define TILE_SIZE NUMBER4
#define TASKS NUMBER5
#define SHARE NUMBER6

#define CARRIES ((global STATE *)SCRATCH)
#define BLOCK 64

/* A long run of states, added in blocks for accuracy. */
typedef struct {
    STATE block, total;
    int count;
} tally;

static inline tally tally_begin(STATE first)
{
    const tally t = {first, k_identity(), 0};
    return t;
}

static inline void tally_add(tally *t, STATE next)
{
    t->block = k_combine(t->block, next);
    if (++t->count == BLOCK) {
        t->total = k_combine(t->total, t->block);
        t->block = k_identity();
        t->count = 0;
    }
}

static inline STATE tally_end(const tally *t)
{
    return k_combine(t->total, t->block);
}

/* Where a tile's head is in the scratch array. Its tail is next. */
static inline long head_place(INDEX before, INDEX column, INDEX tile, INDEX after, INDEX tiles)
{
    return 2 * (((long)before * after + column) * tiles + tile);
}

#endif

#if METHOD == JOIN

/* The first tile from `low` on that starts after the segment, or the number of tiles. */
static inline INDEX run_end(global const IN1_T *cuts, INDEX segment, INDEX low, INDEX tiles)
{
    INDEX high = low < tiles && cuts[low] <= segment + 1 ? tiles : low;
    while (low < high) {
        const INDEX middle = low + ((high - low) >> 1);
        if (cuts[middle] > segment + 1)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static inline STATE heads_total(global const STATE *heads, INDEX first, INDEX end, int step)
{
    tally t = tally_begin(k_identity());
#pragma unroll 4
    for (INDEX tile = first; tile < end; tile += step)
        tally_add(&t, heads[2 * (long)tile]);
    return tally_end(&t);
}

/* A work-item takes a tile, and finishes its last segment. At most one of a group's segments runs
 * through more tiles than the group has items, and they all share that one. */
kernel void segments_join(PARAMETERS)
{
#if LOCAL_SIZE > 1
    local STATE totals[LOCAL_SIZE];
    local INDEX shared[2];
#else
    if (!OUT)
        return;
#endif
    const int item = get_local_id(0);
    const INDEX groups = (TILES + LOCAL_SIZE - 1) / LOCAL_SIZE, group = GROUP_ID;
    const INDEX line = group / groups, tile = (group - line * groups) * LOCAL_SIZE + item;
    const INDEX before = line / AFTER, column = line - before * AFTER;
    global const STATE *heads = CARRIES + head_place(before, column, 0, AFTER, TILES);
    const bool owns = tile < TILES && IN1[tile + 1] > IN1[tile];
    const INDEX segment = owns ? IN1[tile + 1] - 1 : 0;
    const INDEX end = owns ? run_end(IN1, segment, min(tile + 2, TILES), TILES) : 0;
    const bool is_shared = LOCAL_SIZE > 1 && end - tile > LOCAL_SIZE;
    STATE total = heads_total(heads, tile + 1, is_shared ? 0 : end, 1);
#if LOCAL_SIZE > 1
    if (item == 0)
        shared[0] = shared[1] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_shared) {
        shared[0] = tile + 1;
        shared[1] = end;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    totals[item] = heads_total(heads, shared[0] + item, shared[1], LOCAL_SIZE);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; is_shared && i < LOCAL_SIZE; i++)
        total = k_combine(total, totals[i]);
#endif
    if (owns)
        OUT[((long)before * SEGMENTS + segment) * AFTER + column] =
            k_result(k_combine(heads[2 * (long)tile + 1], total));
}

#elif METHOD != CUT

/* It owns segments `first` to `last` - 1, and has the elements from `begin` to `end` - 1. */
typedef struct {
    INDEX first, last, begin, end;
} tile_bounds;

/* Elements `low` to `high` - 1 of a segment, and the state to start from. */
typedef struct {
    INDEX low, high;
    STATE start;
} piece;

static inline tile_bounds tile_find(PARAMETERS, INDEX tile)
{
    tile_bounds t = {0, SEGMENTS, 0, LENGTH};
#if SPLIT
    t.first = IN2[tile];
    t.last = IN2[tile + 1];
    t.begin = tile * TILE_SIZE - t.first;
    t.end = min((tile + 1) * TILE_SIZE - t.last, (long)LENGTH);
#endif
    return t;
}

/* Whatever the bounds are, no load goes astray. */
static inline INDEX bound_clamp(IN1_T bound, INDEX low, INDEX high)
{
    return bound < low ? low : bound > high ? high : bound;
}

/* What a tile takes of a segment. */
static inline piece piece_find(PARAMETERS, tile_bounds t, INDEX segment)
{
    piece s = {bound_clamp(IN1[segment], 0, LENGTH - !BY_OFFSETS), LENGTH, k_identity()};
    if (BY_OFFSETS || segment + 1 < SEGMENTS)
        s.high = bound_clamp(IN1[segment + 1], s.low + !BY_OFFSETS, LENGTH);
    if (s.high == s.low)
        s.start = k_empty();
    if (segment < t.first)
        s.low = max(s.low, t.begin);
    if (segment + 1 == t.last)
        s.high = min(s.high, t.end);
    return s;
}

static inline void piece_store(PARAMETERS, tile_bounds t, INDEX tile, INDEX before, INDEX segment,
                               INDEX column, STATE total)
{
#if SPLIT
    if (segment < t.first || segment + 1 == t.last) {
        CARRIES[head_place(before, column, tile, AFTER, TILES) + (segment >= t.first)] = total;
        return;
    }
#endif
    OUT[((long)before * SEGMENTS + segment) * AFTER + column] = k_result(total);
}

#endif

#if METHOD == BY_GROUPS

/* A group loads a window of elements side by side into local memory, and totals them in blocks of
 * FAN and of FAN blocks. Each work-item then makes one segment of the fewest of those. */
#define WINDOW (LOCAL_SIZE * WIDTH)
#define FAN 8
#define NO_WINDOW UINT_MAX
/* Gaps spread the blocks over the banks. */
#define CELL(i) ((i) + ((i) >> (sizeof(TERM) > 8 ? 3 : sizeof(TERM) > 4 ? 4 : 5)))

/* PoCL 3.1 loses a kernel's local arrays in a function that its compiler has left out of line. */
#define ON_LOCAL __attribute__((always_inline)) static inline

/* Of fewer than FAN cells in one block. Unrolled, their loads overlap. */
ON_LOCAL STATE cells_total(local const TERM *cells, uint low, uint high)
{
    STATE total = k_identity();
    cells += CELL(low);
#pragma unroll
    for (uint i = 0; i < FAN - 1; i++)
        if (i < high - low)
            total = k_combine(total, k_state(cells[i]));
    return total;
}

ON_LOCAL STATE window_total(local const TERM *cells, local const STATE *blocks,
                            local const STATE *upper, uint low, uint high)
{
    const uint first = min(high, (low + FAN - 1) & -FAN), last = max(first, high & -FAN);
    STATE left = cells_total(cells, low, first), right = cells_total(cells, last, high);
    for (low = first / FAN, high = last / FAN; low < high && low % FAN; low++)
        left = k_combine(left, blocks[low]);
    for (; low < high && high % FAN; high--)
        right = k_combine(blocks[high - 1], right);
    for (low /= FAN, high /= FAN; low < high; low++)
        left = k_combine(left, upper[low]);
    return k_combine(left, right);
}

/* Each round serves one segment for each work-item from one window. The tile's own usually serves
 * them all; otherwise the next is the earliest that any of them still needs. */
kernel void segments_by_groups(PARAMETERS)
{
    local TERM cells[CELL(WINDOW)];
    local STATE blocks[WINDOW / FAN], upper[WINDOW / FAN / FAN];
    local uint wanted;
    const int item = get_local_id(0), own = item / SPREAD * SPREAD * WIDTH + item % SPREAD;
    const INDEX group = GROUP_ID, column = group % AFTER;
    const INDEX before = ONE_LINE ? 0 : group / AFTER / TILES;
    const INDEX tile = group / AFTER - before * TILES;
    const tile_bounds t = tile_find(ARGUMENTS, tile);
    INDEX batch = max(t.first - 1, (INDEX)0), base = t.begin;
    INDEX limit = clamp(t.end, base, base + WINDOW);
    bool new_batch = true, new_window = true;
    piece s;
    tally total;
    do {
        const bool real = batch + item < t.last;
        if (new_batch) {
            s = piece_find(ARGUMENTS, t, min(batch + item, SEGMENTS - 1));
            s.high = real ? s.high : 0;
            total = tally_begin(s.start);
        }
        const int left = limit - base - own;
        if (new_window && left > 0) {
            TERM terms[WIDTH];
            k_terms(ARGUMENTS, terms, before, column, base + own,
                    min((left - 1) / SPREAD + 1, WIDTH));
#pragma unroll
            for (int lane = 0; lane < WIDTH; lane++)
                cells[CELL(own + lane * SPREAD)] = terms[lane];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item == 0)
            wanted = NO_WINDOW;
        for (int b = item; new_window && (b + 1) * FAN <= limit - base; b += LOCAL_SIZE) {
            STATE sum = k_state(cells[CELL(b * FAN)]);
#pragma unroll
            for (int i = 1; i < FAN; i++)
                sum = k_combine(sum, k_state(cells[CELL(b * FAN) + i]));
            blocks[b] = sum;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (new_window && (item + 1) * FAN * FAN <= limit - base) {
            STATE sum = blocks[item * FAN];
#pragma unroll
            for (int i = 1; i < FAN; i++)
                sum = k_combine(sum, blocks[item * FAN + i]);
            upper[item] = sum;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        const INDEX stop = min(s.high, limit);
        if (s.low >= base && s.low < stop) {
            tally_add(&total, window_total(cells, blocks, upper, s.low - base, stop - base));
            s.low = stop;
        }
        if (s.low < s.high)
            atomic_min(&wanted, (uint)(s.low / WINDOW));
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint next = wanted;
        new_batch = next == NO_WINDOW;
        new_window = !new_batch;
        if (new_batch && real)
            piece_store(ARGUMENTS, t, tile, before, batch + item, column, tally_end(&total));
        batch += new_batch ? LOCAL_SIZE : 0;
        base = new_window ? (INDEX)next * WINDOW : base;
        limit = new_window ? min(base + WINDOW, LENGTH) : limit;
    } while (batch < t.last);
}

#elif METHOD == BY_ITEMS

/* A work-item computes a window of elements as whole vectors, wherever the segments end. */
#define WINDOW 256

static inline STATE window_total(const TERM *cells, int low, int high)
{
    STATE total = k_identity();
    if (high - low >= 4) {
        STATE lanes[4];
        for (int i = 0; i < 4; i++)
            lanes[i] = k_state(cells[low + i]);
        for (low += 4; low + 4 <= high; low += 4)
            for (int i = 0; i < 4; i++)
                lanes[i] = k_combine(lanes[i], k_state(cells[low + i]));
        total = k_combine(k_combine(lanes[0], lanes[2]), k_combine(lanes[1], lanes[3]));
    }
#pragma unroll 1
    for (; low < high; low++)
        total = k_combine(total, k_state(cells[low]));
    return total;
}

/* Finishes the segments after `segment` that lie whole in the window, and gives the last one done.
 * `low` is where the first of them must start. */
static inline INDEX window_finish(PARAMETERS, const TERM *cells, INDEX base, INDEX limit,
                                  INDEX before, INDEX segment, INDEX last, INDEX low)
{
    if (segment + 2 >= last || low < base || IN1[segment + 1] != low)
        return segment;
    global TERM *results = OUT + (long)before * SEGMENTS;
    for (; segment + 2 < last; segment++) {
        const IN1_T high = IN1[segment + 2];
        if (high < low + !BY_OFFSETS || high > limit)
            break;
        results[segment + 1] =
            k_result(high == low ? k_empty() : window_total(cells, low - base, high - base));
        low = high;
    }
    return segment;
}

kernel void segments_by_items(PARAMETERS)
{
    TERM cells[WINDOW];
    const long first = GROUP_ID * SHARE, last = min(first + SHARE, TASKS);
    for (long task = first; task < last; task++) {
        const INDEX before = task / TILES, tile = task % TILES;
        const tile_bounds t = tile_find(ARGUMENTS, tile);
        INDEX base = t.begin, limit = t.begin;
        for (INDEX segment = max(t.first - 1, (INDEX)0); segment < t.last; segment++) {
            piece s = piece_find(ARGUMENTS, t, segment);
            tally total = tally_begin(s.start);
            while (s.low < s.high) {
                if (s.low < base || s.low >= limit) {
                    /* After a jump, the segments that follow may well jump too. */
                    limit = min(s.low + WINDOW, s.low == limit ? LENGTH : s.high);
                    base = s.low;
                    for (INDEX at = base; at < limit; at += WIDTH)
                        k_terms(ARGUMENTS, cells + (at - base), before, 0, at,
                                min(LENGTH - at, (INDEX)WIDTH));
                }
                const INDEX stop = min(s.high, limit);
                tally_add(&total, window_total(cells, s.low - base, stop - base));
                s.low = stop;
            }
            piece_store(ARGUMENTS, t, tile, before, segment, 0, tally_end(&total));
            segment = window_finish(ARGUMENTS, cells, base, limit, before, segment, t.last, s.high);
        }
    }
}

#elif METHOD == BY_COLUMNS

/* A work-item walks down a tile with a strip of neighbouring lines. */
#define STRIP (LOCAL_SIZE > 1 ? WIDTH : 128)

static inline void strip_add(PARAMETERS, STATE *totals, INDEX before, INDEX at, INDEX column,
                             int breadth)
{
    for (int i = 0; i < STRIP && i < breadth; i += WIDTH) {
        TERM terms[WIDTH];
        k_terms(ARGUMENTS, terms, before, at, column + i, min(breadth - i, WIDTH));
#pragma unroll
        for (int lane = 0; lane < WIDTH; lane++)
            totals[i + lane] = k_combine(totals[i + lane], k_state(terms[lane]));
    }
}

kernel void segments_by_columns(PARAMETERS)
{
    const long first = get_global_id(0) * SHARE, last = min(first + SHARE, TASKS);
    for (long task = first; task < last; task++) {
        const INDEX strips = (AFTER + STRIP - 1) / STRIP, rest = (INDEX)task / strips;
        const INDEX before = rest / TILES, tile = rest % TILES;
        const INDEX column = ((INDEX)task - rest * strips) * STRIP;
        const int breadth = LOCAL_SIZE > 1 ? WIDTH : min(AFTER - column, (INDEX)STRIP);
        const int padded = (breadth + WIDTH - 1) / WIDTH * WIDTH;
        const tile_bounds t = tile_find(ARGUMENTS, tile);
        for (INDEX segment = max(t.first - 1, (INDEX)0); segment < t.last; segment++) {
            const piece s = piece_find(ARGUMENTS, t, segment);
            STATE totals[STRIP], block[STRIP];
            for (int i = 0; i < breadth; i++)
                totals[i] = s.start;
            for (INDEX low = s.low; low < s.high; low += BLOCK) {
                for (int i = 0; i < padded; i++)
                    block[i] = k_identity();
                for (INDEX at = low; at < min(low + BLOCK, s.high); at++)
                    strip_add(ARGUMENTS, block, before, at, column, breadth);
                for (int i = 0; i < breadth; i++)
                    totals[i] = k_combine(totals[i], block[i]);
            }
            for (int i = 0; i < breadth; i++)
                piece_store(ARGUMENTS, t, tile, before, segment, column + i, totals[i]);
        }
    }
}

#endif
