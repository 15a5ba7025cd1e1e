/* Selection: finding the key of a given rank in each row of real elements, without sorting.
 *
 * The result is a pair, the elements of that rank and of the next. With TOP it is instead the `keep`
 * records up to that rank, in the order of their positions.
 *
 * A short row is held by a team, which bisects its keys' range. A longer one is read once for each
 * digit, from the most significant, to count the candidates: the keys that start with the digits
 * found so far. One group does that, or several that each take a chunk and launch once a digit. */

#define STAGE_SHORT 0
#define STAGE_ROWS 1
#define STAGE_COUNT 2
#define STAGE_FINISH 3
#define STAGE_TINY 4

#define TOP (OPTIONS % 2)
#define ITEMS (OPTIONS / 2) /* keys of a short row that one work-item has room for */

/* Every kernel has these parameters. */
#if TOP
typedef record result;
#define ROWS global const part *elements
#define ARGUMENTS elements, length, keep, flip, rank_step
#define RANK(row) ((uint)keep - 1)
#define TARGETS 1
#else
typedef part result;
#define ROWS global const part *elements, global const long *ranks
#define ARGUMENTS elements, ranks, length, keep, flip, rank_step
#define RANK(row) ((uint)clamp(ranks[(row) * rank_step], 0L, length - 1))
#define TARGETS 2
#endif
#define NUMBERS long length, long keep, long flip, long rank_step

INLINE key key_at(global const part *row, uint at, long flip)
{
    return (part)(part_key(row[at]) ^ flip);
}

/* ---- The CPU's vectors ---- */

#if LOCAL_SIZE == 1

#if PART_BYTES == 8
typedef ulong8 key8;
#define convert_key8 convert_ulong8
#else
typedef uint8 key8;
#define convert_key8 convert_uint8
#endif
#if PART_BYTES == 1
typedef uchar8 part8;
#elif PART_BYTES == 2
typedef ushort8 part8;
#else
typedef key8 part8;
#endif
typedef struct __attribute__((packed)) {
    part8 parts;
} unaligned8;

INLINE key8 keys_at(global const part *row, uint at, long flip)
{
    key8 bits = convert_key8(((global const unaligned8 *)(row + at))->parts);
    return KEY_OF(key8, bits) ^ (key)(part)flip;
}

#define FOLD(combine, v) \
    (v = combine(v, v.s45670123), v = combine(v, v.s23016745), combine(v.s0, v.s1))

#endif

#define PLUS(a, b) ((a) + (b))

/* ---- Collecting the least records ---- */

/* They are the keys below `last`, and the first `ties` of those equal to it. */
typedef struct {
    key last;
    uint ties;
    uint below, equal; /* that have been passed */
} harvest;

INLINE void harvest_take(harvest *h, global record *out, key k, uint position)
{
    if (k < h->last || (k == h->last && h->equal < h->ties))
        out[h->below + min(h->equal, h->ties)] = RECORD(k, position);
    h->below += k < h->last;
    h->equal += k == h->last;
}

#if LOCAL_SIZE == 1

INLINE void group_collect(global record *out, global const part *row, uint at, uint end, long flip,
                          harvest h, volatile local uint *cells)
{
    for (; at < end; at += 8) {
        if (at + 8 <= end) {
            key8 keys = keys_at(row, at, flip);
            if (FOLD(min, keys) > h.last)
                continue;
        }
        for (uint i = at; i < min(at + 8, end); i++)
            harvest_take(&h, out, key_at(row, i, flip), i);
    }
}

#else

/* Each work-item takes eight neighbours. Its two counts go through the group's sum as one word. The
 * few that have something to take read it again, which PoCL 3.1 also needs for right values. */
INLINE void group_collect(global record *out, global const part *row, uint first, uint end,
                          long flip, harvest h, volatile local uint *cells)
{
    for (; first < end; first += 8 * LOCAL_SIZE) {
        uint at = first + 8 * ME, counts = 0, all;
#pragma unroll
        for (uint i = 0; i < 8; i++) {
            key k = key_at(row, min(at + i, end - 1), flip);
            counts += at + i >= end || k > h.last ? 0 : k < h.last ? 1 : 1 << 16;
        }
        uint before = group_sum_before(counts, &all, cells);
        harvest own = {h.last, h.ties, h.below + (before & 0xffff), h.equal + (before >> 16)};
        for (uint i = at; counts && i < min(at + 8, end); i++)
            harvest_take(&own, out, key_at(row, i, flip), i);
        h.below += all & 0xffff;
        h.equal += all >> 16;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

#endif

#if STAGE == STAGE_TINY

/* ---- A CPU's tiny rows ----
 *
 * Each lane has a row. The key of a rank is the least with more keys than that at or below it. */

#define EACH_LANE(of) (key8)(of(0), of(1), of(2), of(3), of(4), of(5), of(6), of(7))
#define LANE_ROW(lane) min(first + lane, end - 1)
#define LANE_BITS(lane) elements[LANE_ROW(lane) * length + i]
#define LANE_RANK(lane) RANK(LANE_ROW(lane))

kernel void select_tiny(global result *out, ROWS, NUMBERS, long rows, long share)
{
    long end = min((long)(GROUP_ID + 1) * share, rows);
    for (long first = GROUP_ID * share; first < end; first += 8) {
        key8 keys[ITEMS], rank = EACH_LANE(LANE_RANK), next = min(rank + 1, (key)length - 1);
        for (int i = 0; i < length; i++) {
            key8 bits = EACH_LANE(LANE_BITS);
            keys[i] = KEY_OF(key8, bits);
        }
        key8 found[2] = {(key8)LAST_KEY, (key8)LAST_KEY};
        for (int i = 0; i < length; i++) {
            key8 count = 0;
            for (int j = 0; j < length; j++)
                count += keys[j] <= keys[i] ? (key8)1 : (key8)0;
            found[0] = count > rank ? min(found[0], keys[i]) : found[0];
            found[1] = count > next ? min(found[1], keys[i]) : found[1];
        }
        key lanes[16];
        vstore8(found[0], 0, lanes);
        vstore8(found[1], 1, lanes);
        for (int i = 0; i < 2 * min(end - first, 8L); i++)
            out[2 * first + i] = key_part(lanes[i % 2 * 8 + i / 2]);
    }
}

#elif STAGE == STAGE_SHORT

/* ---- Short rows ----
 *
 * The lanes of a CPU's vectors hold a row, or a team of neighbours in a warp. Where warps cannot
 * exchange values, a team is one work-item. Places past the row's end hold LAST_KEY. */

#if LOCAL_SIZE == 1
typedef key8 lanes;
typedef key8 tallies;
#define HELD (ITEMS / 8)
#define EACH_HELD(j) for (uint j = 0; j < (length + 7) / 8; j++)
#define TEAM_FOLD(combine, v) FOLD(combine, v)
#else
typedef key lanes;
typedef uint tallies;
#define HELD ITEMS
#define EACH_HELD(j) _Pragma("unroll") for (uint j = 0; j < HELD; j++)
#if HAS_PTX
#define FETCH(v, lane) \
    (sizeof(v) == 4 ? warp_fetch((uint)(v), lane) \
                    : upsample(warp_fetch((uint)((ulong)(v) >> 32), lane), warp_fetch((uint)(v), lane)))
#define FOLD_STEP(combine, v, step) \
    v = team > step ? combine(v, (__typeof__(v))FETCH(v, ME ^ step)) : v
#define TEAM_FOLD(combine, v) \
    (FOLD_STEP(combine, v, 1), FOLD_STEP(combine, v, 2), FOLD_STEP(combine, v, 4), \
     FOLD_STEP(combine, v, 8), FOLD_STEP(combine, v, 16))
#else
#define TEAM_FOLD(combine, v) (v)
#endif
#endif

#if !HAS_PTX
#define warp_votes(vote) ((uint)(vote))
#endif

INLINE uint keys_count_to(const lanes *keys, uint length, uint team, key most)
{
    tallies count = 0;
    EACH_HELD(j)
        count += keys[j] <= most ? (tallies)1 : (tallies)0;
    return (uint)TEAM_FOLD(PLUS, count);
}

INLINE key keys_greatest_to(const lanes *keys, uint length, uint team, key most)
{
    lanes greatest = 0;
    EACH_HELD(j)
        greatest = keys[j] <= most ? max(greatest, keys[j]) : greatest;
    return TEAM_FOLD(max, greatest);
}

INLINE key keys_least_from(const lanes *keys, uint length, uint team, key first)
{
    lanes least = LAST_KEY;
    EACH_HELD(j)
        least = keys[j] >= first ? min(least, keys[j]) : least;
    return TEAM_FOLD(min, least);
}

/* Bisection ends early on a pivot that lies between the wanted key and the next. It does not start
 * from LAST_KEY, since the padding would then cost a round for each bit that integers leave out. */
INLINE key keys_select(const lanes *keys, uint length, uint team, uint rank)
{
    key low = keys_least_from(keys, length, team, 0);
    key high = keys_greatest_to(keys, length, team, LAST_KEY - 1);
    if (keys_count_to(keys, length, team, high) <= rank)
        low = high = LAST_KEY;
    while (warp_votes(low < high)) {
        key pivot = low + (high - low) / 2;
        uint count = keys_count_to(keys, length, team, pivot);
        low = count > rank + 1 ? low : count > rank ? pivot : pivot + 1;
        high = count > rank ? pivot : high;
    }
    return keys_greatest_to(keys, length, team, high);
}

INLINE void keys_load(lanes *keys, global const part *row, uint length, uint team, long flip)
{
#if LOCAL_SIZE == 1
    for (uint j = 0; j < length / 8; j++)
        keys[j] = keys_at(row, 8 * j, flip);
    if (length % 8) {
#define KEY(lane) (length % 8 > lane ? key_at(row, length / 8 * 8 + lane, flip) : LAST_KEY)
        keys[length / 8] = (key8)(KEY(0), KEY(1), KEY(2), KEY(3), KEY(4), KEY(5), KEY(6), LAST_KEY);
    }
#else
    uint at = ME & (team - 1);
    EACH_HELD(j) {
        keys[j] = LAST_KEY;
        if (at < length)
            keys[j] = key_at(row, at, flip);
        at += team;
    }
#endif
}

#if LOCAL_SIZE > 1
/* A team without a row of its own has no `out`. */
INLINE void team_collect(global record *out, const key *keys, uint team, harvest h)
{
    uint lane = ME & (team - 1), mates = ~0U >> (WARP - team) << (HAS_PTX ? ME % WARP - lane : 0);
    uint earlier = HAS_PTX ? (1U << ME % WARP) - 1 : 0;
    EACH_HELD(j) {
        uint below = warp_votes(keys[j] < h.last) & mates;
        uint equal = warp_votes(keys[j] == h.last) & mates;
        harvest own = {h.last, h.ties, h.below + popcount(below & earlier),
                       h.equal + popcount(equal & earlier)};
        if (out)
            harvest_take(&own, out, keys[j], j * team + lane);
        h.below += popcount(below);
        h.equal += popcount(equal);
    }
}
#endif

INLINE void row_select(global result *out, ROWS, NUMBERS, long row, uint team, bool writes)
{
    lanes keys[HELD];
    keys_load(keys, elements + row * length, length, team, flip);
    uint rank = RANK(row);
    key found = keys_select(keys, length, team, rank);
#if TOP
    uint below = keys_count_to(keys, length, team, found - 1);
    harvest h = {found, (uint)keep - (found > 0 ? below : 0)};
#if LOCAL_SIZE == 1
    group_collect(out + row * keep, elements + row * length, 0, length, flip, h, 0);
#else
    team_collect(writes ? out + row * keep : 0, keys, team, h);
#endif
#else
    uint through = keys_count_to(keys, length, team, found);
    key next = keys_least_from(keys, length, team, found + 1);
    if (writes && (ME & (team - 1)) == 0) {
        out[2 * row] = key_part(found);
        out[2 * row + 1] = key_part(through > rank + 1 || rank + 1 == length ? found : next);
    }
#endif
}

#if LOCAL_SIZE == 1

kernel void select_short(global result *out, ROWS, NUMBERS, long rows, long share)
{
    for (long row = GROUP_ID * share; row < min((long)(GROUP_ID + 1) * share, rows); row++)
        row_select(out, ARGUMENTS, row, 1, true);
}

#else

/* Teams past the last row repeat it, since a warp votes as one. */
kernel void select_short(global result *out, ROWS, NUMBERS, long rows, long team)
{
    long row = (long)(get_global_id(0) >> (31 - clz((uint)team)));
    row_select(out, ARGUMENTS, min(row, rows - 1), HAS_PTX ? (uint)team : 1, row < rows);
}

#endif

#else

/* ---- Longer rows ---- */

/* A key that is looked for: its digits so far, then zeros; and its rank among its candidates. */
typedef struct {
    key prefix;
    uint rank;
} target;

/* There are counts for each target, though while two have one prefix they share the first's. */
#define COUNTS (TARGETS * BUCKETS)
#define SHIFT(pass) (8 * (DIGITS - 1 - (pass)))
#define CELLS (SUM_CELLS + 2)

INLINE void targets_start(target *targets, uint rank, uint length)
{
    for (uint t = 0; t < TARGETS; t++)
        targets[t] = (target){0, min(rank + t, length - 1)};
}

/* Which count a key adds to; COUNTS if it is no candidate. T is `key`, or a vector of that. */
#define DIGIT_FOR(t, k) (((k) ^ targets[t].prefix) >> SHIFT(pass))
#define SLOT_OF(T, k) \
    (DIGIT_FOR(0, k) < BUCKETS ? DIGIT_FOR(0, k) \
                               : min(DIGIT_FOR(TARGETS - 1, k), (T)(COUNTS - BUCKETS)) + BUCKETS)

/* Counts the candidates of a pass, and gives the least key that the work-item saw. `counts` has one
 * cell to spare. */
INLINE key candidates_count(volatile local uint *counts, global const part *row, uint at, uint end,
                            long flip, const target *targets, int pass)
{
    for (uint i = ME; i < COUNTS; i += LOCAL_SIZE)
        counts[i] = 0;
    key least = LAST_KEY;
#if LOCAL_SIZE == 1
    key8 lowest = LAST_KEY;
    for (; at + 8 <= end; at += 8) {
        key8 keys = keys_at(row, at, flip), slots = SLOT_OF(key8, keys);
        key8 differences = slots ^ slots.s12345670;
        lowest = min(lowest, keys);
        /* Most passes find no candidates here, or one digit in all. */
        if (FOLD(max, differences) == 0) {
            counts[slots.s0] += 8;
            continue;
        }
        counts[slots.s0]++, counts[slots.s1]++, counts[slots.s2]++, counts[slots.s3]++;
        counts[slots.s4]++, counts[slots.s5]++, counts[slots.s6]++, counts[slots.s7]++;
    }
    least = FOLD(min, lowest);
    for (; at < end; at++) {
        key k = key_at(row, at, flip);
        least = min(least, k);
        counts[SLOT_OF(key, k)]++;
    }
#else
    barrier(CLK_LOCAL_MEM_FENCE);
    for (at += ME; at < end; at += 8 * LOCAL_SIZE) {
        key keys[8];
#pragma unroll
        for (uint k = 0; k < 8; k++)
            keys[k] = key_at(row, min(at + k * LOCAL_SIZE, end - 1), flip);
#pragma unroll
        for (uint k = 0; k < 8; k++) {
            uint slot = (uint)SLOT_OF(key, keys[k]);
            least = min(least, keys[k]);
            if (slot < COUNTS && at + k * LOCAL_SIZE < end)
                atomic_inc(&counts[slot]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    return least;
}

/* Gives each target its next digit: that of the bucket in which its rank falls. */
INLINE void targets_narrow(target *targets, volatile local uint *counts, int pass,
                           volatile local uint *cells)
{
    const uint each = BUCKETS / LOCAL_SIZE;
    bool apart = targets[TARGETS - 1].prefix != targets[0].prefix;
#pragma unroll
    for (uint t = 0; t < TARGETS; t++) {
        volatile local uint *own = counts + (apart ? t * BUCKETS : 0) + ME * each;
        uint size = 0, all;
        for (uint i = 0; i < each; i++)
            size += own[i];
        uint rank = targets[t].rank - group_sum_before(size, &all, cells);
        if (rank < size) {
            uint i = 0;
            for (; rank >= own[i]; i++)
                rank -= own[i];
            cells[SUM_CELLS] = ME * each + i;
            cells[SUM_CELLS + 1] = rank;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        targets[t].prefix |= (key)cells[SUM_CELLS] << SHIFT(pass);
        targets[t].rank = cells[SUM_CELLS + 1];
    }
}

#if STAGE == STAGE_ROWS

kernel void select_rows(global result *out, ROWS, NUMBERS)
{
    local uint counts[COUNTS + 1], cells[CELLS];
    long row = (long)GROUP_ID;
    target targets[TARGETS];
    targets_start(targets, RANK(row), length);
    for (int pass = 0; pass < DIGITS; pass++) {
        candidates_count(counts, elements + row * length, 0, length, flip, targets, pass);
        targets_narrow(targets, counts, pass, cells);
    }
#if TOP
    harvest h = {targets[0].prefix, targets[0].rank + 1};
    group_collect(out + row * keep, elements + row * length, 0, length, flip, h, cells);
#else
    if (ME == 0) {
        out[2 * row] = key_part(targets[0].prefix);
        out[2 * row + 1] = key_part(targets[1].prefix);
    }
#endif
}

#else

/* ---- Rows in chunks ----
 *
 * A row's state, which starts as zeros, is the counts of each pass. With TOP a note on each chunk
 * follows, and there is one more pass, to count what each chunk has to collect. */

typedef struct {
    uint least; /* the leading bits of its least key, so that later passes can skip it */
    uint below, equal;
} chunk_note;

#define STATE_WORDS (DIGITS * COUNTS + TOP * 3 * chunks)
#define LEADING(k) ((uint)((k) >> (DIGITS > 4 ? 32 : 0)))

/* Every group works out for itself what the passes so far have found. */
INLINE void targets_recall(target *targets, global const uint *state, int passes,
                           volatile local uint *counts, volatile local uint *cells)
{
    for (int pass = 0; pass < passes; pass++) {
        for (uint i = ME; i < COUNTS; i += LOCAL_SIZE)
            counts[i] = state[pass * COUNTS + i];
        barrier(CLK_LOCAL_MEM_FENCE);
        targets_narrow(targets, counts, pass, cells);
    }
}

#if STAGE == STAGE_COUNT

/* Counts the keys below the last that is kept, and those equal to it. */
INLINE void chunk_tally(global chunk_note *note, global const part *row, uint at, uint end,
                        long flip, key last)
{
    uint below = 0, equal = 0;
#pragma unroll 8
    for (at += ME; at < end; at += LOCAL_SIZE) {
        key k = key_at(row, at, flip);
        below += k < last;
        equal += k == last;
    }
    if (below)
        atomic_add(&note->below, below);
    if (equal)
        atomic_add(&note->equal, equal);
}

kernel void count_candidates(global uint *states, ROWS, NUMBERS, long chunks, long span, long number)
{
    local uint counts[COUNTS + 1], cells[CELLS];
    long row = (long)GROUP_ID / chunks, chunk = (long)GROUP_ID - row * chunks;
    global uint *state = states + row * STATE_WORDS;
    uint first = (uint)(chunk * span), end = (uint)min(first + span, length);
    int pass = (int)number;
    target targets[TARGETS];
    targets_start(targets, RANK(row), length);
    targets_recall(targets, state, pass, counts, cells);
#if TOP
    global chunk_note *note = (global chunk_note *)(state + DIGITS * COUNTS) + chunk;
    if (pass > 0 && note->least > LEADING(targets[0].prefix | LAST_KEY >> 8 >> 8 * (pass - 1)))
        end = first;
    if (pass == DIGITS) {
        chunk_tally(note, elements + row * length, first, end, flip, targets[0].prefix);
        end = first;
    }
#endif
    key least = candidates_count(counts, elements + row * length, first, end, flip, targets, pass);
    for (uint i = ME; i < COUNTS; i += LOCAL_SIZE)
        if (counts[i])
            atomic_add(&state[pass * COUNTS + i], counts[i]);
#if TOP
    if (ME == 0)
        cells[0] = UINT_MAX;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_min(cells, LEADING(least));
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ME == 0 && pass == 0)
        note->least = cells[0];
#endif
}

#else

/* With TOP there is a group for each chunk, and otherwise one for each row. */
kernel void select_finish(global result *out, ROWS, global const uint *states, NUMBERS, long chunks,
                          long span)
{
    local uint counts[COUNTS], cells[CELLS];
    long row = (long)GROUP_ID / (TOP ? chunks : 1);
    global const uint *state = states + row * STATE_WORDS;
    target targets[TARGETS];
    targets_start(targets, RANK(row), length);
    targets_recall(targets, state, DIGITS, counts, cells);
#if TOP
    global const chunk_note *notes = (global const chunk_note *)(state + DIGITS * COUNTS);
    uint chunk = (uint)((long)GROUP_ID - row * chunks), below = 0, equal = 0;
    for (uint i = ME; i < chunk; i += LOCAL_SIZE) {
        below += notes[i].below;
        equal += notes[i].equal;
    }
    harvest h = {targets[0].prefix, targets[0].rank + 1};
    group_sum_before(below, &h.below, cells);
    barrier(CLK_LOCAL_MEM_FENCE);
    group_sum_before(equal, &h.equal, cells);
    barrier(CLK_LOCAL_MEM_FENCE);
    bool has_any = notes[chunk].below > 0 || (notes[chunk].equal > 0 && h.equal < h.ties);
    uint first = (uint)(chunk * span), end = has_any ? (uint)min(first + span, length) : first;
    group_collect(out + row * keep, elements + row * length, first, end, flip, h, cells);
#else
    if (ME == 0) {
        out[2 * row] = key_part(targets[0].prefix);
        out[2 * row + 1] = key_part(targets[1].prefix);
    }
#endif
}

#endif
#endif
#endif
