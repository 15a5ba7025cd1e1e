/* arange and linspace, which round at each step just where NumPy does. */
#include "jit/ops/sequences.h"

#include "jit/ops/axes.h"
#include "jit/ops/elementwise.h"
#include "jit/ops/reduction.h"
#include "jit/ops/view.h"
#include "lazuli/creation.h"

#include <inttypes.h>
#include <math.h>

lz_dtype dtype_available(const call *c, lz_dtype dtype)
{
    return dtype_needs_doubles(dtype) && !call_limits(c)->doubles ? dtype_single(dtype) : dtype;
}

static node *node_counting(call *c, int64_t count)
{
    return node_iota(c, position_dtype(count), count);
}

/* Values of a real float type are held in the type that it is computed in. */
static node *node_real(call *c, lz_dtype dtype, double number)
{
    number = float_round(number, dtype);
    return node_scalar(c, dtype_computed(dtype), lz_operand_float(number));
}

/* A fused multiply-add would leave linspace(-1, 1, 11) without a zero. */
static node *node_product(call *c, lz_dtype dtype, node *a, node *b)
{
    op_id op = call_math(c) == LZ_MATH_FAST ? OP_ROUNDED_PRODUCT : OP_MULTIPLY;
    return node_terms(c, node_apply(c, op, dtype_computed(dtype), 2, (node *[]){a, b}), dtype);
}

static node *node_pinned(call *c, node *positions, int64_t at, node *pinned, node *values)
{
    if (!positions)
        return NULL;
    node *place = node_scalar(c, positions->dtype, lz_operand_int(at));
    return node_where(c, node_binary(c, OP_EQUAL, positions, place), pinned, values);
}

static bool number_is_real(lz_operand number)
{
    return number_is_whole(number) || number.kind == LZ_OPERAND_FLOAT;
}

/* ---- arange ---- */

typedef struct range {
    typed_number start, stop, step;
    bool whole; /* all three are integers */
} range;

/* The number of elements, or more than SHAPE_MAX_SIZE if there are too many. */
static uint64_t whole_range_count(const range *r)
{
    bool down = number_real(r->step.number) < 0;
    lz_operand low = down ? r->stop.number : r->start.number,
               high = down ? r->start.number : r->stop.number;
    bool low_negative = number_real(low) < 0, high_negative = number_real(high) < 0;
    if (low_negative == high_negative ? high.as.natural <= low.as.natural : high_negative)
        return 0;
    uint64_t span = high.as.natural - low.as.natural;
    if (low_negative && !high_negative && span < high.as.natural)
        return UINT64_MAX;
    return (span - 1) / (down ? -r->step.number.as.natural : r->step.number.as.natural) + 1;
}

static bool range_count(call *c, const range *r, int64_t *count)
{
    typed_number span = typed_apply(OP_SUBTRACT, r->stop, r->start);
    double quotient = number_real(typed_apply(OP_DIVIDE, span, r->step).number);
    bool stands_still = number_real(r->step.number) == 0;
    if (stands_still || isnan(quotient)) {
        call_fail(c, LZ_ERROR_ARGUMENT, stands_still ? "the step is 0" : "the length is NaN");
        return false;
    }
    /* A quotient that underflows still has the start in it. */
    double steps = number_real(span.number) == 0 || signbit(quotient) ? 0 : fmax(ceil(quotient), 1);
    uint64_t total = r->whole ? whole_range_count(r) : (uint64_t)fmin(steps, 0x1p63);
    if (total > (uint64_t)SHAPE_MAX_SIZE) {
        call_fail(c, LZ_ERROR_LIMIT, "the range has more than 2^56 elements");
        return false;
    }
    *count = (int64_t)total;
    return true;
}

/* The second element, of a range that has one. */
static lz_operand range_second(const range *r)
{
    lz_operand start = r->start.number, step = r->step.number;
    if (!number_is_whole(start) || !number_is_whole(step))
        return typed_apply(OP_ADD, r->start, r->step).number;
    uint64_t sum = start.as.natural + step.as.natural;
    bool carries = sum < step.as.natural;
    bool negative = number_is_negative(start) + number_is_negative(step) > carries;
    return negative ? lz_operand_int((int64_t)sum) : lz_operand_uint(sum);
}

/* NumPy converts the first two elements to the type, and continues by their difference. */
static node *range_of_floats(call *c, const range *r, lz_dtype dtype, int64_t count)
{
    lz_dtype part = dtype_real(dtype), computed = dtype_computed(part);
    double first = float_round(number_real(r->start.number), part);
    double second = float_round(number_real(range_second(r)), part);
    /* Arithmetic can miss the second element, or else the sign of a first that is zero. */
    bool pins_first = first == 0;
    node *positions = node_counting(c, count);
    node *step = node_real(c, computed, count > 2 || pins_first ? second - first : 0);
    node *offsets = node_product(c, computed, node_cast(c, positions, computed), step);
    node *values = node_binary(c, OP_ADD, offsets, node_real(c, computed, first));
    node *pinned = node_real(c, computed, pins_first ? first : second);
    return node_cast(c, node_pinned(c, positions, !pins_first, pinned, values), dtype);
}

static node *range_of_integers(call *c, const range *r, lz_dtype dtype, int64_t count)
{
    lz_operand second = count > 1 ? range_second(r) : r->start.number;
    node *first = node_of_operand(c, r->start.number, dtype);
    if (!number_fits(second, dtype))
        return call_fail(c, LZ_ERROR_ARGUMENT, "the second element is out of range for %s",
                         lz_dtype_name(dtype));
    uint64_t step = scalar_from_number(second, dtype).words[0] -
                    scalar_from_number(r->start.number, dtype).words[0];
    node *positions = node_cast(c, node_counting(c, count), dtype);
    node *offsets =
        node_binary(c, OP_MULTIPLY, positions, node_scalar(c, dtype, lz_operand_uint(step)));
    return node_binary(c, OP_ADD, offsets, first);
}

static bool bound_suits_int64(typed_number bound)
{
    return typed_type(bound).dtype != LZ_UINT64;
}

static node *node_range(call *c, const range *r, lz_dtype dtype)
{
    if (!number_is_real(r->start.number) || !number_is_real(r->stop.number) ||
        !number_is_real(r->step.number))
        return call_fail(c, LZ_ERROR_TYPE, "start, stop and step must be real numbers, not arrays");
    int64_t count;
    if (!range_count(c, r, &count))
        return NULL;
    bool fit =
        bound_suits_int64(r->start) && bound_suits_int64(r->stop) && bound_suits_int64(r->step);
    if (dtype == LZ_NO_DTYPE)
        dtype = r->whole && fit ? LZ_INT64 : LZ_FLOAT64;
    if (count == 0)
        return node_empty(c, dtype, &(lz_shape){.rank = 1});
    if (dtype == LZ_BOOL && count > 2)
        return call_fail(c, LZ_ERROR_TYPE, "a range of bool has at most 2 elements");
    if (dtype == LZ_BOOL)
        return node_cast(c, range_of_floats(c, r, LZ_FLOAT32, count), dtype);
    return dtype_is_integer(dtype) ? range_of_integers(c, r, dtype, count)
                                   : range_of_floats(c, r, dtype, count);
}

lz_array range_make(lz_site site, lz_context *context, lz_dtype dtype, typed_number start,
                    typed_number stop, typed_number step)
{
    call c;
    range r = {start, stop, step,
               number_is_whole(start.number) && number_is_whole(stop.number) &&
                   number_is_whole(step.number)};
    bool began = call_begin(&c, site, "arange", context) &&
                 (dtype == LZ_NO_DTYPE || call_check_dtype(&c, dtype));
    return call_finish(&c, began ? node_range(&c, &r, dtype) : NULL);
}

lz_array lz_arange_at(lz_site site, lz_context *context, lz_dtype dtype, lz_operand start,
                      lz_operand stop, lz_operand step)
{
    return range_make(site, context, dtype, typed_plain(start), typed_plain(stop),
                      typed_plain(step));
}

/* ---- linspace ---- */

typedef struct spacing {
    lz_dtype dtype; /* the real float type to compute in */
    int64_t count;
    bool endpoint;
    bool is_part; /* of complex numbers, which NumPy divides by way of a reciprocal */
} spacing;

static double spacing_intervals(const spacing *s)
{
    int64_t intervals = s->count - s->endpoint;
    return float_round(intervals > 0 ? (double)intervals : 1, s->dtype);
}

/* In float64, where division is exact in every math mode. Rounding again does no harm. */
static node *spacing_divide(call *c, const spacing *s, node *dividend)
{
    lz_dtype wide = dtype_available(c, LZ_FLOAT64);
    node *divisor = node_real(c, wide, spacing_intervals(s));
    return node_terms(c, node_binary(c, OP_DIVIDE, node_cast(c, dividend, wide), divisor),
                      s->dtype);
}

static node *spacing_finish(call *c, const spacing *s, node *positions, node *offsets, node *start,
                            node *stop)
{
    node *values = node_binary(c, OP_ADD, offsets, start);
    int64_t last = s->endpoint && s->count > 1 ? s->count - 1 : -1;
    return node_cast(c, node_pinned(c, positions, last, stop, values), s->dtype);
}

/* Where the step underflows to zero, the positions are divided instead of the span. */
static node *spacing_of_numbers(call *c, const spacing *s, double start, double stop)
{
    double span = float_round(stop - start, s->dtype), intervals = spacing_intervals(s);
    double step = float_round(s->is_part ? span * (1 / intervals) : span / intervals, s->dtype);
    node *positions = node_counting(c, s->count), *factors = node_terms(c, positions, s->dtype);
    if (step == 0 && span != 0) {
        factors = spacing_divide(c, s, factors);
        step = span;
    }
    node *offsets = node_product(c, s->dtype, factors, node_real(c, s->dtype, step));
    return spacing_finish(c, s, positions, offsets, node_real(c, s->dtype, start),
                          node_real(c, s->dtype, stop));
}

/* The same on the device. As in NumPy, one step of zero changes the method for all. */
static node *spacing_of_arrays(call *c, const spacing *s, node *start, node *stop)
{
    start = node_terms(c, start, s->dtype);
    stop = node_terms(c, stop, s->dtype);
    node *span = node_terms(c, node_binary(c, OP_SUBTRACT, stop, start), s->dtype);
    if (!span || !rank_check(c, span->shape.rank + 1))
        return NULL;
    node *positions = node_align(c, node_counting(c, s->count), 0, span->shape.rank);
    node *factors = node_terms(c, positions, s->dtype), *step;
    if (s->is_part) {
        step = node_product(c, s->dtype, span, node_real(c, s->dtype, 1 / spacing_intervals(s)));
    } else {
        step = spacing_divide(c, s, span);
        node *is_zero = node_unary(c, OP_LOGICAL_NOT, step);
        node *any = node_combine(c, COMBINE_SUM, (1U << span->shape.rank) - 1, is_zero);
        factors = node_where(c, any, spacing_divide(c, s, factors), factors);
        step = node_where(c, any, span, step);
    }
    return spacing_finish(c, s, positions, node_product(c, s->dtype, factors, step), start, stop);
}

node *node_spaced(call *c, lz_dtype dtype, double start, double stop, int64_t count)
{
    return spacing_of_numbers(c, &(spacing){dtype, count, .endpoint = true}, start, stop);
}

/* `part` is OP_REAL or OP_IMAG, and `common` the type that the bounds are taken in. */
static node *spacing_of_part(call *c, const spacing *s, const lz_operand *bounds, lz_dtype common,
                             op_id part)
{
    if (bounds[0].kind == LZ_OPERAND_ARRAY || bounds[1].kind == LZ_OPERAND_ARRAY) {
        node *start = node_unary(c, part, node_of_operand(c, bounds[0], common));
        node *stop = node_unary(c, part, node_of_operand(c, bounds[1], common));
        return spacing_of_arrays(c, s, start, stop);
    }
    double (*part_of)(lz_operand) = part == OP_REAL ? number_real : number_imaginary;
    return spacing_of_numbers(c, s, part_of(bounds[0]), part_of(bounds[1]));
}

static node *node_linspace(call *c, lz_dtype dtype, const lz_operand *bounds, int64_t count,
                           bool endpoint)
{
    operand_type types[2];
    for (int i = 0; i < 2; i++) {
        node *array = bounds[i].kind == LZ_OPERAND_ARRAY ? call_node(c, bounds[i].as.array) : NULL;
        types[i] = (operand_type){array ? array->dtype : number_default_dtype(bounds[i]), !array};
        if (types[i].dtype == LZ_NO_DTYPE)
            return call_fail(c, LZ_ERROR_ARGUMENT, "a bound is neither an array nor a number");
    }
    if (count < 0)
        return call_fail(c, LZ_ERROR_ARGUMENT, "the count, %" PRId64 ", is negative", count);
    lz_dtype common = promotion_resolve(OP_DIVIDE, types).result;
    dtype = dtype == LZ_NO_DTYPE ? common : dtype;
    common = dtype_available(c, common);
    spacing s = {dtype_real(common), count, endpoint, dtype_is_complex(common)};
    node *values = spacing_of_part(c, &s, bounds, common, OP_REAL);
    if (values && s.is_part)
        values =
            node_binary(c, OP_COMPLEX, values, spacing_of_part(c, &s, bounds, common, OP_IMAG));
    return node_cast(c, dtype_is_integer(dtype) ? node_unary(c, OP_FLOOR, values) : values, dtype);
}

lz_array lz_linspace_at(lz_site site, lz_context *context, lz_dtype dtype, lz_operand start,
                        lz_operand stop, int64_t count, bool endpoint)
{
    call c;
    const lz_operand bounds[] = {start, stop};
    bool began = call_begin(&c, site, "linspace", context) &&
                 (dtype == LZ_NO_DTYPE || call_check_dtype(&c, dtype));
    return call_finish(&c, began ? node_linspace(&c, dtype, bounds, count, endpoint) : NULL);
}
