/* The macros of sorting.h, scatter.h and random.h, in every form that they take. */
#include <lazuli.h>

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static lz_context *cx;

static int context_open(void **state)
{
    (void)state;
    cx = lz_open(NULL);
    lz_enter(cx);
    return cx ? 0 : -1;
}

static int context_close(void **state)
{
    (void)state;
    lz_close(cx);
    return 0;
}

/* Every array here is int64, so that few kernels are built. */
#define INTEGERS(...) \
    lz_from_host(cx, LZ_INT64, LZ_SHAPE(LZ_COUNT_(__VA_ARGS__)), LZ_LIST_(int64_t, __VA_ARGS__))

#define assert_holds(array, type, ...)                \
    do {                                              \
        const type want[] = {__VA_ARGS__};            \
        type got[LZ_COUNT_(__VA_ARGS__)];             \
        if (lz_read(array, got, sizeof got) != LZ_OK) \
            fail_msg("%s", lz_last_error());          \
        assert_memory_equal(got, want, sizeof want);  \
    } while (0)

static void sorts_take_optional_arguments(void **state)
{
    (void)state;
    lz_array x = lz_reshape(INTEGERS(3, 1, 3, 2, 5, 0), LZ_SHAPE(2, 3));
    assert_holds(lz_sort(x), int64_t, 1, 3, 3, 0, 2, 5);
    assert_holds(lz_sort(x, 0), int64_t, 2, 1, 0, 3, 5, 3);
    assert_holds(lz_argsort(x, 1, LZ_DESCENDING), int64_t, 0, 2, 1, 1, 0, 2);
    assert_holds(lz_top_k(x, 2), int64_t, 3, 3, 5, 2);
    assert_holds(lz_arg_top_k(x, 1, 0), int64_t, 0, 1, 0);
    assert_holds(lz_top_k(x, 2, -1, LZ_ASCENDING), int64_t, 1, 3, 0, 2);
    assert_holds(lz_median(x), double, 2.5);
    assert_holds(lz_nanmedian(x, 1), double, 3, 2);
    assert_int_equal(lz_rank(lz_median(x, 1, LZ_KEEPDIMS)), 2);
    assert_int_equal(lz_status_of(lz_sort(x, 0, (lz_order)2)), LZ_ERROR_ARGUMENT);
    assert_int_equal(lz_status_of(lz_median(x, LZ_DDOF(1))), LZ_ERROR_ARGUMENT);
}

static void unique_fills_the_pointers_it_is_given(void **state)
{
    (void)state;
    lz_array x = INTEGERS(7, 2, 7, 7, 4), indices, inverse, counts;
    assert_holds(lz_unique(x), int64_t, 2, 4, 7);
    assert_holds(lz_unique(x, &indices, &inverse, NULL), int64_t, 2, 4, 7);
    lz_unique(x, NULL, NULL, &counts);
    assert_holds(indices, int64_t, 1, 4, 0);
    assert_holds(inverse, int64_t, 2, 0, 2, 2, 1);
    assert_holds(counts, int64_t, 1, 1, 3);

    lz_unique(lz_sort(x, 3), &indices, NULL, NULL);
    assert_int_equal(lz_status_of(indices), LZ_ERROR_SHAPE);
    assert_non_null(strstr(lz_last_error(), "test_sorting.c"));
}

static void searches_take_numbers_and_arrays(void **state)
{
    (void)state;
    lz_array table = INTEGERS(1, 3, 3, 8);
    assert_holds(lz_searchsorted(table, 3), int64_t, 1);
    assert_holds(lz_searchsorted(table, INTEGERS(0, 3, 9), LZ_RIGHT), int64_t, 0, 3, 4);
    assert_int_equal(lz_status_of(lz_searchsorted(table, 3, (lz_side)2)), LZ_ERROR_ARGUMENT);
}

static void scatters_take_optional_arguments(void **state)
{
    (void)state;
    lz_array base = INTEGERS(10, 20, 30, 40), indices = INTEGERS(1, -1, 1);
    assert_holds(lz_scatter(base, indices, INTEGERS(1, 2, 3)), int64_t, 10, 3, 30, 2);
    assert_holds(lz_scatter_add(base, indices, 1), int64_t, 10, 22, 30, 41);
    lz_array square = lz_reshape(base, LZ_SHAPE(2, 2));
    assert_holds(lz_scatter_add(square, indices, 1, 1), int64_t, 10, 23, 30, 43);
    assert_holds(base, int64_t, 10, 20, 30, 40);
}

static void a_scatter_in_a_loop_reuses_its_buffer(void **state)
{
    (void)state;
    lz_array totals = INTEGERS(0, 0, 0, 0), indices = INTEGERS(1, -1, 1);
    uint64_t copies = 0;
    for (int step = 0; step < 5; step++) {
        lz_scope round = lz_enter(cx);
        lz_set(&totals, lz_scatter_add(totals, indices, 1));
        lz_leave(round);
        assert_int_equal(lz_eval(totals), LZ_OK);
        copies = step == 0 ? lz_counter_value(cx, LZ_BUFFER_COPIES) : copies;
    }
    assert_int_equal(lz_counter_value(cx, LZ_BUFFER_COPIES), copies);
    assert_holds(totals, int64_t, 0, 10, 0, 5);
}

static void counts_take_optional_arguments(void **state)
{
    (void)state;
    lz_array x = INTEGERS(0, 2, 2, 4), weights = INTEGERS(1, 10, 100, 1000);
    assert_holds(lz_bincount(x), int64_t, 1, 0, 2, 0, 1);
    assert_holds(lz_bincount(x, 6), int64_t, 1, 0, 2, 0, 1, 0);
    assert_holds(lz_bincount_weighted(x, weights), double, 1, 0, 110, 0, 1000);
    assert_int_equal(lz_size(lz_bincount_weighted(x, weights, 9)), 9);
    assert_holds(lz_histogram(x, 2), int64_t, 1, 3);
    assert_holds(lz_histogram(x, 2, 0, 3.5), int64_t, 1, 2);
    assert_holds(lz_histogram_weighted(x, weights, INTEGERS(1, 4, 9)), int64_t, 110, 1000);
    assert_holds(lz_histogram_bin_edges(x, 2), double, 0, 2, 4);
    assert_int_equal(lz_status_of(lz_histogram(x, 2, 0, INFINITY)), LZ_ERROR_ARGUMENT);
}

static void masks_select(void **state)
{
    (void)state;
    lz_array x = lz_reshape(INTEGERS(0, 5, 0, 6, 0, 7), LZ_SHAPE(2, 3)), positions[2];
    assert_holds(lz_flatnonzero(x), int64_t, 1, 3, 5);
    assert_holds(lz_argwhere(x), int64_t, 0, 1, 1, 0, 1, 2);
    assert_holds(lz_extract(x, x), int64_t, 5, 6, 7);
    assert_holds(lz_compress(INTEGERS(0, 1), x, 0), int64_t, 6, 0, 7);
    assert_int_equal(lz_nonzero(x, 2, positions), LZ_OK);
    assert_holds(positions[0], int64_t, 0, 1, 1);
    assert_holds(positions[1], int64_t, 1, 0, 2);
    assert_int_equal(lz_nonzero(x, 1, positions), LZ_ERROR_ARGUMENT);
    assert_int_equal(lz_status_of(positions[0]), LZ_ERROR_ARGUMENT);
    assert_int_equal(lz_nonzero(x, 2, NULL), LZ_ERROR_ARGUMENT);
}

/* Random123's known answer for a counter and a key of zero starts with these two words. */
static void generators_start_from_the_known_answer(void **state)
{
    (void)state;
    const uint64_t first = 0xe169c58d6627e8d5;
    const float unit = (float)(first >> 40) / (1 << 24);
    lz_shape one = LZ_SHAPE(1);
    assert_holds(lz_random_bits(cx, LZ_UINT64, one, 0), uint64_t, first);
    assert_holds(lz_random_uniform(cx, LZ_FLOAT32, one, 0), float, unit);
    assert_holds(lz_random_uniform(cx, LZ_FLOAT32, one, 0, 0, 4), float, 4 * unit);
    assert_holds(lz_random_integers(cx, LZ_INT64, one, 0, -1, 255), int64_t, 0xe1 - 1);

    double standard = 0, moved = 0;
    assert_int_equal(lz_item_double(lz_random_normal(cx, LZ_FLOAT32, one, 0), &standard), LZ_OK);
    assert_int_equal(lz_item_double(lz_random_normal(cx, LZ_FLOAT32, one, 0, 9, 2), &moved), LZ_OK);
    double turn = (double)(first & 0xffffff) / (1 << 24);
    assert_true(fabs(standard - sqrt(-2 * log((double)unit)) * cos(acos(-1) * turn)) < 1e-5);
    assert_true(fabs(moved - (9 + 2 * standard)) < 1e-5);
    assert_int_not_equal(lz_subkey(0, 0), first);
    assert_int_not_equal(lz_subkey(0, 1), lz_subkey(1, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_take_optional_arguments),
        cmocka_unit_test(unique_fills_the_pointers_it_is_given),
        cmocka_unit_test(searches_take_numbers_and_arrays),
        cmocka_unit_test(scatters_take_optional_arguments),
        cmocka_unit_test(a_scatter_in_a_loop_reuses_its_buffer),
        cmocka_unit_test(counts_take_optional_arguments),
        cmocka_unit_test(masks_select),
        cmocka_unit_test(generators_start_from_the_known_answer),
    };
    return cmocka_run_group_tests(tests, context_open, context_close);
}
