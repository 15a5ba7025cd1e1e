/* Small integer arithmetic. */
#ifndef JIT_BASE_NUMBERS_H
#define JIT_BASE_NUMBERS_H

#include <stdint.h>

static inline int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t greatest(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t clamped(int64_t a, int64_t low, int64_t high)
{
    return a < low ? low : least(a, high);
}

/* These take a positive divisor. */
static inline int64_t divide_down(int64_t a, int64_t by)
{
    return a / by - (a % by < 0);
}

static inline int64_t divide_up(int64_t a, int64_t by)
{
    return a / by + (a % by > 0);
}

static inline int64_t round_up(int64_t a, int64_t multiple)
{
    return divide_up(a, multiple) * multiple;
}

/* The least power of two that is not below a. */
static inline int64_t power_above(int64_t a)
{
    return a <= 1 ? 1 : (int64_t)1 << (64 - __builtin_clzll((uint64_t)a - 1));
}

/* One step of a hash for in-memory tables of a few words each. */
static inline uint64_t hash_step(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 32);
}

#endif
