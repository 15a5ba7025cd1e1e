/* Differences between neighbours: the gradient, and Sobel's operator. */
#include "toolbox/filters/filter.h"

enum {
    LARGEST_SOBEL = 31
};

static lz_array gradient(task *t, lz_array x, double spacing)
{
    int64_t extent = lz_extent(x, -1);
    lz_array padded = margins_pad(t, x, margins_centred(LZ_SHAPE(3)), LZ_PAD_EDGE, LZ_OPERAND(0));
    lz_array rise =
        lz_sub(axis_narrow(t, padded, -1, 2, extent), axis_narrow(t, padded, -1, 0, extent));
    lz_array place = axis_positions(t, position_dtype(extent), extent, 0);
    lz_array at_end = lz_logical_or(lz_equal(place, 0), lz_equal(place, extent - 1));
    return lz_mul(lz_where(at_end, rise, lz_mul(rise, 0.5)), 1 / spacing);
}

lz_array lz_gradient_at(lz_site site, lz_array x, int axis, double spacing)
{
    task t[1];
    lz_axes axes = LZ_AXES(axis);
    if (!task_begin(t, site, "gradient", x) || !axes_choose(t, &axes, 1, x) ||
        !finite_check(t, "the spacing", spacing))
        return task_finish(t, t->failure);
    if (spacing == 0)
        return task_finish(t, task_fail(t, LZ_ERROR_ARGUMENT, "the spacing must not be 0"));
    lz_array slope = gradient(t, axes_to_end(t, working_copy(t, x), axes), spacing);
    slope = lz_astype(slope, floating_dtype(t, lz_dtype_of(x)));
    return task_finish(t, axes_from_end(t, slope, axes));
}

/* Convolves with (1, 2, 1), or takes the difference (-1, 0, 1). The axis loses two elements. */
static lz_array sobel_step(task *t, lz_array x, int axis, bool differs)
{
    int64_t count = lz_extent(x, axis) - 2;
    lz_array before = axis_narrow(t, x, axis, 0, count), after = axis_narrow(t, x, axis, 2, count);
    if (differs)
        return lz_sub(after, before);
    lz_array middle = axis_narrow(t, x, axis, 1, count);
    return lz_add(lz_add(before, after), lz_add(middle, middle));
}

static lz_array sobel(task *t, lz_array x, int axis, int size, lz_pad_mode border, lz_axes axes)
{
    int along = 0;
    while (along < axes.count && axes.items[along] != axis)
        along++;
    if (along == axes.count)
        return task_fail(t, LZ_ERROR_SHAPE, "axis %d is not among the axes of the image", axis);
    if (size < 3 || size > LARGEST_SOBEL || size % 2 == 0)
        return task_fail(t, LZ_ERROR_ARGUMENT, "the size must be odd, from 3 to %d, and is %d",
                         LARGEST_SOBEL, size);
    lz_shape window = {axes.count, {size, size, size}};
    lz_array slope = margins_pad(t, axes_to_end(t, working_copy(t, x), axes),
                                 margins_centred(window), border, LZ_OPERAND(0));
    for (int k = 0; k < axes.count; k++)
        for (int step = 0; step < size / 2; step++)
            slope = sobel_step(t, slope, k - axes.count, k == along && step == 0);
    return axes_from_end(t, lz_astype(slope, floating_dtype(t, lz_dtype_of(x))), axes);
}

lz_array lz_sobel_at(lz_site site, lz_array x, int axis, int size, lz_pad_mode border, lz_axes axes)
{
    task t[1];
    lz_axes along = LZ_AXES(axis);
    bool ready = filter_begin(t, site, "sobel", x, border) && filter_axes_choose(t, &axes, x) &&
                 axes_choose(t, &along, 1, x);
    return task_finish(t, ready ? sobel(t, x, along.items[0], size, border, axes) : t->failure);
}
