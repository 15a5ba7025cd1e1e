/* A cloud of stars collapses under its own gravity, integrated by the leapfrog method. The check is
 * that energy turns from potential into kinetic while their sum stays the same.
 *
 * Forces are written over an array of all pairs, which fuses into its sums and is never stored. */
#include <lazuli.h>

#include <math.h>
#include <stdio.h>

enum {
    STARS = 1024,
    STEPS = 100,
    SEED = 1687
};

static const double dt = 0.01;
static const double mass = 1.0 / STARS;
static const double softening = 0.01; /* added to squared distances, to tame close encounters */

/* Positions are [3, stars], so these are [3, stars, stars]. */
static lz_array separations(lz_array position)
{
    return lz_sub(lz_expand_dims(position, 1), lz_expand_dims(position, 2));
}

static lz_array inverse_distances(lz_array apart)
{
    return lz_rsqrt(lz_add(lz_sum(lz_square(apart), 0), softening));
}

static lz_array acceleration(lz_array position)
{
    lz_array apart = separations(position);
    return lz_mul(mass, lz_sum(lz_mul(apart, lz_pow(inverse_distances(apart), 3)), -1));
}

static lz_status measure(lz_array position, lz_array velocity, double *kinetic, double *potential)
{
    lz_array pairs = lz_triu(inverse_distances(separations(position)), 1);
    lz_status status = lz_item_double(lz_mul(mass / 2, lz_sum(lz_square(velocity))), kinetic);
    return status ? status : lz_item_double(lz_mul(-mass * mass, lz_sum(pairs)), potential);
}

int main(void)
{
    lz_context *cx = lz_open(NULL);
    lz_enter(cx);

    lz_shape shape = LZ_SHAPE(3, STARS);
    lz_array position = lz_random_normal(cx, LZ_FLOAT32, shape, lz_subkey(SEED, 0));
    lz_array velocity = lz_random_normal(cx, LZ_FLOAT32, shape, lz_subkey(SEED, 1), 0, 0.05);
    lz_eval(position, velocity);

    double kinetic[2], potential[2];
    lz_status status = measure(position, velocity, &kinetic[0], &potential[0]);
    for (int step = 0; step < STEPS; step++) {
        lz_scope round = lz_enter(cx);
        lz_array halfway = lz_add(position, lz_mul(dt / 2, velocity));
        lz_set(&velocity, lz_add(velocity, lz_mul(dt, acceleration(halfway))));
        lz_set(&position, lz_add(halfway, lz_mul(dt / 2, velocity)));
        lz_leave(round);
    }
    if (status || measure(position, velocity, &kinetic[1], &potential[1])) {
        fprintf(stderr, "%s\n", lz_last_error());
        lz_close(cx);
        return 1;
    }

    double gained = kinetic[1] - kinetic[0], released = potential[0] - potential[1];
    printf("%d stars, %d steps: kinetic energy gained %.6f, potential energy released %.6f\n",
           STARS, STEPS, gained, released);
    lz_close(cx);
    return gained > 0.01 && fabs(gained - released) < 1e-3 * gained ? 0 : 1;
}
