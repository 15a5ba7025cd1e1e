/* From arrays to drawings. The device lays out the points and works out the colours. */
#include "toolbox/figures/figure.h"
#include "toolbox/figures/libraries.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool draw_begin(task *t, lz_site site, const char *name, const lz_figure *figure, lz_array x)
{
    return task_begin_with_effect(t, site, name, x) && figure_check(t, figure) && real_check(t, x);
}

static lz_dtype widest_dtype(task *t)
{
    return working_dtype(t, LZ_FLOAT64);
}

static lz_array widened(task *t, lz_array x)
{
    return lz_astype(x, widest_dtype(t));
}

/* Of [..., 2] or [..., 3]. */
static point *points_read(task *t, lz_array x)
{
    x = widened(t, x);
    if (lz_extent(x, -1) < AXES)
        x = lz_concatenate(-1, x, lz_zeros_like(axis_narrow(t, x, -1, 0, 1)));
    if (!task_accepts(t, x) || !task_check(t, lz_eval(x)))
        return NULL;
    size_t count = (size_t)lz_size(x), each = lz_dtype_size(lz_dtype_of(x));
    char *bytes = room_for(t, lz_size(x) / AXES, sizeof(point));
    if (!bytes || !task_check(t, lz_read(x, (void *)bytes, count * each))) {
        free(bytes);
        return NULL;
    }
    while (each == sizeof(float) && count-- > 0) {
        float narrow = 0;
        memcpy(&narrow, bytes + count * each, each);
        memcpy(bytes + count * sizeof(double), &(double){narrow}, sizeof(double));
    }
    return (point *)(void *)bytes;
}

/* Of [rows, columns, 3 or 4], from 0 to 1. */
static uint32_t *colors_read(task *t, lz_array x)
{
    x = lz_fmin(lz_fmax(lz_astype(x, LZ_FLOAT32), 0), 1);
    lz_array rgb = axis_narrow(t, x, 2, 0, 3), alpha = lz_ones_like(axis_narrow(t, x, 2, 0, 1));
    if (lz_extent(x, 2) == 4)
        alpha = axis_narrow(t, x, 2, 3, 1);
    lz_array bgra = lz_concatenate(2, lz_mul(lz_flip(rgb, 2), alpha), alpha);
    lz_array bytes = rounded_to(t, lz_mul(bgra, 255), LZ_UINT8);
    if (!task_accepts(t, bytes) || !task_check(t, lz_eval(bytes)))
        return NULL;
    uint32_t *colors = room_for(t, lz_size(bytes) / 4, sizeof *colors);
    if (colors && task_check(t, lz_read(bytes, (void *)colors, (size_t)lz_size(bytes))))
        return colors;
    free(colors);
    return NULL;
}

/* x as shares of the way from `low` to `high`, or with NaN from its least to its greatest. */
static lz_array shares_of(task *t, lz_array x, double low, double high)
{
    x = working_copy(t, x);
    if (!isnan(low) && !isnan(high))
        return lz_div(lz_sub(x, low), high - low);
    lz_array least = lz_min(lz_where(lz_isfinite(x), x, INFINITY));
    lz_array greatest = lz_max(lz_where(lz_isfinite(x), x, -INFINITY));
    return lz_div(lz_sub(x, least), lz_sub(greatest, least));
}

/* Ends the task. Unless that has failed, the figure gets the drawing. */
static lz_status draw_finish(task *t, lz_figure *figure, drawing made)
{
    drawing *kept = t->status == LZ_OK ? room_for(t, 1, sizeof *kept) : NULL;
    if (kept) {
        *kept = made;
        panel_add(figure->selected, kept);
    } else {
        free(made.points);
        free(made.colors);
    }
    task_end(t);
    return t->status;
}

/* ---- Points ---- */

static bool shape_check(task *t, bool fits, const char *wanted, lz_array x)
{
    return fits ||
           task_refuse(t, LZ_ERROR_SHAPE, "%s, not %s", wanted, shape_spell(lz_extents(x)).text);
}

static bool points_check(task *t, drawing *d, lz_array points)
{
    int64_t axes = lz_rank(points) == 2 ? lz_extent(points, 1) : 0;
    if (!shape_check(t, axes == 2 || axes == 3, "the points must be [n, 2] or [n, 3]", points))
        return false;
    d->count = lz_extent(points, 0);
    d->spatial = axes == 3;
    return true;
}

lz_status lz_draw_line_at(lz_site site, lz_figure *figure, lz_array points)
{
    task t[1];
    drawing d = {.kind = DRAWING_LINE};
    if (draw_begin(t, site, "draw_line", figure, points) && points_check(t, &d, points))
        d.points = points_read(t, points);
    return draw_finish(t, figure, d);
}

lz_status lz_draw_scatter_at(lz_site site, lz_figure *figure, lz_array points, lz_marker marker)
{
    task t[1];
    drawing d = {.kind = DRAWING_SCATTER, .marker = marker};
    if (draw_begin(t, site, "draw_scatter", figure, points) && points_check(t, &d, points) &&
        choice_check(t, "lz_marker", (int)marker, LZ_MARKER_STAR))
        d.points = points_read(t, points);
    return draw_finish(t, figure, d);
}

/* Turns the directions, which follow the points, into the tips of arrows. Each axis is measured by
 * the points' span, or by the widest if it has none. */
static void tips_place(drawing *d)
{
    point *tips = d->points + d->count;
    double spans[AXES], widest = 0, longest = 0;
    for (int axis = 0; axis < AXES; axis++) {
        double low = INFINITY, high = -INFINITY;
        drawing_span(d, axis, &low, &high);
        spans[axis] = high - low;
        widest = fmax(widest, spans[axis]);
    }
    for (int64_t k = 0; k < d->count; k++) {
        double length = 0;
        for (int axis = 0; axis < AXES; axis++) {
            double span = spans[axis] > 0 ? spans[axis] : widest > 0 ? widest : 1;
            length = hypot(length, tips[k].at[axis] / span);
        }
        if (isfinite(length) && point_is_finite(d->points[k]))
            longest = fmax(longest, length);
    }
    double apart = fmin(pow((double)d->count, d->spatial ? -1 / 3.0 : -0.5), 0.2);
    for (int64_t k = 0; k < d->count; k++)
        tips[k] = point_along(d->points[k], tips[k], longest > 0 ? 0.9 * apart / longest : 0);
    d->count *= 2;
}

lz_status lz_draw_vectors_at(lz_site site, lz_figure *figure, lz_array points, lz_array directions)
{
    task t[1];
    drawing d = {.kind = DRAWING_VECTORS};
    if (draw_begin(t, site, "draw_vectors", figure, points) && points_check(t, &d, points) &&
        task_accepts(t, directions) && real_check(t, directions) &&
        shape_check(t,
                    lz_rank(directions) == 2 && lz_extent(directions, 0) == d.count &&
                        lz_extent(directions, 1) == lz_extent(points, 1),
                    "the directions must have the shape of the points", directions))
        d.points = points_read(t, lz_concatenate(0, widened(t, points), widened(t, directions)));
    if (d.points)
        tips_place(&d);
    return draw_finish(t, figure, d);
}

static lz_array bars_of(task *t, lz_array counts, double low, double high)
{
    lz_dtype dtype = widest_dtype(t);
    int64_t bins = lz_size(counts);
    lz_array shares = lz_div(axis_positions(t, dtype, bins + 1, 0), bins);
    lz_array edges = lz_add(lz_mul(lz_sub(1, shares), low), lz_mul(shares, high));
    lz_array ground = lz_zeros(t->context, dtype, LZ_SHAPE(1));
    return lz_stack(1, edges, lz_concatenate(0, lz_astype(counts, dtype), ground));
}

lz_status lz_draw_histogram_at(lz_site site, lz_figure *figure, lz_array counts, double low,
                               double high)
{
    task t[1];
    drawing d = {.kind = DRAWING_BARS};
    if (draw_begin(t, site, "draw_histogram", figure, counts) &&
        shape_check(t, lz_rank(counts) == 1, "the counts must have 1 axis", counts) &&
        positive_check(t, "high - low", high - low)) {
        d.count = lz_size(counts) + 1;
        d.points = points_read(t, bars_of(t, counts, low, high));
    }
    return draw_finish(t, figure, d);
}

/* ---- Surfaces and images ---- */

static bool grid_check(task *t, drawing *d, lz_array x, lz_color_ramp ramp)
{
    d->rows = lz_extent(x, 0);
    d->columns = lz_extent(x, 1);
    return shape_check(t, lz_size(x) > 0, "the array must have elements", x) &&
           choice_check(t, "lz_color_ramp", (int)ramp, LZ_COLORMAP_TERRAIN);
}

lz_status lz_draw_surface_at(lz_site site, lz_figure *figure, lz_array x, lz_array y, lz_array z,
                             lz_color_ramp ramp)
{
    task t[1];
    drawing d = {.kind = DRAWING_SURFACE, .spatial = true};
    if (draw_begin(t, site, "draw_surface", figure, z) && task_accepts(t, x) && real_check(t, x) &&
        task_accepts(t, y) && real_check(t, y) &&
        shape_check(t, lz_rank(z) == 2, "the heights must have 2 axes", z) &&
        grid_check(t, &d, z, ramp)) {
        lz_shape shape = lz_extents(z);
        d.count = lz_size(z);
        d.points = points_read(t, lz_stack(2, lz_broadcast_to(widened(t, x), shape),
                                           lz_broadcast_to(widened(t, y), shape), widened(t, z)));
    }
    if (d.points)
        d.colors = colors_read(t, lz_colormap(shares_of(t, z, NAN, NAN), ramp));
    return draw_finish(t, figure, d);
}

static bool image_check(task *t, lz_array image)
{
    int64_t channels = lz_rank(image) == 3 ? lz_extent(image, 2) : 0;
    return shape_check(t, lz_rank(image) == 2 || channels == 3 || channels == 4,
                       "an image is [rows, columns] or [rows, columns, 3 or 4]", image) &&
           shape_check(t,
                       lz_extent(image, 0) <= CAIRO_LONGEST_SIDE &&
                           lz_extent(image, 1) <= CAIRO_LONGEST_SIDE,
                       "an image has at most 32,767 rows and columns", image);
}

lz_status lz_draw_image_at(lz_site site, lz_figure *figure, lz_array image, lz_color_ramp ramp,
                           double low, double high)
{
    task t[1];
    drawing d = {.kind = DRAWING_IMAGE};
    if (draw_begin(t, site, "draw_image", figure, image) && image_check(t, image) &&
        grid_check(t, &d, image, ramp)) {
        lz_array shares = shares_of(t, image, low, high);
        d.colors = colors_read(t, lz_rank(image) == 2 ? lz_colormap(shares, ramp) : shares);
    }
    return draw_finish(t, figure, d);
}
