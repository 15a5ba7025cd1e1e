/* Histograms of the gradient around keypoints: their directions, and SIFT's and GLOH's descriptors.
 *
 * Each keypoint is sampled on a grid that is scaled and turned with it. So all have the same number
 * of samples and the same weights, and the histograms are one contraction. */
#include "toolbox/features/sift.h"

#define FULL_TURN 6.283185307179586477

/* Grids reach so many samples to each side, and their radii are in a keypoint's sigmas. */
enum {
    ANGLE_REACH = 9,
    ANGLE_BINS = 36,
    PATCH_REACH = 12,
    SQUARE_SIDE = 4,
    SECTORS = 8
};
#define ANGLE_RADIUS 4.5
#define PATCH_RADIUS 7.5

#define LEAST_PEAK 0.8     /* of the highest */
#define MOST_COMPONENT 0.2 /* of a descriptor, so that a few strong gradients do not rule it */

/* 1 at a distance of 0, falling to 0 at 1. */
static lz_array tent(task *t, lz_array distance)
{
    return lz_maximum(lz_sub(1, lz_abs(distance)), 0);
}

/* Shares each angle between the two nearest of `count` directions, along a new axis. */
static lz_array directions_share(task *t, lz_array angles, int count, int behind)
{
    lz_array apart = lz_sub(axes_insert(t, lz_mul(angles, count / FULL_TURN), 1, behind),
                            axis_positions(t, LZ_FLOAT32, count, behind));
    return tent(t, lz_sub(apart, lz_mul(lz_rint(lz_mul(apart, 1.0 / count)), count)));
}

/* Each keypoint's layer at positions [n, ., .], bilinearly. Past its edges the outermost pixels go
 * on. */
static lz_array layer_sample(task *t, const blobs *b, const lz_array at[2])
{
    lz_array first = axes_insert(t, b->layer, 2, 0), parts[2], lines[2];
    for (int k = 0; k < 2; k++) {
        int64_t extent = lz_extent(b->layers, k + 1);
        lz_array inside = lz_clip(at[k], 0, extent - 1),
                 whole = lz_minimum(lz_floor(inside), extent - 2);
        parts[k] = lz_sub(inside, whole);
        first = lz_add(lz_mul(first, extent), lz_astype(whole, LZ_INT64));
    }
    lz_array pixels = lz_reshape(b->layers, LZ_SHAPE(1, 1, -1));
    for (int k = 0; k < 2; k++) {
        lz_array place = lz_add(first, k * lz_extent(b->layers, 2)),
                 left = lz_gather(pixels, place, 2);
        lines[k] =
            lz_add(left, lz_mul(parts[1], lz_sub(lz_gather(pixels, lz_add(place, 1), 2), left)));
    }
    return lz_add(lines[0], lz_mul(parts[0], lz_sub(lines[1], lines[0])));
}

/* [n, cells, directions], for weights of shape [cells, ., .] on the grid. */
static lz_array histograms_of(task *t, const blobs *b, int reach, double radius, lz_array weights,
                              int directions)
{
    lz_array spacing = lz_mul(b->sigma, radius / reach);
    lz_array cosine = axes_insert(t, lz_mul(lz_cos(b->angle), spacing), 2, 0);
    lz_array sine = axes_insert(t, lz_mul(lz_sin(b->angle), spacing), 2, 0);
    lz_array down = offsets_within(t, reach + 1, 1), across = offsets_within(t, reach + 1, 0);
    const lz_array at[] = {
        lz_add(axes_insert(t, b->row, 2, 0), lz_add(lz_mul(down, cosine), lz_mul(across, sine))),
        lz_add(axes_insert(t, b->column, 2, 0),
               lz_sub(lz_mul(across, cosine), lz_mul(down, sine)))};
    neighborhood grid = {layer_sample(t, b, at), 1};
    lz_array fall = lz_sub(neighbor(t, &grid, 1, 0), neighbor(t, &grid, -1, 0));
    lz_array run = lz_sub(neighbor(t, &grid, 0, 1), neighbor(t, &grid, 0, -1));
    lz_array lengths = lz_sqrt(lz_add(lz_square(fall), lz_square(run))),
             angles = lz_atan2(fall, run);
    /* Stored, or each direction would compute them again. */
    if (!task_check(t, lz_eval(lengths, angles, weights)))
        return t->failure;
    lz_array votes = lz_mul(lz_expand_dims(lengths, 1), directions_share(t, angles, directions, 2));
    return lz_einsum("cyx,ndyx->ncd", weights, votes);
}

/* ---- Directions ---- */

bool blobs_orient(task *t, blobs *b)
{
    /* A Gaussian that reaches three deviations. */
    lz_array weights = lz_exp(
        lz_mul(distances_squared_within(t, ANGLE_REACH), -4.5 / (ANGLE_REACH * ANGLE_REACH)));
    b->angle = lz_zeros_like(b->sigma);
    if (!task_check(t, lz_eval(b->layer, b->row, b->column, b->score, b->sigma)))
        return false;
    lz_array bins = lz_squeeze(
        histograms_of(t, b, ANGLE_REACH, ANGLE_RADIUS, lz_expand_dims(weights, 0), ANGLE_BINS), 1);
    for (int pass = 0; pass < 2; pass++)
        bins = lz_add(lz_add(lz_roll(bins, 1, 1), lz_roll(bins, -1, 1)), lz_add(bins, bins));
    lz_array before = lz_roll(bins, 1, 1), after = lz_roll(bins, -1, 1);
    lz_array peak = lz_logical_and(lz_greater(bins, before), lz_greater_equal(bins, after));
    peak = lz_logical_and(peak,
                          lz_greater_equal(bins, lz_mul(lz_max(bins, 1, LZ_KEEPDIMS), LEAST_PEAK)));
    /* The top of the parabola through a peak and its neighbours. */
    lz_array lean = lz_div(lz_mul(lz_sub(before, after), 0.5),
                           lz_sub(lz_add(before, after), lz_add(bins, bins)));
    lz_array turns =
        lz_div(lz_add(axis_positions(t, LZ_FLOAT32, ANGLE_BINS, 0), lean), (int)ANGLE_BINS);
    lz_array angles = lz_mul(lz_sub(turns, lz_rint(turns)), FULL_TURN);
    if (!task_check(t, lz_eval(peak, angles)))
        return false;
    lz_array found = lz_flatnonzero(peak), owners = lz_floor_divide(found, (int)ANGLE_BINS);
    lz_array *fields[] = {&b->layer, &b->row, &b->column, &b->score, &b->sigma, NULL};
    for (lz_array **field = fields; *field; field++)
        **field = lz_take(**field, owners);
    b->angle = lz_take(angles, found);
    return task_check(t, lz_eval(b->layer, b->row, b->column, b->score, b->sigma, b->angle));
}

/* ---- Descriptors ---- */

/* The patch ends where the outer cells' tents do, a whole cell from their middles. */
static lz_array square_membership(task *t, lz_array down, lz_array across)
{
    lz_array along[] = {down, across};
    for (int k = 0; k < 2; k++) {
        lz_array middles =
            lz_sub(axis_positions(t, LZ_FLOAT32, SQUARE_SIDE, 3 - k), (SQUARE_SIDE - 1) / 2.0);
        along[k] = tent(t, lz_sub(lz_mul(along[k], (SQUARE_SIDE + 1) / 2.0), middles));
    }
    return lz_reshape(lz_mul(along[0], along[1]),
                      LZ_SHAPE(-1, 2 * PATCH_REACH + 1, 2 * PATCH_REACH + 1));
}

/* A disc and two rings of sectors, which end at 6, 11 and 15 fifteenths. Each fades into the next.
 */
static lz_array polar_membership(task *t, lz_array down, lz_array across)
{
    static const double ends[] = {6, 11, 15}, fade = 4;
    lz_array radius = lz_mul(lz_hypot(down, across), ends[2]), within[3];
    for (int k = 0; k < 3; k++)
        within[k] = lz_clip(lz_add(lz_div(lz_sub(ends[k], radius), fade), k < 2 ? 0.5 : 0), 0, 1);
    lz_array sectors = directions_share(t, lz_atan2(down, across), SECTORS, 2);
    return lz_concatenate(0, lz_expand_dims(within[0], 0),
                          lz_mul(sectors, lz_sub(within[1], within[0])),
                          lz_mul(sectors, lz_mul(within[2], lz_sub(1, within[1]))));
}

const descriptor_layout square_layout = {SQUARE_SIDE * SQUARE_SIDE, 8, square_membership};
const descriptor_layout polar_layout = {1 + 2 * SECTORS, 16, polar_membership};

static lz_array normalized(task *t, lz_array rows)
{
    return lz_mul(rows, lz_rsqrt(lz_maximum(lz_sum(lz_square(rows), 1, LZ_KEEPDIMS), 1e-30)));
}

lz_array blobs_describe(task *t, const blobs *b, const descriptor_layout *layout)
{
    /* A Gaussian whose deviation is half the width of the square cells together. */
    double deviation = PATCH_REACH * SQUARE_SIDE / (SQUARE_SIDE + 1.0);
    lz_array nearness =
        lz_exp(lz_mul(distances_squared_within(t, PATCH_REACH), -0.5 / (deviation * deviation)));
    lz_array cells =
        layout->membership(t, lz_div(offsets_within(t, PATCH_REACH, 1), (int)PATCH_REACH),
                           lz_div(offsets_within(t, PATCH_REACH, 0), (int)PATCH_REACH));
    lz_array bins =
        histograms_of(t, b, PATCH_REACH, PATCH_RADIUS, lz_mul(cells, nearness), layout->directions);
    bins = lz_reshape(bins, LZ_SHAPE(-1, layout->cells * layout->directions));
    return normalized(t, lz_minimum(normalized(t, bins), MOST_COMPONENT));
}
