/* Interpolation and the geometry of images. ArrayFire's grids start at the first pixel's centre
 * rather than at its edge, so positions are made here, and the toolbox only samples them. */
#include "compat/subarrays.h"
#include "compat/toolbox/images.h"

#include <float.h>
#include <math.h>

static lz_interpolation method_in(frame *f, af_interp_type method)
{
    static const lz_interpolation methods[] = {
        [AF_INTERP_NEAREST] = LZ_NEAREST,      [AF_INTERP_LOWER] = LZ_PREVIOUS,
        [AF_INTERP_LINEAR] = LZ_LINEAR,        [AF_INTERP_BILINEAR] = LZ_LINEAR,
        [AF_INTERP_LINEAR_COSINE] = LZ_COSINE, [AF_INTERP_BILINEAR_COSINE] = LZ_COSINE,
        [AF_INTERP_CUBIC] = LZ_SHARP_CUBIC,    [AF_INTERP_BICUBIC] = LZ_SHARP_CUBIC,
        [AF_INTERP_CUBIC_SPLINE] = LZ_CUBIC,   [AF_INTERP_BICUBIC_SPLINE] = LZ_CUBIC};
    bool known = frame_require(f, (unsigned)method <= AF_INTERP_BICUBIC_SPLINE, AF_ERR_ARG,
                               "%d is not an af_interp_type", (int)method);
    return known ? methods[method] : LZ_NEAREST;
}

/* The _v2 forms write into an array that the caller gives. */
static af_err result_return(frame *f, af_array *out, bool reuses, lz_array result)
{
    return reuses ? frame_return_into(f, out, result, NULL) : frame_return(f, out, result);
}

/* ---- At given positions ---- */

typedef struct grid {
    af_array positions;
    int dim;
    double start, step;
} grid;

static lz_array positions_in(frame *f, grid along)
{
    lz_array positions = array_in(f, along.positions);
    lz_dtype dtype = lz_dtype_of(positions);
    if (!check_dim(f, along.dim) ||
        !frame_require(f, dtype_is_inexact(dtype) && !dtype_is_complex(dtype), AF_ERR_ARG,
                       "the positions must be real and floating-point, not %s", type_name(dtype)) ||
        !frame_require(f, along.step != 0, AF_ERR_ARG, "the step must not be 0"))
        return positions;
    bool plain = along.start == 0 && along.step == 1;
    return plain ? positions : lz_div(lz_sub(positions, along.start), along.step);
}

static af_err approximate(const char *name, af_array *out, bool reuses, af_array in, grid first,
                          const grid *second, af_interp_type method, float off_grid)
{
    frame f;
    frame_begin(&f, name);
    lz_array x = array_in(&f, in), at = positions_in(&f, first);
    lz_array other = second ? positions_in(&f, *second) : at;
    lz_interpolation how = method_in(&f, method);
    if (!check_floating(&f, x) || !check_same_dims(&f, at, other))
        return frame_finish(&f);
    if (lz_size(x) == 0 || lz_size(at) == 0)
        return result_return(&f, out, reuses, array_empty(&f, lz_dtype_of(x)));
    lz_array values =
        second ? lz_interpolate2(x, other, at, how, LZ_PAD_CONSTANT, off_grid,
                                 LZ_AXES(axis_of(second->dim), axis_of(first.dim)))
               : lz_interpolate(x, at, how, LZ_PAD_CONSTANT, off_grid, axis_of(first.dim));
    return result_return(&f, out, reuses, values);
}

af_err af_approx1(af_array *out, af_array in, af_array pos, af_interp_type method, float off_grid)
{
    return approximate(__func__, out, false, in, (grid){pos, 0, 0, 1}, NULL, method, off_grid);
}

af_err af_approx1_v2(af_array *out, af_array in, af_array pos, af_interp_type method,
                     float off_grid)
{
    return approximate(__func__, out, true, in, (grid){pos, 0, 0, 1}, NULL, method, off_grid);
}

af_err af_approx1_uniform(af_array *out, af_array in, af_array pos, int interp_dim,
                          double idx_start, double idx_step, af_interp_type method, float off_grid)
{
    grid along = {pos, interp_dim, idx_start, idx_step};
    return approximate(__func__, out, false, in, along, NULL, method, off_grid);
}

af_err af_approx1_uniform_v2(af_array *out, af_array in, af_array pos, int interp_dim,
                             double idx_start, double idx_step, af_interp_type method,
                             float off_grid)
{
    grid along = {pos, interp_dim, idx_start, idx_step};
    return approximate(__func__, out, true, in, along, NULL, method, off_grid);
}

af_err af_approx2(af_array *out, af_array in, af_array pos0, af_array pos1, af_interp_type method,
                  float off_grid)
{
    grid first = {pos0, 0, 0, 1}, second = {pos1, 1, 0, 1};
    return approximate(__func__, out, false, in, first, &second, method, off_grid);
}

af_err af_approx2_v2(af_array *out, af_array in, af_array pos0, af_array pos1,
                     af_interp_type method, float off_grid)
{
    grid first = {pos0, 0, 0, 1}, second = {pos1, 1, 0, 1};
    return approximate(__func__, out, true, in, first, &second, method, off_grid);
}

af_err af_approx2_uniform(af_array *out, af_array in, af_array pos0, int interp_dim0,
                          double idx_start_dim0, double idx_step_dim0, af_array pos1,
                          int interp_dim1, double idx_start_dim1, double idx_step_dim1,
                          af_interp_type method, float off_grid)
{
    return approximate(__func__, out, false, in,
                       (grid){pos0, interp_dim0, idx_start_dim0, idx_step_dim0},
                       &(grid){pos1, interp_dim1, idx_start_dim1, idx_step_dim1}, method, off_grid);
}

af_err af_approx2_uniform_v2(af_array *out, af_array in, af_array pos0, int interp_dim0,
                             double idx_start_dim0, double idx_step_dim0, af_array pos1,
                             int interp_dim1, double idx_start_dim1, double idx_step_dim1,
                             af_interp_type method, float off_grid)
{
    return approximate(__func__, out, true, in,
                       (grid){pos0, interp_dim0, idx_start_dim0, idx_step_dim0},
                       &(grid){pos1, interp_dim1, idx_start_dim1, idx_step_dim1}, method, off_grid);
}

/* ---- Images ---- */

#define ROUNDING 0x1p-20 /* the relative error of an interpolated pixel, at most */

typedef struct warp {
    frame f;
    lz_array image;
    lz_interpolation method;
    dimensions from;
    dim_t to[2];
} warp;

/* An extent of 0 stands for the image's own. */
static bool warp_begin(warp *w, const char *name, af_array in, dim_t odim0, dim_t odim1,
                       af_interp_type method)
{
    frame_begin(&w->f, name);
    w->image = array_in(&w->f, in);
    w->method = method_in(&w->f, method);
    w->from = dimensions_of(w->image);
    bool given = odim0 != 0 && odim1 != 0;
    w->to[0] = given ? odim0 : w->from.n[0];
    w->to[1] = given ? odim1 : w->from.n[1];
    return frame_require(&w->f, odim0 >= 0 && odim1 >= 0, AF_ERR_SIZE,
                         "the new dimensions must not be negative");
}

static bool extent_set(warp *w, int dim, double extent)
{
    if (!frame_require(&w->f, extent >= 1 && extent < 0x1p56, AF_ERR_SIZE,
                       "dimension %d of the result would be empty, or vast", dim))
        return false;
    w->to[dim] = (dim_t)extent;
    return true;
}

/* The result's positions along dimension 0 or 1. */
static lz_array places_along(warp *w, int dim)
{
    lz_array places = lz_arange(w->f.cx, position_dtype(w->to[dim]), w->to[dim]);
    lz_shape shape = LZ_SHAPE(1, 1, dim == 1 ? -1 : 1, dim == 0 ? -1 : 1);
    return lz_reshape(lz_astype(places, LZ_FLOAT32), shape);
}

/* Integers lose their fraction, as in ArrayFire, unless only rounding keeps them from a whole
 * number: a flat image must stay flat. */
static lz_array pixels_sample(warp *w, lz_array pixels, const lz_array *at)
{
    lz_array x = lz_interpolate2(pixels, at[1], at[0], w->method, LZ_PAD_EDGE, 0, PLANE);
    lz_dtype dtype = lz_dtype_of(pixels);
    if (dtype_is_inexact(dtype) || w->method == LZ_NEAREST || w->method == LZ_PREVIOUS)
        return lz_astype(x, dtype);
    lz_array nearest = lz_rint(x);
    lz_array whole = lz_less_equal(lz_abs(lz_sub(x, nearest)), lz_mul(lz_abs(x), ROUNDING));
    return lz_astype(lz_where(whole, nearest, lz_trunc(x)), dtype);
}

/* No float holds a 64-bit integer, so one that is only picked goes as its two halves. */
static lz_array image_sample(warp *w, const lz_array *at)
{
    lz_dtype dtype = lz_dtype_of(w->image);
    if ((dtype != LZ_INT64 && dtype != LZ_UINT64) ||
        (w->method != LZ_NEAREST && w->method != LZ_PREVIOUS))
        return pixels_sample(w, w->image, at);
    lz_array low = pixels_sample(w, lz_bitwise_and(w->image, UINT32_MAX), at);
    lz_array high = pixels_sample(w, lz_bitwise_right_shift(w->image, 32), at);
    return lz_bitwise_or(lz_bitwise_left_shift(high, 32), low);
}

/* The matrix has two or three rows, which take (dimension 0, dimension 1, 1) of the result to the
 * image. Positions from `lowest` to the end of the last pixel are inside. */
static lz_array image_warp(warp *w, const lz_operand *matrix, int rows, double lowest)
{
    lz_array places[] = {places_along(w, 0), places_along(w, 1)}, at[3] = {0};
    for (int k = 0; k < rows; k++, matrix += 3)
        at[k] =
            lz_add(lz_add(lz_mul(places[0], matrix[0]), lz_mul(places[1], matrix[1])), matrix[2]);
    lz_array inside[2];
    for (int k = 0; k < 2; k++) {
        at[k] = rows == 3 ? lz_div(at[k], at[2]) : at[k];
        double end = (double)w->from.n[k] - (w->method == LZ_NEAREST ? 0.5 : 0);
        inside[k] = lz_logical_and(lz_greater_equal(at[k], lowest), lz_less(at[k], end));
    }
    lz_array values = image_sample(w, at);
    return lz_where(lz_logical_and(inside[0], inside[1]), values, lz_zeros_like(values));
}

#define FIRST_CENTRE (-0.0001) /* with room for rounding */

static af_err affine_return(warp *w, af_array *out, const float *numbers, double lowest)
{
    lz_operand matrix[6];
    for (int k = 0; k < 6; k++) {
        if (!frame_require(&w->f, isfinite(numbers[k]), AF_ERR_ARG, "the transform is not finite"))
            return frame_finish(&w->f);
        matrix[k] = lz_operand_float(numbers[k]);
    }
    return frame_return(&w->f, out, image_warp(w, matrix, 2, lowest));
}

af_err af_resize(af_array *out, af_array in, dim_t odim0, dim_t odim1, af_interp_type method)
{
    warp w;
    if (!warp_begin(&w, __func__, in, odim0, odim1, method) || !extent_set(&w, 0, (double)odim0) ||
        !extent_set(&w, 1, (double)odim1))
        return frame_finish(&w.f);
    lz_array at[2];
    for (int k = 0; k < 2; k++)
        at[k] = lz_mul(places_along(&w, k), (float)w.from.n[k] / (float)w.to[k]);
    return frame_return(&w.f, out, image_sample(&w, at));
}

af_err af_scale(af_array *out, af_array in, float scale0, float scale1, dim_t odim0, dim_t odim1,
                af_interp_type method)
{
    warp w;
    warp_begin(&w, __func__, in, odim0, odim1, method);
    float scales[] = {scale0, scale1}, matrix[6] = {0};
    bool sized = odim0 != 0 && odim1 != 0, fitted = sized && (scale0 == 0 || scale1 == 0);
    for (int k = 0; k < 2; k++) {
        matrix[4 * k] = fitted ? (float)w.from.n[k] / (float)w.to[k] : 1 / scales[k];
        if (!sized)
            extent_set(&w, k, (float)w.from.n[k] / matrix[4 * k]);
    }
    return affine_return(&w, out, matrix, FIRST_CENTRE);
}

af_err af_translate(af_array *out, af_array in, float trans0, float trans1, dim_t odim0,
                    dim_t odim1, af_interp_type method)
{
    warp w;
    warp_begin(&w, __func__, in, odim0, odim1, method);
    return affine_return(&w, out, (float[]){1, 0, trans0, 0, 1, trans1}, FIRST_CENTRE);
}

af_err af_skew(af_array *out, af_array in, float skew0, float skew1, dim_t odim0, dim_t odim1,
               af_interp_type method, abi_bool inverse)
{
    warp w;
    warp_begin(&w, __func__, in, odim0, odim1, method);
    float first = tanf(skew0), second = tanf(skew1);
    float gain = flag_in(&inverse) ? 1 / (1 - first * second) : 1;
    bool swapped = flag_in(&inverse) && (first == 0 || second == 0);
    float matrix[] = {
        gain, gain * (swapped ? first : second), 0, gain * (swapped ? second : first), gain, 0};
    return affine_return(&w, out, matrix, FIRST_CENTRE);
}

/* The float nearest to a multiple of a right angle stands for that angle, which moves whole pixels.
 * Its own sine and cosine would put them a little outside the image, or before their place. */
static void angle_resolve(double theta, double *cosine, double *sine)
{
    *cosine = cos(theta);
    *sine = sin(theta);
    if (fmin(fabs(*cosine), fabs(*sine)) <= fmin(FLT_EPSILON * fabs(theta), 1e-5)) {
        *cosine = round(*cosine);
        *sine = round(*sine);
    }
}

af_err af_rotate(af_array *out, af_array in, float theta, abi_bool crop, af_interp_type method)
{
    warp w;
    warp_begin(&w, __func__, in, 0, 0, method);
    if (!frame_require(&w.f, isfinite(theta), AF_ERR_ARG, "the angle must be finite") ||
        lz_size(w.image) == 0)
        return frame_return(&w.f, out, w.image);
    double cosine, sine;
    angle_resolve(theta, &cosine, &sine);
    for (int k = 0; k < 2 && !flag_in(&crop); k++)
        extent_set(&w, k,
                   (double)w.from.n[k] * fabs(cosine) + (double)w.from.n[1 - k] * fabs(sine));
    const double turn[2][2] = {{cosine, sine}, {-sine, cosine}};
    float matrix[6];
    for (int k = 0; k < 2; k++) {
        matrix[3 * k] = (float)turn[k][0];
        matrix[3 * k + 1] = (float)turn[k][1];
        matrix[3 * k + 2] =
            (float)(0.5 * ((double)(w.from.n[k] - 1) - turn[k][0] * (double)(w.to[0] - 1) -
                           turn[k][1] * (double)(w.to[1] - 1)));
    }
    return affine_return(&w, out, matrix, w.method == LZ_NEAREST ? -0.5 : FIRST_CENTRE);
}

/* A matrix and its adjugate are inverses but for a factor, which the perspective division drops. */
static void adjugate_set(lz_operand *matrix)
{
    lz_operand given[9];
    for (int k = 0; k < 9; k++)
        given[k] = matrix[k];
    for (int k = 0; k < 9; k++) {
        const lz_operand *upper = given + (k + 1) % 3 * 3, *lower = given + (k + 2) % 3 * 3;
        int left = (k / 3 + 1) % 3, right = (k / 3 + 2) % 3;
        matrix[k] = LZ_OPERAND(
            lz_sub(lz_mul(upper[left], lower[right]), lz_mul(upper[right], lower[left])));
    }
}

static af_err transform_return(warp *w, af_array *out, bool reuses, af_array transform,
                               bool inverse)
{
    lz_array numbers = array_in(&w->f, transform);
    dimensions dims = dimensions_of(numbers);
    if (!check_real(&w->f, numbers) ||
        !frame_require(&w->f, dims.n[0] == 3 && (dims.n[1] == 2 || dims.n[1] == 3), AF_ERR_SIZE,
                       "the transform must be 3 by 2 or 3 by 3, not %s",
                       dimensions_spell(dims).text))
        return frame_finish(&w->f);
    numbers = lz_astype(numbers, LZ_FLOAT32);
    lz_operand matrix[9];
    for (int k = 0; k < 9; k++)
        matrix[k] = k < 3 * dims.n[1]
                        ? LZ_OPERAND(lz_index(numbers, LZ_ELLIPSIS, LZ_SLICE(k / 3, k / 3 + 1),
                                              LZ_SLICE(k % 3, k % 3 + 1)))
                        : LZ_OPERAND(k == 8 ? 1 : 0);
    if (!inverse)
        adjugate_set(matrix);
    return result_return(&w->f, out, reuses,
                         image_warp(w, matrix, inverse ? (int)dims.n[1] : 3, FIRST_CENTRE));
}

af_err af_transform(af_array *out, af_array in, af_array transform, dim_t odim0, dim_t odim1,
                    af_interp_type method, abi_bool inverse)
{
    warp w;
    warp_begin(&w, __func__, in, odim0, odim1, method);
    return transform_return(&w, out, false, transform, flag_in(&inverse));
}

af_err af_transform_v2(af_array *out, af_array in, af_array transform, dim_t odim0, dim_t odim1,
                       af_interp_type method, abi_bool inverse)
{
    warp w;
    warp_begin(&w, __func__, in, odim0, odim1, method);
    return transform_return(&w, out, true, transform, flag_in(&inverse));
}

af_err af_transform_coordinates(af_array *out, af_array tf, float d0, float d1)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array matrix = array_in(&f, tf);
    if (!frame_require(&f, dimensions_equal(dimensions_of(matrix), (dimensions){{3, 3, 1, 1}}),
                       AF_ERR_ARG, "the transform must be 3 by 3") ||
        !check_floating(&f, matrix))
        return frame_finish(&f);
    lz_array corners =
        lz_from_host(f.cx, LZ_FLOAT32, LZ_SHAPE(4, 2), (float[]){0, 0, 0, d0, d1, d0, d1, 0});
    return frame_return(&f, out,
                        lz_transpose(lz_transform_points(corners, array_with_rank(&f, matrix, 2))));
}
