/* Interval arithmetic, and sums of multiples. Rounding is monotonic, so bounds that are worked out
 * in doubles hold for floats. For integers they are exact up to 2^53, and loose enough beyond. */
#include "jit/lang/varying.h"

#include <math.h>

#define LARGEST_WHOLE 0x1p62

static const interval unbounded = {-HUGE_VAL, HUGE_VAL};

facts facts_of(const value *v)
{
    if (v->kind == VALUE_NUMBER) {
        double real = number_real(v->operand);
        return (facts){isnan(real) ? unbounded : (interval){real, real}, true,
                       .offset = number_is_whole(v->operand) ? v->operand.as.integer : 0};
    }
    if (v->varying.facts)
        return *v->varying.facts;
    return (facts){plain_dtype(v) == LZ_BOOL ? (interval){0, 1} : unbounded, .term_count = -1};
}

facts facts_within(machine *m, interval bounds)
{
    return (facts){bounds, .term_count = 1, .terms = {{++m->objects, 1}}};
}

int64_t facts_scale(const facts *known, uint64_t atom)
{
    for (int i = 0; i < known->term_count; i++)
        if (known->terms[i].atom == atom)
            return known->terms[i].scale;
    return 0;
}

/* ---- Bounds ---- */

static double corner_of(op_id op, double a, double b)
{
    switch (op) {
    case OP_ADD:
        return a + b;
    case OP_SUBTRACT:
        return a - b;
    case OP_MULTIPLY:
        return a * b;
    case OP_DIVIDE:
        return a / b;
    case OP_FLOOR_DIVIDE:
        return floor(a / b);
    case OP_BITWISE_LEFT_SHIFT:
        return ldexp(a, (int)b);
    case OP_BITWISE_RIGHT_SHIFT:
        return floor(ldexp(a, -(int)b));
    default:
        return pow(a, b);
    }
}

/* For an operation that is monotonic in each operand. */
static interval corners_span(op_id op, interval a, interval b)
{
    interval all = {HUGE_VAL, -HUGE_VAL};
    for (int i = 0; i < 4; i++) {
        double corner = corner_of(op, i % 2 ? a.low : a.high, i / 2 ? b.low : b.high);
        if (isnan(corner))
            return unbounded;
        all = (interval){fmin(all.low, corner), fmax(all.high, corner)};
    }
    return all;
}

static bool power_bound(bool is_whole, interval a, interval b, interval *result)
{
    bool is_natural = b.low >= 0 && (is_whole || (b.low == b.high && b.low == floor(b.low)));
    double most = pow(fmax(1, fmax(-a.low, a.high)), b.high);
    if (a.low > 0 && (b.low >= 0 || !is_whole))
        *result = corners_span(OP_POW, a, b);
    else if (is_natural || (a.low >= 0 && b.low >= 0))
        *result = (interval){a.low >= 0 ? 0 : -most, most};
    else
        return false;
    return isfinite(result->high);
}

static bool bounds_combine(op_id op, bool is_whole, interval a, interval b, interval *result)
{
    bool divides = op == OP_DIVIDE || op == OP_FLOOR_DIVIDE || op == OP_REMAINDER;
    bool shifts = op == OP_BITWISE_LEFT_SHIFT || op == OP_BITWISE_RIGHT_SHIFT;
    if ((divides && b.low <= 0 && b.high >= 0) || (shifts && (b.low < 0 || b.high > 62)))
        return false;
    switch (op) {
    case OP_POW:
        return power_bound(is_whole, a, b, result);
    case OP_REMAINDER:
        *result = b.low > 0 ? (interval){0, b.high - is_whole} : (interval){b.low + is_whole, 0};
        return true;
    case OP_BITWISE_AND:
        *result = (interval){0, fmin(a.high, b.high)};
        return a.low >= 0 && b.low >= 0;
    case OP_BITWISE_OR:
    case OP_BITWISE_XOR:
        *result = (interval){0, a.high + b.high};
        return a.low >= 0 && b.low >= 0;
    default:
        *result = corners_span(op, a, b);
        /* The floor is that of the exact quotient, which may be just below the rounded one. */
        result->low -= op == OP_FLOOR_DIVIDE && !is_whole;
        return true;
    }
}

/* ---- Sums of multiples ---- */

static bool term_add(facts *sum, uint64_t atom, int64_t scale)
{
    int i = 0;
    while (i < sum->term_count && sum->terms[i].atom != atom)
        i++;
    if (i == MAX_TERMS)
        return false;
    if (i == sum->term_count) {
        sum->terms[sum->term_count].atom = atom;
        sum->terms[sum->term_count++].scale = 0;
    } else {
        sum->reaches_bounds = false;
    }
    if (__builtin_add_overflow(sum->terms[i].scale, scale, &sum->terms[i].scale))
        return false;
    if (sum->terms[i].scale == 0)
        sum->terms[i] = sum->terms[--sum->term_count];
    return true;
}

static bool multiple_add(facts *sum, const facts *added, int64_t times)
{
    int64_t product = 0;
    bool fits = added->term_count >= 0 && !__builtin_mul_overflow(added->offset, times, &product) &&
                !__builtin_add_overflow(sum->offset, product, &sum->offset);
    for (int i = 0; fits && i < added->term_count; i++)
        fits = !__builtin_mul_overflow(added->terms[i].scale, times, &product) &&
               term_add(sum, added->terms[i].atom, product);
    return fits;
}

static bool terms_combine(op_id op, const facts *a, const facts *b, facts *sum)
{
    if (op == OP_ADD || op == OP_SUBTRACT)
        return multiple_add(sum, a, 1) && multiple_add(sum, b, op == OP_ADD ? 1 : -1);
    if (op != OP_MULTIPLY || (a->term_count != 0 && b->term_count != 0))
        return false;
    return a->term_count == 0 ? multiple_add(sum, b, a->offset) : multiple_add(sum, a, b->offset);
}

static bool is_modest(interval bounds)
{
    return bounds.low >= -LARGEST_WHOLE && bounds.high <= LARGEST_WHOLE;
}

bool facts_combine(machine *m, op_id op, lz_dtype dtype, const facts *a, const facts *b,
                   facts *result)
{
    bool is_whole = dtype == LZ_INT64;
    interval bounds = unbounded;
    if (!bounds_combine(op, is_whole, a->bounds, b->bounds, &bounds) ||
        (is_whole && !(is_modest(bounds) && is_modest(a->bounds) && is_modest(b->bounds))))
        return false;
    *result = (facts){bounds, .reaches_bounds = a->reaches_bounds && b->reaches_bounds};
    if (!is_whole || !terms_combine(op, a, b, result))
        *result = facts_within(m, bounds);
    return true;
}
