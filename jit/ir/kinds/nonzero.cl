/* The positions of a mask's set elements. Each group has `share` blocks of `block` elements: one
 * launch counts them, and after a scan of the counts another writes them. VARIANT is 0, then 1. */

#if LOCAL_SIZE == 1

#if VARIANT == 0
/* A group that has all the blocks scans their counts as it goes. */
kernel void count_set(global long *counts, global const uchar *mask, long size, long block,
                      long share)
{
    long first = (long)GROUP_ID * share;
    int count = 0;
    for (long own = first; own < first + share && own * block < size; own++) {
        count = share * block >= size ? count : 0;
        for (long i = own * block, end = min(i + block, size); i < end; i++)
            count += mask[i] != 0;
        counts[own] = count;
    }
}
#else
kernel void write_set(global long *out, global const uchar *mask, global const long *ends,
                      long size, long block, long share)
{
    long first = (long)GROUP_ID * share, last = min(first + share - 1, (size - 1) / block);
    long at = first ? ends[first - 1] : 0, end = ends[last];
    /* A position that is not set is written too, and then overwritten: there is no branch. */
    for (long i = first * block; at < end; i++) {
        out[at] = i;
        at += mask[i] != 0;
    }
}
#endif

#else

/* A group has one block, of 16 elements for each work-item. These are this one's. */
uint set_bits(global const uchar *mask, long size)
{
    long first = 16 * (long)get_global_id(0);
    uint bits = 0;
    if (first + 16 <= size) {
        uchar16 bytes = min(((global const uchar16 *)mask)[get_global_id(0)], (uchar16)1);
        /* The product moves the low bits of four bytes next to each other. */
        uint4 nibbles = as_uint4(bytes) * 0x01020408U >> 24;
        bits = nibbles.x | nibbles.y << 4 | nibbles.z << 8 | nibbles.w << 12;
    } else {
        for (int k = 0; first + k < size; k++)
            bits |= (uint)(mask[first + k] != 0) << k;
    }
    return bits;
}

/* The sum of `count` over the work-items up to this one. */
uint group_scan(local uint *sums, uint count)
{
    uint me = (uint)get_local_id(0);
    for (uint step = 1; step < LOCAL_SIZE; step *= 2) {
        sums[me] = count;
        barrier(CLK_LOCAL_MEM_FENCE);
        count += me >= step ? sums[me - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return count;
}

#if VARIANT == 0
kernel void count_set(global long *counts, global const uchar *mask, long size, long block,
                      long share)
{
    local uint sums[LOCAL_SIZE];
    uint total = group_scan(sums, popcount(set_bits(mask, size)));
    if (get_local_id(0) == LOCAL_SIZE - 1)
        counts[GROUP_ID] = total;
}
#else
kernel void write_set(global long *out, global const uchar *mask, global const long *ends,
                      long size, long block, long share)
{
    local uint sums[LOCAL_SIZE];
    local ushort offsets[16 * LOCAL_SIZE]; /* so that neighbours write to neighbouring addresses */
    uint me = (uint)get_local_id(0), bits = set_bits(mask, size);
    uint at = group_scan(sums, popcount(bits)) - popcount(bits);
    for (uint k = 0; k < 16; k++)
        if (bits >> k & 1)
            offsets[at++] = (ushort)(16 * me + k);
    barrier(CLK_LOCAL_MEM_FENCE);
    long group = (long)GROUP_ID, start = group ? ends[group - 1] : 0;
    for (uint i = me, count = (uint)(ends[group] - start); i < count; i += LOCAL_SIZE)
        out[start + i] = group * block + offsets[i];
}
#endif

#endif
