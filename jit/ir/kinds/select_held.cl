/* Selection in rows that are short enough to hold in registers, or in a CPU's private memory. */

#define STAGE_SHORT 0
#define STAGE_TINY 1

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

#else

/* ---- Short rows ----
 *
 * The range of the keys is bisected, by counting those up to a pivot.
 *
 * The lanes of a CPU's vectors hold a row, or a team of neighbours in a warp. Where warps cannot
 * exchange values, a team is one work-item. Places past the row's end hold LAST_KEY. */

#define PLUS(a, b) ((a) + (b))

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
    ((sizeof(v) == 4 ? 0 : (ulong)warp_fetch((uint)((ulong)(v) >> 32), lane) << 32) | \
     warp_fetch((uint)(v), lane))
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

#endif
