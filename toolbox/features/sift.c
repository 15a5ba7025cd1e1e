/* SIFT's detector: the extremes of differences of Gaussians, an octave at a time. A place in an
 * octave is a flat position in its [layers, rows, columns]. */
#include "toolbox/features/sift.h"

#include <math.h>

enum {
    BORDER = 5,
    MOVES = 4, /* to a neighbour, while the fitted extreme is nearer to that */
    MOST_LAYERS = 32
};

#define CAMERA_SIGMA 0.5 /* the blur that a picture is taken to have */
#define LEAST_SIGMA 0.1

/* The blur that takes one to another. */
static lz_array blur_between(task *t, lz_array image, double from, double to)
{
    return lz_gaussian_filter(image, sqrt(fmax(to * to - from * from, LEAST_SIGMA * LEAST_SIGMA)),
                              LZ_PAD_REFLECT);
}

static lz_array octave_of(task *t, lz_array first, const lz_sift_options *o)
{
    lz_array layers[MOST_LAYERS + 3] = {first};
    for (int k = 1; k < o->layers + 3; k++)
        layers[k] = blur_between(t, layers[k - 1], o->sigma * exp2((k - 1.0) / o->layers),
                                 o->sigma * exp2((double)k / o->layers));
    return lz_stack_all(0, (size_t)o->layers + 3, layers);
}

/* The least or greatest of each 3 by 3 by 3, for all layers but the outer two. */
static lz_array cube_fold(task *t, lz_array x, fold how)
{
    x = neighborhood_of(t, x, 1, LZ_PAD_EDGE).padded;
    for (int axis = 0; axis < 3; axis++) {
        int64_t count = lz_extent(x, axis) - 2;
        x = fold_pair(
            t, how,
            fold_pair(t, how, axis_narrow(t, x, axis, 0, count), axis_narrow(t, x, axis, 1, count)),
            axis_narrow(t, x, axis, 2, count));
    }
    return x;
}

/* Their places. It waits. */
static lz_array extremes_find(task *t, lz_array differences, const lz_sift_options *o)
{
    lz_array middle = axis_narrow(t, differences, 0, 1, o->layers);
    double least = 0.5 * o->contrast / o->layers;
    lz_array high =
        lz_greater_equal(middle, lz_maximum(cube_fold(t, differences, FOLD_MAXIMUM), least));
    lz_array low =
        lz_less_equal(middle, lz_minimum(cube_fold(t, differences, FOLD_MINIMUM), -least));
    lz_array found =
        lz_flatnonzero(lz_logical_and(lz_logical_or(high, low), interior_of(t, middle, BORDER)));
    return lz_add(found, lz_extent(differences, 1) * lz_extent(differences, 2));
}

/* The quadratic through the neighbours of each place, and its extreme. */
typedef struct fit {
    lz_array at[3], offset[3]; /* by axis */
    lz_array score, sound;
} fit;

static lz_array value_near(task *t, lz_array differences, lz_array places, int64_t step)
{
    return lz_gather(lz_ravel(differences), lz_add(places, step), 0);
}

static lz_array curvature_of(task *t, lz_array differences, lz_array places, int64_t first,
                             int64_t second)
{
    bool pure = first == second;
    int64_t along = pure ? first : first + second;
    lz_array outer = lz_add(value_near(t, differences, places, along),
                            value_near(t, differences, places, -along));
    lz_array inner = lz_add(value_near(t, differences, places, first - second),
                            value_near(t, differences, places, second - first));
    return lz_mul(lz_sub(outer, inner), pure ? 1 : 0.25);
}

static fit fit_at(task *t, lz_array differences, lz_array places, const lz_sift_options *o)
{
    lz_shape shape = lz_extents(differences);
    const int64_t steps[] = {shape.extents[1] * shape.extents[2], shape.extents[2], 1};
    lz_array slopes[3], curvatures[3][3], rows[3];
    for (int i = 0; i < 3; i++) {
        slopes[i] = lz_mul(lz_sub(value_near(t, differences, places, steps[i]),
                                  value_near(t, differences, places, -steps[i])),
                           0.5);
        for (int j = 0; j < 3; j++)
            curvatures[i][j] =
                j < i ? curvatures[j][i] : curvature_of(t, differences, places, steps[i], steps[j]);
        rows[i] = lz_stack_all(1, 3, curvatures[i]);
    }
    lz_array hessian = lz_stack_all(1, 3, rows), slope = lz_stack_all(1, 3, slopes),
             cofactors = cofactors_of(t, hessian);
    lz_array determinant = lz_sum(lz_index(lz_mul(hessian, cofactors), LZ_ALL, 0), 1, LZ_KEEPDIMS);
    lz_array offsets = lz_negative(lz_div(rows_dot(t, cofactors, slope), determinant));
    fit f = {.score = lz_abs(lz_add(value_near(t, differences, places, 0),
                                    lz_mul(lz_sum(lz_mul(slope, offsets), 1), 0.5)))};
    /* On an edge, one of the image's two curvatures dwarfs the other. */
    double ratio = (o->edge_ratio + 1) * (o->edge_ratio + 1) / o->edge_ratio;
    lz_array round = lz_less(lz_square(lz_add(curvatures[1][1], curvatures[2][2])),
                             lz_mul(lz_index(cofactors, LZ_ALL, 0, 0), ratio));
    f.sound = lz_logical_and(round, lz_greater_equal(f.score, o->contrast / o->layers));
    for (int i = 0; i < 3; i++) {
        f.at[i] = lz_remainder(lz_floor_divide(places, steps[i]), shape.extents[i]);
        f.offset[i] = lz_index(offsets, LZ_ALL, i);
        f.sound = lz_logical_and(f.sound, lz_less_equal(lz_abs(f.offset[i]), 0.5));
    }
    return f;
}

/* The places nearest to the extremes, short of the borders. One that is held there never settles.
 */
static lz_array places_move(task *t, const fit *f, lz_shape shape)
{
    lz_array places = lz_zeros_like(f->at[0]);
    for (int i = 0; i < 3; i++) {
        int64_t extent = shape.extents[i], border = i == 0 ? 1 : BORDER;
        lz_array step = lz_astype(lz_rint(lz_clip(f->offset[i], -extent, extent)), LZ_INT64);
        places = lz_add(lz_mul(places, extent),
                        lz_clip(lz_add(f->at[i], step), border, extent - 1 - border));
    }
    return places;
}

/* The distinct places where the candidates settle and pass the tests. It waits. */
static lz_array places_settle(task *t, lz_array differences, lz_array places,
                              const lz_sift_options *o)
{
    lz_loop loop = lz_loop_over(&places);
    while (lz_for(&loop, MOVES)) {
        fit f = fit_at(t, differences, places, o);
        places = places_move(t, &f, lz_extents(differences));
    }
    return lz_unique(lz_extract(fit_at(t, differences, places, o).sound, places));
}

static bool octave_search(task *t, harvest *h, lz_array layers, double step,
                          const lz_sift_options *o, const descriptor_layout *layout)
{
    lz_array differences = lz_diff(layers, 1, 0);
    if (!task_check(t, lz_eval(layers, differences)))
        return false;
    lz_array places = extremes_find(t, differences, o);
    if (task_accepts(t, places) && lz_size(places) > 0)
        places = places_settle(t, differences, places, o);
    if (!task_accepts(t, places) || lz_size(places) == 0)
        return t->status == LZ_OK;
    fit f = fit_at(t, differences, places, o);
    lz_array exact[3];
    for (int i = 0; i < 3; i++)
        exact[i] = lz_add(lz_astype(f.at[i], LZ_FLOAT32), f.offset[i]);
    blobs b = {layers,   f.at[0], exact[1],
               exact[2], f.score, .sigma = lz_mul(lz_exp2(lz_div(exact[0], o->layers)), o->sigma)};
    if (!blobs_orient(t, &b))
        return false;
    lz_array descriptors = h->described ? blobs_describe(t, &b, layout) : (lz_array){0};
    lz_operand fields[] = {LZ_OPERAND(b.row), LZ_OPERAND(b.column), LZ_OPERAND(b.score),
                           LZ_OPERAND(b.angle), LZ_OPERAND(lz_mul(b.sigma, 2))};
    return harvest_add(t, h, keypoints_of(t, fields), descriptors, (double[]){step, step},
                       (double[]){0, 0});
}

/* Pixel p of the result lies at p / 2. */
static lz_array doubled(task *t, lz_array image)
{
    lz_array at[2];
    for (int k = 0; k < 2; k++)
        at[k] = lz_mul(axis_positions(t, LZ_FLOAT32, 2 * lz_extent(image, k), 1 - k), 0.5);
    return lz_interpolate2(image, at[0], at[1], LZ_LINEAR, LZ_PAD_EDGE);
}

static bool pyramid_search(task *t, harvest *h, lz_array x, const lz_sift_options *o,
                           const descriptor_layout *layout)
{
    if (lz_size(x) == 0)
        return true;
    double step = o->upsample ? 0.5 : 1;
    lz_array image = lz_astype(lz_div(working_copy(t, x), o->white), LZ_FLOAT32);
    image = blur_between(t, o->upsample ? doubled(t, image) : image, CAMERA_SIGMA / step, o->sigma);
    while (task_accepts(t, image) && lz_extent(image, 0) > 2L * BORDER &&
           lz_extent(image, 1) > 2L * BORDER) {
        lz_array layers = octave_of(t, image, o);
        if (!octave_search(t, h, layers, step, o, layout))
            return false;
        image = lz_index(layers, o->layers, LZ_STEP(2), LZ_STEP(2));
        step *= 2;
    }
    return t->status == LZ_OK;
}

static bool options_check(task *t, const lz_sift_options *o)
{
    if (o->size != sizeof *o)
        return task_refuse(t, LZ_ERROR_ARGUMENT, "start the options from LZ_SIFT_OPTIONS_INIT");
    return range_check(t, "the layers", o->layers, 1, MOST_LAYERS) &&
           positive_check(t, "the contrast", o->contrast) &&
           positive_check(t, "the edge ratio", o->edge_ratio) &&
           positive_check(t, "sigma", o->sigma) && positive_check(t, "white", o->white);
}

static lz_array detect(lz_site site, const char *name, lz_array x, lz_array *descriptors,
                       const lz_sift_options *options, const descriptor_layout *layout)
{
    static const lz_sift_options defaults = LZ_SIFT_OPTIONS_INIT;
    const lz_sift_options *o = options ? options : &defaults;
    task t[1];
    harvest h;
    bool sound = detector_begin(t, site, name, x, o->limit) && options_check(t, o);
    if (sound) {
        harvest_begin(t, &h, descriptors != NULL, LZ_FLOAT32,
                      (int64_t)layout->cells * layout->directions);
        sound = pyramid_search(t, &h, x, o, layout);
    }
    return harvest_finish(t, &h, sound, o->limit, descriptors);
}

lz_array lz_sift_at(lz_site site, lz_array x, lz_array *descriptors, const lz_sift_options *options)
{
    return detect(site, "sift", x, descriptors, options, &square_layout);
}

lz_array lz_gloh_at(lz_site site, lz_array x, lz_array *descriptors, const lz_sift_options *options)
{
    return detect(site, "gloh", x, descriptors, options, &polar_layout);
}
