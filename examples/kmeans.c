/* Finds clusters of points with Lloyd's algorithm, and checks them against the centres that the
 * points were drawn around.
 *
 * The differences from every point to every centre are written as one large array, but that is
 * never stored: it fuses into the search for the nearest centre. */
#include <lazuli.h>

#include <stdio.h>

enum {
    POINTS = 100000,
    FEATURES = 8,
    CLUSTERS = 12,
    MOST_ROUNDS = 50,
    SEED = 7
};

/* [points, centres] */
static lz_array squared_distances(lz_array points, lz_array centres)
{
    return lz_sum(lz_square(lz_sub(lz_index(points, LZ_ALL, LZ_NEWAXIS), centres)), -1);
}

/* Each starting centre is the point farthest from those before it. */
static lz_array spread_centres(lz_context *cx, lz_array points)
{
    lz_array centres = lz_broadcast_to(lz_index(points, 0), LZ_SHAPE(CLUSTERS, FEATURES));
    for (int k = 1; k < CLUSTERS; k++) {
        lz_scope round = lz_enter(cx);
        lz_array farthest = lz_argmax(lz_min(squared_distances(points, centres), 1));
        lz_set(&centres, lz_assign(centres, lz_index(points, farthest), k));
        lz_eval(centres);
        lz_leave(round);
    }
    return centres;
}

/* The mean of the points nearest to each centre. A centre that has none stays where it is. */
static lz_array move_centres(lz_context *cx, lz_array points, lz_array centres)
{
    lz_array nearest = lz_argmin(squared_distances(points, centres), 1);
    lz_array sums = lz_scatter_add(lz_zeros_like(centres), nearest, points);
    lz_array counts = lz_scatter_add(lz_zeros(cx, LZ_FLOAT32, LZ_SHAPE(CLUSTERS, 1)), nearest, 1);
    return lz_where(counts, lz_div(sums, counts), centres);
}

int main(void)
{
    lz_context *cx = lz_open(NULL);
    lz_enter(cx);

    lz_array truth = lz_random_uniform(cx, LZ_FLOAT32, LZ_SHAPE(CLUSTERS, FEATURES),
                                       lz_subkey(SEED, 0), -20, 20);
    lz_array labels =
        lz_random_integers(cx, LZ_INT32, LZ_SHAPE(POINTS), lz_subkey(SEED, 1), 0, CLUSTERS);
    lz_array points = lz_random_normal(cx, LZ_FLOAT32, LZ_SHAPE(POINTS, FEATURES),
                                       lz_subkey(SEED, 2), lz_index(truth, labels), 1);
    lz_eval(truth, points); /* so that the points are drawn once, not in every round */

    lz_array centres = spread_centres(cx, points);
    int rounds = 0;
    for (double shift = 1; shift > 1e-3 && rounds < MOST_ROUNDS; rounds++) {
        lz_scope round = lz_enter(cx);
        lz_array before = lz_ref(centres);
        lz_set(&centres, move_centres(cx, points, centres));
        if (lz_item_double(lz_max(lz_abs(lz_sub(centres, before))), &shift))
            shift = 0; /* the error stays in `centres`, and is reported below */
        lz_leave(round);
    }

    double miss;
    if (lz_item_double(lz_sqrt(lz_max(lz_min(squared_distances(truth, centres), 1))), &miss)) {
        fprintf(stderr, "%s\n", lz_last_error());
        lz_close(cx);
        return 1;
    }
    printf("%d rounds: every true centre has one found within %.3f\n", rounds, miss);
    lz_close(cx);
    return miss < 0.1 ? 0 : 1;
}
