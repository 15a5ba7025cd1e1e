#include "toolbox/window.h"

#include <math.h>

#define MOST_STEPS 0x1p40
#define ANY_IMAGE_TAPS 0x1p20

enum {
    GROUP = 128,
    CPU_GROUP = 32,
    INTERPRETED_STEPS = 128,
    MODEST_EXTENT = 1 << 29
};

tap tap_numbered(lz_shape size, int number)
{
    tap k = {.size = size};
    for (int axis = size.rank - 1; axis >= 0; number /= (int)size.extents[axis--])
        k.at[axis] = number % size.extents[axis];
    return k;
}

lz_array tap_pixels(task *t, const tap *k, lz_array padded)
{
    int count = k->size.rank;
    if (k->all)
        return lz_sliding_window_view(padded, k->size, axes_last(count));
    lz_shape extents = extents_last(padded, count);
    for (int axis = 0; axis < count; axis++)
        padded = axis_narrow(t, padded, axis - count, k->at[axis],
                             extents.extents[axis] - k->size.extents[axis] + 1);
    return padded;
}

lz_array tap_weight(task *t, const tap *k, lz_array weights)
{
    int count = k->size.rank;
    if (k->all)
        return axes_insert(t, weights, count, count);
    for (int axis = 0; axis < count; axis++)
        weights = axis_narrow(t, weights, axis - count, k->at[axis], 1);
    return weights;
}

lz_array tap_constant(task *t, const tap *k, lz_array values)
{
    return k->all ? axes_insert(t, values, k->size.rank, 0) : values;
}

lz_array fold_pair(task *t, fold how, lz_array a, lz_array b)
{
    return how == FOLD_SUM       ? lz_add(a, b)
           : how == FOLD_MINIMUM ? lz_minimum(a, b)
                                 : lz_maximum(a, b);
}

static lz_array fold_in_loop(task *t, lz_shape size, fold how, tap_term *term, const void *data)
{
    lz_array terms = term(t, &(tap){.size = size, .all = true}, data);
    /* With the loop running down the window, vectors go across the image, which is the longer. */
    if (size.rank > 1)
        terms = lz_swapaxes(terms, -1, -2);
    lz_axes axes = axes_last(size.rank);
    return how == FOLD_SUM       ? lz_sum(terms, axes)
           : how == FOLD_MINIMUM ? lz_min(terms, axes)
                                 : lz_max(terms, axes);
}

lz_array window_fold(task *t, lz_shape size, fold how, tap_term *term, const void *data)
{
    if (window_taps(size) > FEW_TAPS)
        return fold_in_loop(t, size, how, term, data);
    tap k = {.size = size};
    lz_array total = term(t, &k, data);
    for (int done = 1; done < (int)window_taps(size); done++) {
        k = tap_numbered(size, done);
        total = fold_pair(t, how, total, term(t, &k, data));
    }
    return total;
}

double window_taps(lz_shape size)
{
    double taps = 1;
    for (int axis = 0; axis < size.rank; axis++)
        taps *= (double)size.extents[axis];
    return taps;
}

bool window_check(task *t, lz_shape size)
{
    if (size.rank < 1 || size.rank > WINDOW_MAX_RANK)
        return task_refuse(t, LZ_ERROR_SHAPE, "a window has from 1 to %d axes, not %d",
                           WINDOW_MAX_RANK, size.rank);
    for (int axis = 0; axis < size.rank; axis++)
        if (size.extents[axis] < 1)
            return task_refuse(t, LZ_ERROR_SHAPE, "the window %s has no elements",
                               shape_spell(size).text);
    return true;
}

bool window_cost_check(task *t, lz_shape size, lz_array x, double visits)
{
    double taps = window_taps(size),
           reach = ldexp(window_taps(extents_last(x, size.rank)), size.rank);
    if (taps > ANY_IMAGE_TAPS && taps > reach)
        return task_refuse(t, LZ_ERROR_LIMIT, "the window %s is out of proportion to the array %s",
                           shape_spell(size).text, shape_spell(extents_last(x, size.rank)).text);
    if (taps * visits > MOST_STEPS)
        return task_refuse(t, LZ_ERROR_LIMIT, "the window %s would take more than 2^40 steps",
                           shape_spell(size).text);
    return true;
}

margins margins_centred(lz_shape size)
{
    margins around = {.count = size.rank};
    for (int axis = 0; axis < size.rank; axis++) {
        around.before[axis] = size.extents[axis] / 2;
        around.after[axis] = (size.extents[axis] - 1) / 2;
    }
    return around;
}

lz_array margins_pad(task *t, lz_array x, margins around, lz_pad_mode border, lz_operand fill)
{
    lz_widths widths = {.count = 2 * lz_rank(x)};
    for (int k = 0, at = widths.count - 2 * around.count; k < around.count && at >= 0; k++) {
        widths.items[at++] = around.before[k];
        widths.items[at++] = around.after[k];
    }
    return lz_pad(x, widths, lz_size(x) == 0 ? LZ_PAD_CONSTANT : border, fill);
}

bordered bordered_of(task *t, lz_array x, margins around, lz_pad_mode border, lz_operand fill)
{
    bordered image = {.fill = fill};
    for (int k = 0; k < around.count && border == LZ_PAD_CONSTANT; k++)
        image.filled |= around.before[k] > 0 || around.after[k] > 0;
    image.pixels = margins_pad(t, x, around, image.filled ? LZ_PAD_EDGE : border, fill);
    if (image.filled && lz_status_of(image.pixels) == LZ_OK) {
        /* Unlike a constant pad, a write leaves no test in the interior version of a kernel. */
        lz_shape own = extents_last(x, around.count);
        lz_subscript box[WINDOW_MAX_RANK];
        for (int k = 0; k < around.count; k++)
            box[k] = LZ_SLICE(around.before[k], around.before[k] + own.extents[k]);
        lz_array none = lz_zeros(t->context, LZ_BOOL, extents_last(image.pixels, around.count));
        image.inside = lz_assign_all(none, true, (size_t)around.count, box);
    }
    return image;
}

lz_array tap_bordered(task *t, const tap *k, const bordered *image)
{
    lz_array pixels = tap_pixels(t, k, image->pixels);
    return image->filled ? lz_where(tap_pixels(t, k, image->inside), pixels, image->fill) : pixels;
}

neighborhood neighborhood_of(task *t, lz_array x, int reach, lz_pad_mode border)
{
    margins around = {2, {reach, reach}, {reach, reach}};
    return (neighborhood){margins_pad(t, x, around, border, LZ_OPERAND(0)), reach};
}

lz_array neighbor(task *t, const neighborhood *around, int down, int across)
{
    int reach = around->reach;
    tap k = {LZ_SHAPE(2 * reach + 1, 2 * reach + 1), .at = {reach + down, reach + across}};
    return tap_pixels(t, &k, around->padded);
}

lz_array interior_of(task *t, lz_array x, int64_t margin)
{
    lz_array inside[2];
    for (int k = 0; k < 2; k++) {
        int64_t extent = extents_last(x, 2).extents[k], least = margin < extent ? margin : extent;
        lz_array place = axis_positions(t, position_dtype(extent), extent, 1 - k);
        inside[k] = lz_logical_and(lz_greater_equal(place, least), lz_less(place, extent - least));
    }
    return lz_logical_and(inside[0], inside[1]);
}

volume volume_of(const int64_t *extents, int count, int64_t otherwise)
{
    volume v = {{otherwise, otherwise, otherwise}};
    for (int k = 0; k < count; k++)
        v.extents[WINDOW_MAX_RANK - count + k] = extents[k];
    return v;
}

bool kernel_prepare(task *t, lz_kernel *kernel, const char *name, const char *source, int64_t items)
{
    *kernel = (lz_kernel)LZ_KERNEL_INIT;
    kernel->name = name;
    kernel->source = source;
    kernel->flags = LZ_WRITES_ALL | LZ_INTERPRETABLE;
    kernel->work = (lz_work){{items}, {GROUP}};
    kernel->cpu_work = (lz_work){{items}, {CPU_GROUP}};
    return items <= INT32_MAX - GROUP ||
           task_refuse(t, LZ_ERROR_LIMIT, "the array needs more than 2^31 work-items");
}

void kernel_weigh(lz_kernel *kernel, double steps)
{
    if (steps > INTERPRETED_STEPS)
        kernel->flags &= ~(uint64_t)LZ_INTERPRETABLE;
}

bool extents_are_modest(lz_array x, int count)
{
    lz_shape extents = extents_last(x, count);
    for (int axis = 0; axis < count; axis++)
        if (extents.extents[axis] > MODEST_EXTENT)
            return false;
    return true;
}
