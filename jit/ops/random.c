/* Random numbers as ordinary elementwise graphs over Philox4x32-10. The low half of the counter is
 * an element's flat position, and the high half tells apart the uses of one key. */
#include "jit/ops/random.h"

#include "jit/ops/elementwise.h"
#include "jit/ops/view.h"
#include "support/number_text.h"

#include <float.h>
#include <math.h>

typedef enum philox_use {
    USE_FIRST_DRAW,
    USE_SECOND_DRAW, /* for an element that needs more than 64 bits */
    USE_SUBKEY
} philox_use;

uint64_t lz_subkey(uint64_t key, uint64_t index)
{
    uint32_t word[4] = {(uint32_t)index, (uint32_t)(index >> 32), USE_SUBKEY, 0};
    uint32_t low = (uint32_t)key, high = (uint32_t)(key >> 32);
    for (int round = 0; round < 10; round++, low += 0x9e3779b9, high += 0xbb67ae85) {
        uint64_t first = (uint64_t)0xd2511f53 * word[0], second = (uint64_t)0xcd9e8d57 * word[2];
        word[0] = (uint32_t)(second >> 32) ^ word[1] ^ low;
        word[1] = (uint32_t)second;
        word[2] = (uint32_t)(first >> 32) ^ word[3] ^ high;
        word[3] = (uint32_t)first;
    }
    return (uint64_t)word[1] << 32 | word[0];
}

/* 64 bits for each element, from a checked shape. */
static node *random_draw(call *c, const lz_shape *shape, uint64_t key, philox_use use)
{
    node *positions = node_reshape(c, node_iota(c, LZ_INT64, shape_size(shape)), shape);
    node *operands[] = {node_cast(c, positions, LZ_UINT64), node_constant(c, LZ_UINT64, (int)use),
                        node_scalar(c, LZ_UINT64, lz_operand_uint(key))};
    return node_apply(c, OP_PHILOX, LZ_UINT64, 3, operands);
}

static node *bits_top(call *c, node *bits, int count)
{
    return node_binary(c, OP_BITWISE_RIGHT_SHIFT, bits, node_constant(c, LZ_UINT64, 64 - count));
}

static node *bits_low_half(call *c, node *bits)
{
    return node_cast(c, node_cast(c, bits, LZ_UINT32), LZ_UINT64);
}

static node *scaled_by(call *c, node *x, double factor)
{
    if (!x)
        return NULL;
    return node_binary(c, OP_MULTIPLY, x,
                       node_scalar(c, (lz_dtype)x->dtype, lz_operand_float(factor)));
}

/* The top `count` bits as a fraction of one, in float32 or float64. */
static node *bits_fraction(call *c, node *bits, int count, lz_dtype dtype)
{
    /* Signed 32-bit integers convert fastest. */
    node *whole = node_cast(c, bits_top(c, bits, count), count < 32 ? LZ_INT32 : LZ_INT64);
    return scaled_by(c, node_cast(c, whole, dtype), ldexp(1, -count));
}

/* The checks that every generator starts with. LZ_NO_DTYPE becomes NumPy's default. */
static bool random_begin(call *c, lz_site site, const char *name, lz_context *context,
                         lz_dtype *dtype, const lz_shape *shape, bool floats)
{
    if (*dtype == LZ_NO_DTYPE)
        *dtype = floats ? LZ_FLOAT64 : LZ_INT64;
    if (!call_begin(c, site, name, context) || !call_check_dtype(c, *dtype) ||
        !call_check_shape(c, shape))
        return false;
    if (floats ? dtype_kind_of(*dtype) != KIND_FLOAT : dtype_is_inexact(*dtype))
        call_fail(c, LZ_ERROR_TYPE, "the type must be %s, not %s",
                  floats ? "a real float type" : "an integer type or bool", lz_dtype_name(*dtype));
    return !c->failure;
}

static node *parameter_of(call *c, lz_operand operand, lz_dtype dtype, const lz_shape *shape)
{
    node *array = operand.kind == LZ_OPERAND_ARRAY ? call_node(c, operand.as.array) : NULL;
    if (operand.kind == LZ_OPERAND_COMPLEX || (array && dtype_is_complex((lz_dtype)array->dtype)))
        return call_fail(c, LZ_ERROR_TYPE, "the parameters must be real");
    double number = array ? 0 : number_real(operand);
    if (isfinite(number) && !isfinite(float_round(number, dtype)))
        return call_fail(c, LZ_ERROR_ARGUMENT, "the parameter %s is out of range for %s",
                         number_spell(number).text, lz_dtype_name(dtype));
    return node_broadcast(c, node_of_operand(c, operand, dtype_computed(dtype)), shape);
}

/* A distribution's two parameters. Where either is near the end of the type's range, both are
 * halved and the draws doubled, so that nothing overflows on the way to a value that fits. */
typedef struct parameters {
    node *first, *second;
    node *factor; /* for the draws; NULL if the parameters are plain numbers that need none */
} parameters;

static parameters parameters_of(call *c, lz_operand first, lz_operand second, lz_dtype dtype,
                                const lz_shape *shape)
{
    parameters p = {.first = parameter_of(c, first, dtype, shape)};
    p.second = parameter_of(c, second, dtype, shape);
    double large = (dtype == LZ_FLOAT64 ? DBL_MAX : (double)FLT_MAX) / 16;
    bool plain = first.kind != LZ_OPERAND_ARRAY && second.kind != LZ_OPERAND_ARRAY;
    if (c->failure || (plain && fmax(fabs(number_real(first)), fabs(number_real(second))) <= large))
        return p;
    dtype = dtype_computed(dtype);
    node *size =
        node_binary(c, OP_FMAX, node_unary(c, OP_ABS, p.first), node_unary(c, OP_ABS, p.second));
    node *is_large =
        node_binary(c, OP_GREATER, size, node_scalar(c, dtype, lz_operand_float(large)));
    p.first = node_where(c, is_large, scaled_by(c, p.first, 0.5), p.first);
    p.second = node_where(c, is_large, scaled_by(c, p.second, 0.5), p.second);
    p.factor = node_where(c, is_large, node_constant(c, dtype, 2), node_constant(c, dtype, 1));
    return p;
}

/* The first parameter plus width * unit. */
static node *draws_place(call *c, const parameters *p, node *width, node *unit, lz_dtype dtype)
{
    node *values = node_binary(c, OP_ADD, p->first, node_binary(c, OP_MULTIPLY, width, unit));
    return node_cast(c, p->factor ? node_binary(c, OP_MULTIPLY, values, p->factor) : values, dtype);
}

static bool bound_is_finite(lz_operand bound)
{
    return bound.kind != LZ_OPERAND_FLOAT || isfinite(number_real(bound));
}

lz_array lz_random_uniform_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape,
                              uint64_t key, lz_operand low, lz_operand high)
{
    call c;
    if (!random_begin(&c, site, "random_uniform", context, &dtype, &shape, true))
        return call_finish(&c, NULL);
    int precision = dtype_significant_bits(dtype);
    node *unit = bits_fraction(&c, random_draw(&c, &shape, key, USE_FIRST_DRAW), precision,
                               dtype_computed(dtype));
    if (!bound_is_finite(low) || !bound_is_finite(high))
        call_fail(&c, LZ_ERROR_ARGUMENT, "low and high must be finite");
    parameters bounds = parameters_of(&c, low, high, dtype, &shape);
    node *width = node_binary(&c, OP_SUBTRACT, bounds.second, bounds.first);
    return call_finish(&c, draws_place(&c, &bounds, width, unit, dtype));
}

/* The Box-Muller transform. Its tails end at 7.4 deviations in float32, and 8.6 in float64. */
static node *random_standard_normal(call *c, lz_dtype dtype, const lz_shape *shape, uint64_t key)
{
    node *bits = random_draw(c, shape, key, USE_FIRST_DRAW), *turn;
    int depth = dtype == LZ_FLOAT64 ? 53 : 40;
    if (dtype == LZ_FLOAT64) {
        turn = bits_fraction(c, random_draw(c, shape, key, USE_SECOND_DRAW), 53, dtype);
    } else {
        node *rest =
            node_binary(c, OP_BITWISE_LEFT_SHIFT, bits, node_constant(c, LZ_UINT64, depth));
        turn = bits_fraction(c, rest, 64 - depth, dtype);
    }
    /* One more, so that the logarithm is of (0, 1]. */
    node *steps = node_binary(c, OP_ADD, node_cast(c, bits_top(c, bits, depth), LZ_INT64),
                              node_constant(c, LZ_INT64, 1));
    node *level = node_unary(c, OP_LOG, scaled_by(c, node_cast(c, steps, dtype), ldexp(1, -depth)));
    /* The absolute value, because a fast logarithm may have the wrong sign near 1. */
    node *radius = node_unary(c, OP_SQRT, scaled_by(c, node_unary(c, OP_ABS, level), 2));
    /* Half a turn gives the cosine all its values, and keeps it where it is accurate. */
    node *direction = node_unary(c, OP_COS, scaled_by(c, turn, 3.141592653589793));
    return node_binary(c, OP_MULTIPLY, radius, direction);
}

lz_array lz_random_normal_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape,
                             uint64_t key, lz_operand mean, lz_operand deviation)
{
    call c;
    if (!random_begin(&c, site, "random_normal", context, &dtype, &shape, true))
        return call_finish(&c, NULL);
    parameters given = parameters_of(&c, mean, deviation, dtype, &shape);
    if (given.second && deviation.kind != LZ_OPERAND_ARRAY && number_real(deviation) < 0)
        return call_finish(&c, call_fail(&c, LZ_ERROR_ARGUMENT, "the deviation is negative"));
    node *unit = random_standard_normal(&c, dtype_computed(dtype), &shape, key);
    return call_finish(&c, draws_place(&c, &given, given.second, unit, dtype));
}

/* (bits * factor) >> 64, for a factor up to 2^32. */
static node *product_top_narrow(call *c, node *bits, node *factor)
{
    node *low = node_binary(c, OP_MULTIPLY, bits_low_half(c, bits), factor);
    node *high = node_binary(c, OP_MULTIPLY, bits_top(c, bits, 32), factor);
    return bits_top(c, node_binary(c, OP_ADD, high, bits_top(c, low, 32)), 32);
}

/* (a * b) >> 64, from products of 32-bit halves. */
static node *product_top(call *c, node *a, node *b)
{
    node *a_low = bits_low_half(c, a), *a_high = bits_top(c, a, 32);
    node *b_low = bits_low_half(c, b), *b_high = bits_top(c, b, 32);
    node *first = node_binary(c, OP_ADD, node_binary(c, OP_MULTIPLY, a_high, b_low),
                              bits_top(c, node_binary(c, OP_MULTIPLY, a_low, b_low), 32));
    node *second =
        node_binary(c, OP_ADD, node_binary(c, OP_MULTIPLY, a_low, b_high), bits_low_half(c, first));
    node *carries = node_binary(c, OP_ADD, bits_top(c, first, 32), bits_top(c, second, 32));
    return node_binary(c, OP_ADD, node_binary(c, OP_MULTIPLY, a_high, b_high), carries);
}

/* The whole part of `span` times a random fraction. That has 64 bits for a span up to 2^32 and 128
 * beyond, so no value's chance is off by more than one part in 2^32. */
static node *random_below(call *c, const lz_shape *shape, uint64_t key, uint64_t span)
{
    node *bits = random_draw(c, shape, key, USE_FIRST_DRAW);
    node *factor = node_scalar(c, LZ_UINT64, lz_operand_uint(span));
    if (span <= (uint64_t)1 << 32)
        return product_top_narrow(c, bits, factor);
    node *rest = product_top(c, random_draw(c, shape, key, USE_SECOND_DRAW), factor);
    node *middle = node_binary(c, OP_ADD, node_binary(c, OP_MULTIPLY, bits, factor), rest);
    node *carry = node_cast(c, node_binary(c, OP_LESS, middle, rest), LZ_UINT64);
    return node_binary(c, OP_ADD, product_top(c, bits, factor), carry);
}

static bool bounds_check(call *c, lz_operand low, lz_operand high, bool through, lz_dtype dtype)
{
    if (!number_is_whole(low) || !number_is_whole(high)) {
        call_fail(c, LZ_ERROR_TYPE, "low and high must be whole numbers");
        return false;
    }
    bool rising =
        number_is_negative(low) == number_is_negative(high)
            ? low.as.natural < high.as.natural || (through && low.as.natural == high.as.natural)
            : number_is_negative(low);
    lz_operand last = high;
    last.as.natural -= !through;
    last.kind = number_is_negative(high) || high.as.natural == 0 ? LZ_OPERAND_INT : LZ_OPERAND_UINT;
    bool fits = dtype == LZ_BOOL ? !number_is_negative(low) && last.as.natural <= 1
                                 : number_fits(low, dtype) && number_fits(last, dtype);
    if (!rising)
        call_fail(c, LZ_ERROR_ARGUMENT, "low must be less than high");
    else if (!fits)
        call_fail(c, LZ_ERROR_ARGUMENT, "%s does not hold every integer from low to high%s",
                  lz_dtype_name(dtype), through ? "" : " - 1");
    return !c->failure;
}

static lz_array integers_draw(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape,
                              uint64_t key, lz_operand low, lz_operand high, bool through)
{
    call c;
    if (!random_begin(&c, site, "random_integers", context, &dtype, &shape, false) ||
        !bounds_check(&c, low, high, through, dtype))
        return call_finish(&c, NULL);
    /* A span of 0 has wrapped: it is all of a 64-bit type. */
    uint64_t span = high.as.natural - low.as.natural + through;
    node *offsets =
        span ? random_below(&c, &shape, key, span) : random_draw(&c, &shape, key, USE_FIRST_DRAW);
    node *start = node_scalar(&c, LZ_UINT64, lz_operand_uint(low.as.natural));
    return call_finish(&c, node_cast(&c, node_binary(&c, OP_ADD, offsets, start), dtype));
}

lz_array lz_random_integers_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape,
                               uint64_t key, lz_operand low, lz_operand high)
{
    return integers_draw(site, context, dtype, shape, key, low, high, false);
}

lz_array random_integers_through(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape,
                                 uint64_t key, lz_operand low, lz_operand high)
{
    return integers_draw(site, context, dtype, shape, key, low, high, true);
}

lz_array lz_random_bits_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape,
                           uint64_t key)
{
    call c;
    if (!random_begin(&c, site, "random_bits", context, &dtype, &shape, false))
        return call_finish(&c, NULL);
    node *bits = random_draw(&c, &shape, key, USE_FIRST_DRAW);
    return call_finish(&c, node_cast(&c, dtype == LZ_BOOL ? bits_top(&c, bits, 1) : bits, dtype));
}

lz_array lz_random_philox_at(lz_site site, lz_array counters, lz_operand pair, uint64_t key)
{
    call c;
    node *low = node_cast(&c, call_begin_on(&c, site, "random_philox", counters), LZ_UINT64);
    if (!low)
        return call_finish(&c, NULL);
    node *operands[] = {low, node_of_operand(&c, pair, LZ_UINT64),
                        node_scalar(&c, LZ_UINT64, lz_operand_uint(key))};
    return call_finish(&c, node_apply(&c, OP_PHILOX_PAIR, LZ_UINT64, 3, operands));
}
