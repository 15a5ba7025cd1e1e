/* MT19937 (Matsumoto and Nishimura, 1998). A state is the last 624 words before tempering, so the
 * state after any count is a slice of what the kernel writes. */
#include "toolbox/window.h"

extern const char cl_twist[];

lz_array lz_mersenne_state_at(lz_site site, lz_context *context, int64_t seed)
{
    task t[1];
    if (!task_begin_in(t, site, "mersenne_state", context) ||
        !range_check(t, "the seed", seed, 0, UINT32_MAX))
        return task_finish(t, t->failure);
    uint32_t words[LZ_MERSENNE_WORDS] = {(uint32_t)seed};
    for (uint32_t k = 1; k < LZ_MERSENNE_WORDS; k++)
        words[k] = 1812433253U * (words[k - 1] ^ words[k - 1] >> 30) + k;
    return task_finish(t, lz_from_host(context, LZ_UINT32, LZ_SHAPE(LZ_MERSENNE_WORDS), words));
}

static bool states_check(task *t, lz_array states)
{
    if (lz_dtype_of(states) != LZ_UINT32)
        return task_refuse(t, LZ_ERROR_TYPE, "a state is uint32, not %s",
                           lz_dtype_name(lz_dtype_of(states)));
    return (lz_rank(states) > 0 && lz_extent(states, -1) == LZ_MERSENNE_WORDS) ||
           task_refuse(t, LZ_ERROR_SHAPE, "states are [..., 624], not %s",
                       shape_spell(lz_extents(states)).text);
}

/* Each state, and the words that follow it. */
static lz_array twist(task *t, lz_array states, int64_t count)
{
    int64_t streams = lz_size(states) / LZ_MERSENNE_WORDS;
    lz_kernel kernel;
    if (!kernel_prepare(t, &kernel, "twist", cl_twist, streams))
        return t->failure;
    kernel.work.size[0] *= kernel.work.group[0];
    kernel.cpu_work.group[0] = 1;
    lz_shape shape = lz_extents(states);
    shape.extents[shape.rank - 1] += count;
    return lz_launch(&kernel, LZ_UINT32, shape, states, count);
}

static lz_array tempered(task *t, lz_array word)
{
    word = lz_bitwise_xor(word, lz_bitwise_right_shift(word, 11));
    word = lz_bitwise_xor(word, lz_bitwise_and(lz_bitwise_left_shift(word, 7), 0x9d2c5680U));
    word = lz_bitwise_xor(word, lz_bitwise_and(lz_bitwise_left_shift(word, 15), 0xefc60000U));
    return lz_bitwise_xor(word, lz_bitwise_right_shift(word, 18));
}

lz_array lz_mersenne_twister_at(lz_site site, lz_array states, int64_t count, lz_array *next)
{
    task t[1];
    bool ready = task_begin(t, site, "mersenne_twister", states) && states_check(t, states) &&
                 range_check(t, "the count", count, 0, INT64_C(1) << 56);
    lz_array words = ready ? twist(t, states, count) : t->failure;
    ready = ready && task_accepts(t, words);
    if (next)
        *next =
            task_hand_over(t, ready ? axis_narrow(t, words, -1, count, LZ_MERSENNE_WORDS) : words);
    return task_finish(t, ready ? tempered(t, axis_narrow(t, words, -1, LZ_MERSENNE_WORDS, count))
                                : words);
}
