/* One fit, written slowly and then quickly. The advice of `lazuli profile` leads from the
 * first to the second. `tuning slow` and `tuning fast` run one of them, and `tuning` both.
 *
 * A table has a row of eight numbers for each sample: a time, a reading and others. The fit finds
 * the amplitude of the damped wave in the readings, by weighted least squares and
 * gradient descent. */
#include <lazuli.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    COLUMNS = 8,
    ROUNDS = 100
};

static const double amplitude = 1.75, rate = 0.3;

static lz_array wave_at(lz_array time)
{
    return lz_mul(lz_sin(lz_mul(time, 40)), lz_exp(lz_mul(time, -0.5)));
}

static double fit_slowly(lz_context *cx, lz_array table)
{
    lz_array wave = wave_at(lz_index(table, LZ_ALL, 0));
    lz_array reading = lz_index(table, LZ_ALL, 1);
    lz_array weight = lz_linspace(cx, LZ_FLOAT64, 0.5, 1.5, lz_extent(table, 0));
    double guess = 0, slope = 0;
    for (int round = 0; round < ROUNDS; round++) {
        lz_scope scope = lz_enter(cx);
        lz_array miss = lz_sub(lz_mul(wave, guess), reading);
        lz_item_double(lz_mean(lz_mul(lz_mul(miss, wave), weight)), &slope);
        guess -= rate * slope;
        lz_leave(scope);
    }
    return guess;
}

static double fit_quickly(lz_context *cx, lz_array table)
{
    lz_array wave = wave_at(lz_index(table, LZ_ALL, 0));
    lz_array reading = lz_index(table, LZ_ALL, 1);
    lz_array weight = lz_linspace(cx, LZ_FLOAT32, 0.5, 1.5, lz_extent(table, 0));
    lz_array guess = lz_scalar(cx, LZ_FLOAT32, 0);
    lz_eval(wave, reading, weight, guess);
    for (int round = 0; round < ROUNDS; round++) {
        lz_scope scope = lz_enter(cx);
        lz_array miss = lz_sub(lz_mul(wave, guess), reading);
        lz_array slope = lz_mean(lz_mul(lz_mul(miss, wave), weight));
        lz_set(&guess, lz_sub(guess, lz_mul(slope, rate)));
        lz_eval(guess);
        lz_leave(scope);
    }
    double found = 0;
    lz_item_double(guess, &found);
    return found;
}

static lz_array table_create(lz_context *cx, size_t rows)
{
    float *numbers = calloc(rows * COLUMNS, sizeof *numbers);
    for (size_t row = 0; numbers && row < rows; row++) {
        double time = (double)row / (double)rows;
        numbers[row * COLUMNS] = (float)time;
        numbers[row * COLUMNS + 1] = (float)(amplitude * sin(40 * time) * exp(-0.5 * time));
    }
    lz_array table = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(rows, COLUMNS), numbers);
    free(numbers);
    return table;
}

static bool fit_is_right(const char *way, double found)
{
    if (lz_last_status() != LZ_OK)
        fprintf(stderr, "%s\n", lz_last_error());
    printf("%s: the amplitude is %.3f\n", way, found);
    return fabs(found - amplitude) < 1e-3;
}

int main(int argc, char **argv)
{
    const char *way = argc > 1 ? argv[1] : "both";
    lz_context *cx = lz_open(NULL);
    lz_enter(cx);
    lz_array table = table_create(cx, argc > 1 ? 4000000 : 4000);
    bool right = true;
    if (strcmp(way, "fast") != 0)
        right &= fit_is_right("slow", fit_slowly(cx, table));
    if (strcmp(way, "slow") != 0)
        right &= fit_is_right("fast", fit_quickly(cx, table));
    lz_close(cx);
    return right ? 0 : 1;
}
