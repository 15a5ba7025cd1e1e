/* Radix selection. A row is read once for each digit, from the most significant, to count the
 * candidates: the keys that start with the digits found so far. One group does that, or several
 * that each take a chunk, with a launch for each digit. */

#define STAGE_ROWS 2
#define STAGE_COUNT 3
#define STAGE_FINISH 4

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

kernel void count_candidates(global uint *states, ROWS, NUMBERS, long chunks, long span,
                             long number)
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
