/* Estimates pi from the share of random points in a square that fall inside a quarter circle.
 *
 * The points are never stored: each is generated, tested and counted inside the kernel of the sum.
 * Every batch has a key of its own, and a new key builds no new kernel. */
#include <lazuli.h>

#include <math.h>
#include <stdio.h>

enum {
    BATCHES = 8,
    BATCH_POINTS = 1 << 22,
    SEED = 314
};

static lz_array count_inside(lz_context *cx, uint64_t key)
{
    lz_array x = lz_random_uniform(cx, LZ_FLOAT32, LZ_SHAPE(BATCH_POINTS), lz_subkey(key, 0));
    lz_array y = lz_random_uniform(cx, LZ_FLOAT32, LZ_SHAPE(BATCH_POINTS), lz_subkey(key, 1));
    return lz_count_nonzero(lz_less(lz_add(lz_square(x), lz_square(y)), 1));
}

int main(void)
{
    lz_context *cx = lz_open(NULL);
    double points = 0, inside = 0;
    for (uint64_t batch = 0; batch < BATCHES; batch++) {
        lz_scope round = lz_enter(cx);
        double count;
        if (lz_item_double(count_inside(cx, lz_subkey(SEED, batch)), &count)) {
            fprintf(stderr, "%s\n", lz_last_error());
            lz_close(cx);
            return 1;
        }
        lz_leave(round);
        points += BATCH_POINTS;
        inside += count;
    }

    double share = inside / points;
    double estimate = 4 * share, deviation = 4 * sqrt(share * (1 - share) / points);
    printf("pi = %.5f +- %.5f from %.0f points, in %llu bytes of device memory\n", estimate,
           deviation, points, (unsigned long long)lz_counter_value(cx, LZ_PEAK_DEVICE_BYTES));
    lz_close(cx);
    return fabs(estimate - acos(-1)) < 4 * deviation ? 0 : 1;
}
