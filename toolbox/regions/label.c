/* Connected regions, by union and find. Each pixel has a parent, an earlier pixel of its region,
 * and the region's first pixel is its own. */
#include "toolbox/window.h"

extern const char cl_regions[];

/* Updates the parents in place. */
static lz_array parents_update(task *t, const char *name, lz_array parents, int connectivity)
{
    lz_shape image = extents_last(parents, 2);
    lz_kernel kernel;
    if (!task_accepts(t, parents) ||
        !kernel_prepare(t, &kernel, name, cl_regions, lz_size(parents)))
        return t->failure;
    lz_operand arguments[] = {LZ_OPERAND(lz_size(parents)), LZ_OPERAND(image.extents[0]),
                              LZ_OPERAND(image.extents[1]), LZ_OPERAND(connectivity)};
    lz_output output = {LZ_INT32, lz_extents(parents), &parents};
    lz_array updated;
    lz_launch_all(t->context, &kernel, 4, arguments, 1, &output, &updated);
    return updated;
}

static lz_array label(task *t, lz_array x, int connectivity)
{
    lz_shape shape = lz_extents(x), image = extents_last(x, 2);
    int64_t pixels = image.extents[0] * image.extents[1];
    if (connectivity != 4 && connectivity != 8)
        return task_fail(t, LZ_ERROR_ARGUMENT, "the connectivity must be 4 or 8, not %d",
                         connectivity);
    if (lz_size(x) > INT32_MAX)
        return task_fail(t, LZ_ERROR_LIMIT, "there are more than 2^31 pixels");
    if (lz_size(x) == 0)
        return lz_astype(x, LZ_INT32);
    /* Each run along a row starts out joined to its first pixel, and the background is -1. */
    lz_array on = lz_astype(x, LZ_BOOL), place = lz_arange(t->context, LZ_INT32, pixels);
    lz_array grid = lz_reshape(place, image), row_start = axis_narrow(t, grid, -1, 0, 1);
    lz_array parents = lz_where(on, lz_cummax(lz_where(on, row_start, lz_add(grid, 1)), -1), -1);
    parents = parents_update(t, "regions_join", parents, connectivity);
    parents = parents_update(t, "regions_flatten", parents, connectivity);

    lz_array roots = lz_reshape(parents, LZ_SHAPE(-1, pixels));
    lz_array numbers = lz_cumsum(lz_equal(roots, place), -1, LZ_DTYPE(LZ_INT32));
    return lz_reshape(lz_where(lz_less(roots, 0), 0, lz_gather(numbers, roots, -1)), shape);
}

lz_array lz_label_at(lz_site site, lz_array x, int connectivity, lz_axes axes)
{
    task t[1];
    if (!task_begin(t, site, "label", x) || !axes_choose(t, &axes, 2, x))
        return task_finish(t, t->failure);
    return task_finish(t, axes_from_end(t, label(t, axes_to_end(t, x, axes), connectivity), axes));
}
