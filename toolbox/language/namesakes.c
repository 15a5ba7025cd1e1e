/* NumPy's resize and gradient. The toolbox's functions of those names are for images. */
#include "toolbox/language/bindings.h"

#include "support/shapes.h"

/* The elements in row-major order, repeated as often as the new shape needs. */
static void call_resize(lz_invocation *call, void *data)
{
    (void)data;
    lz_array flat = lz_ravel(lz_argument_array(call, 0));
    lz_shape shape = lz_argument_integers(call, 1);
    lz_array zeros = lz_zeros(lz_invocation_context(call), lz_dtype_of(flat), shape);
    int64_t size = lz_size(zeros), own = lz_size(flat);
    if (size <= 0 || own <= 0)
        lz_return(call, zeros);
    else
        lz_return(call,
                  lz_reshape(lz_index(lz_tile(flat, (size + own - 1) / own), LZ_TO(size)), shape));
}

/* ---- gradient ---- */

/* `count` elements of the last axis. */
static lz_array stretch(lz_invocation *call, lz_array x, int64_t start, int64_t count)
{
    return lz_index(x, LZ_ELLIPSIS, LZ_SLICE(start, start + count));
}

/* The weighted sum of three neighbours, for `count` places from `start`. */
static lz_array stencil(lz_invocation *call, lz_array f, int64_t start, int64_t count,
                        const lz_operand weights[3])
{
    lz_array terms[3];
    for (int k = 0; k < 3; k++)
        terms[k] = lz_mul(weights[k], stretch(call, f, start + k, count));
    return lz_add(lz_add(terms[0], terms[1]), terms[2]);
}

static lz_array difference(lz_invocation *call, lz_array f, int64_t start, int64_t apart,
                           int64_t count, lz_operand distance)
{
    return lz_div(lz_sub(stretch(call, f, start + apart, count), stretch(call, f, start, count)),
                  distance);
}

/* A plain spacing is a double here, and so stays weak. */
typedef struct spacing {
    bool is_plain;
    double number;
    lz_array array;
} spacing;

static lz_operand spacing_times(lz_invocation *call, const spacing *h, double factor)
{
    return h->is_plain ? LZ_OPERAND(factor * h->number) : LZ_OPERAND(lz_mul(factor, h->array));
}

static lz_operand spacing_into(lz_invocation *call, const spacing *h, double dividend)
{
    return h->is_plain ? LZ_OPERAND(dividend / h->number) : LZ_OPERAND(lz_div(dividend, h->array));
}

static lz_array slope_even(lz_invocation *call, lz_array f, const spacing *h, int order)
{
    static const double one_sided[2][3] = {{-1.5, 2, -0.5}, {0.5, -2, 1.5}};
    int64_t n = lz_extent(f, -1);
    lz_array ends[2];
    for (int side = 0; side < 2; side++) {
        int64_t start = side ? n - 1 - order : 0;
        lz_operand weights[3];
        for (int k = 0; k < 3 && order == 2; k++)
            weights[k] = spacing_into(call, h, one_sided[side][k]);
        ends[side] = order == 2 ? stencil(call, f, start, 1, weights)
                                : difference(call, f, start, 1, 1, spacing_times(call, h, 1));
    }
    lz_array middle = difference(call, f, 0, 2, n - 2, spacing_times(call, h, 2));
    return lz_concatenate(-1, ends[0], middle, ends[1]);
}

/* The slopes of the parabolas through three points, at the first, middle or last of them. */
static lz_array slope_of_parabolas(lz_invocation *call, lz_array f, lz_array gaps, int64_t start,
                                   int64_t count, int point)
{
    lz_array left = stretch(call, gaps, start, count),
             right = stretch(call, gaps, start + 1, count);
    lz_array both = lz_add(left, right);
    lz_array tops[3][3] = {
        {lz_negative(lz_add(lz_mul(2, left), right)), both, lz_negative(left)},
        {lz_negative(right), lz_sub(right, left), left},
        {right, lz_negative(both), lz_add(lz_mul(2, right), left)},
    };
    lz_array bottoms[] = {lz_mul(left, both), lz_mul(left, right), lz_mul(right, both)};
    lz_operand weights[3];
    for (int k = 0; k < 3; k++)
        weights[k] = LZ_OPERAND(lz_div(tops[point][k], bottoms[k]));
    return stencil(call, f, start, count, weights);
}

/* As in NumPy, coordinates that are evenly spaced get the simpler formula. */
static lz_array slope_at_coordinates(lz_invocation *call, lz_array f, lz_array places, int order)
{
    int64_t n = lz_extent(f, -1);
    if (lz_rank(places) != 1 || lz_size(places) != n)
        return lz_failure(lz_invocation_context(call), "gradient", LZ_ERROR_SHAPE,
                          "a spacing is a number, or has a coordinate for each place on its axis");
    if (!dtype_is_inexact(lz_dtype_of(places)))
        places = lz_astype(places, dtype_widest(call, lz_dtype_of(places)));
    lz_array gaps = lz_diff(places), ends[2];
    for (int side = 0; side < 2; side++) {
        int64_t start = side ? n - 1 - order : 0;
        ends[side] = order == 2
                         ? slope_of_parabolas(call, f, gaps, start, 1, 2 * side)
                         : difference(call, f, start, 1, 1, LZ_OPERAND(lz_index(gaps, start)));
    }
    lz_array middle = slope_of_parabolas(call, f, gaps, 0, n - 2, 1);
    spacing first = {.array = lz_index(gaps, 0)};
    return lz_where(lz_all(lz_equal(gaps, first.array)), slope_even(call, f, &first, order),
                    lz_concatenate(-1, ends[0], middle, ends[1]));
}

/* Along the last axis. `given` is the argument with the spacing, or -1. */
static lz_array slope_of(lz_invocation *call, lz_array f, int given, int order)
{
    if (lz_status_of(f) != LZ_OK)
        return f;
    if (lz_extent(f, -1) <= order)
        return lz_failure(lz_invocation_context(call), "gradient", LZ_ERROR_SHAPE,
                          "each axis needs more elements than edge_order");
    spacing h = {given < 0 || lz_argument_kind_of(call, given) == LZ_ARGUMENT_NUMBER, .number = 1};
    if (!h.is_plain)
        h.array = lz_argument_array(call, given);
    else if (given >= 0)
        h.number = lz_argument_real(call, given);
    bool is_even = h.is_plain || lz_rank(h.array) == 0;
    return lz_astype(is_even ? slope_even(call, f, &h, order)
                             : slope_at_coordinates(call, f, h.array, order),
                     lz_dtype_of(f));
}

static void call_gradient(lz_invocation *call, void *data)
{
    (void)data;
    lz_array f = lz_argument_array(call, 0), slopes[LZ_MAX_RANK];
    size_t spacings = lz_argument_length(call, 1);
    lz_axes axes = argument_axes(call, 2);
    int order = argument_int(call, 3), count = axes.listed ? axes.count : lz_rank(f);
    if (order != 1 && order != 2)
        lz_invocation_fail(call, LZ_ERROR_ARGUMENT, "edge_order must be 1 or 2");
    else if (spacings > 1 && spacings != (size_t)count)
        lz_invocation_fail(call, LZ_ERROR_ARGUMENT, "give one spacing, or one for each axis");
    if (lz_invocation_status(call) != LZ_OK)
        return;
    if (!dtype_is_inexact(lz_dtype_of(f)))
        f = lz_astype(f, dtype_widest(call, lz_dtype_of(f)));
    for (int k = 0; k < count; k++) {
        int axis = axes.listed ? axes.items[k] : k;
        int given = spacings == 0 ? -1 : lz_argument_item(call, 1, spacings == 1 ? 0 : (size_t)k);
        slopes[k] = lz_moveaxis(slope_of(call, lz_moveaxis(f, axis, -1), given, order), -1, axis);
    }
    if (count == 1)
        lz_return(call, slopes[0]);
    else
        lz_return_tuple(call, (size_t)count, slopes);
}

const binding namesake_bindings[] = {
    {"np.resize(a, new_shape)", .function = call_resize},
    {"np.gradient(f, *varargs, axis=None, edge_order=1)", .function = call_gradient},
    {0}};
