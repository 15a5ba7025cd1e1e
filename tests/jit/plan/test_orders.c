/* A pending sum of floats has one value, whichever kernels compute it. */
#include "tests/helpers/support.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_VALUES = 4,
    MANY = 70001
};

#define floats(...) placeholder(LZ_FLOAT32, LZ_SHAPE(__VA_ARGS__))

/* From 0.9 to 1.1, so that long products stay in range. */
static float sample(int64_t position)
{
    return 0.9f + 0.2f * (float)(((uint32_t)position * 2654435761U) >> 8) / (1 << 24);
}

static lz_array samples(int64_t rows, int64_t columns)
{
    float *data = malloc((size_t)(rows * columns) * sizeof *data);
    assert_non_null(data);
    for (int64_t i = 0; data && i < rows * columns; i++)
        data[i] = sample(i);
    lz_array x = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(rows, columns), data);
    free(data);
    return x;
}

static int64_t fixed_point(float value)
{
    return (int64_t)(value * 0x1p32f);
}

/* Reads each value first from inside another reduction, whose exact total sees every bit, and then
 * by itself. */
static void values_agree(size_t count, const lz_array *values)
{
    lz_array totals[MOST_VALUES];
    for (size_t i = 0; i < count; i++)
        totals[i] = lz_sum(lz_astype(lz_mul(values[i], 0x1p32), LZ_INT64));
    assert_ok(lz_eval_all(count, totals));
    assert_ok(lz_eval_all(count, values));
    for (size_t i = 0; i < count; i++) {
        size_t size = (size_t)lz_size(values[i]);
        float *data = malloc(size * sizeof *data);
        int64_t fused = 0, alone = 0;
        assert_ok(lz_read(totals[i], &fused, sizeof fused));
        assert_ok(lz_read(values[i], data, size * sizeof *data));
        for (size_t k = 0; data && k < size; k++)
            alone += fixed_point(data[k]);
        free(data);
        assert_int_equal(fused, alone);
    }
}

static void kinds_agree(lz_array x, int axis)
{
    lz_array values[] = {lz_mean(x, axis), lz_prod(x, axis), lz_var(x, axis), lz_cumsum(x, axis)};
    values_agree(MOST_VALUES, values);
}

static lz_array distances(lz_array points, lz_array centres)
{
    return lz_sum(lz_square(lz_sub(lz_index(points, LZ_ALL, LZ_NEWAXIS), centres)), 2);
}

TEST(small_results_are_kept)
{
    kinds_agree(samples(1000, 37), 1);
    kinds_agree(samples(37, 1000), 0);
}

TEST(short_loops_are_serial)
{
    kinds_agree(samples(MANY, 7), 1);
}

TEST(results_larger_than_their_inputs_are_serial)
{
    lz_array all = distances(samples(3000, 37), lz_flip(samples(32, 37), 0));
    values_agree(1, &all);
}

TEST(one_element_equals_its_place_in_the_whole)
{
    enum {
        LENGTH = 301
    };
    lz_array all = distances(samples(50, LENGTH), samples(40, LENGTH));
    double first = 0, again = 0, exact = 0;
    assert_ok(lz_item_double(lz_index(all, 7, 3), &first));
    assert_ok(lz_eval(all));
    assert_ok(lz_item_double(lz_index(all, 7, 3), &again));
    for (int k = 0; k < LENGTH; k++)
        exact += pow((double)(sample(7 * LENGTH + k) - sample(3 * LENGTH + k)), 2);
    assert_true(first == again && fabs(first - exact) < 1e-6 * exact);
}

TEST(a_value_that_was_delivered_elsewhere_is_found_again)
{
    static float delivered[1000];
    lz_array sums = lz_mul(lz_sum(samples(1000, 37), 1), 3);
    assert_ok(lz_eval_into(sums, delivered, sizeof delivered));
    lz_array copy = lz_from_host(cx, LZ_FLOAT32, LZ_SHAPE(1000), delivered);
    double equal = 0;
    assert_ok(lz_item_double(lz_sum(lz_equal(sums, copy)), &equal));
    assert_int_equal(equal, 1000);
}

TEST(a_sum_is_kept_by_the_kernel_that_broadcasts_it)
{
    static const int64_t shapes[][3] = {{301, 1031, 1}, {3, 20011, 1}, {45, 1031, 0}};
    for (size_t i = 0; i < 3; i++) {
        int64_t columns = shapes[i][1];
        int axis = (int)shapes[i][2];
        lz_array x = samples(shapes[i][0], columns), sums = lz_sum(x, axis);
        lz_array shares = lz_div(x, axis ? lz_index(sums, LZ_ALL, LZ_NEWAXIS) : sums);
        static float got[1031];
        double corner = 0;
        assert_ok(lz_eval(shares));
        assert_ok(lz_read(sums, got, (size_t)lz_size(sums) * sizeof *got));
        for (int64_t k = 0; k < lz_size(sums); k++) {
            double exact = 0;
            for (int64_t j = 0; j < shapes[i][axis]; j++)
                exact += (double)sample(axis ? k * columns + j : j * columns + k);
            assert_true(fabs((double)got[k] - exact) < 1e-6 * exact);
        }
        assert_ok(lz_item_double(lz_index(shares, 0, 0), &corner));
        assert_true(corner == (double)(sample(0) / got[0]));
    }
}

static void plan_has(lz_array array, size_t steps, size_t results)
{
    plan *made = plan_of(array);
    assert_int_equal(made->steps.count, steps);
    assert_int_equal(made->results.count, results);
    plan_destroy(made);
}

TEST(only_what_is_reachable_and_cheap_is_kept)
{
    lz_array x = floats(MANY, 100);
    plan_has(lz_mean(x, 1), 1, 1);
    plan_has(lz_sqrt(lz_mean(x, 1)), 1, 2);
    plan_has(lz_div(x, lz_index(lz_sum(x, 1), LZ_ALL, LZ_NEWAXIS)), 1, 2);
    plan_has(lz_sqrt(lz_sum(floats(MANY, 3), 1)), 1, 1);
    plan_has(lz_argmin(distances(floats(MANY, 16), floats(32, 16)), 1), 1, 1);
    plan_has(lz_index(distances(x, x), 5), 1, 1);
    lz_scope scope = lz_enter(cx);
    lz_array alone = lz_escape(scope, lz_sqrt(lz_sum(floats(MANY, 100), 1)));
    assert_ok(lz_leave(scope));
    plan_has(alone, 1, 1);
}

TEST(a_serial_loop_leaves_a_long_one_its_own_kernel)
{
    lz_array weights = lz_index(lz_sum(floats(MANY, 3), 1), LZ_ALL, LZ_NEWAXIS);
    plan_has(lz_mul(floats(MANY, 3), weights), 1, 1);
    plan_has(lz_mul(floats(MANY, 1000), weights), 2, 1);
}

static int setup_gpu_form(void **state)
{
    setenv("LAZULI_KERNEL_FORM", "gpu", 1);
    int status = setup_device(state);
    unsetenv("LAZULI_KERNEL_FORM");
    return status;
}

#define IN_BOTH_FORMS(test) \
    ON_DEVICE(test), cmocka_unit_test_setup_teardown(test, setup_gpu_form, teardown_context)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_BOTH_FORMS(small_results_are_kept),
        IN_BOTH_FORMS(short_loops_are_serial),
        IN_BOTH_FORMS(results_larger_than_their_inputs_are_serial),
        IN_BOTH_FORMS(one_element_equals_its_place_in_the_whole),
        IN_BOTH_FORMS(a_sum_is_kept_by_the_kernel_that_broadcasts_it),
        ON_DEVICE(a_value_that_was_delivered_elsewhere_is_found_again),
        WITHOUT_DEVICE(only_what_is_reachable_and_cheap_is_kept),
        WITHOUT_DEVICE(a_serial_loop_leaves_a_long_one_its_own_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
