#include "toolbox/sampling/sampler.h"

#include <math.h>

enum {
    MOST_NEIGHBOURS = 4
};

static const double pi = 3.14159265358979323846;

/* What one axis contributes. With two neighbours the only weight is the second one's. */
typedef struct neighbours {
    int count;
    lz_array fraction; /* of the way from one element to the next */
    lz_array indices[MOST_NEIGHBOURS], weights[MOST_NEIGHBOURS];
    bool coincide; /* on an element, both of a pair are that element */
    bool modest;   /* the values come from integers, so they are finite, and so is any difference */
} neighbours;

bool sampler_check(task *t, const sampler *how)
{
    return choice_check(t, "lz_interpolation", (int)how->method, LZ_SHARP_CUBIC) &&
           choice_check(t, "lz_pad_mode", (int)how->border, LZ_PAD_WRAP);
}

static lz_array index_fold(task *t, lz_array index, int64_t extent, lz_pad_mode border)
{
    if (border == LZ_PAD_CONSTANT || border == LZ_PAD_EDGE || extent == 1)
        return lz_clip(index, 0, extent - 1);
    if (border == LZ_PAD_WRAP)
        return lz_remainder(index, extent);
    int64_t mirror = border == LZ_PAD_SYMMETRIC ? 2 * extent - 1 : 2 * extent - 2;
    lz_array phase = lz_remainder(index, border == LZ_PAD_SYMMETRIC ? mirror + 1 : mirror);
    return lz_minimum(phase, lz_sub(mirror, phase));
}

static void cubic_weigh(task *t, lz_array fraction, double a, lz_array *weights)
{
    lz_array rest = lz_sub(1, fraction), outer = lz_mul(a, lz_mul(fraction, rest));
    lz_array step = lz_mul(lz_square(fraction), lz_sub(3, lz_mul(2, fraction)));
    weights[0] = lz_mul(outer, rest);
    weights[3] = lz_mul(outer, fraction);
    weights[1] = lz_sub(lz_sub(1, step), weights[3]);
    weights[2] = lz_sub(step, weights[0]);
}

/* Their indices may lie outside the array. */
static neighbours neighbours_find(task *t, lz_array x, lz_array position, int64_t size,
                                  lz_interpolation method)
{
    lz_array whole = lz_floor(position);
    /* Adding a half first would round, and take some positions to the further element. */
    if (method == LZ_NEAREST)
        whole = lz_where(lz_less(lz_sub(position, whole), 0.5), whole, lz_add(whole, 1));
    lz_array fraction =
        lz_astype(lz_sub(position, whole), dtype_real(working_dtype(t, lz_dtype_of(x))));
    neighbours found = {
        .count = 1, .fraction = fraction, .modest = !dtype_is_inexact(lz_dtype_of(x))};
    if (method == LZ_LINEAR || method == LZ_COSINE) {
        found.count = 2;
        found.weights[0] =
            method == LZ_LINEAR ? fraction : lz_sub(0.5, lz_mul(0.5, lz_cos(lz_mul(pi, fraction))));
    } else if (method == LZ_CUBIC || method == LZ_SHARP_CUBIC) {
        found.count = 4;
        cubic_weigh(t, fraction, method == LZ_CUBIC ? -0.5 : -1, found.weights);
    }
    /* Only a double can lie beyond 32 bits and still between two elements. */
    bool wide = size > INT32_MAX / 2 || lz_dtype_of(position) == LZ_FLOAT64;
    lz_array index = lz_astype(whole, wide ? LZ_INT64 : LZ_INT32);
    for (int k = 0; k < found.count; k++) {
        int offset = k - (found.count - 1) / 2;
        found.indices[k] = offset == 0 ? index : lz_add(index, offset);
    }
    return found;
}

/* The element itself where `is_exact`, and yet with the derivatives of the blend. */
static lz_array blend_unless(task *t, lz_array is_exact, lz_array element, lz_array blend)
{
    return lz_with_slope(lz_where(is_exact, element, blend), blend, lz_ones_like(blend));
}

/* Equal ends come back exactly. The difference of floats is not taken, since it may overflow. */
static lz_array pair_blend(task *t, const neighbours *around, lz_array from, lz_array to)
{
    lz_array share = around->weights[0];
    if (around->modest)
        return lz_fma(share, lz_sub(to, from), from);
    lz_array is_exact = lz_equal(from, to);
    if (!around->coincide)
        is_exact = lz_logical_or(is_exact, lz_equal(share, 0));
    return blend_unless(t, is_exact, from, lz_fma(share, to, lz_mul(lz_sub(1, share), from)));
}

/* A neighbour whose weight is zero is no term, and so its NaN or infinity does not count. */
static lz_array neighbours_blend(task *t, const neighbours *around, const lz_array *values)
{
    if (around->count == 1)
        return values[0];
    if (around->count == 2)
        return pair_blend(t, around, values[0], values[1]);
    lz_array total = lz_mul(around->weights[0], values[0]);
    for (int k = 1; k < around->count; k++)
        total = lz_fma(around->weights[k], values[k], total);
    return blend_unless(t, lz_equal(around->fraction, 0), values[1], total);
}

/* One value from each line of `flat`, whose elements lie along the axis `own` from the end. */
static lz_array line_sample(task *t, lz_array flat, int own, const neighbours *along,
                            const lz_array *start)
{
    lz_array values[MOST_NEIGHBOURS] = {0};
    for (int k = 0; k < along->count; k++) {
        lz_array index = start ? lz_add(*start, along->indices[k]) : along->indices[k];
        int rank = lz_rank(index);
        if (rank >= 0)
            index = axes_insert(t, index, lz_rank(flat) - rank, rank);
        values[k] = lz_gather(flat, index, -own);
        if (along->count > 1)
            values[k] = working_copy(t, values[k]);
    }
    return neighbours_blend(t, along, values);
}

static lz_array outside_fill(task *t, lz_array values, const lz_shape *extents,
                             const lz_array *positions, const sampler *how)
{
    lz_array inside = {0};
    for (int k = 0; k < extents->rank; k++) {
        double last = (double)(extents->extents[k] - 1) + how->margin;
        lz_array within = lz_logical_and(lz_greater_equal(positions[k], -how->margin),
                                         lz_less_equal(positions[k], last));
        inside = k == 0 ? within : lz_logical_and(inside, within);
    }
    if (lz_status_of(values) != LZ_OK)
        return values;
    return lz_where(inside, values, lz_scalar(t->context, lz_dtype_of(values), how->fill));
}

lz_array sample_at(task *t, lz_array x, int count, const lz_array *positions, int own,
                   const sampler *how)
{
    lz_shape shape = lz_extents(x), extents = extents_last(x, count);
    if (shape.rank < 0)
        return x;
    int64_t size = extents.extents[0] * (count > 1 ? extents.extents[1] : 1);
    if (size == 0)
        return task_fail(t, LZ_ERROR_SHAPE, "there is nothing to sample in extents of %s",
                         shape_spell(extents).text);
    shape.rank -= count - 1;
    shape.extents[shape.rank - 1] = size;
    lz_array flat = axes_insert(t, lz_reshape(x, shape), own - 1, 0);
    if (!task_accepts(t, flat))
        return t->failure;

    neighbours along[2] = {0};
    for (int k = 0; k < count; k++) {
        along[k] = neighbours_find(t, x, positions[k], size, how->method);
        for (int n = 0; n < along[k].count; n++)
            along[k].indices[n] =
                index_fold(t, along[k].indices[n], extents.extents[k], how->border);
    }
    lz_array lines[MOST_NEIGHBOURS] = {0};
    for (int k = 0; count > 1 && k < along[0].count; k++) {
        lz_array start = lz_mul(along[0].indices[k], extents.extents[1]);
        lines[k] = line_sample(t, flat, own, &along[1], &start);
    }
    lz_array values = count > 1 ? neighbours_blend(t, &along[0], lines)
                                : line_sample(t, flat, own, &along[0], NULL);
    if (how->border == LZ_PAD_CONSTANT)
        return outside_fill(t, values, &extents, positions, how);
    /* A position that is not finite has no neighbours. */
    for (int k = 0; k < count && dtype_is_inexact(lz_dtype_of(values)); k++)
        values = lz_where(lz_isfinite(positions[k]), values, NAN);
    return values;
}

lz_array sample_along(task *t, lz_array x, int axis, lz_array positions, lz_interpolation method,
                      bool modest)
{
    if (!task_accepts(t, x))
        return t->failure;
    if (lz_extent(x, axis) == 0)
        return task_fail(t, LZ_ERROR_SHAPE, "there is nothing to sample in the shape %s",
                         shape_spell(lz_extents(x)).text);
    neighbours along = neighbours_find(t, x, positions, lz_extent(x, axis), method);
    /* That is less work, and these positions need no derivative. */
    along.coincide = along.count == 2;
    along.modest = modest;
    if (along.coincide)
        along.indices[1] = lz_add(along.indices[0], lz_greater(along.fraction, 0));
    return line_sample(t, x, -axis, &along, NULL);
}
