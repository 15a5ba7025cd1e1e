/* Fourier transforms in the graph: a foreign call for each axis, with the padding and any unusual
 * scaling around them. */
#include "toolbox/fft/plan.h"
#include "toolbox/task.h"

#include <inttypes.h>
#include <math.h>

typedef struct transform {
    lz_axes axes;
    lz_shape lengths;
    lz_fft_scaling scaling;
    bool inverse, real;
} transform;

/* Whether the k-th of the axes holds only half of its spectrum. */
static bool axis_is_halved(const transform *how, int k)
{
    return how->real && k == how->axes.count - 1;
}

static bool lengths_choose(task *t, transform *how, lz_array x)
{
    int count = how->axes.count;
    bool given = how->lengths.rank != 0;
    if (given && how->lengths.rank != count)
        return task_refuse(t, LZ_ERROR_SHAPE, "it takes a length for each axis: %d, not %d", count,
                           how->lengths.rank);
    for (int k = 0; k < count; k++) {
        int64_t *length = &how->lengths.extents[k], own = lz_extent(x, how->axes.items[k]);
        if (!given)
            *length = how->inverse && axis_is_halved(how, k) ? 2 * (own - 1) : own;
        if (*length < 1)
            return task_refuse(t, LZ_ERROR_SHAPE,
                               "a transform needs at least one point, not %" PRId64, *length);
    }
    return true;
}

static bool transform_check(task *t, transform *how, lz_array x)
{
    int count = how->axes.listed ? how->axes.count : lz_rank(x);
    if (count < 0 || (count == 0 && how->real))
        return task_refuse(t, LZ_ERROR_SHAPE, "it cannot work on %d axes", count);
    return choice_check(t, "lz_fft_scaling", (int)how->scaling, LZ_FFT_FORWARD) &&
           (!how->real || how->inverse || real_check(t, x)) &&
           axes_choose(t, &how->axes, count, x) && lengths_choose(t, how, x);
}

static lz_array axis_fit(task *t, lz_array x, int axis, int64_t extent)
{
    int64_t own = lz_extent(x, axis);
    if (own < 0 || own == extent)
        return x;
    if (own > extent)
        return axis_narrow(t, x, axis, 0, extent);
    lz_widths widths = {.count = 2 * lz_rank(x)};
    widths.items[2 * axis + 1] = extent - own;
    return lz_pad(x, widths);
}

/* The adjoint is the transform the other way. Of half a spectrum, each bin between the ends stands
 * for two. */
static lz_array transform_pull(const lz_pullback *asked)
{
    task t[1];
    lz_array g = asked->cotangent, x = asked->inputs[0];
    if (!task_begin(t, asked->site, "fft", g))
        return task_finish(t, t->failure);
    const transform *how = asked->parameters;
    int axis = how->axes.items[0];
    if (!how->inverse)
        return task_finish(t, lz_ifft(g, how->axes, LZ_SHAPE(lz_extent(x, axis)), LZ_FFT_FORWARD));
    if (!how->real)
        return task_finish(t, lz_fft(g, how->axes, how->lengths, how->scaling));
    lz_array bins = axis_positions(t, LZ_INT64, lz_extent(x, axis), lz_rank(x) - 1 - axis);
    lz_array is_end = lz_equal(lz_remainder(lz_mul(bins, 2), lz_extent(g, axis)), 0);
    g = lz_rfft(g, how->axes, how->lengths, how->scaling);
    return task_finish(t, lz_where(is_end, g, lz_mul(g, 2)));
}

static lz_array axis_transform(task *t, const transform *how, int k, lz_array x)
{
    int axis = how->axes.items[k];
    int64_t length = how->lengths.extents[k], kept = length;
    if (axis_is_halved(how, k))
        kept = length / 2 + 1;
    x = axis_fit(t, x, axis, how->inverse ? kept : length);
    if (lz_status_of(x) != LZ_OK)
        return x;
    lz_output output = {lz_promote_types(lz_dtype_of(x), LZ_COMPLEX64), lz_extents(x), NULL};
    output.shape.extents[axis] = how->inverse ? length : kept;
    if (how->inverse && axis_is_halved(how, k))
        output.dtype = dtype_real(output.dtype);
    if (lz_size(x) == 0)
        return lz_zeros(t->context, output.dtype, output.shape);
    fft_request request = {(uint8_t)axis, how->inverse,
                           how->inverse && how->scaling == LZ_FFT_BACKWARD};
    lz_array result;
    lz_call_foreign(t->context, FFT_FOREIGN, &request, sizeof request, 1, &x, 1, &output, &result);
    transform step = {{true, 1, {axis}},
                      LZ_SHAPE(length),
                      how->scaling == LZ_FFT_BACKWARD ? LZ_FFT_FORWARD : LZ_FFT_BACKWARD,
                      how->inverse,
                      axis_is_halved(how, k)};
    return lz_with_vjp(result, 1, &x, transform_pull, &step, sizeof step);
}

static lz_array axes_transform(task *t, const transform *how, lz_array x)
{
    lz_dtype dtype = numeric_dtype(t, lz_dtype_of(x));
    x = lz_astype(x, how->real && !how->inverse ? dtype : lz_promote_types(dtype, LZ_COMPLEX64));
    double points = 1;
    /* The real axis, which is the last, comes first on the way there and last on the way back. */
    for (int done = 0; done < how->axes.count; done++) {
        int k = how->inverse ? done : how->axes.count - 1 - done;
        x = axis_transform(t, how, k, x);
        points *= (double)how->lengths.extents[k];
    }
    if (how->scaling == LZ_FFT_ORTHO)
        return lz_mul(x, 1 / sqrt(points));
    return how->scaling == LZ_FFT_FORWARD && !how->inverse ? lz_mul(x, 1 / points) : x;
}

static lz_array transform_apply(lz_site site, const char *name, lz_array x, transform how)
{
    task t[1];
    bool ready = task_begin(t, site, name, x) && transform_check(t, &how, x) &&
                 task_check(t, fft_register(site, t->context));
    return task_finish(t, ready ? axes_transform(t, &how, x) : t->failure);
}

lz_array lz_fft_at(lz_site site, lz_array x, lz_axes axes, lz_shape lengths, lz_fft_scaling scaling)
{
    return transform_apply(site, "fft", x, (transform){axes, lengths, scaling, false, false});
}

lz_array lz_ifft_at(lz_site site, lz_array x, lz_axes axes, lz_shape lengths,
                    lz_fft_scaling scaling)
{
    return transform_apply(site, "ifft", x, (transform){axes, lengths, scaling, true, false});
}

lz_array lz_rfft_at(lz_site site, lz_array x, lz_axes axes, lz_shape lengths,
                    lz_fft_scaling scaling)
{
    return transform_apply(site, "rfft", x, (transform){axes, lengths, scaling, false, true});
}

lz_array lz_irfft_at(lz_site site, lz_array x, lz_axes axes, lz_shape lengths,
                     lz_fft_scaling scaling)
{
    return transform_apply(site, "irfft", x, (transform){axes, lengths, scaling, true, true});
}
