/* The modes, batches and axes of a convolution, and the choice of method. */
#include "toolbox/signal/convolution.h"

/* A reshape, unlike other views, reaches a whole kernel without a copy. */
static lz_array batch_axes_add(task *t, lz_array weights, int rank)
{
    lz_shape own = lz_extents(weights), shape = {.rank = rank};
    for (int axis = 0, k = own.rank - rank; axis < rank; axis++, k++)
        shape.extents[axis] = k < 0 ? 1 : own.extents[k];
    return lz_reshape(weights, shape);
}

bool convolution_begin(task *t, convolution *c, lz_array x, lz_array weights, lz_axes *axes,
                       lz_dtype *dtype)
{
    if (!task_accepts(t, weights))
        return false;
    int rank = lz_rank(x), count = axes->listed ? axes->count : lz_rank(weights);
    if (count < 1 || count > WINDOW_MAX_RANK)
        return task_refuse(t, LZ_ERROR_SHAPE, "it works on 1 to %d axes, not %d", WINDOW_MAX_RANK,
                           count);
    if (!axes_choose(t, axes, count, x))
        return false;
    if (lz_rank(weights) != count && lz_rank(weights) != rank)
        return task_refuse(t, LZ_ERROR_SHAPE,
                           "weights of shape %s have neither the %d axes to work on nor all %d",
                           shape_spell(lz_extents(weights)).text, count, rank);
    *dtype = floating_dtype(t, lz_dtype_of(x));
    if (dtype_is_complex(lz_dtype_of(weights)))
        *dtype = lz_promote_types(*dtype, LZ_COMPLEX64);
    lz_dtype working = working_dtype(t, *dtype);
    c->x = axes_to_end(t, lz_astype(x, working), *axes);
    c->had_channels_last = true;
    for (int k = 0; k < count; k++)
        c->had_channels_last &= axes->items[k] == rank - 1 - count + k;
    c->has_small_pixels = dtype_is_small(lz_dtype_of(x));
    if (c->has_small_pixels)
        c->small_pixels = axes_to_end(t, x, *axes);
    weights = lz_astype(weights, working);
    c->weights = lz_rank(weights) == count ? batch_axes_add(t, weights, rank)
                                           : axes_to_end(t, weights, *axes);
    c->size = extents_last(c->weights, count);
    return task_accepts(t, c->x) && task_accepts(t, c->weights) && window_check(t, c->size);
}

static bool result_measure(task *t, convolution *c)
{
    lz_shape weights = lz_extents(c->weights);
    c->result = lz_extents(c->x);
    int batch = c->result.rank - c->size.rank;
    for (int axis = 0; axis < batch; axis++) {
        int64_t *extent = &c->result.extents[axis], filters = weights.extents[axis];
        if (*extent != 1 && filters != 1 && *extent != filters)
            return task_refuse(t, LZ_ERROR_SHAPE, "the batches %s and %s do not broadcast",
                               shape_spell(lz_shape_of(batch, lz_extents(c->x).extents)).text,
                               shape_spell(lz_shape_of(batch, weights.extents)).text);
        *extent = *extent == 1 ? filters : *extent;
    }
    for (int k = 0; k < c->size.rank; k++) {
        int64_t *extent = &c->result.extents[batch + k];
        *extent += c->around.before[k] + c->around.after[k] - c->size.extents[k] + 1;
        if (*extent < 0)
            return task_refuse(t, LZ_ERROR_SHAPE, "the weights %s do not fit in %s",
                               shape_spell(c->size).text,
                               shape_spell(extents_last(c->x, c->size.rank)).text);
    }
    return true;
}

/* The same convolution, in which the axes with one weight are part of the batch. `kept` gets the
 * others, which are moved to the end. */
static convolution lone_taps_batch(task *t, const convolution *c, lz_axes *kept)
{
    convolution less = *c;
    less.has_small_pixels = less.had_channels_last = false;
    less.small_result = LZ_NO_DTYPE;
    *kept = (lz_axes){.listed = true};
    for (int k = 0; k < c->size.rank; k++) {
        if (c->size.extents[k] == 1)
            continue;
        less.around.before[kept->count] = c->around.before[k];
        less.around.after[kept->count] = c->around.after[k];
        kept->items[kept->count++] = k - c->size.rank;
    }
    less.x = axes_to_end(t, c->x, *kept);
    less.weights = axes_to_end(t, c->weights, *kept);
    less.size = extents_last(less.weights, kept->count);
    less.around.count = kept->count;
    return less;
}

static lz_array convolve_as_suits(task *t, const convolution *c)
{
    if (window_taps(c->size) <= FEW_TAPS)
        return convolve_directly(t, *c);
    lz_axes kept;
    convolution less = lone_taps_batch(t, c, &kept);
    if (!task_accepts(t, less.x) || !task_accepts(t, less.weights) || !result_measure(t, &less))
        return t->failure;
    if (!checked_fft_is_faster(&less))
        return convolve_directly(t, *c);
    return axes_from_end(t, convolution_derive(t, convolve_by_checked_fft(t, less), &less), kept);
}

lz_array convolution_compute(task *t, convolution *c, lz_convolution_method method)
{
    if (!task_accepts(t, c->x) || !result_measure(t, c))
        return t->failure;
    if (lz_size(c->x) == 0 || window_taps(c->result) == 0)
        return lz_zeros(t->context, lz_dtype_of(c->x), c->result);
    if (method == LZ_CONVOLVE_AUTO)
        return convolve_as_suits(t, c);
    return method == LZ_CONVOLVE_FFT ? convolve_by_fft(t, *c) : convolve_directly(t, *c);
}

void convolution_pad(task *t, convolution *c)
{
    c->x = margins_pad(t, c->x, c->around, c->border, LZ_OPERAND(0));
    c->around = (margins){.count = c->around.count};
    c->has_small_pixels = false;
}

int64_t batch_arrange(task *t, lz_array *volumes, const convolution *c)
{
    lz_shape shape = lz_extents(*volumes);
    int64_t size = (int64_t)window_taps(extents_last(*volumes, c->size.rank));
    if (lz_size(*volumes) == size)
        return 0;
    for (int axis = 0; axis < shape.rank - c->size.rank; axis++)
        shape.extents[axis] = c->result.extents[axis];
    *volumes = lz_broadcast_to(*volumes, shape);
    return size;
}

bool margins_choose(task *t, convolution *c, lz_convolution_mode mode)
{
    c->around = margins_centred(c->size);
    for (int k = 0; k < c->size.rank && mode != LZ_CONVOLVE_SAME; k++)
        c->around.before[k] = c->around.after[k] =
            mode == LZ_CONVOLVE_FULL ? c->size.extents[k] - 1 : 0;
    return choice_check(t, "lz_convolution_mode", (int)mode, LZ_CONVOLVE_VALID) &&
           choice_check(t, "lz_pad_mode", (int)c->border, LZ_PAD_WRAP);
}

static lz_array convolve(task *t, convolution c, lz_array x, lz_array weights,
                         lz_convolution_mode mode, lz_axes axes, lz_convolution_method method)
{
    lz_dtype dtype = LZ_NO_DTYPE;
    if (!choice_check(t, "lz_convolution_method", (int)method, LZ_CONVOLVE_FFT) ||
        !convolution_begin(t, &c, x, weights, &axes, &dtype) || !margins_choose(t, &c, mode))
        return t->failure;
    if (c.correlates && dtype_is_complex(dtype))
        c.weights = lz_conj(c.weights);
    return axes_from_end(t, lz_astype(convolution_compute(t, &c, method), dtype), axes);
}

lz_array lz_convolve_at(lz_site site, lz_array x, lz_array weights, lz_convolution_mode mode,
                        lz_pad_mode border, lz_axes axes, lz_convolution_method method)
{
    task t[1];
    convolution c = {.border = border};
    bool ready = task_begin(t, site, "convolve", x);
    return task_finish(t, ready ? convolve(t, c, x, weights, mode, axes, method) : t->failure);
}

lz_array lz_correlate_at(lz_site site, lz_array x, lz_array weights, lz_convolution_mode mode,
                         lz_pad_mode border, lz_axes axes, lz_convolution_method method)
{
    task t[1];
    convolution c = {.border = border, .correlates = true};
    bool ready = task_begin(t, site, "correlate", x);
    return task_finish(t, ready ? convolve(t, c, x, weights, mode, axes, method) : t->failure);
}

lz_array correlate_rounded(task *t, lz_array x, lz_array weights, lz_pad_mode border, lz_axes axes,
                           lz_dtype dtype)
{
    convolution c = {.border = border, .correlates = true, .small_result = dtype};
    lz_dtype floating = LZ_NO_DTYPE;
    if (!task_accepts(t, x) || !convolution_begin(t, &c, x, weights, &axes, &floating) ||
        !margins_choose(t, &c, LZ_CONVOLVE_SAME))
        return t->failure;
    return axes_from_end(t, rounded_to(t, convolution_compute(t, &c, LZ_CONVOLVE_AUTO), dtype),
                         axes);
}

static bool line_check(task *t, lz_array weights)
{
    return task_accepts(t, weights) &&
           (lz_rank(weights) == 1 || task_refuse(t, LZ_ERROR_SHAPE, "weights must be 1-D, not %s",
                                                 shape_spell(lz_extents(weights)).text));
}

lz_array lz_convolve_separable_at(lz_site site, lz_array x, lz_array down, lz_array across,
                                  lz_convolution_mode mode, lz_pad_mode border, lz_axes axes)
{
    task t[1];
    if (!task_begin(t, site, "convolve_separable", x) || !line_check(t, down) ||
        !line_check(t, across) || !axes_choose(t, &axes, 2, x))
        return task_finish(t, t->failure);
    convolution c = {.border = border};
    lz_array weights[] = {lz_reshape(down, LZ_SHAPE(lz_size(down), 1)),
                          lz_reshape(across, LZ_SHAPE(1, lz_size(across)))};
    lz_array result = dtype_is_short_float(lz_dtype_of(x)) ? working_copy(t, x) : x;
    for (int k = 0; k < 2 && lz_status_of(result) == LZ_OK; k++)
        result = convolve(t, c, result, weights[k], mode, axes, LZ_CONVOLVE_AUTO);
    bool stays_short = dtype_is_short_float(lz_dtype_of(x)) && lz_dtype_of(result) == LZ_FLOAT32;
    return task_finish(t, stays_short ? lz_astype(result, lz_dtype_of(x)) : result);
}
