/* Arrays made from a rule. Every value and extent reaches the kernel as an argument. */
#include "lazuli/creation.h"

#include "jit/base/numbers.h"
#include "jit/ops/elementwise.h"
#include "jit/ops/view.h"

#include <inttypes.h>
#include <math.h>

static bool creation_begin(call *c, lz_site site, const char *name, lz_context *context,
                           lz_dtype dtype)
{
    return call_begin(c, site, name, context) &&
           (dtype == LZ_NO_DTYPE || call_check_dtype(c, dtype));
}

static lz_dtype dtype_or(lz_dtype dtype, lz_dtype otherwise)
{
    return dtype == LZ_NO_DTYPE ? otherwise : dtype;
}

/* ---- One value everywhere ---- */

static node *node_full(call *c, lz_dtype dtype, const lz_shape *shape, lz_operand value)
{
    if (!call_check_shape(c, shape))
        return NULL;
    return node_broadcast(c, node_of_operand(c, value, dtype), shape);
}

static lz_array full_named(lz_site site, const char *name, lz_context *context, lz_dtype dtype,
                           lz_shape shape, lz_operand value)
{
    call c;
    bool began = creation_begin(&c, site, name, context, dtype);
    return call_finish(&c, began ? node_full(&c, dtype, &shape, value) : NULL);
}

static lz_array full_like_named(lz_site site, const char *name, lz_array model, lz_operand value)
{
    call c;
    node *like = call_begin_on(&c, site, name, model);
    return call_finish(&c, like ? node_full(&c, like->dtype, &like->shape, value) : NULL);
}

lz_array lz_scalar_at(lz_site site, lz_context *context, lz_dtype dtype, lz_operand value)
{
    return full_named(site, "scalar", context, dtype, (lz_shape){0}, value);
}

lz_array lz_full_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape,
                    lz_operand value)
{
    return full_named(site, "full", context, dtype, shape, value);
}

lz_array lz_zeros_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape)
{
    return full_named(site, "zeros", context, dtype, shape, lz_operand_float(0));
}

lz_array lz_ones_at(lz_site site, lz_context *context, lz_dtype dtype, lz_shape shape)
{
    return full_named(site, "ones", context, dtype, shape, lz_operand_float(1));
}

lz_array lz_full_like_at(lz_site site, lz_array model, lz_operand value)
{
    return full_like_named(site, "full_like", model, value);
}

lz_array lz_zeros_like_at(lz_site site, lz_array model)
{
    return full_like_named(site, "zeros_like", model, lz_operand_int(0));
}

lz_array lz_ones_like_at(lz_site site, lz_array model)
{
    return full_like_named(site, "ones_like", model, lz_operand_int(1));
}

/* ---- Sequences ---- */

static node *node_counting(call *c, int64_t count)
{
    return node_iota(c, position_dtype(count), count);
}

/* start + position * step, and at one position a given value, in a real float type. The product is
 * rounded as NumPy's is: a fused multiply-add would leave linspace(-1, 1, 11) without a zero. */
static node *node_ramp(call *c, lz_dtype dtype, int64_t count, double start, double step,
                       int64_t pinned_at, double pinned)
{
    node *positions = node_counting(c, count);
    if (!positions)
        return NULL;
    node *factors[] = {node_cast(c, positions, dtype),
                       node_scalar(c, dtype, lz_operand_float(step))};
    node *offsets = node_apply(c, OP_ROUNDED_PRODUCT, dtype, 2, factors);
    node *values = node_binary(c, OP_ADD, offsets, node_scalar(c, dtype, lz_operand_float(start)));
    node *place = node_scalar(c, positions->dtype, lz_operand_int(pinned_at));
    node *is_pinned = node_binary(c, OP_EQUAL, positions, place);
    return node_where(c, is_pinned, node_scalar(c, dtype, lz_operand_float(pinned)), values);
}

static bool number_is_real(lz_operand number)
{
    return number_is_whole(number) || number.kind == LZ_OPERAND_FLOAT;
}

typedef struct range {
    lz_operand start, stop, step;
    bool whole; /* all three are integers */
} range;

/* The number of elements, or more than SHAPE_MAX_SIZE if there are too many. */
static uint64_t whole_range_count(const range *r)
{
    bool down = number_real(r->step) < 0;
    lz_operand low = down ? r->stop : r->start, high = down ? r->start : r->stop;
    bool low_negative = number_real(low) < 0, high_negative = number_real(high) < 0;
    if (low_negative == high_negative ? high.as.natural <= low.as.natural : high_negative)
        return 0;
    uint64_t span = high.as.natural - low.as.natural;
    if (low_negative && !high_negative && span < high.as.natural)
        return UINT64_MAX;
    return (span - 1) / (down ? -r->step.as.natural : r->step.as.natural) + 1;
}

static bool range_count(call *c, const range *r, int64_t *count)
{
    double span = number_real(r->stop) - number_real(r->start), step = number_real(r->step);
    if (step == 0 || isnan(span / step)) {
        call_fail(c, LZ_ERROR_ARGUMENT, step == 0 ? "the step is 0" : "the length is NaN");
        return false;
    }
    /* A quotient that underflows still has the start in it. */
    double steps = span == 0 || signbit(span / step) ? 0 : fmax(ceil(span / step), 1);
    uint64_t total = r->whole ? whole_range_count(r) : (uint64_t)fmin(steps, 0x1p63);
    if (total > (uint64_t)SHAPE_MAX_SIZE) {
        call_fail(c, LZ_ERROR_LIMIT, "the range has more than 2^56 elements");
        return false;
    }
    *count = (int64_t)total;
    return true;
}

/* NumPy converts the first two elements to the type, and continues by their difference. */
static node *range_of_floats(call *c, const range *r, lz_dtype dtype, int64_t count)
{
    lz_dtype part = dtype_real(dtype), computed = dtype_computed(part);
    double first = float_round(number_real(r->start), lz_dtype_size(part));
    double second = float_round(number_real(r->start) + number_real(r->step), lz_dtype_size(part));
    double step = count > 2 ? second - first : 0;
    return node_cast(c, node_ramp(c, computed, count, first, step, 1, second), dtype);
}

static node *range_of_integers(call *c, const range *r, lz_dtype dtype, int64_t count)
{
    lz_operand step = r->step;
    if (!r->whole) {
        double start = number_real(r->start);
        double difference = trunc(start + number_real(step)) - trunc(start);
        step = lz_operand_int(fabs(difference) < 0x1p63 ? (int64_t)difference : 0);
    }
    node *positions = node_cast(c, node_counting(c, count), dtype);
    node *offsets = node_binary(c, OP_MULTIPLY, positions, node_scalar(c, dtype, step));
    return node_binary(c, OP_ADD, offsets, node_of_operand(c, r->start, dtype));
}

static node *node_range(call *c, const range *r, lz_dtype dtype)
{
    if (!number_is_real(r->start) || !number_is_real(r->stop) || !number_is_real(r->step))
        return call_fail(c, LZ_ERROR_TYPE, "start, stop and step must be real numbers, not arrays");
    int64_t count;
    if (!range_count(c, r, &count))
        return NULL;
    bool fit = number_fits(r->start, LZ_INT64) && number_fits(r->stop, LZ_INT64);
    dtype = dtype_or(dtype, r->whole && fit ? LZ_INT64 : LZ_FLOAT64);
    if (count == 0)
        return node_empty(c, dtype, &(lz_shape){.rank = 1});
    if (dtype == LZ_BOOL && count > 2)
        return call_fail(c, LZ_ERROR_TYPE, "a range of bool has at most 2 elements");
    if (dtype == LZ_BOOL)
        return node_cast(c, range_of_floats(c, r, LZ_FLOAT32, count), dtype);
    return dtype_is_integer(dtype) ? range_of_integers(c, r, dtype, count)
                                   : range_of_floats(c, r, dtype, count);
}

lz_array lz_arange_at(lz_site site, lz_context *context, lz_dtype dtype, lz_operand start,
                      lz_operand stop, lz_operand step)
{
    call c;
    bool whole = number_is_whole(start) && number_is_whole(stop) && number_is_whole(step);
    bool began = creation_begin(&c, site, "arange", context, dtype);
    return call_finish(&c,
                       began ? node_range(&c, &(range){start, stop, step, whole}, dtype) : NULL);
}

/* NumPy spaces the values in float64 whatever the type; so do devices that have it. */
static node *node_spaced(call *c, double start, double stop, int64_t count, bool endpoint)
{
    int64_t intervals = endpoint ? count - 1 : count;
    double step = (stop - start) / (double)(intervals > 0 ? intervals : 1);
    lz_dtype dtype = call_limits(c)->doubles ? LZ_FLOAT64 : LZ_FLOAT32;
    return node_ramp(c, dtype, count, start, step, endpoint && count > 1 ? count - 1 : -1, stop);
}

static node *node_linspace(call *c, lz_dtype dtype, lz_operand start, lz_operand stop,
                           int64_t count, bool endpoint)
{
    if (number_default_dtype(start) == LZ_NO_DTYPE || number_default_dtype(stop) == LZ_NO_DTYPE)
        return call_fail(c, LZ_ERROR_TYPE, "start and stop must be numbers, not arrays");
    if (count < 0)
        return call_fail(c, LZ_ERROR_ARGUMENT, "the count, %" PRId64 ", is negative", count);
    bool is_complex = !number_is_real(start) || !number_is_real(stop);
    dtype = dtype_or(dtype, is_complex ? LZ_COMPLEX128 : LZ_FLOAT64);
    node *values = node_spaced(c, number_real(start), number_real(stop), count, endpoint);
    if (values && is_complex) {
        double from = number_imaginary(start), to = number_imaginary(stop);
        values = node_binary(c, OP_COMPLEX, values, node_spaced(c, from, to, count, endpoint));
    }
    return node_cast(c, dtype_is_integer(dtype) ? node_unary(c, OP_FLOOR, values) : values, dtype);
}

lz_array lz_linspace_at(lz_site site, lz_context *context, lz_dtype dtype, lz_operand start,
                        lz_operand stop, int64_t count, bool endpoint)
{
    call c;
    bool began = creation_begin(&c, site, "linspace", context, dtype);
    return call_finish(&c, began ? node_linspace(&c, dtype, start, stop, count, endpoint) : NULL);
}

static node *node_eye(call *c, lz_dtype dtype, int64_t rows, int64_t columns, int64_t diagonal)
{
    lz_shape shape = {2, {rows, columns}};
    if (!call_check_shape(c, &shape))
        return NULL;
    lz_dtype index = position_dtype(greatest(rows, columns));
    diagonal = clamped(diagonal, -rows, columns);
    node *row = node_positions(c, index, &shape, 0), *column = node_positions(c, index, &shape, 1);
    node *above = node_binary(c, OP_SUBTRACT, column, row);
    node *wanted = node_scalar(c, index, lz_operand_int(diagonal));
    return node_cast(c, node_binary(c, OP_EQUAL, above, wanted), dtype_or(dtype, LZ_FLOAT64));
}

lz_array lz_eye_at(lz_site site, lz_context *context, lz_dtype dtype, int64_t rows, int64_t columns,
                   int64_t diagonal)
{
    call c;
    bool began = creation_begin(&c, site, "eye", context, dtype);
    return call_finish(&c, began ? node_eye(&c, dtype, rows, columns, diagonal) : NULL);
}
