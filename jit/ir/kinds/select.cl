/* The prelude of selection: finding the key of a given rank in each row of real elements, without
 * sorting. select_held.cl and select_radix.cl have the methods.
 *
 * The result is a pair, the elements of that rank and of the next. With TOP it is instead the
 * `keep` records up to that rank, in the order of their positions. */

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

