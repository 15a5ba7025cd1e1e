/* The Mersenne Twister, MT19937, for programs that must repeat its stream.
 *
 *     lz_array state = lz_mersenne_state(cx, 5489);
 *     lz_array first = lz_mersenne_twister(state, 1000, &state);
 *     lz_array second = lz_mersenne_twister(state, 1000);
 *
 * Each word follows from earlier ones, so it is stored, and one stream cannot fill a device. The
 * generator of lazuli/random.h has neither drawback. */
#ifndef LAZULI_TOOLBOX_MERSENNE_H
#define LAZULI_TOOLBOX_MERSENNE_H

#include "defaults.h"

LZ_BEGIN_DECLARATIONS_

#define LZ_MERSENNE_WORDS 624

/* uint32 [624]: the state that C++'s mt19937 and NumPy's RandomState make of a seed below 2^32. */
LZ_API lz_array lz_mersenne_state_at(lz_site site, lz_context *context, int64_t seed);
#define lz_mersenne_state(context, seed) lz_mersenne_state_at(LZ_HERE, context, seed)

/* lz_mersenne_twister(states, count [, &next]): the next uint32 [..., count] from each of the
 * states,
 * [..., 624]. `next`, unless it is NULL, receives the states after them. */
LZ_API lz_array lz_mersenne_twister_at(lz_site site, lz_array states, int64_t count,
                                       lz_array *next);
#define lz_mersenne_twister(...) \
    LZ_DEFAULTS_(LZ_TWISTER_, (LZ_NEEDED_, LZ_NEEDED_, NULL, 0), __VA_ARGS__)

LZ_END_DECLARATIONS_

/* ---- Private: optional arguments ---- */

#define LZ_TWISTER_(states, count, next, spare) lz_mersenne_twister_at(LZ_HERE, states, count, next)

#endif
