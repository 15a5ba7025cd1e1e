/* What the filters share. */
#ifndef TOOLBOX_FILTERS_FILTER_H
#define TOOLBOX_FILTERS_FILTER_H

#include "toolbox/window.h"

/* Begins a task on real numbers with a border. */
static inline bool filter_begin(task *t, lz_site site, const char *name, lz_array x,
                                lz_pad_mode border)
{
    return task_begin(t, site, name, x) && real_check(t, x) &&
           choice_check(t, "lz_pad_mode", (int)border, LZ_PAD_WRAP);
}

/* Makes `axes` a list of one to three: by default the first two, or the only one. */
static inline bool filter_axes_choose(task *t, lz_axes *axes, lz_array x)
{
    int count = axes->listed ? axes->count : lz_rank(x) > 1 ? 2 : 1;
    if (count < 1 || count > WINDOW_MAX_RANK)
        return task_refuse(t, LZ_ERROR_SHAPE, "it works on 1 to %d axes, not %d", WINDOW_MAX_RANK,
                           count);
    return axes_choose(t, axes, count, x);
}

/* In smoothing.c. The result is rounded to `dtype`, and `axes` is a list. */
lz_array gaussian_blur(task *t, lz_array x, double sigma, lz_pad_mode border, lz_axes axes,
                       lz_dtype dtype);

#endif
