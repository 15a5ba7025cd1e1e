/* Detectors, and the homography. ArrayFire's x counts along dimension 1, and so the toolbox's rows.
 */
#include "compat/features.h"
#include "compat/toolbox/images.h"

#include <math.h>

#define QUARTER_TURN 1.570796326794896619

/* ArrayFire's descriptors are bytes, kept as floats. */
#define DESCRIPTOR_SCALE 512

/* Its ORB sums 49 products of differences that are not halved, and divides the score by 10^12. */
#define ORB_SCORE_SCALE (49 * 4 * 49 * 4 * 1e-12)

static lz_array image_in(frame *f, af_array in, dim_t least, af_err otherwise)
{
    lz_array x = array_in(f, in);
    dimensions dims = dimensions_of(x);
    if (frame_require(f, dimensions_rank(dims) == 2, otherwise, "it takes one gray image, not %s",
                      dimensions_spell(dims).text))
        (void)frame_require(f, dims.n[0] >= least && dims.n[1] >= least, AF_ERR_ARG,
                            "the image, %s, must be %lld or more on each side",
                            dimensions_spell(dims).text, least);
    return f->code ? (lz_array){0} : floats_of(array_with_rank(f, x, 2));
}

static bool edge_check(frame *f, lz_array x, unsigned edge)
{
    dimensions dims = dimensions_of(x);
    return frame_require(f, dims.n[0] > 2LL * edge || dims.n[1] > 2LL * edge, AF_ERR_ARG,
                         "the image, %s, is all within %u of its edges",
                         dimensions_spell(dims).text, edge);
}

static int64_t limit_in(frame *f, lz_array x, float ratio, float most)
{
    bool sound = frame_require(f, ratio > 0 && ratio <= most, AF_ERR_ARG,
                               "feature_ratio must be above 0, and at most %g", (double)most);
    return sound ? (int64_t)ceil(fmin(ratio, 1) * (double)lz_size(x)) : 0;
}

typedef enum orientation_unit {
    NO_ORIENTATION,
    RADIANS,
    DEGREES
} orientation_unit;

static af_err keypoints_return(frame *f, af_features *out, lz_array keypoints,
                               orientation_unit unit)
{
    lz_array fields[FEATURE_FIELDS], *angle = &fields[LZ_KEYPOINT_ANGLE];
    if (!frame_check(f, lz_status_of(keypoints)))
        return frame_finish(f);
    for (int k = 0; k < FEATURE_FIELDS; k++)
        fields[k] = lz_index(keypoints, LZ_ALL, k);
    /* With the axes exchanged, angles run the other way, from the other axis. Those in degrees
     * point down the slope. */
    if (unit == RADIANS)
        *angle = lz_atan2(lz_cos(*angle), lz_sin(*angle));
    if (unit == DEGREES)
        *angle = lz_remainder(lz_degrees(lz_sub(3 * QUARTER_TURN, *angle)), 360);
    return frame_return_features(f, out, fields);
}

af_err af_fast(af_features *out, af_array in, float thr, unsigned arc_length, abi_bool non_max,
               float feature_ratio, unsigned edge)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = image_in(&f, in, 0, AF_ERR_SIZE);
    int64_t limit = limit_in(&f, x, feature_ratio, 1);
    if (!edge_check(&f, x, edge))
        return frame_finish(&f);
    return keypoints_return(
        &f, out,
        lz_fast_corners(x, thr, (int)fmin(arc_length, INT32_MAX), flag_in(&non_max), edge, limit),
        NO_ORIENTATION);
}

af_err af_harris(af_features *out, af_array in, unsigned max_corners, float min_response,
                 float sigma, unsigned block_size, float k_thr)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = image_in(&f, in, 0, AF_ERR_SIZE);
    if (!frame_require(&f, max_corners > 0 || min_response > 0, AF_ERR_ARG,
                       "max_corners or min_response must be positive") ||
        !frame_require(&f, k_thr >= 0.01F, AF_ERR_ARG, "k_thr must be at least 0.01") ||
        !frame_require(&f, block_size <= 32 && (block_size > 2 || (sigma >= 0.5F && sigma <= 5)),
                       AF_ERR_ARG, "block_size must be from 3 to 32, or sigma from 0.5 to 5"))
        return frame_finish(&f);
    unsigned window = block_size > 0 ? block_size : ((unsigned)(6 * sigma) - 1) | 1;
    if (!edge_check(&f, x, window / 2))
        return frame_finish(&f);
    return keypoints_return(&f, out,
                            lz_harris_corners(x, max_corners, max_corners > 0 ? 0 : min_response,
                                              sigma < 0.5F ? 0 : sigma, window, k_thr),
                            NO_ORIENTATION);
}

/* Here alone, ArrayFire's x counts along dimension 0. */
af_err af_susan(af_features *out, af_array in, unsigned radius, float diff_thr, float geom_thr,
                float feature_ratio, unsigned edge)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = image_in(&f, in, 0, AF_ERR_ARG);
    int64_t limit = limit_in(&f, x, feature_ratio, 1);
    if (!edge_check(&f, x, edge) ||
        !frame_require(&f, radius < 10 && radius <= edge, AF_ERR_ARG,
                       "the radius must be below 10, and at most the edge"))
        return frame_finish(&f);
    return keypoints_return(
        &f, out, lz_susan_corners(lz_transpose(x), radius, diff_thr, geom_thr, edge + 1LL, limit),
        NO_ORIENTATION);
}

af_err af_orb(af_features *feat, af_array *desc, af_array in, float fast_thr, unsigned max_feat,
              float scl_fctr, unsigned levels, abi_bool blur_img)
{
    frame f;
    frame_begin(&f, __func__);
    lz_array x = image_in(&f, in, 7, AF_ERR_ARG), descriptors;
    if (!frame_require(&f, max_feat > 0, AF_ERR_ARG, "max_feat must be positive"))
        return frame_finish(&f);
    lz_array keypoints = lz_orb(x, &descriptors, max_feat, fast_thr, scl_fctr,
                                (int)fmin(levels, 64), flag_in(&blur_img));
    array_out(&f, desc, descriptors);
    keypoints = lz_assign(
        keypoints, lz_mul(lz_index(keypoints, LZ_ALL, (int)LZ_KEYPOINT_SCORE), ORB_SCORE_SCALE),
        LZ_ALL, (int)LZ_KEYPOINT_SCORE);
    return keypoints_return(&f, feat, keypoints, RADIANS);
}

/* In ArrayFire's order. Its cells are the mirror image of the toolbox's, and its directions start
 * half a turn later. */
static lz_array descriptors_arrange(frame *f, lz_array descriptors, bool polar)
{
    enum {
        SIDE = 4,
        SECTORS = 8,
        LONGEST = 272
    };
    int length = polar ? LONGEST : 128, directions = polar ? 16 : 8;
    int32_t order[LONGEST];
    for (int k = 0; k < length; k++) {
        int cell = k / directions, sector = (cell - 1) % SECTORS;
        if (!polar)
            cell ^= SIDE - 1;
        else if (cell > 0)
            cell += (SECTORS + SECTORS / 2 - sector) % SECTORS - sector;
        order[k] = cell * directions + (k + directions / 2) % directions;
    }
    return lz_take(descriptors, lz_from_host(f->cx, LZ_INT32, LZ_SHAPE(length), order), 1);
}

static af_err sift(const char *name, af_features *feat, af_array *desc, af_array in,
                   lz_sift_options options, float feature_ratio, bool polar)
{
    frame f;
    frame_begin(&f, name);
    lz_array x = image_in(&f, in, 15, AF_ERR_ARG), descriptors;
    options.limit = limit_in(&f, x, feature_ratio, INFINITY);
    if (!frame_require(&f, options.edge_ratio >= 1, AF_ERR_ARG, "edge_thr must be at least 1") ||
        !frame_require(&f, options.sigma > 0.5, AF_ERR_ARG, "init_sigma must be above 0.5"))
        return frame_finish(&f);
    lz_array keypoints = (polar ? lz_gloh_at : lz_sift_at)(LZ_HERE, x, &descriptors, &options);
    descriptors = descriptors_arrange(&f, descriptors, polar);
    array_out(&f, desc, lz_rint(lz_minimum(lz_mul(descriptors, DESCRIPTOR_SCALE), UINT8_MAX)));
    return keypoints_return(&f, feat, keypoints, DEGREES);
}

#define SCALE_SPACE(name, polar)                                                             \
    af_err name(af_features *feat, af_array *desc, af_array in, unsigned n_layers,           \
                float contrast_thr, float edge_thr, float init_sigma, abi_bool double_input, \
                float intensity_scale, float feature_ratio)                                  \
    {                                                                                        \
        lz_sift_options options = {sizeof options,                                           \
                                   0,                                                        \
                                   contrast_thr,                                             \
                                   edge_thr,                                                 \
                                   init_sigma,                                               \
                                   1 / (double)intensity_scale,                              \
                                   (int)fmin(n_layers, INT32_MAX),                           \
                                   flag_in(&double_input)};                                  \
        return sift(__func__, feat, desc, in, options, feature_ratio, polar);                \
    }
SCALE_SPACE(af_sift, false)
SCALE_SPACE(af_gloh, true)

static lz_array points_in(frame *f, af_array x, af_array y, lz_dtype dtype)
{
    lz_array both[] = {array_in(f, x), array_in(f, y)};
    for (int k = 0; k < 2; k++) {
        check_floating(f, both[k]);
        check_real(f, both[k]);
        both[k] = lz_astype(lz_ravel(both[k]), dtype);
    }
    (void)frame_require(f, lz_size(both[0]) == lz_size(both[1]) && lz_size(both[0]) >= 4,
                        AF_ERR_ARG, "it takes as many x as y, and at least 4");
    return lz_stack_all(1, 2, both);
}

af_err af_homography(af_array *H, int *inliers, af_array x_src, af_array y_src, af_array x_dst,
                     af_array y_dst, af_homography_type htype, float inlier_thr,
                     unsigned iterations, af_dtype otype)
{
    frame f;
    frame_begin(&f, __func__);
    (void)frame_require(&f, otype == f32 || otype == f64, AF_ERR_TYPE,
                        "the result must be f32 or f64");
    lz_dtype dtype = type_in(&f, otype);
    lz_array source = points_in(&f, x_src, y_src, dtype),
             target = points_in(&f, x_dst, y_dst, dtype), agreeing;
    if (!check_pointer(&f, inliers, "the inliers") ||
        !frame_require(&f, lz_size(source) == lz_size(target), AF_ERR_ARG,
                       "there must be as many sources as destinations") ||
        !frame_require(&f, inlier_thr >= 0.1F, AF_ERR_ARG, "inlier_thr must be at least 0.1") ||
        !frame_require(&f, (unsigned)htype <= AF_HOMOGRAPHY_LMEDS, AF_ERR_ARG,
                       "%d is not an af_homography_type", (int)htype))
        return frame_finish(&f);
    lz_array map =
        lz_homography(source, target, &agreeing, inlier_thr,
                      htype == AF_HOMOGRAPHY_LMEDS ? LZ_LEAST_MEDIAN : LZ_RANSAC, iterations);
    lz_array total = lz_count_nonzero(agreeing);
    int64_t count = 0;
    if (frame_check(&f, lz_eval(map, total)) && frame_check(&f, lz_item_int64(total, &count)))
        *inliers = (int)count;
    return frame_return(&f, H, map);
}
