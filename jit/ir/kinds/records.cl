/* The prelude of the kernels that sort, search and select.
 *
 * An element has a key, which orders as an unsigned number. A record is a key and then the
 * element's position in its row. No two records of a row are equal, so every method is stable.
 *
 * VARIANT is as in records.h. A local size of 1 is the CPU form. */

#define WORDS (VARIANT % 8)
#define READS_RECORDS (VARIANT / 8 % 2)
#define IN_PLACE (VARIANT / 16 % 2)
#define HAS_PTX (VARIANT / 32 % 2)
#define STAGE (VARIANT / 64 % 8)
#define OPTIONS (VARIANT / 512)

#define INLINE static inline __attribute__((always_inline))
#define ME ((uint)get_local_id(0))
#define WARP 32
#define BUCKETS 256 /* a digit is a byte of a key */

/* ---- Keys. Elements are read as bits, so no type needs an extension or loses a subnormal. ---- */

#if IN_PLACE
#define KIND IN1_KIND
#define ELEMENT_BYTES IN1_BYTES
#else
#define KIND IN0_KIND
#define ELEMENT_BYTES IN0_BYTES
#endif

#if READS_RECORDS
#define DIGITS (WORDS == 1 ? 4 : 8)
#else
#define DIGITS ELEMENT_BYTES
#endif
#define PART_BYTES (KIND == 4 ? DIGITS / 2 : DIGITS)

#if PART_BYTES == 1
typedef uchar part;
#elif PART_BYTES == 2
typedef ushort part;
#if defined IN0_BFLOAT || defined IN1_BFLOAT
#define INFINITE_BITS 0x7f80U
#else
#define INFINITE_BITS 0x7c00U
#endif
#elif PART_BYTES == 4
typedef uint part;
#define INFINITE_BITS 0x7f800000U
#else
typedef ulong part;
#define INFINITE_BITS 0x7ff0000000000000UL
#endif

#if PART_BYTES == 8
typedef ulong key;
#else
typedef uint key;
#endif
#define SIGN_BIT ((key)1 << (8 * PART_BYTES - 1))
#define LAST_KEY (SIGN_BIT | (SIGN_BIT - 1)) /* which is NaN's */

/* T is `key`, or a vector of that. */
#if KIND == 0
#define KEY_OF(T, bits) min(bits, (T)1)
#elif KIND == 1
#define KEY_OF(T, bits) ((bits) ^ SIGN_BIT)
#elif KIND == 2
#define KEY_OF(T, bits) (bits)
#else
#define KEY_OF(T, bits) \
    (((bits) & (SIGN_BIT - 1)) > INFINITE_BITS ? (T)LAST_KEY \
     : (bits) >= SIGN_BIT                      ? SIGN_BIT - ((bits) - SIGN_BIT) \
                                               : SIGN_BIT + (bits))
#endif

INLINE key part_key(key bits)
{
    return KEY_OF(key, bits);
}

/* Of zeros it gives the positive one, and of NaNs one that is quiet. */
INLINE part key_part(key k)
{
    if (KIND < 3)
        return (part)(KIND == 1 ? k ^ SIGN_BIT : k);
    return (part)(k >= SIGN_BIT ? k - SIGN_BIT : (SIGN_BIT - k) | SIGN_BIT);
}

/* ---- Records ---- */

#if WORDS == 1
typedef ulong record;
#elif WORDS == 2
typedef ulong2 record;
#else
typedef ulong4 record;
#endif
#define PADDING ((record)ULONG_MAX)

INLINE int precedes(record a, record b)
{
#if WORDS == 1
    return a < b;
#elif WORDS == 2
    return (a.x < b.x) | ((a.x == b.x) & (a.y < b.y));
#else
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.w < b.w;
#endif
}

/* Counted from the least significant. */
INLINE uint record_digit(record item, int digit)
{
#if WORDS == 1
    return (uint)(item >> (32 + 8 * digit)) & 255;
#elif WORDS == 2
    return (uint)(item.x >> (8 * digit)) & 255;
#else
    return (uint)((digit < 8 ? item.y : item.x) >> (8 * (digit & 7))) & 255;
#endif
}

#if WORDS == 1
#define RECORD(k, position) ((ulong)(k) << 32 | (position))
#else
#define RECORD(k, position) ((record)((ulong)(k), (ulong)(position)))
#endif

#if READS_RECORDS
typedef record input;
#else
typedef part input;
#endif

/* `flip` is all ones for a descending sort. */
INLINE record record_of(global const input *inputs, long index, ulong flip, ulong position)
{
#if READS_RECORDS
    return inputs[index];
#elif KIND == 4
    /* After the numbers come x + NaN i, then NaN + y i, then NaN + NaN i. */
    ulong real = part_key(inputs[2 * index]), imaginary = part_key(inputs[2 * index + 1]);
    ulong nans = 2 * (real == LAST_KEY) + (imaginary == LAST_KEY);
    ulong major = nans ? LAST_KEY - 3 + nans : real, minor = nans & 1 ? real : imaginary;
#if WORDS == 2
    return RECORD((major << 32 | minor) ^ flip, position);
#else
    return (record)(major ^ flip, minor ^ flip, 0, position);
#endif
#else
    return RECORD(part_key(inputs[index]) ^ flip, position);
#endif
}

/* ---- Between work-items ---- */

#if HAS_PTX
INLINE uint warp_fetch(uint value, uint lane)
{
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(lane));
    return value;
}

/* A bit for each lane. */
INLINE uint warp_votes(uint vote)
{
    uint votes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }"
                 : "=r"(votes)
                 : "r"(vote));
    return votes;
}
#endif

#define SUM_CELLS (LOCAL_SIZE + WARP)

/* The sum of the values of the work-items before this one, and in *total that of all. It has
 * barriers, and another must come before the next call. */
INLINE uint group_sum_before(uint value, uint *total, volatile local uint *cells)
{
#if LOCAL_SIZE == 1
    *total = value;
    return 0;
#else
    uint lane = ME % WARP, through = value;
#if HAS_PTX
#pragma unroll
    for (uint step = 1; step < WARP; step *= 2) {
        uint earlier = warp_fetch(through, lane - step);
        through += lane >= step ? earlier : 0;
    }
#else
    cells[WARP + ME] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = ME - lane; i < ME; i++)
        through += cells[WARP + i];
#endif
    if (lane == WARP - 1 || ME == LOCAL_SIZE - 1)
        cells[ME / WARP] = through;
    barrier(CLK_LOCAL_MEM_FENCE);
    *total = 0;
#pragma unroll
    for (uint warp = 0; warp < (LOCAL_SIZE + WARP - 1) / WARP; warp++) {
        uint sum = cells[warp];
        through += warp < ME / WARP ? sum : 0;
        *total += sum;
    }
    return through - value;
#endif
}

