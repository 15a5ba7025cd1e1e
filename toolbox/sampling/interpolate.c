/* Values at given positions. */
#include "toolbox/sampling/sampler.h"

#define FAR 0x1p60 /* past the end of any array */

static lz_array interpolate_in_batches(task *t, lz_array x, lz_axes axes, lz_array *positions,
                                       const sampler *how)
{
    for (int k = 0; k < axes.count; k++) {
        int rank = lz_rank(positions[k]);
        positions[k] = axes_to_end(t, axes_insert(t, positions[k], lz_rank(x) - rank, rank), axes);
    }
    lz_array values = sample_at(t, axes_to_end(t, x, axes), axes.count, positions, axes.count, how);
    return axes_from_end(t, values, axes);
}

static lz_array interpolate_alike(task *t, lz_array x, lz_axes axes, const lz_array *positions,
                                  int own, const sampler *how)
{
    lz_array values =
        sample_at(t, axes_to_end(t, x, axes), axes.count, positions, own > 0 ? own : 1, how);
    if (own == 0)
        return lz_squeeze(values, -1);
    int first = axes.count > 1 && axes.items[1] < axes.items[0] ? axes.items[1] : axes.items[0];
    lz_axes places = {.listed = true, .count = own};
    for (int k = 0; k < own; k++)
        places.items[k] = first + k;
    return axes_from_end(t, values, places);
}

static lz_array interpolate(task *t, lz_array x, int count, lz_array *positions, lz_axes axes,
                            const sampler *how)
{
    if (!sampler_check(t, how) || !axes_choose(t, &axes, count, x))
        return t->failure;
    int rank = 0;
    for (int k = 0; k < count; k++) {
        if (!task_accepts(t, positions[k]) || !real_check(t, positions[k]))
            return t->failure;
        positions[k] = working_copy(t, positions[k]);
        if (how->border == LZ_PAD_EDGE)
            positions[k] = lz_clip(positions[k], -FAR, FAR);
        rank = lz_rank(positions[k]) > rank ? lz_rank(positions[k]) : rank;
    }
    lz_dtype dtype = floating_dtype(t, lz_dtype_of(x));
    x = lz_astype(x, dtype);
    return lz_astype(rank == lz_rank(x) && rank > count
                         ? interpolate_in_batches(t, x, axes, positions, how)
                         : interpolate_alike(t, x, axes, positions, rank, how),
                     dtype);
}

lz_array lz_interpolate_at(lz_site site, lz_array x, lz_array positions, lz_interpolation method,
                           lz_pad_mode border, lz_operand fill, int axis)
{
    task t[1];
    sampler how = {method, border, fill, 0};
    bool ready = task_begin(t, site, "interpolate", x);
    return task_finish(t,
                       ready ? interpolate(t, x, 1, &positions, LZ_AXES(axis), &how) : t->failure);
}

lz_array lz_interpolate2_at(lz_site site, lz_array x, lz_array rows, lz_array columns,
                            lz_interpolation method, lz_pad_mode border, lz_operand fill,
                            lz_axes axes)
{
    task t[1];
    sampler how = {method, border, fill, 0};
    lz_array positions[] = {rows, columns};
    bool ready = task_begin(t, site, "interpolate2", x);
    return task_finish(t, ready ? interpolate(t, x, 2, positions, axes, &how) : t->failure);
}
