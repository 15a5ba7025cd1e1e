/* Random numbers, generated inside the kernel that uses them.
 *
 *     lz_array x = lz_random_uniform(cx, LZ_FLOAT32, LZ_SHAPE(n), lz_subkey(seed, 0));
 *     lz_array y = lz_random_normal(cx, LZ_FLOAT32, LZ_SHAPE(n), lz_subkey(seed, 1), x, 0.1);
 *
 * There is no hidden state. An element depends only on the key and on its flat position, so the
 * same key gives the same numbers again, however the graph is fused. Give each array a key of its
 * own. Any number is a good key, and a new one builds no kernel. The generator is Philox4x32-10,
 * which is not for cryptography. */
#ifndef LAZULI_RANDOM_H
#define LAZULI_RANDOM_H

#include "types.h"

LZ_BEGIN_DECLARATIONS_

/* A fresh key for each round, stream or array: lz_subkey(seed, round). Subkeys have subkeys. */
LZ_API uint64_t lz_subkey(uint64_t key, uint64_t index);

/* lz_random_uniform(cx, dtype, shape, key [, low, high]): floats in [0, 1), or low + (high - low)
 * times those. The bounds are numbers, or arrays that broadcast to the shape. */
LZ_API lz_array lz_random_uniform_at(lz_site site, lz_context *context, lz_dtype dtype,
                                     lz_shape shape, uint64_t key, lz_operand low, lz_operand high);
#define lz_random_uniform(...) LZ_BY_COUNT_(LZ_UNIFORM, __VA_ARGS__)(__VA_ARGS__)
#define LZ_UNIFORM4_(context, dtype, shape, key) LZ_UNIFORM6_(context, dtype, shape, key, 0, 1)
#define LZ_UNIFORM6_(context, dtype, shape, key, low, high) \
    lz_random_uniform_at(LZ_HERE, context, dtype, shape, key, LZ_OPERAND(low), LZ_OPERAND(high))

/* lz_random_normal(cx, dtype, shape, key [, mean, deviation]): standard normal floats, or mean +
 * deviation times those. Both are numbers, or arrays that broadcast to the shape. */
LZ_API lz_array lz_random_normal_at(lz_site site, lz_context *context, lz_dtype dtype,
                                    lz_shape shape, uint64_t key, lz_operand mean,
                                    lz_operand deviation);
#define lz_random_normal(...) LZ_BY_COUNT_(LZ_NORMAL, __VA_ARGS__)(__VA_ARGS__)
#define LZ_NORMAL4_(context, dtype, shape, key) LZ_NORMAL6_(context, dtype, shape, key, 0, 1)
#define LZ_NORMAL6_(context, dtype, shape, key, mean, deviation)               \
    lz_random_normal_at(LZ_HERE, context, dtype, shape, key, LZ_OPERAND(mean), \
                        LZ_OPERAND(deviation))

/* Integers from `low` to `high` - 1, which are whole numbers, not arrays. */
LZ_API lz_array lz_random_integers_at(lz_site site, lz_context *context, lz_dtype dtype,
                                      lz_shape shape, uint64_t key, lz_operand low,
                                      lz_operand high);
#define lz_random_integers(context, dtype, shape, key, low, high) \
    lz_random_integers_at(LZ_HERE, context, dtype, shape, key, LZ_OPERAND(low), LZ_OPERAND(high))

/* Every value of an integer type, or of bool, with equal chance. */
LZ_API lz_array lz_random_bits_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape,
                                  uint64_t key);
#define lz_random_bits(context, dtype, shape, key) \
    lz_random_bits_at(LZ_HERE, context, dtype, shape, key)

/* The generator itself, for reproducing another library's streams: two of the four words for each
 * counter, as a uint64 with the earlier word in its low half. They are words 0 and 1 where `pair`
 * is even, and 2 and 3 where it is odd. Both operands are converted to uint64, and broadcast. */
LZ_API lz_array lz_random_philox_at(lz_site site, lz_array counters, lz_operand pair, uint64_t key);
#define lz_random_philox(counters, pair, key) \
    lz_random_philox_at(LZ_HERE, counters, LZ_OPERAND(pair), key)

LZ_END_DECLARATIONS_

#endif
