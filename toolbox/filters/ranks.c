/* The least, the greatest and the median of a window. */
#include "toolbox/filters/filter.h"
#include "toolbox/signal/convolution.h"

#include <math.h>

extern const char cl_window_median[];

enum {
    NETWORK_TAPS = 25 /* the largest median that is written out */
};

/* A lone number is the extent along each of the axes. */
static bool size_resolve(task *t, lz_shape *size, lz_axes *axes, lz_array x)
{
    if (!window_check(t, *size))
        return false;
    if (size->rank > 1)
        return axes_choose(t, axes, size->rank, x);
    if (!filter_axes_choose(t, axes, x))
        return false;
    while (size->rank < axes->count)
        size->extents[size->rank++] = size->extents[0];
    return true;
}

/* ---- Boxes ---- */

/* Each step joins up to FEW_TAPS runs of elements, the last of which may overlap the one before, so
 * the steps grow with the logarithm of the window. */
static lz_array runs_fold(task *t, lz_array x, int axis, int64_t window, fold how)
{
    for (int64_t run = 1; run < window && lz_status_of(x) == LZ_OK; run *= FEW_TAPS) {
        int64_t last = (window < run * FEW_TAPS ? window : run * FEW_TAPS) - run;
        int64_t count = lz_extent(x, axis) - last;
        lz_array joined = axis_narrow(t, x, axis, last, count);
        for (int64_t start = 0; start < last; start += run)
            joined = fold_pair(t, how, joined, axis_narrow(t, x, axis, start, count));
        x = joined;
    }
    return x;
}

static lz_array box_filter(task *t, lz_array x, lz_shape size, lz_pad_mode border, lz_axes axes,
                           fold how)
{
    if (!size_resolve(t, &size, &axes, x))
        return t->failure;
    x = axes_to_end(t, x, axes);
    for (int k = 0; k < size.rank && lz_size(x) > 0; k++) {
        /* A window this wide already sees the whole line, and the border, from everywhere. */
        int64_t widest = 2 * lz_extent(x, k - size.rank) + 1;
        lz_shape line = {size.rank, {1, 1, 1}};
        line.extents[k] = size.extents[k] < widest ? size.extents[k] : widest;
        x = margins_pad(t, x, margins_centred(line), border, LZ_OPERAND(0));
        x = runs_fold(t, x, k - size.rank, line.extents[k], how);
    }
    return axes_from_end(t, x, axes);
}

lz_array lz_minimum_filter_at(lz_site site, lz_array x, lz_shape size, lz_pad_mode border,
                              lz_axes axes)
{
    task t[1];
    bool ready = filter_begin(t, site, "minimum_filter", x, border);
    return task_finish(t, ready ? box_filter(t, x, size, border, axes, FOLD_MINIMUM) : t->failure);
}

lz_array lz_maximum_filter_at(lz_site site, lz_array x, lz_shape size, lz_pad_mode border,
                              lz_axes axes)
{
    task t[1];
    bool ready = filter_begin(t, site, "maximum_filter", x, border);
    return task_finish(t, ready ? box_filter(t, x, size, border, axes, FOLD_MAXIMUM) : t->failure);
}

/* ---- Masks ---- */

typedef struct morph {
    bordered image; /* filled with the value that never wins */
    lz_array mask;
} morph;

static lz_operand range_end(lz_dtype dtype, bool upper)
{
    if (dtype_is_inexact(dtype))
        return lz_operand_float(upper ? INFINITY : -INFINITY);
    if (dtype == LZ_BOOL)
        return lz_operand_bool(upper);
    uint64_t ones = UINT64_MAX >> (64 - 8 * lz_dtype_size(dtype));
    if (dtype >= LZ_UINT8)
        return lz_operand_uint(upper ? ones : 0);
    return lz_operand_int(upper ? (int64_t)(ones / 2) : -(int64_t)(ones / 2) - 1);
}

static lz_array masked_term(task *t, const tap *k, const void *data)
{
    const morph *m = data;
    lz_array counts = tap_weight(t, k, m->mask);
    if (m->image.filled)
        counts = lz_logical_and(counts, tap_pixels(t, k, m->image.inside));
    return lz_where(counts, tap_pixels(t, k, m->image.pixels), m->image.fill);
}

static lz_array mask_filter(task *t, lz_array x, lz_array mask, lz_axes axes, fold how)
{
    lz_shape size = lz_extents(mask);
    if (!real_check(t, x) || !task_accepts(t, mask) || !window_check(t, size) ||
        !axes_choose(t, &axes, size.rank, x) ||
        !window_cost_check(t, size, mask, (double)lz_size(x)))
        return t->failure;
    margins around = margins_centred(size);
    for (int k = 0; k < size.rank && how == FOLD_MAXIMUM; k++) {
        around.after[k] = around.before[k];
        around.before[k] = size.extents[k] - 1 - around.after[k];
    }
    mask = lz_astype(mask, LZ_BOOL);
    if (lz_size(x) == 0)
        return x;
    lz_dtype dtype = lz_dtype_of(x), working = working_dtype(t, dtype);
    bool exact = working == dtype || lz_dtype_size(working) > lz_dtype_size(dtype);
    convolution c = {.around = around, .correlates = how == FOLD_MINIMUM};
    if (window_taps(size) > FEW_TAPS && exact &&
        convolution_begin(t, &c, x, mask, &axes, &working) && tiles_are_possible(&c)) {
        c.result = lz_extents(c.x);
        return axes_from_end(t, rounded_to(t, tiles_fold(t, c, how), dtype), axes);
    }
    lz_operand nothing = range_end(dtype, how == FOLD_MINIMUM);
    morph m = {bordered_of(t, axes_to_end(t, x, axes), around, LZ_PAD_CONSTANT, nothing),
               how == FOLD_MAXIMUM ? lz_flip(mask) : mask};
    return axes_from_end(t, window_fold(t, size, how, masked_term, &m), axes);
}

lz_array lz_erode_at(lz_site site, lz_array x, lz_array mask, lz_axes axes)
{
    task t[1];
    bool ready = task_begin(t, site, "erode", x);
    return task_finish(t, ready ? mask_filter(t, x, mask, axes, FOLD_MINIMUM) : t->failure);
}

lz_array lz_dilate_at(lz_site site, lz_array x, lz_array mask, lz_axes axes)
{
    task t[1];
    bool ready = task_begin(t, site, "dilate", x);
    return task_finish(t, ready ? mask_filter(t, x, mask, axes, FOLD_MAXIMUM) : t->failure);
}

/* ---- Medians ---- */

/* Floats are compared without regard to NaN, which is several times less work. */
static void pair_order(task *t, lz_array *low, lz_array *high)
{
    lz_array a = *low, b = *high;
    bool floats = dtype_is_inexact(lz_dtype_of(a));
    *low = floats ? lz_where(lz_less(a, b), a, b) : lz_minimum(a, b);
    *high = floats ? lz_where(lz_less(a, b), b, a) : lz_maximum(a, b);
}

/* A sorting network by merging odd and even runs. What the median does not need is never done. */
static void values_sort(task *t, lz_array *values, int count)
{
    for (int run = 1; run < count; run *= 2)
        for (int gap = run; gap > 0; gap /= 2)
            for (int n = gap % run; n + gap < count; n++)
                if ((n - gap % run) / gap % 2 == 0 && n / (2 * run) == (n + gap) / (2 * run))
                    pair_order(t, &values[n], &values[n + gap]);
}

/* Once the rows of a square are sorted, and then its columns, its median is that of the rising
 * diagonal. That takes a quarter less work than sorting all nine. */
static lz_array median_of_nine(task *t, lz_array *values)
{
    lz_array diagonal[3];
    for (lz_array *row = values; row < values + 9; row += 3)
        values_sort(t, row, 3);
    for (int k = 0; k < 3; k++) {
        lz_array column[] = {values[k], values[3 + k], values[6 + k]};
        values_sort(t, column, 3);
        diagonal[k] = column[2 - k];
    }
    values_sort(t, diagonal, 3);
    return diagonal[1];
}

static lz_array any_is_nan(task *t, const lz_array *values, int count)
{
    lz_array any = lz_isnan(values[0]);
    for (int n = 1; n < count; n++)
        any = lz_logical_or(any, lz_isnan(values[n]));
    return any;
}

static lz_array median_of(task *t, lz_array *values, int count)
{
    if (count == 9)
        return median_of_nine(t, values);
    values_sort(t, values, count);
    return values[count / 2];
}

static lz_array median_in_graph(task *t, bordered image, lz_shape size)
{
    int count = (int)window_taps(size);
    lz_array values[NETWORK_TAPS] = {0};
    for (int n = 0; n < count; n++) {
        tap k = tap_numbered(size, n);
        values[n] = tap_bordered(t, &k, &image);
    }
    if (!dtype_is_inexact(lz_dtype_of(values[0])))
        return median_of(t, values, count);
    lz_array spoiled = any_is_nan(t, values, count);
    return lz_where(spoiled, NAN, median_of(t, values, count));
}

static lz_array median_by_kernel(task *t, lz_array padded, lz_shape size, lz_shape result)
{
    lz_kernel kernel;
    if (!task_accepts(t, padded) || !kernel_prepare(t, &kernel, "window_median", cl_window_median,
                                                    (int64_t)window_taps(result)))
        return t->failure;
    if (window_taps(size) > INT32_MAX)
        return task_fail(t, LZ_ERROR_LIMIT, "the window has more than 2^31 elements");
    double bits = 8 * (double)lz_dtype_size(lz_dtype_of(padded));
    kernel_weigh(&kernel, window_taps(size) * bits);
    volume out = volume_of(result.extents + result.rank - size.rank, size.rank, 1);
    volume taps = volume_of(size.extents, size.rank, 1);
    return lz_launch(&kernel, lz_dtype_of(padded), result, padded, kernel.work.size[0],
                     out.extents[0], out.extents[1], out.extents[2], taps.extents[0],
                     taps.extents[1], taps.extents[2]);
}

lz_array lz_median_filter_at(lz_site site, lz_array x, lz_shape size, lz_pad_mode border,
                             lz_axes axes)
{
    enum {
        PASSES = 8 /* over its window, for a typical pixel */
    };
    task t[1];
    if (!filter_begin(t, site, "median_filter", x, border) || !size_resolve(t, &size, &axes, x))
        return task_finish(t, t->failure);
    lz_array moved = axes_to_end(t, x, axes);
    if (!window_cost_check(t, size, moved, PASSES * (double)lz_size(x)))
        return task_finish(t, t->failure);
    margins around = margins_centred(size);
    lz_operand zero = lz_operand_bool(false);
    lz_array median = window_taps(size) <= NETWORK_TAPS
                          ? median_in_graph(t, bordered_of(t, moved, around, border, zero), size)
                          : median_by_kernel(t, margins_pad(t, moved, around, border, zero), size,
                                             lz_extents(moved));
    return task_finish(t, axes_from_end(t, median, axes));
}
