/* The GPU's sort of long rows: one stable pass for each digit, from the least significant.
 *
 * A row is cut into chunks of `span`, each for one group. A pass counts the digits of each chunk,
 * as [row, digit, chunk]. A running sum along each row turns those into places, and then the
 * records move. No group waits for another. A group has one work-item for each bucket. */

#define STAGE_COUNT 0
#define STAGE_PLACE 1

#if STAGE == STAGE_COUNT

#define ITEMS 8

kernel void count_digits(global uint *out, global const input *inputs, long length, long chunks,
                         long span, long digit, long flip)
{
    local uint counts[BUCKETS];
    long row = (long)GROUP_ID / chunks, chunk = (long)GROUP_ID - row * chunks;
    uint first = (uint)(chunk * span), end = (uint)min(first + span, length);
    counts[ME] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint at = first + ME; at < end; at += ITEMS * LOCAL_SIZE) {
        record items[ITEMS];
#pragma unroll
        for (uint k = 0; k < ITEMS; k++)
            items[k] = record_of(inputs, row * length + min(at + k * LOCAL_SIZE, end - 1), flip, 0);
#pragma unroll
        for (uint k = 0; k < ITEMS; k++)
            if (at + k * LOCAL_SIZE < end)
                atomic_inc(&counts[record_digit(items[k], (int)digit)]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(row * BUCKETS + ME) * chunks + chunk] = counts[ME];
}

#else

/* A tile is put in order in local memory, so that each bucket's records are written together. Each
 * warp has consecutive records of it, which it ranks 32 at a time. */
#define ITEMS ((HAS_PTX ? 16 : 8) / WORDS)
#define TILE (ITEMS * LOCAL_SIZE)
#define WARPS (LOCAL_SIZE / WARP)

#if HAS_PTX

#define MASK_CELLS 1
#define RANKING_UNROLL _Pragma("unroll")
#define warp_barrier() asm volatile("bar.warp.sync -1;" ::: "memory")

/* The lanes of the warp that have the same bucket. In C each bit takes twice the instructions. */
INLINE uint peers_find(uint bucket, volatile local uint *masks)
{
    uint peers = ~0U;
#pragma unroll
    for (int bit = 0; bit < 8; bit++) {
        uint alike;
        asm volatile("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
                     " vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }"
                     : "=r"(alike)
                     : "r"(bucket), "r"(1U << bit));
        peers &= alike;
    }
    return peers;
}

#else

#define MASK_CELLS (WARPS * BUCKETS)
#define RANKING_UNROLL _Pragma("unroll 1") /* PoCL takes seconds to build so many barriers */
#define warp_barrier() barrier(CLK_LOCAL_MEM_FENCE)

INLINE uint peers_find(uint bucket, volatile local uint *masks)
{
    volatile local uint *mask = &masks[ME / WARP * BUCKETS + bucket];
    atomic_and(mask, 0);
    warp_barrier();
    atomic_or(mask, 1U << ME % WARP);
    warp_barrier();
    return *mask;
}

#endif

/* How many of the warp's records came to the bucket before this one. */
INLINE uint warp_rank(uint bucket, local ushort *counts, volatile local uint *masks)
{
    uint peers = peers_find(bucket, masks), earlier = counts[bucket];
    uint ahead = popcount(peers & ((1U << ME % WARP) - 1));
    warp_barrier();
    if (ahead == 0)
        counts[bucket] = (ushort)(earlier + popcount(peers));
    warp_barrier();
    return earlier + ahead;
}

/* Turns each warp's count of this item's bucket into where its records start in the tile. Gives
 * the bucket's size. */
INLINE uint bucket_lay_out(local ushort *counts, volatile local uint *cells)
{
    uint before[WARPS], size = 0, all;
#pragma unroll
    for (uint warp = 0; warp < WARPS; warp++) {
        before[warp] = size;
        size += counts[warp * BUCKETS + ME];
    }
    uint start = group_sum_before(size, &all, cells);
#pragma unroll
    for (uint warp = 0; warp < WARPS; warp++)
        counts[warp * BUCKETS + ME] = (ushort)(start + before[warp]);
    return size;
}

kernel void place_records(global record *out, global const input *inputs, global const uint *ends,
                          long length, long chunks, long span, long digit, long flip)
{
    local record tile[TILE];
    local ushort counts[WARPS * BUCKETS];
    local uint masks[MASK_CELLS], cells[SUM_CELLS];
    local uint shifts[BUCKETS]; /* from a place in the tile to one in the row */
    local ushort *own = counts + ME / WARP * BUCKETS;
    long row = (long)GROUP_ID / chunks, chunk = (long)GROUP_ID - row * chunks;
    uint next = ME + chunk > 0 ? ends[(row * BUCKETS + ME) * chunks + chunk - 1] : 0;
    uint end = (uint)min((chunk + 1) * span, length);
    out += row * length;
    for (uint first = (uint)(chunk * span); first < end; first += TILE) {
        record items[ITEMS];
        uint ranks[ITEMS];
        uint at = first + ME / WARP * ITEMS * WARP + ME % WARP;
        int left = (int)(end - at);
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            items[k] = PADDING;
            if (k * WARP < left)
                items[k] = record_of(inputs, row * length + at + k * WARP, flip, at + k * WARP);
        }
#pragma unroll
        for (uint warp = 0; warp < WARPS; warp++)
            counts[warp * BUCKETS + ME] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        RANKING_UNROLL
        for (uint k = 0; k < ITEMS; k++)
            ranks[k] = warp_rank(record_digit(items[k], (int)digit), own, masks);
        barrier(CLK_LOCAL_MEM_FENCE);
        uint size = bucket_lay_out(counts, cells);
        shifts[ME] = next - counts[ME];
        next += size;
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (uint k = 0; k < ITEMS; k++)
            tile[own[record_digit(items[k], (int)digit)] + ranks[k]] = items[k];
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
        for (uint k = 0; k < ITEMS; k++) {
            uint place = k * LOCAL_SIZE + ME;
            record item = tile[place];
            uint shift = shifts[record_digit(item, (int)digit)];
            if (place < end - first)
                out[shift + place] = item;
        }
    }
}

#endif
