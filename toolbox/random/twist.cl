/* The recurrence of MT19937, with a work-group for each stream. A stream's row starts with its state.
 * No word needs any of the 226 before it, so 227 are made between two barriers. */
#define WORDS 624
#define MIDDLE 397

kernel void twist(global uint *all, global const uint *states, long count)
{
    global uint *words = all + get_group_id(0) * (WORDS + count);
    const int first = get_local_id(0), step = get_local_size(0);
    for (int k = first; k < WORDS; k += step)
        words[k] = states[get_group_id(0) * WORDS + k];
    for (long start = 0; start < count; start += WORDS - MIDDLE) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        const long stop = min(start + (WORDS - MIDDLE), count);
        for (long k = start + first; k < stop; k += step) {
            const uint joined = (words[k] & 0x80000000u) | (words[k + 1] & 0x7fffffffu);
            words[k + WORDS] = words[k + MIDDLE] ^ (joined >> 1) ^ ((joined & 1) * 0x9908b0dfu);
        }
    }
}
