/* Connected regions, by union and find. Each pixel has a parent, an earlier pixel of its region,
 * and the region's first pixel is its own. */
#include "toolbox/regions/label.h"

extern const char cl_regions[];

#define CPU_SPAN 16384 /* pixels for a work-item */
#define SPELLED(number) #number
#define SPAN_DEFINED(number) "#define CPU_SPAN " SPELLED(number) "U\n"

static int64_t pixels_of(lz_array x)
{
    return lz_extent(x, -2) * lz_extent(x, -1);
}

/* Launches a kernel of regions.cl over the parents, with up to two `more` arguments. */
static void regions_launch(task *t, const char *name, lz_array parents, size_t more_count,
                           const lz_operand *more, size_t output_count, const lz_output *outputs,
                           lz_array *results)
{
    lz_kernel kernel;
    if (!task_accepts(t, parents) ||
        !kernel_prepare(t, &kernel, name, cl_regions, lz_size(parents))) {
        for (size_t k = 0; k < output_count; k++)
            results[k] = t->failure;
        return;
    }
    kernel.flags &= ~(uint64_t)LZ_WRITES_ALL;
    kernel.preamble = SPAN_DEFINED(CPU_SPAN);
    kernel.cpu_work = (lz_work){{(lz_size(parents) + CPU_SPAN - 1) / CPU_SPAN}, {1}};
    lz_operand arguments[4] = {LZ_OPERAND(lz_size(parents)), LZ_OPERAND(pixels_of(parents))};
    for (size_t k = 0; k < more_count; k++)
        arguments[2 + k] = more[k];
    lz_launch_all(t->context, &kernel, 2 + more_count, arguments, output_count, outputs, results);
}

static bool regions_check(task *t, lz_array x, int connectivity)
{
    if (connectivity != 4 && connectivity != 8)
        return task_refuse(t, LZ_ERROR_ARGUMENT, "the connectivity must be 4 or 8, not %d",
                           connectivity);
    return task_accepts(t, x) &&
           (lz_size(x) <= INT32_MAX ||
            task_refuse(t, LZ_ERROR_LIMIT, "there are more than 2^31 pixels"));
}

/* Each run along a row starts out joined to its first pixel, and the background is -1. */
static lz_array parents_join(task *t, lz_array on, int connectivity)
{
    lz_array grid = lz_reshape(lz_arange(t->context, LZ_INT32, pixels_of(on)), extents_last(on, 2));
    lz_array row_start = axis_narrow(t, grid, -1, 0, 1), joined;
    lz_array runs = lz_where(on, lz_cummax(lz_where(on, row_start, lz_add(grid, 1)), -1), -1);
    regions_launch(t, "regions_join", runs, 2,
                   (lz_operand[]){LZ_OPERAND(lz_extent(on, -1)), LZ_OPERAND(connectivity)}, 1,
                   &(lz_output){LZ_INT32, lz_extents(on), &runs}, &joined);
    return joined;
}

lz_array regions_seeded(task *t, lz_array seeds, lz_array open, int connectivity)
{
    if (!regions_check(t, open, connectivity))
        return t->failure;
    if (lz_size(open) == 0)
        return open;
    lz_array parents = parents_join(t, open, connectivity), marked[2], reached;
    const lz_output both[] = {{LZ_INT32, lz_extents(open), &parents},
                              {LZ_UINT32, LZ_SHAPE((lz_size(open) + 31) / 32), NULL}};
    regions_launch(t, "regions_mark", parents, 1, (lz_operand[]){LZ_OPERAND(seeds)}, 2, both,
                   marked);
    regions_launch(t, "regions_reach", marked[0], 2,
                   (lz_operand[]){LZ_OPERAND(marked[0]), LZ_OPERAND(marked[1])}, 1,
                   &(lz_output){LZ_BOOL, lz_extents(open), NULL}, &reached);
    return reached;
}

static lz_array label(task *t, lz_array x, int connectivity)
{
    if (!regions_check(t, x, connectivity))
        return t->failure;
    if (lz_size(x) == 0)
        return lz_astype(x, LZ_INT32);
    lz_array parents = parents_join(t, lz_astype(x, LZ_BOOL), connectivity), roots;
    regions_launch(t, "regions_flatten", parents, 0, NULL, 1,
                   &(lz_output){LZ_INT32, lz_extents(x), &parents}, &roots);
    roots = lz_reshape(roots, LZ_SHAPE(-1, pixels_of(x)));
    lz_array place = lz_arange(t->context, LZ_INT32, pixels_of(x));
    lz_array numbers = lz_cumsum(lz_equal(roots, place), -1, LZ_DTYPE(LZ_INT32));
    return lz_reshape(lz_where(lz_less(roots, 0), 0, lz_gather(numbers, roots, -1)), lz_extents(x));
}

lz_array lz_label_at(lz_site site, lz_array x, int connectivity, lz_axes axes)
{
    task t[1];
    if (!task_begin(t, site, "label", x) || !axes_choose(t, &axes, 2, x))
        return task_finish(t, t->failure);
    return task_finish(t, axes_from_end(t, label(t, axes_to_end(t, x, axes), connectivity), axes));
}
