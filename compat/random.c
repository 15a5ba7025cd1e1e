/* Random arrays in ArrayFire's layout, as pending values.
 *
 * Output comes in blocks of 256 lanes. A lane has 16 bytes from the generator, for a counter that
 * is the stream's plus the index of the lane's first element, and its elements lie 256 apart. */
#include "compat/engines.h"

#include <float.h>
#include <lazuli/toolbox.h>
#include <math.h>

enum {
    LANE_BITS = 8,
    LANE_BYTES = 16,
    TWISTER_WORDS = 1 << 14 /* the most from one Mersenne Twister */
};

/* The elements of one array, as uint64 vectors. */
typedef struct layout {
    lz_context *cx;
    draw state;
    int bytes;         /* of an element */
    lz_array counters; /* of each element's lane */
    lz_array turn;     /* which of its lane's elements it is */
    lz_array words;    /* with the Mersenne engine: four for each lane */
    lz_array lane;     /* and the number of each element's */
} layout;

/* Many twisters run side by side, and their states come from the stream's seed and counter. */
static lz_array twisters_run(lz_context *cx, draw state, dim_t words)
{
    dim_t twisters = (words + TWISTER_WORDS - 1) / TWISTER_WORDS;
    lz_array states = lz_random_bits(cx, LZ_UINT32, LZ_SHAPE(twisters, LZ_MERSENNE_WORDS),
                                     lz_subkey(state.seed, state.counter));
    return lz_ravel(lz_mersenne_twister(states, words < TWISTER_WORDS ? words : TWISTER_WORDS));
}

static layout layout_of(frame *f, draw state, dim_t count, lz_dtype dtype)
{
    layout made = {f->cx, state, .bytes = (int)lz_dtype_size(dtype)};
    lz_array index = lz_astype(lz_arange(f->cx, LZ_INT64, count), LZ_UINT64);
    lz_array apart = lz_bitwise_and(index, (LANE_BYTES / made.bytes - 1) << LANE_BITS);
    made.counters = lz_add(lz_sub(index, apart), state.counter);
    made.turn = lz_bitwise_right_shift(apart, LANE_BITS);
    if (state.type == AF_RANDOM_ENGINE_MERSENNE) {
        dim_t block = (dim_t)(LANE_BYTES / made.bytes) << LANE_BITS, blocks = count / block + 1;
        made.words = twisters_run(f->cx, state, blocks * (LANE_BYTES / 4) << LANE_BITS);
        made.lane = lz_add(lz_bitwise_left_shift(lz_floor_divide(index, block), (int)LANE_BITS),
                           lz_bitwise_and(index, (1 << LANE_BITS) - 1));
    }
    return made;
}

/* ---- Bits ---- */

static lz_array word_of(lz_array pair, int which)
{
    return lz_astype(which ? lz_bitwise_right_shift(pair, 32) : pair, LZ_UINT32);
}

static lz_array pair_of(lz_array low, lz_array high)
{
    return lz_bitwise_or(lz_astype(low, LZ_UINT64),
                         lz_bitwise_left_shift(lz_astype(high, LZ_UINT64), 32));
}

/* Threefry-2x32 with 16 rounds (Salmon, Moraes, Dror and Shaw, 2011). */
static lz_array threefry(lz_array counters, uint64_t seed)
{
    static const unsigned rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
    uint32_t keys[] = {(uint32_t)seed, (uint32_t)(seed >> 32), 0x1BD11BDA};
    keys[2] ^= keys[0] ^ keys[1];
    lz_array a = lz_add(word_of(counters, 0), keys[0]), b = lz_add(word_of(counters, 1), keys[1]);
    for (unsigned round = 1; round <= 16; round++) {
        unsigned left = rotations[(round - 1) % 8], injection = round / 4;
        a = lz_add(a, b);
        b = lz_bitwise_or(lz_bitwise_left_shift(b, left), lz_bitwise_right_shift(b, 32 - left));
        b = lz_bitwise_xor(b, a);
        if (round % 4 == 0) {
            a = lz_add(a, keys[injection % 3]);
            b = lz_add(b, keys[(injection + 1) % 3] + injection);
        }
    }
    return pair_of(a, b);
}

/* The first or the second eight bytes of each element's lane. */
static lz_array lane_half(const layout *l, lz_operand half)
{
    if (l->state.type == AF_RANDOM_ENGINE_PHILOX)
        return lz_random_philox(l->counters, half, l->state.seed);
    if (l->state.type == AF_RANDOM_ENGINE_MERSENNE) {
        lz_array first = lz_astype(lz_mul(lz_add(lz_mul(l->lane, 2), half), 2), LZ_INT64);
        return pair_of(lz_gather(l->words, first, 0), lz_gather(l->words, lz_add(first, 1), 0));
    }
    uint64_t half_block = ((uint64_t)(LANE_BYTES / l->bytes) << LANE_BITS) / 2;
    lz_array step = lz_mul(half, lz_scalar(l->cx, LZ_UINT64, half_block));
    return threefry(lz_add(l->counters, step), l->state.seed);
}

/* The half of the lane that an element of at most eight bytes lies in. */
static lz_array own_half(const layout *l)
{
    int shift = l->bytes == 8 ? 0 : l->bytes == 4 ? 1 : l->bytes == 2 ? 2 : 3;
    return lane_half(l, lz_operand_array(shift ? lz_bitwise_right_shift(l->turn, shift) : l->turn));
}

/* Such an element's bits, at the low end. */
static lz_array own_bits(const layout *l)
{
    if (l->bytes == 8)
        return own_half(l);
    return lz_bitwise_right_shift(own_half(l), lz_bitwise_and(lz_mul(l->turn, 8 * l->bytes), 63));
}

/* ---- Floats ---- */

/* (bits + 1/2) / 2^width, which may round to 1 but is never 0. A double's first word is its high
 * one. */
static lz_array fraction_of(lz_array bits, lz_dtype dtype)
{
    int width = 8 * (int)lz_dtype_size(dtype);
    lz_array whole = width == 64 ? pair_of(word_of(bits, 1), word_of(bits, 0))
                                 : lz_astype(bits, width == 32 ? LZ_UINT32 : LZ_UINT16);
    return lz_mul(lz_add(lz_astype(whole, type_promote(dtype, LZ_FLOAT32)), 0.5), ldexp(1, -width));
}

/* Below 1 even where the subtraction rounds up to it. */
static lz_array uniform_of(lz_array bits, lz_dtype dtype)
{
    int digits = dtype == LZ_FLOAT64 ? DBL_MANT_DIG : dtype == LZ_FLOAT32 ? FLT_MANT_DIG : 11;
    return lz_astype(lz_fmin(lz_sub(1, fraction_of(bits, dtype)), 1 - ldexp(1, -digits)), dtype);
}

/* The bits for two floats of 4 or 8 bytes: those of a complex element, or of a real one and its
 * neighbour in the lane. */
static void two_floats(const layout *l, lz_dtype part, lz_array bits[2])
{
    bits[0] = part == LZ_FLOAT64 ? lane_half(l, lz_operand_int(0)) : own_half(l);
    bits[1] =
        part == LZ_FLOAT64 ? lane_half(l, lz_operand_int(1)) : lz_bitwise_right_shift(bits[0], 32);
}

static lz_array uniform(const layout *l, lz_dtype dtype)
{
    if (dtype == LZ_BOOL)
        return lz_astype(lz_bitwise_and(own_bits(l), 1), dtype);
    if (!dtype_is_complex(dtype))
        return dtype_is_inexact(dtype) ? uniform_of(own_bits(l), dtype)
                                       : lz_astype(own_bits(l), dtype);
    lz_dtype part = type_is_double(dtype) ? LZ_FLOAT64 : LZ_FLOAT32;
    lz_array bits[2];
    two_floats(l, part, bits);
    return lz_complex(uniform_of(bits[0], part), uniform_of(bits[1], part));
}

/* By Box and Muller's method: two floats give a point, whose coordinates are independent. */
static lz_array normal(const layout *l, lz_dtype dtype)
{
    const double full_turn = 6.283185307179586477;
    lz_dtype part = type_is_double(dtype) ? LZ_FLOAT64 : LZ_FLOAT32;
    lz_array bits[2];
    two_floats(l, part, bits);
    lz_array radius = lz_sqrt(lz_mul(-2, lz_log(fraction_of(bits[1], part))));
    lz_array angle = lz_mul(full_turn, fraction_of(bits[0], part));
    if (dtype_is_complex(dtype))
        return lz_complex(lz_mul(radius, lz_sin(angle)), lz_mul(radius, lz_cos(angle)));
    lz_array quarter = lz_mul(lz_astype(lz_bitwise_and(l->turn, 1), part), full_turn / 4);
    return lz_astype(lz_mul(radius, lz_sin(lz_add(angle, quarter))), dtype);
}

static af_err random_make(const char *name, af_array *out, unsigned ndims, const dim_t *dims,
                          af_dtype type, const af_random_engine *engine, bool is_normal)
{
    frame f;
    frame_begin(&f, name);
    lz_dtype dtype = type_in(&f, type);
    dimensions extents = dimensions_in(&f, ndims, dims);
    if (is_normal && !dtype_is_inexact(dtype))
        frame_fail(&f, AF_ERR_TYPE, "normal numbers are floating-point, not %s", type_name(dtype));
    dim_t count = dimensions_elements(extents);
    if (count == 0 && !dimensions_equal(extents, EMPTY_DIMENSIONS))
        frame_fail(&f, AF_ERR_SIZE, "%s has an extent of 0", dimensions_spell(extents).text);
    draw state = engine_draw(&f, engine, count);
    if (f.code)
        return frame_finish(&f);
    layout l = layout_of(&f, state, count, is_normal ? type_promote(dtype, LZ_FLOAT32) : dtype);
    lz_array line = is_normal ? normal(&l, dtype) : uniform(&l, dtype);
    return frame_return(&f, out, lz_reshape(line, dimensions_shape(extents)));
}

af_err af_randu(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type)
{
    return random_make(__func__, out, ndims, dims, type, NULL, false);
}

af_err af_randn(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type)
{
    return random_make(__func__, out, ndims, dims, type, NULL, true);
}

af_err af_random_uniform(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type,
                         af_random_engine engine)
{
    return random_make(__func__, out, ndims, dims, type, &engine, false);
}

af_err af_random_normal(af_array *out, unsigned ndims, const dim_t *dims, af_dtype type,
                        af_random_engine engine)
{
    return random_make(__func__, out, ndims, dims, type, &engine, true);
}
