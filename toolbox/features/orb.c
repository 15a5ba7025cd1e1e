/* ORB: oriented FAST corners, and BRIEF descriptors that turn with them. */
#include "toolbox/features/keypoints.h"

#include <math.h>

enum {
    PATCH_RADIUS = 15,
    PAIR_REACH = 13, /* along each axis, before turning */
    MARGIN = 19,     /* past that reach on a diagonal */
    WORDS = 8,
    WORD_BITS = 32,
    FAST_ARC = 9,
    HARRIS_WINDOW = 7
};

#define HARRIS_K 0.04
#define SMOOTHING 2.0
#define PAIRS_KEY 0 /* stored descriptors depend on it */

/* The pixels at offsets of two axes from each keypoint: [n, ., .]. */
static lz_array pixels_near(task *t, lz_array image, lz_array keypoints, lz_array down,
                            lz_array across)
{
    lz_array at[] = {down, across};
    for (int k = 0; k < 2; k++)
        at[k] = lz_add(axes_insert(t, keypoints_field(t, keypoints, (lz_keypoint_field)k), 2, 0),
                       lz_rint(at[k]));
    return lz_interpolate2(image, at[0], at[1], LZ_NEAREST, LZ_PAD_EDGE);
}

/* Towards the centroid of the brightness in a disc. */
static lz_array angles_of(task *t, lz_array image, lz_array keypoints)
{
    lz_array down = offsets_within(t, PATCH_RADIUS, 1), across = offsets_within(t, PATCH_RADIUS, 0);
    lz_array inside =
        lz_less_equal(distances_squared_within(t, PATCH_RADIUS), PATCH_RADIUS * PATCH_RADIUS);
    lz_array disc = lz_where(inside, pixels_near(t, image, keypoints, down, across), 0);
    return lz_atan2(lz_sum(lz_mul(disc, down), axes_last(2)),
                    lz_sum(lz_mul(disc, across), axes_last(2)));
}

/* [ends of a pair, rows and columns, words, bits]. BRIEF draws its points from a Gaussian whose
 * deviation is a fifth of the patch. A sum of three dice is close, and the same on every device. */
static lz_array pairs_draw(task *t)
{
    lz_array dice = lz_random_integers(t->context, LZ_INT32, LZ_SHAPE(2, 2, WORDS, WORD_BITS, 3),
                                       PAIRS_KEY, -6, 7);
    return lz_astype(lz_clip(lz_sum(dice, -1), -PAIR_REACH, PAIR_REACH), LZ_FLOAT32);
}

static lz_array descriptors_of(task *t, lz_array image, lz_array keypoints, lz_array angles,
                               lz_array pairs)
{
    angles = axes_insert(t, angles, 2, 0);
    lz_array cosine = lz_cos(angles), sine = lz_sin(angles), ends[2];
    for (int k = 0; k < 2; k++) {
        lz_array down = lz_index(pairs, k, 0), across = lz_index(pairs, k, 1);
        ends[k] =
            pixels_near(t, image, keypoints, lz_add(lz_mul(down, cosine), lz_mul(across, sine)),
                        lz_sub(lz_mul(across, cosine), lz_mul(down, sine)));
    }
    lz_array bits = lz_bitwise_left_shift(lz_astype(lz_less(ends[0], ends[1]), LZ_UINT32),
                                          axis_positions(t, LZ_UINT32, WORD_BITS, 0));
    return lz_sum(bits, -1, LZ_DTYPE(LZ_UINT32));
}

typedef struct search {
    lz_array x, pairs;
    double threshold;
    bool smooth;
    int64_t found;
    harvest results;
} search;

static bool level_search(task *t, search *s, lz_array image, int64_t quota)
{
    lz_array unused, corners = fast_test(t, image, s->threshold, FAST_ARC, true, &unused);
    corners = corners_collect(t, lz_logical_and(corners, interior_of(t, image, MARGIN)),
                              harris_scores(t, image, 0, HARRIS_WINDOW, HARRIS_K), quota);
    if (!task_accepts(t, corners) || !task_check(t, lz_eval(corners)))
        return false;
    if (lz_size(corners) == 0)
        return true;
    s->found += lz_extent(corners, 0);
    lz_array angles = angles_of(t, image, corners);
    lz_operand fields[] = {[LZ_KEYPOINT_ANGLE] = LZ_OPERAND(angles),
                           [LZ_KEYPOINT_SIZE] = LZ_OPERAND(2 * PATCH_RADIUS + 1)};
    for (int k = 0; k < LZ_KEYPOINT_ANGLE; k++)
        fields[k] = LZ_OPERAND(keypoints_field(t, corners, (lz_keypoint_field)k));
    double step[2], shift[2];
    for (int k = 0; k < 2; k++) {
        step[k] = (double)lz_extent(s->x, k) / (double)lz_extent(image, k);
        shift[k] = (step[k] - 1) / 2;
    }
    lz_array compared = s->smooth ? lz_gaussian_filter(image, SMOOTHING) : image;
    return harvest_add(t, &s->results, keypoints_of(t, fields),
                       descriptors_of(t, compared, corners, angles, s->pairs), step, shift);
}

static lz_shape level_shape(lz_array x, double scale, int level)
{
    double factor = pow(scale, -level);
    return LZ_SHAPE(llround((double)lz_extent(x, 0) * factor),
                    llround((double)lz_extent(x, 1) * factor));
}

/* Each level's share of the limit goes with its side, and what it leaves passes to the next. */
static bool pyramid_search(task *t, search *s, int64_t limit, double scale, int levels)
{
    for (; levels > 0; levels--) {
        lz_shape smallest = level_shape(s->x, scale, levels - 1);
        if (smallest.extents[0] > 2L * MARGIN && smallest.extents[1] > 2L * MARGIN)
            break;
    }
    lz_array image = lz_astype(s->x, LZ_FLOAT32);
    for (int level = 0; level < levels; level++) {
        double share = (1 - 1 / scale) / (1 - pow(scale, level - levels));
        int64_t quota = limit > 0 ? (int64_t)ceil(share * (double)(limit - s->found)) : 0;
        if (limit > 0 && quota <= 0)
            break;
        if (level > 0)
            image = lz_resize(image, level_shape(s->x, scale, level));
        if (!task_check(t, lz_eval(image, s->pairs)) || !level_search(t, s, image, quota))
            return false;
    }
    return true;
}

lz_array lz_orb_at(lz_site site, lz_array x, lz_array *descriptors, int64_t limit, double threshold,
                   double scale, int levels, bool smooth)
{
    task t[1];
    search s = {.x = x, .threshold = threshold, .smooth = smooth};
    bool sound = detector_begin(t, site, "orb", x, limit) &&
                 positive_check(t, "the threshold", threshold) &&
                 range_check(t, "the levels", levels, 1, MOST_LEVELS) &&
                 finite_check(t, "the scale", scale) &&
                 (scale > 1 || task_refuse(t, LZ_ERROR_ARGUMENT, "the scale must be above 1"));
    if (sound) {
        s.pairs = pairs_draw(t);
        harvest_begin(t, &s.results, descriptors != NULL, LZ_UINT32, WORDS);
        sound = pyramid_search(t, &s, limit < UINT32_MAX ? limit : 0, scale, levels);
    }
    return harvest_finish(t, &s.results, sound, limit, descriptors);
}
