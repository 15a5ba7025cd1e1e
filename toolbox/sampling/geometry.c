/* Resizing and warping: positions computed from those of the result, and then sampled. */
#include "toolbox/sampling/sampler.h"

#include <math.h>

#define LARGEST_EXTENT 0x1p56

enum {
    SINGLE_EXTENT = 1 << 16 /* past this, float32 misplaces a sample by 1/256 of a step or more */
};

static lz_dtype coordinate_dtype(task *t, lz_array x, const lz_shape *to)
{
    lz_shape from = extents_last(x, to->rank);
    bool vast = false;
    for (int k = 0; k < to->rank; k++)
        vast |= from.extents[k] > SINGLE_EXTENT || to->extents[k] > SINGLE_EXTENT;
    return vast && task_has_doubles(t) ? LZ_FLOAT64 : dtype_real(working_dtype(t, lz_dtype_of(x)));
}

static bool extents_check(task *t, const lz_shape *shape)
{
    if (shape->rank < 1 || shape->rank > LZ_MAX_RANK)
        return task_refuse(t, LZ_ERROR_SHAPE, "the new shape needs from 1 to %d extents",
                           LZ_MAX_RANK);
    for (int k = 0; k < shape->rank; k++)
        if (shape->extents[k] < 0)
            return task_refuse(t, LZ_ERROR_SHAPE, "the new shape %s has a negative extent",
                               shape_spell(*shape).text);
    return true;
}

/* ---- Sizes ---- */

/* Where the centres of `to` elements lie among `from`. As quotients of whole numbers in lowest
 * terms, those that fall on an element, or halfway between two, do so exactly. */
static lz_array centres_locate(task *t, lz_dtype dtype, int64_t from, int64_t to, int behind)
{
    int64_t common = to > 0 ? to : 1;
    for (int64_t rest = from % common; rest != 0;) {
        int64_t next = common % rest;
        common = rest;
        rest = next;
    }
    double step = (double)from / (double)common, parts = fmax(1, (double)to / (double)common);
    return lz_div(lz_fma(axis_positions(t, dtype, to, behind), step, 0.5 * (step - parts)), parts);
}

/* One axis after another. The planner fuses linear steps, and stores what cubic ones share. */
static lz_array resize(task *t, lz_array x, lz_shape to, lz_interpolation method, lz_axes axes)
{
    if (!sampler_check(t, &(sampler){.method = method}) || !extents_check(t, &to) ||
        !axes_choose(t, &axes, to.rank, x))
        return t->failure;
    lz_dtype dtype = coordinate_dtype(t, axes_to_end(t, x, axes), &to);
    lz_array resized = x;
    for (int k = 0; k < to.rank; k++) {
        int axis = axes.items[k] - lz_rank(x);
        lz_array centres = centres_locate(t, dtype, lz_extent(x, axis), to.extents[k], -axis - 1);
        resized =
            sample_along(t, resized, axis, centres, method, !dtype_is_inexact(lz_dtype_of(x)));
    }
    return rounded_to(t, resized, lz_dtype_of(x));
}

lz_array lz_resize_at(lz_site site, lz_array x, lz_shape shape, lz_interpolation method,
                      lz_axes axes)
{
    task t[1];
    bool ready = task_begin(t, site, "resize", x);
    return task_finish(t, ready ? resize(t, x, shape, method, axes) : t->failure);
}

static bool extent_scale(task *t, int64_t *extent, double factor)
{
    if (!positive_check(t, "a factor", factor))
        return false;
    double scaled = fmax(1, nearbyint((double)*extent * factor));
    if (scaled > LARGEST_EXTENT)
        return task_refuse(t, LZ_ERROR_LIMIT, "the result would have more than 2^56 elements");
    *extent = (int64_t)scaled;
    return true;
}

lz_array lz_scale_at(lz_site site, lz_array x, double down, double across, lz_interpolation method,
                     lz_axes axes)
{
    task t[1];
    if (!task_begin(t, site, "scale", x) || !axes_choose(t, &axes, 2, x))
        return task_finish(t, t->failure);
    lz_shape to = LZ_SHAPE(lz_extent(x, axes.items[0]), lz_extent(x, axes.items[1]));
    bool ready = extent_scale(t, &to.extents[0], down) && extent_scale(t, &to.extents[1], across);
    return task_finish(t, ready ? resize(t, x, to, method, axes) : t->failure);
}

/* ---- Warps ---- */

typedef struct warp {
    lz_array image; /* with its axes last */
    lz_axes axes;
    lz_shape from, to;
    sampler how;
} warp;

static bool warp_begin(task *t, warp *w, lz_array x)
{
    w->how.margin = 0.5;
    if (!sampler_check(t, &w->how) || !axes_choose(t, &w->axes, 2, x))
        return false;
    w->image = axes_to_end(t, x, w->axes);
    w->from = w->to = extents_last(w->image, 2);
    return true;
}

/* The matrix has `rows` rows of three. */
static lz_array warp_finish(task *t, const warp *w, const lz_operand *matrix, int rows)
{
    lz_dtype dtype = coordinate_dtype(t, w->image, &w->to);
    lz_array row = axis_positions(t, dtype, w->to.extents[0], 1);
    lz_array column = axis_positions(t, dtype, w->to.extents[1], 0), positions[3];
    for (int k = 0; k < rows; k++, matrix += 3)
        positions[k] = lz_add(lz_add(lz_mul(row, matrix[0]), matrix[2]), lz_mul(column, matrix[1]));
    for (int k = 0; k < 2 && rows == 3; k++)
        positions[k] = lz_div(positions[k], positions[2]);
    lz_array warped = sample_at(t, w->image, 2, positions, 2, &w->how);
    return axes_from_end(t, rounded_to(t, warped, lz_dtype_of(w->image)), w->axes);
}

/* `linear` takes an offset from the result's centre to one from the image's, less `moved`. */
static lz_array warp_about_centre(task *t, const warp *w, const double linear[2][2],
                                  const double moved[2])
{
    lz_operand matrix[6] = {0};
    for (int k = 0; k < 2; k++) {
        double offset = 0.5 * (double)(w->from.extents[k] - 1) - moved[k];
        for (int j = 0; j < 2; j++) {
            offset -= linear[k][j] * 0.5 * (double)(w->to.extents[j] - 1);
            matrix[3 * k + j] = lz_operand_float(linear[k][j]);
        }
        matrix[3 * k + 2] = lz_operand_float(offset);
    }
    return warp_finish(t, w, matrix, 2);
}

/* So that quarter turns move whole pixels, although pi is rounded. */
static double without_residue(double value)
{
    return fabs(value) < 1e-15 ? 0 : value;
}

lz_array lz_rotate_at(lz_site site, lz_array x, double angle, bool expand, lz_interpolation method,
                      lz_pad_mode border, lz_operand fill, lz_axes axes)
{
    task t[1];
    warp w = {.axes = axes, .how = {method, border, fill, 0}};
    if (!task_begin(t, site, "rotate", x) || !finite_check(t, "the angle", angle) ||
        !warp_begin(t, &w, x))
        return task_finish(t, t->failure);
    double cosine = without_residue(cos(angle)), sine = without_residue(sin(angle));
    for (int k = 0; k < 2 && expand; k++)
        w.to.extents[k] = llround(fabs(cosine) * (double)w.from.extents[k] +
                                  fabs(sine) * (double)w.from.extents[1 - k]);
    const double back[2][2] = {{cosine, sine}, {-sine, cosine}}, still[2] = {0, 0};
    return task_finish(t, warp_about_centre(t, &w, back, still));
}

lz_array lz_translate_at(lz_site site, lz_array x, double down, double across,
                         lz_interpolation method, lz_pad_mode border, lz_operand fill, lz_axes axes)
{
    task t[1];
    warp w = {.axes = axes, .how = {method, border, fill, 0}};
    const double same[2][2] = {{1, 0}, {0, 1}}, moved[2] = {down, across};
    bool ready = task_begin(t, site, "translate", x) && finite_check(t, "a distance", down) &&
                 finite_check(t, "a distance", across) && warp_begin(t, &w, x);
    return task_finish(t, ready ? warp_about_centre(t, &w, same, moved) : t->failure);
}

lz_array lz_skew_at(lz_site site, lz_array x, double down, double across, lz_interpolation method,
                    lz_pad_mode border, lz_operand fill, lz_axes axes)
{
    task t[1];
    warp w = {.axes = axes, .how = {method, border, fill, 0}};
    if (!task_begin(t, site, "skew", x) || !finite_check(t, "an angle", down) ||
        !finite_check(t, "an angle", across) || !warp_begin(t, &w, x))
        return task_finish(t, t->failure);
    double area = 1 - tan(down) * tan(across);
    if (fabs(area) < 1e-12)
        return task_finish(
            t, task_fail(t, LZ_ERROR_ARGUMENT, "these angles flatten the image to a line"));
    const double back[2][2] = {{1 / area, -tan(down) / area}, {-tan(across) / area, 1 / area}};
    return task_finish(t, warp_about_centre(t, &w, back, (const double[]){0, 0}));
}

static lz_array transform(task *t, warp *w, lz_array matrix, lz_shape to)
{
    lz_shape shape = lz_extents(matrix);
    if (shape.rank != 2 || shape.extents[0] < 2 || shape.extents[0] > 3 || shape.extents[1] != 3)
        return task_fail(t, LZ_ERROR_SHAPE, "the matrix must be [2, 3] or [3, 3], not %s",
                         shape_spell(shape).text);
    if (to.rank != 2)
        return task_fail(t, LZ_ERROR_SHAPE, "the new shape needs 2 extents, not %d", to.rank);
    w->to = to;
    matrix = lz_astype(matrix, coordinate_dtype(t, w->image, &to));
    lz_operand elements[9] = {0};
    for (int k = 0; k < 3 * shape.extents[0]; k++)
        elements[k] = lz_operand_array(lz_index(matrix, k / 3, k % 3));
    return warp_finish(t, w, elements, (int)shape.extents[0]);
}

lz_array lz_transform_at(lz_site site, lz_array x, lz_array matrix, lz_shape shape,
                         lz_interpolation method, lz_pad_mode border, lz_operand fill, lz_axes axes)
{
    task t[1];
    warp w = {.axes = axes, .how = {method, border, fill, 0}};
    bool ready = task_begin(t, site, "transform", x) && task_accepts(t, matrix) &&
                 real_check(t, matrix) && extents_check(t, &shape) && warp_begin(t, &w, x);
    return task_finish(t, ready ? transform(t, &w, matrix, shape) : t->failure);
}
