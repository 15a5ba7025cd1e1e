/* Templates for integer types: see codegen/spell_template.h. Literals are cast to the type because
 * a vector of chars or shorts does not mix with an int. */

static TYPE lz_wrapping_negate_TYPE(TYPE a)
{
    return as_TYPE((UNSIGNED)(-as_UNSIGNED(a)));
}

static TYPE lz_signed_abs_TYPE(TYPE a)
{
    return a < (TYPE)0 ? lz_wrapping_negate_TYPE(a) : a;
}

static TYPE lz_unsigned_divide_TYPE(TYPE a, TYPE b)
{
    TYPE quotient = a / max(b, (TYPE)1);
    return b == (TYPE)0 ? (TYPE)0 : quotient;
}

/* NVIDIA's compiler gets the constant 1 over a ushort wrong, so this does not divide. */
static TYPE lz_unsigned_reciprocal_TYPE(TYPE a)
{
    return a == (TYPE)1 ? (TYPE)1 : (TYPE)0;
}

static TYPE lz_unsigned_remainder_TYPE(TYPE a, TYPE b)
{
    return a % max(b, (TYPE)1);
}

/* Dividing by 0, or the most negative value by -1, can trap. */
static TYPE lz_safe_divisor_TYPE(TYPE b)
{
    return b == (TYPE)0 || b == (TYPE)-1 ? (TYPE)1 : b;
}

static TYPE lz_signed_floor_divide_TYPE(TYPE a, TYPE b)
{
    TYPE divisor = lz_safe_divisor_TYPE(b);
    TYPE quotient = a / divisor;
    quotient -= quotient * divisor != a && (a ^ b) < (TYPE)0 ? (TYPE)1 : (TYPE)0;
    return b == (TYPE)0 ? (TYPE)0 : b == (TYPE)-1 ? lz_wrapping_negate_TYPE(a) : quotient;
}

static TYPE lz_signed_fmod_TYPE(TYPE a, TYPE b)
{
    return a % lz_safe_divisor_TYPE(b);
}

static TYPE lz_signed_remainder_TYPE(TYPE a, TYPE b)
{
    TYPE rest = lz_signed_fmod_TYPE(a, b);
    return rest + (rest != (TYPE)0 && (rest ^ b) < (TYPE)0 ? b : (TYPE)0);
}

static TYPE lz_unsigned_pow_TYPE(TYPE base, TYPE exponent)
{
    WIDE power = (WIDE)1, factor = base;
    while (ANY(exponent != (TYPE)0)) {
        power *= (exponent & (TYPE)1) != (TYPE)0 ? factor : (WIDE)1;
        factor *= factor;
        exponent >>= (TYPE)1;
    }
    return (TYPE)power;
}

/* A negative power rounds toward zero, which leaves only those of 1 and -1. */
static TYPE lz_signed_pow_TYPE(TYPE base, TYPE exponent)
{
    TYPE count = exponent < (TYPE)0 ? exponent & (TYPE)1 : exponent;
    TYPE power = as_TYPE(lz_unsigned_pow_UNSIGNED(as_UNSIGNED(base), as_UNSIGNED(count)));
    return exponent < (TYPE)0 && base != (TYPE)1 && base != (TYPE)-1 ? (TYPE)0 : power;
}

static TYPE lz_left_shift_TYPE(TYPE a, TYPE count)
{
    TYPE shifted = as_TYPE((UNSIGNED)(as_UNSIGNED(a) << as_UNSIGNED(count)));
    return as_UNSIGNED(count) < (UNSIGNED)BITS ? shifted : (TYPE)0;
}

static TYPE lz_unsigned_right_shift_TYPE(TYPE a, TYPE count)
{
    return count < (TYPE)BITS ? a >> count : (TYPE)0;
}

static TYPE lz_signed_right_shift_TYPE(TYPE a, TYPE count)
{
    return a >> as_TYPE(min(as_UNSIGNED(count), (UNSIGNED)(BITS - 1)));
}

/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): its first two words where `pair` is even,
 * and its last two where it is odd. */
static INLINE TYPE lz_philox_TYPE(TYPE low, TYPE high, TYPE key, TYPE pair)
{
    WORDS word0 = convert_WORDS(low), word1 = convert_WORDS(low >> 32);
    WORDS word2 = convert_WORDS(high), word3 = convert_WORDS(high >> 32);
    WORDS key0 = convert_WORDS(key), key1 = convert_WORDS(key >> 32);
#pragma unroll
    for (int pass = 0; pass < 10; pass++) {
        TYPE product0 = convert_TYPE(word0) * 0xD2511F53UL;
        TYPE product2 = convert_TYPE(word2) * 0xCD9E8D57UL;
        word0 = convert_WORDS(product2 >> 32) ^ word1 ^ key0;
        word1 = convert_WORDS(product2);
        word2 = convert_WORDS(product0 >> 32) ^ word3 ^ key1;
        word3 = convert_WORDS(product0);
        key0 += 0x9E3779B9U;
        key1 += 0xBB67AE85U;
    }
    TYPE first = convert_TYPE(word0) | convert_TYPE(word1) << 32;
    TYPE last = convert_TYPE(word2) | convert_TYPE(word3) << 32;
    return first ^ ((first ^ last) & (0UL - (pair & 1UL)));
}

/* The leading 16 bits, of which the last is set if any after it were. A float holds that exactly,
 * and it rounds to the same bfloat16. */
static TYPE lz_round_to_odd_TYPE(TYPE a)
{
    UNSIGNED bits = as_UNSIGNED(a), dropped = ~(UNSIGNED)0 >> clz(abs(a) | (UNSIGNED)1) >> 16;
    return as_TYPE((bits | ((bits & dropped) + dropped)) & ~dropped);
}
