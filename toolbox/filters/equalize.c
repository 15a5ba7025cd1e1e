/* Histogram equalisation. */
#include "toolbox/task.h"

enum {
    MOST_LEVELS = 1 << 24
};

static int64_t levels_of(lz_dtype dtype)
{
    if (dtype == LZ_BOOL)
        return 2;
    if (dtype_is_inexact(dtype) || lz_dtype_size(dtype) > 2)
        return MOST_LEVELS;
    return (int64_t)1 << (8 * lz_dtype_size(dtype) - (dtype < LZ_UINT8));
}

/* The bin of each value, or -1 for NaN. The bins reach from 0 to 1 for floats, and have one integer
 * in the middle of each, but are stretched to hold any finite value beyond. */
static lz_array levels_find(task *t, lz_array x, int64_t levels)
{
    bool floating = dtype_is_inexact(lz_dtype_of(x));
    /* In halves, so that no difference overflows. */
    lz_array half = lz_mul(lz_ravel(working_copy(t, x)), 0.5);
    lz_array finite = lz_where(lz_isfinite(half), half, 0);
    lz_array low = lz_minimum(lz_min(finite), 0);
    lz_array high = floating ? lz_maximum(lz_max(finite), 0.5)
                             : lz_maximum(lz_add(lz_max(finite), 0.5), 0.5 * (double)levels);
    lz_array above = floating ? lz_sub(half, low) : lz_add(lz_sub(half, low), 0.25);
    lz_array level = lz_mul(above, lz_div(levels, lz_sub(high, low)));
    return lz_where(lz_isnan(half), -1, lz_astype(lz_clip(level, 0, levels - 1), LZ_INT32));
}

static lz_array equalize(task *t, lz_array x, int64_t levels)
{
    lz_dtype dtype = lz_dtype_of(x);
    if (levels == 0)
        levels = levels_of(dtype) == MOST_LEVELS ? 256 : levels_of(dtype);
    if (levels < 2 || levels > levels_of(dtype))
        return task_fail(t, LZ_ERROR_ARGUMENT, "for %s there are from 2 to %d levels",
                         lz_dtype_name(dtype), (int)levels_of(dtype));
    if (lz_size(x) == 0)
        return x;
    bool floating = dtype_is_inexact(dtype);
    lz_array level = levels_find(t, x, levels);
    lz_array counts = lz_histogram(level, levels, 0, levels);

    /* The pixels of the lowest level present become 0, and those of the highest 1. */
    lz_array running = lz_cumsum(counts);
    lz_array lowest = lz_min(lz_where(lz_greater(running, 0), running, lz_size(x)));
    lz_dtype real = floating ? working_dtype(t, dtype) : LZ_FLOAT32;
    lz_array others = lz_astype(lz_sub(lz_max(running), lowest), real);
    lz_array table = lz_div(lz_astype(lz_sub(running, lowest), real), others);
    table = rounded_to(t, floating ? table : lz_mul(table, levels - 1), dtype);
    /* With one level only there is nothing to spread. */
    lz_array spread = lz_reshape(lz_gather(table, lz_maximum(level, 0), 0), lz_extents(x));
    return lz_where(lz_logical_and(lz_greater(others, 0), lz_equal(x, x)), spread, x);
}

lz_array lz_equalize_histogram_at(lz_site site, lz_array x, int64_t levels)
{
    task t[1];
    bool ready = task_begin(t, site, "equalize_histogram", x) && real_check(t, x);
    return task_finish(t, ready ? equalize(t, x, levels) : t->failure);
}
